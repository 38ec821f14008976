"""Naming the tables whose title is an image without `alt` text."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from gleanery.page.parse import Element
from gleanery.page.visible import shown_text
from gleanery.prices.images.ocr import has_ocr, read_image_text
from gleanery.tables.model import WebTable

LEVELS_UP = 3  # a title sits beside its table, or beside the cell or box that holds it
MIN_WIDTH_PX, MIN_HEIGHT_PX, MAX_HEIGHT_PX = 40, 12, 80  # smaller images are icons and spacers, larger ones pictures
MAX_NAME_LENGTH = 30


def name_from_images(tables: Sequence[WebTable], image_at: Callable[[str], bytes | None]) -> None:
    """Give each nameless table the words of the image above it. Without the `ocr` extra, nothing is asked or named.

    `image_at` gets an image's `src`, and gives its bytes if they were saved.
    """
    for table in tables if has_ocr() else ():
        if table.name or table.parent is not None or table.element is None:
            continue
        if (source := _title_image(table.element)) and (data := image_at(source)):
            table.name = _name_in(data)


@lru_cache(maxsize=64)
def _name_in(data: bytes) -> str | None:
    text = read_image_text(data)
    return text if isinstance(text, str) and len(text) <= MAX_NAME_LENGTH else None


def _title_image(table: Element) -> str | None:
    """The nearest image of a title's size, if no text comes between it and the table."""
    first_row = table.find(".//tr")
    above = [] if first_row is None or len(first_row) > 1 or shown_text(first_row) else [first_row]
    for block in islice((*above, *_blocks_before(table)), 2 * LEVELS_UP):
        if shown_text(block):
            return None
        for image in reversed(list(block.iter("img"))):
            if not image.get("alt") and _has_title_size(image):
                return image.get("src")
    return None


def _blocks_before(element: Element) -> Iterator[Element]:
    for level in (element, *islice(element.iterancestors(), LEVELS_UP)):
        yield from islice(level.itersiblings(preceding=True), LEVELS_UP)


def _has_title_size(image: Element) -> bool:
    width, height = (
        int(size) if (size := image.get(side, "")[:6]).isdecimal() else None for side in ("width", "height")
    )
    return (width is None or width >= MIN_WIDTH_PX) and (height is None or MIN_HEIGHT_PX <= height <= MAX_HEIGHT_PX)
