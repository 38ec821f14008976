"""Lists made of repeated blocks: rows of `div` or `li` under a header block, and cards with or without labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median

from gleanery.tables.card_fields import Field, PairIndex, fields_of, line_up
from gleanery.tables.found import Found, Pair, adopt, pattern_of
from gleanery.tables.headers import Judge, mean
from gleanery.tables.labels import POSSIBLE, width
from gleanery.tables.lists import SAMPLE_ROWS, read_list, texts_of
from gleanery.tables.matrix import Row, row_of_blocks
from gleanery.tables.model import WebTable
from gleanery.tables.outline import Node, Outline

# A block with more runs of text than this is a region of the page. The fullest cards on portals have about 60.
_MAX_CARD_RUNS = 150
# Entries of menus are at most about seven Chinese characters or three English words wide.
_MENU_WIDTH = 18
_NEVER_CARDS = frozenset({"html", "body", "thead", "th", "h1", "b", "strong", "font", "em", "i", "label"})


def read_cards(judge: Judge, lists: Sequence[Found], pairs: Sequence[Pair]) -> list[Found]:
    """Outer blocks are tried before inner ones. `lists` that lie inside cards become their nested sets."""
    nested = bytearray(len(judge.outline.texts))
    for found in lists:
        nested[found.start : found.end] = b"\1" * (found.end - found.start)
    reader = _Reader(judge, PairIndex(pairs), lists, nested, bytearray(len(nested)))
    for slot in judge.outline.slots:
        if slot[0].tag not in _NEVER_CARDS:
            for blocks in reader.neighbours(slot):
                reader.read(blocks)
    return reader.found


@dataclass
class _Reader:
    judge: Judge
    pairs: PairIndex
    lists: Sequence[Found]
    nested: bytearray
    """The runs of the lists that were found before."""
    read_runs: bytearray
    found: list[Found] = field(default_factory=list)

    @cached_property
    def bare_header_ends(self) -> set[int]:
        """Where the tables end that are only a header, and may be that of the blocks below them."""
        return {found.end for found in self.lists if not found.table.rows}

    def neighbours(self, slot: Sequence[Node]) -> Iterator[list[Node]]:
        """Runs of siblings, and of cousins with no text between them, as in a grid of cards with several to a row."""
        run: list[Node] = []
        for node in slot:
            if self.read_runs[node.start] or self.nested.find(0, node.start, node.end) < 0:
                continue
            if self.nested.count(0, node.start, node.end) > _MAX_CARD_RUNS:
                continue
            if run and node.parent is not run[-1].parent and node.start != run[-1].end:
                yield run
                run = []
            run.append(node)
        if run:
            yield run

    def read(self, blocks: list[Node]) -> None:
        outline = self.judge.outline
        several = [block for block in blocks if block.end - block.start > 1]
        if len(several) * 2 < len(blocks):
            found = self._read_links(blocks)
            self._keep(found)
            if found:
                return
        if not several or self._keep(self._read_rows(several)):
            return
        while len(several) > 1:
            cards = _alike(several, outline)
            if len(cards) < 2:
                return
            if not _are_boxes(cards, self.pairs, self.nested):
                self._keep(self._read_rows(cards) or self._read_cards(cards))
            if len(cards) * 4 < len(several):  # what is left is a mixture, and peeling it would take quadratic time
                return
            chosen = set(cards)
            several = [block for block in several if block not in chosen and not self.read_runs[block.start]]

    def _keep(self, found: Found | None) -> bool:
        if found is None:
            return False
        if self.nested.find(1, found.start, found.end) >= 0:
            adopt(found, self.lists)
        self.read_runs[found.start : found.end] = b"\1" * (found.end - found.start)
        self.judge.outline.take(found.start, found.end)
        self.found.append(found)
        return True

    def _read_rows(self, blocks: Sequence[Node]) -> Found | None:
        """Blocks whose children line up below those of a header block: their first, or the one before them."""
        outline = self.judge.outline
        if blocks[0].tag in ("table", "tbody", "td") or not outline.is_free(blocks[0].start, blocks[0].end):
            return None
        for header in self._header_blocks(blocks[0]):
            rest = [block for block in blocks if block.start >= header.node.end]
            sample = [row_of_blocks(block, outline) for block in rest[:SAMPLE_ROWS]]
            fitting = [row for row in sample if len(row.own) == len(header.own)]
            if len(fitting) * 2 <= len(sample) or self.pairs.inside(header.node):
                continue
            if len(fitting) == 1 and not self.judge.is_plain_header(header):
                continue
            if self.judge.has_pairs([header, *fitting]) or self.judge.header_height([header, *fitting]) != 1:
                continue
            rows = (row_of_blocks(block, outline) for block in rest)
            body = [row for row in rows if abs(len(row.own) - len(header.own)) <= 1]
            if len({texts_of(row) for row in fitting}) * 2 > len(fitting):
                return read_list([header], body, outline)
        return None

    def _header_blocks(self, first: Node) -> Iterator[Row]:
        outline = self.judge.outline
        candidates = [first]
        if first.start and (not outline.taken[first.start - 1] or first.start in self.bare_header_ends):
            before = outline.owners[first.start - 1].holding(first.start - 2, first.start)
            while before.end == first.start and len(candidates) < 4 and before.parent is not None:
                candidates.append(before)
                before = before.parent
        for node in candidates:
            runs = range(node.start, node.end)
            if 1 < len(runs) <= 60 and not outline.texts[node.end - 1][0].isdigit():
                row = row_of_blocks(node, outline)
                if self._could_be_header(row):
                    yield row

    def _could_be_header(self, row: Row) -> bool:
        """Bars for sorting and filtering also stand above lists, but they are made of links and controls."""
        outline, filled = self.judge.outline, row.filled
        if len(filled) < 2 or any(c.node.end - c.node.start > 3 or outline.has_control(c.node) for c in filled[1:]):
            return False
        is_worded = self.judge.wording(filled) >= (POSSIBLE - 0.05 if len(filled) > 2 else POSSIBLE + 0.1)
        is_bar = len(filled) < 4 and outline.is_link.count(1, row.node.start, row.node.end) > 1
        return is_worded and not is_bar and all(map(self.judge.score, filled))

    def _read_links(self, blocks: Sequence[Node]) -> Found | None:
        """Titles alone are a list if they are many, and longer than the entries of a menu."""
        outline = self.judge.outline
        links = [block for block in blocks if outline.is_link[block.start] and outline.is_free(block.start, block.end)]
        if len(links) < 5 or len(links) < 0.8 * len(blocks) or blocks[0].tag in ("td", "span"):
            return None
        if median(width(outline.texts[link.start]) for link in links) <= _MENU_WIDTH:
            return None
        return self._as_list(links, [fields_of(link, (), outline, self.nested) for link in links])

    def _read_cards(self, cards: Sequence[Node]) -> Found | None:
        outline = self.judge.outline
        pairs = [self.pairs.inside(card) for card in cards]
        counts = Counter(label for inside in pairs for label in {pair.label for pair in inside})
        shared = {label for label, count in counts.items() if count >= max(2, 0.3 * len(cards))}
        lone = sum(outline.size(p.start, p.end) for inside in pairs for p in inside if p.label not in shared)
        is_each_different = (
            counts.total() >= 2 * len(cards) and sum(map(counts.__getitem__, shared)) * 2 < counts.total()
        )
        if is_each_different or lone * 2 > sum(outline.size(card.start, card.end) for card in cards):
            return None  # the lines or sections of one record
        if any(self._is_part_of_pair(card, inside) for card, inside in zip(cards[:3], pairs, strict=False)):
            return None
        records = [
            fields_of(card, [p for p in inside if p.label in shared or len(inside) > 2], outline, self.nested)
            for card, inside in zip(cards, pairs, strict=True)
        ]
        if shared and median(map(len, records)) * 1.5 < len(shared):
            return None  # the lines of several records
        return self._as_list(cards, records) if self._are_records(cards, records, len(shared)) else None

    def _is_part_of_pair(self, card: Node, inside: Sequence[Pair]) -> bool:
        return not inside and self.judge.outline.taken[card.start] == 1 and not self.nested[card.start]

    def _are_records(self, cards: Sequence[Node], records: Sequence[Sequence[Field]], labels: int) -> bool:
        outline = self.judge.outline
        sizes = [len(fields) for fields in records]
        has_sets = all(self.nested.find(1, card.start, card.end) >= 0 for card in cards)
        if median(sizes) < 2 or len({tuple(f.text for f in fields) for fields in records}) * 2 <= len(records):
            return False
        if labels > 1 or (labels and has_sets):
            return True
        if self.nested.find(1, cards[0].start, cards[-1].end) >= 0 and not has_sets:
            return False
        if len(cards) < 3 and (min(sizes) < 4 or cards[0].step != cards[1].step):
            return False
        sample = records[: 2 * SAMPLE_ROWS]
        if (
            cards[0].tag == "p"
            and mean(fields[-1].text.endswith(("。", ".", "；", "：")) for fields in sample if fields) > 0.3
        ):
            return False  # paragraphs
        return mean(_is_menu_entry(fields, outline) for fields in sample) < 0.5

    def _as_list(self, cards: Sequence[Node], records: Sequence[Sequence[Field]]) -> Found | None:
        kept = [at for at, fields in enumerate(records) if fields]
        if not kept:
            return None
        cards, records = [cards[at] for at in kept], [records[at] for at in kept]
        labels, rows, anchors = line_up(cards, records, self.judge.outline)
        holder = (cards[0].parent or cards[0]).holding(cards[0].start, cards[-1].end)
        table = WebTable("list", None, labels if any(labels) else None, rows, pattern_of(cards[0].parent, cards[0]))
        table.anchors, table.element = anchors, holder.element
        return Found(table, cards[0].start, cards[-1].end, [card.start for card in cards], list(cards))


def _is_menu_entry(fields: Sequence[Field], outline: Outline) -> bool:
    """Short links, perhaps with a title or a count, and no value of their own."""
    if any(width(field.text) > _MENU_WIDTH for field in fields):
        return False
    plain = [field.text for field in fields if not outline.is_link[field.start]]
    values = [text for text in plain or (field.text for field in fields) if text[:1] not in "(（[" and _has_digit(text)]
    return len(plain) * 3 < len(fields) > 3 or (not values and len(plain) < 2)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _shape(block: Node, outline: Outline) -> set[str]:
    """The kinds of element that hold a block's texts."""
    shape = set()
    for owner in outline.owners[block.start : block.end]:
        shape.add(str(owner.path))
        if owner is not block and "class" in owner.attributes:
            shape.add(owner.step.rstrip("0123456789"))
    return shape


