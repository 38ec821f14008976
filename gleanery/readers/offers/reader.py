"""The reader of shops: what kind of page a snapshot is, where it leads, and the offer on it."""

from dataclasses import replace
from typing import Any

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.error_pages import verdict
from gleanery.crawl.navigation.link_settings import pinned_links
from gleanery.crawl.navigation.list_views import filter_links
from gleanery.crawl.navigation.pagers import Pager, find_pager
from gleanery.crawl.navigation.subrequests import fetched_links, frame_links, redirect_links
from gleanery.crawl.reading import (
    NO_HINTS,
    Extraction,
    GroupHints,
    Link,
    NeededFiles,
    PageKind,
    Reading,
    Role,
    SavedFiles,
    Snapshot,
)
from gleanery.crawl.request import Request
from gleanery.images.shown_page import shown_page
from gleanery.page.embedded import embedded_json, read_json
from gleanery.page.fingerprint import data_fingerprint
from gleanery.page.parse import Page, parse_page
from gleanery.page.structure import structure_of
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.readers.offers.corrections import corrected, doubts, is_one_price, sure_fields, with_learned_fields
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.read import ShopPage, read_shop_page
from gleanery.readers.offers.rows import listed_offers
from gleanery.readers.offers.shop.addresses import address_rules
from gleanery.readers.offers.shop.links import (
    card_offers,
    embedded_product_links,
    links_from_list,
    links_from_product,
    product_links,
)
from gleanery.readers.offers.vocabulary import compile_vocabulary
from gleanery.storage.code_stamp import code_stamp
from gleanery.templates.overrides import Overrides


