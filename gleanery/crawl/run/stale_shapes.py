"""Giving up on a shape of address whose pages keep showing only records that the crawl has met."""

from collections import Counter
from collections.abc import Sequence

from gleanery.crawl.reading import PageKind, Reading, Role
from gleanery.crawl.request import Request
from gleanery.crawl.run.frontier import Frontier, FrontierEntry
from gleanery.messages import Message
from gleanery.page.addresses import split_query, url_shape, without_parameters

MAX_STALE_VIEWS = 4  # in a row, of a shape that only adds a condition to a list that was read
MAX_STALE_LISTS = 200  # in a row, of any other shape. Each may hold a record of its own, so the crawl is incomplete
SAMPLE_EVERY = 5  # of the pages that are left out, one in so many is asked for all the same

UNREAD_LISTS = "crawl.stale_lists"
UNREAD_VIEWS = "crawl.stale_views"
"""The keys of the notes on the pages that are left out."""

_OPTIONAL = (Role.SECTION, Role.EXPLORE)


class StaleShapes:
    """Counts, for each address shape, the lists in a row that led to no new record.

    One new record on a sampled page brings back all the pages of its shape. Records, pagers, queries and the parts of
    a capped list are never left out.
    """

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._stale: Counter[str] = Counter()
        self._passed: Counter[str] = Counter()

    def why_cut(self, entry: FrontierEntry) -> str:
        if entry.role not in _OPTIONAL or (stale := self._stale[shape := _shape(entry)]) < MAX_STALE_VIEWS:
            return ""
        is_view = self._narrows_a_list(entry.request.url)
        if stale < MAX_STALE_LISTS and not is_view:
            return ""
        self._passed[shape] += 1
        return (
            Message(UNREAD_VIEWS if is_view else UNREAD_LISTS, shape=shape)
            if self._passed[shape] % SAMPLE_EVERY
            else ""
        )

    def note(self, entry: FrontierEntry, reading: Reading, onward: Sequence[FrontierEntry], is_duplicate: bool) -> None:
        """Count a page before its links are queued. A pager's later pages can only speak for their first."""
        first = self._frontier.entry(entry.head) if entry.role == Role.PAGER else entry
        if first is None or first.role not in _OPTIONAL or not reading.shows_data:
            return
        shape, records = _shape(first), [one.request.key for one in onward if one.role == Role.RECORD]
        has_only_links = reading.kind is PageKind.LIST and len(records) >= max(1, reading.record_count)
        if is_duplicate or (has_only_links and "rows" not in reading.extraction and self._frontier.has_met(records)):
            self._stale[shape] += first is entry
        else:
            self._stale.pop(shape, None)
            if self._passed.pop(shape, None):
                for kind in (UNREAD_VIEWS, UNREAD_LISTS):
                    self._frontier.requeue_cut(Message(kind, shape=shape))

    def _narrows_a_list(self, url: str) -> bool:
        """Whether the address is one that was read, with a parameter more. A front page is no such list."""
        wider = (without_parameters(url, pair.__eq__) for pair in split_query(url)[1])
        return any("?" in one and self._frontier.has_met([Request(one).key]) for one in wider)


def _shape(entry: FrontierEntry) -> str:
    _, path, parameters = url_shape(entry.request.url)
    return f"{path}?{'&'.join(parameters)}".removesuffix("?")
