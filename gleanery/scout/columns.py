"""Learning an endpoint's labels, words and units from a table that shows its rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from gleanery.crawl.http.messages import FetchError, Response
from gleanery.crawl.request import Request
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.messages import Message
from gleanery.scout.experiments import altered, settle
from gleanery.scout.line_up import Column, LineUp, line_up
from gleanery.scout.request_templates import is_alike, parts_of
from gleanery.scout.views import Answer, NotReplayable, View, Viewer
from gleanery.tables.model import WebTable


class Match(NamedTuple):
    """A table on a page, and the table of an answer that fills it."""

    view: View
    place: int
    """Of the shown table, in the view's tables."""
    answer: Answer
    sent: WebTable
    lined_up: LineUp

    @property
    def shown(self) -> WebTable:
        return self.view.tables[self.place]

    def keys(self, row: int) -> dict[str, str]:
        """The values behind a shown row."""
        return dict(zip(self.sent.labels or (), self.sent.rows[self.lined_up.pairs[row]], strict=True))


def best_match(view: View, place: int, answers: Sequence[Answer], timezone: str) -> Match | None:
    """A list is filled by a list; details may also be one row of a list."""
    shown = view.tables[place]
    matches = [
        Match(view, place, answer, sent, found)
        for answer in answers
        for sent in answer.tables
        if (shown.kind == "detail" or sent.kind == "list") and (found := line_up(shown, sent, timezone))
    ]
    return max(matches, key=lambda match: match.lined_up.strength, default=None)


async def learn_columns(
    viewer: Viewer, matcher: TableMatcher, match: Match, skipped: Collection[str] = ()
) -> dict[str, Any]:
    """The endpoint's settings for the table's columns. Raises `NotReplayable` if a wanted column is unexplained."""
    meanings = matcher.match(match.shown).columns
    columns = [
        column
        for column, meaning in zip(match.lined_up.columns, meanings, strict=True)
        if column.label and column.label not in skipped and not meaning.is_ignored
    ]
    filled = {
        label
        for row in match.shown.rows
        for label, cell in zip(match.shown.labels or (), row, strict=False)
        if cell.strip("-")
    }

    async def show(keys: Collection[str]) -> WebTable | None:
        try:
            view = await view_with(viewer, match, altered(match.answer.typed_value, keys))
        except FetchError:
            return None
        alike = (table for table in view.tables if table.kind == match.shown.kind)
        return max(alike, key=lambda one: len({*(one.labels or ())} & {*(match.shown.labels or ())}), default=None)

    await settle([column for column in columns if column.candidates and not column.is_sure], match.shown, show)
    wanted = {meaning.label for meaning in meanings if meaning.attribute} & filled
    if missing := [column.label for column in columns if column.label in wanted and not column.candidates]:
        raise NotReplayable(Message("scout.no_key", url=parts_of(match.answer.request).url, column=missing[0]))
    keys = [key for column in columns if column.label in wanted for key in column.candidates]
    if len(set(keys)) < len(keys):
        raise NotReplayable(Message("scout.two_columns"))
    return _settings(columns)


async def view_with(viewer: Viewer, match: Match, value: Any) -> View:
    """The match's page, as it looks when its request is answered with `value`."""
    response = replace(match.answer.response, headers={"content-type": "application/json"}, body=orjson.dumps(value))
    own = parts_of(match.answer.request)

    def intercept(request: Request) -> Response | None:
        asked = parts_of(request)
        differing = [name for name, text in asked.fields.items() if own.fields.get(name) != text]
        is_same = is_alike(request, match.answer.request) and asked.url == own.url
        return response if is_same and all(len(asked.fields[name]) > 9 for name in differing) else None  # clocks

    return await viewer.view(match.view.url, match.view.steps, intercept)


def _settings(columns: Sequence[Column]) -> dict[str, Any]:
    settings: dict[str, dict[str, Any]] = {"labels": {}, "values": {}, "dates": {}, "factors": {}, "suffixes": {}}
    for column in columns:
        for key in column.candidates:
            if settings["labels"].setdefault(key, column.label) != column.label:
                continue
            if key in column.codes:
                settings["values"][key] = column.codes[key]
                continue
            factor, suffix, date = column.keys[key]
            for name, value in (("factors", factor != 1 and factor), ("suffixes", suffix), ("dates", date)):
                if value:
                    settings[name][key] = value
    return settings
