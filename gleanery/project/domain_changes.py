"""Laying a project's additions over a domain: its own file first, then people's decisions."""

from collections.abc import Iterable, Mapping
from typing import Any

from gleanery.project.decisions import Decision
from gleanery.project.domain import IGNORE
from gleanery.text.normal import label_key

Content = dict[str, Any]
"""A domain file, or a part of one, before it is checked."""

GROWTH_KINDS = ("entity", "attribute", "label")
"""In the order in which they apply."""
COLUMN = "column:"
"""Starts the keys of an entity decision's choice that map a label to `name:type`, `name:type:unit` or, with a
Chinese name, `name:type:unit:title`."""
TITLE = "title"
"""The key of a choice that holds the Chinese name given to a new attribute or entity."""

_NAMED = ("entities", "attributes")  # their keys are names that people choose, not settings


def extended(base: Any, addition: Any, name: str = "") -> Any:
    """Lists grow; keys and single values are replaced; `[]` or nothing clears a setting."""
    if isinstance(addition, dict):
        merged = dict(base) if isinstance(base, dict) else {}
        for key, value in addition.items():
            if name in _NAMED or isinstance(merged.get(key), dict):
                merged[key] = extended(merged.get(key), {} if value is None else value, "" if name in _NAMED else key)
            elif value is None and name != "values":
                merged.pop(key, None)
            else:
                merged[key] = extended(merged.get(key), [] if value is None else value, key)
        return _with_words_moved(merged, addition, name)
    is_list = isinstance(base, list) or (isinstance(base, str) and isinstance(addition, list))
    if is_list and isinstance(addition, str | list) and addition != [] and name != "key":
        return _listed(base) + [word for word in _listed(addition) if word not in _listed(base)]
    return addition


def with_decisions(content: Content, decisions: Iterable[Decision]) -> Content:
    """A decision about an entity or attribute that is gone has no effect."""
    for decision in sorted(decisions, key=lambda decision: GROWTH_KINDS.index(decision.kind)):
        entities = content.get("entities", {})
        addition = _new_entity(entities, decision) if decision.kind == "entity" else _new_label(entities, decision)
        content = extended(content, {"entities": addition})
    return content


def _new_entity(entities: Content, decision: Decision) -> Content:
    choice = decision.choice
    if decision.verdict == "reject":
        return {}
    name = choice.get("name", "")
    known = entities.get(name, {})
    attributes: Content = {}
    names = {}
    for key, answer in choice.items():
        if key.startswith(COLUMN) and answer != IGNORE:
            attribute, kind, unit, title = [*answer.split(":"), "", "", ""][:4]
            names[key.removeprefix(COLUMN)] = attribute
            definition = _attribute(known, attribute, key.removeprefix(COLUMN), kind, unit, title)
            attributes = extended(attributes, {attribute: definition})
    entity: Content = {"attributes": attributes}
    if ignored := [key.removeprefix(COLUMN) for key, answer in choice.items() if answer == IGNORE]:
        entity["ignored_labels"] = ignored
    if words := [choice[key] for key in (TITLE, "table") if choice.get(key)]:
        entity["names"] = words
    if "key" not in known:
        entity["key"] = [names.get(part.strip(), part.strip()) for part in choice.get("key", "").split("+")]
        entity["parent"] = known.get("parent") or choice.get("parent") or None
    return {name: entity}


def _new_label(entities: Content, decision: Decision) -> Content:
    choice, entity, label = decision.choice, decision.subject.get("entity", ""), decision.subject.get("label", "")
    if entity not in entities:
        return {}
    if decision.verdict == "reject":
        return {entity: {"unguessed_labels": [label]}} if decision.kind == "label" else {}
    owner, _, name = choice.get("attribute", "").rpartition(".")
    owner = owner or entity
    if name == IGNORE:
        return {entity: {"ignored_labels": [label]}}
    if owner not in entities or (decision.kind == "label" and name not in entities[owner].get("attributes", {})):
        return {}
    kind, unit, title = (choice.get(key, "") for key in ("type", "unit", TITLE))
    definition = _attribute(entities[owner], name, label, kind, unit, title)
    return {owner: {"attributes": {name: definition}}}


def _attribute(entity: Content, name: str, label: str, kind: str, unit: str, title: str) -> Content:
    """The domain file's entry for a new attribute, or only the label for one that is already declared."""
    declared = entity.get("attributes", {}).get(name)
    if declared is not None and ("type" in declared or "description" in declared):
        return {"labels": [label]}
    kind = kind or "text"
    labels = [title, label] if title else [label]  # the first label is the one that is shown
    return {"labels": labels, "type": kind, "description": labels[0]} | (
        {"unit": unit} if unit and kind != "text" else {}
    )


def _with_words_moved(merged: Content, addition: Mapping[str, Any], name: str) -> Content:
    """A label or status word that the addition gives to one owner leaves the others that had it."""
    if name == "values":
        given = {label_key(word) for words in addition.values() for word in _texts(words)}
        return {value: _without(words, given, addition.get(value)) for value, words in merged.items()}
    if name == "attributes" and all(isinstance(part, dict) for part in merged.values()):
        added = {owner: (part or {}).get("labels") for owner, part in addition.items()}
        given = {label_key(label) for labels in added.values() for label in _texts(labels)}
        return {
            owner: part | {"labels": _without(part["labels"], given, added.get(owner))} if "labels" in part else part
            for owner, part in merged.items()
        }
    return merged


def _without(words: Any, given: set[str], own: Any) -> Any:
    if not isinstance(words, list):
        return words
    lost = given - set(map(label_key, _texts(own)))
    return [word for word in words if not isinstance(word, str) or label_key(word) not in lost]


def _listed(value: str | list[Any]) -> list[Any]:
    return [value] if isinstance(value, str) else value


def _texts(value: Any) -> list[str]:
    return [word for word in _listed(value) if isinstance(word, str)] if isinstance(value, str | list) else []
