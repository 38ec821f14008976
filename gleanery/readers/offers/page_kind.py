"""Telling a product's page from a list, a home page or an article, all of which also show prices."""

from gleanery.readers.offers.layout import LIST_BUTTONS, LIST_CARDS, ProductLayout
from gleanery.readers.offers.price_view import PriceView
from gleanery.readers.offers.shown_prices import ShownPrice
from gleanery.readers.offers.vocabulary import OUT_OF_STOCK, AmountMeaning, ShopVocabulary
from gleanery.readers.offers.vote import is_in_sentence, set_aside_price, unexplained_price

MIN_SIGNS = 3  # any two, such as a titled heading and a price under it, are also found in a news item


def is_product_page(
    view: PriceView, has_sku: bool, stock: str | None, buttons: int, vocabulary: ShopVocabulary
) -> bool:
    layout, verdict = view.layout, view.verdict
    leads_with_cards = layout.leads_with_cards
    is_declared = any(each.name and each.witness != "open-graph" for each in view.declared_offers)
    has_code = has_sku or any(each.sku for each in view.declared_offers)
    if verdict and verdict.witnesses != ("page",):  # a category may declare its lowest price
        return bool(verdict.shown or has_code or buttons or not leads_with_cards)
    if layout.heading is None:
        return False
    is_titled = layout.heading.is_titled
    signs = is_titled + has_code + bool(buttons) + bool(stock) + is_declared
    if verdict is None or verdict.shown is None:
        signs += has_sku + bool(layout.own_blanks) + (stock == OUT_OF_STOCK) * (2 - bool(layout.cards))
        signs += bool(layout.announced_blanks(vocabulary)) + 2 * layout.withholds_price(vocabulary)
        signs += 2 * bool((buttons and set_aside_price(layout)) or unexplained_price(layout))
        return signs - 2 * leads_with_cards >= MIN_SIGNS
    if buttons >= LIST_BUTTONS and _has_many_prices(layout) and not has_code and not is_declared:
        return False
    if not (has_code or buttons or is_declared) and is_in_filter(layout, verdict.shown):
        return False
    if leads_with_cards and not (has_code or buttons or is_declared or _has_list_price(layout) or _stands_out(view)):
        return False
    is_first = layout.button is not None or not any(
        layout.anchor < card.start < verdict.shown.start for card in layout.cards
    )
    is_announced = not is_in_sentence(layout, verdict.shown) and verdict.shown.meaning is not AmountMeaning.UNLABELLED
    signs += is_first + verdict.is_sure + is_announced + _has_list_price(layout)
    signs += verdict.is_sure and verdict.shown.end <= (layout.button or 0)
    signs += 2 * _is_name_and_price(layout, verdict.shown)
    return signs >= MIN_SIGNS + (len(layout.cards) >= LIST_CARDS and not is_titled)


def is_in_filter(layout: ProductLayout, price: ShownPrice) -> bool:
    """A form above cards that posts nothing narrows a list, and its amounts are the list's range."""
    forms = (box for box in layout.flow.around(price.start, layout.anchor) if box.tag == "form")
    is_query = any(form.get("method", "get").lower() == "get" for form in forms)
    return is_query and any(card.start > price.start for card in layout.cards)


def _is_name_and_price(layout: ProductLayout, price: ShownPrice) -> bool:
    """The barest page: its one amount is the whole line under its heading."""
    start, end = layout.flow.line_at(price.start)
    is_line = layout.flow.text[start:end].strip() == layout.flow.text[price.start : price.end].strip()
    return is_line and len(layout.prices) == 1 and 0 <= start - layout.buying_area[0] < 5


def _stands_out(view: PriceView) -> bool:
    """One clear price between the heading and the cards. A list has at most a filter's band of prices there."""
    layout, verdict = view.layout, view.verdict
    first_card = min(card.start for card in layout.cards if card.start >= layout.anchor)
    above = [price for price in layout.prices if layout.anchor < price.start < first_card]
    if verdict is None or verdict.shown is None or verdict.shown not in above or not verdict.is_sure:
        return False
    return not any(0 <= price.start - verdict.shown.end < 5 for price in above)


def _has_list_price(layout: ProductLayout) -> bool:
    return any(
        price.meaning is AmountMeaning.LIST and price.start < layout.buying_area[1] for price in layout.own_prices
    )


def _has_many_prices(layout: ProductLayout) -> bool:
    return (
        len({price.amount for price in layout.own_prices if price.meaning is not AmountMeaning.OTHER}) >= LIST_BUTTONS
    )
