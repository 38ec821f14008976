"""The pictures of a page that are large enough, and so placed, that they could hold a table."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.request import Request
from gleanery.page.links import link_text
from gleanery.page.parse import Element

MIN_SIDES = {"width": 250, "height": 80}  # pixels; a thumbnail of a table is followed by the link around it
PICTURE_NAME = re.compile(r"\.(?:jpe?g|png|gif|bmp|webp|tiff?)\b", re.IGNORECASE)

_LAZY_SOURCES = ("data-original", "data-src", "src")
_FURNITURE = re.compile(
    r"(?<![a-z])(?:logo|icons?|ico|banner|btn|button|bg|qr|qrcode|ewm|avatar|arrow|spacer|loading|header|footer|nav)"
    r"(?![a-z])|二维码|\.svg\b",
    re.IGNORECASE,
)


def page_pictures(clicker: Clicker) -> Iterator[tuple[Element, Request]]:
    """Links to pictures, and the pictures that the page shows, without its logos, icons and buttons."""
    for element in clicker.page.root.iter("a", "img"):
        if element.tag == "a":
            if not PICTURE_NAME.search(f"{unquote(element.get('href', ''))} {link_text(element)}"):
                continue
            request = clicker.click(element)
        else:
            address = next(filter(None, map(element.get, _LAZY_SOURCES)), "")
            request = clicker.open(address) if address and _is_content(element, address) else None
        if request:
            yield element, request


def _is_content(image: Element, address: str) -> bool:
    for side, least in MIN_SIDES.items():
        sizes = f"{side}:{image.get(side, '')};{image.get('style', '')};"
        if any(int(size) < least for size in re.findall(rf"(?<![\w-]){side}:\s*(\d{{1,5}})(?:px)?\s*;", sizes)):
            return False
    if any(holder.get("href") for holder in image.iterancestors("a")):
        return False
    holders = (one for one in (image, *image.iterancestors()) if one.tag not in ("html", "body"))
    names = (f"{one.tag} {one.get('class', '')} {one.get('id', '')}" for one in holders)
    return not _FURNITURE.search(" ".join((address, image.get("alt", ""), *names)))
