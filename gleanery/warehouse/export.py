"""A query's rows as a file that opens properly elsewhere."""

import csv
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import orjson

from gleanery.errors import InputError
from gleanery.observations.sql import literal
from gleanery.project.folder import Project
from gleanery.storage.files import replacing
from gleanery.warehouse.reading import check_query, connect, query_errors, run_query

MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "jsonl": "application/jsonl",
}
ROW_FORMATS = ("xlsx", "csv", "jsonl")
# Excel's limits: rows below a sheet's header, characters in a cell, and digits that a number keeps.
SHEET_ROWS = 1_048_575
CELL_LETTERS = 32_767
EXACT_DIGITS = 15
FIRST_EXCEL_YEAR = 1900
DATE_FORMATS: dict[type, str] = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss"}

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"-\d+(\.\d+)?")

Rows = Iterable[Sequence[Any]]


@dataclass
class ExportResult:
    rows: int = 0
    sheets: int = 0
    cut_cells: int = 0
    """Texts that are longer than a cell of Excel holds."""


def export(project: Project, query: str, path: Path, parameters: Sequence[object] = ()) -> ExportResult:
    """Write the format that the file's extension names. An earlier file is replaced only by a whole one."""
    kind, done = _format_of(path, MEDIA_TYPES), ExportResult()
    with replacing_output(path) as scratch, connect(project, output=scratch) as connection, query_errors():
        scratch.touch()
        if kind == "parquet":
            options = "format parquet, compression zstd, use_tmp_file false"
            copy = f"copy ({check_query(connection, query)}\n) to {literal(scratch)} ({options})"
            [(done.rows,)] = connection.execute(copy, parameters).fetchall()
        else:
            columns, rows = run_query(connection, query, parameters)
            _WRITERS[kind](scratch, columns, _counted(rows, done), done)
    return done


def export_rows(path: Path, columns: Sequence[str], rows: Rows) -> ExportResult:
    """Like `export`, for rows that do not come from the warehouse, in one of `ROW_FORMATS`."""
    kind, done = _format_of(path, ROW_FORMATS), ExportResult()
    with replacing_output(path) as scratch:
        _WRITERS[kind](scratch, columns, _counted(rows, done), done)
    return done


def _format_of(path: Path, formats: Collection[str]) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in formats:
        raise InputError(path, f"the extension says which format to write. Use one of .{', .'.join(formats)}.")
    return kind


@contextmanager
def replacing_output(path: Path) -> Iterator[Path]:
    try:
        with replacing(path.resolve()) as scratch:
            yield scratch
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror}. Is it open in another program?") from None


def json_line(columns: Sequence[str], row: Sequence[object]) -> bytes:
    """A row as a JSON object, in which a decimal is a number with all of its digits."""

    def encode(value: object) -> object:
        return orjson.Fragment(plain_text(value)) if isinstance(value, Decimal) else str(value)

    content = dict(zip(columns, row, strict=True))
    return orjson.dumps(content, default=encode, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS)


def plain_text(value: object) -> str:
    """A value as people write it: 89.5, not 89.5000."""
    if isinstance(value, Decimal):
        text = f"{value:f}"
        return text.rstrip("0").removesuffix(".") if "." in text else text
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, bool | list | dict):
        return orjson.dumps(value, default=plain_text, option=orjson.OPT_NON_STR_KEYS).decode()
    return "" if value is None else str(value)


def _counted(rows: Rows, done: ExportResult) -> Iterator[Sequence[Any]]:
    for row in rows:
        done.rows += 1
        yield row


def _write_jsonl(path: Path, columns: Sequence[str], rows: Rows, done: ExportResult) -> None:
    with path.open("wb") as file:
        file.writelines(json_line(columns, row) for row in rows)


def _write_csv(path: Path, columns: Sequence[str], rows: Rows, done: ExportResult) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_csv_cell, columns))
        writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: object) -> str:
    """A spreadsheet would run text that looks like a formula, unless an apostrophe stands before it."""
    if not isinstance(value, str):
        return plain_text(value)
    return f"'{value}" if _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value) else value


def _write_xlsx(path: Path, columns: Sequence[str], rows: Rows, done: ExportResult) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
        bold = book.add_format({"bold": True})
        formats = {kind: book.add_format({"num_format": shown}) for kind, shown in DATE_FORMATS.items()}

        def add_sheet() -> Any:
            done.sheets += 1
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(columns) - 1, 20)
            for column, name in enumerate(columns):
                write_text(sheet, 0, column, name, bold)
            return sheet

        sheet, line = add_sheet(), 0
        for row in rows:
            if line == SHEET_ROWS:
                sheet, line = add_sheet(), 0
            line += 1
            for column, value in enumerate(row):
                if value is not None:
                    done.cut_cells += not write_cell(sheet, line, column, value, formats.get(type(value)))


def write_cell(sheet: Any, line: int, column: int, value: object, style: Any) -> bool:
    """Write a value with its type, or as text if Excel would change it. False if it was cut."""
    if isinstance(value, bool):
        sheet.write_boolean(line, column, value, style)
    elif isinstance(value, int | float | Decimal) and _is_exact(value):
        sheet.write_number(line, column, value, style)
    elif isinstance(value, date) and value.year >= FIRST_EXCEL_YEAR:
        sheet.write_datetime(line, column, value, style)
    else:
        text = plain_text(value)
        write_text(sheet, line, column, text[:CELL_LETTERS], style)
        return len(text) <= CELL_LETTERS
    return True


def _is_exact(number: int | float | Decimal) -> bool:
    if isinstance(number, float):
        return math.isfinite(number)
    return len(Decimal(number).normalize().as_tuple().digits) <= EXACT_DIGITS


def write_text(sheet: Any, line: int, column: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would pass this on as markup
        sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, column, text, style)


_WRITERS: dict[str, Callable[[Path, Sequence[str], Rows, ExportResult], None]] = {
    "xlsx": _write_xlsx,
    "csv": _write_csv,
    "jsonl": _write_jsonl,
}
