"""An account for each list of a crawl: its distinct records and its pages, against every count that the site gives."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import orjson

from gleanery.crawl.coverage.list_page import ListPage, distinct_records, list_page
from gleanery.crawl.reading import PageKind, Role
from gleanery.crawl.run.frontier import READ, VisitResult
from gleanery.crawl.store import SnapshotStore
from gleanery.messages import Message, from_column


@dataclass(frozen=True)
class ListAccount:
    """A list is one page, or the pages of one pager, with the filtered lists into which it was split."""

    head: str
    url: str
    keys: tuple[str, ...]
    collected: int
    stated: int | None
    shortfall: str
    """Why the list is not whole, as a sentence that names it. Empty if it is."""
    is_shuffled: bool = False
    """A start page's list of cards that was paged to its end, but showed some cards twice in place of others."""


def list_accounts(store: SnapshotStore, crawl: int) -> Iterator[ListAccount]:
    """The accounts of the lists that this crawl visited. One list is in memory at a time."""
    heads = store.connection.execute(
        "select head from frontier left join readings using (key) where crawl = ? and (kind = ? or role = ?) "
        "group by head order by max(role = ?), min(depth), min(priority)",
        (crawl, PageKind.LIST, Role.PAGER, Role.FILTER),
    ).fetchall()
    lists = _Lists(store, crawl)
    for (head,) in heads:
        if head not in lists.accounted and (account := lists.account(head)):
            yield account


def with_site_total(connection: sqlite3.Connection, crawl: int, accounts: list[ListAccount]) -> list[ListAccount]:
    """A shop without a fixed order repeats cards while it is paged, and its categories may show the missed ones.

    Every list is whole if all of them together led to just as many records' pages as the start page's list states.
    """
    largest = max(accounts, key=lambda account: account.stated or 0, default=None)
    if not (largest and largest.shortfall and largest.is_shuffled):
        return accounts
    (reached,) = connection.execute(
        "select count(distinct fingerprint) from frontier join readings using (key) "
        "where crawl = ? and kind = ? and fingerprint <> '' and (role = ? or referer in "
        "(select url from pages join readings using (key) where kind = ?))",
        (crawl, PageKind.DETAIL, Role.RECORD, PageKind.LIST),
    ).fetchone()
    if reached != largest.stated:
        return accounts
    return [replace(each, collected=each.stated, shortfall="") if each.stated else each for each in accounts]


def request_url(stored: bytes) -> str:
    return str(orjson.loads(stored)[1])


class _Lists:
    def __init__(self, store: SnapshotStore, crawl: int) -> None:
        self._store, self._connection, self._crawl = store, store.connection, crawl
        self.accounted: set[str] = set()
        self._later: dict[str, list[str]] = defaultdict(list)
        query = "select head, key from frontier where crawl = ? and head not in (key, '') order by priority"
        for head, key in self._connection.execute(query, (crawl,)):
            self._later[head].append(key)

    def account(self, head: str) -> ListAccount | None:
        pages = self._pages(head)
        good, broken = _sort_out(pages)
        if not good:
            return None
        first = good[0]
        is_left_alone = any(page.result == VisitResult.CUT for page in broken) and len(broken) == 1
        is_from_the_top = first.number == 1 or first.role == Role.START
        stated = max(page.stated_total or 0 for page in good) if is_from_the_top and not is_left_alone else 0
        parts = self._filtered_pages(good) if stated > distinct_records(good) else []
        collected = distinct_records([*good, *_sort_out(parts)[0]])
        page_size = _remembered_page_size(self._connection, head, good)
        if stated:
            why = Message("crawl.list_states", stated=stated, read=collected) if collected < stated else ""
        else:
            why = "" if is_left_alone else _missing_pages(good, broken, page_size) or _moved_rows(good)
        shortfall = Message("crawl.short_list", url=first.url, why=why, cause=_cause(good, broken)) if why else ""
        keys = tuple(page.key for page in (*pages, *parts))
        is_shuffled = first.role == Role.START and not (first.has_rows or broken) and _has_repeats(good)
        return ListAccount(first.key, first.url, keys, collected, stated or None, shortfall, is_shuffled)

    def _pages(self, head: str) -> list[ListPage]:
        """The pages under this head, and under those that their pagers lead to: a menu may reach page 2 first."""
        pages, heads = list[ListPage](), [head]
        for current in heads:
            found = list(self._under(current))
            pages += found
            own = {page.key for page in found}
            onward = self._heads_of([key for page in found for key in page.next_keys if key not in own])
            heads += (other for other in onward if other not in heads)
        self.accounted.update(heads)
        return pages

    def _filtered_pages(self, pages: list[ListPage]) -> list[ListPage]:
        found: list[ListPage] = []
        for head in self._heads_of([key for page in pages for key in page.filter_keys]):
            if head not in self.accounted:
                part = self._pages(head)
                found += (*part, *self._filtered_pages(part))
        return found

    def _heads_of(self, keys: list[str]) -> list[str]:
        query = "select head from frontier where key = ? and crawl = ?"
        rows = (self._connection.execute(query, (key, self._crawl)).fetchone() for key in dict.fromkeys(keys))
        return list(dict.fromkeys(row[0] for row in rows if row))

    def _under(self, head: str) -> Iterator[ListPage]:
        query = "select key, request, role, result, note from frontier where key = ? and head = ? and crawl = ?"
        keys = (head, *self._later.get(head, ()))
        rows = [row for key in keys for row in self._connection.execute(query, (key, head, self._crawl))]
        for key, request, role, result, note in sorted(rows, key=lambda row: row[3] == VisitResult.DUPLICATE):
            if result in READ and (saved := self._store.reading(key)):
                yield list_page(key, request_url(request), role, result, saved.reading)
            else:
                yield ListPage(
                    key, request_url(request), role, result, from_column(note) or Message("crawl.not_fetched")
                )


