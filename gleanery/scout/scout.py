"""One outing of the scout: from what a crawl needs to a better recipe."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field

from gleanery.crawl.chromium.click_paths import shape_name
from gleanery.crawl.http.fetcher import Fetcher
from gleanery.crawl.http.messages import FetchError, Response
from gleanery.crawl.reading import PageKind, Reader
from gleanery.crawl.recipe import Recipe, Route
from gleanery.crawl.rereading import read_safely
from gleanery.domain.columns.matcher import shared_matcher
from gleanery.errors import GleaneryError
from gleanery.messages import Message, technical
from gleanery.project.domain import Domain
from gleanery.project.navigation_settings import Endpoint
from gleanery.project.partition import Partition
from gleanery.scout.line_up import keys_in
from gleanery.scout.link_lists import list_endpoints
from gleanery.scout.look_ups import looked_up
from gleanery.scout.notice import Needs
from gleanery.scout.table_explorer import TableExplorer
from gleanery.scout.views import GaveUp, NotReplayable, Stopped, View, Viewer, answer_of
from gleanery.tables.vocabulary import vocabulary_of

MAX_SHAPES = 10  # in one outing


@dataclass
class Scout:
    fetcher: Fetcher
    partition: Partition
    domain: Domain
    reader: Reader
    recipe: Recipe
    """Is replaced as the scout learns."""
    notes: list[str] = field(default_factory=list)
    """For a person: what it learned anew, and pages that it found empty."""
    gaps: list[str] = field(default_factory=list)
    """For a person: what it could not look at. The crawl is incomplete."""
    has_stopped: bool = False
    """It met a captcha, a login or a limit, and is not to go out again in this crawl."""

    def run(self, needs: Needs) -> None:
        """Closes the fetcher."""
        asyncio.run(self._run(needs))

    async def _run(self, needs: Needs) -> None:
        viewer = Viewer(
            self.fetcher, vocabulary_of(self.domain), shared_matcher(self.domain, self.partition.site.labels)
        )
        try:
            for entry in dict.fromkeys(self.recipe.routes[name].entry for name in needs.misfits):
                await self._noting(entry, self._scout_again(viewer, entry))
            shapes = sorted(needs.pages.items(), key=lambda item: item[0] in needs.hunches)
            for shape, urls in shapes[:MAX_SHAPES]:
                await self._noting(urls[0], self._scout(viewer, urls, shape in needs.hunches))
            for name in needs.look_ups.keys() - needs.misfits:
                await self._noting(self.recipe.routes[name].url, self._look_up(viewer, name, needs))
            if unseen := [urls[0] for shape, urls in shapes[MAX_SHAPES:] if shape not in needs.hunches]:
                self.gaps.append(Message("scout.left", limit=MAX_SHAPES, url=unseen[0]))
        except Stopped:
            self.has_stopped = True
        finally:
            await viewer.close()

    async def _noting(self, url: str, work: Awaitable[None]) -> None:
        try:
            await work
        except (GaveUp, FetchError, GleaneryError) as error:
            self.gaps.append(Message("scout.stopped", url=url, cause=error))
            if isinstance(error, Stopped):
                raise

    async def _scout(self, viewer: Viewer, urls: Sequence[str], is_hunch: bool = False) -> None:
        base, shape = self.partition.start_urls[0], shape_name(urls[0])
        views = [await viewer.view(url) for url in ([base] if base in urls else urls)]
        views.sort(key=lambda view: not self._shows_data(view))
        try:
            endpoints, routes = await self._endpoints(viewer, views)
            if not endpoints and self._shows_data(views[0]):
                raise NotReplayable(Message("scout.no_json"))
        except NotReplayable as reason:
            self._update(rendered=self.recipe.rendered | {shape: str(reason)})
            return
        if endpoints:
            self._update(endpoints=self.recipe.endpoints | endpoints, routes=self.recipe.routes | routes)
        elif (hosts := views[0].unloaded_hosts) and not (is_hunch and base not in urls):
            raise GaveUp(Message("scout.hosts", hosts=hosts))
        elif not is_hunch and (errors := [error for view in views for error in view.script_errors]):
            raise GaveUp(Message("scout.script_failed", cause=technical(errors[0])))
        elif is_hunch and base not in urls:
            self._update(looked_at=(*self.recipe.looked_at, shape))
        elif (
            not is_hunch
            and not any(view.exchanges for view in views)
            and (base not in urls or (views[0].page and views[0].page.root.find(".//table") is not None))
        ):
            self._update(plain=(*self.recipe.plain, shape))
        elif not is_hunch:
            self.notes.append(Message("scout.blank", url=urls[0]))

    async def _endpoints(self, viewer: Viewer, views: Sequence[View]) -> tuple[dict[str, Endpoint], dict[str, Route]]:
        base, site, taken = self.partition.start_urls[0], self.partition.site, set(self.recipe.endpoints)
        if self.domain.reader == "tables":
            matcher = shared_matcher(self.domain, site.labels)
            explorer = TableExplorer(viewer, matcher, self.domain, base, site.timezone, taken, views[0].url)
            await explorer.explore(views)
            return explorer.endpoints, explorer.routes
        reading = read_safely(self.reader, views[0].snapshot, lambda request: None)
        linked = [link.request.url for link in reading.links]
        found = [] if reading.kind is PageKind.DETAIL else await list_endpoints(viewer, views, linked, base)
        names = (f"list_{number}" for number in range(1, len(taken) + len(found) + 1))
        endpoints = dict(zip((name for name in names if name not in taken), found, strict=False))
        return endpoints, dict.fromkeys(endpoints, Route(entry=views[0].url, url=views[0].url))

    def _shows_data(self, view: View) -> bool:
        reading = read_safely(self.reader, view.snapshot, lambda request: None)
        tables = reading.extraction.get("tables")
        return reading.shows_data and (tables is None or any(table["rows"] for table in tables))

    async def _scout_again(self, viewer: Viewer, entry: str) -> None:
        """The old endpoints stay unless something is learned in their place."""
        old, routes = self.recipe, self.recipe.routes
        kept = {name: endpoint for name, endpoint in old.endpoints.items() if routes[name].entry != entry}
        self._update(endpoints=kept, routes={name: routes[name] for name in kept})
        try:
            await self._scout(viewer, [entry])
        finally:
            if self.recipe.endpoints == kept and self.recipe.rendered == old.rendered:
                self.recipe = old
        if self.recipe != old:
            self.notes.append(Message("scout.learned_again", url=entry))

    async def _look_up(self, viewer: Viewer, name: str, needs: Needs) -> None:
        answers = [
            answer_of(saved.request, Response(200, {"content-type": saved.content_type}, body=saved.body))
            for saved in needs.look_ups[name]
        ]
        endpoint, route = self.recipe.endpoints[name], self.recipe.routes[name]
        matcher, timezone = shared_matcher(self.domain, self.partition.site.labels), self.partition.site.timezone
        endpoint = await looked_up(viewer, matcher, endpoint, route, answers, timezone)
        keys = set(route.keys).union(*(keys_in(answer.value) for answer in answers))
        route = route.model_copy(update={"keys": tuple(sorted(keys))})
        self._update(endpoints=self.recipe.endpoints | {name: endpoint}, routes=self.recipe.routes | {name: route})

    def _update(self, **fields: object) -> None:
        self.recipe = self.recipe.model_copy(update=fields)
