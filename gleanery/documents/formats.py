"""Telling a file's format from its bytes, because servers send files under any name and content type."""

import re
from typing import Literal

from gleanery.documents.csv_files import csv_grid, looks_like_csv
from gleanery.documents.grid import Grid
from gleanery.documents.pdf import ScanReader, pdf_grids
from gleanery.documents.word import word_grids
from gleanery.documents.workbooks import workbook_grids
from gleanery.errors import InputError
from gleanery.messages import Message

Format = Literal["workbook", "docx", "pdf", "csv", "doc", "xml", "archive"]

_OLE, _ZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"
_OTHER_ARCHIVES = (b"Rar!\x1a", b"7z\xbc\xaf")
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1000}%PDF-")
_WORD_STREAM = "WordDocument".encode("utf-16-le")
_WORKBOOK_STREAM = "Workbook".encode("utf-16-le")
_UNREAD = {
    "doc": Message("documents.doc"),
    "xml": Message("documents.xml"),
    "archive": Message("documents.archive"),
}


def format_of(body: bytes) -> Format | None:
    """None for a page, and for anything else that is no document."""
    if body.startswith(_ZIP):
        if b"xl/workbook." in body or b"opendocument.spreadsheet" in body[:200]:
            return "workbook"
        return "docx" if b"word/document" in body else "archive"
    if body.startswith(_OLE):
        return "doc" if _WORD_STREAM in body and _WORKBOOK_STREAM not in body else "workbook"
    if body.startswith(_OTHER_ARCHIVES):
        return "archive"
    if body.startswith(b"{\\rtf"):
        return "doc"
    if b'progid="Excel.Sheet"' in body[:200]:
        return "xml"
    if _PDF.match(body):
        return "pdf"
    return "csv" if looks_like_csv(body) else None


def extension_of(body: bytes) -> str:
    """The extension under which a saved file opens, whatever its address was."""
    found = format_of(body)
    if found == "workbook":
        return ".xls" if body.startswith(_OLE) else ".xlsx" if b"xl/workbook." in body else ".ods"
    if found == "archive":
        return ".zip" if body.startswith(_ZIP) else ".rar" if body.startswith(b"Rar") else ".7z"
    return f".{found}" if found else ""


def document_grids(name: str, body: bytes, read_scan: ScanReader | None = None) -> list[Grid]:
    """A document's grids. Raises `InputError` if it is locked, damaged, too large, or in a format that is not read."""
    match format_of(body):
        case "workbook":
            return list(workbook_grids(name, body))
        case "docx":
            return word_grids(name, body)
        case "pdf":
            return pdf_grids(name, body, read_scan)
        case "csv":
            return [csv_grid(name, body)]
        case other:
            raise InputError(name, _UNREAD.get(other or "", Message("documents.unknown_format")))
