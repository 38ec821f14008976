"""Links to other views of a list: those that only sort it, and the filters that can split it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.page_numbers import PAGE_FIELD
from gleanery.crawl.navigation.pager_controls import pager_label
from gleanery.crawl.navigation.search_forms import EVERYTHING, PLACE, narrowing_queries
from gleanery.crawl.reading import Link, Role
from gleanery.page.addresses import split_query, without_extension, without_tracking
from gleanery.page.links import link_text
from gleanery.page.parse import Element
from gleanery.text.normal import label_key

MAX_WRAPPERS = 3  # between a filter and the element that holds its whole group: a < span < li < ul
MAX_OPTION_LENGTH = 20  # "1000-2999元 (128)"

# `sort=3` is a category on many Chinese sites, and `order=17` a record, so these need a value with a letter.
_VIEW_PARAMETER = re.compile(
    r"(?:\w*[-_])?(?:(?:sort|order)_?(?:by|ing|way|field|key|column|dir\w*|desc|asc)?|facet)=[-+]?[^\W\d].*"
    r"|_?(?:per_?page|page_?size|limit)=\d+|\w+=(?:asc|desc)",
    re.IGNORECASE,
)
_SORTING = re.compile(r"排序|从[低高小大]到|[升降]序|每页|\bsort|order by|(?:low|high) to|per page", re.IGNORECASE)
_BAND = re.compile(r"\d\D{0,3}(?:[-–~至]\D?\d|以[上下内]|and (?:up|above))|(?:under|over) \D?\d", re.IGNORECASE)
_GROUP_LABEL = re.compile(r"[^:：]{1,10}[:：]")
_TOKEN = re.compile(r"[a-z]+\d*|\d+|[^\W\da-z_]+")
_NEUTRAL_TOKEN = re.compile(r"0+|index|default|all|(?:pg|pn|page)1?")


def is_reordering(url: str, here: str) -> bool:
    """Whether `url` is the list at `here` in another order or page size."""
    (path, pairs), (own_path, own_pairs) = split_query(url), split_query(here)
    if path != own_path:
        return False
    changed = [unquote(pair) for pair in {*pairs} ^ {*own_pairs} if not PAGE_FIELD.fullmatch(pair.partition("=")[0])]
    return bool(changed) and all(map(_VIEW_PARAMETER.fullmatch, changed))


def is_column_heading(link: Element) -> bool:
    """Whether the link is in a table's header row, where a click sorts the rows."""
    cell = next(link.iterancestors("th", "td"), None)
    row = None if cell is None else cell.getparent()
    if row is None or len(row) < 2:
        return False
    is_in_head = next(row.iterancestors("thead", "table"), row).tag == "thead"
    return is_in_head or (all(one.tag == "th" for one in row) and row.getnext() is not None)


class _Option(NamedTuple):
    link: Link
    is_narrower: bool


def filter_links(clicker: Clicker, skip: Collection[Element] = ()) -> list[Link]:
    """The options of each filter that is not set yet, the best group first. `skip` holds the records' own links.

    Every record has one area and one price, while it may have no tag or several, so areas and bands come first.
    """
    groups = sorted([*_link_groups(clicker, skip), *narrowing_queries(clicker)], key=_rank)
    return [replace(link, role=Role.FILTER, table=number) for number, group in enumerate(groups) for link in group]


def _rank(group: list[Link]) -> tuple[bool, bool]:
    return not _is_mostly(group, PLACE), not _is_mostly(group, _BAND)


def _is_mostly(group: list[Link], pattern: re.Pattern[str]) -> bool:
    return 2 * sum(pattern.search(link.text) is not None for link in group) > len(group)


def _link_groups(clicker: Clicker, skip: Collection[Element]) -> Iterator[list[Link]]:
    """Rows of links that each narrow the address. Where one leads sideways, that filter is set already."""
    here, rows = clicker.page.url, dict[Element, list[_Option]]()
    own = _conditions(here)
    for anchor in clicker.page.root.iter("a"):
        text = link_text(anchor)
        if anchor in skip or not 0 < len(text) <= MAX_OPTION_LENGTH or EVERYTHING.fullmatch(label_key(text)):
            continue
        if not pager_label(text) and (request := clicker.linked_page(anchor, runs_scripts=False)):
            is_narrower = own < _conditions(request.url) and not is_reordering(request.url, here)
            rows.setdefault(_row_of(anchor), []).append(_Option(Link(request, Role.FILTER, text), is_narrower))
    for row, options in rows.items():
        links = [option.link for option in options]
        if len(options) > 1 and all(option.is_narrower for option in options) and _is_filter(row, links):
            yield links


def _conditions(url: str) -> set[str]:
    """What an address asks for: `/sale/d2p3/?rooms=2&page=1` gives its host, sale, d2, p3 and rooms=2."""
    address, pairs = split_query(without_tracking(url).lower())
    parts = urlsplit(address)
    tokens = (
        one for one in _TOKEN.findall(without_extension(unquote(parts.path))) if not _NEUTRAL_TOKEN.fullmatch(one)
    )
    named = (pair.partition("=") for pair in pairs)
    chosen = (f"{name}={value}" for name, _, value in named if value.strip("0") and not PAGE_FIELD.fullmatch(name))
    return {parts.netloc, *tokens, *chosen}


def _row_of(anchor: Element) -> Element:
    holders = islice(anchor.iterancestors(), MAX_WRAPPERS)
    return next((one for one in holders if next(islice(one.iter("a"), 1, None), None) is not None), anchor)


def _is_filter(row: Element, links: list[Link]) -> bool:
    """Unlike a menu, a filter has an option for everything or a label, or is made of areas or bands."""
    before = row.getprevious()
    texts = [text for one in (before, row) if one is not None for text in _first_texts(one)]
    if any(map(_SORTING.search, (*texts, *(link.text for link in links)))):
        return False
    is_labelled = (before is not None and next(before.iter("dt"), None) is not None) or any(
        _GROUP_LABEL.fullmatch(text) or EVERYTHING.fullmatch(label_key(text)) for text in texts
    )
    return is_labelled or _is_mostly(links, PLACE) or _is_mostly(links, _BAND)


def _first_texts(element: Element) -> Iterator[str]:
    return islice(filter(None, (str(text).strip() for text in element.itertext())), 2)
