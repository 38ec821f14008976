"""Which entity a table holds, and which attribute each of its columns."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from types import MappingProxyType

from gleanery.domain.columns.candidates import AttributeCandidate, Lexicon, MatchReason
from gleanery.domain.columns.card_claims import with_card_claims
from gleanery.domain.columns.readings import TableSignature, read_as
from gleanery.domain.columns.value_fit import SAMPLE_ROWS, sample
from gleanery.messages import Message
from gleanery.omissions import report_limit
from gleanery.project.domain import Domain
from gleanery.project.terms import attribute_term
from gleanery.tables.model import WebTable
from gleanery.text.normal import fold, has_han

MAX_COLUMNS = 500
"""Columns beyond these are left unknown."""
MAX_SHARED_MATCHERS = 16  # most sites have no labels of their own, and so share one
_NOTHING_FITS = Message("growth.nothing_fits")


@dataclass(frozen=True, slots=True)
class ColumnMatch:
    label: str
    entity: str | None = None
    """The attribute's owner: the table's entity or one of its ancestors."""
    attribute: str | None = None
    confidence: float = 0.0
    evidence: str = ""
    is_ignored: bool = False
    is_guess: bool = False
    """The label is new, and taken for a synonym until a person says otherwise."""


@dataclass(frozen=True, slots=True)
class TableMatch:
    entity: str | None
    confidence: float
    evidence: str
    columns: tuple[ColumnMatch, ...]
    tied: tuple[str, ...] = ()
    """Other entities that fit just as well, as the levels of a hierarchy with one set of labels do."""
    is_inferred: bool = False
    """The table is a set of cards that only their class names and value types explain."""


class TableMatcher:
    """Matches one site's tables. A match depends on the table alone, and is cached for similar tables."""

    def __init__(self, domain: Domain, site_labels: Mapping[str, str] = MappingProxyType({})) -> None:
        self._domain = domain
        self._lexicon = Lexicon(domain, site_labels)
        self._names = {
            fold(word): name for name, entity in reversed(domain.entities.items()) for word in (name, *entity.names)
        }
        self._named = lru_cache(1024)(self._find_name)
        self._by_labels = lru_cache(1024)(self._read_labels)
        self._decide = lru_cache(1024)(self._weigh)

    def match(self, table: WebTable, context_entity: str | None = None, only: str | None = None) -> TableMatch:
        """`context_entity` is that of the record which led to the table's page. `only` rules out other entities."""
        labels = tuple(table.labels or [""] * max(map(len, table.rows), default=0))
        if len(labels) > MAX_COLUMNS:
            report_limit(MAX_COLUMNS, "columns")
        settled, doubtful, wanted = self._by_labels(labels)
        claims = list(settled)
        for index in doubtful:
            claims[index] = self._lexicon.by_values(labels[index], sample(table.rows, index))
        is_cards = table.kind == "list" and "" in labels
        heading = (
            next((i for i in doubtful if not (labels[i] or claims[i]) and _is_heading(table, i)), None)
            if is_cards
            else None
        )
        named, is_exact = self._named(table.name or "")
        may_be_parts = is_cards and not table.anchors and not table.row_links
        clues = TableSignature(
            table.kind, labels, tuple(claims), wanted, named, is_exact, context_entity, heading, may_be_parts
        )
        match = self._decide(clues, only)
        if is_cards and (match.entity is None or not self._domain.is_built_in):
            inferred = with_card_claims(self._domain, self._lexicon, table, clues)
            if inferred != clues and (other := self._decide(inferred, only)).entity:
                return replace(other, is_inferred=True)
        return match

    def entity_named(self, text: str) -> str | None:
        """The entity that a table's name or a link's text speaks of."""
        return self._named(text)[0]

    def _read_labels(self, labels: tuple[str, ...]) -> tuple[list[tuple[AttributeCandidate, ...]], list[int], int]:
        """Each column's candidates by label, the columns left undecided, and how many hold data."""
        claims = [self._lexicon.by_label(label) for label in labels[:MAX_COLUMNS]]
        rivals = Counter(claim[:2] for column in claims for claim in column)
        doubtful = []
        for index, column in enumerate(claims):
            if not labels[index] and (pinned := self._lexicon.by_label(f"column {index + 1}")):
                claims[index] = pinned
            elif (
                not column
                or len({claim.entity for claim in column}) < len(column)
                or (len(column) > 1 and any(map(self._lexicon.has_pattern, column)))
                or any(claim.ground < MatchReason.LABEL or rivals[claim[:2]] > 1 for claim in column)
            ):
                doubtful.append(index)
        wanted = sum(not self._lexicon.is_unwanted(label, None) for label in labels)
        return claims + [()] * len(labels[MAX_COLUMNS:]), doubtful, wanted

    def _find_name(self, text: str) -> tuple[str | None, bool]:
        """The last name in the text counts, since 项目楼栋 are buildings; of two that end together, the longer."""
        text = fold(text[:200]).strip(" :")
        found = [
            (match.end(), len(word), entity)
            for word, entity in self._names.items()
            if word in text
            for match in re.finditer(re.escape(word) if has_han(word) else rf"\b{re.escape(word)}\b", text)
        ]
        _, length, named = max(found, default=(0, 0, None))
        return named, length == len(text)

    def _weigh(self, clues: TableSignature, only: str | None) -> TableMatch:
        names = [only] if only else self._domain.entities
        readings = [reading for name in names if (reading := read_as(self._domain, name, clues))]
        if not readings:
            columns = tuple(self._column(label, None, None, ()) for label in clues.labels)
            return TableMatch(None, 0, "no entity has its key and enough of its columns", columns)
        best, *others = sorted(readings, key=lambda reading: -reading.points)
        lead = best.points - max([0, *(other.points for other in others)])
        columns = tuple(
            self._column(label, best.entity, best.columns.get(index), clues.claims[index])
            for index, label in enumerate(clues.labels)
        )
        tied = tuple(other.entity for other in others if other.points == best.points)
        confidence = round(1 - 0.5 ** (1 + max(lead, 0)), 2)
        return TableMatch(best.entity, confidence, "; ".join(best.evidence), columns, tied)

    def _column(
        self, label: str, entity: str | None, claim: AttributeCandidate | None, claims: tuple[AttributeCandidate, ...]
    ) -> ColumnMatch:
        if claim:
            is_guess = bool(label) and claim.ground in (MatchReason.EXTENDED_LABEL, MatchReason.VALUES)
            return ColumnMatch(
                label, claim.entity, claim.attribute, claim.ground / 100, claim.evidence, False, is_guess
            )
        if self._lexicon.is_unwanted(label, entity):
            return ColumnMatch(label, evidence="it holds no data", is_ignored=True)
        rival = next((other.attribute for other in claims if other.entity == entity), None)
        if entity and rival:
            shown = attribute_term(self._domain, entity, rival)
            return ColumnMatch(label, evidence=Message("growth.rival_column", attribute=shown))
        return ColumnMatch(label, evidence=_NOTHING_FITS)


_matchers: dict[tuple[str, tuple[tuple[str, str], ...]], TableMatcher] = {}


def shared_matcher(domain: Domain, site_labels: Mapping[str, str]) -> TableMatcher:
    """One matcher for all steps and sites with this domain and these labels. Making one takes some 10 ms."""
    key = domain.version, tuple(site_labels.items())
    if (matcher := _matchers.get(key)) is None:
        if len(_matchers) >= MAX_SHARED_MATCHERS:
            _matchers.clear()
        matcher = _matchers[key] = TableMatcher(domain, site_labels)
    return matcher


def _is_heading(table: WebTable, column: int) -> bool:
    texts = sample(table.rows, column)
    shown = len(table.rows[:: len(table.rows) // SAMPLE_ROWS + 1])
    return len(texts) >= 0.8 * shown > 0 and all(sum(map(str.isalpha, text)) >= 2 for text in texts)
