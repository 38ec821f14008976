"""The one reader for tables that people save: gold files, catalogues and the like."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from gleanery.documents.csv_files import Line, csv_lines, csv_text, delimiters_of
from gleanery.documents.grid import Grid, by_row
from gleanery.documents.limits import MAX_SHEET_AREA
from gleanery.documents.workbooks import is_workbook, workbook_grids
from gleanery.errors import InputError
from gleanery.project.sheet_locale import settle_ambiguous
from gleanery.project.user_files import read_bytes
from gleanery.text.normal import collapse, fold, label_key

HEADER_ROWS = 30
"""The header is looked for among this many filled rows."""

_REMARK = re.compile(r"[(\[【].*|/.{1,4}$")
_TOTAL = re.compile(r"合计|总计|小计|(?:grand|sub)?total")


class SheetRow(NamedTuple):
    number: int
    """As an editor or a spreadsheet shows it."""
    cells: dict[str, str]
    """A text for every column; blank is ""."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    labels: dict[str, str]
    """Each column's header as it was written, which may hold a unit."""
    rows: list[SheetRow]

    @property
    def columns(self) -> list[str]:
        return list(self.labels)


class _Header(NamedTuple):
    known: int
    """Cells that name a column which the caller expects."""
    agreeing: int
    """Rows below with as many cells."""
    number: int
    cells: list[str]


def read_sheet(
    path: Path, columns: Mapping[str, Iterable[str]] = MappingProxyType({}), required: Iterable[str] = ()
) -> Sheet:
    """Read CSV or a workbook, skipping titles, empty rows, repeated headers and a closing total.

    `columns` gives each expected column's other headers. Any other column keeps its header as its name.
    """
    required = list(required)
    aliases = _aliases({**dict.fromkeys(required, ()), **columns})
    header, lines = _best_table(path, aliases)
    names = _column_names(path, header, aliases)
    if missing := [name for name in required if name not in names]:
        accepted = ", ".join([missing[0], *islice(columns.get(missing[0], ()), 4)])
        found = ", ".join(filter(None, header.cells))
        raise InputError(
            path, f"has no column `{missing[0]}`. Call one: {accepted}. Found: {found:.200}", header.number
        )
    rows = list(_rows(path, header, names, lines))
    if rows and _TOTAL.fullmatch(label_key(next(filter(None, rows[-1].cells.values())))):
        rows.pop()
    labels = dict(zip(names, header.cells, strict=True))
    for name in [name for name, label in labels.items() if not label and not any(row.cells[name] for row in rows)]:
        del labels[name]
        for row in rows:
            del row.cells[name]
    settle_ambiguous([row.cells for row in rows], list(labels))
    return Sheet(path, labels, rows)


def _aliases(columns: Mapping[str, Iterable[str]]) -> dict[str, tuple[int, str]]:
    """Each accepted header's key, with its rank among its column's headers and that column."""
    aliases = {label_key(name): (0, name) for name in columns}
    for name, others in columns.items():
        for rank, other in enumerate(others, 1):
            aliases.setdefault(label_key(other), (rank, name))
    aliases.pop("", None)
    return aliases


def _look_up(cell: str, aliases: Mapping[str, tuple[int, str]]) -> tuple[int, str] | None:
    return aliases.get(label_key(cell)) or aliases.get(label_key(_REMARK.sub("", fold(collapse(cell)))))


def _best_table(path: Path, aliases: Mapping[str, tuple[int, str]]) -> tuple[_Header, Iterable[Line]]:
    """Of a workbook's sheets, or of the ways to split a text, the one with the best header."""
    raw = read_bytes(path)
    tables: list[tuple[_Header, Iterable[Line]]] = []
    if is_workbook(raw):
        sheets = map(_lines, workbook_grids(path, raw, MAX_SHEET_AREA))
        tables = [(header._replace(agreeing=0), lines) for lines in sheets if (header := _find_header(lines, aliases))]
    else:
        text = csv_text(path, raw)
        tables = [
            (header, csv_lines(path, text, delimiter))
            for delimiter in delimiters_of(text)
            if (header := _find_header(csv_lines(path, text, delimiter), aliases))
        ]
    if not tables:
        raise InputError(path, "is empty. It needs a header row, and a row for each record.")
    return max(tables, key=lambda table: (table[0].known, table[0].agreeing))


def _lines(grid: Grid) -> list[Line]:
    columns = range(max((cell.column + 1 for cell in grid.cells), default=0))
    rows = ((row[0].row + 1, {cell.column: cell.text for cell in row}) for row in by_row(grid.cells))
    return [(number, [texts.get(column, "") for column in columns]) for number, texts in rows]


def _find_header(lines: Iterable[Line], aliases: Mapping[str, tuple[int, str]]) -> _Header | None:
    """The first row that names the most expected columns, or else the first about as wide as the table."""
    top: list[Line] = []
    with suppress(InputError):  # a wrong delimiter can leave a quote open; with the right one it is reported later
        top.extend(islice((line for line in lines if any(line[1])), HEADER_ROWS))
    widths = [len(set(cells) - {""}) for _, cells in top]
    headers = [
        _Header(
            len({found[1] for cell in cells if len(cell) < 80 and (found := _look_up(cell, aliases))}),
            sum(len(below) == len(cells) > 1 for _, below in top[index:]),
            number,
            cells,
        )
        for index, (number, cells) in enumerate(top)
    ]
    usual = sorted(widths)[len(widths) // 2] if widths else 0
    wide = [header for header, width in zip(headers, widths, strict=True) if width > usual / 2 or header.known > 1]
    return max(wide, key=lambda header: header.known, default=None)


def _column_names(path: Path, header: _Header, aliases: Mapping[str, tuple[int, str]]) -> list[str]:
    """Where two headers mean one column, the earlier in its list takes it and the other keeps its own name."""
    names = [collapse(cell) or f"column {index}" for index, cell in enumerate(header.cells, 1)]
    found = [(hit, index) for index, cell in enumerate(header.cells) if (hit := _look_up(cell, aliases))]
    taken = set()
    for (_, name), index in sorted(found, key=lambda pair: (pair[0][0], len(names[pair[1]]))):
        if name not in taken:
            taken.add(name)
            names[index] = name
    seen: dict[str, int] = {}
    for index, cell in enumerate(header.cells):
        first = seen.setdefault(fold(collapse(cell)) or names[index], index)
        if first != index:
            cause = f"columns {first + 1} and {index + 1} are both called `{cell}`. Rename or remove one."
            raise InputError(path, cause, header.number)
    return names


def _rows(path: Path, header: _Header, names: Sequence[str], lines: Iterable[Line]) -> Iterator[SheetRow]:
    blanks = [""] * len(names)
    for number, cells in lines:
        if number <= header.number or not any(cells) or cells == header.cells or cells == ["```"]:
            continue
        if any(cells[len(names) :]):
            cause = f"has {len(cells)} cells, but the header has {len(names)}. Quote a value that holds the delimiter."
            raise InputError(path, cause, number)
        yield SheetRow(number, dict(zip(names, cells + blanks, strict=False)))
