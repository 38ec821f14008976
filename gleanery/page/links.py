"""Addresses as a browser resolves them, and the words on a link."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin, urlsplit

from lxml import etree
from w3lib.url import safe_url_string

from gleanery.page.parse import Element, Page
from gleanery.text.normal import collapse

MAX_URL_LENGTH = 4096  # servers refuse longer ones

# Folders, then a file name and a query that need no escaping: nearly every record link. Only the folders are parsed.
_PLAIN = re.compile(
    r"((?:(?:(?:https?:)?//[\w.:-]++)?/)?(?:[\w.-]++/)*+)([\w-][\w.-]*+(?:\?[\w.=&%+,:/-]++)?)", re.ASCII
)
_UP_TO_FILE_NAME = re.compile(r"https?://[^/?#]*+/(?:[^/?#]*+/)*+")
_FROM_ROOT = re.compile(r"/(?:\w|$)|(?:https?:)?//\w")
_CONTROLS = dict.fromkeys(map(ord, "\t\r\n"))
_DOWNLOAD = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|wps|ofd|rtf|zip|rar|7z|gz|exe|msi|apk|dwg|jpe?g|png|gif|bmp|webp|svg|tiff?|ico"
    r"|mp[34]|avi|flv|wmv|swf|css|js)(?:$|[?&])",
    re.IGNORECASE,
)


def base_url(page: Page) -> str:
    """What the page's relative links start from: its `<base>`, or its own address."""
    for base in page.root.iter("base"):
        if href := base.get("href"):
            return resolve(page.url, href, page.charset) or page.url
    return page.url


def resolve(base: str, href: str, charset: str = "utf-8") -> str | None:
    """The absolute, percent-encoded address without its fragment, or None if it is not a web address.

    As in a browser, the query is encoded in the page's charset and the path in UTF-8.
    """
    href = href.partition("#")[0].strip()
    if len(href) > MAX_URL_LENGTH:
        return None
    if not href or href[0] == "?":
        return _join(base, href, charset)
    base = _root(base) if _FROM_ROOT.match(href) else _folder(base)
    if (plain := _PLAIN.fullmatch(href)) and (folder := _join(base, plain[1] or ".", "utf-8")):
        return folder + plain[2]
    return _join(base, href, charset)


def is_download(url: str) -> bool:
    """Whether the address names a document, archive, picture or other file that is not a page."""
    return _DOWNLOAD.search(url, url.find("/", len("https://")) + 1 or len(url)) is not None


def link_text(element: Element) -> str:
    """The words that a person sees on a link or button; for a picture, its description."""
    text = etree.tostring(element, method="text", encoding=str, with_tail=False) if len(element) else element.text or ""
    if text := collapse(text):
        return text
    for shown in (element, *element.iter("img")):
        for name in ("value", "alt", "title", "aria-label"):
            if text := collapse(shown.get(name) or ""):
                return text
    return ""


def elements_with(root: Element, tags: Collection[str], attributes: Collection[str]) -> list[Element]:
    """The elements that have one of the tags or attributes, in the page's order. An XPath is several times slower."""
    found: Any = [root.xpath(f"//@{name}") for name in attributes]
    marked = {value.getparent() for values in found for value in values}
    others = {element.tag for element in marked}.difference(tags)
    candidates = list(root.iter(*tags, *others))
    return [one for one in candidates if one.tag in tags or one in marked] if others else candidates


@lru_cache(maxsize=256)
def _folder(base: str) -> str:
    found = _UP_TO_FILE_NAME.match(base)
    return _join(found[0] if found else base, ".", "utf-8") or base


@lru_cache(maxsize=256)
def _root(base: str) -> str:
    """The same for all of a site's pages, so that its menu is resolved once and not in each folder."""
    return _join(_folder(base), "/", "utf-8") or base


@lru_cache(maxsize=8192)
def _join(base: str, href: str, charset: str) -> str | None:
    path, mark, query = href.translate(_CONTROLS).partition("?")
    if not query.isascii():  # a character that the charset lacks is sent as a character reference
        query = re.sub(r"[^\0-\x7f]", lambda found: _encodable(found[0], charset), query)
    try:
        url = urljoin(base, path.replace("\\", "/") + mark + query).partition("#")[0]
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            return None
        return safe_url_string(url, "utf-8" if charset.startswith("utf") else charset)
    except (ValueError, LookupError):
        return None


def _encodable(character: str, charset: str) -> str:
    try:
        character.encode(charset)
    except (UnicodeEncodeError, LookupError):
        return f"%26%23{ord(character)}%3B"
    return character
