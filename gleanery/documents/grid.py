"""What every file is read into: grids of cells, each with its span and its place in the file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import parse_qsl


class Place(NamedTuple):
    """Where a person finds a cell. Each kind of file fills in its own fields, and numbers start at 1."""

    sheet: str = ""
    page: int = 0
    table: int = 0
    """In a Word file, which has no fixed pages."""
    row: int = 0
    column: int = 0
    box: tuple[int, ...] = ()
    """Left, top, right and bottom, in the pixels of a picture."""

    def __str__(self) -> str:
        cell = f"row {self.row}, column {self.column}" if self.table else f"cell {_letters(self.column)}{self.row}"
        cell = cell if self.column else f"row {self.row}"
        parts = (
            self.sheet and f"sheet {self.sheet}",
            self.page and f"page {self.page}",
            self.table and f"table {self.table}",
            self.row and cell,
            self.box and "pixels {},{} to {},{}".format(*self.box),
        )
        return ", ".join(str(part) for part in parts if part)

    def to_stored(self) -> str:
        """A short text such as `page=3`."""
        sheet = self.sheet.replace("%", "%25").replace("&", "%26").replace("+", "%2B")
        values = (sheet, self.page, self.table, self.row, self.column, ",".join(map(str, self.box)))
        return "&".join([f"{name}={value}" for name, value in zip(self._fields, values, strict=True) if value])

    @classmethod
    def from_stored(cls, stored: str) -> "Place":
        given = dict(parse_qsl(stored))
        page, table, row, column = (int(given.get(name, 0)) for name in ("page", "table", "row", "column"))
        box = tuple(int(edge) for edge in given.get("box", "").split(",") if edge)
        return cls(given.get("sheet", ""), page, table, row, column, box)


class Cell(NamedTuple):
    """`row` and `column` count from 0, and are those of a merged cell's top left corner."""

    row: int
    column: int
    text: str
    place: Place
    height: int = 1
    width: int = 1
    doubt: str = ""
    """Why a picture's cell was left empty."""


@dataclass
class Grid:
    """A sheet, or one table of a document or picture. Blank cells may be left out."""

    cells: list[Cell]
    title: str = ""
    """A name that is in no cell, such as a sheet's."""
    above: list[Cell] = field(default_factory=list)
    """The lines of text before it, from the top. Only their text and place count."""
    below: list[Cell] = field(default_factory=list)

    @property
    def width(self) -> int:
        return max((cell.column + cell.width for cell in self.cells), default=0)

    @property
    def height(self) -> int:
        return max((cell.row + cell.height for cell in self.cells), default=0)


def text_line(text: str, place: Place) -> Cell:
    """A line for `Grid.above` or `Grid.below`."""
    return Cell(0, 0, text, place)


def joined_lines(first: str, second: str) -> str:
    """Lines of a cell that were wrapped to fit it. Only words in Latin letters get a space between them."""
    is_between_words = all(end.isascii() and end.isalpha() for end in (first[-1:], second[:1]))
    return f"{first} {second}" if is_between_words else first + second


def by_row(cells: Iterable[Cell]) -> list[list[Cell]]:
    """The cells that begin in each row, from left to right. Rows in which none begins are left out."""
    ordered = sorted(cells, key=attrgetter("row", "column"))
    return [list(row) for _, row in groupby(ordered, attrgetter("row"))]


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""
