"""Furniture: the controls that a template puts right behind a value on every page, such as a link to a map."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from gleanery.page.parse import Element, Page
from gleanery.page.visible import BLOCKS
from gleanery.tables.model import WebTable
from gleanery.templates.groups import MIN_FIXED_SHARE
from gleanery.text.normal import collapse

MIN_PAGES = 3
MAX_LENGTH = 16


def learn_furniture(pages: Sequence[Page]) -> list[str]:
    """The texts of the controls that nearly all the pages show once, after other text on the same line.

    A link that leads to one place from every page names that place, as a district's does, and is a value.
    """
    if len(pages) < MIN_PAGES:
        return []
    targets: dict[str, list[str]] = defaultdict(list)
    for page in pages:
        for text, target in dict(_trailing_controls(page)).items():
            targets[text].append(target)
    return sorted(
        text
        for text, found in targets.items()
        if len(found) >= MIN_FIXED_SHARE * len(pages) and (not any(found) or len(set(found)) > 1)
    )


def without_furniture(table: WebTable, furniture: Collection[str]) -> WebTable:
    """A detail table without the furniture at the ends of its values. A value that is nothing else stays."""
    if table.kind != "detail":
        return table
    controls = table.element.iter("a", "button") if table.element is not None else ()
    shown = [text for text in map(_text, controls) if text in furniture]

    def bare(value: str) -> str:
        for text in reversed(shown):
            if trimmed := re.sub(rf"\s*[\[(（【]?{re.escape(text)}[\])）】]?$", "", value):
                value = trimmed
        return value

    return replace(table, rows=[list(map(bare, row)) for row in table.rows]) if shown else table


def _text(control: Element) -> str:
    return collapse("".join(map(str, control.itertext())))


def _trailing_controls(page: Page) -> Iterator[tuple[str, str]]:
    """Each one's text and the page that it leads to, which is empty if it only acts on this page."""
    for control in page.root.iter("a", "button"):
        text = _text(control)
        if 0 < len(text) <= MAX_LENGTH and any(map(str.isalpha, text)) and _follows_text(control):
            href = control.get("href", "").strip()
            yield text, "" if href.lower().startswith(("#", "javascript:")) else href


def _follows_text(element: Element) -> bool:
    while element.tag not in BLOCKS and element.tag not in ("td", "th") and (parent := element.getparent()) is not None:
        before = element.getprevious()
        if before is not None:
            return bool((before.tail or "").strip() or (before.tag not in BLOCKS and _text(before)))
        if (parent.text or "").strip():
            return True
        element = parent
    return False
