"""Offers as lists show them: in cards, in the rows of a price table, and in boxes that link to nothing."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from statistics import median

from gleanery.messages import Message
from gleanery.omissions import limited
from gleanery.page.parse import Element
from gleanery.readers.offers.cards import MAX_CARD_LENGTH, MAX_CARD_NESTING, shape_of
from gleanery.readers.offers.facts import shown_sku
from gleanery.readers.offers.layout import ProductLayout
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.price_view import PriceView
from gleanery.readers.offers.shown_prices import MAX_AMOUNTS, ShownPrice, label_before
from gleanery.readers.offers.stock import buy_buttons, stock_in_cell, stock_within
from gleanery.readers.offers.text_flow import PICTURE, TextFlow
from gleanery.readers.offers.vocabulary import IN_STOCK, PAID_MEANINGS, AmountMeaning, ShopVocabulary
from gleanery.readers.offers.vote import is_in_sentence
from gleanery.text.money import AMOUNT, parse_amount
from gleanery.text.normal import collapse, has_han, label_key

MIN_NAME_BYTES = 6  # two Chinese characters or a short English word
MAX_NAME_LENGTH = 120

_NAMING_TAGS = ("h2", "h3", "h4", "h5", "dt")

Rows = dict[Element, Offer]


def listed_offers(view: PriceView, vocabulary: ShopVocabulary) -> list[Offer]:
    """The offers of a page that sells several products without linking to them, and none of its own."""
    if any(each.name and each.witness != "open-graph" for each in view.declared_offers):
        return []
    rows = dict(limited(_table_rows(view, vocabulary), MAX_AMOUNTS, "priced_rows")) or _boxes(view, vocabulary)
    return list(rows.values()) if rows and not _has_own_product(view, rows, vocabulary) else []


def offer_within(view: PriceView, start: int, end: int, vocabulary: ShopVocabulary) -> Offer | None:
    """The price that a card or a box shows, unless it shows several of which none is called the one to pay."""
    prices = _prices_within(view.layout, start, end)
    paid = next(filter(None, ([each for each in prices if each.meaning is kind] for kind in PAID_MEANINGS)), [])
    if len({each.amount for each in paid}) != 1:
        return None
    price = paid[0]
    higher = (each.amount for each in prices if each.meaning is AmountMeaning.LIST and each.amount > price.amount)
    return Offer(
        price=price.amount,
        list_price=next(higher, None),
        currency=_currency(view, price.sign, view.layout.flow.text[start:end], vocabulary),
        price_text=collapse(view.layout.flow.text[price.start : price.end]),
        witnesses=("list",),
    )


def _prices_within(layout: ProductLayout, start: int, end: int) -> list[ShownPrice]:
    low, high = (bisect_left(layout.prices, offset, key=lambda price: price.start) for offset in (start, end))
    return list(layout.prices[low:high])


def _currency(view: PriceView, sign: str, text: str, vocabulary: ShopVocabulary) -> str | None:
    sign = sign or ("元" if has_han(text) else "")
    return view.layout.locale.currency(sign, vocabulary.currencies)


def _has_own_product(view: PriceView, rows: Rows, vocabulary: ShopVocabulary) -> bool:
    """A product's page has rows too, for its variants and extras. A list's heading is a category's short name."""
    layout = view.layout
    spans = [layout.flow.spans[row] for row in rows]

    def is_outside(offset: int) -> bool:
        return layout.is_own(offset) and not any(start <= offset < end for start, end in spans)

    if layout.heading is None or not is_outside(layout.anchor):
        return False
    has_price = view.verdict and view.verdict.is_sure and view.verdict.shown and is_outside(view.verdict.shown.start)
    if has_price or buy_buttons(layout.flow, layout.buying_area, is_outside, vocabulary):
        return True
    is_long = len(layout.heading.text) > median(len(offer.name or "") for offer in rows.values())
    return is_long and view.verdict is not None


def _table_rows(view: PriceView, vocabulary: ShopVocabulary) -> Iterator[tuple[Element, Offer]]:
    """Under a header that names a product's and a price's column, a bare number is a price."""
    flow = view.layout.flow
    for table in view.page.root.iter("table"):
        rows = [row for part in (table, *table) for row in part.iterchildren("tr") if row in flow.spans]
        for place, header in enumerate(rows[:2]):
            labels = [flow.text_of(cell) for cell in header if flow.spans.get(cell, (0, 0))[1] > 0][:20]
            if columns := _columns(labels, vocabulary):
                for row in rows[place + 1 :]:
                    cells = [flow.text_of(cell) for cell in row if cell in flow.spans]
                    if len(cells) == len(labels) and view.layout.is_own(flow.spans[row][0]):
                        values = {name: cells[column] for name, column in columns.items()}
                        if offer := _table_offer(view, values, labels[columns["price"]], vocabulary):
                            yield row, offer
                break


