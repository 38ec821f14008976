"""Lists made of repeated blocks: rows under a header block, and cards with or without labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from operator import attrgetter
from statistics import median

from gleanery.tables.block_rows import read_block_rows, read_flat_cells
from gleanery.tables.card_fields import Field, PairIndex, fields_of, line_up
from gleanery.tables.found import FoundTable, Pair, adopt, coverage, pattern_of
from gleanery.tables.headers import HeaderDetector, mean
from gleanery.tables.labels import form_of
from gleanery.tables.lists import SAMPLE_ROWS
from gleanery.tables.menus import MENU_WIDTH, is_menu_entry
from gleanery.tables.model import WebTable
from gleanery.tables.outline import Node, Outline
from gleanery.tables.repeats import TITLES, alike, are_boxes, in_turns, led_by
from gleanery.text.labels import width

# A block with more runs of text than this is a region of the page. The fullest cards on portals have about 60.
_MAX_CARD_RUNS = 150
# A label is a column if this share of the cards has it; a colon in a few headlines is not.
_MIN_LABEL_SHARE = 0.3
# A title and a search bar may come before the first record.
_MAX_LEADING_BLOCKS = 3
_NEVER_CARDS = frozenset(
    {"html", "body", "thead", "th", "h1", "b", "strong", "font", "em", "i", "label", "pre", "code"}
)
_CARD_CLASS = re.compile(r"item|card|result", re.IGNORECASE)


def read_cards(judge: HeaderDetector, lists: Sequence[FoundTable], pairs: Sequence[Pair]) -> list[FoundTable]:
    """Find lists of cards, outer blocks before inner ones. `lists` that lie inside cards become their nested sets."""
    reader = _Reader(judge, lists, pairs)
    for slot in judge.outline.slots:
        if slot[0].tag not in _NEVER_CARDS:
            for blocks in reader.neighbours(slot):
                reader.read(blocks)
    return reader.found


class _Reader:
    def __init__(self, judge: HeaderDetector, lists: Sequence[FoundTable], pairs: Sequence[Pair]) -> None:
        self.judge, self.outline, self.pairs = judge, judge.outline, PairIndex(pairs)
        self.lists = {found.start: found for found in lists}
        self.in_lists = coverage(lists, self.outline)
        self.settled = coverage((), self.outline)  # the runs at which no further card can begin
        self.bare_header_ends = {found.end for found in lists if not found.table.rows}
        in_cells = [pair for pair in pairs if pair.table]
        if len({pair.label for pair in in_cells}) == len(in_cells):  # cards would repeat their labels
            for pair in in_cells:
                self.settled[pair.start : pair.end] = b"\1" * (pair.end - pair.start)
        self.found: list[FoundTable] = []

    def neighbours(self, slot: Sequence[Node]) -> Iterator[list[Node]]:
        """Runs of siblings, and of cousins with no text between them, as in a grid of cards with several to a row."""
        run: list[Node] = []
        if not self.in_lists.count(0, slot[0].start, slot[-1].end):
            return
        for node in slot:
            if self.settled[node.start] or not 0 < self.in_lists.count(0, node.start, node.end) <= _MAX_CARD_RUNS:
                continue
            if run and node.parent is not run[-1].parent and not self._are_cousins(run[-1], node):
                yield run
                run = []
            run.append(node)
        if run:
            yield run

    def _are_cousins(self, last: Node, node: Node) -> bool:
        """Nothing stands between them, or only a line of advertising between two rows of a grid."""
        if node.start != last.end + 1 or last.parent is None or node.parent is None:
            return node.start == last.end
        between = self.outline.owners[last.end].block()
        is_row = last.parent.step == node.parent.step != node.parent.tag and last.step == node.step
        is_beside = between.parent is last.parent.parent is node.parent.parent
        is_sentence = any(mark in self.outline.texts[last.end] for mark in "，！!") and between.tag not in TITLES
        return is_row and is_beside and is_sentence

    def read(self, blocks: list[Node]) -> None:
        for _, siblings in groupby(blocks, attrgetter("parent")) if len(blocks) > 1 else ():
            if any(self._keep(self._read_turns(first)) for first in islice(siblings, _MAX_LEADING_BLOCKS)):
                blocks = [block for block in blocks if not self.settled[block.start]]
        if not blocks:
            return
        several = [block for block in blocks if block.end - block.start > 1]
        holder = blocks[0].parent if len(several) * 2 < len(blocks) else None
        if holder and self._keep(read_flat_cells(holder, self.judge) or self._read_links(blocks)):
            return
        if not several or self._keep(self._read_rows(several)):
            return
        if len(blocks) == 1:
            self._keep(self._read_lone_card(blocks[0]))
        while len(several) > 1 and len(cards := alike(several, self.outline)) > 1:
            if not self._are_boxes(cards):
                self._keep((self._read_rows(cards) if len(cards) < len(several) else None) or self._read_cards(cards))
            if len(cards) * 4 < len(several):  # what is left is a mixture, and peeling it would take quadratic time
                return
            chosen = set(cards)
            several = [block for block in several if block not in chosen and not self.settled[block.start]]

    def _keep(self, found: FoundTable | None) -> bool:
        if found is None:
            return False
        if self.in_lists.find(1, found.start, found.end) >= 0:
            adopt(found, self.lists)
        for start, end in found.spans():
            self.settled[start:end] = b"\1" * (end - start)
            self.outline.take(start, end)
        self.found.append(found)
        return True

    def _read_rows(self, blocks: Sequence[Node]) -> FoundTable | None:
        start = blocks[0].start
        if len(blocks[0].children) == 2 and all(self.pairs.inside(block) for block in blocks[:3]):
            return None  # labels with their values
        is_free_above = start > 1 and (not self.outline.taken[start - 1] or start in self.bare_header_ends)
        return read_block_rows(blocks, self.judge, may_look_above=is_free_above)

    def _read_turns(self, first: Node) -> FoundTable | None:
        """Headings that are not links also lead the sections of an article, so there the parts need labels."""
        cards = in_turns(first, self.outline)
        if not cards or not (self._are_linked(cards) or all(map(self.pairs.inside, cards))):
            return None
        return None if self._are_boxes(cards) else self._read_cards(cards)

    def _read_links(self, blocks: Sequence[Node]) -> FoundTable | None:
        """Titles may lead records. Alone they are a list if they are many, and longer than the entries of a menu."""
        outline = self.outline
        links = [block for block in blocks if outline.is_link[block.start] and outline.is_free(block.start, block.end)]
        if len(links) == len(blocks) and (cards := led_by(links, outline)) and (found := self._read_cards(cards)):
            found.row_nodes, found.is_scattered = [], False
            return found
        if len(links) < max(5, 0.8 * len(blocks)) or blocks[0].tag in ("td", "span"):
            return None
        if median(width(outline.texts[link.start]) for link in links) <= MENU_WIDTH:
            return None
        return self._as_list(links, [fields_of(link, (), outline, self.in_lists) for link in links])

    def _read_lone_card(self, block: Node) -> FoundTable | None:
        """Read a list of one card, as on a last page: its holder's only item, with a link for a title."""
        holder, outline = block.parent, self.outline
        if holder is None or not outline.is_link[block.start] or (holder.start, holder.end) != (block.start, block.end):
            return None
        if block.tag != "li" and not _CARD_CLASS.search(block.attributes.get("class", "")):
            return None
        pairs = self.pairs.inside(block)
        is_titled = any(node.tag in TITLES for node in outline.owners[block.start].lineage())
        if (pairs and pairs[0].start == block.start) or not (pairs or is_titled):
            return None
        fields = fields_of(block, pairs, outline, self.in_lists)
        is_card = len(fields) > 2 and not is_menu_entry(fields, outline)
        return self._as_list([block], [fields]) if is_card and not self._are_boxes([block]) else None

    def _are_boxes(self, blocks: Sequence[Node]) -> bool:
        return are_boxes(blocks, self.pairs, self.in_lists, self.outline)

    def _read_cards(self, cards: Sequence[Node]) -> FoundTable | None:
        outline = self.outline
        pairs = [self.pairs.inside(card) for card in cards]
        counts = Counter(label for inside in pairs for label in {pair.label for pair in inside})
        shared = {label for label, count in counts.items() if count >= max(2, _MIN_LABEL_SHARE * len(cards))}
        lone = sum(outline.size(p.start, p.end) for inside in pairs for p in inside if p.label not in shared)
        is_each_different = counts.total() >= max(2 * len(cards), 2 * sum(counts[label] for label in shared))
        if is_each_different or lone * 2 > sum(outline.size(card.start, card.end) for card in cards):
            return None  # the lines or sections of one record
        if all(inside and inside[0].table for inside in pairs) and not self._are_one_form(cards, pairs):
            return None
        if any(self._is_inside_pair(card) for card, inside in zip(cards[:3], pairs, strict=False) if not inside):
            return None
        records = [
            fields_of(card, [p for p in inside if p.label in shared or len(inside) > 2], outline, self.in_lists)
            for card, inside in zip(cards, pairs, strict=True)
        ]
        if shared and median(map(len, records)) * 1.5 < len(shared):
            return None  # the lines of several records
        return self._as_list(cards, records) if self._are_records(cards, records, len(shared)) else None

    def _are_one_form(self, cards: Sequence[Node], pairs: Sequence[Sequence[Pair]]) -> bool:
        """Tables of pairs are the records of a list if their labels agree; two with titles are two details."""
        labels = [{pair.label for pair in inside} for inside in pairs[:SAMPLE_ROWS]]
        if mean(len(one & other) / len(one | other) for one, other in pairwise(labels)) < 0.75:
            return False
        return len(cards) > 2 or pairs[0][0].start == cards[0].start or self._are_linked(cards)

    def _is_inside_pair(self, card: Node) -> bool:
        return self.pairs.begins_with(card) or (self.outline.taken[card.start] == 1 and not self.in_lists[card.start])

    def _are_records(self, cards: Sequence[Node], records: Sequence[Sequence[Field]], labels: int) -> bool:
        sizes = [len(fields) for fields in records]
        if median(sizes) < 2 or len({tuple(f.text for f in fields) for fields in records}) * 2 <= len(records):
            return False
        sample = records[: 2 * SAMPLE_ROWS]
        has_sets = all(self.in_lists.find(1, card.start, card.end) >= 0 for card in cards)
        if not _share_columns(sample):
            return False
        if labels > 1 or (labels and has_sets):
            return True
        if not has_sets and self.in_lists.find(1, cards[0].start, cards[-1].end) >= 0:
            return False
        if len(cards) < 3 and not (
            cards[0].step == cards[1].step and (self._are_linked(cards) or _are_typed_alike(*records))
        ):
            return False
        if cards[0].tag == "p" and mean(_ends_sentence(fields, self.outline) for fields in sample if fields) > 0.3:
            return False  # paragraphs
        return mean(is_menu_entry(fields, self.outline) for fields in sample) < 0.5

    def _are_linked(self, cards: Sequence[Node]) -> bool:
        return all(self.outline.is_link.find(1, card.start, card.start + 2) >= 0 for card in cards)

    def _as_list(self, cards: Sequence[Node], records: Sequence[Sequence[Field]]) -> FoundTable | None:
        cards = [card for card, fields in zip(cards, records, strict=True) if fields]
        if not cards:
            return None
        labels, rows, anchors = line_up(cards, [fields for fields in records if fields], self.outline)
        holder = (cards[0].parent or cards[0]).holding(cards[0].start, cards[-1].end)
        table = WebTable("list", None, labels if any(labels) else None, rows, pattern_of(cards[0].parent, cards[0]))
        table.anchors, table.element = anchors, holder.element
        starts = [card.start for card in cards]
        return FoundTable(table, starts[0], cards[-1].end, starts, list(cards), is_scattered=True)


def _share_columns(records: Sequence[Sequence[Field]]) -> bool:
    """Whether most fields recur in most cards, which tells records from a page's similar-looking sections."""
    counts = Counter(field.key for fields in records for field in fields)
    return sum(count for count in counts.values() if count * 2 > len(records)) >= 0.45 * counts.total()


def _are_typed_alike(one: Sequence[Field], other: Sequence[Field]) -> bool:
    """Whether two cards have the same types of value in the same order, and two of them are numbers or dates."""
    forms = [form_of(field.text) for field in one]
    return forms == [form_of(field.text) for field in other] and 1 < sum(form != "a" for form in forms) < len(forms)


def _ends_sentence(fields: Sequence[Field], outline: Outline) -> bool:
    """Whether a card ends in a full stop after a link, which is a run of its own but no field."""
    last = fields[-1]
    return last.text.endswith(("。", ".", "；", "：")) or outline.texts[last.end : last.end + 1] in (["。"], ["."])
