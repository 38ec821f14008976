"""What each address of the API answers. The docstrings are published in the OpenAPI document."""

from dataclasses import replace

from gleanery.alerts.outbox import PastAlert, past_alerts
from gleanery.messages import worded
from gleanery.portal.data import news, products
from gleanery.portal.data.changes import list_changes
from gleanery.portal.data.events import list_events
from gleanery.portal.data.records import find_record
from gleanery.portal.data.selection import MAX_VIEW_ROWS, select
from gleanery.portal.data.tables import Table, find_table
from gleanery.portal.database import Row
from gleanery.portal.pages.search import find, find_mentions
from gleanery.portal.pages.tables import PER_PAGE, asked_table
from gleanery.portal.paging import Pagination, paging_of
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.text.credentials import masked
from gleanery.warehouse.change_feeds import OTHER_EVENTS, change_feeds, entity_names

MAX_CURSOR = 2_000  # it holds an id, which a catalogue chooses


def search(view: View) -> Row:
    """Search products, articles and records. If `is_capped`, `total` is a lower bound."""
    results, paging = find(view)
    return _paged(view, paging, hits=[hit.to_json() for hit in results.hits], is_capped=results.is_capped)


def mentions(view: View) -> Row:
    """How many articles a search finds, by day and by site."""
    found = find_mentions(view)
    days = {day.isoformat(): count for day, count in found.by_day().items()}
    return {"total": found.counts.total(), "by_day": days, "by_site": found.by_site(), "rows": found.rows()}


def tables(view: View) -> Row:
    """Every table, with its columns' types."""
    described = [
        {"table": name, "description": stored.description, "columns": stored.types}
        for name, stored in view.warehouse.tables.items()
    ]
    return {"tables": described}


def rows(view: View) -> Row:
    """The rows of any table. If `is_capped`, `total` is a lower bound."""
    found, paging = _rows(view, table := asked_table(view))
    is_capped = table.stored.is_view and paging.total == paging.offset + MAX_VIEW_ROWS
    return _paged(view, paging, rows=found, is_capped=is_capped)


def records(view: View) -> Row:
    """An entity's current records. They can be filtered by their ancestors' columns too."""
    return rows(view)


def record(view: View) -> Row:
    """A record, current or gone, with its latest states and the sources of its values."""
    found = find_record(asked_table(view), view.part("id"), view.query.text("city"))
    explanation = found.explanation(view.project)
    sources = explanation.origins if explanation else []
    return {"record": found.row, "gone_at": found.gone_at, "history": found.history, "sources": sources}


def offers(view: View) -> Row:
    """The shops' offers, each with the products that it is linked to."""
    found, paging = _rows(view, find_table(view.warehouse, view.project.domains, "products.offer"))
    linked = products.products_of(view.warehouse, [offer["id"] for offer in found])
    return _paged(view, paging, rows=[offer | {"products": linked[offer["id"]]} for offer in found])


def product_list(view: View) -> Row:
    """The catalogue's products, with their pictures and their prices in each currency."""
    found, paging = products.list_products(view.project, view.warehouse, view.query)
    return _paged(view, paging, rows=found)


def product(view: View) -> Row:
    """One product, with its offers and price history."""
    product_id = view.part("id")
    found = products.compare(view.warehouse, product_id)
    return vars(found) | {"images": products.images_of(view.warehouse, [product_id])[product_id]}


def stories(view: View) -> Row:
    """News stories, the latest first."""
    found, paging = news.list_stories(view.warehouse, view.query)
    return _paged(view, paging, rows=found)


def story(view: View) -> Row:
    """A story with its events and their reports, paged by report."""
    found = news.find_story(view.warehouse, view.part("id"), view.query)
    return _paged(view, found.paging, story=found.story, events=found.events, sources=found.sources)


def article(view: View) -> Row:
    """An article, with its story, related articles and other copies."""
    return news.find_article(view.warehouse, view.part("id"))


def events(view: View) -> Row:
    """Sales, listings and the other events of domain files, price changes, and news events, the latest first."""
    entities = (entity for domain in view.project.domains.values() for entity in domain.entities.values())
    view.query.check_choices("event", sorted({*OTHER_EVENTS, *(name for one in entities for name in one.events)}))
    found, paging = list_events(view.warehouse, view.query, view.zone)
    return _paged(view, paging, rows=found)


def changes(view: View) -> Row:
    """The rows that were added, changed or removed, in the order of publication. Keep `cursor` for the next call."""
    feeds, query = change_feeds(entity_names(view.project.domains.values()), view.warehouse.tables), view.query
    if (name := view.part("feed")) not in feeds:
        raise RequestError(404, "errors.choice", name="feed", text=name[:100], choices=", ".join(feeds))
    start = query.text("cursor", MAX_CURSOR), query.instant("since", view.zone)
    found = list_changes(view.warehouse, feeds[name], *start, paging_of(query, PER_PAGE).per_page)
    following = view.absolute(view.changed(cursor=found.cursor, since=None)) if found.has_more else None
    return vars(found) | {"next": following}


def alerts(view: View) -> Row:
    """Past alerts, the latest first, with their deliveries. Send the operator's password with any user name."""
    paging = paging_of(view.query, PER_PAGE)
    found = past_alerts(view.project, paging.per_page + 1, paging.offset, view.query.text("watch") or None)
    shown = [_worded_alert(one, view.language) for one in found[: paging.per_page]]
    following = view.absolute(view.changed(page=paging.page + 1)) if len(found) > paging.per_page else None
    return {"page": paging.page, "next": following, "rows": shown}


def _worded_alert(past: PastAlert, language: str) -> Row:
    return vars(past.alert) | {
        "title": worded(past.alert.title, language),
        "items": [replace(item, text=worded(item.text, language)) for item in past.alert.items],
        "deliveries": [replace(sent, error=masked(worded(sent.error, language))) for sent in past.deliveries],
    }


def _rows(view: View, table: Table) -> tuple[list[Row], Pagination]:
    chosen = select(table, view.query)
    paging = paging_of(view.query, PER_PAGE)
    paging = replace(paging, total=chosen.count(past=paging.offset))
    return chosen.rows(paging), paging


def _paged(view: View, paging: Pagination, **content: object) -> Row:
    following = view.absolute(view.changed(page=paging.page + 1)) if paging.page < paging.pages else None
    return {"total": paging.total, "page": paging.page, "pages": paging.pages, "next": following, **content}
