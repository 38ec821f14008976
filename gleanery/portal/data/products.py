"""The catalogue's products with their offers and prices."""

from collections import defaultdict
from dataclasses import dataclass

import orjson

from gleanery.portal.data.selection import Selection
from gleanery.portal.data.tables import find_table
from gleanery.portal.database import Row, Warehouse, marks
from gleanery.portal.fields import Fields
from gleanery.portal.formats import is_web_address
from gleanery.portal.paging import Pagination, paging_of
from gleanery.portal.request_error import RequestError
from gleanery.project.folder import Project
from gleanery.search.service import product_ids

ORDERS = {
    "shops": "shops desc nulls last",
    "cheapest": "currency nulls last, lowest_price nulls last",
    "dearest": "currency nulls last, lowest_price desc nulls last",
    "title": "title",
}
API_ORDERS = ORDERS | {"relevance": "place"}
_JSON_LIST = """from_json(?, '["varchar"]')"""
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


def list_products(project: Project, warehouse: Warehouse, query: Fields) -> tuple[list[Row], Pagination]:
    """A page of products, as `described` gives them."""
    typed, currency = query.text("q"), query.text("currency").upper()
    found = orjson.dumps(list(dict.fromkeys([typed, *product_ids(project, typed)])) if typed else []).decode()
    chosen = _priced(Selection(find_table(warehouse, {}, "products.product")), query, currency)
    for name in ("id", "category", "brand"):
        if values := query.texts(name):
            chosen = chosen.where(f"{name} in ({marks(values)})", *values)
    if typed:
        chosen = chosen.where(f"id in (select unnest({_JSON_LIST}))", found)
    paging = paging_of(query, _PER_PAGE, chosen.count())
    products = warehouse.rows(
        f"""
        with offered as (
            select product_id as id, count(distinct site) as shops from products.product_offer group by product_id
        ),
        cheapest as (
            select distinct on (product_id) product_id as id, currency, lowest_price from products.lowest_price
            where ? in ('', currency) order by product_id, lowest_price is null, shops desc, currency
        ),
        found as (from unnest({_JSON_LIST}) with ordinality as hit (id, place))
        select id from (select id, title from {chosen.source})
        left join offered using (id) left join cheapest using (id) left join found using (id)
        order by {API_ORDERS[query.choice("sort", API_ORDERS, "shops")]}, id {paging.sql}""",
        currency,
        found,
        *chosen.parameters,
    )
    return described(warehouse, [product["id"] for product in products]), paging


def described(warehouse: Warehouse, ids: list[str]) -> list[Row]:
    """Those of these products that exist, in this order, each with its `shops`, `prices` and `images`."""
    query = f"""
        select
            * exclude (description, specifications),
            (select count(distinct site) from products.product_offer where product_id = product.id) as shops
        from products.product where id in ({marks(ids)})"""
    rows = {row["id"]: row for row in warehouse.rows(query, *ids)}
    prices, images = _prices(warehouse, ids), images_of(warehouse, ids)
    return [rows[one] | {"prices": prices[one], "images": images[one]} for one in ids if one in rows]


def images_of(warehouse: Warehouse, ids: list[str]) -> dict[str, list[str]]:
    """The addresses of each product's pictures at the shops. Those of comparable offers come first."""
    found = defaultdict(list)
    query = f"""
        select product_id, image from products.product_offer as link join products.offer on offer.id = offer_id
        where product_id in ({marks(ids)}) group by all order by max(is_comparable) desc, max(confidence) desc, image"""
    for row in warehouse.rows(query, *ids):
        if is_web_address(row["image"]):
            found[row["product_id"]].append(row["image"])
    return found


def _priced(chosen: Selection, query: Fields, currency: str) -> Selection:
    """Keep the products whose lowest price, in the currency asked for or else in any, is within the bounds."""
    asked = {"currency =": currency or None}
    bounds = {"lowest_price >=": query.number("price.min"), "lowest_price <=": query.number("price.max")}
    if not (tests := {f"{test} ?": value for test, value in (asked | bounds).items() if value is not None}):
        return chosen
    condition = f"id in (select product_id from products.lowest_price where {' and '.join(tests)})"
    return chosen.where(condition, *tests.values())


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


def _prices(warehouse: Warehouse, ids: list[str]) -> dict[str, list[Row]]:
    found = defaultdict(list)
    query = f"""select * exclude (product_title) from products.lowest_price
        where product_id in ({marks(ids)}) order by lowest_price is null, shops desc, currency"""
    for row in warehouse.rows(query, *ids):
        found[row.pop("product_id")].append(row)
    return found
