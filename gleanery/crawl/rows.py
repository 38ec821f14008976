"""What a list shows about each record that it links to: a table's row, a shop's card or a headline."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from gleanery.crawl.reading import Extraction, Link, Reading, Role
from gleanery.page.fingerprint import data_fingerprint
from gleanery.text.dates import without_ages

_CLOCK = re.compile(
    r"(?:当前|查询|打印|系统|服务器|生成)(?:时间|日期)|(?:浏览|点击|访问|阅读)(?:次?数|量)?$|^(?:views|hits)$"
    r"|^(?:view|click|hit|read|visit)s?_?(?:count|num)$|^倒计时$",
    re.I,
)
_COUNT = r"(?<![\d.,])\d[\d.,]* ?[万千kw]?\+?"
_COUNTED = "(?:浏览|点击|阅读|评论|评价|跟帖|点赞)"
_TICKING = re.compile(
    r"(?:剩余?|距离?(?:结束|开始)|倒计时|ends in)\D{0,3}(?:\d+ ?(?:天|小?时|分钟?|秒|[dhms]\b|:[\d:]+) ?)+"
    rf"|{_COUNT} ?[次条人]?(?:{_COUNTED}|付款|(?:view|comment|review)s?\b)"
    rf"|(?:{_COUNTED}[数量]?|月销量?)[ :(]{{0,2}}{_COUNT}|已售 ?{_COUNT}件",
    re.I,
)
"""Countdowns, and counts of readers and buyers. Homes that are sold or left are data, and do not match."""
_MAY_TICK = re.compile(r"[前刚剩距倒浏点阅评跟付月件]|ago|now|ends|view|comment", re.I)
_ROW_NUMBER = re.compile(r"序\s*号?|行\s*号|no\.?|#", re.I)
_CARD_FIELDS = ("price", "list_price", "currency", "availability")


def row_fingerprints(reading: Reading) -> dict[str, str]:
    """By the key of each record's page, a hash of the rows that lead to it.

    A bare link, or a card without a price, cannot show a change and is left out.
    """
    shown = defaultdict(list)
    for link in reading.links:
        if link.role is Role.RECORD and (row := _row(link, reading.extraction)):
            shown[link.request.key].append(row)
    return {key: data_fingerprint(rows) for key, rows in shown.items()}


@lru_cache(maxsize=1024)
def clock_columns(labels: tuple[str, ...]) -> frozenset[int]:
    """The columns of clocks and visit counters, which change while the data does not."""
    return frozenset(column for column, label in enumerate(labels) if _CLOCK.search(label))


def _row(link: Link, extraction: Extraction) -> Sequence[object]:
    if card := extraction.get("cards", {}).get(link.request.key):
        return [_steady(link.text), *map(card.get, _CARD_FIELDS)]
    if "leads" in extraction:
        return _steady(link.text)
    tables = extraction.get("tables", ())
    if link.table is None or link.row is None or link.table >= len(tables):
        return ()
    return _table_row(tables[link.table], link.row)


def _table_row(table: dict[str, Any], row: int) -> list[str]:
    if row >= len(table["rows"]):
        return []
    unsteady = _unsteady_columns(tuple(table["labels"] or ()))
    cells = [cell for column, cell in enumerate(table["rows"][row]) if column not in unsteady]
    if _MAY_TICK.search("".join(cells)):
        cells = list(map(_steady, cells))
    cells += table["legend_words"][row : row + 1]
    return [*cells, *table["sections"][row : row + 1]] if len(cells) > 1 else []


def _steady(text: str) -> str:
    """The text without what changes by itself, such as 3分钟前."""
    return " ".join(_TICKING.sub("", without_ages(text)).split())


@lru_cache(maxsize=1024)
def _unsteady_columns(labels: tuple[str, ...]) -> frozenset[int]:
    """One new record at the top of a list gives every row another number."""
    return clock_columns(labels) | {column for column, label in enumerate(labels) if _ROW_NUMBER.fullmatch(label)}
