"""The cells of a CSV file or a workbook, as text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path

from gleanery.errors import InputError
from gleanery.project.user_files import MAX_DATA_BYTES, SHEET_ENCODINGS, decode

MAX_CELLS = 50_000_000
DELIMITERS = ",;\t|，"

Line = tuple[int, list[str]]
"""A row's number, as an editor or a spreadsheet shows it, and its cells."""

_LAST_LINE = "\uffff"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[ \t]*(?=\r|\n)', re.IGNORECASE)
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')


def is_workbook(raw: bytes) -> bool:
    return raw.startswith(_WORKBOOK_MARKS)


def csv_text(path: Path, raw: bytes) -> str:
    text = decode(path, raw, SHEET_ENCODINGS).rstrip("\x1a")
    if re.search(r"[\x00-\x08]", text[:4096]) or re.match(r"\s*(?:%PDF|<[!?]?(?:html|doctype|table|xml))", text, re.I):
        raise InputError(path, "is neither CSV nor a workbook. Open it in a spreadsheet and save it as xlsx.")
    return text


def delimiters_of(text: str) -> str:
    """The delimiters worth trying: the one that Excel's `sep=` line names, or all that occur."""
    declared = _DECLARED_DELIMITER.match(text)
    return declared[1] if declared else "".join(mark for mark in DELIMITERS if mark in text[:65_536]) or ","


def csv_lines(path: Path, text: str, delimiter: str) -> Iterator[Line]:
    declared = _DECLARED_DELIMITER.match(text)
    # An open quote swallows all that follows it, and so would swallow this last line.
    source = io.StringIO(f"{text[declared.end() if declared else 0 :]}\n{_LAST_LINE}", newline=None)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if cells == [_LAST_LINE]:
                return
            if cells and cells[-1].endswith(_LAST_LINE):
                raise InputError(path, 'a quote (") opens here and never closes. Close or remove it.', number)
            yield number, [_unguarded(cell.strip()) for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(path, f"is not valid CSV: {error}. Look for a quote that never closes.", number) from None


def workbook_sheets(path: Path, raw: bytes) -> Iterator[list[Line]]:
    """The rows of each visible sheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if raw.startswith(b"PK"):
            _check_size(path, raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                yield [(number, list(map(_cell_text, row))) for number, row in enumerate(rows, 1)]
    except (CalamineError, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(path, f"is a damaged or password-protected workbook ({error}). Save it again.") from None


def _unguarded(cell: str) -> str:
    """A cell without the `="0101"` or `'0101` quoting that exports add to stop a spreadsheet from changing it."""
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[:1] == "'" and re.fullmatch(r"'(?:[\d.]+|[=+@-].*)", cell) else cell


def _check_size(path: Path, raw: bytes) -> None:
    """Refuse a workbook that is too large to load. One distant cell in a small file could take all memory."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_DATA_BYTES:
            raise InputError(path, f"unpacks to more than {MAX_DATA_BYTES:,} bytes. Save it as CSV.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (cells := _FILLED_CELL.findall(archive.read(name))):
                letters = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                if width * int(cells[-1][1]) > MAX_CELLS:
                    far = f"column {letters.decode()} and row {cells[-1][1].decode()}"
                    raise InputError(path, f"reaches {far}: over {MAX_CELLS:,} cells. Delete the stray cells.")


def _cell_text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).lower()
        case float():
            return f"{Decimal(f'{cell:.15g}'):f}"  # the 15 digits that a spreadsheet shows
        case datetime() if cell.time() == time():
            return cell.date().isoformat()
    return str(cell).strip()
