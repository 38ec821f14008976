"""The links in a page's rows that lead to more about those records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit

from lxml import etree

from gleanery.crawl.navigation.pager_controls import turns_pages
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.addresses import url_shape
from gleanery.page.links import is_download, link_text
from gleanery.project.domain import Domain
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.link_words import is_action
from gleanery.tables.model import Anchor, WebTable

_BINDS = re.compile(r"""\.(?:click\(\s*function|(?:on|bind|live)\(\s*["']click)""")
_INVITATION = re.compile(r"apply(?: now)?|(?:立即|我要)?(?:申请|报名|预约)", re.IGNORECASE)
_MARKED = etree.XPath(".//*[@*[starts-with(name(), 'data-')] or (self::tr and @id)]")


@dataclass
class RowLinks:
    links: list[Link] = field(default_factory=list)
    sideways: list[WebTable] = field(default_factory=list)
    """The lists that lead only to pages like this one."""
    repeats_its_list: bool = False
    """A postback answered with the record below the same list, whose postbacks and pager would lead on for ever."""


def record_links(analysed: AnalysedPage) -> RowLinks:
    rows = RowLinks()
    own_shape = url_shape(analysed.clicker.page.url)
    for index, table in analysed.sets.items():
        match = analysed.matches[index]
        onward = found = list(_links_of(analysed, index, table, match))
        if _is_the_list_we_came_from(analysed, found):
            onward, rows.repeats_its_list = [], True
        elif match.entity in analysed.subjects:  # such as the developer's other projects, on a project's page
            onward = [link for link in found if link.request.form or url_shape(link.request.url) != own_shape]
        rows.links += onward
        if found and not onward:
            rows.sideways.append(table)
    return rows


def _links_of(analysed: AnalysedPage, index: int, table: WebTable, match: TableMatch) -> Iterator[Link]:
    clicker, shared = analysed.clicker, _shared_columns(analysed.domain, match)
    for row, grouped in groupby(
        sorted(table.anchors or _bound_rows(analysed, table), key=lambda anchor: anchor.row), lambda anchor: anchor.row
    ):
        anchors = [one for one in grouped if one.element in analysed.in_records or not turns_pages(one.element)]
        own = [anchor for anchor in anchors if anchor.column not in shared] if shared else anchors
        tried: set[object] = set()
        links, invitations = [], []
        for anchor in own or anchors:
            element = anchor.element
            click = (element.get("href"), element.get("onclick"))
            if click in tried and click != (None, None):
                continue
            tried.add(click)
            text = _text_of(table, anchor)
            request = clicker.click(element)
            if request is None or request.key in tried or is_download(request.url):
                continue
            tried.add(request.key)
            if request.key == clicker.request.key or is_action("", request.url):
                continue
            if not is_action(text, ""):
                links.append(Link(request, Role.RECORD, text, index, row))
            elif element.get("href") and request.method == "GET" and _INVITATION.fullmatch(text):
                invitations.append(Link(request, Role.RECORD, text, index, row))
        yield from links
        # On job boards and the like, a card's only link within the site leads to its page even if it says "Apply".
        if invitations and not analysed.domain.is_built_in and not any(_is_on_site(link, analysed) for link in links):
            yield from invitations


def _is_on_site(link: Link, analysed: AnalysedPage) -> bool:
    return urlsplit(link.request.url).netloc == urlsplit(analysed.clicker.page.url).netloc


def _bound_rows(analysed: AnalysedPage, table: WebTable) -> list[Anchor]:
    """Rows that carry an id for a handler which a script binds to them."""
    if table.element is None or table.kind != "list" or not _BINDS.search(analysed.clicker.page.source):
        return []
    marked: Any = _MARKED(table.element)
    return [Anchor(row, 0, one) for row, one in enumerate(marked)] if len(marked) == len(table.rows) else []


def _text_of(table: WebTable, anchor: Anchor) -> str:
    cells = table.rows[anchor.row]
    return (cells[0] if cells else "") if anchor.element.tag == "tr" else link_text(anchor.element)[:80]


def _shared_columns(domain: Domain, match: TableMatch) -> set[int]:
    """Columns such as the district or the developer: their links lead to what many records have in common."""
    keys = {name for entity in domain.entities.values() for key in entity.key[:1] for name in key}
    return {
        position
        for position, column in enumerate(match.columns)
        if column.entity
        and column.attribute
        and column.attribute not in keys
        and domain.entities[column.entity].attributes[column.attribute].optional_endings
    }


def _is_the_list_we_came_from(analysed: AnalysedPage, links: list[Link]) -> bool:
    asked = analysed.clicker.request
    return (
        bool(asked.origin)
        and not asked.page
        and any(_event(link.request) == _event(asked) for link in links)
        and len(analysed.tables) > 1
    )


def _event(request: Request) -> tuple[str, ...]:
    fields = dict(request.form)
    named = (fields.get("__EVENTTARGET", ""), fields.get("__EVENTARGUMENT", ""))
    return (request.url, *(named if named[0] else fields))
