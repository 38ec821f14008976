"""Offers that became cheap, fell in price, or came back in stock."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal

from gleanery.alerts.alert import AlertItem
from gleanery.alerts.watching.changes import RecordChange, Values
from gleanery.alerts.watching.finds import WatchHit
from gleanery.alerts.watching.keywords import has_keywords
from gleanery.project.folder import Project
from gleanery.project.watches import PriceFilter


def price_finds(
    project: Project,
    site: str,
    changes: Iterable[RecordChange],
    wanted: PriceFilter,
    watched_offers: Callable[[], Mapping[str, Values]],
) -> Iterator[WatchHit]:
    """`watched_offers` gives the current offers of all the watch's sites, by id."""
    found = [(change, news) for change in changes if (news := _news(change, wanted)) and _fits(change.values, wanted)]
    matched = _offers_of(project, wanted.product) if found and wanted.product else None
    found = [(change, news) for change, news in found if matched is None or change.id in matched]
    if found and wanted.below and not wanted.currency:
        offers = (offer for key, offer in watched_offers().items() if matched is None or key in matched)
        currency = _usual_currency(offer for offer in offers if _fits(offer, wanted))
        without_below = wanted.model_copy(update={"below": None})
        found = [
            (change, news)
            for change, _ in found
            if (news := _news(change, wanted if change.values.get("currency") in (currency, None) else without_below))
        ]
    for change, news in found:
        text = f"{change.values.get('name', '')}: {news} ({site})"
        yield WatchHit(change.key, change.id, AlertItem(text, change.values.get("url", change.url)))


def _usual_currency(offers: Iterable[Values]) -> str | None:
    """The currency of a `below` that names none: that of most offers. Of equals, the yuan is taken first."""
    counts = Counter(offer["currency"] for offer in offers if "currency" in offer)
    return min(counts, key=lambda currency: (-counts[currency], currency != "CNY", currency), default=None)


def _fits(offer: Values, wanted: PriceFilter) -> bool:
    text = " ".join(offer.get(name, "") for name in ("brand", "name", "model", "sku"))
    return wanted.currency in (None, offer.get("currency")) and has_keywords(text, wanted.keywords, wanted.without)


def _news(change: RecordChange, wanted: PriceFilter) -> str:
    """Describe the change if the watch asks for it. A price counts only while the offer can be ordered."""
    now, before = change.values, change.before
    if change.event == "gone" or now.get("availability") == "OutOfStock":
        return ""
    is_back = change.has_returned or before.get("availability") == "OutOfStock"
    price = now.get("price") or None  # shops show 0 for "ask us"
    old = (before.get("price") or None) if before.get("currency") == now.get("currency") else None
    drop = (old - price) / old * 100 if old and price else 0
    reasons = []
    if wanted.below and price and price < wanted.below and (is_back or not old or drop > 0):
        reasons.append(f"below {_amount(wanted.below)}")
    if wanted.drop_percent and drop >= wanted.drop_percent:
        reasons.append(f"down {drop:.0f}%")
    if wanted.back_in_stock and is_back:
        reasons.append("back in stock")
    if reasons and price:
        was = f", was {_amount(old)}" if old and old != price else ""
        reasons.insert(0, f"{_amount(price)} {now.get('currency', '')}".strip() + was)
    return ", ".join(reasons)


def _amount(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _offers_of(project: Project, products: tuple[str, ...]) -> set[str]:
    """The ids of these products' offers, without bundles and suspect links, whose prices would mislead."""
    from gleanery.warehouse.reading import connect

    with connect(project) as connection:
        query = "select offer_id from products.product_offer where product_id in ? and not is_bundle and not is_suspect"
        return {offer_id for (offer_id,) in connection.execute(query, [list(products)]).fetchall()}
