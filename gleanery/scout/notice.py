"""What a finished crawl leaves for the scout: pages that scripts fill, unknown codes, and a recipe that fails."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import orjson

from gleanery.crawl.chromium.click_paths import shape_name
from gleanery.crawl.navigation.endpoints import endpoint_of
from gleanery.crawl.navigation.error_pages import FILLED_BY_SCRIPT, SHELL_ADVICE
from gleanery.crawl.reading import PageKind, Role, Snapshot
from gleanery.crawl.recipe import Recipe
from gleanery.crawl.request import Request
from gleanery.crawl.run.frontier import FILE_ROLE, READ, VisitResult
from gleanery.crawl.store import SnapshotStore, stored_omissions
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.messages import from_column, has_key
from gleanery.page.charset import decode
from gleanery.page.embedded import read_json
from gleanery.readers.tables.json_words import UNKNOWN_CODE
from gleanery.scout.line_up import keys_in
from gleanery.tables.model import WebTable

MAX_SAMPLES = 3  # pages of one shape
MAX_ANSWERS = 500  # to look up, for one endpoint
_DATA = (PageKind.LIST, PageKind.DETAIL)
_EMPTY_CONTAINER = re.compile(rb"<(div|ul|ol|section|main)\b[^<>]*\bid=[^<>]*>\s*</\1>", re.IGNORECASE)
_VISITS = (
    "select request, role, result, note, kind, coalesce(omissions, ''), record_count "
    "from frontier left join readings using (key) "
    "where crawl = ? and role <> ? and result not in ('', 'skipped', 'cut') order by frontier.key"
)
_HAS_DATA = "select 1 from frontier join readings using (key) where crawl = ? and kind in (?, ?) limit 1"
_HAS_SUSPECTS = (
    "select 1 from frontier join readings using (key) where crawl = ? and (not ? or result = 'failed' "
    "or kind = 'shell' or omissions <> '' or (kind = 'other' and role in ('record', 'section'))) limit 1"
)


@dataclass
class Needs:
    pages: dict[str, list[str]] = field(default_factory=dict)
    """By address shape, a few pages to look at."""
    hunches: set[str] = field(default_factory=set)
    """Those of the shapes that merely gave no data. Nothing says that a script would show any."""
    sections: set[str] = field(default_factory=set)
    """Those of the shapes that are a site's categories or tabs. Until they are read, the crawl is incomplete."""
    plain: set[str] = field(default_factory=set)
    """Shapes whose empty tables are just empty, since their other pages come with rows."""
    misfits: list[str] = field(default_factory=list)
    """Endpoints of which no answer could be read."""
    look_ups: dict[str, list[Snapshot]] = field(default_factory=dict)
    """By endpoint, answers with codes or keys that the scout has not seen."""

    @property
    def wants_browser(self) -> bool:
        return bool(self.pages or self.misfits or self.look_ups)


class _Visit(NamedTuple):
    request: Request
    role: str
    result: str
    note: str
    kind: str | None
    omissions: tuple[str, ...]
    record_count: int


def find_needs(store: SnapshotStore, crawl: int, recipe: Recipe, base: str, matcher: TableMatcher | None) -> Needs:
    """`matcher` is None in a domain that reads no tables."""
    needs, execute = Needs(), store.connection.execute
    has_data = execute(_HAS_DATA, (crawl, *_DATA)).fetchone() is not None
    if not recipe.endpoints and not execute(_HAS_SUSPECTS, (crawl, has_data)).fetchone():
        return needs
    by_endpoint, by_shape = defaultdict[str, list[_Visit]](list), defaultdict[str, list[_Visit]](list)
    for stored, role, result, note, kind, omissions, count in execute(_VISITS, (crawl, FILE_ROLE)):
        request = Request.from_stored(orjson.loads(stored))
        visit = _Visit(request, role, result, from_column(note), kind, stored_omissions(omissions), count)
        if name := endpoint_of(visit.request, recipe.endpoints, base):
            by_endpoint[name].append(visit)
        elif visit.request.method == "GET":
            by_shape[shape_name(visit.request.url)].append(visit)
    for name, visits in by_endpoint.items():
        if all(visit.result not in READ or visit.kind == PageKind.UNREADABLE for visit in visits):
            needs.misfits.append(name)
        elif answers := list(islice(_with_news(store, visits, recipe.routes[name].keys), MAX_ANSWERS)):
            needs.look_ups[name] = answers
    for shape, visits in by_shape.items():
        if shape not in (*recipe.rendered, *recipe.plain, *recipe.looked_at):
            _judge_shape(store, needs, shape, visits, has_data, matcher)
    return needs


