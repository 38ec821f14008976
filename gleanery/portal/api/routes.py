"""The API's addresses, each with its parameters and its response."""

from starlette.responses import JSONResponse, Response

from gleanery.portal.api import handlers, responses
from gleanery.portal.api.endpoint import Endpoint
from gleanery.portal.api.openapi import openapi_document
from gleanery.portal.api.parameters import (
    AMOUNT,
    INSTANT,
    LANGUAGE,
    PAGING,
    PER_PAGE,
    QUERY,
    SEARCH_FILTERS,
    WORDS,
    Parameter,
    any_of,
    one_of,
)
from gleanery.portal.api.responses import COUNTS, MAYBE_TEXT, MAYBE_TIME, paged
from gleanery.portal.api.shapes import ANY_OBJECT, BOOLEAN, INTEGER, TEXT, ListOf, Object
from gleanery.portal.data.events import FILTERS as EVENT_FILTERS
from gleanery.portal.data.products import API_ORDERS
from gleanery.portal.routing import get
from gleanery.portal.view import View

_ROWS = paged(rows=ListOf(ANY_OBJECT), is_capped=BOOLEAN)

ENDPOINTS = [
    Endpoint(
        "/api/search",
        handlers.search,
        paged(hits=ListOf(responses.HIT), is_capped=BOOLEAN),
        [
            QUERY,
            Parameter("kind", "`product`, `article`, `record` or an entity's name.", WORDS),
            *SEARCH_FILTERS,
            Parameter("order", "The first by default.", one_of(["relevance", "newest"])),
            *PAGING,
        ],
    ),
    Endpoint(
        "/api/mentions",
        handlers.mentions,
        Object({"total": INTEGER, "by_day": COUNTS, "by_site": COUNTS, "rows": ListOf(responses.MENTION)}),
        [QUERY, *SEARCH_FILTERS],
    ),
    Endpoint("/api/tables", handlers.tables, Object({"tables": ListOf(responses.TABLE)})),
    Endpoint("/api/tables/{table}", handlers.rows, _ROWS, PAGING, filters="{table}"),
    Endpoint("/api/records/{domain}/{entity}", handlers.records, _ROWS, PAGING, filters="{domain}.{entity}"),
    Endpoint(
        "/api/records/{domain}/{entity}/{id}",
        handlers.record,
        Object(
            {
                "record": ANY_OBJECT,
                "gone_at": MAYBE_TIME,
                "history": ListOf(ANY_OBJECT),
                "sources": ListOf(responses.SOURCE),
            }
        ),
        [Parameter("city", "The record's city, which only saves time.", WORDS)],
    ),
    Endpoint("/api/offers", handlers.offers, paged(rows=ListOf(responses.OFFER)), PAGING, filters="products.offer"),
    Endpoint(
        "/api/products",
        handlers.product_list,
        paged(rows=ListOf(responses.PRODUCT)),
        [
            QUERY,
            *any_of("id", "category", "brand"),
            Parameter("price.min", "The lowest price is at least this.", AMOUNT),
            Parameter("price.max", "The lowest price is at most this.", AMOUNT),
            Parameter("currency", "Only products on offer in it; prices are then filtered and sorted in it.", WORDS),
            Parameter("sort", "The first by default. `relevance` is the order of the search.", one_of(API_ORDERS)),
            *PAGING,
        ],
    ),
    Endpoint("/api/products/{id:path}", handlers.product, responses.COMPARISON),
    Endpoint("/api/stories", handlers.stories, paged(rows=ListOf(responses.LISTED_STORY)), [*any_of("topic"), *PAGING]),
    Endpoint(
        "/api/stories/{id}",
        handlers.story,
        paged(
            story=responses.STORY,
            events=ListOf(responses.NEWS_EVENT),
            sources=ListOf(Object({"site": TEXT, "articles": INTEGER})),
        ),
        PAGING,
    ),
    Endpoint("/api/articles/{id}", handlers.article, responses.ARTICLE),
    Endpoint(
        "/api/events",
        handlers.events,
        paged(rows=ListOf(responses.EVENT)),
        [
            *any_of(*EVENT_FILTERS),
            Parameter("since", "It happened at this time or later.", INSTANT),
            Parameter("before", "It happened before this time.", INSTANT),
            *PAGING,
        ],
    ),
    Endpoint(
        "/api/changes/{feed}",
        handlers.changes,
        Object({"changes": ListOf(responses.CHANGE), "cursor": TEXT, "next": MAYBE_TEXT, "is_from_start": BOOLEAN}),
        [
            Parameter("since", "Start with what was published at this time or later.", INSTANT),
            Parameter("cursor", "Go on after the answer that gave it.", TEXT | {"maxLength": handlers.MAX_CURSOR}),
            PER_PAGE,
        ],
    ),
    Endpoint(
        "/api/alerts",
        handlers.alerts,
        Object({"page": INTEGER, "next": MAYBE_TEXT, "rows": ListOf(responses.ALERT)}),
        [Parameter("watch", "Only the alerts of the watch with this name.", WORDS), *PAGING],
        needs_password=True,
    ),
]


def _openapi(view: View) -> Response:
    view.query.refuse_unknown([LANGUAGE.name])
    warehouse = view.warehouse if view.project.warehouse_path.exists() else None
    return JSONResponse(openapi_document(ENDPOINTS, view.project.domains, warehouse))


ROUTES = [get("/api/openapi.json", _openapi), *(get(endpoint.path, endpoint.answer) for endpoint in ENDPOINTS)]
