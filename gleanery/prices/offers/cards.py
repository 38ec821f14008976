"""Product cards: the small boxes in which lists and recommendations show other pages' products."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from gleanery.page.parse import Element
from gleanery.prices.offers.flow import Flow

MAX_CARD_LENGTH = 500  # characters: a long name, a blurb, two prices and some buttons
MAX_CARD_NESTING = 9
MIN_NAME_LENGTH = 4

_HEADINGS = ("h2", "h3", "h4", "h5")
_NOT_A_PAGE = re.compile(r"\s*(?:#|javascript:|mailto:|tel:|$)|.*\.(?:jpe?g|png|gif|webp|pdf)(?:\?|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Card:
    start: int
    end: int
    link: Element


def find_cards(flow: Flow, prices: Iterable[int], anchor: int) -> list[Card]:
    """The cards around the amounts at `prices`. No card holds `anchor`, the page's own heading."""
    found: dict[Element, Card] = {}
    alike: dict[tuple[str, ...], dict[Element, Card]] = defaultdict(dict)
    for offset in prices:
        for box in islice(flow.around(offset, anchor), MAX_CARD_NESTING):
            start, end = flow.spans[box]
            if end - start > MAX_CARD_LENGTH or box in found:
                break
            links = [
                link for link in box.iter("a") if link in flow.spans and not _NOT_A_PAGE.match(link.get("href", ""))
            ]
            named = [link for link in links if len(flow.text_of(link)) >= MIN_NAME_LENGTH]
            pictured = [link for link in links if link.find(".//img") is not None]
            if not named and not pictured:
                continue
            pictures = {link.get("href") for link in pictured}
            twice = [link for link in named if link.get("href") in pictures]
            if sure := twice or [link for link in named if link is box or _is_title_above(flow, link, box, offset)]:
                found[box] = Card(start, end, sure[0])
                break
            longest = max(named or pictured, key=lambda link: len(flow.text_of(link)))
            alike[_shape(box)][box] = Card(start, end, longest)
            if _has_twin(box) and len(flow.text_of(longest)) > 2 * MIN_NAME_LENGTH:
                break
    for cards in alike.values():
        if _are_repeated(cards):
            found |= cards
    return _innermost(found.values())


def _is_title_above(flow: Flow, link: Element, box: Element, offset: int) -> bool:
    """A list's last page may hold one card, with no twin to tell it by."""
    is_headed = any(each is not None and each.tag in _HEADINGS for each in (link.getparent(), *link[:1]))
    is_row = box.tag in ("li", "tr") and len(flow.text_of(link)) > 2 * MIN_NAME_LENGTH
    return (is_headed or is_row) and flow.spans[link][1] <= offset


def _shape(box: Element) -> tuple[str, ...]:
    return (*(element.tag for element in (box, *islice(box.iterancestors(), 2))), *(child.tag for child in box[:2]))


def _has_twin(box: Element) -> bool:
    return any(each is not None and _shape(each) == _shape(box) for each in (box.getprevious(), box.getnext()))


def _are_repeated(cards: dict[Element, Card]) -> bool:
    """Rows of a buying area also hold amounts and links, but they differ in what they are called."""
    names = {re.sub(r"\d+", "", box.get("class", "").strip().partition(" ")[0] + box.get("id", "")) for box in cards}
    return len({card.link.get("href") for card in cards.values()}) > len(names)


def _innermost(cards: Iterable[Card]) -> list[Card]:
    """Without the rows and grids that merely hold cards."""
    kept: list[Card] = []
    for card in sorted(cards, key=lambda card: (card.end, -card.start)):
        if not kept or card.start >= kept[-1].end:
            kept.append(card)
    return kept
