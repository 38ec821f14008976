"""Telling which field of a request turns the page."""

import re
from collections.abc import Iterator
from typing import Any

from gleanery.crawl.navigation.service_paging import Envelope
from gleanery.crawl.request import Request
from gleanery.project.navigation_settings import Paging
from gleanery.scout.request_templates import SIZE_FIELD, parts_of

_PAGE_FIELD = re.compile(r"(?:.*\.)?(?:(?:cur(?:rent)?_?)?page_?(?:n(?:o|um|umber)|index)?|cur(?:rent)?)", re.I)
_OFFSET_FIELD = re.compile(r"(?:.*\.)?(?:offset|start|skip)", re.I)


def pagings_between(first: Request, second: Request, row_count: int, first_answer: Any) -> Iterator[Paging]:
    """Each field that could have turned the page. Offsets and usual names come before counters of requests."""
    before, after = parts_of(first).fields, parts_of(second).fields
    found = []
    for name, value in after.items():
        start = before.get(name, "1" if value == "2" else "0")
        if value.isdecimal() and start.isdecimal() and int(value) - int(start) in (1, row_count):
            found.append(Paging(field=name, first=int(start), step=int(value) - int(start)))
    yield from sorted(found, key=lambda one: (one.step == 1, not _PAGE_FIELD.fullmatch(one.field or "")))
    for path, said in Envelope(first_answer, {}).body.items():
        cursors = (name for name, value in after.items() if value == str(said) != before.get(name))
        yield from (Paging(field=name, cursor=path) for name in cursors)


def paging_by_name(request: Request) -> Paging | None:
    """For a list that had one page when it was seen, and may have more for another parent or on another day."""
    numbers = {name: int(value) for name, value in parts_of(request).fields.items() if value.isdecimal()}
    size = next((value for name, value in numbers.items() if SIZE_FIELD.fullmatch(name.rpartition(".")[2])), 0)
    for name, value in numbers.items():
        if value <= 1 and _PAGE_FIELD.fullmatch(name):
            return Paging(field=name, first=value, step=1)
        if value <= 1 and size and _OFFSET_FIELD.fullmatch(name):
            return Paging(field=name, first=value, step=size)
    return None
