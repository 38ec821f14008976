"""A table read as one entity: which column is which attribute, and how well that explains the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gleanery.domain.columns.candidates import AttributeCandidate, MatchReason
from gleanery.project.domain import Domain, Entity
from gleanery.tables.model import TableKind
from gleanery.text.normal import label_key

# Points, with one known label as the unit. They are set so that a name, or a page's context, outweighs one or two
# stray columns but not a table full of them.
GUESS_POINTS = 0.6
ANCESTOR_SHARE = 0.9
KEY_POINTS = 1.5
FIRST_COLUMN_POINTS = 0.5
NAME_POINTS = 2.5
OWN_PAGE_POINTS = 1.5
CHILD_POINTS = 0.5
MAX_SIGNS = 3
MIN_KNOWN_SHARE = 0.25
"""Detail pages often have three unknown labels to each known one; a foreign table shares fewer by chance."""


class TableSignature(NamedTuple):
    """Everything that decides a table's match, used as the key for caching matches."""

    kind: TableKind
    labels: tuple[str, ...]
    claims: tuple[tuple[AttributeCandidate, ...], ...]
    wanted_columns: int
    named_entity: str | None
    is_name_exact: bool
    context_entity: str | None
    heading_column: int | None
    """An unlabelled column of distinct texts, which may be what a card is called."""
    may_be_parts: bool
    """The rows lack labels and links, as the rooms on a listing's page do."""


@dataclass(frozen=True)
class TableReading:
    entity: str
    columns: dict[int, AttributeCandidate]
    points: float
    evidence: tuple[str, ...]


def read_as(domain: Domain, name: str, clues: TableSignature) -> TableReading | None:
    """Interpret a table as the entity `name`, or None if it cannot be one."""
    entity = domain.entities[name]
    options = [_options(domain, name, label, claims) for label, claims in zip(clues.labels, clues.claims, strict=True)]
    columns = _assign(options)
    columns |= _by_place(name, entity, clues, columns)
    own = {claim.attribute: index for index, claim in columns.items() if claim.entity == name}
    key = next((key for key in entity.key if all(part in own for part in key)), None)
    if not _is_enough(name, entity, clues, columns, [columns[own[part]] for part in key or ()]):
        if clues.kind != "detail" or name != clues.context_entity:
            return None
        # On a record's own page even a section about something else may state one of its attributes.
        sure = {index: claim for index, claim in columns.items() if _is_sure(claim)}
        return TableReading(name, sure, 0, ("it is on the record's own page",)) if sure else None

    # A table that names no record of this entity is more likely the ancestor's own.
    ancestor_share = ANCESTOR_SHARE if key or clues.context_entity == name else 0
    points = sum(
        (1 if _is_sure(claim) else GUESS_POINTS) * (1 if claim.entity == name else ancestor_share)
        for claim in columns.values()
    )
    points -= sum(any(map(_is_sure, claims)) and not mine for claims, mine in zip(clues.claims, options, strict=True))
    reasons = {f"{len(columns)} of its {clues.wanted_columns} columns fit": points}
    if key:
        is_fallback = not set(key) & set(entity.key[0])
        is_first = min(own[part] for part in key) == min(columns)
        reasons[f"it has the key {' + '.join(key)}"] = KEY_POINTS / (1 + is_fallback) + is_first * FIRST_COLUMN_POINTS
    if signs := [sign for sign in entity.signs if sign in own and _is_sure(columns[own[sign]])]:
        reasons[f"it has {', '.join(signs)}"] = min(len(signs), MAX_SIGNS)
    if clues.named_entity == name:
        reasons["its name says so"] = NAME_POINTS if clues.is_name_exact else NAME_POINTS / 2
    if clues.kind == "detail" and clues.context_entity == name:
        reasons["it is on the record's own page"] = OWN_PAGE_POINTS
    elif clues.context_entity in domain.ancestors(name):
        reasons[f"it was reached from a {clues.context_entity}"] = CHILD_POINTS
    return TableReading(name, columns, sum(reasons.values()), tuple(reasons))


