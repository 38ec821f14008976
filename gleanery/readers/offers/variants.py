"""Variants that one page sells at different prices."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice

from lxml import etree

from gleanery.omissions import report_limit
from gleanery.page.embedded import read_json
from gleanery.page.parse import Element, Page
from gleanery.page.visible import shown_text
from gleanery.readers.offers.layout import ProductLayout
from gleanery.readers.offers.model import DeclaredOffer, Variant
from gleanery.readers.offers.script_data import read_variant, variant_names
from gleanery.readers.offers.shown_prices import ShownPrice
from gleanery.readers.offers.text_flow import PICTURE
from gleanery.readers.offers.vocabulary import OUT_OF_STOCK, AmountMeaning, ShopVocabulary
from gleanery.text.money import declared_amount, parse_amount
from gleanery.text.normal import collapse

MAX_VARIANTS = 250
MAX_CHOICE_LENGTH = 60
MAX_SPREAD = 3  # between the dearest and the cheapest variant of a plain list
MAX_CHOICES = 1_000  # options looked at; a list of countries may come first

_CHOICES = etree.XPath("//@data-price/.. | //@data-product_variations/.. | //option")
_PUNCTUATION = " -–—:：()（）[]"
_TIER = re.compile(
    r"^\W*\d+\W*\d*件?$|会员|用户|[:：]$|member|or more", re.IGNORECASE
)  # prices by quantity or by buyer
_SELECTED = re.compile(r"(?<![a-z])(?:selected|checked|active|current|cur|on)(?![a-z])")
_CHOOSER = re.compile(r"choose|swatch|variant|option|spec|sku|version|colou?r|size", re.IGNORECASE)


def priced_variants(
    page: Page,
    layout: ProductLayout,
    declared_offers: Sequence[DeclaredOffer],
    price: Decimal,
    vocabulary: ShopVocabulary,
) -> tuple[Variant, ...]:
    """The first list of choices that holds the page's price and another. Surcharges and add-ons do not hold it."""
    for listed in (
        *(each.variants for each in declared_offers),
        *_controls(page.root, layout, vocabulary),
        *_rows(layout, vocabulary),
    ):
        by_name = {variant.name: variant for variant in reversed(listed[:MAX_VARIANTS])}
        prices = {variant.price for variant in by_name.values()}
        if len(prices) > 1 and price in prices:
            if len(listed) > MAX_VARIANTS:
                report_limit(MAX_VARIANTS, "variants")
            return _with_own_names(page, tuple(reversed(by_name.values())))
    return ()


def _with_own_names(page: Page, variants: tuple[Variant, ...]) -> tuple[Variant, ...]:
    """Metadata may know a variant only by its code, and the page's scripts by its name."""
    if all(variant.name != variant.sku for variant in variants):
        return variants
    names = variant_names(page)
    named = tuple(variant._replace(name=names.get(variant.name, variant.name)) for variant in variants)
    return named if len({variant.name for variant in named}) == len(named) else variants


def selected_option(layout: ProductLayout) -> str:
    """The choices marked as selected, which tell apart the pages of variants that share a name."""
    flow, (low, high) = layout.flow, layout.buying_area
    chosen = (
        flow.text_of(element)
        for element, (start, end) in flow.spans.items()
        if low <= start < end < min(high, start + MAX_CHOICE_LENGTH)
        and _SELECTED.search(element.get("class", ""))
        and any(_CHOOSER.search(f"{box.get('class')} {box.get('id')}") for box in flow.around(start, layout.anchor))
    )
    return " ".join(dict.fromkeys(filter(None, chosen)))


def _controls(root: Element, layout: ProductLayout, vocabulary: ShopVocabulary) -> Iterator[tuple[Variant, ...]]:
    groups: dict[Element, list[Variant]] = {}
    found: list[Element] = _CHOICES(root)  # type: ignore[assignment]
    for element in found[:MAX_CHOICES]:
        if listed := read_json(element.get("data-product_variations", "")):  # WooCommerce
            yield tuple(filter(None, (read_variant(each) for each in listed if isinstance(each, dict))))
        elif (variant := _choice(element, layout, vocabulary)) and (group := choice_group(element, layout)) is not None:
            groups.setdefault(group, []).append(variant)
    yield from map(tuple, groups.values())


def _rows(layout: ProductLayout, vocabulary: ShopVocabulary) -> Iterator[tuple[Variant, ...]]:
    """Tables and lists with a row for each variant."""
    flow = layout.flow
    tables: dict[Element | None, list[Variant]] = {}
    for price in layout.own_prices:
        if price.meaning is not AmountMeaning.UNLABELLED or not layout.anchor < price.start < layout.buying_area[1]:
            continue
        row = next((box for box in flow.around(price.start, layout.anchor) if box.tag in ("tr", "li")), None)
        if row is None:
            continue
        name = _row_name(layout, row, price)
        if 0 < len(name) <= MAX_CHOICE_LENGTH and not _TIER.search(name) and not vocabulary.price_label.search(name):
            state = OUT_OF_STOCK if vocabulary.out_of_stock.search(flow.text_of(row)) else None
            tables.setdefault(row.getparent(), []).append(Variant(name, price.amount, None, state))
    yield from map(tuple, tables.values())


def _row_name(layout: ProductLayout, row: Element, price: ShownPrice) -> str:
    """What stands before the price. A list also holds fees and extras, so its rows must cost about the same."""
    flow = layout.flow
    if row.tag == "tr":
        is_first = len(row) > 1 and flow.spans.get(row[0], flow.spans[row])[1] <= price.start
        return flow.text_of(row[0]) if is_first else ""
    start, end = flow.spans[next(row.iterancestors())]
    dearest = max(each.amount for each in layout.own_prices if start <= each.start < end)
    name = collapse(flow.text[flow.spans[row][0] : price.start].replace(PICTURE, ""))
    is_choice = price.amount * MAX_SPREAD >= dearest and not re.search("[:：¥￥$€£元]", name)
    return name if is_choice else ""


def choice_group(element: Element, layout: ProductLayout) -> Element | None:
    """The box that holds a choice and its alternatives, if it belongs to the page's own product."""
    spans = layout.flow.spans
    shown = next((each for each in (element, *element.iterancestors()) if each in spans), None)
    if shown is None or spans[shown][0] > layout.buying_area[1] or not layout.is_own(spans[shown][0]):
        return None
    return next(
        (box for box in element.iterancestors() if len(list(islice(box.iterdescendants(element.tag), 2))) > 1), None
    )


def _choice(element: Element, layout: ProductLayout, vocabulary: ShopVocabulary) -> Variant | None:
    label = next(element.iterancestors("label"), element) if element.tag == "input" else element
    text = shown_text(label, layout.flow.view) or element.get("value", "")
    price = declared_amount(element.get("data-price"))
    if len(text) > MAX_CHOICE_LENGTH or vocabulary.buy.search(text):
        return None
    is_gone = vocabulary.out_of_stock.search(text) or element.get("disabled") is not None
    name = vocabulary.out_of_stock.sub("", text).strip(_PUNCTUATION)
    if stated := vocabulary.final_amount.search(name):
        name = name[: stated.start()].strip(_PUNCTUATION)
        number, locale = stated[1] or stated[2], layout.locale
        currency = locale.currency(stated[0].replace(number, "").strip(), vocabulary.currencies)
        price = None if name.endswith(("+", "加")) else price or parse_amount(number, currency, locale.language)
    return Variant(name, price, element.get("data-sku"), OUT_OF_STOCK if is_gone else None) if name and price else None
