"""Furniture: the controls that a template puts right behind a value on every page, such as a link to a map."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from gleanery.crawl.reading import Reading
from gleanery.page.parse import Element, Page
from gleanery.page.visible import BLOCKS
from gleanery.templates.groups import MIN_FIXED_SHARE
from gleanery.text.normal import collapse

MIN_PAGES = 3
MAX_LENGTH = 16


def learn_furniture(pages: Sequence[tuple[Page, Reading]]) -> list[str]:
    """The texts of the controls that nearly all the pages show inside a value, after its own text.

    A link that leads to one place from every page names that place, as a district's does, and is a value.
    """
    if len(pages) < MIN_PAGES:
        return []
    targets: dict[str, list[str]] = defaultdict(list)
    for page, reading in pages:
        values = [_compact(value) for table in _details(reading) for row in table["rows"] for value in row]
        for text, target in dict(_trailing_controls(page, values)).items():
            targets[text].append(target)
    return sorted(
        text
        for text, found in targets.items()
        if len(found) >= MIN_FIXED_SHARE * len(pages) and (not any(found) or len(set(found)) > 1)
    )


def without_furniture(reading: Reading, furniture: Collection[str]) -> Reading:
    """The reading without the furniture at the ends of its details' values. A value that is nothing else stays."""
    if not furniture or not _details(reading):
        return reading
    ending = re.compile(rf"(?:\s*[\[(（【]?(?:{'|'.join(map(re.escape, furniture))})[\])）】]?){{1,{len(furniture)}}}$")
    tables = [
        table | {"rows": [[ending.sub("", value) or value for value in row] for row in table["rows"]]}
        if table["kind"] == "detail"
        else table
        for table in reading.extraction["tables"]
    ]
    return replace(reading, extraction={**reading.extraction, "tables": tables})


def _details(reading: Reading) -> list[dict[str, Any]]:
    return [table for table in reading.extraction.get("tables", ()) if table["kind"] == "detail"]


def _compact(text: str) -> str:
    return "".join(text.split())


def _text(control: Element) -> str:
    return collapse("".join(map(str, control.itertext())))


def _trailing_controls(page: Page, values: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each one's text and the page that it leads to, which is empty if it only acts on this page."""
    for control in page.root.iter("a", "button"):
        text = _text(control)
        if 0 < len(text) <= MAX_LENGTH and any(map(str.isalpha, text)) and _ends_a_value(control, values):
            href = control.get("href", "").strip()
            yield text, "" if href.lower().startswith(("#", "javascript:")) else href


def _ends_a_value(control: Element, values: Sequence[str]) -> bool:
    """Whether one of the values is text of the control's own line, and has the control's text after its start."""
    text = _compact(_text(control))
    holding = [value for value in values if text in value[1:]]
    if not holding or not _follows_text(control):
        return False
    block = next((one for one in control.iterancestors() if one.tag in BLOCKS or one.tag in ("td", "th")), control)
    line = _compact(_text(block))
    return any(value in line or line in value for value in holding)


def _follows_text(element: Element) -> bool:
    while element.tag not in BLOCKS and element.tag not in ("td", "th") and (parent := element.getparent()) is not None:
        before = element.getprevious()
        if before is not None:
            return bool((before.tail or "").strip() or (before.tag not in BLOCKS and _text(before)))
        if (parent.text or "").strip():
            return True
        element = parent
    return False
