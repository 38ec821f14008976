"""The pictures that belong to the body."""

import re

from gleanery.page.links import base_url, is_download, resolve
from gleanery.page.parse import Element, Page
from gleanery.readers.articles.body import Region
from gleanery.readers.articles.element_roles import ElementRole
from gleanery.readers.articles.lines import Line, LineLayout

MIN_SIDE = 100  # pixels; anything smaller is an icon or a tracker
MAX_IMAGES = 200

_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "src", "srcset", "data-srcset")
_DECORATION = re.compile(
    r"(?<![a-z])(?:logo|icons?|avatar|emoji|smilies|spacer|blank|pixel|loading|placeholder|qr_?code|ewm|ads?)(?![a-z])",
    re.IGNORECASE,
)
_PIXELS = re.compile(r"\d{1,5}(?=(?:px)?$)")


def find_images(page: Page, layout: LineLayout, region: Region, body: list[Line], headline: Line | None) -> list[str]:
    """Those in the body's box, and the lead picture between it and the headline."""
    top = headline.number + 1 if headline and headline.number < region.end else region.start
    bottom = body[-1].number + 1 if body else region.end
    base = base_url(page)
    found: dict[str, None] = {}
    for image, box, number in layout.images:
        around = list(box.outward())
        is_inside = region.core in around or region.start < number < region.end
        is_lead = number <= region.start and any(outer.tag == "figure" for outer in around)
        if not (top <= number <= bottom and (is_inside or is_lead)):
            continue
        if any(
            outer.part not in (ElementRole.PLAIN, ElementRole.BODY, ElementRole.CAPTION)
            for outer in around
            if outer not in region.frame
        ):
            continue
        if (source := _source(image)) and _is_content(image, source):
            found[resolve(base, source, page.charset) or source] = None
    return list(found)[:MAX_IMAGES]


def _source(image: Element) -> str:
    for name in _SOURCES:
        value = (image.get(name) or "").strip()
        if value and (":" not in value.partition("/")[0] or value.lower().startswith(("http:", "https:"))):
            return value.split()[0].rstrip(",") if name.endswith("srcset") else value
    return ""


def _is_content(image: Element, source: str) -> bool:
    sides = (_PIXELS.match(image.get(side, "")) for side in ("width", "height"))
    if any(side and int(side[0]) < MIN_SIDE for side in sides) or _DECORATION.search(source):
        return False
    link = next(image.iterancestors("a"), None)
    target = "" if link is None else link.get("href", "")
    return "://" not in target or is_download(target)  # a picture that leads to another page advertises it
