"""Filters as SQL over the index's entries."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo

import orjson

from gleanery.project.names import several
from gleanery.search.hits import OFFER, PRODUCT, RECORD, Filters
from gleanery.search.index import BAND_SIZE, FIRST_ARTICLE, SearchIndex, article_band

LAST_NUMBER = 2**62
# Reading an entry to test it costs several times more than looking its number up in a set. Beyond this many, building
# the set costs more than it saves, since so wide a filter soon lets enough matches through.
MAX_SET_SIZE = 20_000


@dataclass
class Restriction:
    values: dict[str, object]
    conditions: list[str] = field(default_factory=list)
    narrowest: str = ""
    """A query for few numbers, among which are all that are allowed."""

    def condition(self, number: str) -> str:
        """The `+` keeps SQLite from running the full-text query once for each number of the set."""
        among = [f"+{number} in ({self.narrowest})"] if self.narrowest else []
        return " and ".join([f"{number} between :low and :high", *among, *self.conditions])


def restriction(index: SearchIndex, filters: Filters, zone: tzinfo, is_news: bool) -> Restriction | None:
    """For the articles or for the other entries. None if it is plain that nothing is allowed."""
    allowed = Restriction(
        {"low": FIRST_ARTICLE, "high": LAST_NUMBER} if is_news else {"low": 0, "high": FIRST_ARTICLE - 1}
    )
    if filters.kind in (PRODUCT, RECORD):
        allowed.conditions.append(f"kind {'in' if filters.kind == PRODUCT else 'not in'} ('{PRODUCT}', '{OFFER}')")
    elif filters.kind and not is_news:
        allowed.conditions.append("kind = :kind")
        allowed.values["kind"] = filters.kind
    if filters.since or filters.until:
        allowed.conditions.append("dated between :first and :last")
        first, last = day_bounds(filters, zone)
        allowed.values |= {"first": first, "last": last}
        if is_news:
            allowed.values |= {"low": article_band(first) * BAND_SIZE, "high": (article_band(last) + 1) * BAND_SIZE}
    fewest = MAX_SET_SIZE
    for column, given in (("sites", filters.site), ("cities", filters.city), ("topics", filters.topic)):
        if wanted := set(several(given)):
            is_wanted = f"{column} in (select value from json_each(:{column}_lists))"
            allowed.conditions.append(f"+{is_wanted}")
            allowed.values[f"{column}_lists"] = _lists_with(index, column, wanted)
            numbers = f"select number from entry where {is_wanted} and number between :low and :high"
            (count,) = index.execute(f"select count(*) from ({numbers} limit {fewest})", allowed.values).fetchone()
            if count < fewest:
                allowed.narrowest, fewest = numbers, count
    return allowed if fewest else None


def day_bounds(filters: Filters, zone: tzinfo) -> tuple[float, float]:
    """The first and last instant that the filters allow, in seconds since 1970."""
    first = datetime.combine(filters.since or date.min, time.min, zone)
    return first.timestamp(), datetime.combine(filters.until or date.max, time.max, zone).timestamp()


def _lists_with(index: SearchIndex, column: str, wanted: set[str]) -> str:
    """The column's values that hold any of the names, as JSON. It leaps through the column's index."""
    select = f"""
        with recursive seen (names) as (
            select min({column}) from entry
            union all select (select min({column}) from entry where {column} > names) from seen where names is not null
        )
        select names from seen where names is not null"""
    lists = [names for (names,) in index.execute(select) if not wanted.isdisjoint(names.split("\n"))]
    return orjson.dumps(lists).decode()
