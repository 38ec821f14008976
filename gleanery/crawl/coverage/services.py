"""Finding the endpoints that never answered. One dead link is the site's slip; all of them are a wrong address."""

import sqlite3
from collections import defaultdict

import orjson

from gleanery.crawl.reading import PageKind
from gleanery.crawl.request import Request
from gleanery.crawl.run.frontier import READ, VisitResult
from gleanery.messages import Message, from_column

_EMPTY = Message("crawl.empty_page")
_VISITS = "select request, result, note from frontier left join readings using (key) where crawl = ? and "


def failed_services(connection: sqlite3.Connection, crawl: int) -> list[str]:
    """A sentence for each endpoint whose every request met a dead page or an empty shell."""
    failures: dict[str, list[tuple[str, str]]] = defaultdict(list)
    query = _VISITS + "(result = ? or kind = ?) order by priority"
    for stored, result, note in connection.execute(query, (crawl, VisitResult.DEAD, PageKind.SHELL)):
        if (request := Request.from_stored(orjson.loads(stored))).endpoint:
            failures[request.endpoint].append(
                (request.url, from_column(note) if result == VisitResult.DEAD else _EMPTY)
            )
    if failures:
        query = _VISITS + f"result in {tuple(map(str, READ))} and kind <> ?"
        for stored, *_ in connection.execute(query, (crawl, PageKind.SHELL)):
            failures.pop(Request.from_stored(orjson.loads(stored)).endpoint, None)
    return [
        Message("crawl.endpoint_failed", name=name, count=len(found), url=found[0][0], cause=found[0][1])
        for name, found in failures.items()
    ]
