"""The links outside a page's rows that promise the domain's data: tabs, sections, and guesses."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from lxml import etree

from gleanery.crawl.navigation.queries import EVERYTHING, PLACE
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.page.links import is_download, link_text, url_shape
from gleanery.page.noise import is_noise
from gleanery.page.parse import Element
from gleanery.steps.table_reading.sight import Sight
from gleanery.steps.table_reading.words import DETAILS, MORE, PROSE, REGISTER, Words, is_action, is_short
from gleanery.text.normal import label_key

MAX_GUESSES = 60  # from one page: a bureau's whole menu
_NEAR = 4  # ancestors of a link that may hold the table it belongs to

_CLICKABLE = etree.XPath(
    "//a[@href] | //area[@href] | //*[@onclick or @data-href or @data-url] | //input[@type='submit']"
)
_IDENTIFIER = re.compile(r"[\w-]*\d[\w-]*")
_FRONT_PAGE = re.compile(r"(?:.*/)?(?:(?:index|default|main|home)\.\w+)?", re.IGNORECASE)
_TAB = "tab:"


def tab_links(sight: Sight, words: Words) -> Iterator[Link]:
    """On a record's page: its other tabs, and the links to its children. Menus carry no record's id, and are left."""
    own = _identifiers(sight.clicker.page.url)
    own_shape = url_shape(sight.clicker.page.url)
    labels = {
        anchor.element: table.labels[anchor.column]
        for table in sight.tables
        if table.kind == "detail" and table.labels
        for anchor in table.anchors
    }
    upward = {ancestor for _, entity in sight.known for ancestor in sight.domain.ancestors(entity)}
    for element, text in _candidates(sight):
        named = words.entity_named(text) or words.entity_named(labels.get(element, ""))
        record = words.record_named(text)
        is_tab = named or record or DETAILS.fullmatch(label_key(text)) or MORE.fullmatch(label_key(text))
        if not is_tab or (request := _request(sight, element, text)) is None:
            continue
        theirs = _identifiers(request.url)
        is_same_shape = url_shape(request.url) == own_shape
        if request.form:
            is_wanted = not _is_in_menu(element)
        elif record and record[0] in upward:  # another building, from the page of one
            is_wanted = not is_same_shape
        elif own and own <= theirs:
            is_wanted = True
        elif record:
            is_wanted = bool(own & theirs) or not is_same_shape
        elif named in upward:
            is_wanted = False
        else:
            is_wanted = bool(own & theirs) or (bool(theirs) and not is_same_shape and not _is_in_menu(element))
        if is_wanted:
            yield _section(sight, request, text)


def sections_beside_data(sight: Sight, words: Words, is_whole_list: bool) -> Iterator[Link]:
    """On a page with a list: the way to all of it, if this is only a front page's sample."""
    is_front = not is_whole_list and _FRONT_PAGE.fullmatch(sight.clicker.page.url) is not None
    holders = {
        holder
        for table in sight.lists
        if table.element is not None
        for holder in islice(table.element.iterancestors(), _NEAR)
    }
    for element, text in _candidates(sight):
        is_more = MORE.fullmatch(label_key(text)) and not holders.isdisjoint(islice(element.iterancestors(), _NEAR))
        is_wanted = (is_more and not is_whole_list) or (is_front and words.entity_named(text))
        if is_wanted and (request := _request(sight, element, text)):
            yield _section(sight, request, text)


def area_links(sight: Sight) -> Iterator[Link]:
    """A row of areas above a list that shows only one of them."""
    candidates = list(_candidates(sight))
    places = [(element, text) for element, text in candidates if PLACE.fullmatch(text) and not text.endswith("市")]
    holders = {holder for element, _ in places for holder in islice(element.iterancestors(), 2)}
    has_everything = any(
        EVERYTHING.fullmatch(label_key(str(text))) for one in holders for text in islice(one.itertext(), 6)
    )
    if len(places) < 2 or (has_everything and sight.data):
        return
    path = url_shape(sight.clicker.page.url).partition("?")[0]
    for element, text in places:
        if (request := _request(sight, element, text)) and url_shape(request.url).partition("?")[0] == path:
            yield replace(_section(sight, request, text), role=Role.QUERY)


def ways_to_data(sight: Sight, words: Words) -> list[Link]:
    """On a page without data: the sections that name an entity; failing those, guesses."""
    sections, likely, others = [], [], []
    for element, text in _candidates(sight):
        key = label_key(text)
        if not is_short(key) or (request := _request(sight, element, text, is_scripted=bool(key))) is None:
            continue
        if words.entity_named(text) or (MORE.fullmatch(key) and _is_under_a_name(element, words)):
            sections.append(_section(sight, request, text))
        elif not PROSE.search(key) and not request.form:
            (likely if REGISTER.search(key) else others).append(Link(request, Role.EXPLORE, text))
    if _identifiers(sight.clicker.page.url) and not sight.is_start:
        # Perhaps a record's page that we could not read: below data, only its tabs should be followed.
        sections = [replace(link, role=Role.EXPLORE) for link in sections]
    return [*sections, *[*likely, *([] if sections else others)][:MAX_GUESSES]]


def _candidates(sight: Sight) -> Iterator[tuple[Element, str]]:
    found: Any = _CLICKABLE(sight.clicker.page.root)
    return ((element, link_text(element)) for element in found if element not in sight.in_records)


def _request(sight: Sight, element: Element, text: str, is_scripted: bool = True) -> Request | None:
    if is_action(text, "") or not (is_scripted or element.get("href")):
        return None
    request = sight.clicker.click(element)
    if request is None or is_download(request.url) or is_action("", request.url):
        return None
    if request.form and not request.origin and element.tag in ("input", "button"):
        return None  # forms are sent as queries, which check what they are for
    return None if request.key == sight.clicker.request.key else request


def _section(sight: Sight, request: Request, text: str) -> Link:
    if request.origin:  # postback tabs lead to each other; under one origin, each is asked for once
        asked = sight.clicker.request
        request = replace(request, origin=asked.origin if asked.origin.startswith(_TAB) else _TAB + asked.key)
    return Link(request, Role.SECTION, text)


def _identifiers(url: str) -> set[str]:
    parts = urlsplit(url)
    values = [value for _, value in parse_qsl(parts.query) if _IDENTIFIER.fullmatch(value) or len(value) > 12]
    return {*values, *re.findall(r"\d+", parts.path)}


def _is_in_menu(element: Element) -> bool:
    return any(map(is_noise, islice(element.iterancestors(), _NEAR + 2)))


def _is_under_a_name(more: Element, words: Words) -> bool:
    headings = (
        next((str(text) for text in holder.itertext() if text.strip()), "")
        for holder in islice(more.iterancestors(), 3)
    )
    return any(words.entity_named(heading.strip()) for heading in headings)
