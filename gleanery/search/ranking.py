"""Finding a query's entries in the index, and putting them in order."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from typing import NamedTuple

import orjson

from gleanery.search.filtering import restriction
from gleanery.search.hits import ARTICLE, OFFER, PRODUCT, Filters, Hit, Order, Prices
from gleanery.search.index import FIRST_ARTICLE, SearchIndex
from gleanery.search.query import Query
from gleanery.search.snippets import highlighted, passage
from gleanery.text.credentials import masked

MAX_RANKED = 2000  # of articles, and as many others: a hundred pages, which can be scored in good time
TITLE_WEIGHT = 5
# Relevance runs from 0 to 1, and a match in the title adds up to 1 more. So today's article passes an old one of like
# relevance, but a passing mention never passes a headline.
FRESHNESS_WEIGHT = 0.5
HALF_LIFE_S = 14 * 86_400
# A title that holds every word scores 1, which these together do not reach; one that holds nothing else, 2 more.
NAME_RELEVANCE_WEIGHT, NAME_PART_WEIGHT, CATALOG_WEIGHT = 0.2, 0.4, 0.3
EXACT_NAME_WEIGHT = 2


class _Row(NamedTuple):
    relevance: float
    title_relevance: float
    number: int
    kind: str
    title_length: int
    dated: float | None
    original: str | None


class RankedMatch(NamedTuple):
    score: float
    dated: float
    number: int
    original: str | None


@dataclass(frozen=True)
class Ranking:
    numbers: list[int]
    copies: Counter[int]
    is_capped: bool


def rank(
    index: SearchIndex,
    query: Query,
    filters: Filters,
    order: Order,
    zone: tzinfo,
    now: datetime,
    unfolded_limit: int | None = None,
) -> Ranking:
    """A query that wants nothing lists what the filters allow. Days begin in `zone`.

    With `unfolded_limit`, that many matches are ranked, and each reprint stays a match of its own.
    """
    limit = unfolded_limit or MAX_RANKED
    news = _found(index, query, filters, zone, limit, is_news=True) if filters.kind in (None, ARTICLE) else []
    names = (
        [] if filters.kind == ARTICLE or filters.topic else _found(index, query, filters, zone, limit, is_news=False)
    )
    scored = _scored_articles(news, now.timestamp())
    articles, copies = (scored, Counter[int]()) if unfolded_limit else _fold_reprints(index, scored)
    found = [*articles, *_scored_names(index, query, names)]
    if order == "newest" or not query.wanted:
        found.sort(key=lambda match: (-match.dated, -match.score, match.number))
    else:
        found.sort(key=lambda match: (-match.score, match.number))
    return Ranking([match.number for match in found], copies, limit in (len(news), len(names)))


def _found(index: SearchIndex, query: Query, filters: Filters, zone: tzinfo, limit: int, is_news: bool) -> list[_Row]:
    """The matching rows. BM25 scores are divided by the best, since raw ones cannot be compared between tables."""
    if (allowed := restriction(index, filters, zone, is_news)) is None:
        return []
    columns = "number, kind, title_length, dated, original"
    if query.wanted:
        words = "article_words" if is_news else "name_words"
        select = f"""
            select -bm25({words}, {TITLE_WEIGHT}, 1), -bm25({words}, 1, 0), {columns}
            from {words}(:expression) cross join entry on number = {words}.rowid
            where {allowed.condition(f"{words}.rowid")} order by {words}.rowid desc limit {limit}"""
    else:
        select = f"""
            select 0, 0, {columns} from entry
            where {allowed.condition("number")} order by number desc limit {limit}"""
    rows = index.execute(select, allowed.values | {"expression": query.expression}).fetchall()
    best, best_title = (max((row[column] for row in rows), default=0) or 1 for column in (0, 1))
    return [_Row(whole / best, title / best_title, *rest) for whole, title, *rest in rows]


def _scored_articles(rows: list[_Row], now_s: float) -> list[RankedMatch]:
    matches = []
    for row in rows:
        freshness = 0.5 ** (abs(now_s - row.dated) / HALF_LIFE_S) if row.dated else 0
        score = row.relevance + row.title_relevance + FRESHNESS_WEIGHT * freshness
        matches.append(RankedMatch(score, row.dated or 0, row.number, row.original))
    return matches


def _scored_names(index: SearchIndex, query: Query, rows: list[_Row]) -> list[RankedMatch]:
    """Rank products and records. BM25 only breaks ties: it would put an accessory above a product with many offers."""
    named: set[int] = set()
    if query.wanted and rows:
        select = "select rowid from name_words(?) where rowid between ? and ?"
        named = {
            number for (number,) in index.execute(select, [query.title_expression, rows[-1].number, rows[0].number])
        }
    matches = []
    for row in rows:
        score = NAME_RELEVANCE_WEIGHT * row.relevance + NAME_PART_WEIGHT * (row.title_relevance > 0)
        score += CATALOG_WEIGHT * (row.kind == PRODUCT)
        if row.number in named:
            score += 1 + EXACT_NAME_WEIGHT * min(1, query.length / row.title_length) ** 2
        matches.append(RankedMatch(score, row.dated or 0, row.number, None))
    return matches


def _fold_reprints(index: SearchIndex, matches: list[RankedMatch]) -> tuple[list[RankedMatch], Counter[int]]:
    """One match per original: the earliest copy that was found, at the best score of any."""
    wanted = orjson.dumps([match.original for match in matches if match.original]).decode()
    select = "select number, id from source where id in (select value from json_each(?))"
    originals: dict[int, str] = dict(index.execute(select, [wanted]))
    families: dict[str | int, list[RankedMatch]] = {}
    for match in matches:
        families.setdefault(match.original or originals.get(match.number, match.number), []).append(match)
    kept, copies = [], Counter[int]()
    for family in families.values():
        shown = family[0]
        if len(family) > 1:
            shown = min(family, key=lambda match: (match.original is not None, match.number))
            shown = shown._replace(score=max(match.score for match in family))
            copies[shown.number] = len(family)
        kept.append(shown)
    return kept, copies


def read_hit(index: SearchIndex, number: int, query: Query, zone: tzinfo, copies: int = 1) -> Hit:
    select = """
        select kind, scope, id, title, body, details, sites, cities, topics, dated, fetched, original
        from entry join source using (number) join content using (number) where number = ?"""
    kind, scope, entry_id, title, body, stored, *lists, dated, fetched, original = index.execute(
        select, [number]
    ).fetchone()
    sites, cities, topics = (tuple(filter(None, names.split("\n"))) for names in lists)
    details, is_news = orjson.loads(stored), number >= FIRST_ARTICLE
    if details.get("within"):
        title = f"{details['within']} {title}"
        body = body.removeprefix(title)
    prices = None
    if details.get("lowest") is not None:
        prices = Prices(_amount(details["lowest"]), _amount(details["highest"]), details["currency"])
    return Hit(
        kind=kind,
        domain=scope.partition("/")[0],
        id=entry_id,
        title=highlighted(title, query.words, is_name=not is_news),
        snippet=passage(body, query.words),
        url=(url := details.get("url")) and masked(url),
        sites=sites,
        cities=cities,
        published_at=datetime.fromtimestamp(dated, UTC).astimezone(zone) if is_news and dated else None,
        topics=topics,
        copies=copies,
        original_id=original,
        marks=tuple(details.get("marks", ())),
        is_live=fetched is not None,
        prices=prices,
        shops=len(sites) if kind in (PRODUCT, OFFER) else 0,
    )


def _amount(text: str) -> Decimal:
    """A price with two decimals, or more if it has more."""
    exact = Decimal(text)
    return rounded if (rounded := round(exact, 2)) == exact else exact
