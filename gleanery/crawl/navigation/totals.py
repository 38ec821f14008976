"""What a list says about its own size: 共 128 条, 第 2/7 页."""

import re
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from gleanery.crawl.navigation.pager_attributes import declared
from gleanery.page.parse import Page

_TEXTS = etree.XPath("descendant::text()[not(parent::script or parent::style or parent::option)]", smart_strings=False)
_OWN_LINES = etree.XPath("//h1 | //h2 | //h3 | //h4 | //caption | //p[not(.//a)]")
_N = r"\s*[\[(（【]?\s*(\d[\d,]{0,10})\s*[\])）】]?\s*"
_IN_ALL = r"(?:共有?|共计|总计|总共|合计)"
_NOT_RECORDS = r"(?!\s*(?:评论|评价|留言|回复|回答|comments|reviews))"
_RECORDS = re.compile(
    rf"(?:找到|查询?到|搜索?到|检索到|筛选[出到])了?(?:相关|符合条件的)?[^\W\d]{{0,4}}[:：]?{_N}[条條个個套项件家篇款处]{_NOT_RECORDS}"
    rf"|{_IN_ALL}(?:记录|数据|信息)?[:：]?{_N}(?:[条條]{_NOT_RECORDS}|[个项件笔]?(?:记录|記錄|结果|数据))"
    rf"|\d\s*(?:[-–~至到]|to)\s*第?\s*\d+\s*[条项个]?(?:结果|记录)?\s*[,，/(（]?\s*{_IN_ALL}{_N}(?![\d,]*\s*[页頁层])"
    rf"|(?:总记录数?|记录总?数|总条数|总记录条数)[:：]?{_N}"
    rf"|(?:of|[Tt]otal:?|[Ff]ound|Showing all){_N}(?:results|records|entries|items|rows)"
    rf"|(?:Showing|Displaying|Viewing|Results|Items|Rows)\D{{0,12}}\d[\d,]*\s*(?:[-–]|to)\s*\d[\d,]*\s+of{_N}"
)
# These count something, perhaps the list: 共 200 套 may as well be the units of the project above it.
_COUNTS = re.compile(
    rf"(?:{_IN_ALL}|总数|[Tt]otal)[^\W\d]{{0,4}}[:：]?{_N}|\d\s*(?:[-–]|to)\s*\d[\d,]*\s+of{_N}"
    rf"|{_N}(?:results|records|entries|items|rows|products|[条个件](?:记录|结果|商品))"
    r"|(?:\bList|\bAll|列表|全部)\s*[(（](\d[\d,]{0,10})[)）]"
)
_HEADING_COUNT = re.compile(
    r"\s*(?:About )?(\d[\d,]{0,10})\s*(?:results|records|rows|条记录|[条个]结果)(?!\s*(?:per|a |/|每))(?:\W.{0,80})?",
    re.DOTALL,
)
_PAGE_OF = re.compile(
    rf"(?:页次|页码|页数|当前页?|第)[:：]?{_N}页?\s*/{_N}(?![\d\s]*[层楼期])|(?<![\d/])(\d{{1,6}})\s*/{_N}[页頁]|[Pp]age{_N}(?:of|/){_N}"
)
_PAGES = re.compile(rf"(?:共有?|共计|总共|共分|分为?){_N}[页頁]|总页数[:：]?{_N}|\({_N}[Pp]ages\)")
_CURRENT = re.compile(rf"当前(?:是|为|显示)?第?[:：]?{_N}[页頁]|当前页码?[:：]{_N}|第{_N}[页頁]\s*[/,，]?\s*共")
_HINT = re.compile(  # where every branch begins with a plain character, `re` skips all other characters quickly
    "".join(rf"{measure}(?<=[\d\s\])）】].)|" for measure in "条條套个個件项家篇款处")  # not 项目, 附件 or 国家
    + r"页|頁|共|记录|结果|总[计数条]|合计"
    + r"|Page|page|Total|total|results|records|entries|items|rows|products|of(?=\s?\d)|/\W{0,3}\d"
    + "".join(rf"|{word}(?=\s?[(（]\d)" for word in ("List", "All", "列表", "全部"))
)
_DIGIT = re.compile(r"\d")
_NEAR = 4  # characters between a hint and its number, as in 页码：[3
_REACH = 60  # characters on each side of a hint: twice the longest statement


@dataclass(frozen=True)
class StatedTotals:
    """The totals that a list states. Each is None unless the page states it, and states only one."""

    records: int | None = None
    page: int | None = None
    pages: int | None = None
    counts: frozenset[int] = field(default=frozenset(), compare=False)
    """Every number that counts something on the page. The pager may show which of them is the list's."""


def stated(page: Page) -> StatedTotals:
    """What the page's text says, or failing that its pager's attributes."""
    texts: Any = _TEXTS(page.root) if _may_state(page) else ()
    text = _around_hints(" ".join(" ".join(texts).split()))
    positions = [_numbers(found) for found in _PAGE_OF.finditer(text)]
    positions = [position for position in positions if position[0] <= position[1]]
    in_markup = declared(page).numbers
    counts = _all(_COUNTS, text)
    records = _all(_RECORDS, text) or (counts and _heading_counts(page)) or in_markup.get("records", set())
    pages = {last for _, last in positions} | _all(_PAGES, text)
    return StatedTotals(
        records=_only(records),
        page=_only({place for place, _ in positions} or _all(_CURRENT, text) or in_markup.get("page", set()) - {0}),
        pages=_only(pages or in_markup.get("pages", set()) - {0}),
        counts=frozenset(records | counts | in_markup.get("count", set())),
    )


def _heading_counts(page: Page) -> set[int]:
    """A line that begins with the count, as in "252 rows"."""
    lines: Any = _OWN_LINES(page.root)
    texts = ("".join(line.itertext()) for line in lines)
    return {_numbers(found)[0] for text in texts if (found := _HEADING_COUNT.fullmatch(text))}


def _all(pattern: re.Pattern[str], text: str) -> set[int]:
    return {_numbers(found)[0] for found in pattern.finditer(text)}


def _may_state(page: Page) -> bool:
    """Whether a number stands beside a hint. Texts run together here, which is far quicker than parting them."""
    text = "".join(etree.tostring(page.root, method="text", encoding="unicode").split())
    return any(_DIGIT.search(text, max(0, hint.start() - _NEAR), hint.end() + _NEAR) for hint in _HINT.finditer(text))


def _around_hints(text: str) -> str:
    """Each statement holds a hint, so a long list's cells need not be searched for one."""
    spans: list[list[int]] = []
    for hint in _HINT.finditer(text):
        if not spans or hint.start() - _REACH > spans[-1][1]:
            spans.append([max(0, hint.start() - _REACH), 0])
        spans[-1][1] = hint.end() + _REACH
    return " … ".join(text[start:end] for start, end in spans)


def _numbers(found: re.Match[str]) -> list[int]:
    return [int(group.replace(",", "")) for group in found.groups() if group]


def _only(numbers: set[int]) -> int | None:
    return numbers.pop() if len(numbers) == 1 else None