class ShopReader:
    def __init__(self, project: Project, partition: Partition) -> None:
        domain = project.domain_of(partition)
        self.vocabulary = compile_vocabulary(domain)
        self._rules = address_rules(domain)
        self._overrides = Overrides(project, partition)
        self._starts = {Request(url).key for url in partition.start_urls}
        self.version = data_fingerprint(
            code_stamp(__name__), domain.version, self._overrides.version, sorted(self._starts)
        )

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        page = parse_page(snapshot.body, snapshot.url, snapshot.content_type)
        if not isinstance(page, Page):
            return Reading(PageKind.UNREADABLE, note=page.reason)
        needed = NeededFiles(files)
        is_product = None if hints.kind is None else hints.kind is PageKind.DETAIL
        shown = read_shop_page(shown_page(page, needed.fetch), self.vocabulary, needed.fetch, is_product)
        clicker = Clicker(shown.page, snapshot.request, files)
        is_start = snapshot.request.key in self._starts
        offer = self._with_pinned_fields(shown)
        if offer and hints.fields:
            offer = with_learned_fields(offer, hints.fields, self.vocabulary)
        reading = self._product(offer, shown, clicker, is_start) if offer else self._other(shown, clicker, is_start)
        if hints.kind is PageKind.LIST and reading.kind is PageKind.OTHER:  # an empty category
            reading = replace(reading, kind=PageKind.LIST, pager=_pager(shown, clicker).position)
        if reading.kind in (PageKind.LIST, PageKind.DETAIL, PageKind.OTHER):
            reading = self._with_rows(reading, shown, clicker)
        links = (*pinned_links(clicker, self._overrides.links(clicker.page)), *reading.links)
        return replace(
            reading, links=links, files=needed.requests(clicker.needed_files), structure=structure_of(page.source)
        )

    def _with_rows(self, reading: Reading, shown: ShopPage, clicker: Clicker) -> Reading:
        """Whether rows that link to nothing are offers is decided later, with the whole shop in view."""
        rows = [offer.to_stored() for offer in listed_offers(shown.view, self.vocabulary)]
        if not rows:
            return reading
        products = (link for link in reading.links if link.role is not Role.SECTION)
        pager = _pager(shown, clicker)
        return replace(
            reading,
            kind=PageKind.LIST if reading.kind is PageKind.OTHER or len(rows) > 1 else reading.kind,
            links=(
                *products,
                *links_from_list(clicker, shown.layout, pager, self._rules, is_start=False, has_rows=True),
            ),
            extraction={**reading.extraction, "rows": rows},
            fingerprint=data_fingerprint(reading.fingerprint, rows),
            pager=pager.position,
        )

    def _with_pinned_fields(self, shown: ShopPage) -> Offer | None:
        fields = self._overrides.fields(shown.page)
        offer = shown.offer
        if offer is None and is_one_price(fields.get("price", ()), self.vocabulary):
            heading = shown.layout.heading
            offer = Offer(name=heading.text if heading else None, url=shown.page.url)
        language = shown.layout.locale.language
        return corrected(offer, fields, "pin", self.vocabulary, language) if offer and fields else offer

    def _list_calls(self, clicker: Clicker) -> list[Link]:
        """What the page's scripts ask for as it loads, which may be its list."""
        here = clicker.page.url
        calls = (link for link in fetched_links(clicker) if link.request.method == "GET")
        return [link for link in calls if not self._rules.is_skipped_path(link.request.url, here)]

    def _product(self, offer: Offer, shown: ShopPage, clicker: Clicker, is_start: bool) -> Reading:
        links = product_links(clicker, shown.layout, self._rules)
        links += links_from_product(clicker, shown.layout, self._rules, bool(offer.variants))
        if is_start:
            links += links_from_list(clicker, shown.layout, _pager(shown, clicker), self._rules, is_start)
        # Specifications are left out: among them are counters of views and sales.
        facts = (offer.url, offer.name, offer.option, offer.sku, offer.price, offer.list_price, offer.availability)
        terms = (offer.currency, offer.condition, offer.seller, offer.shipping_cost, *offer.option_prices.items())
        fingerprint = data_fingerprint(*facts, *terms, [list(variant) for variant in offer.variants])
        extraction: Extraction = {"offer": offer.to_stored()}
        return Reading(
            PageKind.DETAIL,
            tuple(links),
            extraction,
            fingerprint,
            note=offer.note,
            sure_fields=sure_fields(offer),
            doubts=doubts(offer),
        )

    def _other(self, shown: ShopPage, clicker: Clicker, is_start: bool) -> Reading:
        layout = shown.layout
        products = product_links(clicker, layout, self._rules) or embedded_product_links(clicker, _data_of(shown.page))
        calls = [] if products else self._list_calls(clicker)
        if not products and not calls and not shown.candidate:
            if redirects := redirect_links(clicker):
                return Reading(PageKind.OTHER, tuple(redirects))
            if refusal := verdict(shown.page):
                return refusal
        pager = _pager(shown, clicker)
        onward = links_from_list(clicker, layout, pager, self._rules, is_start)
        links = (*products, *onward, *calls, *frame_links(clicker, bool(products)))
        extraction: Extraction = {"candidate": shown.candidate.to_stored()} if shown.candidate else {}
        if not products and pager.links:  # a list that shows no prices
            products = [link for link in onward if link.role is not Role.PAGER]
        if not products and not extraction:
            return Reading(PageKind.OTHER, links)
        name = shown.candidate.name if shown.candidate else ""
        prices = [price.amount for price in layout.prices]
        fingerprint = data_fingerprint([link.request.key for link in products], prices, name)
        if cards := card_offers(clicker, shown.view, self._rules, self.vocabulary):
            extraction["cards"] = {key: offer.to_stored() for key, offer in cards.items()}
            if stock := [(key, offer.availability) for key, offer in cards.items() if offer.availability]:
                fingerprint = data_fingerprint(fingerprint, stock)
        if not products:
            return Reading(PageKind.OTHER, links, extraction, fingerprint)
        count, pager = len(products), pager.counting(len(products))
        total = pager.stated.records if pager.links or pager.number > 1 else None  # else it may count a cart's items
        if pager.number == 1 and (total or 0) > count:
            links = (*links, *filter_links(clicker))
        return Reading(
            PageKind.LIST, links, extraction, fingerprint, record_count=count, stated_total=total, pager=pager.position
        )


def _pager(shown: ShopPage, clicker: Clicker) -> Pager:
    return find_pager(clicker, {card.link for card in shown.layout.cards})


def _data_of(page: Page) -> list[Any]:
    answer = read_json(page.source) if page.source.lstrip()[:1] != "<" else None
    return [value for _, value in embedded_json(page)] if answer is None else [answer]
