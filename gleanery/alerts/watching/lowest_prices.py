"""Watches on a product's lowest price across shops: it fell or rose since the last alert, or is back in stock."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from typing import Any

import orjson

from gleanery.alerts.alert import AlertItem, key_of
from gleanery.alerts.bookmarks import Bookmarks
from gleanery.alerts.watching.finds import WatchHit, WatchHits
from gleanery.alerts.watching.keywords import has_keywords
from gleanery.alerts.watching.prices import described, product_condition, usual_currency
from gleanery.messages import Message
from gleanery.project.folder import Project
from gleanery.project.watches import PriceFilter, Watch, Watches
from gleanery.state.database import State

Row = dict[str, Any]

_IS_PUBLISHED = "from duckdb_tables() where schema_name = 'products' and table_name = 'product_offer'"
_LOWEST = """
    select
        product_id, product_title, product.brand, product.model, offer.currency,
        min(offer.price) filter (is_comparable) as price,
        first({{'offer_id': offer_id, 'name': name, 'site': site, 'url': url}} order by offer.price, offer_id)
            filter (is_comparable) as offer,
        bool_or(is_in_stock and condition = 'new' and kind = 'product') as is_in_stock,
        coalesce(bool_or(doubt = 'jump'), false) as has_jump
    from products.product_offer as offer join products.product on product.id = product_id
    where offer.currency is not null and {condition}
    group by all order by product_id, offer.currency"""


@dataclass(frozen=True)
class _Seen:
    """What a watch remembers of one product in one currency."""

    told: str = ""
    """The price at the last alert, or when the watch first saw one."""
    last: str = ""
    is_in_stock: bool = False


def sweep_lowest_prices(project: Project, state: State, watches: Watches) -> int:
    """Store what the watches with `lowest: true` find in the published database, and count it."""
    marks, finds, count = Bookmarks(state, "lowest prices"), WatchHits(state), 0
    wanted = {_mark_name(name, one): name for name, one in watches.watches.items() if one.price and one.price.lowest}
    for mark in marks.all().keys() - wanted.keys():
        marks.remove(mark)
    for mark, name in wanted.items():
        watch = watches.watches[name]
        if watch.price is None or (rows := _lowest_prices(project, watch, watch.price)) is None:
            continue
        with state.transaction():
            stored = marks.all().get(mark)
            seen = {key: _Seen(**fields) for key, fields in orjson.loads(stored or "{}").items()}
            count += finds.add(name, list(_hits(rows, seen, watch.price)), time.time())
            marks.put(mark, orjson.dumps({key: asdict(one) for key, one in seen.items()}).decode())
    return count


def _mark_name(name: str, watch: Watch) -> str:
    """A watch that is edited to cover other shops starts afresh, since their prices are no move."""
    return key_of(name, watch.sites, watch.cities)


def _lowest_prices(project: Project, watch: Watch, wanted: PriceFilter) -> list[Row] | None:
    """None while no prices are published."""
    from gleanery.warehouse.reading import connect

    if not project.warehouse_path.exists():
        return None
    condition, parameters = product_condition(wanted)
    for column, values in (("site", watch.sites), ("city", watch.cities)):
        if values:
            condition, parameters = f"{condition} and {column} in ?", [*parameters, list(values)]
    with connect(project) as connection:
        if not connection.execute(_IS_PUBLISHED).fetchall():
            return None
        cursor = connection.execute(_LOWEST.format(condition=condition), parameters)
        rows = [dict(zip([one[0] for one in cursor.description], row, strict=True)) for row in cursor.fetchall()]
    return [
        row
        for row in rows
        if wanted.currency in (None, row["currency"])
        and has_keywords(
            " ".join(row[name] or "" for name in ("brand", "product_title", "model")), wanted.keywords, wanted.without
        )
    ]


def _hits(rows: list[Row], seen: dict[str, _Seen], wanted: PriceFilter) -> Iterator[WatchHit]:
    """Brings `seen` up to date. A product that the watch sees for the first time is no news."""
    current = {f"{row['currency']} {row['product_id']}": row for row in rows}
    currency = usual_currency(rows)
    for key in seen.keys() - current.keys():
        seen[key] = replace(seen[key], is_in_stock=False)
    for key, row in current.items():
        before, price = seen.get(key), row["price"]
        if price is None:
            if not row["is_in_stock"]:  # otherwise its price only waits for review
                seen[key] = replace(before or _Seen(), is_in_stock=False)
            continue
        reasons = _reasons(row, before, wanted, row["currency"] == currency) if before else {}
        told = before.told if before else ""
        seen[key] = _Seen(str(price) if reasons or not told else told, str(price), is_in_stock=True)
        if reasons:
            yield _hit(key, row, Decimal(told) if told else None, reasons)


def _reasons(row: Row, before: _Seen, wanted: PriceFilter, is_in_currency: bool) -> dict[str, str]:
    price, reasons = row["price"], dict[str, str]()
    change = (price / Decimal(before.told) - 1) * 100 if before.told else 0
    is_lower = not before.is_in_stock or price < Decimal(before.last)
    if wanted.below and is_in_currency and price < wanted.below and is_lower:
        reasons["below"] = Message("alerts.below", amount=f"{wanted.below.normalize():f}")
    if wanted.drop_percent and -change >= wanted.drop_percent:
        reasons["drop"] = Message("alerts.down", amount=f"{-change:.0f}%")
    if wanted.drop_amount and is_in_currency and (fall := Decimal(before.told or price) - price) >= wanted.drop_amount:
        reasons["drop"] = Message("alerts.down", amount=f"{fall.normalize():f}")
    if wanted.rise_percent and change >= wanted.rise_percent and not row["has_jump"]:
        reasons["rise"] = Message("alerts.up", amount=f"{change:.0f}%")
    if wanted.back_in_stock and not before.is_in_stock:
        reasons["back_in_stock"] = Message("alerts.back_in_stock")
    return reasons


def _hit(key: str, row: Row, told: Decimal | None, reasons: dict[str, str]) -> WatchHit:
    offer = row["offer"]
    news, data = described(row["price"], told, row["currency"], reasons)
    data |= {name: row[name] for name in ("product_id", "product_title")}
    data |= {name: offer[name] for name in ("offer_id", "name", "site")}
    item = AlertItem(
        Message("alerts.lowest", name=row["product_title"], news=news, site=offer["site"]), offer["url"] or "", data
    )
    return WatchHit(f"{key} {time.time_ns()}", row["product_id"], item)
