"""A page as a visitor sees it: with its stylesheets, and with the digits that its web fonts draw."""

from gleanery.page.fonts import Font, with_fonts
from gleanery.page.parse import Page
from gleanery.page.stylesheets import Fetch, with_stylesheets
from gleanery.text.normal import Unreadable


def shown_page(page: Page, fetch: Fetch) -> Page:
    return with_fonts(with_stylesheets(page, fetch), fetch, _open_font)


def _open_font(body: bytes) -> Font | Unreadable:
    from gleanery.images.web_font import open_font  # most sites never need numpy, Pillow or fontTools for this

    return open_font(body)
