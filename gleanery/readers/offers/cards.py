"""Product cards: the small boxes in which lists and recommendations show other pages' products."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from gleanery.page.links import link_text
from gleanery.page.parse import Element
from gleanery.readers.offers.heading import Heading
from gleanery.readers.offers.text_flow import TextFlow
from gleanery.readers.offers.vocabulary import ShopVocabulary

MAX_CARD_LENGTH = 500  # characters: a long name, a blurb, two prices and some buttons
MAX_CARD_NESTING = 9
MIN_NAME = 4
LONG_NAME = 9  # characters; links in a buying area, such as 降价通知 or "Details", are shorter

_OPENS_PAGE = re.compile(r"location|window\.open\(")
_HEADINGS = ("h2", "h3", "h4", "h5")
_NOT_A_PAGE = re.compile(r"\s*(?:#|javascript:|mailto:|tel:|$)|.*\.(?:jpe?g|png|gif|webp|pdf)(?:\?|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Card:
    start: int
    end: int
    link: Element


def find_cards(
    flow: TextFlow, prices: Iterable[int], heading: Heading | None, vocabulary: ShopVocabulary
) -> list[Card]:
    """The cards around the amounts at `prices`. No card holds the page's own heading."""
    found: dict[Element, Card] = {}
    alike: dict[tuple[str, ...], dict[Element, Card]] = defaultdict(dict)
    for offset in prices:
        for box in islice(flow.around(offset, heading.start if heading else 0), MAX_CARD_NESTING):
            start, end = flow.spans[box]
            if end - start > MAX_CARD_LENGTH or box in found:
                break
            links = [link for link in box.iter("a") if link in flow.spans and _may_name(link, vocabulary)]
            if (sure := _sure_link(flow, box, links, offset, heading)) is not None:
                found[box] = Card(start, end, sure)
                break
            if links:
                longest = max(links, key=lambda link: len(flow.text_of(link)))
                alike[shape_of(box)][box] = Card(start, end, longest)
                if _has_twin(box) and len(flow.text_of(longest)) >= LONG_NAME:
                    break
    for cards in alike.values():
        if _are_repeated(cards):
            found |= cards
    return _innermost(found.values())


def _may_name(link: Element, vocabulary: ShopVocabulary) -> bool:
    return _names_page(link_text(link), link.get("href", ""), vocabulary)


@lru_cache(maxsize=4096)
def _names_page(text: str, href: str, vocabulary: ShopVocabulary) -> bool:
    is_action = (words := vocabulary.action.search(text)) and len(text) < 2 * len(words[0]) + 2
    return not is_action and not _NOT_A_PAGE.match(href)


def _sure_link(
    flow: TextFlow, box: Element, links: list[Element], offset: int, heading: Heading | None
) -> Element | None:
    """The link that makes a box a card even without a twin, as on a list's last page."""
    if box in links or (box.tag in ("div", "li", "tr") and _OPENS_PAGE.search(box.get("onclick", ""))):
        return box
    pictured = {link.get("href") for link in links if link.find(".//img") is not None}
    for link in links:
        length, gap = len(flow.text_of(link)), offset - flow.spans[link][1]
        is_headed = any(each is not None and each.tag in _HEADINGS for each in (link.getparent(), *islice(link, 1)))
        outnames_page = heading is not None and length > len(heading.text) and gap < LONG_NAME
        is_row = length >= LONG_NAME and (box.tag in ("li", "tr") or outnames_page)
        is_above = heading is not None and offset < heading.start and length >= MIN_NAME and gap < LONG_NAME
        is_row = is_row or (is_above and "\n" not in flow.text[flow.spans[link][1] : offset])
        if length > 1 - is_headed and (link.get("href") in pictured or ((is_headed or is_row) and gap >= 0)):
            return link
    return None


def shape_of(box: Element) -> tuple[str, ...]:
    return (
        *(element.tag for element in (box, *islice(box.iterancestors(), 2))),
        *(child.tag for child in islice(box, 2)),
    )


def _has_twin(box: Element) -> bool:
    return any(each is not None and shape_of(each) == shape_of(box) for each in (box.getprevious(), box.getnext()))


def _are_repeated(cards: dict[Element, Card]) -> bool:
    """Rows of a buying area also hold amounts and links, but they differ in what they are called."""
    names = {re.sub(r"\d+", "", box.get("class", "").strip().partition(" ")[0] + box.get("id", "")) for box in cards}
    targets = {card.link.get("href") for card in cards.values()}
    texts = {link_text(card.link) or card.link.get("href") for card in cards.values()}  # not a row of "Compare" links
    return min(len(targets), len(texts)) > len(names)


def _innermost(cards: Iterable[Card]) -> list[Card]:
    """Without the rows and grids that merely hold cards."""
    kept: list[Card] = []
    for card in sorted(cards, key=lambda card: (card.end, -card.start)):
        if not kept or card.start >= kept[-1].end:
            kept.append(card)
    return kept
