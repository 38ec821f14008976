"""Joining the parts of a table that runs over pages, whether or not its header is repeated."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from gleanery.documents.grid import Cell, Grid, by_row, joined_lines
from gleanery.documents.layout import has_figures, is_remark, shape_of

_PAGE_NUMBER = re.compile(
    r"^[-—–\s]*\d+[-—–\s]*$|(?<!\S)\d+\s*/\s*\d+$|(?:[第共]\s*\d+\s*页[\s,，/]*)+|第\s*\d+\s*/\s*\d+\s*页"
    r"|page \d+(?: of \d+)?|^本页[小合]计.*"
    r"|^续上?[表页]?$|[(（]?(?:接上[表页]|continued)[)）]?$|[(（]续上?[表页]?[)）]",
    re.IGNORECASE,
)
_TOP_ROWS = 6  # of titles and header
_SAMPLED_CELLS = 300


def join_continued(grids: Iterable[Grid]) -> list[Grid]:
    """Grids with as many columns become one. New text between them is kept as rows, and running titles are dropped.

    A grid without cells holds only text, which goes to the next table.
    """
    *parts, (last_lines, _) = _with_lines_above(grids)
    footers = Counter(line.text for lines, grid in parts for line in lines if line.place.page < _page(grid))
    footers.update(line.text for line in last_lines)
    tables: list[_Table] = []
    for lines, grid in parts:
        if tables:
            feet = [line for line in lines if line.place.page < _page(grid) and footers[line.text] > 1]
            feet += takewhile(lambda line: is_remark(line.text), [line for line in lines if line not in feet])
            tables[-1].add_notes(feet)
            lines = [line for line in lines if line not in feet]
        if tables and tables[-1].is_continued_by(grid):
            tables[-1].extend(lines, grid)
        else:
            tables.append(_Table(lines, grid))
    if not tables:
        return [Grid([], above=last_lines)]
    tables[-1].add_notes(last_lines)
    return [table.grid for table in tables]


def _with_lines_above(grids: Iterable[Grid]) -> Iterator[tuple[list[Cell], Grid]]:
    """Each grid that has cells with the text since the last one, and then the text that is left."""

    def unnumbered(lines: Sequence[Cell]) -> list[Cell]:
        return [line._replace(text=text) for line in lines if (text := _PAGE_NUMBER.sub("", line.text).strip())]

    lines: list[Cell] = []
    for grid in grids:
        lines += unnumbered(grid.above)
        if grid.cells:
            yield lines, grid
            lines = []
        lines += unnumbered(grid.below)
    yield lines, Grid([])


def _page(grid: Grid) -> int:
    return grid.cells[0].place.page


def _texts(row: Sequence[Cell]) -> list[str]:
    return [cell.text for cell in row if cell.text]


class _Table:
    def __init__(self, lines: list[Cell], grid: Grid) -> None:
        self.grid = Grid(list(grid.cells), grid.title, lines)
        self._width, self._height = grid.width, grid.height
        self._top = [_texts(row) for row in by_row(grid.cells)[:_TOP_ROWS] if not has_figures(row)]
        self._titles = {shape_of(line.text): line.text for line in lines}  # so that 1号楼 is new again after 2号楼
        self._last_row = self._reaching_the_end(range(len(grid.cells)))

    def add_notes(self, lines: Sequence[Cell]) -> None:
        known = set(_texts(self.grid.below))
        self.grid.below += [line for line in lines if line.text not in known]

    def is_continued_by(self, grid: Grid) -> bool:
        """Whether it begins with values, a title or a repeated row, and not with another header."""
        first = _texts(by_row(grid.cells)[0])
        has_values = any(re.match(r"[A-Z]?-?\d", text) for text in first)
        return grid.width == self._width and (len(first) < max(2, self._width / 2) or has_values or first in self._top)

    def extend(self, lines: Sequence[Cell], grid: Grid) -> None:
        cells, earlier = self.grid.cells, list(self._last_row.values())
        if any(self._titles.get(shape_of(line.text)) != line.text for line in lines):
            self._titles |= {shape_of(line.text): line.text for line in lines}
            cells += [line._replace(row=row, width=self._width) for row, line in enumerate(lines, self._height)]
            added, shift = grid.cells, self._height + len(lines)
        else:
            start = next((row[0].row for row in by_row(grid.cells) if _texts(row) not in self._top), grid.height)
            added, shift = self._mend([cell for cell in grid.cells if cell.row >= start], start)
        count = len(cells)
        cells += [cell._replace(row=cell.row + shift) for cell in added]
        self._height = grid.height + shift
        self._last_row = self._reaching_the_end([*earlier, *range(count, len(cells))])

    def _reaching_the_end(self, indexes: Iterable[int]) -> dict[int, int]:
        """By column, the index of the cell in the last row."""
        cells = self.grid.cells
        return {cells[at].column: at for at in indexes if cells[at].row + cells[at].height == self._height}

    def _mend(self, added: list[Cell], start: int) -> tuple[list[Cell], int]:
        """Rejoin a row or merged cells that the page break cut. Gives the other cells, and how far they move down."""
        cells = self.grid.cells
        pairs = [
            (at, cell)
            for cell in added
            if cell.row == start
            and (at := self._last_row.get(cell.column)) is not None
            and cells[at].width == cell.width
        ]
        merged = self._merged_columns(added, start)
        is_cut_row = _is_cut_row([(cells[at], cell) for at, cell in pairs if cell.column not in merged])
        joined = set()
        for at, cell in pairs:
            upper = cells[at]
            if is_cut_row or (cell.column in merged and not (upper.text and cell.text)):
                text = upper.text if upper.text == cell.text else joined_lines(upper.text, cell.text)
                place = upper.place if upper.text else cell.place
                cells[at] = upper._replace(text=text, place=place, height=upper.height + cell.height - is_cut_row)
                joined.add(cell)
        return [cell for cell in added if cell not in joined], self._height - start - is_cut_row

    def _merged_columns(self, added: Sequence[Cell], start: int) -> set[int]:
        """Those with tall cells that are blank only at a page's edge, unlike a column of remarks."""
        end = max((cell.row + cell.height for cell in added), default=0)
        recent = self.grid.cells[-_SAMPLED_CELLS:]
        body = [cell for cell in recent if cell.row >= len(self._top)]
        tall = {cell.column for cell in (*body, *added) if cell.height > 1}
        inner = [cell for cell in body if cell.row + cell.height < self._height]
        inner += [cell for cell in added if start < cell.row and cell.row + cell.height < end]
        return tall - {cell.column for cell in inner if not cell.text}


def _is_cut_row(pairs: Sequence[tuple[Cell, Cell]]) -> bool:
    """Whether two rows are halves of one: one is mostly blank, and only wrapped words are in both."""
    filled = min(sum(bool(pair[half].text) for pair in pairs) for half in (0, 1))
    in_both = [cell for pair in pairs if pair[0].text and pair[1].text for cell in pair]
    has_key = bool(pairs and pairs[0][0].text and pairs[0][1].text)
    return len(pairs) > 2 and 2 * filled < len(pairs) and not has_key and not has_figures(in_both)
