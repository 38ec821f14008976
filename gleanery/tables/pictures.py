"""Pictures and scanned PDF pages as grids, which are then read like those of any other file."""

import re
from typing import TYPE_CHECKING

from gleanery.documents.grid import Cell, Grid, Place, text_line
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.omissions import report_omission
from gleanery.text.normal import Unreadable

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from PIL.Image import Image

    from gleanery.images.tables.read import PictureTable

SCAN_DPI = 200  # 8-point print is then 22 pixels high
GRIDLESS_PAGE = "images.gridless_page"  # the key of the omission

_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG\r\n)|(?P<jpg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)|(?P<bmp>BM....\x00{4})"
    rb"|(?P<tif>II\*\x00|MM\x00\*)",
    re.DOTALL,
)


def picture_extension(body: bytes) -> str:
    """Such as `.png`, by the bytes. Empty for what is no picture."""
    found = _SIGNATURES.match(body)
    return f".{found.lastgroup}" if found else ""


def picture_grids(name: str, body: bytes) -> list[Grid]:
    """A photograph has none. Raises `InputError` if the picture is damaged, too large, or its table cannot be read."""
    from gleanery.images.tables.read import open_picture, read_picture_tables

    image = open_picture(body)
    tables = image if isinstance(image, Unreadable) else read_picture_tables(image)
    if isinstance(tables, Unreadable):
        raise InputError(name, Message("images.no_table", cause=tables.reason))
    return [_grid(table) for table in tables]


def scanned_page_grids(page: "Page") -> list[Grid]:
    """A page that cannot be read is reported, and does not stop the others."""
    from gleanery.images.tables.read import read_picture_tables

    image = rendered_page(page)
    tables = image if isinstance(image, Unreadable) else read_picture_tables(image)
    if isinstance(tables, Unreadable):
        report_omission(Message("images.scan_unread", page=page.page_number, cause=tables.reason))
        return []
    if not tables:
        report_omission(Message(GRIDLESS_PAGE, page=page.page_number))
    return [_grid(table) for table in tables]


def rendered_page(page: "Page") -> "Image | Unreadable":
    """The picture to whose pixels a scanned cell's `Place.box` refers."""
    from pdfplumber.utils.exceptions import MalformedPDFException
    from pypdfium2 import PdfiumError

    from gleanery.images.tables.read import MAX_PICTURE_PIXELS

    # Some scanners make a page with a point for each pixel, so a large page is not enlarged.
    dpi = max(SCAN_DPI * min(1, 1200 / max(page.width, page.height, 1)), 72)
    if page.width * page.height * (dpi / 72) ** 2 > MAX_PICTURE_PIXELS:
        return Unreadable("", Message("images.page_pixels", limit=MAX_PICTURE_PIXELS))
    try:
        return page.to_image(resolution=dpi, antialias=True).original
    except (MalformedPDFException, PdfiumError):
        return Unreadable("", Message("images.page_damaged"))


def _grid(table: "PictureTable") -> Grid:
    cells = [
        Cell(
            cell.rows.start,
            cell.columns.start,
            cell.text,
            Place(box=tuple(cell.box)),
            len(cell.rows),
            len(cell.columns),
            Message("images.looks_like", text=cell.doubt.text, cause=cell.doubt.reason) if cell.doubt else "",
        )
        for cell in table.cells
    ]
    return Grid(cells, above=[text_line(line.text, Place(box=tuple(line.box))) for line in table.captions])
