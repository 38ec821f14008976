"""Reading the offer on one page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from gleanery.messages import Message
from gleanery.page.links import base_url, resolve
from gleanery.page.parse import Page
from gleanery.page.stylesheets import Fetch
from gleanery.readers.offers.facts import labelled, read_pairs, shown_sku
from gleanery.readers.offers.heading import name_in_title
from gleanery.readers.offers.identifiers import canonical_address, number_in_address, unlabelled_sku, worded_code
from gleanery.readers.offers.illegible import TEASER, UNREAD_NUMBER, why_unread
from gleanery.readers.offers.image_prices import ReadImage
from gleanery.readers.offers.layout import ProductLayout
from gleanery.readers.offers.model import NO_PLACE_FOR_PRICE, Offer
from gleanery.readers.offers.page_kind import is_in_filter, is_product_page
from gleanery.readers.offers.price_view import PriceView, view_page
from gleanery.readers.offers.stock import buy_buttons, has_choices, shown_stock, stock_statement
from gleanery.readers.offers.surcharges import option_prices
from gleanery.readers.offers.terms import read_category, shown_condition, shown_seller, shown_shipping_cost
from gleanery.readers.offers.variants import priced_variants, selected_option
from gleanery.readers.offers.vocabulary import IN_STOCK, OUT_OF_STOCK, PAID_MEANINGS, AmountMeaning, ShopVocabulary
from gleanery.readers.offers.vote import list_price, set_aside_price, unexplained_price
from gleanery.text.currencies import Locale
from gleanery.text.normal import has_han

MAX_AMOUNTS_KEPT = 20
MIN_PHOTO_PIXELS = 150

_NOT_A_PHOTO = re.compile(
    r"logo|icon|banner|btn|button|star|blank|spacer|loading|price|qr_?code|^data:|\.(?:gif|svg)", re.I
)


@dataclass(frozen=True)
class ShopPage:
    view: PriceView
    offer: Offer | None
    """None unless the page is about one product."""
    candidate: Offer | None = None
    """What another page would offer, should a list or a person say that it is a product's."""

    @property
    def page(self) -> Page:
        """With what its scripts wrote."""
        return self.view.page

    @property
    def layout(self) -> ProductLayout:
        return self.view.layout


def read_shop_page(
    page: Page,
    vocabulary: ShopVocabulary,
    fetch: Fetch = lambda url: None,
    is_product: bool | None = None,
    read_image: ReadImage | None = None,
) -> ShopPage:
    """`fetch` is asked for the images and scripts that the price depends on.

    `is_product` is what the page's siblings are. It overrules the page, unless that declares a code and a price.
    """
    view = view_page(page, vocabulary, fetch, read_image)
    layout = view.layout
    sku = shown_sku(layout.flow, layout.is_own, vocabulary)
    stock = shown_stock(layout.flow, layout.buying_area, layout.is_own, vocabulary)
    buttons = [is_on for _, is_on in buy_buttons(layout.flow, layout.buying_area, layout.is_own, vocabulary)]
    is_declared = (
        any(each.sku for each in view.declared_offers) and view.verdict and view.verdict.witnesses != ("page",)
    )
    if is_product is False and not (is_declared and not layout.leads_with_cards):
        return ShopPage(view, None)
    is_named_and_priced = bool(is_product and layout.heading and view.verdict)
    is_product = is_named_and_priced or is_product_page(view, bool(sku), stock, len(buttons), vocabulary)
    is_list = layout.leads_with_cards or (
        view.verdict and view.verdict.shown and is_in_filter(layout, view.verdict.shown)
    )
    if not is_product and not (view.verdict and layout.heading and not is_list):
        return ShopPage(view, None)
    offer = _offer(view, sku, _availability(view, stock, buttons), vocabulary)
    if stock:
        offer = replace(
            offer, stock_text=stock_statement(layout.flow, layout.buying_area, stock, layout.is_own, vocabulary)
        )
    elif not _declared(view, "availability"):
        offer = replace(offer, is_stock_assumed=True)
    return ShopPage(view, offer) if is_product else ShopPage(view, None, offer)


