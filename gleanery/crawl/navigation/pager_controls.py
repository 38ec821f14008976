"""The controls of a pager, known by their words, pictures and numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from gleanery.page.forms import chosen_value, options_of
from gleanery.page.links import elements_with, link_text
from gleanery.page.parse import Element, Page
from gleanery.text.normal import fold

MAX_WRAPPERS = 4  # between a number and the bar that holds all of them: a < span < li < ul, or a < td < tr
MAX_BAR_ELEMENTS = 3000  # a bar that lists every page
MAX_LABEL_LENGTH = 24  # "« Previous entries", with room for spaces

_LABEL = re.compile(
    r"\W*(?:(?P<next>[下后]一?页|[下后]翻|加载更多|next(?: ?page)?|older(?: posts| entries)?|load more)"
    r"|(?P<previous>[上前]一?页|[上前]翻|prev(?:ious)?(?: ?page)?|newer(?: posts| entries)?)"
    r"|(?P<end>[首尾末]一?页|第一页|最[后末]一?页|(?:first|last)(?: ?page)?)"
    r"|(?P<number>(?:第|page)?\s*(?P<digits>\d{1,6})\s*页?|第\w页))\W*"
    r"|(?P<arrow>[<>«»‹›⟨⟩⟪⟫〈〉❮❯|]+)"
)
_NEXT_SIGN = re.compile(r"\[?(?:[>›⟩〉❯＞→▶►]|>>|[»⟫])\]?")
_DOUBLE_SIGN = re.compile(">>|[»⟫]")
_LAST = re.compile(r"\W*(?:[尾末]页|最[后末]一?页|last(?: ?page)?)\W*", re.IGNORECASE)
_LETTER = re.compile(r"\w")
_NEXT_NAME = re.compile(r"next|xiayiye|xyy", re.IGNORECASE)
_NOT_PAGING = re.compile(r"calendar|datepicker|swiper|slide|carousel|month|rili", re.IGNORECASE)
_NUMBER = re.compile(r"[\[(【]?\s*(?:第|[Pp]age)?\s*(\d{1,6})\s*[页頁]?\s*[\])】]?")
_COUNTED = re.compile(r"(\d[\d,]{0,10}) (?!.*(?:[Pp]age|[页頁]))[^\W\d][^\d/]{0,30}")
_OPTION = re.compile(r"(?:第|page)?\s*(\d{1,6})\s*(?:/\s*\d+)?\s*[页頁]?", re.IGNORECASE)
_ELLIPSIS = re.compile(r"\[?(?:\.{2,}|…+|[下后]\w{1,2}页)\]?")
_CURRENT = re.compile(r"cur|active|select|this|hover|now|focus|\bon\b", re.IGNORECASE)


class Turn(Enum):
    """Where a pager's control leads."""

    NEXT = "next"
    PREVIOUS = "previous"
    END = "end"  # the first page or the last
    NUMBER = "number"
    ARROW = "arrow"  # a sign without words


class PagerLabel(NamedTuple):
    turn: Turn
    number: int | None = None
    says_page: bool = False
    """It has the word 页 or "page". A bare "Next" or "2" may lead to something else."""


@lru_cache(maxsize=4096)  # a site's menu is on each of its pages
def pager_label(text: str) -> PagerLabel | None:
    """What a link's text means on a pager, or None if pagers have no such label."""
    if len(text) > MAX_LABEL_LENGTH or not (found := _LABEL.fullmatch(text := fold(text))):
        return None
    number = int(found["digits"]) if found["digits"] else None
    return PagerLabel(Turn(found.lastgroup), number, "页" in text or "page" in text)


@dataclass
class NumberBar:
    """A row of page numbers."""

    links: dict[int, Element] = field(default_factory=dict)
    current: int | None = None
    onward: Element | None = None
    """The `...` after the last number, which opens the next window of numbers."""
    counts: frozenset[int] = frozenset()
    """The numbers that stand before a word in the bar, as in "1 2 3 … 14  135 trees"."""


@dataclass
class PagerControls:
    next_words: list[Element] = field(default_factory=list)
    next_signs: list[Element] = field(default_factory=list)
    """Arrows and pictures, the likeliest first."""
    bars: list[NumberBar] = field(default_factory=list)
    boxes: list[Element] = field(default_factory=list)
    """Selects that list the pages."""
    last_links: list[Element] = field(default_factory=list)
    is_at_end: bool = False
    """There is a next control, and it is turned off."""


def find_controls(page: Page, skip: Collection[Element]) -> PagerControls:
    controls = PagerControls(boxes=[select for select in page.root.iter("select") if is_page_box(select)])
    numbers: dict[Element, dict[int, Element]] = {}
    ellipses: list[Element] = []
    doubles: list[Element] = []
    for element in elements_with(page.root, ("a", "button", "input"), ("onclick", "data-page")):
        if element in skip or not _is_shown_control(element) or len(text := link_text(element)) > 16:
            continue
        if (number := _NUMBER.fullmatch(text)) and element.get("type") != "text":
            numbers.setdefault(_bar_of(element, text), {}).setdefault(int(number[1]), element)
        elif _says_next(text) or _says_next(element.get("title", "")):
            if _is_disabled(element):
                controls.is_at_end = True
            elif not _is_in_other_widget(element):
                controls.next_words.append(element)
        elif _LAST.fullmatch(text):
            controls.last_links.append(element)
        elif _ELLIPSIS.fullmatch(text):
            ellipses.append(element)
        elif _is_next_sign(element, text):
            (doubles if _DOUBLE_SIGN.search(text) else controls.next_signs).append(element)  # these may mean "last"
    controls.next_signs += doubles
    bars = (_read_bar(holder, links, ellipses) for holder, links in numbers.items())
    controls.bars = [bar for bar in bars if bar]
    return controls


