"""The next page of a list."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.page_numbers import PAGE_FIELD, page_number, with_page_number
from gleanery.crawl.navigation.pager_attributes import declared
from gleanery.crawl.navigation.pager_controls import NumberBar, PagerControls, chosen_page, find_controls, pager_label
from gleanery.crawl.navigation.session_choices import with_choices
from gleanery.crawl.navigation.totals import StatedTotals, stated
from gleanery.crawl.reading import Link, PagerPosition, Role
from gleanery.crawl.request import Request
from gleanery.page.forms import default_fields, form_of, kind_of, options_of
from gleanery.page.links import is_download, link_text
from gleanery.page.parse import Element, Page

MAX_PAGERS = 3  # lists on one page that each have their own

_PAGER_CALL = re.compile(r"\b(?=\w{0,30}(?:page|pagin|fenye))(\w+)\s*\(", re.IGNORECASE)
_END_OF_CALL = re.compile(r"(?:page|pagin|fenye)\w{0,60}+\s*+\(")  # many times quicker to search for
_ABOUT_PAGE = re.compile(r"page|^pn?$", re.IGNORECASE)
_ABOUT_SIZE = re.compile(r"size|count|total|max|rows|per_?page", re.IGNORECASE)
_PLUG_IN = re.compile(r"laypage|pagina|Pagina|pager\b|Pager\b|paging\(|Paging\(|createPage\(")
_DOCUMENT = re.compile(r"<(?:html|body|head|title)\b", re.IGNORECASE)
_DATED = re.compile(r"[?&](?:date|day|month|year|rq)=", re.IGNORECASE)
_DIGITS = re.compile(r"\d{1,9}")

_Found = Iterator[tuple[Request | None, str]]


@dataclass(frozen=True)
class Pager:
    links: tuple[Link, ...]
    """The next page, with a description as its text. Empty on the last page, and where there is no pager."""
    number: int
    """This page's number, from 1."""
    stated: StatedTotals
    is_stuck: bool = False
    """The page says that more follow, but nothing that we can click leads there."""
    highest_offered: int = 0
    """The highest number among its links."""

    @property
    def position(self) -> PagerPosition:
        has_next = bool(self.links) or self.is_stuck
        highest = max(self.number, self.highest_offered, self.stated.pages or 0)
        return PagerPosition(self.number, has_next, highest, self.stated.pages, self.stated.records)

    def counting(self, shown: int) -> "Pager":
        """With the total of a list that has `shown` records on this page, where the wording left it in doubt.

        A count is the list's if it needs just as many pages as the pager has.
        """
        if self.stated.records is not None or not self.links:
            return self
        pages = self.stated.pages or self.highest_offered
        fitting = [count for count in self.stated.counts if (pages - 1) * shown < count <= pages * shown]
        return replace(self, stated=replace(self.stated, records=fitting[0])) if len(fitting) == 1 < pages else self


def find_pager(clicker: Clicker, skip: Collection[Element] = ()) -> Pager:
    """Look for the way onward. `skip` holds the links inside records, whose numbers are not pages."""
    pager, has_controls = _shown_pager(clicker, skip)
    if pager.links or has_controls or (page := _with_written_pager(clicker)) is clicker.page:
        return pager
    hrefs = {element.get("href") for element in skip}
    return _shown_pager(clicker.on(page), {link for link in page.root.iter("a") if link.get("href") in hrefs})[0]


def _shown_pager(clicker: Clicker, skip: Collection[Element]) -> tuple[Pager, bool]:
    says = stated(clicker.page)
    controls = find_controls(clicker.page, skip)
    says = replace(says, counts=says.counts.union(*(bar.counts for bar in controls.bars)))
    known = _page_number(clicker, controls, says)
    number = known or 1
    pager = Pager((), number, says, highest_offered=max((max(bar.links) for bar in controls.bars), default=0))
    if known and says.pages is not None and known >= says.pages and len(controls.next_words) < 2:
        return pager, True
    ways = (
        _clicked(clicker, controls.next_words),
        _numbered(clicker, controls.bars, number),
        _chosen(clicker, controls.boxes, number),
        _pointed(clicker, controls.next_signs),
        _declared(clicker),
        _templated(clicker, says, number),
        _plugged_in(clicker),
        _counted(clicker, controls, says, number),
    )
    for way in ways:
        found = {request.key: (request, text) for request, text in way if request and _leads_on(clicker, request)}
        if found:
            links = (_link(clicker, request, text, number + 1) for request, text in found.values())
            pager = replace(pager, links=tuple(links)[:MAX_PAGERS])
            if says.pages is None and len(found) == 1:
                last = _last_page(clicker, controls, pager.links[0].request, number)
                pager = replace(pager, stated=replace(says, pages=last))
            return pager, True
    onward = [*controls.next_words, *(link for bar in controls.bars if (link := bar.links.get(number + 1)) is not None)]
    is_stuck = _is_promised(controls, says, number) and any(map(clicker.is_puzzling, onward))
    return replace(pager, is_stuck=is_stuck), bool(controls.next_words or controls.bars)


