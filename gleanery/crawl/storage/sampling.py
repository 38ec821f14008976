"""Cutting a copy of a snapshot store down to a sample that a walk from the start URLs still reaches."""

from collections import defaultdict
from typing import NamedTuple

from gleanery.crawl.reading import Role
from gleanery.crawl.store import SnapshotStore


class PageSample(NamedTuple):
    kept: int
    total: int


def keep_sample(store: SnapshotStore, key: str, size: int) -> PageSample | None:
    """Delete all but about `size` pages: the page `key`, those most like it, and the pages that lead to them.

    Pages are alike if they were reached in the same role at the same depth. Scripts, styles and images all stay.
    None if the store is no larger than that.
    """
    execute = store.connection.execute
    rows = execute(
        """
        select key, url, referer, role from pages join readings using (key) join frontier using (key) where is_live
        order by key <> ?1, (role, depth) is not (select role, depth from frontier where key = ?1), frontier.rowid""",
        (key,),
    ).fetchall()
    if len(rows) <= size:
        return None
    referers, at_url, parts = {}, defaultdict(list), defaultdict(list)
    for page, url, referer, role in rows:
        referers[page] = referer
        at_url[url].append(page)
        if role == Role.PART:
            parts[referer].append(page)
    kept: set[str] = set()
    urls = {page: url for page, url, *_ in rows}
    for wanted in referers:
        waiting = [wanted] if len(kept) < size else []
        while waiting:
            if (page := waiting.pop()) not in kept:
                kept.add(page)
                waiting += [*at_url.pop(referers[page], ()), *parts.pop(urls[page], ())]
    for table in ("pages", "readings", "page_facts"):
        store.connection.executemany(f"delete from {table} where key = ?", ((page,) for page in urls.keys() - kept))
    return PageSample(len(kept), len(rows)) if len(kept) < len(rows) else None