def turns_pages(element: Element) -> bool:
    """Whether a link is plainly a pager's, even in what was taken for a row of the list."""
    label = pager_label(element.text or "")
    return "'Page$" in element.get("href", "") or bool(label and label.says_page and label.turn is not Turn.NUMBER)


def is_page_box(select: Element) -> bool:
    """Whether a select lists pages 1, 2, 3... rather than months or floors."""
    options = options_of(select)
    numbers = [int(found[1]) if (found := _OPTION.fullmatch(text)) else 0 for _, text in options]
    if not numbers or numbers != list(range(1, len(numbers) + 1)):
        return False
    holder = select.getparent()
    around = "" if holder is None else f"{holder.text}{select.tail}"
    return re.search(r"(?i)pag|[页頁]", f"{select.values()}{options[0]}{options[-1]}{around}") is not None


def chosen_page(box: Element) -> int:
    values = [value for value, _ in options_of(box)]
    return values.index(chosen) + 1 if (chosen := chosen_value(box)) in values else 1


def _says_next(text: str) -> bool:
    return (label := pager_label(text)) is not None and label.turn is Turn.NEXT


def _bar_of(element: Element, text: str) -> Element:
    for holder in islice(element.iterancestors(), MAX_WRAPPERS):
        if _has_several(holder) or len("".join(map(str, holder.itertext())).strip(" \t\r\n[]\xa0")) > len(text):
            return holder
    return element


def _has_several(holder: Element) -> bool:
    return next(islice(holder, 1, None), None) is not None  # `len` would count them all, for each of them


def _read_bar(holder: Element, links: dict[int, Element], ellipses: list[Element]) -> NumberBar | None:
    if len(holder) > MAX_BAR_ELEMENTS or _is_in_other_widget(holder):
        return None
    words = (word for text in holder.itertext() for word in re.split(r"[\s|]+", str(text)))
    shown = [int(found[1]) for word in words if (found := _NUMBER.fullmatch(word))]
    # The current page is the number without a link that continues its neighbours.
    unlinked = [
        number
        for before, number, after in zip([None, *shown], shown, [*shown[1:], None], strict=False)
        if number not in links
        and ((before == number - 1 and before in links) or (after == number + 1 and after in links))
    ]
    marked = [number for number, link in links.items() if _is_marked(link, holder)]
    current = marked[0] if len(marked) == 1 else unlinked[0] if unlinked else None
    everything = sorted({*links, *([current] if current else [])})
    if not any(second == first + 1 for first, second in pairwise(everything)):
        return None
    last = links[max(links)]
    order = list(holder.iter())
    onward = next((dots for dots in ellipses if dots in order and order.index(dots) > order.index(last)), None)
    is_windowed = any(dots in order for dots in ellipses)
    says_so = re.search(
        r"(?i)pag|[页頁]", f"{holder.get('class')}{last.values()}{''.join(map(str, holder.itertext()))}"
    )
    counted = (_COUNTED.fullmatch(str(text).strip()) for text in holder.itertext())
    counts = frozenset(int(found[1].replace(",", "")) for found in counted if found)
    return NumberBar(links, current, onward, counts) if everything[0] == 1 or is_windowed or says_so else None


def _is_marked(link: Element, holder: Element) -> bool:
    if link.tag == "a" and not any(link.get(name) for name in ("href", "onclick", "data-page")):
        return True
    parent = link.getparent()
    marks = f"{link.get('class', '')} {'' if parent is None or parent is holder else parent.get('class', '')}"
    return bool(_CURRENT.search(marks) or link.get("aria-current") or link.get("disabled") is not None)


def _is_shown_control(element: Element) -> bool:
    return element.tag != "input" or element.get("type", "hidden") != "hidden" or "onclick" in element.attrib


def _is_next_sign(element: Element, text: str) -> bool:
    is_next = _NEXT_SIGN.fullmatch(text) or (not _LETTER.search(text) and _is_named_next(element))
    return bool(is_next) and not _is_disabled(element) and not _is_in_other_widget(element)


def _is_named_next(element: Element) -> bool:
    parent = element.getparent()
    named = [
        element,
        *islice(element.iterdescendants(), 2),
        *([parent] if parent is not None and not _has_several(parent) else []),
    ]
    return any(_NEXT_NAME.search(one.get(name, "")) for one in named for name in ("rel", "class", "id", "name", "src"))


def _is_disabled(element: Element) -> bool:
    own_and_parent = (element, *islice(element.iterancestors(), 1))
    return any(one.get("disabled") is not None or "disable" in one.get("class", "").lower() for one in own_and_parent)


def _is_in_other_widget(element: Element) -> bool:
    holders = (element, *islice(element.iterancestors(), MAX_WRAPPERS))
    return any(
        _NOT_PAGING.search(f"{one.get('class', '')} {one.get('id', '')}") for one in holders if one.tag != "body"
    )