def _is_sure(claim: AttributeCandidate) -> bool:
    return claim.ground >= MatchReason.LABEL_WITHOUT_VALUES


def _options(domain: Domain, name: str, label: str, claims: Sequence[AttributeCandidate]) -> list[AttributeCandidate]:
    """The candidates of the nearest entity that has any. An ancestor needs a specific label to take a column."""
    entity, key = domain.entities[name], label_key(label)
    if not claims or key in map(label_key, entity.ignored_labels):
        return []
    if key in map(label_key, entity.unguessed_labels):
        claims = [claim for claim in claims if claim.ground >= MatchReason.WEAK_LABEL]
    for owner in (name, *domain.ancestors(name)):
        mine = [
            claim
            for claim in claims
            if claim.entity == owner
            and (owner == name or _is_sure(claim) or claim.ground == MatchReason.EXTENDED_LABEL)
        ]
        if mine:
            return mine
    return []


def _assign(options: Sequence[Sequence[AttributeCandidate]]) -> dict[int, AttributeCandidate]:
    """One attribute per column and one column per attribute, the best grounds first."""
    ranked = [(index, claim) for index, claims in enumerate(options) for claim in claims]
    columns: dict[int, AttributeCandidate] = {}
    taken = set()
    for index, claim in sorted(ranked, key=lambda pair: (-pair[1].ground, pair[1].rank * _is_sure(pair[1]))):
        if index in columns or claim[:2] in taken:
            continue
        taken.add(claim[:2])
        # Two qualified labels, such as 一期总价 and 二期总价, are two things, and neither is the plain one.
        if claim.ground != MatchReason.EXTENDED_LABEL or sum(other[:3] == claim[:3] for _, other in ranked) == 1:
            columns[index] = claim
    return columns


def _by_place(
    name: str, entity: Entity, clues: TableSignature, columns: dict[int, AttributeCandidate]
) -> dict[int, AttributeCandidate]:
    """Assign columns by position: a grid starts with row heading and cell text, a card with its name."""
    simple_keys = [key[0] for key in entity.key if len(key) == 1]
    places: dict[int, list[str]] = {}
    if clues.kind == "grid" and entity.legend:
        places = {0: [own for own, attribute in entity.attributes.items() if attribute.type == "floor"], 1: simple_keys}
    elif clues.heading_column is not None:
        texts = [part for part in simple_keys if entity.attributes[part].type == "text"]
        places = {clues.heading_column: [part for part in texts[:1] if not entity.attributes[part].looks_like]}
    taken = {claim.attribute for claim in columns.values() if claim.entity == name}
    return {
        index: AttributeCandidate(
            name, names[0], MatchReason.PLACE, f"its place in the {'grid' if clues.kind == 'grid' else 'card'}"
        )
        for index, names in places.items()
        if names
        and names[0] not in taken
        and index < len(clues.labels)
        and (index not in columns or clues.kind == "grid")
    }


def _is_enough(
    name: str,
    entity: Entity,
    clues: TableSignature,
    columns: dict[int, AttributeCandidate],
    key: Sequence[AttributeCandidate],
) -> bool:
    sure = sum(map(_is_sure, columns.values()))
    is_named = clues.named_entity == name
    share = len(columns) / max(clues.wanted_columns, 1)
    if clues.kind == "grid":
        return bool(key) and (entity.legend is not None or sure > 0)
    if not key:
        is_expected = is_named or clues.context_entity == name
        has_own = any(claim.entity == name for claim in columns.values())
        is_known = (is_expected and share >= 0.5) or (sure >= (2 if is_expected else 3) and share >= MIN_KNOWN_SHARE)
        return clues.kind == "detail" and has_own and is_known
    if all(map(_is_sure, key)):
        return is_named or sure >= 3 or share >= (MIN_KNOWN_SHARE if len(columns) > 1 else 0.5)
    if clues.may_be_parts and clues.context_entity == name:
        return False
    told = sure + sum(claim.ground in (MatchReason.VALUES, MatchReason.CLASS_NAME) for claim in columns.values())
    return told >= 2 or (len(clues.labels) > 1 and is_named and clues.is_name_exact) or (sure > 0 and share > 0.5)
