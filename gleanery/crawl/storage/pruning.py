"""Dropping old bodies, so that disk use levels off."""

from dataclasses import dataclass

from gleanery.crawl.store import SnapshotStore

KEPT_CRAWLS = 1000  # polls add a summary each


@dataclass(frozen=True)
class PruneResult:
    bodies: int
    freed_bytes: int


def prune(store: SnapshotStore, before: float, includes_current: bool = False) -> PruneResult:
    """Drop the bodies last seen before that time: of replaced versions and vanished pages, and if asked of all.

    The list of versions and each page's last reading stay, so a walk still meets a pruned page.
    """
    execute = store.connection.execute
    size_before = _size(store)
    dropped = execute(
        """
        update versions set body = null
        where typeof(body) = 'blob' and coalesce(
            (select min(fetched_at) from versions as later where later.key = versions.key and later.id > versions.id),
            (select pages.fetched_at from pages where pages.key = versions.key and (? or not is_live))
        ) < ?
        """,
        (includes_current, before),
    ).rowcount
    execute(  # without a body, a 304 would be of no use
        "update pages set etag = '', last_modified = '' "
        "where (select typeof(body) from versions where id = version_id) = 'null' and etag || last_modified <> ''"
    )
    execute("delete from readings where key in (select key from pages where not is_live and fetched_at < ?)", (before,))
    execute("delete from page_facts where key not in (select key from readings)")
    execute("delete from crawls where number <= (select max(number) from crawls) - ?", (KEPT_CRAWLS,))
    store.commit()
    if dropped:
        execute("vacuum")
        execute("pragma wal_checkpoint(truncate)")
    return PruneResult(dropped, max(0, size_before - _size(store)))


def _size(store: SnapshotStore) -> int:
    query = "select page_count * page_size from pragma_page_count, pragma_page_size"
    return int(store.connection.execute(query).fetchone()[0])
