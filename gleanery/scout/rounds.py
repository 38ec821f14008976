"""Crawling with the scout's help: crawl, scout what the crawl could not read, and go on with the new recipe."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import orjson

from gleanery.crawl.chromium.click_paths import shape_name
from gleanery.crawl.chromium.program import INSTALL_ADVICE, has_browser
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.scope import CrawlScope
from gleanery.crawl.navigation.error_pages import SHELL_ADVICE
from gleanery.crawl.reading import Reader
from gleanery.crawl.recipe import Recipe, save_recipe, stored_recipe
from gleanery.crawl.rereading import renew_stale_readings
from gleanery.crawl.run.frontier import READ
from gleanery.crawl.store import SnapshotStore
from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.domain.columns.matcher import shared_matcher
from gleanery.messages import Message, column_has_key
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.readers.factory import reader_for
from gleanery.scout.notice import Needs, find_needs
from gleanery.state.database import State
from gleanery.state.hosts import SharedHosts

if TYPE_CHECKING:
    from gleanery.scout.scout import Scout

MAX_ROUNDS = 6  # each may open one more level of a site, or look up its codes
ROBOTS_AGE_S = 3600  # the crawl has just read it
NEEDS_BROWSER = Message("scout.needs_browser", advice=INSTALL_ADVICE)


def crawl_with_scout(
    project: Project, partition: Partition, store: SnapshotStore, state: State, crawl: Callable[[Reader], CrawlSummary]
) -> CrawlSummary:
    """`crawl` runs or resumes a crawl. Polls never scout, nor do sites whose files name endpoints or the browser."""
    reader, site, domain = reader_for(project, partition), partition.site, project.domain_of(partition)
    summary, notes, gaps, tried, has_stopped = crawl(reader), list[str](), list[str](), set[str](), False
    for _ in range(0 if site.endpoints or site.crawl.browser or summary.mode is CrawlMode.POLL else MAX_ROUNDS):
        if summary.status is CrawlStatus.BLOCKED or summary.queued or has_stopped:
            break
        before = stored_recipe(store)
        matcher = shared_matcher(domain, site.labels) if domain.reader == "tables" else None
        needs = _untried(find_needs(store, summary.number, before, partition.start_urls[0], matcher), tried)
        if matcher is None:  # the rows of a shop's or a news site's service give only links
            needs.look_ups = {}
        recipe = before.model_copy(update={"plain": (*before.plain, *sorted(needs.plain))})
        if needs.wants_browser and has_browser():
            scout = send_scout(project, partition, state, recipe, needs)
            recipe, notes, gaps, has_stopped = scout.recipe, notes + scout.notes, gaps + scout.gaps, scout.has_stopped
        elif needs.sections & needs.pages.keys():
            gaps.append(NEEDS_BROWSER)
        elif (
            needs.pages.keys() - needs.hunches
            or needs.misfits
            or (needs.look_ups and summary.status is not CrawlStatus.COMPLETE)
        ):
            notes.append(NEEDS_BROWSER)
        if recipe == before:
            break
        save_recipe(store, recipe)
        if recipe.model_copy(update={"looked_at": before.looked_at, "routes": before.routes}) == before:
            break
        if not needs.misfits:  # otherwise a new crawl begins, without the old endpoints' failures
            _reopen(store, summary, recipe, before)
        store.commit()
        reader = reader_for(project, partition)
        renew_stale_readings(store, reader)
        summary = crawl(reader)
    if notes or gaps:
        status = CrawlStatus.INCOMPLETE if gaps and summary.status is CrawlStatus.COMPLETE else summary.status
        summary = replace(summary, status=status, reasons=tuple(dict.fromkeys((*gaps, *summary.reasons, *notes))))
        store.put_crawl(summary)
    return summary


def send_scout(project: Project, partition: Partition, state: State, recipe: Recipe, needs: Needs) -> "Scout":
    """The scout after its outing, with the improved recipe and its notes."""
    from gleanery.scout.scout import Scout  # it imports Playwright

    scope = CrawlScope(partition.start_urls, partition.site.hosts)
    fetcher = Fetcher(partition.site.crawl, scope, SharedHosts(state), ROBOTS_AGE_S, variables=partition.variables)
    scout = Scout(fetcher, partition, project.domain_of(partition), reader_for(project, partition, recipe), recipe)
    scout.run(needs)
    return scout


def _untried(needs: Needs, tried: set[str]) -> Needs:
    """Without the pages and endpoints that an earlier round of this crawl has scouted. Adds the others to `tried`."""
    needs.pages = {shape: urls for shape, urls in needs.pages.items() if shape not in tried}
    needs.misfits = [] if tried else needs.misfits
    needs.look_ups = {name: found for name, found in needs.look_ups.items() if f"look up {name}" not in tried}
    tried |= {*needs.pages, *needs.misfits, *(f"look up {name}" for name in needs.look_ups)}
    return needs


def _reopen(store: SnapshotStore, summary: CrawlSummary, recipe: Recipe, before: Recipe) -> None:
    """Make the crawl unfinished: its pages' links are followed again, and those that need rendering are fetched."""
    execute = store.connection.execute
    read = f"crawl = ? and result in {tuple(map(str, READ))} and role <> 'file'"
    execute(f"update frontier set state = 'widened' where {read}", (summary.number,))
    unread = column_has_key("note", SHELL_ADVICE.key)  # pages that had data, before scripts built the site
    execute(
        f"update frontier set state = 'queued', result = '' where crawl = ? and result = 'failed' and {unread}",
        (summary.number,),
    )
    if shapes := recipe.rendered.keys() - before.rendered.keys():
        for key, request in execute(f"select key, request from frontier where {read}", (summary.number,)).fetchall():
            if shape_name(orjson.loads(request)[1]) in shapes:
                execute("update frontier set state = 'queued', result = '', fingerprint = '' where key = ?", (key,))
    store.put_crawl(replace(summary, status=CrawlStatus.RUNNING, finished_at=None, reasons=(), version=""))
