"""Natural keys, and the extra values (marks) that distinguish records listed under the same key."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from gleanery.domain.records.drafts import RecordDraft
from gleanery.domain.sighting import Value
from gleanery.domain.values import value_key
from gleanery.project.domain import Attribute, Domain
from gleanery.text.normal import fold_key

Key: TypeAlias = tuple[str, ...]
Marks: TypeAlias = dict[str, str]

_HUNDREDS = re.compile(r"(?<!\d)(\d{1,3})\d\d\D*$")


class Keys(NamedTuple):
    parts: dict[str, str]
    """The record's key attributes, in the form in which they are compared."""
    complete: tuple[Key, ...]
    """The keys that it has in full, the best first."""


class KeyMaker:
    def __init__(self, domain: Domain, name: str) -> None:
        self._entity = entity = domain.entities[name]
        # A project is listed once for each of its permits, so a permit's number and scope tell no projects apart.
        referring = [domain.entities[other] for other in domain.referrers(name)]
        self._of_others = {part for other in referring for part in (*other.key[0], *other.signs)} - {*entity.key[0]}
        self.names = tuple(dict.fromkeys(name for key in entity.key for name in key))
        self._made = lru_cache(16_384)(self._make)

    def keys(self, draft: RecordDraft) -> Keys:
        """A draft's keys. An unparsable value takes part as its raw text."""
        facts = draft.facts
        values = [facts[name].value if name in facts else None for name in self.names]
        for rejected in draft.rejected:
            if rejected.attribute in self.names and rejected.attribute not in facts:
                values[self.names.index(rejected.attribute)] = rejected.text
        return self._made(tuple(values))

    def is_numbered(self, keys: Keys) -> bool:
        """Whether the record's first key is an identifier, which its site gives to no other record."""
        return all(
            name in keys.parts and self._entity.attributes[name].type == "identifier" for name in self._entity.key[0]
        )

    def marks(self, draft: RecordDraft, *, with_unmapped: bool, with_passing: bool) -> Marks:
        """The values that may distinguish records with the same key, the most stable first."""
        steady: Marks = {}
        passing: Marks = {}
        for name, attribute in self._entity.attributes.items():
            if name in draft.facts and name not in self._of_others:
                marks = steady if is_steady(attribute, self._entity.parent is not None) else passing
                marks[name] = value_key(attribute, draft.facts[name].value)
        unmapped = {label: fold_key(text) for label, text in draft.unmapped if with_unmapped}
        return steady | unmapped | (passing if with_passing else {})

    def _make(self, values: tuple[Value | None, ...]) -> Keys:
        attributes = self._entity.attributes
        parts = {
            name: value_key(attributes[name], value)
            for name, value in zip(self.names, values, strict=True)
            if value is not None
        }
        complete = (
            tuple(f"{name}={parts[name]}" for name in key if not self._is_implied(name, key, parts))
            for key in self._entity.key
            if all(name in parts for name in key)
        )
        return Keys(parts, tuple(dict.fromkeys(complete)))

    def _is_implied(self, name: str, key: Key, parts: dict[str, str]) -> bool:
        """Whether the key implies this part, as 1203 implies floor 12, so ids survive adding or dropping it."""
        attributes = self._entity.attributes
        return attributes[name].type == "floor" and any(
            (found := _HUNDREDS.search(parts[other])) and str(int(found[1])) == parts[name]
            for other in key[-1:]
            if attributes[other].type == "identifier"
        )


def first_difference(marks: Marks, others: Marks) -> str | None:
    """The first mark in which two records differ. A value that only one of them has does not count."""
    return next((f"{name}={mark}" for name, mark in marks.items() if others.get(name, mark) != mark), None)


def is_steady(attribute: Attribute, has_parent: bool) -> bool:
    """Whether an attribute is stable. Statuses, prices, counts, dates and a top-level record's areas are not."""
    if attribute.type == "area":
        return has_parent
    return attribute.type in ("text", "identifier", "floor") and not attribute.values
