"""Collecting a site's unknown labels and tables, and turning them into proposals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gleanery.domain.columns.candidates import TELLING_VALUES
from gleanery.domain.columns.labels import is_contrasted
from gleanery.domain.columns.mapping import reasons, score
from gleanery.domain.columns.matcher import ColumnMatch, TableMatch
from gleanery.domain.columns.similarity import ColumnSample, KnownColumns
from gleanery.domain.columns.value_fit import fits, is_telling, sample
from gleanery.domain.growth.column_types import suggest_type
from gleanery.domain.growth.new_entities import UnknownTable, propose_entity
from gleanery.domain.growth.unlabelled_cards import CardSet, card_labels, propose_columns
from gleanery.messages import Message
from gleanery.project.decisions import DecisionKind
from gleanery.project.domain import Domain
from gleanery.project.proposals import Proposal
from gleanery.tables.model import WebTable
from gleanery.text.missing import is_missing
from gleanery.text.normal import label_key

MAX_SAMPLES = 30
SHOWN_SAMPLES = 5
MAX_TABLES_READ = 50
"""Tables of one shape that are sampled; later ones cost one look-up."""
MAX_COLUMNS = 100
MAX_LABELS = 1000
MAX_SHAPES = 500
"""Pages that put values where labels belong make new labels and shapes without end; these bound the queue."""
MIN_SYNONYM_SCORE = 0.25
"""Below the score at which a column is mapped unasked, since a person still decides."""


@dataclass
class _Seen:
    """One label in the tables of one entity."""

    column: ColumnMatch
    url: str
    texts: dict[str, None] = field(default_factory=dict)
    beside: set[str] = field(default_factory=set)
    """Attributes that had a column of their own in the same table, so this label means none of them."""


class GrowthCollector:
    def __init__(self, domain: Domain, site: str) -> None:
        self._domain, self._site = domain, site
        self._shapes: dict[tuple[str | None, ...], int] = {}
        self._labels: dict[tuple[str, str], _Seen] = {}
        self._tables: dict[tuple[str, ...], UnknownTable] = {}
        self._cards: CardSet | None = None
        self._filled: dict[str, set[str]] = defaultdict(set)

    def add(self, table: WebTable, match: TableMatch, context_entity: str | None, url: str) -> None:
        """Take note of a table, known or not. A known one's values help to place the unknown ones."""
        if table.kind == "list" and table.rows and not (table.labels and all(table.labels)):
            self._add_cards(CardSet(table, match, url))
        for column in match.columns:
            if column.entity and column.attribute:
                self._filled[column.entity].add(column.attribute)
        shape = (match.entity, *(table.labels or ()))
        count = self._shapes.get(shape, 0)
        has_room = count < MAX_TABLES_READ if count else len(self._shapes) < MAX_SHAPES
        if has_room and table.labels and table.rows:
            self._shapes[shape] = count + 1
            if match.entity is None:
                self._add_table(table, match, context_entity, url)
            else:
                self._add_labels(table, match, match.entity, url)

    def _add_cards(self, cards: CardSet) -> None:
        """Keep a site's likeliest set of unlabelled cards: one that holds an entity, or else the longest."""
        if not self._domain.is_built_in and len(cards.table.rows[0]) > 1:
            rivals = [self._cards, cards] if self._cards else [cards]
            self._cards = max(rivals, key=lambda one: (one.match.entity is not None, len(one.table.rows)))

    def _add_table(self, table: WebTable, match: TableMatch, context_entity: str | None, url: str) -> None:
        wanted = [index for index, column in enumerate(match.columns) if column.label and not column.is_ignored]
        keys = tuple(sorted({label_key(match.columns[index].label) for index in wanted}))
        if 1 < len(wanted) <= MAX_COLUMNS:
            self._tables.setdefault(keys, UnknownTable(table.kind, table.name, context_entity, url)).add(table, wanted)

    def _add_labels(self, table: WebTable, match: TableMatch, entity: str, url: str) -> None:
        taken = {column.attribute for column in match.columns if column.attribute and column.entity == entity}
        known = {label_key(column.label) for column in match.columns if column.attribute}
        for index, column in enumerate(match.columns):
            key = label_key(column.label)
            has_room = len(self._labels) < MAX_LABELS or (entity, key) in self._labels
            if key and has_room and not column.is_ignored and (column.attribute or key not in known):
                seen = self._labels.setdefault((entity, key), _Seen(column, url))
                seen.beside |= taken
                if len(seen.texts) < MAX_SAMPLES:
                    seen.texts |= dict.fromkeys(text for text in sample(table.rows, index) if not is_missing(text))

    def proposals(self) -> list[Proposal]:
        entities = dict.fromkeys(entity for entity, _ in self._labels)
        proposals = [proposal for entity in entities for proposal in self._label_proposals(entity)]
        if for_cards := self._cards and self._card_proposal(self._cards):
            proposals.append(for_cards)
        # Until the cards are records, the tables on their pages only look like new entities.
        if not (for_cards and self._cards and self._cards.match.entity is None):
            proposals += (propose_entity(self._domain, self._site, key, table) for key, table in self._tables.items())
        return proposals

    def _card_proposal(self, cards: CardSet) -> Proposal | None:
        if not self._domain.entities:
            unknown = UnknownTable(cards.table.kind, cards.table.name, None, cards.url)
            labels = card_labels(cards.table)
            varying = [index for index in range(len(labels)) if len(sample(cards.table.rows, index)) > 1]
            unknown.add(replace(cards.table, labels=labels), varying)
            keys = sorted(label_key(labels[index]) for index in varying)
            return propose_entity(self._domain, self._site, keys, unknown) if len(varying) > 1 else None
        unseen = (name for name in self._domain.entities if not self._filled[name])
        name = cards.match.entity or next(unseen, None)
        return propose_columns(self._domain, self._site, name, cards, self._filled[name]) if name else None

    def _label_proposals(self, entity: str) -> Iterator[Proposal]:
        columns = [seen for (owner, _), seen in self._labels.items() if owner == entity]
        unknown = [seen for seen in columns if not seen.column.attribute and seen.texts]
        yield from (self._applied(entity, seen) for seen in columns if seen.column.is_guess)
        if unknown:
            known = self._known_columns(entity, columns)
            yield from (self._synonym(entity, seen, known) or self._attribute(entity, seen) for seen in unknown)

    def _known_columns(self, entity: str, columns: list[_Seen]) -> KnownColumns:
        attributes = self._domain.entities[entity].attributes
        known = {name: list(map(ColumnSample, one.labels + one.weak_labels)) for name, one in attributes.items()}
        for seen in columns:
            if seen.column.entity == entity and seen.column.attribute:
                known[seen.column.attribute].append(ColumnSample(seen.column.label, list(seen.texts)))
        return KnownColumns(known)

    def _applied(self, entity: str, seen: _Seen) -> Proposal:
        column = seen.column
        target = f"{column.entity}.{column.attribute}"
        question = f"`{column.label}` is being read as {target}. Is that right?"
        choice = {"attribute": target.removeprefix(f"{entity}.")}
        proposal = self._proposal("label", entity, seen, question, choice, [column.evidence])
        return replace(proposal, confidence=column.confidence, is_applied=True)

    def _synonym(self, entity: str, seen: _Seen, known: KnownColumns) -> Proposal | None:
        label, texts, definition = seen.column.label, list(seen.texts), self._domain.entities[entity]
        if label_key(label) in map(label_key, definition.unguessed_labels):
            return None
        candidates = []
        for likeness in known.compare(ColumnSample(label, texts)):
            attribute, contrasts = definition.attributes[likeness.attribute], self._domain.words.get("contrasts", ())
            if likeness.attribute in seen.beside or is_contrasted(label, likeness.nearest_label, contrasts):
                continue
            is_told = is_telling(attribute, texts, is_only_of_type=False)
            if (points := score(likeness) + is_told * MIN_SYNONYM_SCORE) >= MIN_SYNONYM_SCORE and fits(
                attribute, label, texts
            ):
                evidence: list[str] = [TELLING_VALUES] if is_told else reasons(likeness)
                candidates.append((points, likeness.attribute, evidence))
        if not candidates:
            return None
        points, name, evidence = max(candidates)
        question = f"Is `{label}` another label for {entity}.{name}?"
        proposal = self._proposal("label", entity, seen, question, {"attribute": name}, evidence)
        return replace(proposal, confidence=round(0.5 + 0.2 * min(points, 1), 2))

    def _attribute(self, entity: str, seen: _Seen) -> Proposal:
        kind, unit = suggest_type(seen.column.label, list(seen.texts))
        question = f"Should `{seen.column.label}` be a new attribute of {entity}?"
        choice = {"attribute": "", "type": kind, "unit": unit}
        proposal = self._proposal("attribute", entity, seen, question, choice, [seen.column.evidence])
        return replace(proposal, confidence=round(0.2 + 0.3 * min(len(seen.texts) / MAX_SAMPLES, 1), 2))

    def _proposal(
        self, kind: DecisionKind, entity: str, seen: _Seen, question: str, choice: dict[str, str], evidence: list[str]
    ) -> Proposal:
        subject = {"domain": self._domain.name, "entity": entity, "label": seen.column.label}
        evidence, samples = [*evidence, Message("growth.seen_on", site=self._site)], list(seen.texts)[:SHOWN_SAMPLES]
        return Proposal(kind, subject, question, choice, evidence=evidence, samples=samples, url=seen.url)
