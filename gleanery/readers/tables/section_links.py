"""Links outside a page's rows that may lead to the domain's data: tabs, sections, and guesses."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import urlsplit

from gleanery.crawl.navigation.list_views import is_column_heading, is_reordering
from gleanery.crawl.navigation.search_forms import EVERYTHING, PLACE
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.page.addresses import identifiers, url_shape
from gleanery.page.links import elements_with, is_download, link_text
from gleanery.page.parse import Element
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.link_words import MORE, PROSE, LinkWords, is_action, is_short
from gleanery.text.normal import label_key

MAX_GUESSES = 60  # from one page: a bureau's whole menu
_NEAR = 4  # ancestors of a link that may hold the table it belongs to

_HANDLERS = ("onclick", "data-href", "data-url")
_SEARCH = re.compile(r"搜索|查询|search", re.IGNORECASE)
_FRONT_PAGE = re.compile(r"(?:.*/)?(?:(?:index|default|main|home)\.\w+)?", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d年度?")
_TAB = "tab:"


def tab_links(analysed: AnalysedPage, has_children: bool) -> Iterator[Link]:
    """On a record's page: its other tabs, and the links to its children. Menus carry no record's id, and are left.

    While the page has shown no way to the record's children, any link with its id is tried, whatever its words.
    """
    words = analysed.words
    labels = {
        anchor.element: table.labels[anchor.column]
        for table in analysed.tables
        if table.kind == "detail" and table.labels
        for anchor in table.anchors
    }
    for element, text in _candidates(analysed):
        labelled = words.entity_named(labels[element]) if element in labels else None
        is_promising = labelled or words.promises_more(text)
        if not is_promising and (has_children or not _may_carry_id(analysed, element, text)):
            continue
        if (request := _request(analysed, element, text)) is None:
            continue
        is_own = analysed.identifiers <= identifiers(request.url) and not request.form
        if _is_tab(analysed, request, text, labelled) if is_promising else is_own:
            yield _section(analysed, request, text)


def _may_carry_id(analysed: AnalysedPage, element: Element, text: str) -> bool:
    code = f"{element.get('href')} {element.get('onclick')}"
    key = label_key(text)
    return any(one in code for one in analysed.identifiers) and is_short(key) and not PROSE.search(key)


def _is_tab(analysed: AnalysedPage, request: Request, text: str, labelled: str | None) -> bool:
    own, theirs = analysed.identifiers, identifiers(request.url)
    named, record = analysed.words.entity_named(text) or labelled, analysed.words.record_named(text)
    shown = {entity for _, entity in analysed.known}
    above = {ancestor for entity in shown for ancestor in analysed.domain.ancestors(entity)}
    is_same_shape = url_shape(request.url) == url_shape(analysed.clicker.page.url)
    if request.form:
        return not _SEARCH.search(text) and (named not in above or named in analysed.subjects)
    if record:  # from one building's page, not to the others
        return not is_same_shape or (record[0] not in above and bool(own & theirs))
    if own and own <= theirs:
        return True
    if named in above and named not in shown:
        return False
    is_below = named is not None and not shown.isdisjoint(analysed.domain.ancestors(named))
    return not is_same_shape and bool(own & theirs or (theirs and (labelled or is_below)))


def sections_beside_data(analysed: AnalysedPage, is_whole_list: bool) -> Iterator[Link]:
    """On a page with a list: the way to all of it, if this is only a front page's sample."""
    is_front = not is_whole_list and _FRONT_PAGE.fullmatch(analysed.clicker.page.url) is not None
    holders = {
        holder
        for table in analysed.lists
        if table.element is not None
        for holder in islice(table.element.iterancestors(), _NEAR)
    }
    for element, text in _candidates(analysed):
        is_more = MORE.fullmatch(label_key(text)) and not holders.isdisjoint(islice(element.iterancestors(), _NEAR))
        is_wanted = (is_more and not is_whole_list) or (is_front and analysed.words.entity_named(text))
        if is_wanted and (request := _request(analysed, element, text)):
            yield _section(analysed, request, text)


