"""Reading grids: one record per numbered tile, with its row heading, tooltip and status from the legend."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gleanery.tables.found import FoundTable, pattern_of
from gleanery.tables.headers import mean
from gleanery.tables.legend import Legend, LegendReader
from gleanery.tables.matrix import Cell, Row, check_size, rows_of
from gleanery.tables.model import Anchor, WebTable
from gleanery.tables.outline import Node, Outline
from gleanery.tables.tiles import NUMERAL, Tile, as_tile, box_sets, give_headings, tiles_among
from gleanery.text.labels import clean_label
from gleanery.text.pairs import pairs_in

_DIGITS = re.compile(r"\d+")
_ORDINAL = re.compile(r"[\d一二三四五六七八九十第东西南北#]+|\b[A-Z]\b|^[A-Z](?![A-Za-z])")
# Whether boxes are a grid is decided on this many of them, so a long list of numbers is turned down quickly.
_SAMPLE_BOXES = 60
# The share of tiles that must bear out a piece of evidence. The others are lobbies, plant rooms and the like.
_MOST = 0.7


def read_grids(legend_reader: LegendReader) -> list[FoundTable]:
    outline, grids = legend_reader.outline, []
    for boxes in box_sets(outline):
        if not outline.is_free(boxes[0].start, boxes[-1].end):
            continue
        sample = [as_tile(box, legend_reader) for box in boxes[:_SAMPLE_BOXES]]
        if _is_grid(tiles := tiles_among(sample, legend_reader), legend_reader):
            rest = [as_tile(box, legend_reader) for box in boxes[_SAMPLE_BOXES:]]
            found = _read(tiles_among(sample + rest, legend_reader) if rest else tiles, legend_reader)
            if found:
                outline.take(found.start, found.end)
                grids.append(found)
    words = {word for found in grids for word in found.table.legend_words}
    for legend in legend_reader.legends if words else ():
        if legend.is_evident and not words.isdisjoint(legend.words.values()):
            outline.take(legend.start, legend.end)
    return grids


def _is_grid(tiles: Sequence[Tile], legend_reader: LegendReader) -> bool:
    numbers = [tile.number for tile in tiles if tile.is_numbered]
    has_tooltips = mean(len(tile.tooltip) > 1 for tile in tiles) > 0.5
    if not numbers or len(numbers) < (0 if has_tooltips else _MOST * len(tiles)):
        return False
    give_headings(tiles, legend_reader.outline)
    is_side_by_side = any(tile.node.end == after.node.start for tile, after in pairwise(tiles))
    if has_tooltips or legend_reader.statuses_of([tile.node for tile in tiles]):
        return is_side_by_side or all(NUMERAL.search(tile.heading) for tile in tiles)
    if len(tiles) < 3 or not is_side_by_side or len(set(numbers)) * 6 < len(numbers):
        return False
    if mean(map(_is_numbered_after_row, tiles)) >= _MOST and len({tile.heading for tile in tiles}) > 1:
        return True
    if mean(bool(_stated_status(tile, legend_reader)) for tile in tiles) >= _MOST:
        return not any(tile.label for tile in tiles)  # or they are cards
    if mean(len(number) > 2 or not number.isdigit() for number in numbers) < 0.5:
        return False  # a calendar or a pager
    marks = [legend_reader.marks(tile.node) for tile in tiles]
    legend = _best_legend(tiles, legend_reader) if any(marks) else None
    return legend is not None and (legend.is_evident or mean(bool(legend.word_for(m)) for m in marks) >= _MOST)


def _is_numbered_after_row(tile: Tile) -> bool:
    """Whether the tile's number is its row's with two more digits, as 1203 is in row 12."""
    row, own = _DIGITS.findall(tile.heading), _DIGITS.findall(tile.number)
    return bool(row and own) and len(own[-1]) > 2 and own[-1][:-2].lstrip("0") == row[0].lstrip("0")


def _best_legend(tiles: Sequence[Tile], legend_reader: LegendReader) -> Legend | None:
    looks = Counter(tuple(legend_reader.marks(tile.node)) for tile in tiles)

    def fit(legend: Legend) -> tuple[bool, int, bool]:
        explained = sum(count for marks, count in looks.items() if legend.word_for(marks))
        return legend.is_evident and explained > 0, explained, legend.is_evident

    best = max(legend_reader.legends, key=fit, default=None)
    return best if best is not None and any(fit(best)) else None


def _stated_status(tile: Tile, legend_reader: LegendReader) -> str:
    """A known status word in the tile's text, or in the `alt` or `title` of its icon."""
    node, texts = tile.node, list(tile.lines)
    for inner in legend_reader.outline.nodes[node.index : min(node.after, node.index + 6)]:
        texts += [inner.attributes.get("alt", ""), inner.attributes.get("title", "")]
    return next((text for text in texts if 0 < len(text) < 16 and legend_reader.is_status(text)), "")