def _offer(view: PriceView, sku: str | None, availability: str | None, vocabulary: ShopVocabulary) -> Offer:
    page, layout, verdict = view.page, view.layout, view.verdict
    pairs = read_pairs(layout.flow, layout.anchor, layout.is_own, vocabulary)
    for declared_offer in view.declared_offers:
        pairs = declared_offer.specifications | pairs
    shown = verdict.shown if verdict else None
    url = canonical_address(view.metadata)
    sku = sku or _declared(view, "sku") or unlabelled_sku(layout)
    amounts = [price.amount for price in layout.own_prices if price.meaning in PAID_MEANINGS]
    may_be_settled = not verdict.is_sure if verdict else not unexplained_price(layout)
    image = _declared(view, "image") or _photo(layout)
    name = _name(view, labelled(pairs, "name", vocabulary))
    currency = _currency(view, url or "", vocabulary) if verdict else None
    costs = [shown_shipping_cost(layout, currency, vocabulary), *(each.shipping_cost for each in view.declared_offers)]
    return Offer(
        name=name,
        price=verdict.amount if verdict else None,
        list_price=list_price(layout, verdict) if verdict else None,
        currency=currency,
        availability=availability,
        url=url,
        sku=sku or worded_code(labelled(pairs, "sku", vocabulary)) or number_in_address(url or ""),
        is_sku_guessed=not sku,
        is_pictured=view.is_pictured,
        brand=_declared(view, "brand") or labelled(pairs, "brand", vocabulary),
        model=labelled(pairs, "model", vocabulary) or _declared(view, "model"),
        image=(resolve(base_url(page) or url or "", image, page.charset) or image) if image else None,
        category=read_category(view.metadata, layout, name or "") or _declared(view, "category"),
        condition=shown_condition(pairs, vocabulary) or _declared(view, "condition"),
        seller=shown_seller(layout, pairs, vocabulary) or _declared(view, "seller"),
        shipping_cost=next((cost for cost in costs if cost is not None), None),
        specifications=pairs,
        variants=priced_variants(page, layout, view.declared_offers, verdict.amount, vocabulary) if verdict else (),
        option_prices=option_prices(page.root, layout, verdict.amount) if verdict else {},
        option=selected_option(layout),
        price_text=" ".join(layout.flow.text[shown.start : shown.end].split()) if shown else "",
        witnesses=verdict.witnesses if verdict else (),
        is_doubtful=verdict is not None and not verdict.is_sure,
        amounts=tuple(amounts[:MAX_AMOUNTS_KEPT]) if may_be_settled else (),
        note="" if verdict else view.note or _why_no_price(view, vocabulary),
    )


def _why_no_price(view: PriceView, vocabulary: ShopVocabulary) -> str:
    layout = view.layout
    if view.page.font_faults and UNREAD_NUMBER.search(layout.flow.text, *layout.buying_area):
        return Message("reading.illegible_price", cause=why_unread(view.page))
    if teaser := TEASER.search(layout.flow.text, *layout.buying_area):
        return Message("reading.teaser", text=teaser[0])
    if lower := unexplained_price(layout):
        return Message("reading.lower_price", amount=lower.amount, label=lower.condition)
    if aside := set_aside_price(layout):
        if aside.meaning is AmountMeaning.ILLEGIBLE:
            return Message("reading.illegible_price", cause=aside.condition)
        return Message("reading.conditional_price", amount=aside.amount, label=aside.condition)
    if layout.withholds_price(vocabulary):
        return Message("reading.withheld")
    return Message("reading.blank_price") if layout.own_blanks else NO_PLACE_FOR_PRICE


def _declared(view: PriceView, field: str) -> str | None:
    return _first(getattr(declared_offer, field) for declared_offer in view.declared_offers)


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def _name(view: PriceView, labelled_name: str | None) -> str | None:
    heading = view.layout.heading
    if heading and heading.is_titled:
        return heading.text
    declared = _first(each.name for each in view.declared_offers if each.witness != "open-graph")
    return _first([declared, labelled_name, heading.text if heading else None, name_in_title(view.metadata.title)])


def _availability(view: PriceView, stock: str | None, buttons: list[bool]) -> str | None:
    """Words on the page and metadata both go stale, so where they disagree the button decides."""
    declared = _declared(view, "availability")
    if declared and stock and declared != stock:
        return IN_STOCK if any(buttons) else OUT_OF_STOCK
    if declared or stock:
        return declared or stock
    if buttons and not any(buttons) and not has_choices(view.layout.flow, view.layout.buying_area):
        return OUT_OF_STOCK
    return IN_STOCK if view.verdict or any(buttons) else None  # shops say so when they cannot deliver


def _currency(view: PriceView, url: str, vocabulary: ShopVocabulary) -> str | None:
    declared = (_declared(view, "currency") or "").upper() or None
    shown = [view.verdict.shown] if view.verdict and view.verdict.shown else []
    others = [] if declared else [*view.layout.own_prices, *view.layout.prices]
    sign = _first(price.sign for price in [*shown, *others])
    if not sign and not declared and (mark := vocabulary.sign.search(view.layout.flow.text, *view.layout.buying_area)):
        sign = mark[0]
    if not sign and not declared and view.layout.heading and has_han(view.layout.heading.text):
        sign = "元"
    return Locale(url, view.layout.locale.language, declared).currency(sign or "", vocabulary.currencies)


def _photo(layout: ProductLayout) -> str | None:
    """The picture nearest to the heading that is not a logo, a button or another product's."""
    flow = layout.flow
    images = [(abs(start - layout.anchor), start, each) for each, start in flow.placed("img")]
    for _, start, image in sorted(images, key=lambda each: each[:2])[:30]:
        source = _first(map(image.get, ("data-zoom-image", "data-src", "data-original", "data-lazyload", "src")))
        width = image.get("width", "")
        is_small = width.isdecimal() and int(width[:9]) < MIN_PHOTO_PIXELS
        is_price = start in layout.blanks or image in flow.pictured
        if source and not is_small and not is_price and not _NOT_A_PHOTO.search(source[:300]) and layout.is_own(start):
            return source
    return None
