"""The links to follow from a shop's page."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from lxml import etree

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.page_numbers import page_number
from gleanery.crawl.navigation.pager_controls import pager_label
from gleanery.crawl.navigation.pagers import Pager
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.omissions import limited
from gleanery.page.embedded import record_arrays
from gleanery.page.links import is_download, link_text
from gleanery.page.parse import Element
from gleanery.readers.offers.layout import ProductLayout
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.price_view import PriceView
from gleanery.readers.offers.rows import offer_within
from gleanery.readers.offers.shop.addresses import AddressRules, is_price_band
from gleanery.readers.offers.stock import stock_within
from gleanery.readers.offers.text_flow import TextFlow, names_of
from gleanery.readers.offers.vocabulary import ShopVocabulary

MAX_LINKS = 3_000  # of one page; the largest menus have about a thousand
CRUMB_REACH = 300  # characters before the heading in which a product's breadcrumb stands
MAX_CRUMB_LINKS = 20  # its steps, and the links to the photos below it
MIN_PROSE = 600  # characters in long lines that make a page an article rather than a way to products

_CLICKABLE = etree.XPath(
    "//a[@href] | //area[@href] | //@data-href/.. | //@data-url/.."
    " | //@onclick[contains(., 'location') or contains(., 'open(')]/.."
)
_ADDRESS_FIELDS = ("url", "href", "link", "producturl", "detailurl", "permalink")
_FILTER_BOX = re.compile(r"filter|facet|refine|selector|screen|sort|order-?by|layered|shaixuan", re.IGNORECASE)
_FILTER_LABEL = re.compile(r"\W*(?!.*(?:分类|类别|品类|位置|categor))[^:：\n]{2,10}[:：]", re.IGNORECASE)


def product_links(clicker: Clicker, layout: ProductLayout, rules: AddressRules) -> list[Link]:
    """Where the page's cards lead."""
    links, here = {}, clicker.page.url
    for card in layout.cards:
        text = link_text(card.link)
        is_product = not rules.is_skipped_text(text) and not is_price_band(text)
        request = _request(clicker, card.link, rules) if is_product else None
        if request and not rules.only_sorts(request.url, text, here) and not rules.is_skipped_script(request.url, here):
            links[request.key] = Link(request, Role.RECORD, text[:80])
    return list(links.values())


def card_offers(clicker: Clicker, view: PriceView, rules: AddressRules, vocabulary: ShopVocabulary) -> dict[str, Offer]:
    """The prices and stock on the page's cards, by the key of the page that each leads to."""
    return {
        request.key: replace(
            offer, availability=stock_within(view.layout.flow, (card.start, card.end), lambda _: True, vocabulary)
        )
        for card in view.layout.cards
        if (offer := offer_within(view, card.start, card.end, vocabulary))
        if (request := _request(clicker, card.link, rules))
    }


def embedded_product_links(clicker: Clicker, values: Iterable[Any]) -> list[Link]:
    """The products of a list that exists only as data: in the page's scripts, or in the answer to one."""
    links = []
    for value in values:
        for path, records in record_arrays(value):
            for record in limited(records, MAX_LINKS, "items"):
                fields = {str(name).lower().replace("_", ""): each for name, each in record.items()}
                address = next((fields[name] for name in _ADDRESS_FIELDS if isinstance(fields.get(name), str)), "")
                is_product = path[-1:] == ("itemListElement",) or any("price" in name for name in fields)
                if is_product and address and (request := clicker.open(address)) and not is_download(request.url):
                    links.append(Link(request, Role.RECORD, str(fields.get("name") or fields.get("title") or "")[:80]))
    return links


def _crumb_start(layout: ProductLayout) -> int:
    """Where the breadcrumb may begin. Links further above the heading are the menu, which the lists have too."""
    above = [start for _, start in layout.flow.placed("a") if start < layout.anchor]
    low = layout.anchor - CRUMB_REACH
    return max(low, above[-MAX_CRUMB_LINKS]) if len(above) >= MAX_CRUMB_LINKS else low


def links_from_product(clicker: Clicker, layout: ProductLayout, rules: AddressRules, has_variants: bool) -> list[Link]:
    """Its breadcrumb, and the pages of its variants unless it has told their prices itself."""
    low, high, here = _crumb_start(layout), layout.buying_area[1], clicker.page.url
    near = [link for link, start in layout.flow.placed("a") if low <= start <= high]
    own = rules.list_of(here)
    return [
        Link(request, Role.SECTION, text)
        for _, request, text in _destinations(clicker, near, rules)
        if (shown := rules.list_of(request.url)) != own and not (has_variants and shown[0] == own[0])
    ]


def links_from_list(
    clicker: Clicker, layout: ProductLayout, pager: Pager, rules: AddressRules, is_start: bool, has_rows: bool = False
) -> list[Link]:
    """The next page, and every other link that does not merely sort or narrow this list."""
    is_paged = bool(pager.links) or pager.number > 1
    is_list = bool(layout.cards) or is_paged or has_rows
    is_article = sum(len(line) for line in layout.flow.text.split("\n") if len(line) > 100) > MIN_PROSE
    role = Role.EXPLORE if is_article and not is_start and not is_list else Role.SECTION
    own_number = max(1, (page_number(Request(clicker.page.url)) or ("", 1))[1])
    found: dict[object, Link] = {}
    elements: list[Element] = _CLICKABLE(clicker.page.root)  # type: ignore[assignment]
    for element, request, text in _destinations(clicker, elements, rules):
        if is_paged and pager_label(text):
            continue
        is_unknown_page = not is_paged and (page_number(request) or ("", 0))[1] > own_number
        is_filter = partial(_is_among_filters, layout.flow, element, is_list)
        if not is_unknown_page and rules.is_same_list(request.url, text, clicker.page.url, is_filter, is_list):
            continue
        shown = (rules.list_of(request.url), page_number(request), request.form)
        if shown not in found or len(request.url) < len(found[shown].request.url):
            found[shown] = Link(request, role, text)
    return [*pager.links, *found.values()]


def _destinations(
    clicker: Clicker, elements: list[Element], rules: AddressRules
) -> Iterator[tuple[Element, Request, str]]:
    for element in limited(elements, MAX_LINKS, "links"):
        text = link_text(element)[:80]
        request = None if rules.is_skipped_text(text) else _request(clicker, element, rules)
        if request and not rules.is_skipped_path(request.url, clicker.page.url):
            yield element, request, text


def _request(clicker: Clicker, element: Element, rules: AddressRules) -> Request | None:
    """Only what opens a page: a shop's scripted buttons and posted forms buy things."""
    code = element.get("onclick", "") + element.get("href", "")
    leads_away = "location" in code or "open(" in code or element.get("data-href") or element.get("data-url")
    request = clicker.linked_page(element, runs_scripts=bool(leads_away))
    return request and rules.plain_request(request.url)


@lru_cache(maxsize=4096)
def _names_filter(names: str) -> bool:
    return _FILTER_BOX.search(names) is not None


def _is_among_filters(flow: TextFlow, link: Element, is_list: bool) -> bool:
    if not is_list:
        return False
    if any(box.tag != "body" and _names_filter(names_of(box)) for box in islice(link.iterancestors(), 5)):
        return True
    start = flow.spans[link][0] if link in flow.spans else 1
    return bool(_FILTER_LABEL.match(flow.text, flow.line_at(start)[0], start))
