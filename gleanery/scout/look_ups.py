"""Looking up a code or a key that the scout has not seen: its page is given a saved answer that holds it."""

from collections.abc import Collection, Sequence
from typing import Any

from gleanery.crawl.recipe import Route
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.messages import Message
from gleanery.project.navigation_settings import Endpoint
from gleanery.readers.tables.json_tables import tables_in
from gleanery.scout.columns import Match, best_match, learn_columns, view_with
from gleanery.scout.line_up import keys_in
from gleanery.scout.views import Answer, GaveUp, NotReplayable, View, Viewer

MAX_LOOK_UPS = 20  # for one endpoint in one crawl; each shows a page of rows


async def looked_up(
    viewer: Viewer, matcher: TableMatcher, endpoint: Endpoint, route: Route, answers: Sequence[Answer], timezone: str
) -> Endpoint:
    """The endpoint with the labels and words that its page shows for the new keys and codes in `answers`."""
    if (match := _match(await viewer.view(route.url, route.steps), endpoint, timezone)) is None:
        raise GaveUp(Message("scout.table_gone"))
    keys, tried = set(route.keys), set[tuple[str, str]]()
    for _ in range(MAX_LOOK_UPS):
        tried |= {(key, code) for key, words in endpoint.values.items() for code in (*words, "")}
        news = [(_codes(one.value, endpoint.values) - tried, keys_in(one.value) - keys, one) for one in answers]
        codes, new_keys, answer = max(news, key=lambda found: len(found[0]) + len(found[1]))
        if not codes and not new_keys:
            break
        tried, keys = tried | codes, keys | new_keys
        first = codes | {pair for key in new_keys for pair in sorted(_codes(answer.value, [key]))[-1:]}
        if shown := _match(
            await view_with(viewer, match, _with_codes_first(answer.typed_value, first)), endpoint, timezone
        ):
            endpoint = await _with_columns(viewer, matcher, endpoint, shown) if new_keys else endpoint
            endpoint = _with_words(endpoint, shown)
    return endpoint


def _match(view: View, endpoint: Endpoint, timezone: str) -> Match | None:
    """The view's table that shows most of the endpoint's keys."""

    def shared(match: Match) -> int:
        return sum(endpoint.labels.get(key) == column.label for column in match.lined_up.columns for key in column.keys)

    matches = (best_match(view, place, view.answers, timezone) for place in range(len(view.tables)))
    return max((match for match in matches if match and shared(match)), key=shared, default=None)


async def _with_columns(viewer: Viewer, matcher: TableMatcher, endpoint: Endpoint, shown: Match) -> Endpoint:
    """With the columns that have no key yet, or whose key the service has renamed."""
    have = {label for key, label in endpoint.labels.items() if key in (shown.sent.labels or ())}
    try:
        found = await learn_columns(viewer, matcher, shown, skipped=have)
    except NotReplayable as reason:
        raise GaveUp(str(reason)) from None
    return endpoint.model_copy(update={name: {**new, **getattr(endpoint, name)} for name, new in found.items()})


def _with_words(endpoint: Endpoint, shown: Match) -> Endpoint:
    values = {key: dict(words) for key, words in endpoint.values.items()}
    for row in shown.lined_up.pairs:
        cells, sent = dict(zip(shown.shown.labels or (), shown.shown.rows[row], strict=True)), shown.keys(row)
        for key in values.keys() & sent.keys():
            if (word := cells.get(endpoint.labels[key])) and sent[key] and word not in (sent[key], "undefined"):
                values[key].setdefault(sent[key], word)
    return endpoint.model_copy(update={"values": values})


def _codes(value: Any, keys: Collection[str]) -> set[tuple[str, str]]:
    pairs = (zip(table.labels or (), row, strict=True) for table in tables_in(value) for row in table.rows)
    return {pair for row in pairs for pair in row if pair[0] in keys}


def _with_codes_first(value: Any, codes: set[tuple[str, str]]) -> Any:
    """The answer with one row for each code at the top of its lists, since a page may show only its first rows."""
    if isinstance(value, dict):
        return {key: _with_codes_first(inner, codes) for key, inner in value.items()}
    if not isinstance(value, list):
        return value
    first, rest, missing = list[Any](), list[Any](), set(codes)
    for row in value:
        held = _codes([row], {key for key, _ in codes}) & missing
        (first if held else rest).append(row)
        missing -= held
    return first + rest
