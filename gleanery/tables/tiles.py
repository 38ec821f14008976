"""Finding a grid's tiles: small numbered boxes, side by side in rows that may begin with a heading."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from gleanery.tables.legend import GLYPHS, LegendReader
from gleanery.tables.outline import NEW_LINE, Node, Outline
from gleanery.tables.tooltips import tooltip_of, unlabelled_tooltip, values_in
from gleanery.text.labels import COLONS, clean_label
from gleanery.text.pairs import pairs_in

NUMERAL = re.compile(r"[\d一二三四五六七八九十]")

# A tile shows its number and at most a few facts.
_MAX_TILE_RUNS = 12
_MAX_HEADING = 12
# Between two rows of tiles there is a heading or two; more text than this parts two grids.
_MAX_GAP_RUNS = 2
# Three boxes make a place worth a look, so a long table's further numbers add nothing.
_ENOUGH_BOXES = 100

_CODE = re.compile(
    rf"[{GLYPHS}]?\s?(?:(?P<label>\w{{2,6}})[:：]\s?)?"
    r"(?P<number>(?:[^\W\d]{1,6}[ -]?)?-?\d{1,5}(?:(?:[^\W\d]{1,3}|[#-]){1,2}\d{1,5}){0,3}[^\W\d]?)"
    rf"[{GLYPHS}]?"
    r"(?:\s?[(（\[【](?P<note>.{1,8})[)）\]】]|\s(?P<rest>.+))?"
)
_DATE = re.compile(r"(?:19|20)\d\d[-年]\d\d?[-月]")
_DIGIT = re.compile(r"\d")
_LONG_NUMBER = re.compile(r"\d{3,}")
_SHORT_NUMBER = re.compile(r"(?:^-)?\d\d?")


@dataclass(slots=True)
class Tile:
    node: Node
    number: str
    """Its first text, which for a few tiles is a name."""
    is_numbered: bool
    label: str
    """What the tile calls its number, if anything."""
    lines: list[str]
    tooltip: list[tuple[str, str]]
    heading: str = ""
    end_heading: str = ""
    """The heading that closes its row, if any."""


@dataclass(frozen=True)
class _TileJudge:
    """Tells a grid's tiles from the headings of its rows."""

    proven: set[Node]
    """The boxes that have a tooltip, or a status by the legend."""
    usual_forms: set[str]
    is_told_by_legend: bool
    """No row begins with a proven box. Where headings are numbered like tiles, only that tells them apart."""

    def is_surely_tile(self, tile: Tile) -> bool:
        if tile.tooltip:
            return True
        return tile.node in self.proven if self.is_told_by_legend else _form(tile.number) in self.usual_forms

    def may_be_tile(self, tile: Tile) -> bool:
        return tile.node in self.proven or self.is_surely_tile(tile)

    def leading_headings(self, row: Sequence[Tile]) -> int:
        """How many of a row's first boxes are headings: up to two."""
        if len(row) < 2 or self.is_surely_tile(row[0]):
            return 0
        is_odd = _form(row[1].number) not in self.usual_forms and row[1].node not in self.proven
        return 2 if len(row) > 2 and is_odd and NUMERAL.search(row[1].number) else 1


def box_sets(outline: Outline) -> Iterator[list[Node]]:
    """Runs of like boxes, some of which begin with a number. Headings may still be among them."""
    paths: Counter[int] = Counter()
    boxes_at = [0] * (len(outline.nodes) + 1)  # by the path of the text's own element
    for run, (text, owner) in enumerate(zip(outline.texts, outline.owners, strict=True)):
        if boxes_at[owner.path] < _ENOUGH_BOXES and len(text) <= 40 and _code(text) and (box := _box(run, outline)):
            paths[box.path] += 1
            boxes_at[owner.path] += 1
    for slot in reversed(outline.slots) if paths else ():  # a cell that holds tiles is not one
        count = paths.get(slot[0].path, 0)
        if count > 2 or (count and any(tooltip_of(node, outline) for node in slot[:8])):
            yield from _runs([node for node in slot if node.end - node.start <= _MAX_TILE_RUNS])


def tiles_among(tiles: list[Tile], legend_reader: LegendReader) -> list[Tile]:
    """The boxes without those that are a header above the tiles, or the headings of their rows."""
    for tile in tiles:  # a sample of them may have been judged before
        tile.end_heading = ""
    if all(tile.tooltip for tile in tiles):
        return tiles
    words = legend_reader.statuses_of([tile.node for tile in tiles], least_share=0.25) or [""] * len(tiles)
    proven = {tile.node for tile, word in zip(tiles, words, strict=True) if word or tile.tooltip}
    rows = _rows_of(tiles)
    judge = _TileJudge(proven, _usual_forms(rows), bool(proven) and proven.isdisjoint(row[0].node for row in rows))
    body = [row for row in rows if any(map(judge.may_be_tile, row))]
    headings = sum(not judge.is_surely_tile(row[0]) and bool(NUMERAL.search(row[0].number)) for row in body)
    _take_end_headings(body, judge)
    has_headings = headings * 4 >= len(body)
    kept = (tile for row in body for tile in row[judge.leading_headings(row) if has_headings else 0 :])
    return [
        tile
        for tile in kept
        if tile.tooltip or (tile.number.strip("-—/×") and not legend_reader.is_status(tile.number))
    ]


