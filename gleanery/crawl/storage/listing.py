"""Listing a snapshot store's pages, versions and fetch log."""

from collections.abc import Iterator
from typing import Any

import orjson

from gleanery.crawl.store import SnapshotStore, instant
from gleanery.messages import from_column
from gleanery.text.credentials import masked

Row = dict[str, Any]


def saved_pages(store: SnapshotStore, url_part: str = "") -> Iterator[Row]:
    """Each page's latest version, in the order of saving. `analysis` is what the reader made of it."""
    rows = store.connection.execute(
        "select pages.key, pages.url, pages.fetched_at, changed_at, changes + 1, coalesce(kind, 'file'), is_live, "
        "typeof(body) = 'null' from versions join pages on version_id = id and pages.key = versions.key "
        "left join readings on readings.key = pages.key where instr(pages.url, ?) order by id",
        (url_part,),
    )
    for key, url, fetched_at, changed_at, versions, kind, is_live, is_pruned in rows:
        yield {
            "key": key,
            "url": masked(url),
            "fetched_at": instant(fetched_at).isoformat(timespec="seconds"),
            "changed_at": instant(changed_at).isoformat(timespec="seconds"),
            "versions": versions,
            "analysis": kind if is_live else "gone",
            "is_pruned": bool(is_pruned),
        }


def find_keys(store: SnapshotStore, prefix: str, limit: int) -> list[str]:
    query = "select key from pages where key >= ?1 and key < ?1 || 'g' order by key limit ?2"
    return [key for (key,) in store.connection.execute(query, (prefix, limit))]


def version_ids(store: SnapshotStore, key: str) -> list[int]:
    """Oldest first."""
    return [
        number for (number,) in store.connection.execute("select id from versions where key = ? order by id", (key,))
    ]


def fetch_log(store: SnapshotStore, result: str | None = None, limit: int = -1) -> Iterator[Row]:
    """The latest attempt at each request, newest crawl first."""
    rows = store.connection.execute(
        "select frontier.request, crawl, iif(is_kept and result = 'unchanged', 'kept', result) as outcome, note, "
        "role, depth, referer, redirects, pages.url from frontier "
        "left join pages using (key) left join versions on id = version_id "
        "where ?1 is null or outcome = ?1 order by frontier.rowid desc limit ?2",
        (result, limit),
    )
    for request, crawl, outcome, note, role, depth, referer, redirects, final_url in rows:
        key, url, *_ = orjson.loads(request)
        passed = orjson.loads(redirects or "[]")
        yield {
            "key": key,
            "url": masked(url),
            "crawl": crawl,
            "result": outcome or "queued",
            "note": masked(from_column(note)),
            "role": role,
            "depth": depth,
            "linked_from": masked(referer),
            "redirects": list(map(masked, [*passed[1:], final_url])) if passed else [],
        }
