"""Evaluating every watch against each partition's new observations, once."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from gleanery.alerts.bookmarks import Bookmarks
from gleanery.alerts.watching.changes import RecordChange, RevisionWindow, Values, current_values
from gleanery.alerts.watching.events import site_events
from gleanery.alerts.watching.finds import WatchHit, WatchHits
from gleanery.alerts.watching.held_prices import HeldPrices
from gleanery.alerts.watching.lowest_prices import sweep_lowest_prices
from gleanery.alerts.watching.prices import price_finds
from gleanery.alerts.watching.records import record_finds
from gleanery.observations.log import ObservationLog, promoted_logs
from gleanery.observations.sql import open_duckdb
from gleanery.project.folder import Project
from gleanery.project.watch_conditions import bind
from gleanery.project.watches import Watch, Watches
from gleanery.project.yaml_file import SettingError
from gleanery.state.database import State
from gleanery.state.step_results import last_results
from gleanery.stories.topics.sections import SectionWords

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_READERS = {"news": "articles", "price": "offers"}
_PREPARED_BY = {"articles": "stories", "offers": "matched_products", "tables": "warehouse"}


def sweep(project: Project, state: State, watches: Watches) -> int:
    """Store what the watches find, and count it. Bookmarks move without watches too, so a new one starts from now."""
    watches = _with_groups_as_sites(project, watches)
    bookmarks, finds = Bookmarks(state, "observations"), WatchHits(state)
    held, count, failures = HeldPrices(project, state), 0, []
    with ExitStack() as opened:
        connect = cache(lambda: opened.enter_context(open_duckdb()))
        for window in _windows(project, bookmarks.all()):
            try:
                is_due = watches.watches and window.may_hold_changes
                found = dict(_search(project, connect, window, watches, finds)) if is_due else {}
            except Exception as error:  # its bookmark stays, and the other sites are still looked at
                failures.append(error)
                continue
            with state.transaction():
                count += sum(finds.add(name, list(held.hold(name, each)), time.time()) for name, each in found.items())
                bookmarks.put(window.log.key, f"{window.log.manifest.epoch}.{window.until}")
    with state.transaction():
        count += sum(finds.add(name, [hit], time.time()) for name, hit in held.release())
    count += sweep_lowest_prices(project, state, watches)
    if failures:
        raise failures[0]
    return count


def _with_groups_as_sites(project: Project, watches: Watches) -> Watches:
    """A last good watch whose groups have since lost their sites is left out, or it would watch every site."""
    resolved = {
        name: watch.model_copy(update={"sites": sites})
        for name, watch in watches.watches.items()
        if (sites := (*watch.sites, *project.sites_in(watch.groups))) or not watch.groups
    }
    return watches.model_copy(update={"watches": resolved})


def _windows(project: Project, marks: dict[str, str]) -> Iterator[RevisionWindow]:
    logs = [log for log in promoted_logs(project) if marks.get(log.key) != log.version]
    started_at = {result.step: result.started_at.timestamp() for result in last_results(project)} if logs else {}
    for log in logs:
        if not (domain := project.domains.get(log.manifest.domain)):
            continue
        epoch, _, revision = marks.get(log.key, "").partition(".")
        until = log.manifest.revision
        # Without a bookmark the history may be long, and nobody waits for any but the last of it.
        known = int(revision) if epoch == log.manifest.epoch else max(until - 1, 0)
        # What another run promoted during this publishing is not yet grouped, matched or among the events.
        # That run publishes next.
        prepared_at = started_at.get(_PREPARED_BY.get(domain.reader, ""))
        if prepared_at and log.saved_at > prepared_at:
            until = max(until - 1, known)
        yield RevisionWindow(log, known, until)


def _concerns(project: Project, watch: Watch, log: ObservationLog) -> bool:
    manifest = log.manifest
    if (watch.cities and manifest.city not in watch.cities) or (watch.sites and manifest.site not in watch.sites):
        return False
    if not watch.record:
        return project.domains[manifest.domain].reader == _READERS[watch.kind]
    with suppress(SettingError):  # a last good watch may name what its domain has since lost
        return bind(project, watch.record).domain.name == manifest.domain
    return False


def _watched_offers(project: Project, connect: Callable[[], "DuckDBPyConnection"], watch: Watch) -> dict[str, Values]:
    import duckdb

    offers: dict[str, Values] = {}
    for log in promoted_logs(project):
        if (domain := project.domains.get(log.manifest.domain)) and _concerns(project, watch, log):
            with suppress(duckdb.Error):  # a damaged site is reported when its own changes are read
                offers |= current_values(connect(), log, domain, "offer")
    return offers


def _search(
    project: Project,
    connect: Callable[[], "DuckDBPyConnection"],
    window: RevisionWindow,
    watches: Watches,
    finds: WatchHits,
) -> Iterator[tuple[str, list[WatchHit]]]:
    from gleanery.alerts.watching import news  # it loads the search and the article reader

    domain, site = project.domains[window.log.manifest.domain], window.log.manifest.site

    @cache
    def changes(entity: str) -> list[RecordChange]:
        return list(window.changes(connect(), domain, entity))

    ancestors = cache(lambda entity: window.ancestors(connect(), domain, entity))
    events = cache(lambda: site_events(project, window))
    newest_known = cache(lambda: window.newest_before(connect(), "article", "published_at"))
    updates = cache(lambda: news.article_updates(project, domain, changes("article"), newest_known))
    sections = SectionWords.of(domain)
    for name, watch in watches.watches.items():
        if not _concerns(project, watch, window.log):
            continue
        if watch.news and (wanted := [one for one in updates() if news.is_wanted(one, watch.news, site, sections)]):
            told = finds.record_ids(name, time.time() - news.REPRINT_WINDOW.total_seconds())
            yield name, list(news.news_finds(project, site, wanted, watch.news, told))
        elif watch.price and not watch.price.lowest:
            offers = partial(_watched_offers, project, connect, watch)
            yield name, list(price_finds(project, site, changes("offer"), watch.price, offers))
        elif watch.record and changes(entity := (bound := bind(project, watch.record)).entity):
            named = events() if watch.record.events else {}
            yield (
                name,
                list(record_finds(window.log.key, changes(entity), ancestors(entity), watch.record, bound, named)),
            )
