"""What passes between the crawl and a domain's reader."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypedDict

from gleanery.crawl.request import Request
from gleanery.messages import Message


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One saved response. `url` is where the request ended, after redirects."""

    key: str
    request: Request
    url: str
    status: int
    content_type: str
    body: bytes
    body_hash: str
    fetched_at: datetime
    changed_at: datetime
    headers: Mapping[str, str] = field(default_factory=dict)
    """Of a JSON answer, the headers that count or page its rows, by their names in lower case."""


NO_GRID = Message("crawl.no_grid")  # in the note on a picture or scan, which is a fault only if it was called a list
MAINTENANCE = Message("crawl.maintenance")
"""In the note of a blocked page that turns everyone away for a time, and not crawlers alone."""


class Role(StrEnum):
    """Why a link is followed."""

    START = "start"
    RECORD = "record"  # from a row, to the page that describes it; to a product or an article
    PAGER = "pager"  # more of the same list, at no cost in depth
    QUERY = "query"  # a search form, submitted with one option of its selector
    FILTER = "filter"  # a share of a list, such as one district's; fetched only if the list's pager cannot show it all
    PART = "part"  # more of the same page, at no cost in depth: a frame, a redirect, an article's next page
    SECTION = "section"  # a tab, category or feed whose text promises the domain's data
    EXPLORE = "explore"  # a guess, followed only while no page on the way here has shown data


@dataclass(frozen=True, slots=True)
class Link:
    """A request to follow. A record's link names its table and row, never their values.

    A filter's `table` numbers its group, such as the districts or the price bands. Each group divides the whole list,
    so a list that was split is whole when the distinct records of it and its filters' lists reach its total.
    """

    request: Request
    role: Role
    text: str = ""
    table: int | None = None
    row: int | None = None
    is_file: bool = False
    """To an attachment or a picture, whose refusal says nothing about the site's pages."""


class PageKind(StrEnum):
    LIST = "list"  # shows or links to many records; polling watches these
    DETAIL = "detail"  # describes one record, product or article
    OTHER = "other"  # no data
    DEAD = "dead"  # an error page sent as 200
    BLOCKED = "blocked"  # a captcha, login wall or block page
    SHELL = "shell"  # empty until its scripts run
    UNREADABLE = "unreadable"


class PagerPosition(NamedTuple):
    """What a list's page says about the whole list. A list without a pager is page 1 of 1."""

    number: int
    has_next: bool
    """Also where the next page is not followed, because the site file sets a limit or the pager was not understood."""
    highest_number: int
    """The highest page number that this one shows. A mere “next” promises none, and a window hides later ones."""
    stated_pages: int | None = None
    stated_records: int | None = None

    @property
    def is_past_the_end(self) -> bool:
        """A service's empty answer, which says that the page before it was the last."""
        return self.highest_number < self.number and not self.has_next


class Extraction(TypedDict, total=False):
    """What a reader found on a page, as the JSON of each model's `to_stored`."""

    tables: list[dict[str, Any]]
    offer: dict[str, Any]
    candidate: dict[str, Any]
    """The offer of a page with too few signs of a product, which counts if a card leads to it."""
    cards: dict[str, dict[str, Any]]
    """The offers on a list's cards, by the key of the request that each leads to."""
    rows: list[dict[str, Any]]
    """Offers that link to no page of their own."""
    article: dict[str, Any]
    part: dict[str, Any]
    """A later page of an article."""
    leads: list[list[str]]
    """For each article that a list or feed says more about: its request key, section and time of publication."""
    entries: dict[str, dict[str, Any]]
    """The articles that a feed carries, by their pages' request keys, for pages that turn out to be shells."""
    whole_entries: list[str]
    """The keys of those whose text the feed calls their content, and not a summary."""


