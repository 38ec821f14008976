"""The reader for domains whose records are in tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lxml import etree

from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.endpoints import endpoint_links, endpoint_of
from gleanery.crawl.navigation.error_pages import FILLED_BY_SCRIPT, SHELL_ADVICE, verdict
from gleanery.crawl.navigation.link_settings import pinned_links
from gleanery.crawl.navigation.page_numbers import without_paging
from gleanery.crawl.navigation.search_forms import chosen_area
from gleanery.crawl.navigation.subrequests import fetched_links, redirect_links
from gleanery.crawl.reading import (
    NO_HINTS,
    Extraction,
    GroupHints,
    Link,
    NeededFiles,
    PageKind,
    Reading,
    Role,
    SavedFiles,
    Snapshot,
)
from gleanery.crawl.request import Request
from gleanery.crawl.rows import clock_columns
from gleanery.domain.columns.matcher import shared_matcher
from gleanery.images.ocr import has_ocr
from gleanery.images.shown_page import shown_page
from gleanery.messages import Message
from gleanery.omissions import report_omission
from gleanery.page.charset import decode
from gleanery.page.embedded import read_json
from gleanery.page.fingerprint import data_fingerprint
from gleanery.page.parse import Page, parse_page
from gleanery.page.structure import structure_of
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.attachment_links import attachment_links, picture_links
from gleanery.readers.tables.attachments import read_attachment
from gleanery.readers.tables.declared_tables import declared_requests
from gleanery.readers.tables.detail_page_cache import DetailPageCache
from gleanery.readers.tables.json_responses import address_links, as_answer, read_answer
from gleanery.readers.tables.link_chooser import ChosenLinks, LinkChooser
from gleanery.readers.tables.table_finder import TableFinder
from gleanery.storage.code_stamp import code_stamp
from gleanery.tables.documents import is_file
from gleanery.tables.model import WebTable
from gleanery.tables.unread_cells import report_unread_cells
from gleanery.templates.overrides import Overrides

_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[\w$.]+\s*\(\s*)?[\[{]")
_HAS_BARE_TABLE = etree.XPath("boolean(//table[@id][not(.//td)])")
_SAYS_EMPTY = re.compile(r"暂无|没有|无.{0,4}(?:数据|记录)|\bno (?:\w+ )?(?:data|records|results)", re.I)


class TableReader:
    """Reads a page's tables into `extraction["tables"]`; a record's link names its table and row there."""

    def __init__(self, project: Project, partition: Partition) -> None:
        self._site, domain = partition.site, project.domain_of(partition)
        self._starts = {Request(url).key: url for url in partition.start_urls}
        self._domain, self._scope = domain, CrawlScope(partition.start_urls, self._site.hosts)
        self._first_start = partition.start_urls[0]
        self._overrides = Overrides(project, partition)
        self._finder = TableFinder(domain, shared_matcher(domain, self._site.labels), self._overrides)
        self._chooser = LinkChooser(domain, self._site)
        self._detail_pages = DetailPageCache(self._finder)
        settings = self._site.model_dump(mode="json", include={"labels", "form", "endpoints", "timezone", "hosts"})
        versions = (code_stamp(__name__), domain.version, self._overrides.version, has_ocr())
        self.version = data_fingerprint(versions, settings, self._starts)

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        if is_file(snapshot.body):
            return read_attachment(snapshot, self._domain, self._finder)
        value = read_json(decode(snapshot.body, snapshot.content_type)[0]) if _JSON_START.match(snapshot.body) else None
        if value is not None:
            read_markup = partial(self._read_markup, files=files, hints=NO_HINTS)
            return read_answer(value, snapshot, self._site, self._first_start, read_markup)
        reading = self._read_markup(snapshot, files, hints)
        is_answer = self._site.endpoints and reading.shows_data
        return as_answer(reading, snapshot, self._site, self._first_start) if is_answer else reading

    def _read_markup(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints) -> Reading:
        is_start = snapshot.request.key in self._starts
        needed = NeededFiles(files)
        if not is_start and hints is NO_HINTS and (known := self._detail_pages.read(snapshot, needed.fetch)):
            tables, structure = known
            found = _extraction(tables), _fingerprint(tables, None, ())
            return Reading(PageKind.DETAIL, (), *found, needed.requests(), structure=structure)
        page = parse_page(snapshot.body, snapshot.url, snapshot.content_type)
        if not isinstance(page, Page):
            return Reading(PageKind.UNREADABLE, note=page.reason)
        clicker = Clicker(shown_page(page, needed.fetch), snapshot.request, files)
        analysed = self._finder.survey(clicker, is_start, hints.cards)
        reading = self._read(analysed)
        report_unread_cells(analysed.clicker.page, analysed.data)
        is_plain_detail = reading.kind is PageKind.DETAIL and not reading.links and not clicker.needed_files
        if self._overrides.is_empty and is_plain_detail and not is_start and hints is NO_HINTS:
            self._detail_pages.learn(analysed)
        return replace(reading, files=needed.requests(clicker.needed_files), structure=structure_of(page.source))

    def _read(self, analysed: AnalysedPage) -> Reading:
        clicker = analysed.clicker
        notice = None if analysed.data else verdict(clicker.page)
        if notice and notice.kind is not PageKind.SHELL:
            return notice  # it often sends the visitor on to the home page, which is not what was asked for
        given = [*self._endpoint_links(analysed), *self._pinned_links(analysed)]
        given += [] if analysed.data else redirect_links(clicker)
        choice = self._chooser.choose(analysed)
        fetched = [] if given or not analysed.is_waiting else fetched_links(clicker)
        pinned = {link.role for link in given} & {Role.RECORD, Role.PAGER}
        found = (*fetched, *choice.links, *address_links(analysed.tables, clicker.base))
        links = self._with_attachments(analysed, [*given, *(link for link in found if link.role not in pinned)])
        if (notice or fetched) and not given and not any(table.rows for table in analysed.tables):
            return Reading(PageKind.SHELL, links, note=_shell_advice(fetched))
        _note_area(analysed)
        return Reading(
            _kind(analysed, choice),
            links,
            _extraction([*analysed.tables, *choice.tables]),
            _fingerprint(analysed.tables, choice.stated_total, links),
            record_count=choice.record_count,
            stated_total=choice.stated_total,
            note=choice.note,
            pager=choice.pager,
            omissions=(FILLED_BY_SCRIPT,) if _awaits_script(analysed, links) else (),
        )

    def _with_attachments(self, analysed: AnalysedPage, links: list[Link]) -> tuple[Link, ...]:
        files = {link.request.key: link for link in attachment_links(analysed, links, self._site.links)}
        pictures = picture_links(analysed, [*links, *files.values()], self._site.links)
        files |= {link.request.key: link for link in pictures}
        for url in (link.request.url for link in files.values() if not self._scope.holds(link.request.url)):
            if not self._site.links.ignores(url, ""):
                report_omission(Message("reading.attachment_elsewhere", url=url))
        return (*(link for link in links if link.request.key not in files), *files.values())

    def _endpoint_links(self, analysed: AnalysedPage) -> list[Link]:
        clicker, base = analysed.clicker, self._first_start
        links = endpoint_links(self._site.endpoints, base, clicker.request.url, analysed.is_start, clicker.sent)
        declared = () if links else declared_requests(clicker)
        return links + [Link(one, Role.PART) for one in declared if not endpoint_of(one, self._site.endpoints, base)]

    def _pinned_links(self, analysed: AnalysedPage) -> list[Link]:
        pinned = self._overrides.links(analysed.clicker.page)
        if not pinned:
            return []
        rows = {one.element: (index, one.row) for index, table in enumerate(analysed.tables) for one in table.anchors}
        return list(pinned_links(analysed.clicker, pinned, rows))


def _awaits_script(analysed: AnalysedPage, links: Sequence[Link]) -> bool:
    """Whether the page has scripts and a table without rows, does not say that it has none, and leads to none."""
    root = analysed.clicker.page.root
    if not analysed.is_waiting or any(link.role in (Role.PART, Role.QUERY) for link in links):
        return False
    has_header = any(table.kind == "list" for table in analysed.data)
    if root.find(".//script") is None or not (has_header or _HAS_BARE_TABLE(root)):
        return False
    return not _SAYS_EMPTY.search("".join(str(text) for table in root.iter("table") for text in table.itertext()))


def _note_area(analysed: AnalysedPage) -> None:
    """A list that answers a query for one area seldom repeats the area in its rows, so it becomes their section."""
    if analysed.lists and not analysed.is_about_one_record and (area := chosen_area(analysed.clicker)):
        main = max(analysed.lists, key=lambda table: len(table.rows))
        main.sections = main.sections or [f"区域：{area}"] * len(main.rows)


def _extraction(tables: Sequence[WebTable]) -> Extraction:
    return {"tables": [table.to_stored() for table in tables]} if tables else {}


def _kind(analysed: AnalysedPage, choice: ChosenLinks) -> PageKind:
    if not analysed.data:
        return PageKind.OTHER
    is_list = any(table.kind != "detail" for table in analysed.data) or choice.tables
    return PageKind.LIST if is_list else PageKind.DETAIL


def _shell_advice(fetched: Sequence[Link]) -> str:
    asked = [f"{link.request.method} {link.request.url}" for link in fetched[:3]]
    return Message("reading.scripts_ask", advice=SHELL_ADVICE, requests=asked) if asked else SHELL_ADVICE


def _fingerprint(tables: Sequence[WebTable], total: int | None, links: Sequence[Link]) -> str:
    onward = [without_paging(link.request) for link in links if link.role in (Role.RECORD, Role.PART)]
    if not tables and not onward:
        return ""
    return data_fingerprint(total, [(one.labels, _steady_rows(one), one.legend_words) for one in tables], onward)


def _steady_rows(table: WebTable) -> list[list[str]]:
    """The rows without clocks and visit counters."""
    if not table.labels or not (clocks := clock_columns(tuple(table.labels))):
        return table.rows
    return [[cell for column, cell in enumerate(row) if column not in clocks] for row in table.rows]
