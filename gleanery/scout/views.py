"""Opening a page and taking a path of clicks in it, within the scout's limits."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from gleanery.crawl.browser import Browser
from gleanery.crawl.change import snapshot_of
from gleanery.crawl.chromium.controls import Control
from gleanery.crawl.chromium.screen import ScreenTable
from gleanery.crawl.chromium.tab import Exchange, Intercept, Tab
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import Response, status_note
from gleanery.crawl.navigation.error_pages import verdict
from gleanery.crawl.reading import PageKind, Snapshot
from gleanery.crawl.request import Request
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.messages import Message
from gleanery.page.charset import decode
from gleanery.page.embedded import read_json
from gleanery.page.parse import Page, parse_page
from gleanery.page.visible import shown_pieces
from gleanery.readers.tables.json_tables import tables_in, with_keyed_rows
from gleanery.tables.model import WebTable
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import TableVocabulary

MAX_CLICKS = 300  # in one scouting, with those that are repeated to get back to a page
MAX_SECONDS = 900
LEGEND_LABEL = "状态"


class GaveUp(Exception):
    """The scout cannot go on. The message is a clause for a person."""


class Stopped(GaveUp):
    """The whole outing is over: the scout met a captcha, a login or one of its limits."""


class NotReplayable(Exception):
    """Plain requests cannot get what the browser showed. The message is a clause for a person."""


class Answer(NamedTuple):
    """JSON that a page received, and its tables under their keys."""

    request: Request
    response: Response
    value: Any
    tables: list[WebTable]

    @property
    def typed_value(self) -> Any:
        """For handing back to a page. `value` keeps decimals as text, which a script could not calculate with."""
        try:
            return orjson.loads(decode(self.response.body, self.response.headers.get("content-type", ""))[0])
        except ValueError:
            return self.value


def answer_of(request: Request, response: Response) -> Answer:
    text = decode(response.body, response.headers.get("content-type", ""))[0]
    value = read_json(text) if response.status < 300 and not text.lstrip().startswith("<") else None
    return Answer(request, response, value, tables_in(with_keyed_rows(value)))


@dataclass
class View:
    """What a page showed after `steps`, and what the last of them made it ask for."""

    url: str
    steps: tuple[str, ...]
    address: str
    """As in the address bar."""
    html: bytes
    screen: list[ScreenTable]
    controls: Mapping[str, Control]
    unclicked: list[list[str]]
    """For each of the screen's tables, the names of the controls in its rows that may not be clicked."""
    exchanges: list[Exchange]
    has_navigated: bool
    unloaded_hosts: list[str]
    script_errors: list[str]
    vocabulary: TableVocabulary
    matcher: TableMatcher

    @cached_property
    def snapshot(self) -> Snapshot:
        response = Response(200, {"content-type": "text/html; charset=utf-8"}, body=self.html, url=self.address)
        return snapshot_of(Request(self.url), response, time.time())

    @cached_property
    def page(self) -> Page | None:
        page = parse_page(self.html, self.address, self.snapshot.content_type)
        return page if isinstance(page, Page) else None

    @cached_property
    def answers(self) -> list[Answer]:
        return [answer for exchange in self.exchanges if (answer := answer_of(*exchange)).tables]

    @cached_property
    def tables(self) -> list[WebTable]:
        """The screen's tables in their order, and then the details, grids and cards that the markup holds."""
        tables = [WebTable("list", None, table.labels, table.rows) for table in self.screen]
        for table in read_tables(self.page, self.vocabulary) if self.page else ():
            is_cards = table.element is not None and table.element.tag not in ("table", "tbody")
            if table.labels and table.rows and (table.kind != "list" or (is_cards and not self.screen)):
                tables.append(_with_legend(self._with_labels(table)))
        return tables

    def shows_rows(self, sent: WebTable) -> bool:
        """Whether the page shows each row of an answer's table, by a value that no other row has."""
        texts = {text.strip() for text in shown_pieces(self.page.root, self.page.view)} if self.page else set()
        columns = [column for column in zip(*sent.rows, strict=True) if len(set(column)) == len(column) > 1]
        return any(all(len(value) > 1 and any(value in text for text in texts) for value in one) for one in columns)

    def _with_labels(self, table: WebTable) -> WebTable:
        """A grid shows its floors and numbers without labels, so they get those of the attributes that they fill."""
        columns = self.matcher.match(table).columns
        return replace(table, labels=[column.label or column.attribute or "" for column in columns])


