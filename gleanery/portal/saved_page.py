"""Sanitising a saved page for display, so that it runs no script, loads nothing and links nowhere."""

import base64
import re
from collections.abc import Sequence
from html import escape
from urllib.parse import urljoin

import nh3
from lxml import etree
from starlette.responses import HTMLResponse, Response

from gleanery.crawl.reading import SavedFiles, Snapshot
from gleanery.crawl.request import Request
from gleanery.page.charset import decode
from gleanery.page.parse import Element, Page, parse_page
from gleanery.portal.highlighting import MARK_STYLE, mark_value

MAX_SHOWN_BYTES = 5_000_000
_MAX_INLINED_BYTES = 2_000_000

# The second line of defence, after the sanitizer. The frame keeps our origin so that the page around it can tell
# what is pointed at; it may not run scripts of its own.
_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_CSS_ADDRESS = re.compile(r"@import[^;]*;?|(?:url|image-set)\((?!\s*['\"]?data:image/)[^)]*\)?", re.IGNORECASE)
_PICTURE = re.compile(r"image/(?:png|gif|jpeg|webp)")
_LOOKS = {"class", "id", "style", "title", "align", "valign", "bgcolor", "color", "width", "height", "border"}
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"style", "font", "main", "section", "label", "tfoot", "big", "address"},
    clean_content_tags={"script", "title", "noscript", "template", "select", "textarea", "iframe", "object"},
    attributes={
        "*": _LOOKS | {"colspan", "rowspan", "cellspacing", "cellpadding", "data-marked"},
        "img": {"src", "alt"},
    },
    url_schemes={"data"},
    url_relative="deny",
    link_rel=None,
)


def saved_page(snapshot: Snapshot, files: SavedFiles, text: str = "", near: Sequence[str] = ()) -> Response:
    """The response for an iframe, with `text` highlighted where it is closest to the texts `near`."""
    root = _tree(snapshot)
    _inline_files(root, snapshot.url, files)
    mark_value(root, text, near)
    return framed(_CLEANER.clean(etree.tostring(root, method="html", encoding="unicode")))


def framed(body: str) -> Response:
    """The response for an iframe, from markup that is already safe."""
    page = f'<!doctype html><meta charset="utf-8"><body>{body}<style>{MARK_STYLE}</style>'
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


def _tree(snapshot: Snapshot) -> Element:
    """JSON, feeds, and pages that are cut off or very large are shown as their source."""
    is_markup = snapshot.body.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] not in (b"{", b"[")
    if is_markup and len(snapshot.body) <= MAX_SHOWN_BYTES:
        page = parse_page(snapshot.body, snapshot.url, snapshot.content_type)
        if isinstance(page, Page):
            return page.root
    source = decode(snapshot.body[:MAX_SHOWN_BYTES], snapshot.content_type)[0]
    lines = re.sub(r"\},\s*(?=\{)", "},\n", source).splitlines()
    markup = "".join(f'<pre style="white-space:pre-wrap;margin:.3em">{escape(line)}</pre>' for line in lines)
    return etree.fromstring(f"<html><body>{markup}</body></html>", etree.HTMLParser(huge_tree=True))


def _inline_files(root: Element, url: str, files: SavedFiles) -> None:
    """Put in the stylesheets and pictures that were saved with the page, and drop every other address."""
    budget = _MAX_INLINED_BYTES
    for element in root.iter("link", "img"):
        address = element.get("href" if element.tag == "link" else "src", "")
        try:
            file = files(Request(urljoin(url, address))) if address and budget > 0 else None
        except ValueError:
            continue
        if file is None:
            continue
        budget -= len(file.body)
        if element.tag == "link" and "stylesheet" in element.get("rel", "").lower():
            element.tag = "style"
            element.text = re.sub(r"[<\x00-\x1f\ufffe\uffff]", " ", decode(file.body, file.content_type)[0])
        elif kind := _PICTURE.match(file.content_type):
            element.set("src", f"data:{kind[0]};base64,{base64.b64encode(file.body).decode()}")
    for element in root.iter(etree.Element):
        if _CSS_ADDRESS.search(style := element.get("style", "")):
            element.set("style", _without_addresses(style))
        if element.tag == "style":
            element.text = _without_addresses(element.text or "")


def _without_addresses(css: str) -> str:
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", _CSS_ADDRESS.sub("", css))
