"""Reading a list of one card. Nothing repeats on its page, so cards from a sibling page are put beside it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from lxml import etree

from gleanery.crawl.reading import SampleCards
from gleanery.page.parse import Element, Page
from gleanery.page.repair import build_tree
from gleanery.page.structure import Marks, marks_of, structure_of
from gleanery.tables.model import WebTable

CARDS = 3
MAX_CARD_CHARACTERS = 20_000


def learn_sample_cards(tables: Iterable[dict[str, Any]], open_page: Callable[[], Page | None]) -> SampleCards | None:
    """The first cards of the longest of a page's stored tables, if that is a list of cards."""
    lists = [table for table in tables if table["kind"] == "list" and table["parent"] is None]
    main = max(lists, key=lambda table: len(table["rows"]), default=None)
    pattern = main["pattern"] if main and len(main["rows"]) > 1 else ""
    if pattern.count(" > ") != 1 or pattern.startswith(("table", "tbody", "tr")) or not (page := open_page()):
        return None
    cards = max(_card_sets(page, pattern), key=len, default=[])[:CARDS]
    markup = "".join(etree.tostring(card, method="html", encoding="unicode", with_tail=False) for card in cards)
    return SampleCards(pattern, markup) if len(cards) > 1 and len(markup) <= CARDS * MAX_CARD_CHARACTERS else None


def card_marks(sample: SampleCards) -> Marks:
    """The marks that a page must have to hold such a card."""
    steps = (step.partition(".") for step in sample.pattern.split(" > "))
    return marks_of(structure_of("".join(f'<{tag} class="{name}">' for tag, _, name in steps)))


def read_beside(page: Page, sample: SampleCards, read: Callable[[Page], list[WebTable]]) -> list[WebTable] | None:
    """The page's tables, with its lone card read as a list. None if it has no such card. The page is left as it was."""
    lone = [cards[0] for cards in _card_sets(page, sample.pattern) if len(cards) == 1]
    root = build_tree(f"<body>{sample.markup}</body>")
    if len(lone) != 1 or root is None or (holder := lone[0].getparent()) is None:
        return None
    card, guests = lone[0], root.findall("body/*")
    guest_marks = marks_of(structure_of(sample.markup))
    own_marks = marks_of(structure_of(etree.tostring(card, method="html", encoding="unicode")))
    if 2 * len(own_marks & guest_marks) <= len(guest_marks):  # such as an item that says that there are none
        return None
    if guests[0].find(".//a") is not None and card.find(".//a") is None:  # a record's own page, in a card's markup
        return None
    for guest in reversed(guests):
        holder.insert(holder.index(card) + 1, guest)
    try:
        tables = read(page)
        inside = {element for guest in guests for element in guest.iter()}
        padded = [table for table in tables if table.element is holder and len(table.rows) == 1 + len(guests)]
        has_nested = any(table.parent is not None or table.element in inside for table in tables)
    finally:
        for guest in guests:
            holder.remove(guest)
    if len(padded) != 1 or has_nested:  # no guest's value may be left in any table
        return None
    table = padded[0]
    table.rows, table.legend_words, table.sections = table.rows[:1], table.legend_words[:1], table.sections[:1]
    table.anchors = [anchor for anchor in table.anchors if anchor.row == 0]
    return tables


def _card_sets(page: Page, pattern: str) -> Iterator[list[Element]]:
    """For each holder that fits a pattern such as `ul.list > li.card`, its cards."""
    holder_step, card_step = pattern.split(" > ")
    for holder in page.root.iter(holder_step.partition(".")[0]):
        if _step(holder) == holder_step:
            yield [card for card in holder if _step(card) == card_step]


def _step(element: Element) -> str:
    return ".".join([str(element.tag), *element.get("class", "").split()[:1]])
