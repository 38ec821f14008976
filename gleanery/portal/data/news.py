"""Stories and their articles."""

from dataclasses import dataclass

from gleanery.portal.data.tables import find_table
from gleanery.portal.database import Row, Warehouse, marks
from gleanery.portal.fields import Fields
from gleanery.portal.paging import Pagination, paging_of
from gleanery.portal.request_error import RequestError

_PER_PAGE = 30
_ARTICLES_PER_PAGE = 100
_LEAD_LETTERS = 160
_FRONT_DAYS = 3
_FRONT_TOPICS = 12
_MAX_VERSIONS = 20
_MAX_REPRINTS = 100
# A site may date an article in the future, which must not keep it on top.
_LATEST = "least(last_published_at, last_seen_at)"
_ARTICLE = "article.id, title, site, published_at, first_seen_at, coalesce(url, source_url) as url"


@dataclass(frozen=True)
class Story:
    story: Row
    events: list[Row]
    """Those on this page, the latest first, each with its `reports`."""
    sources: list[Row]
    paging: Pagination


def topics(warehouse: Warehouse) -> list[Row]:
    return warehouse.summary("""
        select topic, count(*) as stories from news.story where topic is not null
        group by topic order by stories desc, topic""")


def top_stories(warehouse: Warehouse, limit: int) -> list[Row]:
    """The stories that most sites covered, in the last few days with news."""
    query = f"""
        select *, {_LATEST} as latest_at from {find_table(warehouse, {}, "news.story").sql}
        order by latest_at > (select max({_LATEST}) from news.story) - interval {_FRONT_DAYS} day desc,
            sites desc, articles desc, latest_at desc, id
        limit {limit}"""
    return warehouse.remember(query, lambda: _with_leads(warehouse, warehouse.rows(query)))


def latest_by_topic(warehouse: Warehouse, each: int) -> dict[str | None, list[Row]]:
    stories = warehouse.summary(f"""
        select *, {_LATEST} as latest_at from news.story
        qualify row_number() over (partition by topic order by latest_at desc, id) <= {each}
        order by latest_at desc, id""")
    names = [*(row["topic"] for row in topics(warehouse)[:_FRONT_TOPICS]), None]
    return {name: found for name in names if (found := [story for story in stories if story["topic"] == name])}


def list_stories(warehouse: Warehouse, query: Fields) -> tuple[list[Row], Pagination]:
    values, table = query.texts("topic"), find_table(warehouse, {}, "news.story").sql
    source = f"{table} where topic in ({marks(values)})" if values else table
    paging = paging_of(query, _PER_PAGE, warehouse.count(source, *values))
    found = f"select *, {_LATEST} as latest_at from {source} order by latest_at desc, id {paging.sql}"
    return _with_leads(warehouse, warehouse.rows(found, *values)), paging


def find_story(warehouse: Warehouse, story_id: str, query: Fields) -> Story:
    is_number = story_id.isdecimal() and len(story_id) < 19 and warehouse.has("news.story")
    story = is_number and warehouse.row("from news.story where id = ?", int(story_id))
    if not story:
        raise RequestError(404, "news.no_story", id=story_id[:100])
    members = "news.article_story join news.article as article on article.id = article_id where story_id = ?"
    paging = paging_of(query, _ARTICLES_PER_PAGE, story["articles"])
    reports = warehouse.rows(
        f"""select {_ARTICLE}, event_id, copies, left(text, {_LEAD_LETTERS}) as lead from {members} and not is_reprint
        order by coalesce(published_at, first_seen_at) desc, article.id {paging.sql}""",
        story["id"],
    )
    described = {event["id"]: event for event in warehouse.rows("from news.event where story_id = ?", story["id"])}
    events: dict[int, Row] = {}
    for report in reports:
        event_id = report.pop("event_id")
        events.setdefault(event_id, described[event_id] | {"reports": []})["reports"].append(report)
    sources = f"select site, count(*) as articles from {members} group by site order by articles desc, site"
    latest_first = sorted(
        events.values(), key=lambda one: one["first_published_at"] or one["last_seen_at"], reverse=True
    )
    return Story(story, latest_first, warehouse.rows(sources, story["id"]), paging)


def find_article(warehouse: Warehouse, article_id: str) -> Row:
    """An article with its earlier `versions`, `story`, `topics`, `related` articles and other `copies`."""
    article = warehouse.has("news.article") and warehouse.row("from news.article where id = ?", article_id)
    if not article:
        raise RequestError(404, "news.no_article", id=article_id[:100])
    article |= {"story": None, "original_id": article_id, "topics": [], "related": [], "copies": []}
    versions = f"""select title, text, max(valid_to) as valid_to from news.article_history
        where id = ? and valid_to is not null and (title is distinct from ? or text is distinct from ?)
        group by all order by valid_to desc limit {_MAX_VERSIONS}"""
    article["versions"] = warehouse.rows(versions, article_id, article["title"], article["text"])
    if not (placed := warehouse.row("from news.article_story where article_id = ?", article_id)):
        return article
    named = warehouse.rows("select topic from news.article_topic where article_id = ? order by rank", article_id)
    related = f"""select {_ARTICLE} from news.related_article join news.article as article on article.id = related_id
        where article_id = ? order by rank"""
    copies = f"""select {_ARTICLE} from news.article_story join news.article as article on article.id = article_id
        where original_id = ? and article_id <> ? order by is_reprint, published_at, id limit {_MAX_REPRINTS}"""
    return article | {
        "story": warehouse.row("from news.story where id = ?", placed["story_id"]),
        "original_id": placed["original_id"],
        "topics": [row["topic"] for row in named],
        "related": warehouse.rows(related, article_id),
        "copies": warehouse.rows(copies, placed["original_id"], article_id) if placed["copies"] > 1 else [],
    }


def _with_leads(warehouse: Warehouse, stories: list[Row]) -> list[Row]:
    """Add the opening and the site of each story's main article."""
    ids = [story["headline_article_id"] for story in stories]
    query = f"select id, site, left(text, {_LEAD_LETTERS}) as lead from news.article where id in ({marks(ids)})"
    leads = {row.pop("id"): row for row in warehouse.rows(query, *ids)}
    return [story | leads.get(story["headline_article_id"], {"site": None, "lead": None}) for story in stories]
