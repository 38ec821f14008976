"""Checks on a shop's prices. None of them holds data back: a real price can halve overnight."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gleanery.messages import Message, sentences
from gleanery.outcome import Check
from gleanery.readers.offers.shop.seen_offer import SeenOffer
from gleanery.readers.offers.vocabulary import OUT_OF_STOCK

if TYPE_CHECKING:
    import duckdb

MAX_PRICE_RATIO = 3  # sales seldom go beyond two thirds off, while a lost digit or decimal point is a factor of ten
MAX_UNREAD_SHARE = 0.1  # a few products are "price on request" in any shop
SHOWN_ROWS = 20

_COMPARABLE = """
    select 1 from staged.offer as new join promoted.offer as old using (id)
    where new.price is not null and old.price is not null limit 1
"""
_JUMPS = """
    select new.name, old.price as previous_price, new.price, new.currency, new.url
    from staged.offer as new join promoted.offer as old using (id)
    where new.currency is not distinct from old.currency
        and greatest(new.price, old.price) > ? * least(new.price, old.price)
    order by greatest(new.price, old.price) / least(new.price, old.price) desc, id
"""


def check_price_jumps(connection: "duckdb.DuckDBPyConnection") -> Check | None:
    """Compares the staged offers with the promoted ones. None if no offer has a price in both."""
    if not connection.execute(_COMPARABLE).fetchall():
        return None
    jumps = connection.execute(_JUMPS, [MAX_PRICE_RATIO]).fetchall()
    rows = [
        {"name": name, "previous_price": float(previous), "price": float(price), "currency": currency, "url": url}
        for name, previous, price, currency, url in jumps[:SHOWN_ROWS]
    ]
    description = Message("quality.jumps" if jumps else "quality.no_jumps", prices=len(jumps), ratio=MAX_PRICE_RATIO)
    return Check("price_jumps", not jumps, description, figures={"jumps": len(jumps)}, rows=rows)


def check_prices_read(pages: Sequence[SeenOffer]) -> Check | None:
    on_sale = [page for page in pages if page.offer.availability != OUT_OF_STOCK]
    if not on_sale:
        return None
    unread = [page for page in on_sale if page.offer.price is None]
    is_passed = len(unread) <= MAX_UNREAD_SHARE * len(on_sale)
    priced = Message("quality.priced", priced=len(on_sale) - len(unread), products=len(on_sale))
    description = sentences([priced, "" if is_passed else Message("quality.pin_price")])
    rows = [{"name": page.offer.name, "url": page.url, "reason": page.offer.note} for page in unread[:SHOWN_ROWS]]
    return Check("prices_read", is_passed, description, figures={"without_price": len(unread)}, rows=rows)