def may_write_pager(page: Page) -> bool:
    """Whether an inline script calls a function named for pages, or holds a pager's words."""
    codes = (script.text or "" for script in page.root.iter("script"))
    return any("下一页" in code or "下一頁" in code or _END_OF_CALL.search(code.lower()) for code in codes)


def _with_written_pager(clicker: Clicker) -> Page:
    """The page with a pager that a script writes, perhaps by a function in a file: `createPageHTML(12, 0)`."""
    if not may_write_pager(clicker.page):
        return clicker.page
    calls = {name for script in clicker.page.root.iter("script") for name in _PAGER_CALL.findall(script.text or "")}
    if any(name in calls for name in clicker.scripts.missing):
        clicker.load_script_files()
    return clicker.scripts.written_page()


def _page_number(clicker: Clicker, controls: PagerControls, says: StatedTotals) -> int | None:
    for bar in controls.bars:
        if bar.current:
            return bar.current
    if says.page or clicker.request.page:
        return says.page or clicker.request.page
    for bar in controls.bars:  # every number is a link, and one of them is to this page
        for number, link in bar.links.items():
            if (own := clicker.open(link.get("href") or "x")) and own.key == clicker.request.key:
                return number
    for box in controls.boxes:
        if box.find(".//option[@selected]") is not None:
            return chosen_page(box)
    for marked in clicker.page.root.iterfind(".//*[@aria-current='page']"):  # as in "Page 1 … Page 5 … Page 9"
        if (label := pager_label(link_text(marked))) and label.says_page and label.number:
            return label.number
    asked = page_number(clicker.request)
    if asked is None or not (controls.bars or controls.boxes or says.pages):  # alone, `?p=7` may be a project
        return None if controls.next_words else 1
    return None if controls.next_words or controls.next_signs else max(asked[1], 1)  # some sites count from 0


def _clicked(clicker: Clicker, elements: list[Element]) -> _Found:
    for element in elements[: 2 * MAX_PAGERS]:
        yield clicker.click(element), f"“{link_text(element) or 'next'}”"


def _pointed(clicker: Clicker, signs: list[Element]) -> _Found:
    """The first kind of arrow that leads to one page. Arrows that lead to several are bullets."""
    for text in dict.fromkeys(map(link_text, signs)):
        alike = [sign for sign in signs if link_text(sign) == text]
        found = {request.key: (request, words) for request, words in _clicked(clicker, alike) if request}
        if len(found) == 1:
            yield from found.values()
            return


def _numbered(clicker: Clicker, bars: list[NumberBar], number: int) -> _Found:
    for bar in bars[: 2 * MAX_PAGERS]:
        current = bar.current or number
        link = bar.links.get(current + 1, bar.onward if current >= max(bar.links) else None)
        if link is not None:
            yield clicker.click(link), "numbered links"


def _chosen(clicker: Clicker, boxes: list[Element], number: int) -> _Found:
    for box in boxes[:1]:
        for value, _ in options_of(box)[number : number + 1]:
            values = {box.get("name") or box.get("id", ""): value}
            request = clicker.click(box, values)
            if request is None and not value.isdecimal():
                request = clicker.open(value)
            if request is None and box.get("name") and (form := form_of(box)) is not None:
                request = clicker.submit(form, values)
            yield request, "a box of pages"


def _declared(clicker: Clicker) -> _Found:
    for link in clicker.page.root.iterfind("head/link[@rel='next'][@href]"):
        if (request := clicker.open(link.get("href", ""))) and page_number(request):  # blogs also name the next post
            yield request, "rel=next"


