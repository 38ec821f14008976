"""Records of any domain that are new, changed or gone, or that had one of their domain's events."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import reduce

from gleanery.alerts.alert import AlertItem, key_of
from gleanery.alerts.watching.changes import RecordChange, Values
from gleanery.alerts.watching.events import SiteEvents
from gleanery.alerts.watching.finds import WatchHit
from gleanery.messages import Message, term, worded
from gleanery.project.domain import Entity
from gleanery.project.terms import entity_term, fact_term, own_attribute_term, plain_term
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
            if not (details := _differences(entities[0], change, filter(None, watched))):
                continue
        else:
            own = _key_of(entities[0], change.values)
            details = [_fact(entities, name, known[name]) for name in wanted.where | change.values if name not in own]
        names = [_name(entity, values) for entity, values in zip(entities, lineage, strict=False)]
        label = " / ".join(reversed(names))
        text = Message(
            "alerts.record_with_details" if details else "alerts.record",
            heading=_event_names(name for name, _ in named) if named else Message(f"alerts.record_{event}"),
            entity=entity_term(bound.domain, bound.entity),
            label=label,
            details=details[:MAX_FACTS],
            site=partition_key.removeprefix("all/"),
        )
        # Two sites that announce one record give it the same name.
        is_named = change.event == "new" and all(names) and entities[0].key and len(names) == len(entities)
        key = key_of(partition_key.partition("/")[0], fold_key(label)) if is_named else change.key
        city, _, site = partition_key.partition("/")
        data: Values = {"entity": bound.entity, "event": event, "city": city, "site": site}
        data |= {"values": change.values, "before": change.before}
        yield WatchHit(key, change.id, AlertItem(text, change.url, data))


def _lineage(change: RecordChange, ancestors: Ancestors) -> list[Values]:
    lineage, parent_id = [change.values], change.parent_id
    while parent_id and parent_id in ancestors:
        parent_id, values = ancestors[parent_id]
        lineage.append(values)
    return lineage


def _event_names(events: Iterable[str]) -> str:
    names = (term(name.replace("_", " "), worded(plain_term(name), "zh")) for name in dict.fromkeys(events))
    return reduce(lambda first, second: Message("alerts.both_events", first=first, second=second), names)


def _fact(entities: list[Entity], name: str, value: object) -> str:
    """An attribute of the record, or of the nearest ancestor that has it, with its value."""
    owner = next((entity for entity in entities if name in entity.attributes), entities[0])
    return Message("alerts.fact", name=own_attribute_term(owner, name), value=_shown(owner, name, value))


def _differences(entity: Entity, change: RecordChange, attributes: Iterable[str]) -> list[str]:
    return [
        Message(
            "alerts.difference",
            name=own_attribute_term(entity, name),
            before=_shown(entity, name, change.before.get(name)),
            after=_shown(entity, name, change.values.get(name)),
        )
        for name in attributes
        if change.before.get(name) != change.values.get(name)
    ]


def _key_of(entity: Entity, values: Values) -> tuple[str, ...]:
    """The attributes that name a record: its first full key, or else its first value."""
    return next((key for key in entity.key if values.keys() >= set(key)), tuple(values)[:1])


def _name(entity: Entity, values: Values) -> str:
    return " ".join(_shown(entity, name, values[name]) for name in _key_of(entity, values))


def _shown(entity: Entity, name: str, value: object) -> str:
    if value is None:
        return Message("alerts.no_value")
    text = f"{value.normalize():f}" if isinstance(value, Decimal) else fact_term(entity, name, value)
    return shortened(text, MAX_VALUE_LENGTH)
