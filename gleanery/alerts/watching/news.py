"""News watches: new, corrected and withdrawn articles. Of an article and its reprints, only the first is new."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from gleanery.alerts.alert import AlertItem, key_of
from gleanery.alerts.watching.changes import RecordChange, Values
from gleanery.alerts.watching.finds import WatchHit
from gleanery.alerts.watching.keywords import has_keywords
from gleanery.messages import Message, sentences
from gleanery.project.domain import Domain
from gleanery.project.folder import Project
from gleanery.project.watches import NewsFilter
from gleanery.readers.articles.marks import ADVERTISEMENT, PAYWALLED
from gleanery.readers.articles.title import title_key
from gleanery.search.query import parse_query
from gleanery.search.snippets import passage
from gleanery.stories.placements import Placement, placements_of
from gleanery.stories.topics.sections import SectionWords
from gleanery.text.words import any_of

# An article this much older than the site's newest known one comes from an archive. Sites backdate by a day or two.
MAX_AGE = timedelta(days=4)
REPRINT_WINDOW = timedelta(days=14)


ArticleEvent = Literal["new", "corrected", "withdrawn", "unlocked"]


@dataclass(frozen=True)
class ArticleUpdate:
    change: RecordChange
    event: ArticleEvent
    """`unlocked` is a stub that now has its whole text."""
    placement: Placement | None
    """None if the articles could not be grouped."""
    correction: str
    """The line that the site added to say what it corrected, if any."""


def article_updates(
    project: Project, domain: Domain, changes: Iterable[RecordChange], newest_known: Callable[[], datetime | None]
) -> list[ArticleUpdate]:
    """`newest_known` reads all of a site's articles, so it is asked only about those that are not plainly recent."""
    correction_line = re.compile(rf"\W*(?:{any_of(domain.words.get('correction', ())).pattern})", re.IGNORECASE)

    def is_recent(change: RecordChange) -> bool:
        limit: datetime = change.values.get("published_at", change.seen_at) + MAX_AGE
        return limit >= change.seen_at or limit >= (newest_known() or change.seen_at)

    found: list[tuple[RecordChange, ArticleEvent, str]] = []
    for change in changes:
        now, before = change.values, change.before
        old_lines = set(before.get("text", "").splitlines())
        added = (line for line in now.get("text", "").splitlines() if line not in old_lines)
        if now.get("is_withdrawn"):
            if before and not before.get("is_withdrawn"):
                found.append((change, "withdrawn", ""))
        elif change.event == "new" or (before.get("is_paywalled") and not now.get("is_paywalled")):
            if is_recent(change):
                found.append((change, "new" if change.event == "new" else "unlocked", ""))
        elif change.event == "changed":
            correction = next(filter(correction_line.match, added), "")
            if correction or title_key(now.get("title", "")) != title_key(before.get("title", "")):
                found.append((change, "corrected", correction))
    placements = placements_of(project, (change.id for change, _, _ in found)) if found else {}
    return [ArticleUpdate(change, event, placements.get(change.id), line) for change, event, line in found]


def is_wanted(update: ArticleUpdate, wanted: NewsFilter, site: str, sections: SectionWords) -> bool:
    """Either version may hold the keywords, since a correction may be what took a name out."""
    placement, values, before = update.placement, update.change.values, update.change.before
    if any(values.get(f"is_{mark}") and mark not in wanted.include for mark in (ADVERTISEMENT, PAYWALLED)):
        return False
    if wanted.story is not None and not (placement and placement.story_id == wanted.story):
        return False
    topics = (*(placement.topics if placement else ()), values.get("section", ""))
    if wanted.topic and set(map(sections.key, wanted.topic)).isdisjoint(map(sections.key, topics)):
        return False
    return any(has_keywords(_text(each), wanted.keywords, wanted.without, site) for each in (values, before) if each)


def news_finds(
    project: Project, site: str, updates: Sequence[ArticleUpdate], wanted: NewsFilter, told_ids: Iterable[str]
) -> Iterator[WatchHit]:
    """Which copy is the original changes when an earlier one turns up, so those already told are looked up afresh."""
    told = {placement.original_id for placement in placements_of(project, told_ids).values()}
    words = tuple(word for keyword in wanted.keywords for word in parse_query(keyword).words)
    for update in updates:
        change = update.change
        if update.event in ("corrected", "withdrawn"):
            yield WatchHit(key_of(change.id, update.event, _text(change.values)), change.id, _item(update, site, words))
        elif (original := update.placement.original_id if update.placement else change.id) not in told:
            told.add(original)
            yield WatchHit(key_of(_text(change.values)), change.id, _item(update, site, words))


def _item(update: ArticleUpdate, site: str, words: tuple[str, ...]) -> AlertItem:
    change, event = update.change, "new" if update.event == "unlocked" else update.event
    title = change.values.get("title", Message("alerts.untitled"))
    old_title = change.before.get("title", title)
    data = {"title": title, "site": site, "event": event, "seen_at": change.seen_at}
    data |= {name: change.values.get(name) for name in ("published_at", "published_precision")}
    data["snippet"] = update.correction or passage(change.values.get("text", ""), words).text
    text: str = Message("alerts.article", title=title, site=site)
    if event == "withdrawn":
        text = Message("alerts.withdrawn", title=old_title, site=site)
    elif event == "corrected":
        data["previous_title"] = old_title
        key = "alerts.retitled" if old_title != title else "alerts.corrected"
        text = sentences([Message(key, title=title, old_title=old_title, site=site), update.correction])
    return AlertItem(text, change.values.get("url", change.url), data)


def _text(values: Values) -> str:
    return f"{values.get('title', '')}\n{values.get('text', '')}"
