"""Prices that a page shows as an image, or as digits cut from a sprite sheet."""

import binascii
import re
from base64 import b64decode
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING
from urllib.parse import unquote

from gleanery.messages import Message
from gleanery.page.colours import paint_of
from gleanery.page.links import base_url, resolve
from gleanery.page.parse import Element, Page
from gleanery.page.stylesheets import Fetch
from gleanery.readers.offers.text_flow import PICTURE, TextFlow
from gleanery.text.normal import Unreadable

if TYPE_CHECKING:
    from gleanery.images.read import ImagePrice

ReadImage = Callable[[bytes], "ImagePrice | Unreadable"]

MAX_PICTURES = 4  # a list price, a price, a promotion and a member's price
MAX_SPRITE_TEXT = 6  # characters of signs and separators among the digits of one price

_DIGIT_GROUP = re.compile(f"{PICTURE}(?: ?{PICTURE})*")
_DIGIT_RUN = re.compile(f"{PICTURE}(?:[., ]?{PICTURE}){{1,13}}+(?![., ]?[\\d{PICTURE}])")


def read_pictures(
    page: Page, flow: TextFlow, blanks: Sequence[int], fetch: Fetch, read_image: ReadImage | None
) -> dict[Element, str | Unreadable]:
    """What the pictures at the offsets `blanks` say."""
    read: dict[Element, str | Unreadable] = {}
    for offset in blanks[: 2 * MAX_PICTURES]:
        if flow.text[offset] == PICTURE:
            if (image := flow.owner(offset)) not in read:
                read[image] = alone = _read_among_others(page, flow, offset, fetch, read_image)
                if isinstance(alone, Unreadable):
                    read |= _read_digit_run(page, flow, offset, fetch)
        elif len(digits := _empty_run(flow, offset)) > 1 and digits[0] not in read:
            read |= _read_sprites(page, flow, digits, fetch)
    return read


def _read_among_others(
    page: Page, flow: TextFlow, offset: int, fetch: Fetch, read_image: ReadImage | None
) -> str | Unreadable:
    """An image may have a badge beside it, but one digit of a price that has an image for each is a wrong price."""
    text = _read_image(page, flow.owner(offset), fetch, read_image)
    before, after = flow.text[max(0, offset - 2) : offset], flow.text[offset + 1 : offset + 3]
    has_neighbour = PICTURE in before + after
    is_fragment = re.search(r"\d[.,]?$", before) or re.match(r"[.,]?\d", after)
    if isinstance(text, str) and (is_fragment or (has_neighbour and re.fullmatch(r"\D*\d\.00", text))):
        return Unreadable(text, Message("reading.part_of_price"))
    return text


def _read_digit_run(page: Page, flow: TextFlow, offset: int, fetch: Fetch) -> dict[Element, str]:
    """A price with an image for each digit, and perhaps separators in text. Nothing unless all of it is read."""
    run = _DIGIT_RUN.match(flow.text, offset)
    if run is None or re.search(f"[\\d{PICTURE}][., ]?$", flow.text[max(0, offset - 2) : offset]):
        return {}
    groups = [
        [flow.owner(place) for place in range(*group.span()) if flow.text[place] == PICTURE]
        for group in _DIGIT_GROUP.finditer(flow.text, *run.span())
    ]
    contents = [[_content(_source(each), base_url(page), page.charset, fetch) for each in group] for group in groups]
    from gleanery.images.digits import read_digit_images

    read: dict[Element, str] = {}
    for images, group in zip(groups, contents, strict=True):
        if not all(group) or isinstance(number := read_digit_images(list(filter(None, group))), Unreadable):
            return {}
        read |= dict.fromkeys(images, "") | {images[0]: number.sign + number.text}
    return read


def _source(image: Element) -> str:
    return next(filter(None, map(image.get, ("data-src", "data-original", "data-lazyload", "src"))), "")


def _read_image(page: Page, image: Element, fetch: Fetch, read_image: ReadImage | None) -> str | Unreadable:
    source = _source(image)
    if (content := _content(source, base_url(page), page.charset, fetch)) is None:
        return Unreadable(source[:200], Message("reading.no_image"))
    from gleanery.images.read import read_price_image

    price = (read_image or read_price_image)(content)
    return price if isinstance(price, Unreadable) else f"{price.sign}{price.amount:.2f}"


def _empty_run(flow: TextFlow, offset: int) -> list[Element]:
    end = min(offset + MAX_SPRITE_TEXT, flow.line_at(offset)[1])
    return [
        element
        for element, (start, stop) in flow.spans.items()
        if offset <= start == stop <= end and len(element) == 0 and (element.get("class") or element.get("style"))
    ]


def _read_sprites(page: Page, flow: TextFlow, run: list[Element], fetch: Fetch) -> dict[Element, str | Unreadable]:
    digits = [(element, style) for element in run if "image" in paint_of(style := page.view.style(element))]
    images = {paint_of(style)["image"] for _, style in digits}
    if len(digits) < 2 or len(images) > 1:
        return {}
    (first, declared), [image] = digits[0], images
    if (sheet := _content(image, declared.image_base or base_url(page), page.charset, fetch)) is None:
        return {first: Unreadable(image[:200], Message("reading.no_sprites"))}
    parts: list[Mapping[str, str] | str] = [declared]
    for (before, _), (element, declared) in pairwise(digits):
        between = flow.text[flow.spans[before][1] : flow.spans[element][0]].strip()
        parts += [between, declared] if between else [declared]
    from gleanery.images.sprites import read_sprite_price

    price = read_sprite_price(sheet, parts)
    return {first: price if isinstance(price, Unreadable) else f"{price.sign}{price.amount:.2f}"}


def _content(source: str, base: str, charset: str, fetch: Fetch) -> bytes | None:
    if not source.startswith("data:"):
        return fetch(url) if source and (url := resolve(base, source, charset)) else None
    try:
        return b64decode(unquote(source.partition(",")[2]))
    except (binascii.Error, ValueError):
        return None