def _columns(labels: list[str], vocabulary: ShopVocabulary) -> dict[str, int]:
    if any(len(label) > MAX_NAME_LENGTH for label in labels):
        return {}
    keys = list(map(label_key, labels))
    known = {name: vocabulary.labels.get(name, ()) for name in ("sku", "brand", "model", "availability")}
    known["name"] = (*vocabulary.labels.get("name", ()), *vocabulary.name_column, *known["model"])
    columns = {name: keys.index(key) for name, own in known.items() for key in own[::-1] if key in keys}
    meanings = [label_before(label, len(label), vocabulary) for label in labels]
    paid = [meanings.index(kind) for kind in PAID_MEANINGS if kind in meanings and kind is not AmountMeaning.UNLABELLED]
    return {**columns, "price": paid[0]} if paid and "name" in columns else {}


def _table_offer(view: PriceView, values: dict[str, str], price_label: str, vocabulary: ShopVocabulary) -> Offer | None:
    shown, name = values["price"], values["name"]
    numbers = AMOUNT.findall(shown)
    if not name or not (len(numbers) == 1 or vocabulary.no_price.search(shown)):
        return None
    unit = "万" if "万" in price_label and "万" not in shown else ""
    sign = vocabulary.sign.search(f"{shown} {price_label}")
    currency = _currency(view, sign[0] if sign else "", price_label, vocabulary)
    price = parse_amount(numbers[0] + unit, currency, view.layout.locale.language) if numbers else None
    return Offer(
        name=name,
        price=price,
        currency=currency if price else None,
        availability=stock_in_cell(values.get("availability", ""), vocabulary) or IN_STOCK,
        sku=values.get("sku") or None,
        brand=values.get("brand") or None,
        model=values.get("model") or None,
        price_text=shown,
        witnesses=("list",),
        note="" if price else Message("reading.list_withholds"),
    )


def _boxes(view: PriceView, vocabulary: ShopVocabulary) -> Rows:
    """The smallest boxes that hold a name and a price. One alone counts only if its name is marked as one."""
    layout, flow = view.layout, view.layout.flow
    alike: dict[tuple[str, ...], Rows] = defaultdict(dict)
    for price in layout.own_prices:
        if price.meaning not in PAID_MEANINGS:
            continue
        owner = flow.owner(price.start)
        for box in (owner, *islice(owner.iterancestors(), MAX_CARD_NESTING)):
            start, end = flow.spans[box]
            if end - start > MAX_CARD_LENGTH or not (offer := offer_within(view, start, end, vocabulary)):
                break
            if name := _marked_name(flow, box) or _plain_name(layout, box, price, vocabulary):
                stock = stock_within(flow, (start, end), layout.is_own, vocabulary)
                sku = shown_sku(flow, layout.is_own, vocabulary, (start, end))
                alike[shape_of(box)][box] = replace(offer, name=name, availability=stock or IN_STOCK, sku=sku)
                break
    rows = max(alike.values(), key=len, default={})
    is_alone = len({offer.name for offer in rows.values()}) == 1
    return {} if is_alone and not _is_item(flow, next(iter(rows)), layout.anchor) else rows


def _is_item(flow: TextFlow, box: Element, anchor: int) -> bool:
    return bool(_marked_name(flow, box)) and flow.spans[box][0] > anchor


def _marked_name(flow: TextFlow, box: Element) -> str:
    marked = (each for each in box.iterdescendants() if each.tag in _NAMING_TAGS or each in flow.named)
    return next((text for each in marked if _is_name(text := flow.text_of(each))), "")


def _plain_name(layout: ProductLayout, box: Element, price: ShownPrice, vocabulary: ShopVocabulary) -> str:
    """The first words of the box, up to its first amount or labelled fact."""
    start, end = layout.flow.spans[box]
    first = _prices_within(layout, start, end)[0]
    text = layout.flow.text[start : first.start].replace(PICTURE, "").strip().partition("\n")[0]
    name = collapse(re.sub(r"\S{0,3}[价價]格?[\s:：]*$|[\s:：—-]+$", "", text))
    is_label = re.search("[:：。]", name) or label_before(name, len(name), vocabulary) is not AmountMeaning.UNLABELLED
    goes_on = is_in_sentence(layout, price) and re.search("[，。]", layout.flow.text[start:end])
    return name if _is_name(name) and not is_label and not goes_on else ""


def _is_name(text: str) -> bool:
    is_worded = len(re.findall(r"[^\W\d]", text)) > 1
    return is_worded and len(text.encode()) >= MIN_NAME_BYTES and len(text) <= MAX_NAME_LENGTH
