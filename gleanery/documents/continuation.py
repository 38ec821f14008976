"""Joining the parts of a table that runs over pages, whether or not its header is repeated."""

import re
from collections.abc import Iterable, Sequence

from gleanery.documents.grid import Cell, Grid, by_row
from gleanery.documents.layout import shape_of

_PAGE_FURNITURE = re.compile(
    r"[-—–\s]*\d+[-—–\s]*|\d+\s*/\s*\d+|(?:[第共]\s*\d+\s*页[\s,，/]*)+|第\s*\d+\s*/\s*\d+\s*页"
    r"|page \d+(?: of \d+)?|[(（]?(?:续上?[表页]?|接上[表页]|continued)[)）]?",
    re.IGNORECASE,
)
_TOP_ROWS = 6  # of titles and header
_RECENT_CELLS = 300
_CONTINUED = re.compile(r"\s*[(（](?:续表?|continued)[)）]$", re.IGNORECASE)


def join_continued(grids: Iterable[Grid]) -> list[Grid]:
    """Grids with as many columns become one. New text between them is kept as rows, and running titles are dropped.

    A grid without cells holds only text, which goes to the next table.
    """
    joined: list[Grid] = []
    lines: list[Cell] = []
    latest: dict[str, str] = {}  # by shape, so that 1号楼 is a new title again after 2号楼
    tail: list[Cell] = []
    width = height = 0
    for grid in grids:
        lines += [line for line in grid.above if not _PAGE_FURNITURE.fullmatch(line.text)]
        if grid.cells:
            if joined and grid.width == width and _may_continue(joined[-1], grid):
                is_new = any(latest.get(shape_of(text)) != text for text in _texts(lines))
                for line in lines if is_new else ():
                    joined[-1].cells.append(line._replace(row=height, width=width))
                    height += 1
                cells = grid.cells if is_new else _with_cut_cells(joined[-1], grid, tail)
                joined[-1].cells += [cell._replace(row=cell.row + height) for cell in cells]
            else:
                joined.append(Grid(list(grid.cells), grid.title, lines))
                width, height, latest = grid.width, 0, {}
            latest |= {shape_of(text): text for text in _texts(lines)}
            height, lines = height + grid.height, []
            tail = [cell for cell in joined[-1].cells[-len(grid.cells) :] if cell.row + cell.height == height]
        lines += [line for line in grid.below if not _PAGE_FURNITURE.fullmatch(line.text)]
    if not joined:
        return [Grid([], above=lines)]
    joined[-1].below = lines
    return joined


def _texts(lines: Sequence[Cell]) -> list[str]:
    return [_CONTINUED.sub("", line.text) for line in lines]


def _with_cut_cells(first: Grid, second: Grid, tail: Sequence[Cell]) -> list[Cell]:
    """Fill the blank rest of a merged cell that the page break cut. `tail` is the last row before the break."""
    known = _top_rows(first)
    start = next((row[0].row for row in by_row(second.cells) if _row_texts(row) not in known), 0)
    recent = first.cells[-_RECENT_CELLS:]
    columns = {cell.column for cell in (*recent, *second.cells) if cell.height > 1 and cell.text}
    # Only in a column that is otherwise never blank, unlike one of remarks.
    columns -= {cell.column for cell in recent if not cell.text}
    columns -= {cell.column for cell in second.cells if not cell.text and cell.row > start}
    cut = {cell.column: cell for cell in tail if cell.column in columns}
    return [
        cell._replace(text=cut[cell.column].text, place=cut[cell.column].place)
        if cell.row == start and not cell.text and cell.column in cut
        else cell
        for cell in second.cells
    ]


def _row_texts(row: Sequence[Cell]) -> list[str]:
    return [cell.text for cell in row if cell.text]


def _top_rows(grid: Grid) -> list[list[str]]:
    return [_row_texts(row) for row in by_row(grid.cells[:_RECENT_CELLS])[:_TOP_ROWS]]


def _may_continue(first: Grid, second: Grid) -> bool:
    """Whether the second begins with values, a title or a row from the top of the first, and not another header."""
    top = _row_texts(by_row(second.cells)[0])
    return len(top) < 2 or any(re.match(r"[A-Z]?-?\d", text) for text in top) or top in _top_rows(first)