def _with_news(store: SnapshotStore, visits: Iterable[_Visit], known_keys: Collection[str]) -> Iterator[Snapshot]:
    """The answers that hold a code without a word, or a key that the scout has not seen."""
    for visit in visits:
        has_code = has_key(visit.omissions, UNKNOWN_CODE)
        saved = store.snapshot(visit.request.key) if has_code or visit.result == VisitResult.CHANGED else None
        if saved and (has_code or keys_in(read_json(decode(saved.body, saved.content_type)[0])) - set(known_keys)):
            yield saved


def _judge_shape(
    store: SnapshotStore, needs: Needs, shape: str, visits: list[_Visit], has_data: bool, matcher: TableMatcher | None
) -> None:
    read = [visit for visit in visits if visit.result in READ]
    rebuilt = [one for one in visits if one.result == VisitResult.FAILED and has_key(one.note, SHELL_ADVICE.key)]
    shells = [one for one in read if one.kind == PageKind.SHELL and (one.role != Role.EXPLORE or not has_data)]
    empty = [one for one in read if has_key(one.omissions, FILLED_BY_SCRIPT.key)]
    blank = [one for one in read if one.role == Role.RECORD or (one.role == Role.START and not has_data)]
    if not blank and (not has_data or (matcher is None and len(read) > 1)):  # categories that are a frame and a script
        frames = [one for one in read if one.kind == PageKind.OTHER and (one.role == Role.SECTION or not has_data)]
        blank = [one for one in frames[:MAX_SAMPLES] if _has_empty_container(store, one.request)]
    if rebuilt:
        needs.pages[shape] = [visit.request.url for visit in rebuilt[:MAX_SAMPLES]]
    elif empty and not shells and any(visit.record_count for visit in read):
        needs.plain.add(shape)
    elif suspects := shells + empty or (blank if all(visit.kind == PageKind.OTHER for visit in read) else []):
        is_sure, requests = bool(shells or empty), _spread([visit.request for visit in suspects])
        if waiting := [request.url for request in requests if _is_waiting(store, request, matcher, is_sure)]:
            needs.pages[shape] = waiting
            needs.hunches |= set() if is_sure else {shape}
            needs.sections |= {shape for one in shells if one.role == Role.SECTION}


def _has_empty_container(store: SnapshotStore, request: Request) -> bool:
    snapshot = store.snapshot(request.key)
    return snapshot is not None and _EMPTY_CONTAINER.search(snapshot.body) is not None


def _spread(requests: list[Request]) -> list[Request]:
    return requests[:: max(1, len(requests) // MAX_SAMPLES)][:MAX_SAMPLES]


def _is_waiting(store: SnapshotStore, request: Request, matcher: TableMatcher | None, is_sure: bool) -> bool:
    """Whether the page has scripts, and leads to no data by the requests that could be read from its source."""
    snapshot, saved = store.snapshot(request.key), store.reading(request.key)
    if snapshot is None or saved is None or b"<script" not in snapshot.body.lower():
        return False
    for link in saved.reading.links:
        part = store.reading(link.request.key) if link.role in (Role.PART, Role.QUERY) else None
        if part and part.reading.shows_data:
            tables = map(WebTable.from_stored, part.reading.extraction.get("tables", ()))
            if not is_sure or matcher is None or any(matcher.match(table).entity for table in tables):
                return False
    return True
