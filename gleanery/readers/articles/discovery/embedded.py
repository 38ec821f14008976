"""Lists of articles that a page carries as data: markup inside a script, or JSON."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from gleanery.page.embedded import embedded_json, record_arrays
from gleanery.page.links import base_url, is_download, resolve
from gleanery.page.parse import Page
from gleanery.readers.articles.discovery.addresses import date_in_address, looks_like_article
from gleanery.readers.articles.discovery.article_links import ArticleLink

_HREF = re.compile(r"""<a\s[^<>]{0,300}?href=["']([^"'<>+{}\s]+)["']""", re.IGNORECASE)
_URL_KEY = re.compile(r"(?:doc|pub|docpub|article|content|page|link|pc|web)?_?(?:url|link|href)|permalink", re.I)
_TITLE_KEY = re.compile(r"title|headline", re.IGNORECASE)


def markup_leads(page: Page) -> Iterator[ArticleLink]:
    """Government sites often keep a column's items in a script or a text area, and show them page by page."""
    base = base_url(page)
    for holder in page.root.iter("script", "textarea"):
        if holder.tag == "textarea" or "xml" in holder.get("type", "") or "html" in holder.get("type", ""):
            for href in _HREF.findall(holder.text or ""):
                if (url := resolve(base, unescape(href), page.charset)) and looks_like_article(url):
                    yield ArticleLink(url, day=date_in_address(url))


def script_leads(page: Page) -> Iterator[ArticleLink]:
    for _, value in embedded_json(page):
        yield from json_leads(value, base_url(page))


def json_leads(value: Any, base: str) -> Iterator[ArticleLink]:
    """Objects with a title and an article's address."""
    for _, records in record_arrays(value):
        for record in records:
            texts = {key: text for key, text in record.items() if isinstance(text, str) and text}
            title = next((text for key, text in texts.items() if _TITLE_KEY.search(key)), "")
            href = next((text for key, text in texts.items() if _URL_KEY.fullmatch(key)), "")
            url = resolve(base, href) if title and href else None
            if url and looks_like_article(url) and not is_download(url):
                yield ArticleLink(url, title, date_in_address(url))
