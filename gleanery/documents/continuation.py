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
_CONTINUED = re.compile(r"\s*[(（](?:续表?|continued)[)）]$", re.IGNORECASE)


def join_continued(grids: Iterable[Grid]) -> list[Grid]:
    """Grids with as many columns become one. New text between them is kept as rows, and running titles are dropped.

    A grid without cells holds only text, which goes to the next table.
    """
    joined: list[Grid] = []
    lines: list[Cell] = []
    latest: dict[str, str] = {}  # by shape, so that 1号楼 is a new title again after 2号楼
    width = height = 0
    for grid in grids:
        lines += [line for line in grid.above if not _PAGE_FURNITURE.fullmatch(line.text)]
        if grid.cells:
            if joined and grid.width == width and _may_continue(joined[-1], grid):
                is_new = any(latest.get(shape_of(text)) != text for text in _texts(lines))
                for line in lines if is_new else ():
                    joined[-1].cells.append(line._replace(row=height, width=width))
                    height += 1
                joined[-1].cells += [cell._replace(row=cell.row + height) for cell in grid.cells]
            else:
                joined.append(Grid(list(grid.cells), grid.title, lines))
                width, height, latest = grid.width, 0, {}
            latest |= {shape_of(text): text for text in _texts(lines)}
            height, lines = height + grid.height, []
        lines += [line for line in grid.below if not _PAGE_FURNITURE.fullmatch(line.text)]
    if not joined:
        return [Grid([], above=lines)]
    joined[-1].below = lines
    return joined


def _texts(lines: Sequence[Cell]) -> list[str]:
    return [_CONTINUED.sub("", line.text) for line in lines]


def _may_continue(first: Grid, second: Grid) -> bool:
    """Whether the second begins with values, a title or a row from the top of the first, and not another header."""
    top = [cell.text for cell in by_row(second.cells)[0] if cell.text]
    known = ([cell.text for cell in row if cell.text] for row in by_row(first.cells[: 8 * second.width]))
    return len(top) < 2 or any(re.match(r"[A-Z]?-?\d", text) for text in top) or top in known
