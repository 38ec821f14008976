"""What a list says about its own size: 共 128 条, 第 2/7 页."""

import re
from dataclasses import dataclass
from typing import Any

from lxml import etree

from gleanery.page.parse import Page

_TEXTS = etree.XPath("descendant::text()[not(parent::script or parent::style or parent::option)]", smart_strings=False)
_N = r"\s*[\[(（【]?\s*(\d[\d,]{0,10})\s*[\])）】]?\s*"
_RECORDS = re.compile(
    rf"(?:共有?|共计|总计|总共|(?:找到|查询?到|搜索到|检索到)了?)(?:记录|数据|信息)?[:：]?{_N}(?:[条條](?!\s*(?:评论|留言|回复))|[个项](?:记录|结果))"
    rf"|(?:总记录数?|记录总?数|总条数|总记录条数)[:：]?{_N}"
    rf"|(?:of|[Tt]otal:?){_N}(?:results|records|entries|items|rows)"
)
_PAGE_OF = re.compile(
    rf"(?:页次|页码|页数|当前页?|第)[:：]?{_N}页?\s*/{_N}(?![\d\s]*[层楼期])|(?<![\d/])(\d{{1,6}})\s*/{_N}[页頁]|[Pp]age{_N}(?:of|/){_N}"
)
_PAGES = re.compile(rf"(?:共有?|共计|总共|共分|分为?){_N}[页頁]|总页数[:：]?{_N}")
_CURRENT = re.compile(rf"当前(?:是|为|显示)?第?[:：]?{_N}[页頁]|当前页码?[:：]{_N}|第{_N}[页頁]\s*[/,，]?\s*共")
_HINT = re.compile(r"[条條页頁]|记录|结果|[Pp]age|results|records|entries|items|rows|/\W{0,3}\d")
_DIGIT = re.compile(r"\d")
_NEAR = 4  # characters between a hint and its number, as in 页码：[3
_REACH = 60  # characters on each side of a hint: twice the longest statement


@dataclass(frozen=True)
class StatedTotals:
    """The totals that a list states. Each is None unless the page states it, and states only one."""

    records: int | None = None
    page: int | None = None
    pages: int | None = None


def stated(page: Page) -> StatedTotals:
    if not _may_state(page):
        return StatedTotals()
    texts: Any = _TEXTS(page.root)
    text = _around_hints(" ".join(" ".join(texts).split()))
    positions = [_numbers(found) for found in _PAGE_OF.finditer(text)]
    positions = [position for position in positions if position[0] <= position[1]]
    return StatedTotals(
        records=_only({_numbers(found)[0] for found in _RECORDS.finditer(text)}),
        page=_only({place for place, _ in positions} or {_numbers(found)[0] for found in _CURRENT.finditer(text)}),
        pages=_only({last for _, last in positions} | {_numbers(found)[0] for found in _PAGES.finditer(text)}),
    )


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
