"""The tables that a rendered page shows, found by where their cells stand.

Table kits put the header, the body and frozen columns in separate elements. On the screen they are one grid.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gleanery.text.normal import collapse

TOLERANCE_PX = 4  # borders and rounding
MAX_HEADER_HEIGHT_PX = 200  # three lines of merged headers


@dataclass(frozen=True)
class Cell:
    element: int
    """Its number in the tab's last look."""
    text: str
    left: float
    right: float
    top: float
    bottom: float
    is_header: bool = False
    is_pointer: bool = False
    """It looks clickable as a whole, and holds no control."""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass(frozen=True)
class ScreenTable:
    labels: list[str]
    cells: list[list[Cell]]

    @property
    def rows(self) -> list[list[str]]:
        return [[collapse(cell.text) for cell in row] for row in self.cells]


def screen_tables(cells: Sequence[Cell]) -> list[ScreenTable]:
    """Each run of lines with the same columns, under its header."""
    lines = _lines(cells)
    headers = [cell for line in lines if all(cell.is_header or not cell.text for cell in line) for cell in line]
    in_headers = {cell.element for cell in headers}
    runs: list[list[list[Cell]]] = [[]]
    for line in lines:
        if line[0].element in in_headers:
            runs.append([])
        elif runs[-1] and _has_same_columns(runs[-1][-1], line):
            runs[-1].append(line)
        elif len(line) > 1:
            runs.append([line])
    tables = []
    for run in filter(None, runs):
        labels = [_label(cell, headers) for cell in run[0]]
        if any(labels):
            tables.append(ScreenTable(labels, run))
        elif len(run) > 1:  # a header of ordinary cells
            tables.append(ScreenTable([collapse(cell.text) for cell in run[0]], run[1:]))
    return tables


def _lines(cells: Iterable[Cell]) -> list[list[Cell]]:
    """Cells by their height on the screen. Of a frozen cell and the one beneath it, the later is kept."""
    lines: list[list[Cell]] = []
    for cell in sorted(cells, key=lambda cell: cell.top):
        if lines and cell.top - lines[-1][0].top <= TOLERANCE_PX:
            lines[-1].append(cell)
        else:
            lines.append([cell])
    return [_without_copies(line) for line in lines]


def _without_copies(line: list[Cell]) -> list[Cell]:
    kept: list[Cell] = []
    for cell in sorted(line, key=lambda cell: cell.left):
        if kept and abs(cell.middle - kept[-1].middle) <= TOLERANCE_PX:
            kept[-1] = max(kept[-1], cell, key=lambda one: (bool(one.text), one.element))
        else:
            kept.append(cell)
    return kept


def _has_same_columns(line: Sequence[Cell], other: Sequence[Cell]) -> bool:
    return len(line) == len(other) and all(
        abs(one.middle - two.middle) <= TOLERANCE_PX for one, two in zip(line, other, strict=True)
    )


def _label(cell: Cell, headers: Sequence[Cell]) -> str:
    """The lowest header above the cell."""
    above = [
        header
        for header in headers
        if header.left <= cell.middle <= header.right and 0 < cell.top - header.top <= MAX_HEADER_HEIGHT_PX
    ]
    return collapse(max(above, key=lambda header: (header.top, header.text)).text) if above else ""
