"""How many articles a query finds, by day and by site. Every match counts, reprints included."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo

from gleanery.search.filtering import restriction
from gleanery.search.hits import ARTICLE, Filters
from gleanery.search.index import SearchIndex
from gleanery.search.query import Query

_SLOT_S = 900  # every zone's midnight falls on a quarter of an hour


@dataclass(frozen=True)
class Mentions:
    counts: Counter[tuple[date | None, str]] = field(default_factory=Counter)
    """By day and site. An undated article's day is None."""

    def by_day(self) -> dict[date, int]:
        """The earliest first, without the undated articles."""
        days = Counter[date]()
        for (day, _), count in self.counts.items():
            if day:
                days[day] += count
        return dict(sorted(days.items()))

    def by_site(self) -> dict[str, int]:
        """The site with most first."""
        sites = Counter[str]()
        for (_, site), count in self.counts.items():
            sites[site] += count
        return dict(sorted(sites.items(), key=lambda pair: (-pair[1], pair[0])))

    def rows(self) -> list[dict[str, object]]:
        ordered = sorted(self.counts.items(), key=lambda pair: (pair[0][0] or date.max, pair[0][1]))
        return [{"day": day and day.isoformat(), "site": site, "articles": count} for (day, site), count in ordered]


def count_mentions(index: SearchIndex, query: Query, filters: Filters, zone: tzinfo) -> Mentions:
    mentions = Mentions()
    if filters.kind not in (None, ARTICLE) or (allowed := restriction(index, filters, zone, is_news=True)) is None:
        return mentions
    source, number = "entry", "number"
    if query.wanted:
        source, number = (
            "article_words(:expression) cross join entry on number = article_words.rowid",
            "article_words.rowid",
        )
    select = f"""
        select cast(dated / {_SLOT_S} as integer), sites, count(*) from {source}
        where {allowed.condition(number)} group by 1, 2"""
    for slot, sites, count in index.execute(select, allowed.values | {"expression": query.expression}):
        day = None if slot is None else datetime.fromtimestamp(slot * _SLOT_S, zone).date()
        mentions.counts[day, sites.strip("\n")] += count
    return mentions
