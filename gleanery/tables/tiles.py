"""Finding a grid's tiles: small numbered boxes, side by side in rows that may begin with a heading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from gleanery.tables.labels import pairs_in
from gleanery.tables.outline import Node, Outline

# A tile shows its number and at most a few facts.
_MAX_TILE_RUNS = 12
_MAX_HEADING = 12
# Between two rows of tiles there is a heading or two; more text than this parts two grids.
_MAX_GAP_RUNS = 2

_CODE = re.compile(
    r"(?:[^\W\d]{1,6}[ -]?)?-?\d{1,5}(?:(?:[^\W\d]{1,3}|[#-]){1,2}\d{1,5}){0,3}[^\W\d]?(?:\s?[(（].{1,8}[)）])?"
)
_DATE = re.compile(r"(?:19|20)\d\d[-年]\d\d?[-月]|\d\d-\d\d$")
_LONG_NUMBER = re.compile(r"\d{3,}")
_SHORT_NUMBER = re.compile(r"-?\d\d?")
_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|li|tr)>|\\n", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_TOOLTIPS = ("title", "data-original-title", "data-title", "data-content", "data-tip")


@dataclass(slots=True)
class Tile:
    node: Node
    tooltip: list[tuple[str, str]]
    heading: str = ""


def tile_sets(outline: Outline) -> Iterator[list[Node]]:
    """Runs of like boxes that mostly begin with a number. Row headings may still be among them."""
    paths: dict[int, int] = {}
    for run, text in enumerate(outline.texts):
        if len(text) <= 24 and _is_code(text) and (box := _box(run, outline)):
            paths[box.path] = paths.get(box.path, 0) + 1
    for slot in outline.slots if paths else ():
        if slot[0].path in paths and (paths[slot[0].path] > 2 or any(tooltip_of(n, outline) for n in slot[:8])):
            boxes = [node for node in slot if node.end - node.start <= _MAX_TILE_RUNS]
            yield from _runs(boxes, outline)


def tooltip_of(node: Node, outline: Outline) -> list[tuple[str, str]]:
    for inner in outline.nodes[node.index : min(node.after, node.index + 4)]:
        for name in _TOOLTIPS if inner.attributes else ():
            if text := inner.attributes.get(name):
                pairs = pairs_in(_TAG.sub("", _BREAK.sub("\n", text)) if "<" in text or "\\" in text else text)
                if pairs:
                    return pairs
    return []


def is_numbered(node: Node, outline: Outline) -> bool:
    return _is_code(outline.texts[node.start])


def form_of_number(text: str) -> str:
    """Tells `1201` from `12` and `12F`, but not from `301`."""
    return _SHORT_NUMBER.sub("9", _LONG_NUMBER.sub("N", text))


def give_headings(tiles: Sequence[Tile], outline: Outline) -> int:
    """Give each tile the text that leads its row, and return the run at which the grid's body starts."""
    heading, start, count = "", tiles[0].node.start, 0
    since = max(0, start - _MAX_GAP_RUNS)
    for tile in tiles:
        node = tile.node
        if node.start > since and (run := _heading_run(node, since, outline)) is not None:
            heading, start = outline.text(*next(outline.lines(run, node.start))), min(start, run)
            count += 1
        tile.heading, since = heading, node.end
    if count == 1 and start < tiles[0].node.start and not _is_in_row(start, tiles[0].node, outline):
        for tile in tiles:  # a lone line above the tiles is their title
            tile.heading = ""
        return tiles[0].node.start
    return start


def _heading_run(node: Node, since: int, outline: Outline) -> int | None:
    lines = [start for start, end in outline.lines(since, node.start) if outline.size(start, end) <= _MAX_HEADING]
    in_row = [run for run in lines if _is_in_row(run, node, outline)]
    numbered = [run for run in lines if any(map(str.isdigit, outline.text(*next(outline.lines(run, node.start)))))]
    if in_row:
        return next((run for run in in_row if run in numbered), in_row[-1])
    return numbered[-1] if numbered and numbered[-1] == lines[-1] else None


def _is_in_row(run: int, node: Node, outline: Outline) -> bool:
    shared = node.holding(run, node.end)
    is_near = shared in islice(node.lineage(), 7)
    return is_near and shared.start >= run - 1 and shared.tag not in ("table", "tbody", "body")


def _is_code(text: str) -> bool:
    text = text.partition(" ")[0] if text[0].isdigit() else text
    return _CODE.fullmatch(text) is not None and not _DATE.match(text)


def _box(run: int, outline: Outline) -> Node | None:
    """The largest element that begins with this number and has no other like it."""
    node = outline.owners[run]
    if node.start != run:
        return None
    form = form_of_number(outline.texts[run])
    while node.tag not in ("td", "th", "li", "dd") and (parent := node.parent) is not None:
        if parent.start != run or parent.end - run > _MAX_TILE_RUNS:
            break
        others = (child for child in parent.children if child.end > child.start > run and child.tag == node.tag)
        if any(form_of_number(outline.texts[other.start]) == form for other in others):
            break
        node = parent
    return node


def _runs(boxes: Sequence[Node], outline: Outline) -> Iterator[list[Node]]:
    run: list[Node] = []
    for box in boxes:
        if run and (box.start - run[-1].end > _MAX_GAP_RUNS or _is_other_table(run[-1], box)):
            yield run
            run = []
        run.append(box)
    if run:
        yield run


def _is_other_table(last: Node, box: Node) -> bool:
    """Tables that lie in the rows of one outer table are one grid; others are not."""
    if box.tag != "td" or last.parent is box.parent:
        return False
    shared = box.holding(last.start, box.end)
    return shared.tag not in ("table", "tbody", "tr")
