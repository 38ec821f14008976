"""Articles that run over several pages."""

import re
from dataclasses import dataclass

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.pagers import find_pager
from gleanery.crawl.request import Request
from gleanery.news.articles.lines import Layout
from gleanery.news.discovery.addresses import is_home, split_part, untracked
from gleanery.page.links import link_text

# Not 首页, which is also every menu's link to the home page.
_PAGE_TEXT = re.compile(
    r"\W*(?:第?\s*\d{1,2}\s*[页頁]?|page \d{1,2}|[上下前后]一?[页頁]|next(?: page)?|prev(?:ious)?(?: page)?)\W*", re.I
)
_NEXT_PAGE = re.compile(r"\W*(?:[下后]一?[页頁]|next page)\W*", re.IGNORECASE)
_WRITES_PAGER = re.compile(r"page\w*\s*\(|下一页", re.IGNORECASE)
_PAGE_IN_ADDRESS = re.compile(r"&page=\d|\d_\d\d?\.\w+$")
_ID_AT_END = re.compile(r"\d{4}$")
_ENDING = re.compile(r"(?:/index)?(?:\.[a-z]+)?/?(?=\?|$)")


@dataclass(frozen=True)
class Paging:
    is_later_page: bool = False
    following: Request | None = None
    is_numbered: bool = False
    """Only the address says that it is a later page. Some lists pass their own number on to their articles."""


def find_paging(layout: Layout, clicker: Clicker) -> Paging:
    """An article's pages share its address but for a small number. `/news/17` and `/news/18` do too, and are not."""
    url = clicker.page.url
    pages = [
        (request, text)
        for link, _, _ in layout.links
        if _PAGE_TEXT.fullmatch(text := link_text(link)) and (request := clicker.open(link.get("href", "")))
    ]
    if not pages and any(_WRITES_PAGER.search(script.text or "") for script in clicker.page.root.iter("script")):
        pages = [(link.request, "下一页") for link in find_pager(clicker).links if link.request.method == "GET"]
    own, (stem, number) = _bare(url), _split(url)
    # Counted from this page's whole address, it is the first. Some systems call the second page 1, others 2.
    onward = {n: request for request, _ in pages for base, n in [_split(request.url)] if n and base == own}
    if onward:
        named = (request for request, text in pages if _NEXT_PAGE.fullmatch(text) and request in onward.values())
        second = (
            request for request, text in pages if re.findall(r"\d+", text) == ["2"] and request in onward.values()
        )
        return Paging(following=next(named, None) or next(second, None) or onward[min(onward)])
    for request, text in pages:
        if (
            _NEXT_PAGE.fullmatch(text)
            and _ID_AT_END.search(own)
            and re.match(rf"{re.escape(own)}[-_/?&]", _bare(request.url))
        ):
            return Paging(following=request)
    if is_home(stem):  # in `/p/3` and `/?p=3` the number is the article's own
        return Paging()
    siblings = [(request, text) for request, text in pages if stem in (_bare(request.url), _split(request.url)[0])]
    is_counted = any(_bare(request.url) == stem or not text.isascii() or text.isdecimal() for request, text in siblings)
    if number is None or not is_counted:
        return Paging(is_numbered=bool(number and number > 1 and _PAGE_IN_ADDRESS.search(url)))
    numbers = {_split(request.url)[1] if _bare(request.url) != stem else -1: request for request, _ in siblings}
    has_earlier = any(n is not None and n < number for n in numbers if n != -1 or number > 1 or _is_back(siblings))
    return Paging(has_earlier or number > 1, numbers.get(number + 1))


def _is_back(siblings: list[tuple[Request, str]]) -> bool:
    """Whether a page numbered 1 is the second, as it is where the count starts from none."""
    return any(text.strip("[]<> ").startswith(("上", "前", "prev", "Prev")) for _, text in siblings)


def _bare(url: str) -> str:
    return _ENDING.sub("", untracked(url), count=1)


def _split(url: str) -> tuple[str, int | None]:
    stem, number = split_part(untracked(url))
    return _bare(stem), number
