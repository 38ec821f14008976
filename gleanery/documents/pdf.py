"""The tables of a PDF file, read a page at a time."""

import io
import logging
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from gleanery.documents.continuation import join_continued
from gleanery.documents.grid import Cell, Grid
from gleanery.documents.limits import MAX_PDF_PAGES, check_cell_count
from gleanery.documents.pdf_pages import page_grids
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.omissions import report_omission

if TYPE_CHECKING:
    from pdfplumber.page import Page

ScanReader = Callable[["Page"], list[Grid]]
"""Reads a page that is a picture. The page's number is added to the places of its cells."""

# A scan may carry a page number or a stamp's few words as text. A seal or a logo covers far less of a page.
_MAX_SCAN_CHARACTERS = 80
_MIN_SCAN_COVER = 0.2
# Letters drawn as outlines, as some printer drivers save them.
_MIN_OUTLINES = 200
_NAMED_PAGES = 10


def pdf_grids(name: str, body: bytes, read_scan: ScanReader | None = None) -> list[Grid]:
    """Scanned pages go to `read_scan`. Without one, they are reported as omissions."""
    import pdfplumber
    from pdfminer.pdfdocument import PDFEncryptionError
    from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of every font that lacks a metric
    if b"%%EOF" not in body[-65_536:]:
        raise InputError(name, Message("documents.pdf_cut_off"))
    try:
        with pdfplumber.open(io.BytesIO(body)) as pdf:
            if not pdf.pages:
                raise InputError(name, Message("documents.pdf_empty"))
            if len(pdf.pages) > MAX_PDF_PAGES:
                raise InputError(name, Message("documents.pdf_too_long", pages=len(pdf.pages), limit=MAX_PDF_PAGES))
            return join_continued(_grids(name, pdf.pages, read_scan))
    except (PdfminerException, MalformedPDFException) as error:
        is_locked = any(isinstance(cause, PDFEncryptionError) for cause in error.args)
        raise InputError(
            name, Message("documents.pdf_locked") if is_locked else Message("documents.pdf_damaged")
        ) from None


def _grids(name: str, pages: list["Page"], read_scan: ScanReader | None) -> Iterator[Grid]:
    unread, count = [], 0
    for page in pages:
        if not _is_picture(page):
            grids = page_grids(page)
        elif read_scan:
            grids = [_on_page(grid, page.page_number) for grid in read_scan(page)]
        else:
            grids = []
            unread.append(str(page.page_number))
        page.close()  # frees its characters, a few megabytes a page
        check_cell_count(name, count := count + sum(len(grid.cells) for grid in grids))
        yield from grids
    if unread:
        numbers = Message(
            "documents.and_more" if len(unread) > _NAMED_PAGES else "general.commas", parts=unread[:_NAMED_PAGES]
        )
        report_omission(Message("documents.pdf_scans", numbers=numbers))


def _is_picture(page: "Page") -> bool:
    """Whether the page has to be looked at: a scan, outlined letters, or a font that does not name its characters."""
    unnamed = sum(char["text"].startswith("(cid:") for char in page.chars)
    if 4 * unnamed > len(page.chars):
        return True
    cover = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height or 1)
    return len(page.chars) <= _MAX_SCAN_CHARACTERS and (cover >= _MIN_SCAN_COVER or len(page.curves) > _MIN_OUTLINES)


def _on_page(grid: Grid, number: int) -> Grid:
    def placed(cells: list[Cell]) -> list[Cell]:
        return [cell._replace(place=cell.place._replace(page=number)) for cell in cells]

    return Grid(placed(grid.cells), grid.title, placed(grid.above), placed(grid.below))