def _read(tiles: Sequence[Tile], legend_reader: LegendReader) -> FoundTable | None:
    outline = legend_reader.outline
    start = give_headings(tiles, outline)
    first, end = tiles[0].node, tiles[-1].node.end
    holder = (first.parent or first).holding(start, end)
    rows = _table_rows(holder, outline)
    header = [row for row in rows if row.node.end <= start and len(row.cells) > 1 and row.filled][-2:]
    above = list(_heads_above(header, rows, tiles))
    if len({heads[-1] for heads in above if heads and not _ORDINAL.search(heads[-1])}) > 1:
        return None  # columns with labels of their own are a list
    legend = _best_legend(tiles, legend_reader)
    statuses = [_stated_status(tile, legend_reader) for tile in tiles]
    facts = list(map(_facts, tiles, statuses, _column_groups(above)))
    keys = list(dict.fromkeys(key for known in facts for key in known))
    check_size(len(facts), len(keys))
    corner = clean_label(header[-1].cells[0].text) if header and start < first.start else ""
    over = next((text for text in above[0] if not _ORDINAL.search(text)), tiles[0].label)
    labels = ["" if _DIGITS.search(corner) else corner, clean_label(over), *(label for label, _ in keys)]
    records = [
        [t.heading, t.number, *(known.get(key, "") for key in keys)] for t, known in zip(tiles, facts, strict=True)
    ]
    table = WebTable("grid", None, labels, records, pattern_of(holder, first.parent, first), element=holder.element)
    if legend or any(statuses):
        words = [legend.word_for(legend_reader.marks(tile.node)) if legend else "" for tile in tiles]
        table.legend_words = [word or status for word, status in zip(words, statuses, strict=True)]
    table.anchors = [
        Anchor(row, 1, node.element) for row, tile in enumerate(tiles) for node in outline.clickables_in(tile.node)
    ]
    return FoundTable(table, header[0].node.start if header else start, end, [tile.node.start for tile in tiles])


def _facts(tile: Tile, status: str, group: list[tuple[str, str]]) -> dict[tuple[str, int], str]:
    """Values by their label, or for a line without one, by its position."""
    facts = {(label, 0): value for label, value in (*group, *tile.tooltip)}
    for at, line in enumerate(line for line in tile.lines if line != status):
        facts |= {(label, 0): value for label, value in pairs_in(line)} or {("", at): line}
    return facts


def _table_rows(holder: Node, outline: Outline) -> list[Row]:
    while holder.tag in ("tr", "tbody") and holder.parent is not None:
        holder = holder.parent
    return rows_of(holder, outline) if holder.tag == "table" else []


def _heads_above(header: Sequence[Row], rows: Sequence[Row], tiles: Sequence[Tile]) -> Iterator[list[str]]:
    """For each tile, the header's texts over its column, from the top."""
    heads = [cell for row in header for cell in row.filled]
    check_size(len(tiles), len(heads))
    cells: Iterator[Cell] = (cell for row in rows for cell in row.own)
    cell = next(cells, None)
    for tile in tiles:
        while cell is not None and cell.node.after <= tile.node.index:
            cell = next(cells, None)
        yield [head.text for head in heads if cell is not None and head.left <= cell.left < head.right]


def _column_groups(above: Sequence[list[str]]) -> list[list[tuple[str, str]]]:
    """For each tile, a numbered header such as `Block 2`, as the pair (`Block`, `Block 2`)."""
    stems = {text: _ORDINAL.sub("", text).strip() for text in {text for heads in above for text in heads}}
    return [[(stems[text], text) for text in heads if stems[text] not in ("", text)] for heads in above]
