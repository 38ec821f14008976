"""Offers that became cheap, fell or rose in price, or came back in stock."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from gleanery.alerts.alert import AlertItem
from gleanery.alerts.watching.changes import RecordChange, Values
from gleanery.alerts.watching.finds import WatchHit
from gleanery.alerts.watching.keywords import has_keywords
from gleanery.matching.price_doubts import JudgedPrice
from gleanery.matching.tables import read_judged_prices
from gleanery.messages import Message, term, worded
from gleanery.project.folder import Project
from gleanery.project.terms import unit_term
from gleanery.project.watches import PriceFilter

Judged = Mapping[tuple[str, float], JudgedPrice]


def price_finds(
    project: Project,
    site: str,
    changes: Sequence[RecordChange],
    wanted: PriceFilter,
    watched_offers: Callable[[], Mapping[str, Values]],
) -> Iterator[WatchHit]:
    """`watched_offers` gives the current offers of all the watch's sites, by id."""
    fitting = [change for change in changes if _fits(change.values, wanted)]
    judged = read_judged_prices(project.data / "products", {change.id for change in fitting})
    found = [change for one in fitting if _reasons(change := _without_jump_before(one, judged), wanted)]
    is_about_products = wanted.product or wanted.brand or wanted.category
    matched = _products_of_offers(project, wanted) if found and is_about_products else None
    found = [change for change in found if matched is None or change.id in matched]
    currency = wanted.currency
    if found and (wanted.below or wanted.drop_amount) and not currency:
        offers = (offer for key, offer in watched_offers().items() if matched is None or key in matched)
        currency = usual_currency(offer for offer in offers if _fits(offer, wanted))
    without_sums = wanted.model_copy(update={"below": None, "drop_amount": None})
    for change in found:
        now = change.values
        if reasons := _reasons(change, wanted if now.get("currency") in (currency, None) else without_sums):
            news, data = described(now.get("price"), _old_price(change), now.get("currency", ""), reasons)
            data |= {"offer_id": change.id, "name": now.get("name", ""), "site": site}
            data |= {"product_id": matched[change.id]} if matched else {}
            item = AlertItem(
                Message("alerts.offer", name=data["name"], news=news, site=site), now.get("url", change.url), data
            )
            price = judged.get((change.id, data["price"]))
            yield WatchHit(change.key, change.id, item, is_held=bool(price and price.doubt))


def described(
    price: Decimal | None, old: Decimal | None, currency: str, reasons: Mapping[str, str]
) -> tuple[str, dict[str, Any]]:
    """A find in words, and as data for webhooks. `reasons` has the words for each reason's name."""
    words = Message("general.commas", parts=list(reasons.values()))
    if price:
        now = f"{_amount(price)} {currency}".strip()
        if currency:
            now = term(now, f"{_amount(price)} {worded(unit_term(currency), 'zh')}")
        if old and old != price:
            now = Message("alerts.price_was", price=now, old=_amount(old))
        words = Message("alerts.price_and_reasons", price=now, reasons=words)
    prices = {"price": float(price) if price else None, "previous_price": float(old) if old else None}
    return words, {**prices, "currency": currency or None, "reasons": list(reasons)}


def usual_currency(offers: Iterable[Values]) -> str | None:
    """The currency of a sum, where the watch names none: that of most offers. Of equals, the yuan is taken first."""
    counts = Counter(offer["currency"] for offer in offers if "currency" in offer)
    return min(counts, key=lambda currency: (-counts[currency], currency != "CNY", currency), default=None)


def product_condition(wanted: PriceFilter) -> tuple[str, list[object]]:
    """SQL over `products.product` for the watch's products, brands and categories, and its parameters."""
    tests = {
        "product.id in ?": wanted.product,
        # 云鹊（Yunque） answers to either name, and 数码/手机 to either level.
        **{
            f"list_has_any([lower({column})] || list_transform("
            f"regexp_split_to_array(lower({column}), '[()（）/>;；,，|]'), lambda part: trim(part)), ?)": [
                name.lower() for name in names
            ]
            for column, names in (("product.brand", wanted.brand), ("product.category", wanted.category))
        },
    }
    given = {test: list(values) for test, values in tests.items() if values}
    return " and ".join(given) or "true", [*given.values()]


def _fits(offer: Values, wanted: PriceFilter) -> bool:
    text = " ".join(offer.get(name, "") for name in ("brand", "name", "model", "sku"))
    return wanted.currency in (None, offer.get("currency")) and has_keywords(text, wanted.keywords, wanted.without)


def _without_jump_before(change: RecordChange, judged: Judged) -> RecordChange:
    """The return from a price that was never confirmed is measured from the price before that."""
    old = judged.get((change.id, float(change.before.get("price", 0))))
    if old and old.doubt == "jump":
        return replace(change, before=change.before | {"price": Decimal(str(old.usual_price))})
    return change


def _old_price(change: RecordChange) -> Decimal | None:
    is_comparable = change.before.get("currency") == change.values.get("currency")
    return (change.before.get("price") or None) if is_comparable else None


def _reasons(change: RecordChange, wanted: PriceFilter) -> dict[str, str]:
    """What the watch asks for in this change. A price counts only while the offer can be ordered."""
    if change.event == "gone" or change.values.get("availability") == "OutOfStock":
        return {}
    is_back = change.has_returned or change.before.get("availability") == "OutOfStock"
    price, old = change.values.get("price") or None, _old_price(change)  # shops show 0 for "ask us"
    drop = (old - price) / old * 100 if old and price else 0
    reasons: dict[str, str] = {}
    if wanted.below and price and price < wanted.below and (is_back or not old or drop > 0):
        reasons["below"] = Message("alerts.below", amount=_amount(wanted.below))
    if wanted.drop_percent and drop >= wanted.drop_percent:
        reasons["drop"] = Message("alerts.down", amount=f"{drop:.0f}%")
    if wanted.drop_amount and old and price and old - price >= wanted.drop_amount:
        reasons["drop"] = Message("alerts.down", amount=_amount(old - price))
    if wanted.rise_percent and -drop >= wanted.rise_percent:
        reasons["rise"] = Message("alerts.up", amount=f"{-drop:.0f}%")
    if wanted.back_in_stock and is_back:
        reasons["back_in_stock"] = Message("alerts.back_in_stock")
    return reasons


def _amount(number: Decimal) -> str:
    return f"{number.normalize():f}"


def _products_of_offers(project: Project, wanted: PriceFilter) -> dict[str, str]:
    """The watched product of each offer that surely is that product, new."""
    from gleanery.warehouse.reading import connect

    condition, parameters = product_condition(wanted)
    query = f"""
        select offer_id, product_id from products.product_offer join products.product on product.id = product_id
        where {condition} and condition = 'new' and kind = 'product' and doubt is distinct from 'unsure_link'"""
    with connect(project) as connection:
        return dict(connection.execute(query, parameters).fetchall())