def _templated(clicker: Clicker, says: StatedTotals, number: int) -> _Found:
    if number < (says.pages or 0) and (address := declared(clicker.page).address_of(number + 1)):
        yield clicker.open(address), "the pager's address pattern"


def _is_promised(controls: PagerControls, says: StatedTotals, number: int) -> bool:
    is_numbered = any((bar.current or number) + 1 in bar.links for bar in controls.bars)
    return not controls.is_at_end and (is_numbered or number < (says.pages or 0))


def _plugged_in(clicker: Clicker) -> _Found:
    if any(_PLUG_IN.search(script.text or "") for script in clicker.page.root.iter("script")):
        for effect in clicker.scripts.turn_page()[:1]:
            yield clicker.perform(effect), "a pager plug-in"


def _counted(clicker: Clicker, controls: PagerControls, says: StatedTotals, number: int) -> _Found:
    """The page says that there is more, but no click gets there: count up the page parameter or field."""
    has_controls = bool(controls.next_words or controls.bars or controls.next_signs)
    # Rows that a script fetched come bare: their pager stays in the page around them.
    is_bare = says.pages is None and not has_controls and not _DOCUMENT.search(clicker.page.source)
    is_promised = _is_promised(controls, says, number)
    asked = page_number(clicker.request)
    if asked and (is_promised or (is_bare and "page" in asked[0].lower())):
        yield with_page_number(clicker.request, asked[0], asked[1] + 1), "the page number"
    elif is_promised:
        yield from islice(_typed(clicker, number), 1) if has_controls else _typed_in_box(clicker, number)


def _typed(clicker: Clicker, number: int) -> _Found:
    for form in clicker.page.root.iter("form"):
        for name, value in default_fields(form):
            is_blank = value in ("", "0") and len(name) > 2 and PAGE_FIELD.fullmatch(name)
            if is_blank or (value == str(number) and _ABOUT_PAGE.search(name) and not _ABOUT_SIZE.search(name)):
                yield clicker.submit(form, {name: str(number + (value != "0"))}), f"the field {name}"


def _typed_in_box(clicker: Clicker, number: int) -> _Found:
    """转到 [ ] 页, and the button after it."""
    for box in clicker.page.root.iter("input"):
        name = box.get("name") or box.get("id", "")
        if kind_of(box) in ("text", "number") and (PAGE_FIELD.fullmatch(name) or "页" in (box.tail or "")):
            button = next(box.itersiblings("input", "button", "a"), None)
            yield None if button is None else clicker.click(button, {name: str(number + 1)}), "the page box"


def _leads_on(clicker: Clicker, request: Request) -> bool:
    if is_download(request.url) or (_DATED.search(request.url) and not page_number(request)):
        return False
    return request.method != "GET" or request.key not in (clicker.request.key, Request(clicker.page.url).key)


def numbered(clicker: Clicker, request: Request, number: int) -> Request:
    """A posted request for a list's page `number`, with a key that does not depend on the pages before it."""
    asked = clicker.request
    return replace(request, page=number, origin=request.origin and (asked.origin if asked.page else asked.key))


def _link(clicker: Clicker, request: Request, text: str, number: int) -> Link:
    way = "postback" if request.origin else request.method
    if request.method != "GET":
        request = numbered(clicker, request, number)
    return Link(with_choices(clicker, request, number), Role.PAGER, f"{text} by {way}")


def _last_page(clicker: Clicker, controls: PagerControls, onward: Request, number: int) -> int | None:
    """The number of the page behind 末页. The next page's address shows where it is, and if it counts from 0."""
    for last in filter(None, (clicker.linked_page(link, runs_scripts=False) for link in controls.last_links[:1])):
        if last.url == onward.url:
            return number + 1
        if _DIGITS.sub("", last.url) == _DIGITS.sub("", onward.url):
            pairs = zip(_DIGITS.findall(onward.url), _DIGITS.findall(last.url), strict=False)
            changed = [(int(near), int(far)) for near, far in pairs if near != far]
            if len(changed) == 1 and changed[0][0] in (number, number + 1) and changed[0][1] > changed[0][0]:
                return number + 1 + changed[0][1] - changed[0][0]
    return None
