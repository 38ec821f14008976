"""What the workbook library does not tell: how far each sheet reaches, and which cells show 101 as 0101."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from lxml import etree

from gleanery.documents.limits import MAX_SHEET_AREA, MAX_SPARSE_AREA, open_archive
from gleanery.errors import InputError
from gleanery.messages import Message

Digits = dict[tuple[int, int], int]
"""By row and column, the digits to which a number format such as `0000` pads a cell."""

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_PADDING = re.compile(r"(0{2,})(?:_.)?(?:;.*)?")
_PADDED_NUMBER = re.compile(r"0\d+")
_XML = etree.XMLParser(resolve_entities=False)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def survey_workbook(source: Path | str, raw: bytes) -> dict[str, Digits]:
    """The padded cells of each sheet. Refuses a workbook in which one distant cell could take all memory."""
    if not raw.startswith(b"PK"):
        return _survey_xls(source, raw)
    with open_archive(source, raw) as archive:
        if "content.xml" in archive.namelist():
            return _survey_ods(source, archive)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (cells := _FILLED_CELL.findall(archive.read(name))):
                columns = max(map(_column_number, {letters for letters, _ in cells}))
                _check_area(source, int(cells[-1][1]), columns, len(cells))
        return _xlsx_digits(archive)


def _check_area(source: Path | str, rows: int, columns: int, filled: int) -> None:
    limit = min(MAX_SHEET_AREA, max(MAX_SPARSE_AREA, 100 * filled))
    if rows * columns > limit:
        far = Message("documents.far_cell", column=_column_letters(columns), row=rows)
        raise InputError(source, Message("documents.stray_cells", far=far, limit=limit))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _column_letters(number: int) -> str:
    return _column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def _survey_xls(source: Path | str, raw: bytes) -> dict[str, Digits]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=raw, logfile=io.StringIO(), formatting_info=True, ragged_rows=True)
    except Exception:  # xlrd has no one error for a file that it cannot read; the workbook library gives the verdict
        return {}
    formats = (book.format_map.get(style.format_key) for style in book.xf_list)
    paddings = [one and _PADDING.fullmatch(one.format_str or "") for one in formats]
    sheets: dict[str, Digits] = {}
    for sheet in book.sheets():
        filled = [(y, x) for y in range(sheet.nrows) for x, value in enumerate(sheet.row_values(y)) if value != ""]
        if filled:
            _check_area(source, filled[-1][0] + 1, max(x for _, x in filled) + 1, len(filled))
        sheets[sheet.name] = {at: len(padding[1]) for at in filled if (padding := paddings[sheet.cell_xf_index(*at)])}
    return sheets


def _survey_ods(source: Path | str, archive: zipfile.ZipFile) -> dict[str, Digits]:
    """Each cell of an ods file holds the text that it shows. Equal neighbours are written once, with a count."""
    sheets: dict[str, Digits] = {}
    for table in etree.fromstring(archive.read("content.xml"), _XML).iter(f"{_ODS_TABLE}table"):
        blocks = [
            (rows, columns, "".join(map(str, cell.itertext())).strip())
            for rows, row in _repeated(table.iter(f"{_ODS_TABLE}table-row"), "rows")
            for columns, cell in _repeated(iter(row), "columns")
            if len(cell)
        ]
        if blocks:
            _check_area(source, blocks[-1][0].stop, max(columns.stop for _, columns, _ in blocks), len(blocks))
        sheets[table.get(f"{_ODS_TABLE}name", "")] = {
            at: len(text)
            for rows, columns, text in blocks
            if _PADDED_NUMBER.fullmatch(text)
            for at in product(rows, columns)
        }
    return sheets


def _repeated(elements: Iterator[etree._Element], what: str) -> Iterator[tuple[range, etree._Element]]:
    """Each row or cell, with the rows or columns that it stands for."""
    end = 0
    for element in elements:
        count = element.get(f"{_ODS_TABLE}number-{what}-repeated", "")
        start, end = end, end + (int(count) if count.isdecimal() else 1)
        yield range(start, end), element


def _xlsx_digits(archive: zipfile.ZipFile) -> dict[str, Digits]:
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
