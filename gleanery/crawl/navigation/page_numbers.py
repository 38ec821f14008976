"""Page numbers in addresses and form fields."""

import re
from dataclasses import replace

from gleanery.crawl.request import Request
from gleanery.page.addresses import split_query, without_parameters

PAGE_FIELD = re.compile(
    r"(?:.*[$:._])?(?:txt|hid|hdn?|ddl|sel)?(?:(?:cur+(?:ent)?|to|go(?:to)?|jump|now|this|abs(?:olute)?|i|int|n)_?)?"
    r"page_?(?:no|num(?:ber)?|index|idx|now|cur+(?:ent)?)?|p|pn|pg|pno|current",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"(?<=[?&])([^=&]+)=(\d{1,6})(?=&|$)")
_IN_PATH = re.compile(
    r"(?:(?:index|list|default|page)[_-]|/(?:page/?|p|pn|pg))(\d{1,5})(?=(?:\.\w{2,5}|/)?$)", re.IGNORECASE
)
_SMALL_ENDING = re.compile(r"(?:[-_/]|[-_/]p(?:age)?[-_/]?)(\d{1,2})/?((?:\.[a-z]+)?)$")


def page_number(request: Request) -> tuple[str, int] | None:
    """The field that holds the request's page number ("" if its path does), and the number."""
    path = request.url.partition("?")[0]
    for name, value in (*request.form, *_PARAMETER.findall(request.url)):
        if value.isdecimal() and len(value) <= 6 and PAGE_FIELD.fullmatch(name):
            return name, int(value)
    return ("", int(found[1])) if (found := _IN_PATH.search(path)) else None


def split_page_number(url: str) -> tuple[str, int | None]:
    """The address without a number under 100 that may count pages, and that number.

    Unlike `page_number`, it takes any such number at the end of the path, so the caller needs other evidence.
    """
    path, pairs = split_query(url)
    for pair in pairs:
        name, _, value = pair.partition("=")
        if value.isdecimal() and len(value) <= 2 and PAGE_FIELD.fullmatch(name):
            return without_parameters(url, pair.__eq__), int(value)
    if found := _SMALL_ENDING.search(path):
        return path[: found.start()] + found[2] + url[len(path) :], int(found[1])
    return url, None


def with_page_number(request: Request, name: str, number: int) -> Request:
    """The same request for another page; `name` is as `page_number` gives it."""
    if not name:
        path, mark, query = request.url.partition("?")
        return replace(
            request, url=_IN_PATH.sub(lambda found: found[0].removesuffix(found[1]) + str(number), path) + mark + query
        )
    url = _PARAMETER.sub(lambda found: f"{name}={number}" if found[1] == name else found[0], request.url)
    form = tuple((field, str(number) if field == name else value) for field, value in request.form)
    return replace(request, url=url, form=form)


def without_paging(request: Request) -> str:
    """What a record's link asks for, whichever page of its list showed it. For fingerprints."""
    if request.method == "GET" and "age" not in request.url:
        return request.key
    url = _PARAMETER.sub(
        lambda found: "" if "age" in found[1] and PAGE_FIELD.fullmatch(found[1]) else found[0], request.url
    )
    form = tuple(pair for pair in request.form if not PAGE_FIELD.fullmatch(pair[0]))
    return replace(request, url=url, form=form, page=None, origin="").key