def _sort_out(pages: list[ListPage]) -> tuple[list[ListPage], list[ListPage]]:
    """The pages with records of their own, by number, and those that a pager led to in vain."""
    good: dict[str, ListPage] = {}
    broken = []
    for at, page in enumerate(pages):
        counts_alone = at == 0 and (page.stated_total or page.position)  # an empty first page may still state a total
        if (page.has_records or counts_alone) and (page.fingerprint or page.key) not in good:
            good[page.fingerprint or page.key] = page
        elif page.role == Role.PAGER:
            broken.append(page)
    return sorted(good.values(), key=lambda page: page.number), broken


def _missing_pages(good: list[ListPage], broken: list[ListPage], page_size: int | None) -> str:
    """Without a total, the pager itself says how far the list goes."""
    reached = max(good[0].number - 1 + len(good), good[-1].number)
    promised = max((page.position.highest_number for page in good if page.position), default=0)
    has_end = not all(page.has_next for page in good)
    if reached < promised and (broken or has_end):  # else the site file's limit or `links.ignore` ended it
        return Message("crawl.list_pages", pages=promised, read=len(good))
    if has_end or not broken:
        return ""
    if all(page.position and page.position.is_past_the_end for page in broken):
        return ""
    # Some pagers offer a next page for ever. A page that is not full, or is given again, then shows the end.
    if page_size is None:
        is_over = all(page.result in READ for page in broken)
    else:
        is_given_again = len(good) > 1 and any(page.fingerprint == good[-1].fingerprint for page in broken)
        is_over = is_given_again or good[-1].record_count < page_size
    return "" if is_over else Message("crawl.list_goes_on", page=reached)


def _moved_rows(good: list[ListPage]) -> str:
    """A row that ends one page and recurs on the next was pushed there by another, which may not have been read."""
    for before, after in pairwise(good):
        if before.has_rows and after.has_rows:
            last, first = before.identities[-1], after.identities[0]
            is_pinned = last == after.identities[-1] or first == before.identities[0]
            if not is_pinned and last in after.identities and first in before.identities:
                return Message("crawl.list_shifted", page=after.number)
    return ""


def _has_repeats(good: list[ListPage]) -> bool:
    return distinct_records(good) < sum(page.record_count for page in good)


def _cause(good: list[ListPage], broken: list[ListPage]) -> str:
    has_end = not all(page.has_next for page in good)
    if (has_end or not broken) and _has_repeats(good):
        return Message("crawl.came_twice")
    if not broken:
        return Message("crawl.pager_unfinished")
    page = broken[-1]
    if page.result not in READ:
        return Message("crawl.page_unread", url=page.url, cause=page.note)
    return Message("crawl.page_repeats" if page.has_records else "crawl.page_empty", url=page.url)


def _remembered_page_size(connection: sqlite3.Connection, head: str, good: list[ListPage]) -> int | None:
    """The records on a full page. One page cannot tell it, so it is kept from crawls that read several."""
    if len(good) > 1:
        size = min(page.record_count for page in good[:-1])
        connection.execute("insert or replace into page_sizes values (?, ?)", (head, size))
        return size
    row = connection.execute("select records from page_sizes where head = ?", (head,)).fetchone()
    return int(row[0]) if row else None
