"""Splitting a list that counts more records than its pager shows, by the site's own filters."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.run.frontier import Frontier, FrontierEntry
from gleanery.crawl.store import SnapshotStore

MAX_GROUPS = 3  # filters tried on one list; each costs about as many list pages as the list has


class _CappedList(NamedTuple):
    head: str
    total: int


def split_capped_lists(store: SnapshotStore, frontier: Frontier, crawl: int, scope: CrawlScope) -> bool:
    """Queue one more group of filters for each capped list that its parts do not yet add up to. False if none.

    Call it when the queue is empty, and again after each such round: a part that is capped too is split in turn.
    It decides from the fetch log alone, so a resumed crawl goes on where it was.
    """
    has_queued = False
    for head, total in _capped_lists(store, crawl):
        page, saved, entry = store.page(head), store.reading(head), frontier.entry(head)
        if page is None or saved is None or entry is None:
            continue
        filters = (link for link in saved.reading.links if link.role is Role.FILTER and scope.holds(link.request.url))
        for _, links in islice(groupby(filters, lambda link: link.table), MAX_GROUPS):
            group = list(links)
            sizes = [_size(store, crawl, link.request.key) for link in group]
            if None in sizes:
                frontier.add([_part(entry, page.url, link) for link in group])
                has_queued = True
            if None in sizes or sum(size for size in sizes if size and size < total) >= total:
                break
    return has_queued


def _capped_lists(store: SnapshotStore, crawl: int) -> Iterator[_CappedList]:
    """Lists whose total would not fit into their pages even if all were full.

    A list with a failed page is short for that reason. A part as large as its whole came from a filter that the site
    ignores, and splitting it again would never end.
    """
    rows = store.connection.execute(
        "with lists as ("
        "  select head, max(stated_total) as total from frontier where crawl = ?1 group by head"
        "  having total > max(record_count) * sum(record_count > 0 and result <> 'duplicate')"
        "  and not sum(result = 'failed')"
        ") select lists.head, total from lists join frontier as first on first.key = lists.head "
        "where first.role <> 'filter' or not exists ("
        "  select 1 from lists as whole join pages on pages.key = whole.head"
        "  where pages.url = first.referer and whole.head <> lists.head and whole.total = lists.total)",
        (crawl,),
    )
    return map(_CappedList._make, rows.fetchall())


def _size(store: SnapshotStore, crawl: int, key: str) -> int | None:
    """The records of the list that begins at `key`, or None if this crawl has not asked for it."""
    query = "select coalesce(stated_total, record_count) from frontier where key = ? and crawl = ?"
    row = store.connection.execute(query, (key, crawl)).fetchone()
    return row[0] if row else None


def _part(whole: FrontierEntry, url: str, link: Link) -> FrontierEntry:
    return FrontierEntry(link.request, Role.FILTER, whole.depth, False, False, whole.owner, link.request.key, url)
