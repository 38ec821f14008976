"""The pages of products and their price comparisons."""

from collections import defaultdict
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
    rows, paging = list_products(view.project, view.warehouse, view.query)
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
    currencies = dict.fromkeys(row["currency"] for row in (*found.prices, *found.history) if row["currency"])
    charts = {currency: _history(view, found, currency) for currency in currencies}
    return view.render("product.html", found=found, charts=charts)


def _history(view: View, found: PriceComparison, currency: str) -> Chart | None:
    """A line for each of the cheapest offers, withdrawn ones too, broken while its price was not comparable."""
    now, names = datetime.now(UTC), {offer["offer_id"]: offer["name"] for offer in found.offers}
    edge = now + (now - min((one["valid_from"] for one in found.history), default=now)) * _MARGIN
    lines: dict[tuple[str, str], list[Period]] = defaultdict(list)
    for one in found.history:
        if one["currency"] == currency and one["is_comparable"]:
            period = Period(one["valid_from"].astimezone(view.zone), one["valid_to"] or edge, float(one["price"]))
            lines[one["site"], one["offer_id"]].append(period)
    charted = sorted(lines, key=lambda key: (key[1] not in names, lines[key][-1].value))[:_CHARTED_OFFERS]
    series: dict[str, list[Period]] = {}
    for site, offer_id in charted:
        is_alone = sum(other == site and key in names for other, key in charted) == 1
        if offer_id not in names:
            label = view.t("products.withdrawn", site=site)
        else:
            label = site if is_alone else f"{site} · {names[offer_id]}"
        series[f"{label} {len(series) + 1}" if label in series else label] = lines[site, offer_id]
    return chart(series)
