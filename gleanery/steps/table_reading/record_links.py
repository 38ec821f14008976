"""The links in a page's rows that lead to more about those records."""

from collections.abc import Iterator
from itertools import groupby

from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.links import is_download, link_text, url_shape
from gleanery.project.domain import Domain
from gleanery.steps.table_reading.sight import Sight
from gleanery.steps.table_reading.words import is_action
from gleanery.tables.model import Anchor, WebTable


def record_links(sight: Sight) -> tuple[list[Link], list[WebTable]]:
    """The links to follow, and the lists that lead only sideways or back."""
    links, sideways = [], []
    own_shape = url_shape(sight.clicker.page.url) if sight.subjects else None
    for index, table in sight.sets.items():
        match = sight.matches[index]
        found = list(_links_of(sight, index, table, match))
        if _is_the_list_we_came_from(sight, found):
            onward = []
        elif own_shape and match.entity in sight.subjects:
            # Other projects of this developer, on a project's page, are pages like this one.
            onward = [link for link in found if link.request.form or url_shape(link.request.url) != own_shape]
        else:
            onward = found
        links += onward
        if found and not onward:
            sideways.append(table)
    return links, sideways


def _links_of(sight: Sight, index: int, table: WebTable, match: TableMatch) -> Iterator[Link]:
    clicker, shared = sight.clicker, _shared_columns(sight.domain, match)
    for row, grouped in groupby(sorted(table.anchors, key=lambda anchor: anchor.row), lambda anchor: anchor.row):
        anchors = [anchor for anchor in grouped if anchor.element in sight.in_records]
        own = [anchor for anchor in anchors if anchor.column not in shared] if shared else anchors
        tried: set[object] = set()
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
            if not is_action(text, request.url) and request.key != clicker.request.key:
                yield Link(request, Role.RECORD, text, index, row)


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


def _is_the_list_we_came_from(sight: Sight, links: list[Link]) -> bool:
    """A postback may answer with the record below the same list, whose postbacks would lead on for ever."""
    asked = sight.clicker.request
    return (
        bool(asked.origin)
        and not asked.page
        and any(_event(link.request) == _event(asked) for link in links)
        and len(sight.tables) > 1
    )


def _event(request: Request) -> tuple[str, ...]:
    fields = dict(request.form)
    named = (fields.get("__EVENTTARGET", ""), fields.get("__EVENTARGUMENT", ""))
    return (request.url, *(named if named[0] else fields))
