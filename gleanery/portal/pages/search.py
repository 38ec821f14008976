"""The search page, and the Atom feed of a search, a topic or a story."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.portal.charts import Chart, Period, chart
from gleanery.portal.data.news import find_story, topics
from gleanery.portal.formats import is_web_address, path
from gleanery.portal.pages.tables import exported
from gleanery.portal.paging import Pagination, paging_of
from gleanery.portal.rendering import environment
from gleanery.portal.view import View
from gleanery.search.hit_export import export_hits
from gleanery.search.hits import ARTICLE, OFFER, PRODUCT, RECORD, Filters, Hit, Order, Results
from gleanery.search.mentions import Mentions
from gleanery.search.service import PAGE_SIZE, mentions, search
from gleanery.text.query_syntax import QueryError
from gleanery.warehouse.export import ROW_FORMATS

_FEED_ENTRIES = 50
_KINDS = {"offers": PRODUCT, "articles": ARTICLE, "tables": RECORD}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class FeedEntry(NamedTuple):
    id: str
    title: str
    address: str
    source: str | None
    author: str
    at: datetime | None
    summary: str


def find(view: View, per_page: int = PAGE_SIZE, order: Order = "relevance") -> tuple[Results, Pagination]:
    filters, paging = _filters(view), paging_of(view.query, per_page)
    results = search(view.project, view.query.text("q"), filters, paging.offset, paging.per_page, _order(view, order))
    return results, replace(paging, total=results.total)


def find_mentions(view: View) -> Mentions:
    return mentions(view.project, view.query.text("q"), _filters(view))


def download(view: View) -> Response:
    asked = view.query.text("q"), _filters(view), _order(view, "relevance")
    return exported(view, "search", ROW_FORMATS, partial(export_hits, view.project, *asked))


def _filters(view: View) -> Filters:
    query = view.query
    entities = (name for domain in view.project.domains.values() for name in domain.entities)
    kind = query.choice("kind", dict.fromkeys([*_KINDS.values(), *entities]))
    site, city, topic = map(query.texts, ("site", "city", "topic"))
    query.check_choices("group", view.project.groups)
    return Filters(kind, site, city, topic, query.day("since"), query.day("until"), query.texts("group"))


def _order(view: View, default: Order) -> Order:
    return "newest" if view.query.choice("order", ("relevance", "newest"), default) == "newest" else "relevance"


def _mentions_chart(view: View, found: Mentions) -> Chart | None:
    days = {datetime.combine(day, time.min): count for day, count in found.by_day().items()}
    bars = [Period(start, start + timedelta(days=1), count) for start, count in days.items()]
    return chart({view.t("search.articles_a_day"): bars}, from_zero=True, has_bars=True)


def hit_address(hit: Hit) -> str:
    """The hit's page in the portal. One that is not in the warehouse yet has only its source."""
    if hit.is_live:
        return hit.url if hit.url and is_web_address(hit.url) else ""
    if (hit.domain, hit.kind) == ("products", PRODUCT):
        return path("product", id=hit.id)
    if (hit.domain, hit.kind) == ("news", ARTICLE):
        return path("news", "articles", hit.id)
    return path("records", hit.domain, hit.kind, hit.id, city=next(iter(hit.cities), None))


def results(view: View) -> Response:
    try:
        found, paging = find(view)
        counted, mistake = find_mentions(view) if paging.page == 1 else Mentions(), ""
    except InputError as error:  # shown under the search box, where the query can be put right
        found, paging, counted = Results(), paging_of(view.query, PAGE_SIZE), Mentions()
        mistake = view.t(f"search.query_{error.code}") if isinstance(error, QueryError) else error.cause
    project = view.project
    has_topics = project.warehouse_path.exists() and view.warehouse.has("news.story")
    if not found.hits and not mistake and not project.warehouse_path.exists():
        return view.render("first_steps.html")
    readers = {domain.reader for domain in project.domains.values()}
    return view.render(
        "search.html",
        400 if mistake else 200,
        mistake=mistake,
        mentions=counted,
        mentions_chart=_mentions_chart(view, counted),
        found=found,
        paging=paging,
        hit_address=hit_address,
        kinds=[kind for reader, kind in _KINDS.items() if reader in readers],
        cities=sorted({partition.city for partition in project.partitions.values()} - {"all"}),
        topics=[row["topic"] for row in topics(view.warehouse)] if has_topics else [],
        watch=_watch_address(view, found),
    )


def feed(view: View) -> Response:
    query = view.query
    if story_id := query.text("story"):
        found = find_story(view.warehouse, story_id, query)
        title, page = found.story["headline"], path("news", "stories", story_id)
        entries = [
            FeedEntry(
                one["id"], one["title"], path("news", "articles", one["id"]), one["url"], one["site"],
                one["published_at"] or one["first_seen_at"], one["lead"],
            )
            for event in found.events
            for one in event["reports"]
        ]  # fmt: skip
    else:
        words = (word for name in ("q", "topic", "city", "site", "group") for word in query.texts(name))
        title, page = " · ".join(words) or view.t("news.latest"), view.changed("/search", order="newest")
        entries = [_entry(hit) for hit in find(view, _FEED_ENTRIES, "newest")[0].hits]
    updated = max((entry.at for entry in entries if entry.at), default=datetime.now(UTC).replace(microsecond=0))
    template = environment(view.language).get_template("feed.xml")
    text = template.render(view=view, title=title, page=page, entries=entries, updated=updated)
    return Response(_NOT_XML.sub("", text), media_type="application/atom+xml; charset=utf-8")


def _entry(hit: Hit) -> FeedEntry:
    author = ", ".join(hit.sites)
    return FeedEntry(hit.id, hit.title.text, hit_address(hit), hit.url, author, hit.published_at, hit.snippet.text)


def _watch_address(view: View, found: Results) -> str:
    """The operator's form for a watch like this search, of the kind that it mostly finds."""
    query, first = view.query, next(iter(found.hits), None)
    kind = query.text("kind") or (first.kind if first else ARTICLE)
    fields: dict[str, object] = {name: query.texts(name) for name in ("city", "site", "group")}
    if fields["site"]:  # a search keeps to the sites that are in both, and a watch takes either
        del fields["group"]
    if kind == ARTICLE:
        fields |= {"kind": "news", "keywords": query.text("q"), "topic": "、".join(query.texts("topic"))}
    elif kind in (PRODUCT, OFFER):
        fields |= {"kind": "price", "keywords": query.text("q")}
    else:
        fields |= {"kind": "record", "entity": f"{first.domain}.{first.kind}" if first else ""}
    return path("operator", "watches", "new", **fields)
