"""One page of a list, reduced to what its account needs."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from gleanery.crawl.reading import PagerPosition, Reading, Role
from gleanery.crawl.run.traps import is_fruitful

_ROW_NUMBER = re.compile(r"序\s*[号號]?|行号|#|no\.?|row|", re.IGNORECASE)


@dataclass(frozen=True)
class ListPage:
    key: str
    url: str
    role: str
    result: str
    note: str
    """Why it was not read, or why its pager could not be turned."""
    fingerprint: str = ""
    has_records: bool = False
    record_count: int = 0
    identities: tuple[int, ...] = ()
    """A hash for each record that can be recognised on another page, in the page's order."""
    has_rows: bool = False
    """The identities are those of table rows, so no banner or sidebar is among them."""
    stated_total: int | None = None
    position: PagerPosition | None = None
    next_keys: tuple[str, ...] = ()
    filter_keys: tuple[str, ...] = ()

    @property
    def number(self) -> int:
        return self.position.number if self.position else 1

    @property
    def has_next(self) -> bool:
        return bool(self.next_keys or (self.position and self.position.has_next))


def list_page(key: str, url: str, role: str, result: str, reading: Reading) -> ListPage:
    rows = _row_identities(reading)
    identities = rows or _linked_identities(reading)
    return ListPage(
        key,
        url,
        role,
        result,
        reading.note,
        reading.fingerprint,
        is_fruitful(reading) and bool(reading.record_count or identities or not reading.pager),
        reading.record_count or len(identities),
        identities,
        bool(rows),
        reading.stated_total,
        reading.pager,
        tuple(link.request.key for link in reading.links if link.role is Role.PAGER),
        tuple(link.request.key for link in reading.links if link.role is Role.FILTER),
    )


def distinct_records(pages: list[ListPage]) -> int:
    """A record on several pages counts once. Equal rows on one page are different records, as the site counts them."""
    most: dict[int, int] = {}
    repeats = 0
    for page in pages:
        for identity, count in Counter(page.identities).items():
            before = most.get(identity, 0)
            repeats += min(before, count)
            most[identity] = max(before, count)
    return max(sum(page.record_count for page in pages) - repeats, 0)


def _row_identities(reading: Reading) -> tuple[int, ...]:
    """The rows of the page's longest list, each known by its cells and by the address that it leads to."""
    lists = {at: table for at, table in enumerate(reading.extraction.get("tables", [])) if table["kind"] != "detail"}
    if not lists or not reading.record_count or not (reading.stated_total or _is_paged(reading)):
        return ()
    labels = max(lists.values(), key=lambda table: len(table["rows"]))["labels"]
    targets = {(link.table, link.row): link.request.key for link in reading.links if link.request.method == "GET"}
    identities = tuple(
        hash((*cells, targets.get((at, number))))
        for at, table in lists.items()
        if table["labels"] == labels
        for number, cells in enumerate(_without_row_numbers(table))
    )
    return identities if len(identities) <= reading.record_count else ()


def _is_paged(reading: Reading) -> bool:
    return reading.pager is None or reading.pager.has_next or reading.pager.number > 1


def _without_row_numbers(table: dict[str, Any]) -> list[list[str]]:
    """A row that moves gets another running number."""
    labels: list[str] = table["labels"] or []
    rows: list[list[str]] = table["rows"]
    return [row[1:] for row in rows] if len(labels) > 1 and _ROW_NUMBER.fullmatch(labels[0]) else rows


def _linked_identities(reading: Reading) -> tuple[int, ...]:
    if "tables" in reading.extraction:
        return ()
    links = dict.fromkeys(link.request.key for link in reading.links if link.role is Role.RECORD)
    return tuple(map(hash, links or map(str, reading.extraction.get("rows", ()))))
