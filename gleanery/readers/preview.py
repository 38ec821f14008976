"""A look at a site before it is crawled: its start page and a few below it, read as the crawl would read them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from gleanery.crawl.http.scope import may_lead_to, split_url
from gleanery.crawl.reading import Link, PageKind, Reader, Reading, Role, Snapshot, Visit
from gleanery.crawl.recipe import Recipe
from gleanery.crawl.request import Request
from gleanery.crawl.rereading import read_safely
from gleanery.crawl.standalone_fetch import NotFetched, open_session
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.domain.records.assembly import Assembler
from gleanery.domain.records.pages import table_pages
from gleanery.errors import GleaneryError
from gleanery.messages import Message, clauses
from gleanery.page.addresses import url_shape
from gleanery.page.stylesheets import MAX_STYLESHEETS
from gleanery.project.decisions import load_decisions
from gleanery.project.domain import Domain
from gleanery.project.domain_files import load_domain
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.site import ALL_CITIES, Site
from gleanery.project.site_files import planned_site, site_name_for, site_path
from gleanery.project.site_secrets import address_variables
from gleanery.readers.articles.saved_articles import SHELL_KINDS
from gleanery.readers.factory import reader_for
from gleanery.tables.model import WebTable

MAX_PAGES = 10  # enough to get from a home page through a query, a project and a building to a unit
MAX_FILES = 8 + MAX_STYLESHEETS
MAX_TRIES = 3  # links of one kind, while they are dead or lead to no data
SAMPLE_ROWS = 3
DELAY_S = 0.25  # a person is waiting, and it is a handful of requests


@dataclass(frozen=True)
class TablePreview:
    kind: str
    name: str | None
    entity: str | None
    row_count: int
    labels: Sequence[str]
    attributes: Sequence[str | None]
    """For each column, the attribute that it fills."""
    unknown_labels: Sequence[str]
    sample: Sequence[Sequence[str]]


@dataclass(frozen=True)
class PagePreview:
    url: str
    link: Link
    """What led here."""
    depth: int
    kind: PageKind
    note: str = ""
    tables: Sequence[TablePreview] = ()
    records: Sequence[Mapping[str, object]] = ()
    """The page's offer or article, in domains that do not read tables."""
    stated_total: int | None = None
    pager: Link | None = None
    links: Sequence[Link] = ()
    """All that the crawl would follow from here, the pager aside."""
    list_pages: int | None = 1
    """How many pages its list has. None if it has a pager and does not say."""
    gives_records: bool = False
    """A crawl would publish a record from this page. A list that only leads on gives none."""


@dataclass(frozen=True)
class Preview:
    site: Site
    """As its file would be."""
    city: str
    is_new: bool
    pages: Sequence[PagePreview]
    hosts: Sequence[str] = ()
    """Hosts that the start URL redirects to or, if it is a feed, has its entries on. The site file needs them."""
    other_hosts: Sequence[str] = ()
    """Hosts that hold records or frames, and that the crawl will leave alone unless the file names them."""
    recipe: Recipe = field(default_factory=Recipe)
    notes: Sequence[str] = ()
    """What the scout has to say."""

    @property
    def entities(self) -> list[str]:
        return list(dict.fromkeys(table.entity for page in self.pages for table in page.tables if table.entity))

    @property
    def unknown_labels(self) -> list[str]:
        tables = (table for page in self.pages for table in page.tables if table.entity)
        return list(dict.fromkeys(label for table in tables for label in table.unknown_labels))

    @property
    def has_data(self) -> bool:
        """A page that was read gives a record, so a crawl would too."""
        return any(page.gives_records for page in self.pages)


def planned_project(root: Path, url: str, domain: str, city: str | None, name: str | None) -> tuple[Project, Partition]:
    """A project of this one site as its file would be, and the partition that `url` starts."""
    name = name or site_name_for(root, url.strip(), domain)
    site, decisions = planned_site(root, name, url.strip(), domain, city), load_decisions(root)
    project = Project(root, {name: site}, {domain: load_domain(domain, root, decisions)}, decisions)
    return project, Partition(city or ALL_CITIES, site, project.data / "sites" / (city or ALL_CITIES) / name)


