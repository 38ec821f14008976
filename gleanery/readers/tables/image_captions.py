"""Table names that are pictures without an `alt`. Reading them needs the `ocr` extra."""

from functools import lru_cache
from typing import Any

from lxml import etree

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.images.ocr import read_image_text
from gleanery.tables.model import WebTable

MAX_NAME_LENGTH = 30

# The last thing shown before the table, or else the first thing in it.
_SHOWN = "self::img or (self::text() and normalize-space() and not(parent::script or parent::style))"
_NEIGHBOURS = etree.XPath(f"(preceding::node()[{_SHOWN}][1] | descendant::node()[{_SHOWN}][1])[self::img]")


def pictured_name(clicker: Clicker, table: WebTable) -> str | None:
    """The words of the picture that heads the table, once it has been saved."""
    pictures: Any = [] if table.element is None else _NEIGHBOURS(table.element)
    for picture in reversed(pictures):
        saved = clicker.file(picture.get("src")) if picture.get("src") and not picture.get("alt") else None
        if saved and (name := _words(saved.body)):
            return name
    return None


@lru_cache(maxsize=32)  # the same few pictures head the tables of every page
def _words(picture: bytes) -> str | None:
    text = read_image_text(picture)
    return text if isinstance(text, str) and 1 < len(text) <= MAX_NAME_LENGTH else None
