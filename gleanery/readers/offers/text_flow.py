"""A page's visible text in reading order, in which every character leads back to its element.

Labels, amounts and stock words are found by patterns over this one string, so it does not matter how a shop has cut
`<b>¥</b><i>1,299</i><sup>00</sup>` into elements.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from gleanery.page.cents import decimal_mark, is_set_as_cents
from gleanery.page.parse import Element, Page
from gleanery.page.visible import BLOCKS, UNSHOWN, Hiding, View
from gleanery.text.normal import collapse

PICTURE = "\ufffc"
"""Stands for an image."""
GAP = "\t"
"""Parts two numbers that only their elements keep apart."""

MAX_LINE = 300  # characters on each side of a place that count as its line

_BREAKING = BLOCKS | {"button"}
_PRICE_CLASS = re.compile(r"price|jiage|money|prix|preis|prezzo|precio", re.IGNORECASE)
_NAME_CLASS = re.compile(r"(?:product|goods|item|sku|pro|prod|detail)s?[-_]*(?:name|title)", re.IGNORECASE)
_DIGITS = re.compile(r"[\d.,]+元? ?")


@dataclass
class TextFlow:
    view: View
    text: str = ""
    starts: list[int] = field(default_factory=list)
    owners: list[Element] = field(default_factory=list)
    spans: dict[Element, tuple[int, int]] = field(default_factory=dict)
    """Where each visible element starts and ends."""
    priced: list[Element] = field(default_factory=list)
    """The elements whose class or id speaks of a price."""
    named: set[Element] = field(default_factory=set)
    """The elements whose class or id speaks of a product's name."""
    buttons: list[Element] = field(default_factory=list)
    pictured: frozenset[Element] = frozenset()
    """The elements whose text was read from a picture."""

    def owner(self, offset: int) -> Element:
        return self.owners[max(bisect_right(self.starts, offset) - 1, 0)]

    def placed(self, *tags: str) -> list[tuple[Element, int]]:
        """The visible elements with these tags, in the page's order, and where each starts."""
        root = next(reversed(self.spans), None)
        found = () if root is None else root.iter(*tags)
        return [(element, span[0]) for element in found if (span := self.spans.get(element))]

    def text_of(self, element: Element) -> str:
        start, end = self.spans.get(element, (0, 0))
        return collapse(self.text[start:end].replace(PICTURE, ""))

    def line_at(self, offset: int) -> tuple[int, int]:
        low, high = max(offset - MAX_LINE, 0), min(offset + MAX_LINE, len(self.text) - 1)
        end = self.text.find("\n", offset, high)
        return max(self.text.rfind("\n", low, offset) + 1, low), high if end < 0 else end

    def around(self, offset: int, anchor: int) -> Iterator[Element]:
        """The elements that hold `offset` but not `anchor`, from the inside out."""
        element: Element | None = self.owner(offset)
        while element is not None and not self.spans[element][0] <= anchor < self.spans[element][1]:
            yield element
            element = element.getparent()


def names_of(element: Element) -> str:
    """The names that a shop's developers gave to an element."""
    return f"{element.get('class', '')} {element.get('id', '')}"


