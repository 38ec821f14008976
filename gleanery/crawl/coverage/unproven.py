"""The pages whose records a crawl cannot prove gone: those of short lists, dead pages, and what lies behind them."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from gleanery.crawl.coverage.accounts import ListAccount, request_url
from gleanery.crawl.reading import PageKind, Role
from gleanery.crawl.run.frontier import FILE_ROLE, READ, VisitResult
from gleanery.crawl.store import SnapshotStore
from gleanery.text.credentials import masked


class Cause(StrEnum):
    SHORT_LIST = "short_list"  # also a page that failed or was cut at a limit; the crawl's reasons name it
    DEAD_LIST = "dead_list"  # a dead page that a menu or a form still leads to
    DEAD_RECORD = "dead_record"  # a dead page that a row or a card still leads to


class Doubt(NamedTuple):
    cause: Cause
    origin: str
    """The address of the list or dead page that is to blame."""


def find_unproven(store: SnapshotStore, crawl: int, short: Iterable[ListAccount]) -> dict[str, Doubt]:
    """By page key. A page that this crawl read elsewhere speaks for itself, whatever list first led to it."""
    connection = store.connection
    origins = {key: account.url for account in short for key in account.keys}
    troubled = connection.execute(
        "select key, head, request, role, result from frontier join pages using (key) left join readings using (key) "
        f"where crawl = ? and role <> ? and (result not in {tuple(map(str, READ))} or omissions <> '')",
        (crawl, FILE_ROLE),
    )
    doubts = {key: Doubt(Cause.SHORT_LIST, url) for key, url in origins.items()}
    unread_heads = {}
    for key, head, request, role, result in troubled.fetchall():
        if result == VisitResult.DEAD and role != Role.PAGER:  # a pager's dead page is judged with its list
            doubts.setdefault(
                key, Doubt(Cause.DEAD_RECORD if role == Role.RECORD else Cause.DEAD_LIST, request_url(request))
            )
        elif result == VisitResult.FAILED or result in READ:
            unread_heads[head] = doubts.setdefault(key, Doubt(Cause.SHORT_LIST, request_url(request)))
    if unread_heads:  # a record may have moved from any page of the list to the unread one
        for key, head in connection.execute("select key, head from frontier where crawl = ?", (crawl,)):
            if head in unread_heads:
                doubts.setdefault(key, unread_heads[head])
    doubts = _replaced_files(store, crawl) | doubts
    return _with_pages_behind(connection, crawl, doubts) if doubts else doubts


def _replaced_files(store: SnapshotStore, crawl: int) -> dict[str, Doubt]:
    """The files that a page no longer links to, where a new one that could not be read may have taken their place."""
    unread = store.connection.execute(
        "select request, referer, is_attachment or (role = ? and kind = ? and omissions <> '') from frontier "
        "left join readings using (key) where crawl = ? and (result = ? or kind = ?)",
        (Role.RECORD, PageKind.UNREADABLE, crawl, VisitResult.FAILED, PageKind.UNREADABLE),
    )
    by_referer = {
        referer: Doubt(Cause.SHORT_LIST, request_url(request))
        for request, referer, is_file in unread.fetchall()
        if is_file
    }
    query = "select key, referer from frontier where crawl < ? and role in (?, ?)"
    earlier = store.connection.execute(query, (crawl, Role.RECORD, Role.SECTION)) if by_referer else ()
    return {key: by_referer[referer] for key, referer in earlier if referer in by_referer}


def _with_pages_behind(connection: sqlite3.Connection, crawl: int, doubts: dict[str, Doubt]) -> dict[str, Doubt]:
    """Add the pages that this crawl did not reach, and that an earlier one reached from a doubted page."""
    behind: dict[str, list[str]] = defaultdict(list)
    query = "select key, referer, head from frontier where crawl < ? and role <> ?"
    for key, referer, head in connection.execute(query, (crawl, FILE_ROLE)):
        behind[referer].append(key)
        if head != key:
            behind[head].append(key)
    stack = sorted(doubts, key=lambda key: doubts[key].cause is not Cause.DEAD_RECORD) if behind else []
    addresses = "select request, url from frontier left join pages using (key) where key = ?"
    while stack:
        key = stack.pop()
        request, url = connection.execute(addresses, (key,)).fetchone()
        for name in (key, request_url(request), url):
            for child in behind.pop(name, ()):
                if child not in doubts:
                    doubts[child] = doubts[key]
                    stack.append(child)
    return doubts


def pages_with_dead_links(connection: sqlite3.Connection) -> set[str]:
    """The addresses of pages with a record's link that is dead."""
    query = "select distinct referer from frontier where role = ? and result = ?"
    return {masked(referer) for (referer,) in connection.execute(query, (Role.RECORD, VisitResult.DEAD))}


def save_unproven(connection: sqlite3.Connection, doubts: Mapping[str, Doubt]) -> None:
    connection.execute("delete from unproven_pages")
    connection.executemany(
        "insert into unproven_pages values (?, ?, ?)", ((key, *each) for key, each in doubts.items())
    )


def load_unproven(connection: sqlite3.Connection) -> dict[str, Doubt]:
    rows = connection.execute("select key, cause, origin from unproven_pages")
    return {key: Doubt(Cause(cause), masked(origin)) for key, cause, origin in rows}
