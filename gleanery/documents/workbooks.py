"""The sheets of an xlsx, xls or ods workbook, with each cell as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from gleanery.documents.grid import Cell, Grid, Place
from gleanery.documents.limits import MAX_CELLS, MAX_SHEET_AREA, MAX_SPARSE_AREA, check_cell_count, open_archive
from gleanery.errors import InputError
from gleanery.omissions import report_omission

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_Digits = dict[tuple[int, int], int]
"""By row and column, the digits to which a number format such as `0000` pads a cell."""

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_PADDING = re.compile(r"(0{2,})(?:_.)?(?:;.*)?")
_XML = etree.XMLParser(resolve_entities=False)


def is_workbook(raw: bytes) -> bool:
    return raw.startswith(_WORKBOOK_MARKS)


def workbook_grids(source: Path | str, raw: bytes, max_cells: int = MAX_CELLS) -> Iterator[Grid]:
    """One grid for each visible sheet, in which cells keep the sheet's own rows and columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        digits: dict[str, _Digits] = {}
        if raw.startswith(b"PK"):
            with open_archive(source, raw) as archive:
                _check_area(source, archive)
                digits = _padded_cells(archive)
        book, count = CalamineWorkbook.from_filelike(io.BytesIO(raw)), 0
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                cells = []
                for cell in _cells(book.get_sheet_by_name(sheet.name), digits.get(sheet.name, {})):
                    check_cell_count(source, count := count + 1, max_cells)
                    cells.append(cell)
                yield Grid(cells, sheet.name)
        if not count and b"xl/media/" in raw:
            report_omission("it has no cells, and the pictures in it were not read")
    except (CalamineError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, RuntimeError) as error:
        raise InputError(source, f"is a damaged or password-protected workbook ({error}). Save it again.") from None


def hidden_sheets(raw: bytes) -> list[str]:
    """The names of the sheets that `workbook_grids` passed over, in a workbook that it has read."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    sheets = CalamineWorkbook.from_filelike(io.BytesIO(raw)).sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Hidden]


def _cells(sheet: "CalamineSheet", digits: _Digits) -> Iterator[Cell]:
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


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _check_area(source: Path | str, archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that is too large to load. One distant cell in a small file could take all memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (cells := _FILLED_CELL.findall(archive.read(name))):
            letters = max({letters for letters, _ in cells}, key=_column_number)
            limit = min(MAX_SHEET_AREA, max(MAX_SPARSE_AREA, 100 * len(cells)))
            if _column_number(letters) * int(cells[-1][1]) > limit:
                far = f"column {letters.decode()} and row {cells[-1][1].decode()}"
                raise InputError(source, f"reaches {far}: over {limit:,} cells. Delete the stray cells.")


def _padded_cells(archive: zipfile.ZipFile) -> dict[str, _Digits]:
    """By sheet, the cells that show 101 as 0101. The workbook library does not give number formats."""
    if "xl/styles.xml" not in archive.namelist():
        return {}

    def elements(member: str, path: str) -> list[etree._Element]:
        return etree.fromstring(archive.read(f"xl/{member}"), _XML).findall(path)

    formats = {one.get("numFmtId"): one.get("formatCode", "") for one in elements("styles.xml", "*/{*}numFmt")}
    digits = {
        str(style).encode(): len(padding[1])
        for style, one in enumerate(elements("styles.xml", "{*}cellXfs/{*}xf"))
        if (padding := _PADDING.fullmatch(formats.get(one.get("numFmtId"), "")))
    }
    if not digits:
        return {}
    styled = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>]*? s="(%b)"' % b"|".join(digits))
    targets = {one.get("Id"): one.get("Target", "") for one in elements("_rels/workbook.xml.rels", "*")}
    sheets = {}
    for sheet in elements("workbook.xml", "*/{*}sheet"):
        target = targets[next(str(value) for key, value in sheet.items() if str(key).endswith("}id"))]
        found = styled.findall(archive.read("xl/" + target.removeprefix("/xl/")))
        sheets[sheet.get("name", "")] = {
            (int(row) - 1, _column_number(letters) - 1): digits[style] for letters, row, style in found
        }
    return sheets
