"""Articles that run over several pages."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.page_numbers import split_page_number
from gleanery.crawl.navigation.pager_controls import PagerLabel, Turn, pager_label
from gleanery.crawl.navigation.pagers import find_pager, may_write_pager
from gleanery.crawl.request import Request
from gleanery.page.links import link_text
from gleanery.readers.articles.discovery.addresses import is_home, untracked
from gleanery.readers.articles.lines import LineLayout

MAX_PART_NUMBER = 99  # a larger number on a link is a year or a count

_PAGE_IN_ADDRESS = re.compile(r"&page=\d|\d_\d\d?\.\w+$")
_ID_AT_END = re.compile(r"\d{4}$")
_ENDING = re.compile(r"(?:/index)?(?:\.[a-z]+)?/?(?=\?|$)")


@dataclass(frozen=True)
class ArticlePaging:
    is_later_page: bool = False
    following: Request | None = None
    is_numbered: bool = False
    """Only the address says that it is a later page. Some lists pass their own number on to their articles."""


class _Address(NamedTuple):
    whole: str
    """Without tracking parameters, `/index` and the file extension."""
    stem: str
    """Also without `number`, which may count the article's pages."""
    number: int | None


class _PageLink(NamedTuple):
    request: Request
    label: PagerLabel
    address: _Address

    @property
    def says_next_page(self) -> bool:
        """A bare "Next" often leads to the next article."""
        return self.label.turn is Turn.NEXT and self.label.says_page


def find_paging(layout: LineLayout, clicker: Clicker) -> ArticlePaging:
    """An article's pages share its address but for a small number. `/news/17` and `/news/18` do too, and are not."""
    url, links = clicker.page.url, _page_links(layout, clicker)
    own = _address(url)
    if following := _second_page(own, links) or _page_below(own, links):
        return ArticlePaging(following=following)
    if own.number is None or is_home(own.stem):  # in `/p/3` and `/?p=3` the number is the article's own
        return ArticlePaging()
    is_numbered = own.number > 1 and _PAGE_IN_ADDRESS.search(url) is not None
    return _among_siblings(own.stem, own.number, links) or ArticlePaging(is_numbered=is_numbered)


def _page_links(layout: LineLayout, clicker: Clicker) -> list[_PageLink]:
    """The links that step or count through pages. Not 首页, which is also every menu's link to the home page."""
    found = [
        (request, label)
        for link, _, _ in layout.links
        if (label := pager_label(link_text(link))) and label.turn not in (Turn.END, Turn.ARROW)
        if (label.number or 0) <= MAX_PART_NUMBER and (request := clicker.open(link.get("href", "")))
    ]
    if not found and may_write_pager(clicker.page):
        onward = PagerLabel(Turn.NEXT, says_page=True)
        found = [(link.request, onward) for link in find_pager(clicker).links if link.request.method == "GET"]
    return [_PageLink(request, label, _address(request.url)) for request, label in found]


def _second_page(own: _Address, links: list[_PageLink]) -> Request | None:
    """A page that adds a number to this one's whole address. Some systems call the second page 1, others 2."""
    onward = [link for link in links if link.address.number and link.address.stem == own.whole]
    onward.sort(key=lambda link: (not link.says_next_page, link.label.number != 2, link.address.number))
    return onward[0].request if onward else None


def _page_below(own: _Address, links: list[_PageLink]) -> Request | None:
    """A next page that adds anything to an address which ends in the article's id."""
    starts = tuple(own.whole + mark for mark in "-_/?&") if _ID_AT_END.search(own.whole) else ()
    return next((link.request for link in links if link.says_next_page and link.address.whole.startswith(starts)), None)


def _among_siblings(stem: str, number: int, links: list[_PageLink]) -> ArticlePaging | None:
    """The place of page `number` among those of the same stem. None if the links may lead to other articles."""
    siblings = [link for link in links if stem in (link.address.whole, link.address.stem)]
    if not any(link.address.whole == stem or link.label.says_page or link.label.number for link in siblings):
        return None
    numbers = {link.address.number: link.request for link in siblings if link.address.whole != stem}
    # Where the count starts from none, the page numbered 1 is the second.
    has_plain_first = any(link.address.whole == stem for link in siblings)
    leads_back = has_plain_first and any(link.label.turn is Turn.PREVIOUS for link in siblings)
    return ArticlePaging(number > 1 or leads_back or number - 1 in numbers, numbers.get(number + 1))


def _address(url: str) -> _Address:
    url = untracked(url)
    stem, number = split_page_number(url)
    return _Address(_ENDING.sub("", url, count=1), _ENDING.sub("", untracked(stem), count=1), number)
