"""The first page: a little of each kind of data that the project has."""

from starlette.datastructures import QueryParams
from starlette.responses import Response

from gleanery.portal.cells import Cells
from gleanery.portal.data.news import top_stories
from gleanery.portal.data.products import list_products
from gleanery.portal.database import NoData
from gleanery.portal.fields import Fields
from gleanery.portal.pages.records import holdings
from gleanery.portal.view import View

_SHOWN = 3


def home(view: View) -> Response:
    warehouse = view.warehouse
    held = [found for domain in view.project.domains.values() if (found := holdings(view, domain)).tables]
    if not held:
        raise NoData
    stories = top_stories(warehouse, _SHOWN) if warehouse.has("news.story") else []
    first_page = Fields(QueryParams(per_page=str(_SHOWN)))
    has_products = warehouse.has("products.product", "products.lowest_price")
    products = (
        warehouse.remember("home", lambda: list_products(view.project, warehouse, first_page)[0])
        if has_products
        else []
    )
    return view.render("home.html", held=held, stories=stories, products=products, cells=Cells(view))
