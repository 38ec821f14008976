"""A record watch's entity and conditions, bound to the project's domains."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from gleanery.project.domain import NUMBER_TYPES, Attribute, Domain
from gleanery.project.domain_files import domain_names, load_domain
from gleanery.project.folder import Project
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
            raise SettingError(["attributes"], f"`{entity}` has no attribute `{name}`. {suggest(name, list(own))}")
    events = list(domain.entities[entity].events)
    for name in wanted.events:
        if name not in events:
            hint = suggest(name, events) if events else "Its domain file names none, so use `when`."
            raise SettingError(["events"], f"`{entity}` has no event `{name}`. {hint}")
    known: dict[str, Attribute] = {}
    for owner in (entity, *domain.ancestors(entity)):
        known = domain.entities[owner].attributes | known
    conditions = {}
    for name, condition in wanted.where.items():
        if name not in known:
            raise SettingError(["where", name], f"`{entity}` has no attribute `{name}`. {suggest(name, list(known))}")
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
        hint = suggest(name, list(entities)) if entities else "Write it with its domain, as in `real_estate.permit`."
        raise SettingError(["entity"], f"`{name}` does not name one entity. {hint}")
    return found[0]


def _typed_condition(attribute: Attribute, condition: Condition) -> TypedCondition:
    has_bounds = condition.min is not None or condition.max is not None
    if not has_bounds and not condition.any_of:
        raise ValueError("has no condition. Give a value, a list of values, or `min` and `max`.")
    if has_bounds and attribute.type not in (*NUMBER_TYPES, *_TIMES):
        raise ValueError(f"`min` and `max` are for numbers and dates, but the type is {attribute.type}.")
    low, high = (None if text is None else _typed(attribute, text) for text in (condition.min, condition.max))
    if low is not None and high is not None and low > high:
        raise ValueError(f"min ({low}) is above max ({high}). Swap them.")
    any_of = tuple(_typed(attribute, text) for text in condition.any_of)
    return TypedCondition(any_of, low, high, attribute.type in ("text", "identifier"))


def _typed(attribute: Attribute, text: str) -> Any:
    if attribute.type in NUMBER_TYPES:
        try:
            if (number := Decimal(text)).is_finite():
                return number
        except InvalidOperation:
            pass
        raise ValueError(f"`{text}` is not a number. Write digits alone, in {attribute.unit or 'the stored unit'}.")
    if attribute.type in _TIMES:
        try:
            return date.fromisoformat(text)
        except ValueError:
            raise ValueError(f"`{text}` is not a date. Write it as 2026-03-01.") from None
    if attribute.type not in ("enum", "boolean"):
        return fold_key(text)
    choices = attribute.values if attribute.type == "enum" else {"true": (), "false": (), **attribute.values}
    for choice, words in choices.items():
        if (label_key(text) or text) in (label_key(word) or word for word in (choice, *words)):
            return choice if attribute.type == "enum" else choice == "true"
    raise ValueError(f"cannot be `{text}`. {suggest(text, list(choices))}")
