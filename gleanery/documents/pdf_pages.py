"""The grids of one PDF page: ruled tables, columns of text without rules, and the lines around them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

from gleanery.documents.grid import Cell, Grid, Place, joined_lines, text_line

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.table import Table

_Char = dict[str, Any]

# Gaps between characters, in heights of a character: one that is a space, and one that parts two columns.
_SPACE, _COLUMN_GAP = 0.2, 0.75
_MIN_COLUMNS = 3
_MIN_RULE_PT = 3
_WATERMARK_SIZE = 3  # times the page's usual character


class _Phrase(NamedTuple):
    left: float
    right: float
    top: float
    text: str


def page_grids(page: "Page") -> list[Grid]:
    """From the top of the page down. Text between tables comes as grids without cells."""
    place, loose = Place(page=page.page_number), _without_watermarks(page.chars)
    placed: list[tuple[float, Grid]] = []
    for table in page.find_tables({"explicit_horizontal_lines": _closing_rules(page)}):
        if len({box[0] for box in table.cells}) > 1:
            cells, loose = _ruled_cells(table, loose, place)
            placed.append((table.bbox[1], Grid(cells)))
    tops = sorted(top for top, _ in placed)
    for _, lines in groupby(_lines(loose), lambda line: bisect_left(tops, line[0].top)):
        placed += _unruled(list(lines), place)
    return [grid for _, grid in sorted(placed, key=lambda entry: entry[0])]


def _closing_rules(page: "Page") -> list[dict[str, Any]]:
    """Rules across the top and bottom of the page's upright ones. A cell that the page break cuts has none there."""
    upright = [edge for edge in page.vertical_edges if _MIN_RULE_PT < edge["height"] < 0.95 * page.height]
    rules = []
    for side, furthest in (("top", min), ("bottom", max)) if upright else ():
        y = furthest(edge[side] for edge in upright)
        xs = [edge["x0"] for edge in upright if abs(edge[side] - y) < _MIN_RULE_PT]
        box = {"x0": min(xs), "x1": max(xs), "top": y, "bottom": y, "width": max(xs) - min(xs), "height": 0}
        rules.append({"object_type": "line", **box})
    return rules


def _without_watermarks(chars: Sequence[_Char]) -> list[_Char]:
    """Without slanted or huge characters, and without the second stroke of one that is made bold by overprinting."""
    level = [char for char in chars if abs(char["matrix"][1]) <= 0.05 * abs(char["matrix"][0]) and char["text"].strip()]
    usual = median(char["height"] for char in level) if level else 0
    seen: dict[tuple[str, int], list[float]] = defaultdict(list)
    kept = []
    for char in level:
        lefts = seen[char["text"], round(char["top"] / 2)]
        if char["height"] <= _WATERMARK_SIZE * usual and all(abs(left - char["x0"]) > 1 for left in lefts):
            lefts.append(char["x0"])
            kept.append(char)
    return kept


def _ruled_cells(table: "Table", chars: Sequence[_Char], place: Place) -> tuple[list[Cell], list[_Char]]:
    """The table's cells, and the characters outside it. The library's `extract` gives no spans."""
    xs = sorted({x for box in table.cells for x in (box[0], box[2])})
    ys = sorted({y for box in table.cells for y in (box[1], box[3])})
    spans = [(ys.index(top), xs.index(x0), ys.index(bottom), xs.index(x1)) for x0, top, x1, bottom in table.cells]
    owners = {
        (row, column): (top, left)
        for top, left, bottom, right in spans
        for row in range(top, bottom)
        for column in range(left, right)
    }
    inside: dict[tuple[int, int], list[_Char]] = defaultdict(list)
    outside: list[_Char] = []
    for char in chars:
        row = bisect_right(ys, (char["top"] + char["bottom"]) / 2) - 1
        column = bisect_right(xs, (char["x0"] + char["x1"]) / 2) - 1
        (inside[owners[row, column]] if (row, column) in owners else outside).append(char)
    cells = [
        Cell(top, left, _cell_text(inside[top, left]), place, bottom - top, right - left)
        for top, left, bottom, right in sorted(spans)
    ]
    return cells, outside


def _cell_text(chars: Sequence[_Char]) -> str:
    return reduce(joined_lines, (" ".join(phrase.text for phrase in line) for line in _lines(chars)), "")


def _lines(chars: Sequence[_Char]) -> Iterator[list[_Phrase]]:
    line: list[_Char] = []
    for char in sorted(chars, key=lambda char: char["top"]):
        if line and char["top"] - line[0]["top"] > 0.6 * max(char["height"], line[0]["height"]):
            yield _phrases(line)
            line = []
        line.append(char)
    if line:
        yield _phrases(line)


def _phrases(line: Sequence[_Char]) -> list[_Phrase]:
    phrases: list[_Phrase] = []
    for char in sorted(line, key=lambda char: char["x0"]):
        gap = (char["x0"] - phrases[-1].right) / (char["height"] or 1) if phrases else _COLUMN_GAP
        if gap >= _COLUMN_GAP:
            phrases.append(_Phrase(char["x0"], char["x1"], char["top"], char["text"]))
        else:
            left, _, top, text = phrases[-1]
            phrases[-1] = _Phrase(left, char["x1"], top, text + (" " if gap > _SPACE else "") + char["text"])
    return phrases


def _unruled(lines: Sequence[list[_Phrase]], place: Place) -> Iterator[tuple[float, Grid]]:
    """The lines from the first to the last with several phrases are a table, whose columns no phrase crosses."""
    wide = [at for at, line in enumerate(lines) if len(line) >= _MIN_COLUMNS and "：" not in line[0].text]
    first, end = (wide[0], wide[-1] + 1) if wide else (0, 0)
    for line in (*lines[:first], *lines[end:]):
        yield line[0].top, Grid([], above=[text_line(" ".join(phrase.text for phrase in line), place)])
    if not wide:
        return
    usual = median(len(lines[at]) for at in wide)
    columns: list[tuple[float, float]] = []
    for left, right, *_ in sorted(phrase for at in wide if len(lines[at]) >= usual for phrase in lines[at]):
        if columns and left <= columns[-1][1]:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    cells = [cell for row, line in enumerate(lines[first:end]) for cell in _in_columns(line, row, columns, place)]
    yield lines[first][0].top, Grid(cells)


def _in_columns(line: Sequence[_Phrase], row: int, columns: Sequence[tuple[float, float]], place: Place) -> list[Cell]:
    cells: list[Cell] = []
    for phrase in line:
        gaps = [max(0, left - phrase.right, phrase.left - right) for left, right in columns]
        column = gaps.index(min(gaps))
        if cells and column < cells[-1].column + cells[-1].width:
            cells[-1] = cells[-1]._replace(text=f"{cells[-1].text} {phrase.text}")
        else:
            cells.append(Cell(row, column, phrase.text, place, width=max(1, gaps.count(0))))
    return cells