def area_links(analysed: AnalysedPage) -> Iterator[Link]:
    """A row of areas above a list that shows only one of them."""
    candidates = list(_candidates(analysed))
    places = [(element, text) for element, text in candidates if PLACE.fullmatch(text) and not text.endswith("市")]
    holders = {holder for element, _ in places for holder in islice(element.iterancestors(), 2)}
    has_everything = any(
        EVERYTHING.fullmatch(label_key(str(text))) for one in holders for text in islice(one.itertext(), 6)
    )
    if len(places) < 2 or (has_everything and analysed.data):
        return
    path = url_shape(analysed.clicker.page.url, keep_words=True).path
    for element, text in places:
        if (request := _request(analysed, element, text)) and url_shape(request.url, keep_words=True).path == path:
            yield replace(_section(analysed, request, text), role=Role.QUERY)


def other_lists(analysed: AnalysedPage) -> Iterator[Link]:
    """Tabs by which the start page shows another year or kind of its own records, such as 2019年 or 现售项目."""
    if not analysed.is_start:
        return
    path, shown = urlsplit(analysed.clicker.page.url).path, {entity for _, entity in analysed.known}
    for element, text in _candidates(analysed):
        is_tab = _YEAR.fullmatch(text) or analysed.words.entity_named(text) in shown
        if is_tab and (request := _request(analysed, element, text)) and urlsplit(request.url).path == path:
            yield _section(analysed, request, text)


def ways_to_data(analysed: AnalysedPage) -> list[Link]:
    """On a page without data: the sections that name an entity; failing those, guesses."""
    sections: list[Link] = []
    likely: list[Link] = []
    others: list[Link] = []
    for element, text in _candidates(analysed):
        key = label_key(text)
        if not is_short(key) or (request := _request(analysed, element, text, is_scripted=bool(key))) is None:
            continue
        if analysed.words.entity_named(text) or (MORE.fullmatch(key) and _is_under_a_name(element, analysed.words)):
            sections.append(_section(analysed, request, text))
        elif not PROSE.search(key) and not request.form:
            (likely if analysed.words.is_likely(key) else others).append(Link(request, Role.EXPLORE, text))
    if analysed.identifiers and not analysed.is_start:
        # Perhaps a record's page that we could not read: below data, only its tabs should be followed.
        sections = [replace(link, role=Role.EXPLORE) for link in sections]
    return [*sections, *[*likely, *([] if sections else others)][:MAX_GUESSES]]


def _candidates(analysed: AnalysedPage) -> Iterator[tuple[Element, str]]:
    found = elements_with(analysed.clicker.page.root, ("a", "area", "input"), _HANDLERS)
    return ((one, link_text(one)) for one in found if one not in analysed.in_records and _is_clickable(one))


def _is_clickable(element: Element) -> bool:
    is_plain = element.get("type") == "submit" if element.tag == "input" else element.get("href") is not None
    return is_plain or any(element.get(name) is not None for name in _HANDLERS)


def _request(analysed: AnalysedPage, element: Element, text: str, is_scripted: bool = True) -> Request | None:
    if is_action(text, "") or not (is_scripted or element.get("href")):
        return None
    request = analysed.clicker.click(element)
    if request is None or is_download(request.url) or is_action("", request.url):
        return None
    if _only_sorts(analysed, element, request):
        return None
    if request.form and not request.origin and element.tag in ("input", "button"):
        return None  # forms are sent as queries, which check what they are for
    return None if request.key == analysed.clicker.request.key else request


def _only_sorts(analysed: AnalysedPage, element: Element, request: Request) -> bool:
    here = analysed.clicker.page.url
    is_same_script = urlsplit(request.url).path == urlsplit(here).path
    is_heading = is_same_script and is_column_heading(element) and not analysed.words.record_named(link_text(element))
    return analysed.has_rows and (is_heading or is_reordering(request.url, here))


def _section(analysed: AnalysedPage, request: Request, text: str) -> Link:
    if request.origin:  # postback tabs lead to each other; under one origin, each is asked for once
        asked = analysed.clicker.request
        request = replace(request, origin=asked.origin if asked.origin.startswith(_TAB) else _TAB + asked.key)
    return Link(request, Role.SECTION, text)


def _is_under_a_name(more: Element, words: LinkWords) -> bool:
    headings = (
        next((str(text) for text in holder.itertext() if text.strip()), "")
        for holder in islice(more.iterancestors(), 3)
    )
    return any(words.entity_named(heading.strip()) for heading in headings)