def preview_site(
    root: Path, url: str, domain: str, city: str | None = None, name: str | None = None, recipe: Recipe | None = None
) -> Preview:
    """Nothing is written. Raises InputError for a mistaken argument, and GleaneryError if `url` cannot be fetched."""
    project, partition = planned_project(root, url, domain, city, name)
    url, site, recipe = url.strip(), partition.site, recipe or Recipe()
    is_new = not site_path(root, site.name).exists()
    settings = site.crawl.model_copy(update={"retries": 1, "delay_s": DELAY_S if is_new else site.crawl.delay_s})
    session = partial(open_session, url, settings, variables=address_variables(site, [url]), rendered=recipe.rendered)
    with ExitStack() as stack:
        fetch = stack.enter_context(session(site.hosts))
        matcher, reader = TableMatcher(project.domains[domain], site.labels), reader_for(project, partition, recipe)
        start = fetch(Request(url))
        hosts = {urlsplit(url).netloc, urlsplit(start.url).netloc, *site.hosts}
        if entry_hosts := _entry_hosts(start, reader) - hosts:
            hosts |= entry_hosts
            fetch = stack.enter_context(session(sorted(hosts)))
        tour = _Tour(fetch, reader, project.domains[domain], matcher, hosts)
        pages = list(tour.visit(start, Link(start.request, Role.START), 0, None, is_exploring=True))
    if tour.domain.reader == "tables":
        pages = _with_assembled_records(pages, tour, partition)
    redirected = sorted(hosts - {urlsplit(url).netloc, *site.hosts})
    return Preview(site, partition.city, is_new, pages, redirected, sorted(tour.other_hosts), recipe)


def _with_assembled_records(pages: list[PagePreview], tour: "_Tour", partition: Partition) -> list[PagePreview]:
    """Make records of the tables as a crawl does. A row gives none if it lacks its key, or a parent that it needs."""
    stored = list(table_pages(tour.visits))
    assembler = Assembler(tour.domain, partition, lambda *_: None, lambda _: None)
    assembler.survey(lambda only_index: [page for page in stored if page.is_index or not only_index])
    fruitful = {sighting.snapshot for sighting in assembler.sightings(stored)}
    pages = [replace(page, gives_records=page.link.request.key in fruitful) for page in pages]
    if fruitful:
        return pages
    return [
        replace(page, note=page.note or Message("reading.no_records")) if any(t.entity for t in page.tables) else page
        for page in pages
    ]


def _entry_hosts(start: Snapshot, reader: Reader) -> set[str]:
    """The hosts of a feed's or sitemap's articles, as far as a server may send us there. A web page has none."""
    reading, source = read_safely(reader, start, lambda _: None), split_url(start.url)
    if "leads" not in reading.extraction or reading.structure or source is None:
        return set()
    targets = (split_url(link.request.url) for link in reading.links if link.role is Role.RECORD)
    return {target[0].authority for target in targets if target and may_lead_to(source[0], target[0])}