@dataclass(frozen=True, slots=True)
class Reading:
    """A reader's answer for one snapshot. It is cached, so it depends on nothing but the snapshot and its files."""

    kind: PageKind
    links: tuple[Link, ...] = ()
    extraction: Extraction = field(default_factory=lambda: Extraction())
    fingerprint: str = ""
    """A hash of the data and record links alone, blind to view state and clocks. Empty if the page has neither."""
    files: tuple[Request, ...] = ()
    """Stylesheets, scripts and images that a value depends on. If one was not saved yet, the page is read again."""
    record_count: int = 0
    """Rows of the page's main list, which add up over its pager to `stated_total`."""
    stated_total: int | None = None
    """The stated number of records, where the reader is sure that it counts this list. The crawl is held to it."""
    note: str = ""
    """For a person: why the page is unreadable or blocked, or what to turn on. On a list, it says why its other
    pages cannot be reached, and makes the crawl incomplete."""
    is_settled: bool = False
    """The page is not expected to change, as with an article, so polls leave it to the full recrawl."""
    pager: PagerPosition | None = None
    """Set by every reader on a page that shows a list."""
    omissions: tuple[str, ...] = ()
    """What was cut at a limit or could not be read; see `gleanery.omissions`. It leaves the page's list incomplete."""
    structure: bytes = field(default=b"", compare=False)
    """From `page.structure.structure_of`. The site model ignores a page without one. This and the next two fields are
    stored for the model alone, and are empty in a reading that comes from the store."""
    sure_fields: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The texts of the fields that the reader is sure of, as the page shows them. They teach its group their places."""
    doubts: tuple[str, ...] = field(default=(), compare=False)
    """The fields that the reader missed or is unsure of. If its group knows their places, the page is read again."""

    @property
    def shows_data(self) -> bool:
        return self.kind is PageKind.LIST or self.kind is PageKind.DETAIL


SavedFiles = Callable[[Request], Snapshot | None]

# A stylesheet's address may carry the time or a random number, and so be new on every page.
_CACHE_BUSTER = re.compile(r"(?<=\.css)\?(?:\w+=)?(?:0\.)?\d{10,}$")


class NeededFiles:
    """Gives a reader the content of saved files by address, and notes each one for `Reading.files`."""

    def __init__(self, files: SavedFiles) -> None:
        self._files = files
        self._requests: dict[str, Request] = {}

    def fetch(self, url: str) -> bytes | None:
        request = _file_request(url)
        if _CACHE_BUSTER.search(url) and self._files(request) is None:
            request = _file_request(url.partition("?")[0])
        self._requests[request.key] = request
        return saved.body if (saved := self._files(request)) and saved.status == 200 else None

    def requests(self, others: Iterable[Request] = ()) -> tuple[Request, ...]:
        return tuple((self._requests | {request.key: request for request in others}).values())


_file_request = lru_cache(maxsize=256)(Request)  # every page of a site asks for the same few


class SampleCards(NamedTuple):
    """A few cards of a list, as a page with several shows them."""

    pattern: str
    """As `WebTable.pattern`."""
    markup: str


@dataclass(frozen=True, slots=True)
class GroupHints:
    """What a page's group knows, for its second reading. The reader may refuse a hint that the page disproves."""

    kind: PageKind | None = None
    """`LIST` or `DETAIL`, if the first reading took the page for something else than its sure siblings are."""
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What this page shows in the places where its siblings have their `Reading.sure_fields`."""
    cards: SampleCards | None = None
    """For a page that has the markup of its siblings' list of cards, but showed no such list."""
    kind_by_address: PageKind | None = None
    """For a page that only a menu leads to: `DETAIL` if it has the address and markup of the site's records, and
    `OTHER` if it took itself for one although they have other addresses."""


NO_HINTS = GroupHints()


class Reader(Protocol):
    """Turns a site's snapshots into readings, without touching the network."""

    @property
    def version(self) -> str:
        """Changes with the extractor, the site's overrides and the domain, and so expires cached readings."""

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        """A page is first read without hints. Only one whose reading has a `structure` is ever given any."""


@dataclass(frozen=True, slots=True)
class Visit:
    """A saved page, met on a depth-first walk from the start URLs.

    `depth` is its place on the walk's stack: its parent is the latest visit with `depth - 1`. A pager's pages all
    come at the depth of their first page, with the `link` that led to that one.
    """

    key: str
    url: str
    link: Link
    depth: int
    reading: Reading
    body_hash: str
    fetched_at: datetime
    changed_at: datetime
    is_repeat: bool = False
    """Another record links to this page too, and the page's links are walked under that one."""
