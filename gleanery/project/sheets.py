"""The one reader for tables that people save: catalogues, gold files, imports and lists of sites."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from gleanery.documents.csv_files import csv_lines, csv_text, delimiters_of
from gleanery.documents.grid import Grid
from gleanery.documents.layout import filled_rows, is_figure
from gleanery.documents.limits import MAX_SHEET_AREA
from gleanery.documents.workbooks import hidden_sheets, is_workbook, workbook_grids
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.sheet_headers import Aliases, Header, RawRow, find_header
from gleanery.project.sheet_locale import settle_ambiguous
from gleanery.project.sheet_rows import non_records
from gleanery.project.user_files import read_bytes
from gleanery.text.normal import collapse, fold, shortened

NAMED_ROWS = 10
"""Of each kind of row that is left out, this many are named and the rest are counted."""

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+[1-9]\d", re.IGNORECASE)


class RowPlace(NamedTuple):
    sheet: str
    """Empty unless the workbook has several."""
    number: int
    """As an editor or a spreadsheet shows it."""

    def __str__(self) -> str:
        return Message("sheets.line_of_sheet" if self.sheet else "sheets.line", number=self.number, sheet=self.sheet)

    def error(self, path: Path, cause: str) -> InputError:
        return InputError(
            path, Message("sheets.in_sheet", sheet=self.sheet, cause=cause) if self.sheet else cause, self.number
        )


class SheetRow(NamedTuple):
    place: RowPlace
    cells: dict[str, str]
    """A text for every column; blank is ""."""
    labels: Mapping[str, str]
    """Each column's header as it was written on this row's sheet, which may hold a unit."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: list[str]
    rows: list[SheetRow]
    left_out: list[str]
    """Sentences for the user, which name the sheets and rows that were not read."""


class _Table(NamedTuple):
    sheet: str
    header: Header
    rows: Callable[[], Iterable[RawRow]]


def read_sheet(
    path: Path,
    columns: Mapping[str, Iterable[str]] = MappingProxyType({}),
    required: Iterable[str] = (),
    *,
    same_columns: bool = False,
) -> Sheet:
    """Read the records of a CSV file, or of every sheet of a workbook that has the columns.

    `columns` gives each expected column's other headers. Any other column keeps its header as its name. With
    `same_columns`, a sheet that lacks some of the expected columns of the fullest one is left out.
    """
    required = list(required)
    aliases = Aliases({**dict.fromkeys(required, ()), **columns})
    tables, left_out = _tables(path, aliases)
    best = max(tables, key=lambda table: (table.header.known.issuperset(required), len(table.header.known)))
    if missing := [name for name in required if name not in best.header.known]:
        accepted = [missing[0], *islice(columns.get(missing[0], ()), 4)]
        found = ", ".join(filter(None, best.header.labels))
        cause = Message("sheets.no_column", name=missing[0], accepted=accepted, found=found)
        raise RowPlace(best.sheet, best.header.rows[0].number).error(path, cause)
    names: dict[str, str] = {}
    rows: list[SheetRow] = []
    skipped: dict[str, list[str]] = {}
    for table in tables:
        if table.header.known.issuperset(required) and _is_alike(table.header, best.header, same_columns):
            labels, records = _records(path, table, aliases, skipped)
            names |= dict.fromkeys(labels, "")
            rows += records
        else:
            left_out.append(Message("sheets.other_sheet", sheet=table.sheet, best=best.sheet))
    for row in rows:
        if len(row.cells) < len(names):
            row.cells.update(names | row.cells)
    left_out += [Message("sheets.skipped", kind=kind, places=listed(places)) for kind, places in skipped.items()]
    return Sheet(path, list(names), rows, [Message("sheets.left_out", name=path.name, what=what) for what in left_out])


def is_rounded(text: str) -> bool:
    """Whether it is a long number as Excel saves it to CSV, such as 6.90123E+12, with its last digits lost."""
    return bool(_ROUNDED.fullmatch(text))


def rounded_columns(sheet: Sheet, columns: Iterable[str]) -> dict[str, str]:
    """Those of the columns that hold such numbers, each with a sentence for the user."""
    notes: dict[str, str] = {}
    for name in columns:
        if rows := [row for row in sheet.rows if is_rounded(row.cells[name])]:
            notes[name] = Message(
                "sheets.rounded",
                file=sheet.path.name,
                label=rows[0].labels[name],
                sample=rows[0].cells[name],
                places=listed([str(row.place) for row in rows]),
            )
    return notes


def listed(places: Sequence[str]) -> str:
    more = len(places) - NAMED_ROWS
    return Message("sheets.and_more" if more > 0 else "general.commas", parts=places[:NAMED_ROWS], more=more)


