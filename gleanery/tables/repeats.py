"""Which blocks repeat one another, and whether they are records or only the boxes around records."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from gleanery.tables.card_fields import PairIndex
from gleanery.tables.headers import mean
from gleanery.tables.lists import SAMPLE_ROWS
from gleanery.tables.outline import NEW_LINE, Node, Outline

# With more text than this after each, titles head the sections of a page.
_MAX_UNWRAPPED_RUNS = 20


def led_by(titles: Sequence[Node], outline: Outline) -> list[Node]:
    """Records that no element wraps: each is a title's line and about the same amount of text after it."""
    holder = titles[0].parent
    if len(titles) < 3 or holder is None or titles[-1].parent is not holder:
        return []
    starts = [title.start - (title.start > holder.start and outline.gaps[title.start] != NEW_LINE) for title in titles]
    sizes = [after - start for start, after in pairwise(starts)]
    if not 1 < min(sizes) <= max(sizes) <= min(2 * min(sizes), _MAX_UNWRAPPED_RUNS):
        return []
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


def _shape(block: Node, outline: Outline) -> set[str]:
    """The kinds of element that hold a block's texts."""
    shape = set()
    for owner in outline.owners[block.start : block.end]:
        shape.add(str(owner.path))
        if owner is not block and "class" in owner.attributes:
            shape.add(owner.step.rstrip("0123456789"))
    return shape


def alike(blocks: Sequence[Node], outline: Outline) -> list[Node]:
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


def are_boxes(blocks: Sequence[Node], pairs: PairIndex, nested: bytearray) -> bool:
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
