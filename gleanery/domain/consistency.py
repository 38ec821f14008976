"""A domain file's constraints, applied to sightings. A failing value is set aside, and the rest of its record stays."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import TypeAlias

from gleanery.domain.recent_cache import RecentCache
from gleanery.domain.sighting import Rejected, Sighting, Value
from gleanery.messages import Message, term, worded
from gleanery.project.domain import Attribute, Domain, Entity
from gleanery.project.rules import Rule
from gleanery.project.terms import entity_term, fact_term, own_attribute_term

Limit: TypeAlias = Callable[[Value], str | None]
"""Gives the reason why a value is not allowed."""

# The warehouse's number columns have 14 digits before the point.
LARGEST_NUMBER = Decimal(10**14 - 1)
_RULE_WORDS = {"and": "且", "or": "或", "close": "接近"}
_MISSING = Message("constraints.missing")


def checked(domain: Domain, sightings: Iterable[Sighting]) -> Iterator[Sighting]:
    """The sightings without their failing values, and then one more for each record that still lacks something."""
    constraints = {name: _Constraints(entity) for name, entity in domain.entities.items()}
    gaps = _Gaps(domain)
    for sighting in sightings:
        constraints[sighting.entity].apply(sighting)
        gaps.note(sighting)
        yield sighting
    yield from gaps.unfilled()


class _Constraints:
    def __init__(self, entity: Entity) -> None:
        self._limits = {name: limit for name, attribute in entity.attributes.items() if (limit := limit_of(attribute))}
        self._entity, self._rules = entity, entity.parsed_rules
        self._earlier: RecentCache[str, dict[str, Value]] = RecentCache()

    def apply(self, sighting: Sighting) -> None:
        values = {}
        for name, fact in sighting.facts.items():
            if (limit := self._limits.get(name)) and (reason := limit(fact.value)):
                _reject(sighting, name, reason)
            else:
                values[name] = fact.value
        if self._rules:
            self._apply_rules(sighting, values)

    def _apply_rules(self, sighting: Sighting, values: dict[str, Value]) -> None:
        """A rule may span a record's row and its page. The row has gone out by then, so the page's value goes."""
        earlier = self._earlier.get(sighting.id) or {}
        known = earlier | values if earlier else values
        for rule in self._rules:
            is_broken = rule.attributes[0] in known and rule.is_broken(known)
            if is_broken and (culprit := next((name for name in rule.attributes if name in values), None)):
                _reject(sighting, culprit, _broken_rule(self._entity, rule, known))
                del values[culprit]
                known.pop(culprit, None)
        self._earlier[sighting.id] = values | earlier if earlier else values


def _broken_rule(entity: Entity, rule: Rule, known: dict[str, Value]) -> Message:
    names = {name: own_attribute_term(entity, name) for name in rule.attributes}
    chinese = re.sub(
        r"\w+", lambda word: worded(names.get(word[0]) or _RULE_WORDS.get(word[0], word[0]), "zh"), rule.text
    )
    values = [
        Message("constraints.value_is", name=shown, value=fact_term(entity, name, known[name]))
        for name, shown in names.items()
        if name in known
    ]
    return Message("constraints.rule", rule=term(rule.text, chinese), values=values)


def limit_of(attribute: Attribute) -> Limit | None:
    """The check of an attribute's range and pattern, if it has either."""
    if attribute.type in ("integer", "decimal", "area", "money", "floor"):
        low = -LARGEST_NUMBER if attribute.min is None else attribute.min
        high = LARGEST_NUMBER if attribute.max is None else attribute.max
        if attribute.pattern is None:
            return partial(_check_range, low, high)
        return lambda value: _check_range(low, high, value) or _check_pattern(value, attribute.pattern)
    return (lambda value: _check_pattern(value, attribute.pattern)) if attribute.pattern else None


def _check_range(low: Decimal, high: Decimal, value: Value) -> str | None:
    if not isinstance(value, (Decimal, int)):
        return Message("constraints.not_a_number")
    if value < low:
        return Message("constraints.below", low=low)
    return Message("constraints.above", high=high) if value > high else None


def _check_pattern(value: Value, pattern: str | None) -> str | None:
    return (
        None
        if pattern is None or re.fullmatch(pattern, str(value))
        else Message("constraints.pattern", pattern=pattern)
    )


def _reject(sighting: Sighting, name: str, reason: str) -> None:
    """Set a value aside, in a copy of the sighting's facts, since its maker may still hold the old ones."""
    sighting.facts = dict(sighting.facts)
    fact = sighting.facts.pop(name)
    sighting.rejected = [*sighting.rejected, Rejected(name, fact.label, fact.text, reason)]


class _Gaps:
    """Required values and parents that a record's first sighting lacks, and that a later one may still give."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._required = {
            name: [each for each, attribute in entity.attributes.items() if attribute.required]
            for name, entity in domain.entities.items()
        }
        self._parent_entities = {entity.parent for entity in domain.entities.values()}
        self._parent_ids: set[str | None] = set()
        self._met: RecentCache[str, bool] = RecentCache()
        self._open: dict[str, tuple[Sighting, list[str]]] = {}

    def note(self, sighting: Sighting) -> None:
        record_id = sighting.id
        if waiting := self._open.get(record_id):
            first, missing = waiting
            first.parent_id = first.parent_id or sighting.parent_id
            missing[:] = [name for name in missing if name not in sighting.facts]
        elif record_id not in self._parent_ids and not self._met.get(record_id):
            missing = [name for name in self._required[sighting.entity] if name not in sighting.facts]
            if missing or self._is_orphan(sighting):
                self._open[record_id] = replace(sighting, facts={}, rejected=[], unmapped=[]), missing
        if sighting.entity in self._parent_entities:
            self._parent_ids.add(record_id)
        else:
            self._met[record_id] = True

    def unfilled(self) -> Iterator[Sighting]:
        for sighting, missing in self._open.values():
            sighting.rejected = [Rejected(name, "", "", _MISSING) for name in missing]
            if self._is_orphan(sighting):
                parent = self._domain.entities[sighting.entity].parent or ""
                reason = Message("constraints.orphan", parent=entity_term(self._domain, parent))
                sighting.rejected.append(Rejected(f"{parent}_id", "", "", reason))
            if sighting.rejected:
                yield sighting

    def _is_orphan(self, sighting: Sighting) -> bool:
        return sighting.parent_id not in self._parent_ids and self._domain.entities[sighting.entity].parent is not None
