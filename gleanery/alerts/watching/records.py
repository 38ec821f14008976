"""Records of any domain that are new, changed or gone, or that had one of their domain's events."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from gleanery.alerts.alert import AlertItem, key_of
from gleanery.alerts.watching.changes import RecordChange, Values
from gleanery.alerts.watching.events import SiteEvents
from gleanery.alerts.watching.finds import WatchHit
from gleanery.project.domain import Entity
from gleanery.project.watch_conditions import BoundFilter
from gleanery.project.watches import RecordFilter
from gleanery.text.normal import fold_key, shortened

MAX_FACTS = 5
MAX_VALUE_LENGTH = 60

Ancestors = Mapping[str, tuple[str | None, Values]]


def record_finds(
    partition_key: str,
    changes: Iterable[RecordChange],
    ancestors: Ancestors,
    wanted: RecordFilter,
    bound: BoundFilter,
    events: SiteEvents,
) -> Iterator[WatchHit]:
    entities = [bound.domain.entities[name] for name in (bound.entity, *bound.domain.ancestors(bound.entity))]
    for change in changes:
        event = "new" if change.has_returned else change.event
        named = [pair for pair in events.get((change.id, change.seen_at), ()) if pair[0] in wanted.events]
        if not (named if wanted.events else event in wanted.when):
            continue
        lineage = _lineage(change, ancestors)
        known = ChainMap(*lineage)
        if not all(condition.holds(known.get(name)) for name, condition in bound.conditions.items()):
            continue
        if event == "changed":
            moved = [name for _, name in named if name in (wanted.attributes or entities[0].attributes)]
            watched = moved if named else wanted.attributes or entities[0].attributes
            if not (details := _differences(change, filter(None, watched))):
                continue
        else:
            own = _key_of(entities[0], change.values)
            details = [f"{name} {_shown(known[name])}" for name in wanted.where | change.values if name not in own]
        names = [_name(entity, values) for entity, values in zip(entities, lineage, strict=False)]
        label = " / ".join(reversed(names))
        heading = " and ".join(dict.fromkeys(name for name, _ in named)).replace("_", " ") or event
        text = f"{heading.capitalize()} {bound.entity} {label}: {', '.join(details[:MAX_FACTS])}".removesuffix(": ")
        # Two sites that announce one record give it the same name.
        is_named = change.event == "new" and all(names) and entities[0].key and len(names) == len(entities)
        key = key_of(partition_key.partition("/")[0], fold_key(label)) if is_named else change.key
        city, _, site = partition_key.partition("/")
        data: Values = {"entity": bound.entity, "event": event, "city": city, "site": site}
        data |= {"values": change.values, "before": change.before}
        yield WatchHit(key, change.id, AlertItem(f"{text} ({partition_key.removeprefix('all/')})", change.url, data))


def _lineage(change: RecordChange, ancestors: Ancestors) -> list[Values]:
    lineage, parent_id = [change.values], change.parent_id
    while parent_id and parent_id in ancestors:
        parent_id, values = ancestors[parent_id]
        lineage.append(values)
    return lineage


def _differences(change: RecordChange, attributes: Iterable[str]) -> list[str]:
    return [
        f"{name} {_shown(change.before.get(name))} → {_shown(change.values.get(name))}"
        for name in attributes
        if change.before.get(name) != change.values.get(name)
    ]


def _key_of(entity: Entity, values: Values) -> tuple[str, ...]:
    """The attributes that name a record: its first full key, or else its first value."""
    return next((key for key in entity.key if values.keys() >= set(key)), tuple(values)[:1])


def _name(entity: Entity, values: Values) -> str:
    return " ".join(_shown(values[name]) for name in _key_of(entity, values))


def _shown(value: object) -> str:
    text = "none" if value is None else f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)
    return shortened(text, MAX_VALUE_LENGTH)