def give_headings(tiles: Sequence[Tile], outline: Outline) -> int:
    """Give each tile the text that leads its row, and return the run at which the grid's body starts."""
    heading, start, count = "", tiles[0].node.start, 0
    since = max(0, start - _MAX_GAP_RUNS)
    for tile in tiles:
        node = tile.node
        if node.start > since and (line := _heading(node, since, outline)):
            heading, start, count = outline.text(*line), min(start, line[0]), count + 1
        tile.heading, since = heading, node.end
    if tiles[0].end_heading and not (start < tiles[0].node.start and _is_in_row(start, tiles[0].node)):
        for tile in tiles:
            tile.heading = tile.end_heading
        return tiles[0].node.start
    if count == 1 and start < tiles[0].node.start and not _is_in_row(start, tiles[0].node):
        for tile in tiles:  # a lone line above the tiles is their title
            tile.heading = ""
        return tiles[0].node.start
    return start


def _rows_of(tiles: Sequence[Tile]) -> list[list[Tile]]:
    rows: dict[Node | None, list[Tile]] = {}
    for tile in tiles:
        rows.setdefault(tile.node.parent, []).append(tile)
    return list(rows.values())


def _usual_forms(rows: Sequence[list[Tile]]) -> set[str]:
    """The patterns of the tiles' numbers, judged without each row's first box, which may be a heading."""
    forms = Counter(_form(tile.number) for row in rows for tile in row[1:] or row if tile.is_numbered)
    return {form for form in forms if "N" in form} or {form for form, _ in forms.most_common(1)}


def _take_end_headings(rows: Sequence[list[Tile]], judge: _TileJudge) -> None:
    """Wide grids repeat each row's heading at its end, and a few have it only there. Move it into the row's tiles."""
    ends = [row[-1] for row in rows if len(row) > 1 and not judge.may_be_tile(row[-1])]
    if len({tile.number for tile in ends if NUMERAL.search(tile.number)}) == len(rows) > 1:
        for row in rows:
            heading = row.pop().number
            for tile in row:
                tile.end_heading = heading


def as_tile(node: Node, legend_reader: LegendReader) -> Tile:
    outline, run, label = legend_reader.outline, node.start, ""
    if node.end - run > 1 and _is_prefix(run, outline):
        run, label = run + 1, clean_label(outline.texts[run].strip(GLYPHS))
    tooltip, text = tooltip_of(node, outline), outline.texts[run]
    lines = [outline.text(start, end) for start, end in outline.lines(run + 1, node.end)]
    lines = [line for line in lines if line.strip(GLYPHS)] + ([] if tooltip else unlabelled_tooltip(node, outline))
    if (code := _code(text)) is None or (
        tooltip and not code["label"] and not legend_reader.is_status(code["note"] or "")
    ):
        return Tile(node, text.strip(f"{GLYPHS} "), code is not None, label, lines, tooltip)
    more = code["note"] or code["rest"] or ""
    lines = (values_in(more) if not pairs_in(more) else [more]) + lines
    return Tile(node, code["number"], True, code["label"] or label, lines, tooltip)


def _is_prefix(run: int, outline: Outline) -> bool:
    """Whether a run is a glyph or a label that stands before the next one."""
    text = outline.texts[run]
    return (not text.strip(GLYPHS) or text.endswith(COLONS)) and outline.gaps[run + 1] != NEW_LINE


@lru_cache(maxsize=4_096)  # every building has a 101
def _form(number: str) -> str:
    """A number's pattern, which tells `1201` from `12` and `12F`, but not from `301`."""
    return _SHORT_NUMBER.sub("9", _LONG_NUMBER.sub("N", number))


def _heading(node: Node, since: int, outline: Outline) -> tuple[int, int] | None:
    lines = [line for line in outline.lines(since, node.start) if outline.size(*line) <= _MAX_HEADING]
    in_row = [line for line in lines if _is_in_row(line[0], node)]
    numbered = [line for line in lines if NUMERAL.search(outline.text(*line))]
    if in_row:
        return next((line for line in in_row if line in numbered), in_row[-1])
    return numbered[-1] if numbered and numbered[-1] == lines[-1] else None


def _is_in_row(run: int, node: Node) -> bool:
    shared = node.holding(run, node.end)
    is_near = shared in islice(node.lineage(), 7)
    return is_near and shared.start >= run - 1 and shared.tag not in ("table", "tbody", "body")


@lru_cache(maxsize=4_096)
def _code(text: str) -> re.Match[str] | None:
    code = _CODE.fullmatch(text) if _DIGIT.search(text) else None  # failing takes the pattern far longer
    return code if code and not _DATE.match(code["number"]) else None


def _box(run: int, outline: Outline) -> Node | None:
    """The largest element that begins with this number and has no other like it."""
    start = run - (run > 0 and _is_prefix(run - 1, outline))
    node = outline.owners[run].holding(start, run + 1)
    if node.start != start:
        return None
    while node.tag not in ("td", "th", "li", "dd") and (parent := node.parent) is not None:
        if parent.start != start or parent.end - start > _MAX_TILE_RUNS:
            break
        others = (child for child in parent.children if child.end > child.start > start and child.tag == node.tag)
        if any(_form(outline.texts[other.start]) == _form(outline.texts[start]) for other in others):
            break
        node = parent
    return node


def _runs(boxes: Sequence[Node]) -> Iterator[list[Node]]:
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
    return box.holding(last.start, box.end).tag not in ("table", "tbody", "tr")
