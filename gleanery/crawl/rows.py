"""What a list shows about each record that it links to: a table's row, a shop's card or a headline."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from gleanery.crawl.reading import Extraction, Link, Reading, Role
from gleanery.page.fingerprint import data_fingerprint

_CLOCK = re.compile(
    r"(?:当前|查询|打印|系统|服务器|生成)(?:时间|日期)|(?:浏览|点击|访问|阅读)(?:次?数|量)?$|^(?:views|hits)$", re.I
)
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
        return [link.text, *map(card.get, _CARD_FIELDS)]
    if "leads" in extraction:
        return link.text
    tables = extraction.get("tables", ())
    if link.table is None or link.row is None or link.table >= len(tables):
        return ()
    return _table_row(tables[link.table], link.row)


def _table_row(table: dict[str, Any], row: int) -> list[str]:
    if row >= len(table["rows"]):
        return []
    unsteady = _unsteady_columns(tuple(table["labels"] or ()))
    cells = [cell for column, cell in enumerate(table["rows"][row]) if column not in unsteady]
    cells += table["legend_words"][row : row + 1]
    return [*cells, *table["sections"][row : row + 1]] if len(cells) > 1 else []


@lru_cache(maxsize=1024)
def _unsteady_columns(labels: tuple[str, ...]) -> frozenset[int]:
    """One new record at the top of a list gives every row another number."""
    return clock_columns(labels) | {column for column, label in enumerate(labels) if _ROW_NUMBER.fullmatch(label)}
