"""News watches: new articles on a subject. Of an article and its reprints, only the first is reported."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from gleanery.alerts.alert import AlertItem, key_of
from gleanery.alerts.watching.changes import RecordChange
from gleanery.alerts.watching.finds import WatchHit
from gleanery.alerts.watching.keywords import has_keywords
from gleanery.project.folder import Project
from gleanery.project.watches import NewsFilter
from gleanery.stories.placements import Placement, placements_of
from gleanery.text.normal import fold

# An article this much older than the site's newest known one comes from an archive. Sites backdate by a day or two.
MAX_AGE = timedelta(days=4)
REPRINT_WINDOW = timedelta(days=14)


@dataclass(frozen=True)
class NewArticle:
    change: RecordChange
    placement: Placement | None
    """None if the articles could not be grouped."""

    @cached_property
    def text(self) -> str:
        return f"{self.change.values.get('title', '')}\n{self.change.values.get('text', '')}"


def arrivals(
    project: Project, changes: Iterable[RecordChange], newest_known: Callable[[], datetime | None]
) -> list[NewArticle]:
    """`newest_known` reads all of a site's articles, so it is asked only about those that are not plainly recent."""

    def is_news(change: RecordChange) -> bool:
        limit: datetime = change.values.get("published_at", change.seen_at) + MAX_AGE
        return limit >= change.seen_at or limit >= (newest_known() or change.seen_at)

    fresh = [change for change in changes if change.event == "new" and is_news(change)]
    placements = placements_of(project, (change.id for change in fresh)) if fresh else {}
    return [NewArticle(change, placements.get(change.id)) for change in fresh]


def is_wanted(arrival: NewArticle, wanted: NewsFilter, site: str) -> bool:
    placement = arrival.placement
    if wanted.story is not None and not (placement and placement.story_id == wanted.story):
        return False
    topics = (*(placement.topics if placement else ()), arrival.change.values.get("section", ""))
    if wanted.topic and set(map(fold, wanted.topic)).isdisjoint(map(fold, topics)):
        return False
    return has_keywords(arrival.text, wanted.keywords, wanted.without, site)


def news_finds(
    project: Project, site: str, wanted: Sequence[NewArticle], told_ids: Iterable[str]
) -> Iterator[WatchHit]:
    """Which copy is the original changes when an earlier one turns up, so those already told are looked up afresh."""
    told = {placement.original_id for placement in placements_of(project, told_ids).values()}
    for arrival in wanted:
        change = arrival.change
        if (original := arrival.placement.original_id if arrival.placement else change.id) not in told:
            told.add(original)
            title = change.values.get("title", "Untitled")
            data = {"title": title, "site": site, "published_at": change.values.get("published_at")}
            item = AlertItem(f"{title} ({site})", change.values.get("url", change.url), data)
            yield WatchHit(key_of(arrival.text), change.id, item)
