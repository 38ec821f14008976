"""Which blocks repeat one another, and whether they are records or only the boxes around records."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from gleanery.page.visible import BLOCKS
from gleanery.tables.card_fields import PairIndex
from gleanery.tables.headers import mean
from gleanery.tables.labels import form_of
from gleanery.tables.lists import SAMPLE_ROWS
from gleanery.tables.outline import NEW_LINE, Node, Outline

# With more text than this after each, titles head the sections of a page.
_MAX_UNWRAPPED_RUNS = 20
# A record that no element wraps is a title and a few rows or paragraphs.
_MAX_PARTS = 8
_MAX_TAG_CHARACTERS = 8
_MORE = re.compile(r"\W*(?:查看)?(?:更多|全部|more|(?:see|view) all)", re.IGNORECASE)
TITLES = frozenset({"h2", "h3", "h4", "h5"})


def led_by(titles: Sequence[Node], outline: Outline) -> list[Node]:
    """Records that no element wraps: each is a title's line and about the same amount of text after it."""
    holder = titles[0].parent
    if len(titles) < 3 or holder is None or titles[-1].parent is not holder:
        return []
    starts = [title.start - (title.start > holder.start and outline.gaps[title.start] != NEW_LINE) for title in titles]
    sizes = [after - start for start, after in pairwise(starts)]
    if not 1 < min(sizes) <= max(sizes) <= min(2 * min(sizes), _MAX_UNWRAPPED_RUNS):
        return []
    lead = _lead_before_titles(starts, min(sizes), holder, outline)
    starts = [start - lead for start in starts]
    ends = [*starts[1:], min(holder.end, starts[-1] + median_low(sizes))]
    if any(outline.gaps[start] != NEW_LINE for start in starts[1:]) or not outline.is_free(starts[0], ends[-1]):
        return []
    cards = []
    for title, start, end in zip(titles, starts, ends, strict=True):
        card = Node(title.element, title.tag, title.attributes, holder)
        card.start, card.end, card.index = start, end, title.index
        card.after = max(title.after, outline.owners[end - 1].after if outline.owners[end - 1] is not holder else 0)
        cards.append(card)
    return cards


def _lead_before_titles(starts: Sequence[int], size: int, holder: Node, outline: Outline) -> int:
    """How many runs of each record, such as its date, come before its title.

    The first title then has the same before it as the others, and the last has as much less after it.
    """

    def look(run: int) -> tuple[str, str] | None:
        return (outline.owners[run].step, form_of(outline.texts[run])) if holder.start <= run < holder.end else None

    span = starts[-1] - starts[-2]
    for back in range(1, size + 1):
        usual = look(starts[-1] - back)
        if back == size or look(starts[0] - back) != usual or look(starts[-1] + span - back) == usual:
            break
    return back - 1


def in_turns(first: Node, outline: Outline) -> list[Node]:
    """Records of several siblings, such as a title's row and a row of facts, which begin at `first` and take turns."""
    holder = first.parent
    if holder is None or first.tag not in BLOCKS or first.tag == "td":
        return []
    if first.tag not in (*TITLES, "dt") and outline.is_link.find(1, first.start, min(first.end, first.start + 2)) < 0:
        return []
    at, build = bisect_left(holder.children, first.index, key=lambda node: node.index), _build(first)
    ahead = [part for part in holder.children[at + 1 : at + 2 * _MAX_PARTS] if part.end > part.start]
    size = next((count for count, part in enumerate(ahead[:_MAX_PARTS], 1) if _build(part) == build), 0)
    if size == 1 and first.tag != "tr" and ahead[0].step != first.step:
        return _in_turns_by_class([first, *ahead], holder.children[at:], outline)
    if size < 2:
        return []
    parts = [part for part in holder.children[at:] if part.end > part.start]
    starts = [part.start for part in parts[::size] if _build(part) == build]
    if len(starts) > 2 and _lead_before_titles(starts, starts[1] - starts[0], holder, outline):
        return led_by([part for part in parts[::size] if _build(part) == build], outline)
    builds, cards = list(map(_build, parts[:size])), []
    for turn in (parts[start : start + size] for start in range(0, len(parts), size)):
        is_same = [part.tag for part in turn] == [tag for tag, _ in builds] and _build(turn[0]) == build
        if not is_same or turn[-1].end - turn[0].start > _MAX_UNWRAPPED_RUNS or build in map(_build, turn[1:]):
            break
        cards.append(_wrapped(turn))
    is_whole = len(cards) > 1 and len(parts) - len(cards) * size <= size  # but for a pager
    return cards if is_whole and outline.is_free(cards[0].start, cards[-1].end) else []


def _in_turns_by_class(sample: Sequence[Node], siblings: Sequence[Node], outline: Outline) -> list[Node]:
    """Parts with one tag, of which every first has one class. Unlike stripes, they differ inside as well."""
    first = sample[0]
    size = next((count for count, part in enumerate(sample) if count and part.step == first.step), 0)
    if not size or len(sample) < 3 * size or first.step == first.tag:
        return []
    shape = _shape(first, outline)
    if any(_overlap(shape, _shape(part, outline)) >= 0.25 for part in sample[1:size]):
        return []
    parts = [part for part in siblings if part.end > part.start]
    starts = [at for at, part in enumerate(parts) if part.step == first.step]
    if len(starts) < 3 or starts != list(range(0, len(parts) - size + 1, size)):
        return []
    cards = [_wrapped(parts[at : at + size]) for at in starts]
    is_small = median_low(card.end - card.start for card in cards) <= _MAX_UNWRAPPED_RUNS
    return cards if is_small and outline.is_free(first.start, cards[-1].end) else []


