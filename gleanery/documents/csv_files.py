"""The cells of a CSV file, as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gleanery.documents.grid import Cell, Grid, Place
from gleanery.documents.limits import check_cell_count
from gleanery.errors import InputError
from gleanery.messages import Message, technical
from gleanery.text.decoding import SHEET_ENCODINGS, decode

DELIMITERS = ",;\t|，"

Line = tuple[int, list[str]]
"""A row's number, as an editor or a spreadsheet shows it, and its cells."""

_LAST_LINE = "\uffff"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[ \t]*(?=\r|\n)', re.IGNORECASE)
_SNIFFED_BYTES = 8_192
_NOT_CSV = re.compile(rb"(?:\xef\xbb\xbf)?\s*[<\[{]")
_MARKUP_OR_BINARY = re.compile(rb"[\x00-\x08]|</?[a-zA-Z]+[ >]|[{}]\s*$|\);\s*$", re.MULTILINE)


def csv_text(path: Path | str, raw: bytes) -> str:
    text = decode(path, raw, SHEET_ENCODINGS).rstrip("\x1a")
    if re.search(r"[\x00-\x08]", text[:4096]) or re.match(r"\s*(?:%PDF|<[!?]?(?:html|doctype|table|xml))", text, re.I):
        raise InputError(path, Message("documents.not_a_sheet"))
    return text


def delimiters_of(text: str) -> str:
    """The delimiters worth trying: the one that Excel's `sep=` line names, or all that occur."""
    declared = _DECLARED_DELIMITER.match(text)
    return declared[1] if declared else "".join(mark for mark in DELIMITERS if mark in text[:65_536]) or ","


def csv_lines(path: Path | str, text: str, delimiter: str) -> Iterator[Line]:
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
                raise InputError(path, Message("documents.open_quote"), number)
            yield number, [_unguarded(cell.strip()) for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(path, Message("documents.bad_csv", error=technical(str(error))), number) from None


def looks_like_csv(raw: bytes) -> bool:
    """Whether it is text without markup, in which most of the first lines hold the same delimiter."""
    if _NOT_CSV.match(raw):
        return False
    start = raw[:_SNIFFED_BYTES]
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf_16", "ignore").encode()
    lines = [line for line in start.splitlines() if line.strip()]
    if len(lines) < 2 or _MARKUP_OR_BINARY.search(start):
        return False
    return any(2 * sum(mark in line for line in lines) > len(lines) for mark in (b",", b";", b"\t"))


def csv_grid(source: str, raw: bytes) -> Grid:
    """Split by the delimiter that gives the most rows of one width."""
    text = csv_text(source, raw)

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(map(len, csv.reader(text[:_SNIFFED_BYTES].split("\n"), delimiter=delimiter)))
        return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))

    cells: list[Cell] = []
    for row, (_, texts) in enumerate(csv_lines(source, text, max(delimiters_of(text), key=evenness))):
        cells += [Cell(row, at, one, Place(row=row + 1, column=at + 1)) for at, one in enumerate(texts) if one]
        check_cell_count(source, len(cells))
    return Grid(cells)


def _unguarded(cell: str) -> str:
    """A cell without the `="0101"` or `'0101` quoting that exports add to stop a spreadsheet from changing it."""
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[:1] == "'" and re.fullmatch(r"'(?:[\d.]+|[=+@-].*)", cell) else cell