def _with_legend(table: WebTable) -> WebTable:
    if not table.legend_words:
        return table
    rows = [[*row, word] for row, word in zip(table.rows, table.legend_words, strict=True)]
    return replace(table, labels=[*(table.labels or ()), LEGEND_LABEL], rows=rows)


class Viewer:
    """Uses one tab at a time. Answers are remembered, so coming back to a page costs the site nothing."""

    def __init__(self, fetcher: Fetcher, vocabulary: TableVocabulary, matcher: TableMatcher) -> None:
        self._matcher = matcher
        self.fetcher, self._vocabulary, self._browser = fetcher, vocabulary, Browser(fetcher)
        self._deadline, self._clicks = time.monotonic() + MAX_SECONDS, 0
        self._responses: dict[str, Response] = {}
        self._tab: Tab | None = None
        self._tab_url = ""

    async def view(self, url: str, steps: tuple[str, ...] = (), intercept: Intercept | None = None) -> View:
        """`intercept` may answer requests in place of the site. Raises `Stopped` at a limit, a captcha or a login."""
        try:
            view = await asyncio.wait_for(self._view(url, steps, intercept), self._deadline - time.monotonic())
        except TimeoutError:
            raise Stopped(Message("scout.out_of_time", limit=MAX_SECONDS)) from None
        if view.page and not view.screen and (notice := verdict(view.page)) and notice.kind is PageKind.BLOCKED:
            raise Stopped(notice.note)
        return view

    async def _view(self, url: str, steps: tuple[str, ...], intercept: Intercept | None) -> View:
        async with self._browser.reporting_failures():
            tab = self._tab
            if tab is None or intercept or self._tab_url != url or tab.steps != steps[:-1] or not steps:
                tab = await self._open(url, intercept, bool(steps))
            self._tab_url = ""
            for step in steps[len(tab.steps) :]:
                self._count_click()
                await tab.take(step, len(tab.steps) + 1 < len(steps))
                self._remember(tab, intercept)
            self._tab_url = "" if intercept else url
            return View(
                url,
                steps,
                tab.page.url,
                await tab.html(),
                tab.tables,
                tab.controls,
                tab.unclicked,
                list(tab.exchanges),
                tab.has_navigated,
                sorted(tab.unloaded_hosts),
                list(tab.script_errors),
                self._vocabulary,
                self._matcher,
            )

    async def replay(self, request: Request, referer: str) -> Answer:
        """Ask as a crawl would, without the browser."""
        return answer_of(request, await self.fetcher.fetch(request, referer))

    async def close(self) -> None:
        await self._browser.close()

    async def _open(self, url: str, intercept: Intercept | None, is_on_the_way: bool) -> Tab:
        request = Request(url.partition("#")[0])
        document = self._responses.get(request.key) or await self.fetcher.fetch(request)
        if document.status >= 300:
            raise GaveUp(status_note(document.status))
        self._responses[request.key] = document
        tab = self._tab = await self._browser.new_tab(self._tab)
        tab.intercept = lambda asked: (intercept(asked) if intercept else None) or self._responses.get(asked.key)
        await tab.load(document, url.partition("#")[2], is_on_the_way)
        self._remember(tab, intercept)
        return tab

    def _remember(self, tab: Tab, intercept: Intercept | None) -> None:
        if intercept is None:
            self._responses |= {request.key: response for request, response in tab.exchanges}

    def _count_click(self) -> None:
        self._clicks += 1
        if self._clicks > MAX_CLICKS:
            raise Stopped(Message("scout.out_of_clicks", limit=MAX_CLICKS))
