"""Candidate attributes for one column, from its label and its values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from gleanery.domain.columns.labels import UNWANTED, bare_label, extends, is_contrasted, shares_word, spellings
from gleanery.domain.columns.similarity import KnownLabels
from gleanery.domain.columns.value_fit import FitTest, fit_test, is_telling
from gleanery.messages import Message
from gleanery.project.domain import IGNORE, Attribute, Domain
from gleanery.text.normal import label_key

MAX_LABEL_LENGTH = 60
MIN_LABEL_LIKENESS = 0.8
"""Labels of four characters that differ in one, and so in meaning, score up to about 0.7."""
TELLING_VALUES = Message("growth.telling_values")


class MatchReason(IntEnum):
    """Why a column is taken for an attribute. The value is the confidence in percent: a ranking, not a measurement."""

    PLACE = 60
    VALUES = 70
    CLASS_NAME = 75
    EXTENDED_LABEL = 80
    WEAK_LABEL = 85
    LABEL_WITHOUT_VALUES = 90
    LABEL = 99
    SITE_FILE = 100


class AttributeCandidate(NamedTuple):
    entity: str
    attribute: str
    ground: MatchReason
    evidence: str
    rank: int = 0
    """The label's place in the attribute's list: of two columns for one attribute, the earlier label wins."""


class Lexicon:
    """An index of a domain's labels and one site's own."""

    def __init__(self, domain: Domain, site_labels: Mapping[str, str]) -> None:
        self._domain = domain
        self._contrasts = domain.words.get("contrasts", ())
        self._site_labels = {label_key(label) or label: target for label, target in site_labels.items()}
        self._known: dict[str, list[AttributeCandidate]] = defaultdict(list)
        for entity, name, attribute in self._attributes():
            strong = [(MatchReason.LABEL, label) for label in attribute.labels]
            weak = [(MatchReason.WEAK_LABEL, label) for label in attribute.weak_labels]
            is_specific = "_" in name or not (strong or weak)
            own = [(MatchReason.LABEL if is_specific else MatchReason.WEAK_LABEL, name)]  # as in JSON and in exports
            for rank, (ground, label) in enumerate(strong + weak + own):
                claims = self._known[label_key(label)]
                if not any(claim[:2] == (entity, name) for claim in claims):
                    claims.append(AttributeCandidate(entity, name, ground, f"`{label}` is one of its labels", rank))
        self._add_parents_names()
        self._type_counts = Counter((entity, attribute.type) for entity, _, attribute in self._attributes())
        self._hinted = lru_cache(4096)(self._find_hinted)
        self._tests = lru_cache(4096)(self._find_tests)
        self.by_label = lru_cache(4096)(self._by_label)
        self.by_values = lru_cache(4096)(self._by_values)

    def _add_parents_names(self) -> None:
        """In a domain of one's own, a column headed by the name of a parent entity holds that entity's key."""
        for name in sorted({entity.parent for entity in self._domain.entities.values() if entity.parent}):
            parent = self._domain.entities[name]
            key, *others = parent.key[0]
            if not (self._domain.is_built_in or others) and parent.attributes[key].type == "text":
                for label in (name, *parent.names):
                    claim = AttributeCandidate(name, key, MatchReason.LABEL, f"`{label}` is its entity's name")
                    self._known.setdefault(label_key(label), [claim])

    def is_unwanted(self, label: str, entity: str | None) -> bool:
        key = label_key(label)
        if target := self._site_labels.get(key or label):
            return target == IGNORE
        if entity and key in map(label_key, self._domain.entities[entity].ignored_labels):
            return True
        return label == "#" or (key in UNWANTED and key not in self._known)

    def has_pattern(self, claim: AttributeCandidate) -> bool:
        return self._domain.entities[claim.entity].attributes[claim.attribute].pattern is not None

    def _by_label(self, label: str) -> tuple[AttributeCandidate, ...]:
        if len(label) > MAX_LABEL_LENGTH or self.is_unwanted(label, None):
            return ()
        keys = spellings(label, self._contrasts) or [label]
        if target := next((self._site_labels[key] for key in keys if key in self._site_labels), None):
            return tuple(
                AttributeCandidate(entity, name, MatchReason.SITE_FILE, "the site file says so")
                for entity, name, _ in self._attributes()
                if target in (name, f"{entity}.{name}")
            )
        if known := next((self._known[key] for key in keys if key and key in self._known), None):
            return tuple(known)
        return tuple(self._extensions(label)) or tuple(self._lookalikes(label))

    @cached_property
    def _examples(self) -> KnownLabels:
        labels = {label for _, _, attribute in self._attributes() for label in attribute.labels}
        return KnownLabels(sorted(labels))

    def _lookalikes(self, label: str) -> Iterator[AttributeCandidate]:
        """Near matches of a label: another word order, a plural or a typo."""
        if not label_key(label):
            return
        known, likeness = self._examples.nearest(bare_label(label))
        if likeness >= MIN_LABEL_LIKENESS and not is_contrasted(label, known, self._contrasts):
            for claim in self._known[label_key(known)]:
                if claim.ground == MatchReason.LABEL:
                    yield claim._replace(
                        ground=MatchReason.EXTENDED_LABEL,
                        evidence=Message("growth.like_label", known=known, likeness=float(likeness)),
                    )

    def _extensions(self, label: str) -> Iterator[AttributeCandidate]:
        found = [
            (
                len(known),
                AttributeCandidate(
                    entity, name, MatchReason.EXTENDED_LABEL, Message("growth.qualified_label", known=known)
                ),
            )
            for entity, name, attribute in self._attributes()
            for known in attribute.labels
            if len(known) > 1 and known[-1].lower() in label.lower() and extends(label, known, self._contrasts)
        ]
        longest = max((length for length, _ in found), default=0)
        return (claim for length, claim in found if length == longest)

    def _by_values(self, label: str, texts: Sequence[str]) -> tuple[AttributeCandidate, ...]:
        """The label's candidates that the values confirm; without a label, candidates from the values alone."""
        claims = []
        tested = [(claim, fits(texts)) for claim, fits in self._tests(label)]
        is_any_fit = any(is_fit for _, is_fit in tested)
        for claim, is_fit in tested:
            if is_any_fit and not is_fit and self.has_pattern(claim) and claim.ground != MatchReason.SITE_FILE:
                continue  # of the attributes that share a label, the patterns say which one this is
            if claim.ground == MatchReason.LABEL and not is_fit:
                claims.append(claim._replace(ground=MatchReason.LABEL_WITHOUT_VALUES))
            elif is_fit is not False or claim.ground == MatchReason.SITE_FILE:
                claims.append(claim)
        if claims or self.is_unwanted(label, None):
            return tuple(claims)
        return tuple(
            AttributeCandidate(entity, name, MatchReason.VALUES, TELLING_VALUES)
            for entity, name, attribute in self._hinted(label)
            if (len(texts) > 1 or attribute.type != "enum" or not label)
            and is_telling(attribute, texts, self._type_counts[entity, attribute.type] == 1)
        )

    def _find_tests(self, label: str) -> list[tuple[AttributeCandidate, FitTest]]:
        entities = self._domain.entities
        return [(one, fit_test(entities[one.entity].attributes[one.attribute], label)) for one in self.by_label(label)]

    def _find_hinted(self, label: str) -> tuple[tuple[str, str, Attribute], ...]:
        """The attributes that an unknown label hints at, and that the values may then confirm.

        Status words speak for themselves. A name or an address needs a label that shares a word with the attribute's,
        and names no other owner, as 开发商地址 does. A number is never enough: all areas look alike.
        """
        key = label_key(label)
        known = (self._known.get(key[:end], ()) for end in range(3, min(len(key), MAX_LABEL_LENGTH)))
        owners = {claim.attribute for claims in known for claim in claims if claim.ground == MatchReason.LABEL}
        return tuple(
            (entity, name, attribute)
            for entity, name, attribute in self._attributes()
            if not label
            or attribute.type == "enum"
            or (
                attribute.type in ("text", "identifier")
                and attribute.looks_like
                and owners <= {name}
                and any(shares_word(label, other, self._contrasts) for other in attribute.labels)
            )
        )

    def _attributes(self) -> Iterator[tuple[str, str, Attribute]]:
        for entity_name, entity in self._domain.entities.items():
            for name, attribute in entity.attributes.items():
                yield entity_name, name, attribute