def _alike(blocks: Sequence[Node], outline: Outline) -> list[Node]:
    """The largest set of blocks with much the same markup."""
    shapes = [_shape(block, outline) for block in blocks]
    step = max(1, len(shapes) // SAMPLE_ROWS)
    sample = shapes[::step]
    model = max(sample, key=lambda shape: (sum(_overlap(shape, other) for other in sample), len(shape)))
    steps = Counter(block.step for block, shape in zip(blocks, shapes, strict=True) if _overlap(shape, model) >= 0.5)
    usual = {step for step, count in steps.items() if count > 1 and "." in step}
    return [
        block
        for block, shape in zip(blocks, shapes, strict=True)
        if _overlap(shape, model) >= (0.25 if block.step in usual else 0.5)
    ]


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)


def _are_boxes(blocks: Sequence[Node], pairs: PairIndex, nested: bytearray) -> bool:
    """Whether the blocks are mostly made of repeated records of their own, as the boxes of a front page are."""
    sample = blocks[:SAMPLE_ROWS]
    return mean(_is_box(block, pairs) for block in sample if nested.find(1, block.start, block.end) < 0) >= 0.5


def _is_box(block: Node, pairs: PairIndex) -> bool:
    runs = block.end - block.start
    node: Node | None = block
    while node is not None:
        kinds: dict[tuple[str, int], list[Node]] = {}
        for child in node.children:
            if child.end > child.start:
                kinds.setdefault((child.tag, min(child.end - child.start, 3)), []).append(child)
        for (tag, size), items in kinds.items():
            share = sum(item.end - item.start for item in items) / runs
            if share < 0.6 or len(items) < 2 or (tag == "td" and size < 3):
                continue
            labels = [{pair.label for pair in pairs.inside(item)} for item in items[:2]]
            if any(labels) and not labels[0] & labels[1]:
                continue
            is_same = len({tuple(child.step for child in item.children) for item in items}) <= len(items) // 2
            if is_same and items[0].children and len(items) >= (5, 3, 2)[size - 1]:
                return True
        node = next((child for child in node.children if child.end - child.start >= 0.6 * runs), None)
    return False
