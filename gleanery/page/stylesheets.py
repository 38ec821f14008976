"""Loading the stylesheets that a page links to or imports."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from urllib.parse import urljoin

from gleanery.page.charset import decode
from gleanery.page.css import Stylesheet, parse_stylesheet
from gleanery.page.links import base_url, resolve
from gleanery.page.parse import Page
from gleanery.page.visible import LinkedSheets, style_sources

Fetch = Callable[[str], bytes | None]
"""From an address to the file's content, or None if it is not at hand. Only a saved file's addresses are relative."""

MAX_STYLESHEETS = 20  # of one page, with those that they import


def with_stylesheets(page: Page, fetch: Fetch) -> Page:
    """The page, with a view that knows its linked stylesheets. One that is not at hand styles nothing."""
    hrefs = [source for source in style_sources(page.root) if isinstance(source, str)]
    return replace(page, linked_sheets=load_stylesheets(hrefs, base_url(page), page.charset, fetch)) if hrefs else page


def load_stylesheets(hrefs: Iterable[str], base: str, charset: str, fetch: Fetch) -> LinkedSheets:
    asked: set[str] = set()

    def load(base: str, href: str) -> tuple[Stylesheet, ...]:
        url = file_address(base, href, charset)
        if not url or url in asked or len(asked) == MAX_STYLESHEETS:
            return ()
        asked.add(url)
        if (body := fetch(url)) is None:
            return ()
        sheet = _parse(body, url)
        return (*(imported for each in sheet.imports for imported in load(url, each)), sheet)

    return {href: load(base, href) for href in dict.fromkeys(hrefs)}


def file_address(base: str, href: str, charset: str) -> str | None:
    """The address to give `Fetch` for a file that a page or a stylesheet names."""
    if "://" in base:
        return resolve(base, href, charset)
    try:
        return urljoin(base, href)
    except ValueError:
        return None


@lru_cache(maxsize=64)
def _parse(body: bytes, url: str) -> Stylesheet:
    text = decode(body, "text/css")[0].lstrip()
    is_error_page = text[:14].lower().startswith(("<!doctype", "<html"))
    return parse_stylesheet("" if is_error_page else text, url)
