"""The catalogue's products with their offers and prices."""

from collections import defaultdict
from dataclasses import dataclass

import orjson

from gleanery.portal.data.selection import Selection
from gleanery.portal.data.tables import find_table
from gleanery.portal.database import Row, Warehouse, marks
from gleanery.portal.fields import Fields
from gleanery.portal.paging import Pagination, paging_of
from gleanery.portal.request_error import RequestError

ORDERS = {
    "shops": "shops desc nulls last",
    "cheapest": "currency nulls last, lowest_price nulls last",
    "dearest": "currency nulls last, lowest_price desc nulls last",
    "title": "title",
}
_PER_PAGE = 30
_MAX_PERIODS = 5_000


@dataclass(frozen=True)
class PriceComparison:
    product: Row
    prices: list[Row]
    """One for each currency, that of the most shops first."""
    offers: list[Row]
    history: list[Row]
    specifications: dict[str, object]
    daily_lowest: list[Row]
    accessories: list[Row]
    """Offers that name the product's model, but sell something for it."""


def list_products(warehouse: Warehouse, query: Fields) -> tuple[list[Row], Pagination]:
    """A page of products, each with its `prices`."""
    chosen = Selection(find_table(warehouse, {}, "products.product"))
    for name in ("category", "brand"):
        if values := query.texts(name):
            chosen = chosen.where(f"{name} in ({marks(values)})", *values)
    for word in query.text("q").split():
        chosen = chosen.where("contains(lower(concat_ws(' ', id, title, brand, model)), lower(?))", word)
    paging = paging_of(query, _PER_PAGE, chosen.count())
    products = warehouse.rows(
        f"""
        with offered as (
            select product_id, count(distinct site) as shops from products.product_offer group by product_id
        ),
        cheapest as (
            select distinct on (product_id) product_id, currency, lowest_price from products.lowest_price
            order by product_id, lowest_price is null, shops desc, currency
        ),
        ranked as (
            select product.id, product.title, shops, cheapest.currency, lowest_price
            from (from {chosen.source}) as product
            left join offered on offered.product_id = product.id
            left join cheapest on cheapest.product_id = product.id
        )
        select id, coalesce(shops, 0) as shops from ranked
        order by {ORDERS[query.choice("sort", ORDERS, "shops")]}, id {paging.sql}""",
        *chosen.parameters,
    )
    ids = [product["id"] for product in products]
    described = warehouse.rows(
        f"select * exclude (description, specifications) from products.product where id in ({marks(ids)})", *ids
    )
    rows, prices = {row["id"]: row for row in described}, _prices(warehouse, ids)
    return [rows[one["id"]] | one | {"prices": prices[one["id"]]} for one in products], paging


def facet(warehouse: Warehouse, column: str, limit: int) -> list[Row]:
    """The commonest values of a column of the catalogue."""
    return warehouse.summary(f"""
        select {column} as value, count(*) as products from products.product where {column} is not null
        group by all order by products desc, value limit {limit}""")


def compare(warehouse: Warehouse, product_id: str) -> PriceComparison:
    product = warehouse.has("products.product") and warehouse.row("from products.product where id = ?", product_id)
    if not product:
        raise RequestError(404, "products.no_product", id=product_id[:100])
    offers = warehouse.rows(
        """select * exclude (product_id, product_title) from products.product_offer where product_id = ?
        order by currency, not is_comparable, price, offer_id""",
        product_id,
    )
    history = warehouse.rows(
        f"""select * exclude (product_id) from products.price_history where product_id = ?
        order by valid_from desc, offer_id limit {_MAX_PERIODS}""",
        product_id,
    )
    specifications = orjson.loads(product.pop("specifications") or "{}")
    daily = warehouse.rows(
        f"""select * exclude (product_id) from products.daily_lowest_price where product_id = ?
        order by day desc, currency limit {_MAX_PERIODS}""",
        product_id,
    )
    prices = _prices(warehouse, [product_id])[product_id]
    accessories = warehouse.rows(
        """select offer_id, city, site, name, price, currency, url, columns('^reason') from products.unmatched_offer
        where accessory_of = ? order by currency, price, offer_id""",
        product_id,
    )
    return PriceComparison(product, prices, offers, history[::-1], specifications, daily[::-1], accessories)


def products_of(warehouse: Warehouse, offer_ids: list[str]) -> dict[str, list[Row]]:
    """The products that each offer is linked to."""
    found = defaultdict(list)
    query = f"""select offer_id, product_id as id, product_title as title from products.product_offer
        where offer_id in ({marks(offer_ids)}) order by all"""
    for row in warehouse.rows(query, *offer_ids) if warehouse.has("products.product_offer") else ():
        found[row.pop("offer_id")].append(row)
    return found


def _prices(warehouse: Warehouse, product_ids: list[str]) -> dict[str, list[Row]]:
    found = defaultdict(list)
    query = f"""select * exclude (product_title) from products.lowest_price
        where product_id in ({marks(product_ids)}) order by lowest_price is null, shops desc, currency"""
    for row in warehouse.rows(query, *product_ids):
        found[row.pop("product_id")].append(row)
    return found