def _tables(path: Path, aliases: Aliases) -> tuple[list[_Table], list[str]]:
    """Each filled sheet of a workbook, or the best way to split a text; and what is hidden."""
    raw, hidden = read_bytes(path), list[str]()
    if is_workbook(raw):
        grids = [grid for grid in workbook_grids(path, raw, MAX_SHEET_AREA) if grid.cells]
        sheets = [(grid.title if len(grids) > 1 else "", partial(_grid_rows, grid)) for grid in grids]
        tables = [_Table(name, header, rows) for name, rows in sheets if (header := find_header(rows(), aliases))]
        hidden = [Message("sheets.hidden_sheet", name=name) for name in hidden_sheets(raw)]
    else:
        text = csv_text(path, raw)
        splits = [partial(_csv_rows, path, text, delimiter) for delimiter in delimiters_of(text)]
        tables = [_Table("", header, rows) for rows in splits if (header := find_header(rows(), aliases))]
        tables = sorted(tables, key=lambda table: (-len(table.header.known), -table.header.agreeing))[:1]
    if not tables:
        raise InputError(path, Message("sheets.empty"))
    return tables, hidden


def _grid_rows(grid: Grid) -> Iterator[RawRow]:
    width = max(cell.column for cell in grid.cells) + 1
    for cells in filled_rows(grid):
        top, texts = max(cell.row for cell in cells), [""] * width
        for cell in cells:
            texts[cell.column] = cell.text
        own = [cell.text for cell in cells if cell.row == top]
        yield RawRow(top + 1, texts, own, len(cells) == 1 and cells[0].width > 1)


def _csv_rows(path: Path, text: str, delimiter: str) -> Iterator[RawRow]:
    for number, cells in csv_lines(path, text, delimiter):
        if any(cells) and cells != ["```"]:
            yield RawRow(number, cells, list(filter(None, cells)))


def _is_alike(header: Header, best: Header, same_columns: bool) -> bool:
    """A sheet of notes or suppliers may share a label or two with the records, but not most of them."""
    if same_columns or len(best.known) < 2:
        return header.known == best.known and (len(best.known) > 1 or header.labels == best.labels)
    return len(header.known & best.known) > len(best.known) / 2


def _records(
    path: Path, table: _Table, aliases: Aliases, skipped: dict[str, list[str]]
) -> tuple[list[str], list[SheetRow]]:
    """One sheet's columns and records. Its other rows are added to `skipped`, by kind."""
    header = table.header
    _refuse_repeated_labels(path, table)
    names, rows = aliases.column_names(header.labels), list(_body(path, table, aliases))
    kinds = non_records(rows, sum(map(bool, header.labels)))
    for row in rows:
        if row.number in kinds:
            place = RowPlace(table.sheet, row.number)
            named = Message("sheets.row_with_text", place=str(place), text=shortened(collapse(row.own[0]), 20))
            skipped.setdefault(kinds[row.number], []).append(named)
    rows = [row for row in rows if row.number not in kinds]
    used = {names[at]: at for at, label in enumerate(header.labels) if label or any(row.cells[at] for row in rows)}
    labels = {name: header.labels[at] for name, at in used.items()}
    records = [
        SheetRow(RowPlace(table.sheet, row.number), {name: row.cells[at] for name, at in used.items()}, labels)
        for row in rows
    ]
    settle_ambiguous([record.cells for record in records], list(used))
    return list(used), records


def _refuse_repeated_labels(path: Path, table: _Table) -> None:
    seen: dict[str, int] = {}
    for index, label in enumerate(table.header.labels):
        if label and (first := seen.setdefault(fold(collapse(label)), index)) != index:
            cause = Message("sheets.same_header", first=first + 1, second=index + 1, label=label)
            raise RowPlace(table.sheet, table.header.rows[-1].number).error(path, cause)


def _body(path: Path, table: _Table, aliases: Aliases) -> Iterator[RawRow]:
    """The rows below the header, as wide as it is, without its repeats."""
    header, width = table.header, len(table.header.labels)
    repeats, previous = [row.cells for row in header.rows], header.rows[-1]
    for row in table.rows():
        if row.number <= header.rows[-1].number or row.cells in repeats:
            continue
        place = RowPlace(table.sheet, row.number)
        if any(row.cells[width:]):
            cause = Message("sheets.too_wide", cells=len(row.cells), width=width)
            raise place.error(path, cause)
        follows_break = row.number > previous.number + 1 or len(previous.own) == 1
        if follows_break and not any(map(is_figure, row.own)) and len(aliases.named_by(row.own)) > 1:
            raise place.error(path, Message("sheets.second_table"))
        previous = row
        yield row if len(row.cells) == width else row._replace(cells=(row.cells + [""] * width)[:width])
