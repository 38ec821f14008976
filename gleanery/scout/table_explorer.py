"""Going down a register in the browser, from its first list to its last level, and writing an endpoint for each."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from gleanery.crawl.chromium.controls import SEARCH
from gleanery.crawl.navigation.endpoints import needed_keys
from gleanery.crawl.recipe import Route
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.messages import Message
from gleanery.project.domain import Domain
from gleanery.project.navigation_settings import Endpoint
from gleanery.scout.columns import Match, best_match, learn_columns
from gleanery.scout.line_up import keys_in
from gleanery.scout.paging import checked_endpoint
from gleanery.scout.request_templates import Sample, address_template, endpoint_for, is_alike, page_template
from gleanery.scout.views import NotReplayable, View, Viewer
from gleanery.tables.model import WebTable

MAX_LEVELS = 6  # of rows opened from rows
MAX_TRIED_ROWS = 4  # to find two whose pages show something


class Look(NamedTuple):
    """A view, and the values that its requests may be made from."""

    view: View
    keys: Mapping[str, str]


class Source(NamedTuple):
    """What asks an endpoint: each row of another, the pages of one address template, or else the start page."""

    for_each: str | None = None
    page: str | None = None
    level: int = 0


@dataclass
class Descent:
    """What opening one table's rows has met."""

    listed: set[str | None] = field(default_factory=set)
    """The entities of the lists that will be read."""
    unknown_tables: list[tuple[Match, Sequence[Look], Source]] = field(default_factory=list)
    """Lists that the domain does not know. One of them may be the next level."""
    doubts: list[str] = field(default_factory=list)
    """Signs of a level that could not be read, as clauses for a person."""


