"""A record watch's entity and conditions, bound to the project's domains."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from gleanery.messages import Message
from gleanery.project.domain import NUMBER_TYPES, Attribute, Domain
from gleanery.project.domain_files import domain_names, load_domain
from gleanery.project.folder import Project
from gleanery.project.terms import entity_term, type_term, unit_term, value_term
from gleanery.project.watches import Condition, RecordFilter
from gleanery.project.yaml_file import SettingError, suggest
from gleanery.text.normal import fold_key, label_key

_TIMES = ("date", "datetime")
_NUMERAL = "[一二三四五六七八九十百零〇]"
# A place inside one number: 1|1, B|1, 1.|5, 1|.5, 十|一 or 二|十. 天一|二期 holds two numbers.
_INSIDE_NUMBER = re.compile(
    rf"(?<=\d)(?=\.?\d)|(?<=\d\.)(?=\d)|(?<=[a-z])(?<![a-z]{{2}})(?=\d)"
    rf"|(?<=[十百零〇])(?={_NUMERAL})|(?<={_NUMERAL})(?=[十百零〇])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TypedCondition:
    any_of: tuple[Any, ...]
    min: Any
    max: Any
    is_text: bool

    def holds(self, value: Any) -> bool:
        if value is None:
            return False
        if self.is_text:
            text = " ".join(map(fold_key, value.split()))
            return any(_mentions(text, part) for part in self.any_of)
        value = value.date() if isinstance(value, datetime) else value
        is_within = (self.min is None or value >= self.min) and (self.max is None or value <= self.max)
        return is_within and (not self.any_of or value in self.any_of)


def _mentions(text: str, part: str) -> bool:
    """Whether the text holds the part, spaces aside, without cutting a number: 11号楼 does not hold 1号楼."""
    places = re.finditer(f"(?=({' ?'.join(map(re.escape, part))}))", text)
    return any(not any(_INSIDE_NUMBER.match(text, edge) for edge in place.span(1)) for place in places)


@dataclass(frozen=True)
class BoundFilter:
    domain: Domain
    entity: str
    conditions: Mapping[str, TypedCondition]


def bind(project: Project, wanted: RecordFilter) -> BoundFilter:
    """Raises a SettingError for a name or a value that the domain does not have."""
    domain, entity = _entity(project, wanted.entity)
    own = domain.entities[entity].attributes
    for name in wanted.attributes:
        if name not in own:
            raise SettingError(
                ["attributes"],
                Message(
                    "watch_file.no_attribute",
                    entity=entity_term(domain, entity),
                    name=name,
                    hint=suggest(name, list(own)),
                ),
            )
    events = list(domain.entities[entity].events)
    for name in wanted.events:
        if name not in events:
            hint = suggest(name, events) if events else Message("watch_file.no_events")
            raise SettingError(
                ["events"], Message("watch_file.no_event", entity=entity_term(domain, entity), name=name, hint=hint)
            )
    known: dict[str, Attribute] = {}
    for owner in (entity, *domain.ancestors(entity)):
        known = domain.entities[owner].attributes | known
    conditions = {}
    for name, condition in wanted.where.items():
        if name not in known:
            raise SettingError(
                ["where", name],
                Message(
                    "watch_file.no_attribute",
                    entity=entity_term(domain, entity),
                    name=name,
                    hint=suggest(name, list(known)),
                ),
            )
        try:
            conditions[name] = _typed_condition(known[name], condition)
        except ValueError as error:
            raise SettingError(["where", name], str(error)) from None
    return BoundFilter(domain, entity, conditions)


def _entity(project: Project, name: str) -> tuple[Domain, str]:
    domains = dict(project.domains)
    if (prefix := name.partition(".")[0]) not in domains and prefix in domain_names(project.root):
        domains[prefix] = load_domain(prefix, project.root, project.decisions)
    entities = {f"{key}.{entity}": (domain, entity) for key, domain in domains.items() for entity in domain.entities}
    found = [pair for full, pair in entities.items() if name in (full, pair[1])]
    if len(found) != 1:
        hint = suggest(name, list(entities)) if entities else Message("watch_file.with_domain")
        raise SettingError(["entity"], Message("watch_file.no_entity", name=name, hint=hint))
    return found[0]


def _typed_condition(attribute: Attribute, condition: Condition) -> TypedCondition:
    has_bounds = condition.min is not None or condition.max is not None
    if not has_bounds and not condition.any_of:
        raise ValueError(Message("watch_file.no_condition"))
    if has_bounds and attribute.type not in (*NUMBER_TYPES, *_TIMES):
        raise ValueError(Message("watch_file.bounds_type", type=type_term(attribute.type)))
    low, high = (None if text is None else _typed(attribute, text) for text in (condition.min, condition.max))
    if low is not None and high is not None and low > high:
        raise ValueError(Message("watch_file.range", low=low, high=high))
    any_of = tuple(_typed(attribute, text) for text in condition.any_of)
    return TypedCondition(any_of, low, high, attribute.type in ("text", "identifier"))


def _typed(attribute: Attribute, text: str) -> Any:
    if attribute.type in NUMBER_TYPES:
        try:
            if (number := Decimal(text)).is_finite():
                return number
        except InvalidOperation:
            pass
        raise ValueError(
            Message(
                "watch_file.bad_number",
                text=text,
                unit=unit_term(attribute.unit) if attribute.unit else Message("watch_file.stored_unit"),
            )
        )
    if attribute.type in _TIMES:
        try:
            return date.fromisoformat(text)
        except ValueError:
            raise ValueError(Message("watch_file.bad_date", text=text)) from None
    if attribute.type not in ("enum", "boolean"):
        return fold_key(text)
    choices = attribute.values if attribute.type == "enum" else {"true": (), "false": (), **attribute.values}
    for choice, words in choices.items():
        if (label_key(text) or text) in (label_key(word) or word for word in (choice, *words)):
            return choice if attribute.type == "enum" else choice == "true"
    raise ValueError(
        Message(
            "settings.not_a_choice",
            given=text,
            hint=suggest(text, [value_term(attribute, choice) for choice in choices]),
        )
    )
