"""The JSON API, which docs/api.md describes."""

from collections.abc import Mapping
from dataclasses import replace

from starlette.responses import Response

from gleanery.portal.data import news, products
from gleanery.portal.data.records import find_record
from gleanery.portal.data.selection import MAX_VIEW_ROWS, select
from gleanery.portal.data.tables import Table, find_table
from gleanery.portal.database import Row
from gleanery.portal.pages.search import find, find_mentions
from gleanery.portal.pages.tables import PER_PAGE, asked_table
from gleanery.portal.paging import Pagination, paging_of
from gleanery.portal.view import View
from gleanery.warehouse.export import json_line

PAGING = ("page", "per_page")


def search(view: View) -> Response:
    _takes(view, "q", "kind", "site", "group", "city", "topic", "since", "until", "order", *PAGING)
    results, paging = find(view)
    return _paged(view, paging, hits=[hit.to_json() for hit in results.hits], is_capped=results.is_capped)


def mentions(view: View) -> Response:
    _takes(view, "q", "site", "group", "city", "topic", "since", "until")
    found = find_mentions(view)
    days = {day.isoformat(): count for day, count in found.by_day().items()}
    return _json({"total": found.counts.total(), "by_day": days, "by_site": found.by_site(), "rows": found.rows()})


def tables(view: View) -> Response:
    _takes(view)
    described = [
        {"table": name, "description": stored.description, "columns": stored.types}
        for name, stored in view.warehouse.tables.items()
    ]
    return _json({"tables": described})


def rows(view: View) -> Response:
    found, paging = _rows(view, table := asked_table(view))
    is_capped = table.stored.is_view and paging.total == paging.offset + MAX_VIEW_ROWS
    return _paged(view, paging, rows=found, is_capped=is_capped)


def record(view: View) -> Response:
    _takes(view, "city")
    found = find_record(asked_table(view), view.part("id"), view.query.text("city"))
    explanation = found.explanation(view.project)
    sources = explanation.origins if explanation else []
    return _json({"record": found.row, "gone_at": found.gone_at, "history": found.history, "sources": sources})


def offers(view: View) -> Response:
    found, paging = _rows(view, find_table(view.warehouse, view.project.domains, "products.offer"))
    linked = products.products_of(view.warehouse, [offer["id"] for offer in found])
    return _paged(view, paging, rows=[offer | {"products": linked[offer["id"]]} for offer in found])


def product_list(view: View) -> Response:
    _takes(view, "q", "category", "brand", "sort", *PAGING)
    found, paging = products.list_products(view.warehouse, view.query)
    return _paged(view, paging, rows=found)


def product(view: View) -> Response:
    _takes(view)
    return _json(vars(products.compare(view.warehouse, view.part("id"))))


def stories(view: View) -> Response:
    _takes(view, "topic", *PAGING)
    found, paging = news.list_stories(view.warehouse, view.query)
    return _paged(view, paging, rows=found)


def story(view: View) -> Response:
    _takes(view, *PAGING)
    found = news.find_story(view.warehouse, view.part("id"), view.query)
    return _paged(view, found.paging, story=found.story, events=found.events, sources=found.sources)


def article(view: View) -> Response:
    _takes(view)
    return _json(news.find_article(view.warehouse, view.part("id")))


def _takes(view: View, *parameters: str) -> None:
    """Refuse any other parameter. Routes that filter a table leave this to `select`."""
    view.query.refuse_unknown([*parameters, "lang"])


def _rows(view: View, table: Table) -> tuple[list[Row], Pagination]:
    chosen = select(table, view.query)
    paging = paging_of(view.query, PER_PAGE)
    paging = replace(paging, total=chosen.count(past=paging.offset))
    return chosen.rows(paging), paging


def _paged(view: View, paging: Pagination, **content: object) -> Response:
    following = view.absolute(view.changed(page=paging.page + 1)) if paging.page < paging.pages else None
    return _json({"total": paging.total, "page": paging.page, "pages": paging.pages, "next": following, **content})


def _json(content: Mapping[str, object]) -> Response:
    return Response(json_line(list(content), list(content.values())), media_type="application/json")