def _list_pages(reading: Reading) -> int | None:
    if reading.stated_total and reading.record_count:
        return -(-reading.stated_total // reading.record_count)
    return reading.pager.stated_pages if reading.pager else None


@dataclass
class _Tour:
    """Depth first, through one link of each kind."""

    fetch: Callable[[Request], Snapshot]
    reader: Reader
    domain: Domain
    matcher: TableMatcher
    hosts: set[str]
    other_hosts: set[str] = field(default_factory=set)
    asked: set[str] = field(default_factory=set)
    files: dict[str, Snapshot | None] = field(default_factory=dict)
    tries: Counter[object] = field(default_factory=Counter)
    feed_entries: set[str] = field(default_factory=set)
    visits: list[Visit] = field(default_factory=list)
    has_found_data: bool = False

    def visit(
        self, snapshot: Snapshot, link: Link, depth: int, context: str | None, is_exploring: bool
    ) -> Iterator[PagePreview]:
        self.asked.add(snapshot.request.key)
        reading = self._read(snapshot)
        times = (snapshot.fetched_at, snapshot.changed_at)
        self.visits.append(Visit(link.request.key, snapshot.url, link, depth, reading, snapshot.body_hash, *times))
        self.has_found_data |= reading.shows_data
        is_exploring = is_exploring and not reading.shows_data
        links = [one for one in reading.links if (is_exploring or one.role is not Role.EXPLORE) and self._is_ours(one)]
        tables = [self._table(WebTable.from_stored(one), context) for one in reading.extraction.get("tables", ())]
        pager = next((one for one in links if one.role is Role.PAGER), None)
        onward = [one for one in links if one.role is not Role.PAGER]
        records = [record] if (record := page_record(reading, self.domain)) else []
        facts = (
            reading.kind,
            reading.note or clauses(reading.omissions),
            tables,
            records,
            reading.stated_total,
            pager,
            onward,
        )
        is_feed_entry = reading.kind in SHELL_KINDS and snapshot.request.key in self.feed_entries
        self.feed_entries.update(reading.extraction.get("entries", ()))
        has_records = bool(records) or len(reading.extraction.get("rows", ())) > 1
        gives_records = (reading.shows_data and has_records) or is_feed_entry
        list_pages = _list_pages(reading) if pager else 1
        yield PagePreview(snapshot.url, link, depth, *facts, list_pages=list_pages, gives_records=gives_records)
        for one in sorted(onward, key=lambda one: list(Role).index(one.role)):
            entity = tables[one.table].entity if one.table is not None and one.table < len(tables) else context
            is_alike = one.role in (Role.RECORD, Role.QUERY) or self.has_found_data
            kind = (one.role, entity, url_shape(one.request.url) if is_alike else one.request.key)
            if self.tries[kind] >= MAX_TRIES or not self._is_worth_a_look(one, reading):
                continue
            self.tries[kind] += MAX_TRIES  # nor is this kind followed from the pages below
            below = list(self._follow(one, depth + 1, entity, is_exploring))
            if not any(page.tables or page.records or page.links for page in below):
                self.tries[kind] -= MAX_TRIES - 1
            yield from below

    def _is_worth_a_look(self, link: Link, reading: Reading) -> bool:
        is_more_of_the_same = link.role is Role.EXPLORE or (link.role is Role.QUERY and reading.record_count > 0)
        is_new = link.request.key not in self.asked and not (self.has_found_data and is_more_of_the_same)
        return is_new and len(self.asked) < MAX_PAGES

    def _follow(self, link: Link, depth: int, context: str | None, is_exploring: bool) -> Iterator[PagePreview]:
        try:
            snapshot = self.fetch(link.request)
        except GleaneryError as error:
            self.asked.add(link.request.key)
            note = error.cause if isinstance(error, NotFetched) else str(error)
            yield PagePreview(link.request.url, link, depth, PageKind.DEAD, note)
        else:
            yield from self.visit(snapshot, link, depth, context, is_exploring)

    def _read(self, snapshot: Snapshot) -> Reading:
        return read_safely(self.reader, snapshot, self._file)

    def _file(self, request: Request) -> Snapshot | None:
        if request.key not in self.files and len(self.files) < MAX_FILES:
            try:
                self.files[request.key] = self.fetch(request)
            except GleaneryError:
                self.files[request.key] = None
        return self.files.get(request.key)

    def _is_ours(self, link: Link) -> bool:
        host = urlsplit(link.request.url).netloc
        if host not in self.hosts and link.role in (Role.RECORD, Role.PART, Role.QUERY, Role.SECTION):
            self.other_hosts.add(host)
        return host in self.hosts

    def _table(self, table: WebTable, context: str | None) -> TablePreview:
        match = self.matcher.match(table, context)
        columns = match.columns
        unknown = [one.label for one in columns if one.label and one.attribute is None and not one.is_ignored]
        labels, attributes = [one.label for one in columns], [one.attribute for one in columns]
        sample = table.rows[:SAMPLE_ROWS]
        return TablePreview(table.kind, table.name, match.entity, len(table.rows), labels, attributes, unknown, sample)


def page_record(reading: Reading, domain: Domain) -> dict[str, str]:
    """The plain attributes of the page's offer or article, without the reader's workings."""
    for name, stored in (("offer", reading.extraction.get("offer")), ("article", reading.extraction.get("article"))):
        if stored and name in domain.entities:
            return {key: stored[key] for key in domain.entities[name].attributes if isinstance(stored.get(key), str)}
    return {}
