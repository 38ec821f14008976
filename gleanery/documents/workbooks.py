"""The sheets of an xlsx, xls or ods workbook, with each cell as text."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from gleanery.documents.grid import Cell, Grid, Place
from gleanery.documents.limits import MAX_CELLS, check_cell_count
from gleanery.documents.workbook_survey import Digits, survey_workbook
from gleanery.errors import InputError
from gleanery.messages import Message, technical
from gleanery.omissions import report_omission

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(raw: bytes) -> bool:
    return raw.startswith(_WORKBOOK_MARKS)


def workbook_grids(source: Path | str, raw: bytes, max_cells: int = MAX_CELLS) -> Iterator[Grid]:
    """One grid for each visible sheet, in which cells keep the sheet's own rows and columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        digits = survey_workbook(source, raw)
        book, count = CalamineWorkbook.from_filelike(io.BytesIO(raw)), 0
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                cells = []
                for cell in _cells(book.get_sheet_by_name(sheet.name), digits.get(sheet.name, {})):
                    check_cell_count(source, count := count + 1, max_cells)
                    cells.append(cell)
                yield Grid(cells, sheet.name)
        if not count and b"xl/media/" in raw:
            report_omission(Message("documents.workbook_pictures"))
    except (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, RuntimeError) as error:
        raise InputError(source, Message("documents.workbook_damaged", error=technical(str(error)))) from None


def hidden_sheets(raw: bytes) -> list[str]:
    """The names of the sheets that `workbook_grids` passed over, in a workbook that it has read."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    sheets = CalamineWorkbook.from_filelike(io.BytesIO(raw)).sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Hidden]


def _cells(sheet: "CalamineSheet", digits: Digits) -> Iterator[Cell]:
    if sheet.start is None:
        return
    ends, name = dict(sheet.merged_cell_ranges or ()), sheet.name
    for row, values in enumerate(sheet.to_python(skip_empty_area=True), sheet.start[0]):
        for column, value in enumerate(values, sheet.start[1]):
            if value != "" and (text := _cell_text(value)):
                if digits and isinstance(value, float | int) and text.isdecimal():
                    text = text.zfill(digits.get((row, column), 0))
                bottom, right = ends.get((row, column), (row, column))
                place = Place(name, row=row + 1, column=column + 1)
                yield Cell(row, column, text, place, bottom - row + 1, right - column + 1)


def _cell_text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).lower()
        case float():
            return f"{Decimal(f'{cell:.15g}'):f}"  # the 15 digits that a spreadsheet shows
        case datetime() if cell.time() == time():
            return cell.date().isoformat()
    return str(cell).strip()
