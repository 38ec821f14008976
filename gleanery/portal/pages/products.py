"""The pages of products and their price comparisons."""

from datetime import UTC, datetime

from starlette.responses import Response

from gleanery.portal.charts import Chart, Period, chart
from gleanery.portal.data.products import ORDERS, PriceComparison, compare, facet, list_products
from gleanery.portal.view import View

_CHARTED_OFFERS = 8  # as many colours as can be told apart
_MARGIN = 0.04  # so that a price that changed just now still has a line
_CATEGORIES = 30
_BRANDS = 300


def products(view: View) -> Response:
    rows, paging = list_products(view.warehouse, view.query)
    return view.render(
        "products.html",
        products=rows,
        paging=paging,
        orders=[(order, view.t(f"products.sort_{order}")) for order in ORDERS],
        is_blank=not view.warehouse.count("products.product"),
        categories=facet(view.warehouse, "category", _CATEGORIES),
        brands=facet(view.warehouse, "brand", _BRANDS),
    )


def product(view: View) -> Response:
    found = compare(view.warehouse, view.query.text("id", is_required=True))
    charts = {price["currency"]: _history(view, found, price["currency"]) for price in found.prices}
    return view.render("product.html", found=found, charts=charts)


def _history(view: View, found: PriceComparison, currency: str) -> Chart | None:
    """A line for each of the cheapest offers, broken while it was out of stock."""
    offers = [
        one for one in found.offers if one["currency"] == currency and not (one["is_bundle"] or one["is_suspect"])
    ]
    now, series = datetime.now(UTC), {}
    edge = now + (now - min((one["valid_from"] for one in found.history), default=now)) * _MARGIN
    for offer in offers[:_CHARTED_OFFERS]:
        periods = [
            Period(one["valid_from"].astimezone(view.zone), one["valid_to"] or edge, float(one["price"]))
            for one in found.history
            if (one["offer_id"], one["currency"]) == (offer["offer_id"], currency)
            and one["price"] is not None
            and one["availability"] != "OutOfStock"
        ]
        if periods:
            is_alone = sum(other["site"] == offer["site"] for other in offers) == 1
            series[offer["site"] if is_alone else f"{offer['site']} · {offer['name']}"] = periods
    return chart(series)
