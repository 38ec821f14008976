"""The visible page, sorted into the product's own part and the rest."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gleanery.page.parse import Page
from gleanery.readers.offers.cards import Card, find_cards
from gleanery.readers.offers.conditions import with_conditions
from gleanery.readers.offers.heading import PRICE_REACH, Heading, find_heading
from gleanery.readers.offers.illegible import TEASER, with_illegible
from gleanery.readers.offers.shown_prices import (
    MAX_AMOUNTS,
    ShownPrice,
    find_prices,
    is_beside_product,
    label_before,
    picture_places,
)
from gleanery.readers.offers.stock import buy_buttons
from gleanery.readers.offers.text_flow import TextFlow
from gleanery.readers.offers.vocabulary import AmountMeaning, ShopVocabulary
from gleanery.text.currencies import Locale

BUYING_AREA = 2_000  # characters after the heading in which price, stock and button stand, choices of size included
LIST_CARDS = 3  # with this many cards right under its heading, a page has to prove that it has a product of its own
MAX_SECTION_HEADING = 30  # characters
LIST_BUTTONS = 4  # a product has up to three: buy, add to cart, and a bar that stays in view
BUTTON_REACH = 300  # characters from an amount to the buy button


@dataclass(frozen=True)
class ProductLayout:
    flow: TextFlow
    locale: Locale
    heading: Heading | None
    prices: Sequence[ShownPrice]
    blanks: Sequence[int]
    """Where an image or an empty element stands in the place of a price."""
    cards: Sequence[Card]
    others_start: int
    """Where the first section of other products after the heading begins."""
    button: int | None = None
    """Where the product's first buy button stands, unless the page has as many as a list."""

    @property
    def anchor(self) -> int:
        return self.heading.start if self.heading else 0

    @property
    def buying_area(self) -> tuple[int, int]:
        end = self.heading.end if self.heading else 0
        return end, min(max(end + BUYING_AREA, (self.button or 0) + BUTTON_REACH), self.others_start)

    @property
    def leads_with_cards(self) -> bool:
        low, high = self.buying_area
        return sum(low <= card.start < high for card in self.cards) >= LIST_CARDS

    @cached_property
    def own_prices(self) -> list[ShownPrice]:
        return [price for price in self.prices if self.is_own(price.start)]

    @cached_property
    def own_blanks(self) -> list[int]:
        low, high = self.anchor - MAX_SECTION_HEADING, self.buying_area[1]
        return [offset for offset in self.blanks if low <= offset <= high and self.is_own(offset)]

    def announced_blanks(self, vocabulary: ShopVocabulary) -> list[int]:
        """Those of its own blanks that stand after a price's label."""
        text = self.flow.text
        starts = {offset: len(text[:offset].rstrip("¥￥$€£ ")) for offset in self.own_blanks}
        paid = (AmountMeaning.SALE, AmountMeaning.PRICE)
        return [offset for offset, start in starts.items() if label_before(text, start, vocabulary) in paid]

    def withholds_price(self, vocabulary: ShopVocabulary) -> bool:
        """Whether words such as 面议 stand right under the heading."""
        start, end = self.buying_area
        reach = (self.flow.text, start, min(end, start + PRICE_REACH))
        found = vocabulary.no_price.search(*reach) or TEASER.search(*reach)
        if found is None or not self.is_own(found.start()):
            return False
        line_start, line_end = self.flow.line_at(found.start())
        return line_end - line_start < MAX_SECTION_HEADING

    def is_own(self, offset: int) -> bool:
        """Whether the text at `offset` is about the page's own product."""
        return not self.is_in_card(offset) and not is_beside_product(self.flow, offset, self.anchor)

    def is_in_card(self, offset: int) -> bool:
        index = bisect_right(self.cards, offset, key=lambda card: card.start) - 1
        return index >= 0 and offset < self.cards[index].end


def lay_out(
    page: Page, flow: TextFlow, titles: Sequence[str], locale: Locale, vocabulary: ShopVocabulary
) -> ProductLayout:
    prices = with_conditions(flow, with_illegible(page, flow, find_prices(flow, locale, vocabulary)), vocabulary)
    places = [price.start for price in prices if price.meaning is not AmountMeaning.OTHER]
    blanks = picture_places(flow, vocabulary)[:MAX_AMOUNTS]
    places = sorted(places + blanks)
    heading = find_heading(flow, titles, places, vocabulary)
    cards = find_cards(flow, places, heading, vocabulary)
    layout = ProductLayout(flow, locale, heading, prices, blanks, cards, len(flow.text))
    layout = replace(layout, button=_own_button(layout, vocabulary))
    return replace(layout, others_start=_others_start(layout, vocabulary))


def _own_button(layout: ProductLayout, vocabulary: ShopVocabulary) -> int | None:
    """The first control that buys, outside the boxes that hold other products' cards."""
    flow = layout.flow
    if layout.heading is None:
        return None
    places = sorted(
        offset
        for offset, _ in buy_buttons(flow, (layout.heading.end, len(flow.text)), layout.is_own, vocabulary)
        if any(box.tag in ("a", "button", "input") for box in flow.around(offset, layout.anchor))
    )
    if not 0 < len(places) < LIST_BUTTONS:
        return None
    start, end = flow.spans[[*flow.around(places[0], layout.anchor)][:3][-1]]
    return None if any(start <= card.start < min(end, places[0]) for card in layout.cards) else places[0]


def _others_start(layout: ProductLayout, vocabulary: ShopVocabulary) -> int:
    """A slogan may also say "best seller", so such words count as a heading or with a card right after them.

    Those before the product's button head a side column that comes first in the markup.
    """
    flow, cards = layout.flow, layout.cards
    since = layout.button or layout.buying_area[0]
    for words in vocabulary.other_products.finditer(flow.text, since, since + 2 * BUYING_AREA):
        start, end = flow.line_at(words.start())
        is_heading = flow.owner(words.start()).tag in ("h2", "h3", "h4") and end - start < MAX_SECTION_HEADING
        if is_heading or any(0 <= card.start - words.end() < MAX_SECTION_HEADING for card in cards):
            return start
    return len(flow.text)
