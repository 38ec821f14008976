"""Where a service's answer stands in its list, and the request for the next page."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from gleanery.crawl.navigation.endpoints import paging_value, sent_fields, with_paging_value
from gleanery.crawl.navigation.page_numbers import page_number, with_page_number
from gleanery.crawl.reading import PagerPosition, Snapshot
from gleanery.crawl.request import Request
from gleanery.messages import Message
from gleanery.page.links import resolve
from gleanery.project.navigation_settings import Endpoint, Paging

MAX_LEVELS = 6  # of objects around a count
ROUND_SIZE = 5  # a server that caps its pages does so at a multiple of this

TOTAL = re.compile(
    r"i?total_?(?:count|num|rows?|records?|elements|size|items|results)?|(?:record|row)s?_?(?:count|total)|count", re.I
)
_FILTERED_TOTAL = re.compile(r"records_?filtered|iTotalDisplayRecords", re.I)
_PAGES = re.compile(r"pages|(?:total|last|max|num)_?pages?(?:_?(?:count|num))?|pages?_?count", re.I)
_SIZE = re.compile(r"(?:page_?)?size|per_?page|limit|rows|length", re.I)
_HAS_MORE = re.compile(r"has_?(?:more|next(?:_?page)?)", re.I)
_NEXT = re.compile(r"(?:^|\.)next(?:_?page)?(?:_?(?:url|uri|link)|\.href)?$", re.I)
_ADDRESS = re.compile(r"https?://|[/?]|[\w./-]+\?")
_LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?(?:[\w-]+ )*next\b""", re.I)
_HEADER_PREFIX = re.compile(r"^x-(?:wp-|pagination-)?")


class ServicePage(NamedTuple):
    following: tuple[Request, ...]
    position: PagerPosition | None
    total: int | None
    note: str = ""
    """Why the pages that the service says it has cannot be asked for."""


class Envelope:
    """What an answer says beside its rows, in its body and its headers."""

    def __init__(self, value: Any, headers: Mapping[str, str]) -> None:
        self.headers, self.body = headers, dict(_outside_arrays(value, "", 0))
        self._named = [(path.rpartition(".")[2], inner) for path, inner in self.body.items()]
        self._named += [(_HEADER_PREFIX.sub("", name).replace("-", "_"), text) for name, text in headers.items()]

    def at(self, path: str) -> Any:
        return self.body.get(path, self.headers.get(path.lower()))

    def named(self, names: re.Pattern[str]) -> list[Any]:
        return [inner for name, inner in self._named if names.fullmatch(name)]

    def count(self, names: re.Pattern[str], path: str | None = None) -> int | None:
        texts = map(str, [self.at(path)] if path else self.named(names))
        return max((int(text) for text in texts if text.isdecimal() and len(text) < 10), default=None)

    def total(self, path: str | None) -> int | None:
        filtered = None if path else self.count(_FILTERED_TOTAL)
        return self.count(TOTAL, path) if filtered is None else filtered

    def next_address(self, path: str | None) -> str | None:
        if path:
            return str(self.at(path) or "") or None
        given = (text for key, text in self.body.items() if _NEXT.search(key) and isinstance(text, str))
        linked = _LINK_HEADER.search(self.headers.get("link", ""))
        return next(filter(_ADDRESS.match, given), linked[1] if linked else None)