def _wrapped(parts: list[Node]) -> Node:
    first, last = parts[0], parts[-1]
    card = Node(first.element, first.tag, first.attributes, first.parent)
    card.start, card.end, card.index, card.after = first.start, last.end, first.index, last.after
    card.children = parts
    return card


def _build(part: Node) -> tuple[str, object]:
    """A part's structure, to tell a record's parts apart. Classes are ignored, since stripes alternate too."""
    if part.tag != "tr":
        return part.tag, None
    spans = [(cell.attributes.get("colspan"), cell.attributes.get("rowspan")) for cell in part.children]
    return part.tag, (spans, any(cell.end > cell.start for cell in part.children[:1]))


def _shape(block: Node, outline: Outline) -> set[int | str]:
    """The kinds of element that hold a block's texts."""
    shape: set[int | str] = set()
    for owner in outline.owners[block.start : block.end]:
        shape.add(owner.path)
        if owner is not block and "class" in owner.attributes:
            shape.add(owner.step.rstrip("0123456789"))
    return shape


def alike(blocks: Sequence[Node], outline: Outline) -> list[Node]:
    """The largest set of blocks with much the same markup."""
    blocks = _of_one_width(blocks) if blocks[0].tag in ("table", "tr") else blocks
    shapes = [_shape(block, outline) for block in blocks]
    step = max(1, len(shapes) // SAMPLE_ROWS)
    sample = shapes[::step]
    model = max(sample, key=lambda shape: (sum(_overlap(shape, other) for other in sample), len(shape)))
    steps = Counter(block.step for block, shape in zip(blocks, shapes, strict=True) if _overlap(shape, model) >= 0.5)
    usual = {step for step, count in steps.items() if count > 1 and "." in step}

    def is_alike(block: Node, shape: set[int | str]) -> bool:
        is_fuller = len(model) > 1 and model <= shape and steps[block.step] > 2  # a featured record has more parts
        return _overlap(shape, model) >= (0.25 if block.step in usual or is_fuller else 0.5)

    return [block for block, shape in zip(blocks, shapes, strict=True) if is_alike(block, shape)]


def _of_one_width(blocks: Sequence[Node]) -> list[Node]:
    """Filter blocks by width: in a table layout, a menu or breadcrumb has the same markup as a record."""
    widths = [len(next(block.element.iter("tr"), ())) for block in blocks]
    usual = Counter(widths).most_common(1)[0][0]
    homes = [block.parent if block.tag == "tr" else block for block in blocks]
    kept = {home for home, width in zip(homes, widths, strict=True) if width == usual}
    return [block for block, home in zip(blocks, homes, strict=True) if home in kept]


def _overlap(one: set[int | str], other: set[int | str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def are_boxes(blocks: Sequence[Node], pairs: PairIndex, nested: bytearray, outline: Outline) -> bool:
    """Whether the blocks are mostly made of repeated records of their own, as the boxes of a front page are."""
    sample = [block for block in blocks[:SAMPLE_ROWS] if nested.find(1, block.start, block.end) < 0]
    return mean(_has_many_titles(block, outline) or _is_box(block, pairs, outline) for block in sample) >= 0.5


def _has_many_titles(block: Node, outline: Outline) -> bool:
    """A record's linked headings stand together. Three that each have a holder of their own are three records."""
    if outline.is_link.count(1, block.start, block.end) < 3:
        return False
    lines = [outline.owners[run].block() for run in range(block.start, block.end) if outline.is_link[run]]
    holders = {(line.path, line.parent) for line in lines if line.tag in TITLES}
    return len(holders) > 2 and max(Counter(path for path, _ in holders).values()) > 2


def _are_facts_under_title(items: Sequence[Node], block: Node, outline: Outline) -> bool:
    """Whether short items follow a linked title, as a home's rooms do. Linked ones need a figure before them too."""
    start, end = items[0].start, items[-1].end
    facts = "".join(outline.texts[run] for run in range(block.start, start) if not outline.is_link[run])
    if outline.is_link.find(1, start, end) >= 0 and not (
        any(map(str.isdigit, facts)) and outline.size(start, end) <= _MAX_TAG_CHARACTERS * len(items)
    ):
        return False
    links = (run for run in range(block.start, start) if outline.is_link[run])
    return any(not _MORE.match(outline.texts[run]) for run in links)


def _is_box(block: Node, pairs: PairIndex, outline: Outline) -> bool:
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
            if size < 3 and _are_facts_under_title(items, block, outline):
                continue
            labels = [{pair.label for pair in pairs.inside(item)} for item in items[:2]]
            if any(labels) and not labels[0] & labels[1]:
                continue
            is_same = len({tuple(child.step for child in item.children) for item in items}) <= len(items) // 2
            if is_same and items[0].children and len(items) >= (5, 3, 2)[size - 1]:
                return True
        node = next((child for child in node.children if child.end - child.start >= 0.6 * runs), None)
    return False