@dataclass
class TableExplorer:
    """Each kind of page is seen for two records, which shows what in a request names the record."""

    viewer: Viewer
    matcher: TableMatcher
    domain: Domain
    base: str
    timezone: str
    taken_names: set[str]
    entry: str
    endpoints: dict[str, Endpoint] = field(default_factory=dict)
    routes: dict[str, Route] = field(default_factory=dict)
    _descent: Descent = field(default_factory=Descent)

    async def explore(self, views: Sequence[View], level: int = 0) -> None:
        """Learn from freshly opened pages of one shape. Raises `NotReplayable` if they need the browser for good."""
        if views[0].url == self.base:
            await self._learn([Look(views[0], {})], Source(), None)
        else:
            page, keys = page_template([view.url for view in views], self.base)
            await self._learn(list(map(Look, views, keys)), Source(page=page, level=level), None)

    async def _learn(self, looks: Sequence[Look], source: Source, before: View | None) -> None:
        looks = sorted(looks, key=lambda look: -sum(len(table.rows) for table in self._wanted(look.view).values()))
        view = looks[0].view
        known = [(table.labels, table.rows) for table in before.tables] if before else []
        wanted = {place: one for place, one in self._wanted(view).items() if (one.labels, one.rows) not in known}
        for place, table in wanted.items():
            if match := best_match(view, place, view.answers, self.timezone):
                await self._add(match, looks, source)
            elif before and not self._is_known(view, place, source):
                raise NotReplayable(Message("scout.no_json_table", labels=", ".join(table.labels or ())[:60]))
        if lists := [table for table in wanted.values() if table.kind != "detail"]:
            self._descent.listed |= {self.matcher.match(table).entity for table in lists}
        else:
            self._note_unread(looks, source, before)
        if view.steps and view.steps[-1].startswith("tab") and wanted:
            return
        for step, control in view.controls.items():
            is_search = step == SEARCH and not wanted and SEARCH not in view.steps
            if is_search or (
                step.startswith("tab") and not control.leaves(view.address) and len(view.steps) < MAX_LEVELS
            ):
                alike = [look for look in looks if step in look.view.controls]
                await self._learn([Look(await self._after(one.view, step), one.keys) for one in alike], source, view)

    def _note_unread(self, looks: Sequence[Look], source: Source, before: View | None) -> None:
        """Note the rows that a view received and shows. They count if the descent finds no list of the domain's."""
        view = looks[0].view
        known = [table.rows for table in before.tables] if before else []
        for place in range(len(view.screen)):
            if view.tables[place].rows not in known and (match := best_match(view, place, view.answers, self.timezone)):
                self._descent.unknown_tables.append((match, looks, source))
        for answer in view.answers:
            if any(table.kind == "list" and view.shows_rows(table) for table in answer.tables):
                self._descent.doubts.append(Message("scout.list_not_understood", url=answer.request.url[:100]))

    def _wanted(self, view: View) -> dict[int, WebTable]:
        """The domain's tables. Labels and values side by side also make a grid on the screen, which is left out."""
        details = {label for table in view.tables if table.kind == "detail" for label in table.labels or ()}
        return {
            place: table
            for place, table in enumerate(view.tables)
            if (not self.domain.entities or self.matcher.match(table).entity)
            and (table.kind == "detail" or not any(row[0].rstrip(":：") in details for row in table.rows))
        }

    def _is_known(self, view: View, place: int, source: Source) -> bool:
        """Whether a click only showed details that the recipe already reads from the clicked row."""
        labels = self.endpoints[source.for_each].labels.values() if source.for_each else ()
        table = view.tables[place]
        wanted = {column.label for column in self.matcher.match(table).columns if column.attribute}
        return table.kind == "detail" and wanted <= set(labels)

    async def _after(self, view: View, step: str) -> View:
        return await self.viewer.view(view.url, (*view.steps, step))

    async def _add(self, match: Match, looks: Sequence[Look], source: Source) -> None:
        request = match.answer.request
        samples = [Sample(request, looks[0].keys)]
        rank = [one.request.key for one in match.view.exchanges if is_alike(one.request, request)].index(request.key)
        for look in looks[1:]:
            alike = [one.request for one in look.view.exchanges if is_alike(one.request, request)]
            samples += [Sample(other, look.keys) for other in alike[rank : rank + 1]]
        if (endpoint := endpoint_for(samples, self.base)) is None:
            raise NotReplayable(Message("scout.not_from_row", url=request.url[:100]))
        if source.for_each and not needed_keys(endpoint):
            if len({sample.request.key for sample in samples}) == len(samples) or len(samples) == 1:
                raise NotReplayable(Message("scout.row_unnamed", url=endpoint.url))
            return  # the same for every row, such as a list in a side bar
        endpoint = await checked_endpoint(
            self.viewer, match.view, endpoint, samples[0], match.sent, match.answer, self.base
        )
        columns = await learn_columns(self.viewer, self.matcher, match)
        name = self._put(endpoint.model_copy(update={"for_each": source.for_each, "page": source.page}), match, columns)
        if name and match.place < len(match.view.screen):
            outer, self._descent = self._descent, Descent()
            try:
                await self._descend(match, name, source.level + 1)
            finally:
                self._descent = outer

    async def _descend(self, match: Match, name: str, level: int) -> None:
        """Learn what the rows open. If the domain has a level below them and none is found, say what may hide it."""
        descent, entity = self._descent, self.matcher.match(match.shown).entity
        if level > MAX_LEVELS:
            descent.doubts.append(Message("scout.levels", limit=MAX_LEVELS))
        else:
            await self._open_rows(match, name, level)
        below = {one for one in self.domain.entities if entity is None or entity in self.domain.ancestors(one)}
        if not below or below & descent.listed:
            return
        known = len(self.endpoints)
        for unknown in descent.unknown_tables:
            with suppress(NotReplayable):  # it is among the doubts
                await self._add(*unknown)
        if len(self.endpoints) > known:
            return
        if self.endpoints[name].link is None and (names := match.view.unclicked[match.place]):
            descent.doubts.append(Message("scout.control", name=names[0][:40]))
        if descent.doubts:
            reason = Message("scout.missed_level", cause=descent.doubts[0])
            self.routes[name] = self.routes[name].model_copy(update={"missed_level": reason})

    def _put(self, endpoint: Endpoint, match: Match, columns: Mapping[str, Mapping[str, object]]) -> str | None:
        """Add the endpoint and give its name. If another table showed the same answer, they share one endpoint."""
        asks = {"url", "fields", "body", "for_each", "page"}
        for name, known in self.endpoints.items():
            if known.model_dump(include=asks) == endpoint.model_dump(include=asks):
                if clashes := [
                    key for key, label in columns["labels"].items() if known.labels.get(key, label) != label
                ]:
                    raise NotReplayable(Message("scout.two_meanings", key=clashes[0], url=endpoint.url))
                is_new = not columns["labels"].keys() <= known.labels.keys()
                joined = {setting: {**getattr(known, setting), **columns[setting]} for setting in columns}
                self.endpoints[name] = known.model_copy(update=joined | ({"rows": None} if is_new else {}))
                return name if is_new else None
        stem = self.matcher.match(match.shown).entity or "table"
        stem += "_details" if match.shown.kind == "detail" else ""
        names = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(self.taken_names) + 2))
        name = next(one for one in names if one not in self.taken_names)
        self.taken_names.add(name)
        is_outer = match.sent.kind == "list" and match.sent.parent is None
        rows = (match.sent.pattern.removeprefix("json:") or None) if is_outer else None
        self.endpoints[name] = endpoint.model_copy(update={**columns, "rows": rows, "strict": True})
        self.routes[name] = Route(
            entry=self.entry,
            url=match.view.url,
            steps=match.view.steps,
            keys=tuple(sorted(keys_in(match.answer.value))),
        )
        return name

    async def _open_rows(self, match: Match, name: str, level: int) -> None:
        """Try each of a row's controls. It either loads a page, which is the row's link, or asks for more JSON."""
        steps = {
            (row, step.rpartition("-")[2]): step
            for row in match.lined_up.pairs
            for step in match.view.controls
            if step.startswith(f"row{match.place}-{row}-")
        }
        for control in sorted({control for _, control in steps}):
            rows = [row for row, one in steps if one == control]
            looks: list[Look] = []
            for row in list(dict.fromkeys([rows[0], rows[-1], *rows]))[:MAX_TRIED_ROWS]:
                looks.append(Look(await self._after(match.view, steps[row, control]), match.keys(row)))
                if len(looks) > 1 and (any(look.view.screen for look in looks) or not looks[-1].view.exchanges):
                    break
            if looks[0].view.has_navigated:
                await self._add_link(looks, name, level)
            else:
                await self._learn(looks, Source(for_each=name, level=level), match.view)

    async def _add_link(self, looks: Sequence[Look], name: str, level: int) -> None:
        if not any(self._wanted(look.view) or look.view.controls or look.view.answers for look in looks):
            return
        urls = [look.view.address for look in looks]
        link = address_template(urls, [look.keys for look in looks], self.base)
        if link is None or "{" not in link.partition("#")[0] or self.endpoints[name].link not in (None, link):
            if any(self._wanted(look.view) for look in looks):
                raise NotReplayable(Message("scout.no_template", url=urls[0][:100]))
            self._descent.doubts.append(Message("scout.no_template", url=urls[0][:100]))
        elif self.endpoints[name].link is None:
            self.endpoints[name] = self.endpoints[name].model_copy(update={"link": link})
            await self.explore([await self.viewer.view(url) for url in urls[:2]], level)