def read_flow(page: Page, written: dict[Element, str]) -> TextFlow:
    """Lay the page out. `written` replaces the content of elements that scripts fill or that pictures spell."""
    writer = _Writer(page.view)
    view, spans = page.view, writer.flow.spans
    opened: list[tuple[Element, str, int]] = []
    walker = etree.iterwalk(page.root, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            _, tag, start = opened.pop()
            if start >= 0:
                spans[element] = (start, writer.length)
                if tag in _BREAKING:
                    writer.end_line()
            if (tail := element.tail) and opened:
                writer.write(tail, opened[-1][0])
            continue
        tag, text = element.tag, written.get(element)
        attributes: dict[str, str] = dict(element.items())
        is_shown = text is not None or not _is_left_out(element, tag, attributes, view)
        opened.append((element, tag, writer.open(element, tag, attributes, text) if is_shown else -1))
        if text is not None or not is_shown:
            walker.skip_subtree()
    writer.flow.text = "".join(writer.pieces) + "\n"
    return writer.flow


class _Names(NamedTuple):
    is_price: bool
    is_name: bool


@lru_cache(maxsize=8192)
def _read_names(classes: str | None, identifier: str | None) -> _Names:
    both = f"{classes or ''} {identifier or ''}"
    return _Names(bool(_PRICE_CLASS.search(both)), bool(_NAME_CLASS.search(both)))


def _is_left_out(element: Element, tag: str, attributes: dict[str, str], view: View) -> bool:
    if tag in UNSHOWN:
        return True
    if tag == "nav":  # often half of a page's elements; one that was left unclosed holds the heading
        return element.find(".//h1") is None
    if not (hiding := view.hiding_of(element, tag, attributes)):
        return False
    if hiding is Hiding.OFF_SCREEN and len(element) == 0 and not re.search(r"\d", element.text or ""):
        return False  # a label for screen readers, such as "Sale price"
    is_panel = len(element) > 1 and any(child.tag in BLOCKS for child in element)
    return not (is_panel and view.is_hidden_by_stylesheet(element))  # a tab of specifications, which a script opens


class _Writer:
    def __init__(self, view: View) -> None:
        self.flow = TextFlow(view)
        self.pieces = ["\n"]
        self.length = 1

    def open(self, element: Element, tag: str, attributes: dict[str, str], written: str | None) -> int:
        if tag in _BREAKING:
            self.end_line()
        start = self.length
        if attributes:
            is_price, is_name = _read_names(attributes.get("class"), attributes.get("id"))
            if is_price:
                self.flow.priced.append(element)
            if is_name:
                self.flow.named.add(element)
        if tag == "button" or (tag == "input" and element.get("type") == "submit"):
            self.flow.buttons.append(element)
        if written is not None:
            self.write(written, element)
        elif tag == "img":
            self.write(PICTURE, element)
        elif tag == "input" and element.get("type") in ("submit", "button"):
            self.write(f" {element.get('value', '')} ", element)
        elif text := element.text:
            self.write(text, element)
        return start

    def end_line(self) -> None:
        if self.pieces[-1] != "\n":
            self.pieces.append("\n")
            self.length += 1

    def write(self, raw: str, owner: Element) -> None:
        last = self.pieces[-1]
        if raw.isspace():
            if last[-1] not in " \n":
                self.pieces.append(" ")
                self.length += 1
            return
        if not (text := collapse(raw)):
            return
        if raw[0].isspace() and last[-1] not in " \n":
            text = " " + text
        if text.lstrip()[0].isdigit() and self.flow.owners:
            text = self._join_digits(text, owner)
        if raw[-1].isspace():
            text += " "
        self.flow.starts.append(self.length)
        self.flow.owners.append(owner)
        self.pieces.append(text)
        self.length += len(text)

    def _join_digits(self, text: str, owner: Element) -> str:
        """Digits after digits are cents, more of the same number, or another number."""
        last = self.pieces[-1]
        before = self.pieces[-2] if last.isspace() else last
        if not before.rstrip()[-1:].isdigit():
            return text
        is_cents = is_set_as_cents(owner, self.flow.view)
        if is_cents and re.fullmatch(r" ?\d\d ?[^\w.,%]?", text) and not re.search(r"[.,]\d\d ?$", before):
            if last[-1].isspace():  # the mark takes the space's place, so that no offset moves
                self.pieces[-1] = last[:-1] + decimal_mark(before)
                return text.lstrip()
            return decimal_mark(before) + text.lstrip()
        if last is before and _continues_number(before, self.flow.owners[-1], text, owner):
            return text
        return text if last == "\n" else GAP + text


def _continues_number(before: str, previous: Element, text: str, owner: Element) -> bool:
    """Shops cut a number into digits to style it or to foil scrapers, but also set two numbers side by side."""
    if (
        not _DIGITS.fullmatch(text)
        or re.search(r"\.\d\d$", before)
        or {previous.tag, owner.tag} & {"del", "s", "strike"}
    ):
        return False
    is_sibling = previous.tag == owner.tag and previous.getparent() is owner.getparent()
    if previous is owner or (is_sibling and previous.get("class") == owner.get("class") and len(text.rstrip()) < 3):
        return True
    is_nested = previous.getparent() is owner or owner.getparent() is previous
    return (is_sibling or is_nested) and bool(re.search(r"(?<!\d)\d$", before) or re.match(r"\d(?!\d)", text))
