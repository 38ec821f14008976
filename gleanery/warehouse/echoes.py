"""Telling a change that is news from an echo: a second site catching up with what another has said.

The sites of a fused record build one timeline of values for each attribute, and each site has a place in it. A site
that changes to a value further along only moves its place. Any other change extends the timeline, and is news.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gleanery.project.event_rules import EventRule, event_between

PRESENCE = ""
"""Stands for the attribute in statements of whether a site shows a record: `new` or `gone`."""

_UNPLACED = -1


class Statement(NamedTuple):
    """A site's first value for one attribute of a record, or a change of it."""

    number: int
    source_id: str
    priority: int
    position: int
    """Among the record's sites, by the time of their first showing it."""
    previous: str | None
    value: str

    @property
    def rank(self) -> tuple[int, int]:
        return self.priority, -self.position


def find_echoes(rules: Mapping[str, EventRule], attribute: str, statements: Iterable[Statement]) -> Iterator[int]:
    """The numbers of the statements that are no news. They are of one record and attribute, in the order of time."""
    timeline: list[Statement] = []
    places: dict[str, int] = {}
    latest: dict[str, Statement] = {}
    for said in statements:
        latest[said.source_id] = said
        place = places.setdefault(said.source_id, _UNPLACED)
        ahead = (index for index in range(place + 1, len(timeline)) if timeline[index].value == said.value)
        if (reached := next(ahead, None)) is not None:
            places[said.source_id] = reached
            yield said.number
            continue
        if not timeline:
            is_news = extends = True
        elif said.previous is None:
            is_news, extends = False, _starts_ahead(rules, attribute, timeline[-1], said)
        elif attribute == PRESENCE:
            is_overruled = any(other.rank > said.rank and other.value != said.value for other in latest.values())
            is_news = extends = said.value != timeline[-1].value and not (said.value == "gone" and is_overruled)
        else:
            is_behind = _UNPLACED < place < len(timeline) - 1
            is_news = extends = _follows(rules, attribute, timeline[-1], said, is_behind)
        if extends:
            places[said.source_id] = len(timeline)
            timeline.append(said)
        if not is_news:
            yield said.number


def _starts_ahead(rules: Mapping[str, EventRule], attribute: str, head: Statement, first: Statement) -> bool:
    """Whether a joining site's value is later than the timeline's, as sold is later than for sale."""
    if first.priority != head.priority:
        return first.priority > head.priority
    name = event_between(rules, attribute, head.value, first.value)
    return name is not None and bool(rules[name].after) and not rules[name].undoes


def _follows(rules: Mapping[str, EventRule], attribute: str, head: Statement, said: Statement, is_behind: bool) -> bool:
    """Whether a change comes after the timeline's end, and is not a step on the way there that other sites skipped."""
    if said.value == head.value:
        return False
    name = event_between(rules, attribute, said.previous or "", said.value)
    is_stale_number = is_behind and said.rank < head.rank and name is not None and not rules[name].after
    return name == event_between(rules, attribute, head.value, said.value) and not is_stale_number