def service_page(value: Any, snapshot: Snapshot, endpoint: Endpoint | None, count: int) -> ServicePage:
    """`value` is the answer's JSON, and `count` the number of its rows."""
    request, envelope = snapshot.request, Envelope(value, snapshot.headers)
    paging = endpoint.paging if endpoint else None
    total = envelope.total(endpoint.total if endpoint else None)
    total = None if total is not None and total < count else total  # a service that does not count says 0
    pages = envelope.count(_PAGES, paging.pages if paging else None)
    flags = envelope.named(_HAS_MORE)
    has_more = flags[0] if flags and isinstance(flags[0], bool) else None
    stated = _Stated(count, total, pages, has_more, _page_size(request, envelope))

    number, following = request.page or 1, list[Request]()
    if endpoint and paging and paging.cursor:
        cursor = envelope.at(paging.cursor)
        is_new = cursor not in (None, "", 0, -1, "0", "-1") and str(cursor) != paging_value(endpoint, request)
        if is_new and has_more is not False and (count or has_more or total is None):
            following = [replace(with_paging_value(endpoint, request, cursor), page=number + 1)]
    elif endpoint and paging and paging.counter:
        sent = paging_value(endpoint, request)
        current = int(sent) if sent.isdecimal() and len(sent) < 16 else paging.first
        number, values = (_by_offset if paging.step > 1 else _by_number)(paging, current, stated)
        following = [with_paging_value(endpoint, request, value) for value in values]
    elif (address := envelope.next_address(paging.next if paging else None)) and (
        url := resolve(snapshot.url, address)
    ):
        following = [replace(request, url=url, page=number + 1)] if url != request.url else []
    elif endpoint is None and not request.page and (asked := page_number(request)):
        number, values = _by_number(Paging(field="page", first=min(asked[1], 1)), asked[1], stated)
        following = [with_page_number(request, asked[0], value) for value in values]

    is_stuck = not following and total is None and (has_more or number < (pages or 0))
    # An empty last answer is how a service without counts says that the page before was its last.
    highest = max(pages or 0, number if count or following else number - 1)
    position = PagerPosition(number, bool(following or is_stuck), highest, pages, total)
    note = Message("crawl.more_pages") if is_stuck else ""
    return ServicePage(tuple(following), position, total, note)


class _Stated(NamedTuple):
    rows: int
    total: int | None
    pages: int | None
    has_more: bool | None
    size: int | None
    """The page size that the answer states, or else the one asked for. The server may keep to a smaller one."""

    @property
    def is_short(self) -> bool:
        """Whether the page has fewer rows than its size, and not because the server caps it."""
        return self.size is not None and self.rows < self.size and self.rows % ROUND_SIZE > 0


def _by_number(paging: Paging, current: int, stated: _Stated) -> tuple[int, list[int]]:
    """The page's number counted from 1, and the field's values for the pages to ask for next."""
    number, (count, total, pages, has_more, size) = current - paging.first + 1, stated
    if has_more is not None:
        goes_on = has_more
    elif pages and (number < pages or not count or not total or count % ROUND_SIZE or size in (None, count)):
        goes_on = number < pages  # else the pages may be counted by a size that the server does not keep to
    elif not count:
        goes_on = bool(total and size and number * size < total)
    elif total is None:
        goes_on = True
    elif stated.is_short and size and (number - 1) * size + count == total:
        goes_on = False
    else:  # no earlier page was shorter than this one; a total that equals one page's rows may count only that page
        goes_on = total == count or number * count < total
    # Without a size, an empty page could not tell that it is not the last, so this one leads past it.
    leads_past = not (size or pages or count % ROUND_SIZE) and (number + 1) * count < (total or 0)
    return number, [current + 1, current + 2][: 1 + leads_past] if goes_on else []


def _by_offset(paging: Paging, current: int, stated: _Stated) -> tuple[int, list[int]]:
    """As `_by_number`. The offset moves on by the rows that came, whatever was asked for."""
    count, total, pages, has_more, _ = stated
    before, step = current - paging.first, count or paging.step
    size = paging.step if count % ROUND_SIZE and before % paging.step == 0 else step
    number = -(-before // size) + 1
    if has_more is not None:
        goes_on = has_more
    elif total is None:
        goes_on = count > 0 or (number < (pages or 0) and before % step == 0)
    else:
        goes_on = before + step < total or (total == count > 0 and not stated._replace(size=paging.step).is_short)
    return number, [current + step] if goes_on else []


def _page_size(request: Request, envelope: Envelope) -> int | None:
    return envelope.count(_SIZE) or Envelope(sent_fields(request), {}).count(_SIZE)


def _outside_arrays(value: Any, prefix: str, level: int) -> Iterator[tuple[str, Any]]:
    for key, inner in value.items() if isinstance(value, dict) and level <= MAX_LEVELS else ():
        if isinstance(inner, dict):
            yield from _outside_arrays(inner, f"{prefix}{key}.", level + 1)
        elif not isinstance(inner, list):
            yield prefix + key, inner
