"""An unknown table as a proposed entity, with its columns, its key and its parent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from gleanery.domain.columns.labels import bare_label
from gleanery.domain.growth.column_types import is_code_label, suggest_type
from gleanery.messages import Message
from gleanery.project.domain import Domain
from gleanery.project.domain_changes import COLUMN
from gleanery.project.proposals import Proposal
from gleanery.project.terms import entity_term, label_term
from gleanery.tables.model import TableKind, WebTable
from gleanery.text.missing import is_missing
from gleanery.text.normal import fold, label_key

MAX_ROWS = 500
SHOWN_ROWS = 3
KEY_CANDIDATES = 6

_NAME_LABEL = re.compile(r"(?:名|名称|标题|\bname|\btitle)$")
_STEADY_TYPES = ("identifier", "text", "date", "datetime", "integer")
"""The types that can be part of a key, the likeliest first. Prices and measurements change."""

Record = dict[str, str]


@dataclass
class UnknownTable:
    """Tables with one set of labels, as first seen."""

    kind: TableKind
    name: str | None
    context_entity: str | None
    url: str
    pages: list[list[Record]] = field(default_factory=list)

    def add(self, table: WebTable, columns: Sequence[int]) -> None:
        if table.name != self.name:
            self.name = None  # it named one record, not the kind
        labels = table.labels or []
        first = {label: index for index in reversed(columns) if (label := labels[index])}
        places = sorted(first.values())
        if rows := table.rows[: MAX_ROWS - sum(map(len, self.pages))]:
            self.pages.append([{labels[i]: row[i] for i in places if i < len(row)} for row in rows])


def propose_entity(domain: Domain, site: str, label_keys: Sequence[str], table: UnknownTable) -> Proposal:
    records = [record for page in table.pages for record in page]
    labels = list({label_key(label): label for page in table.pages for label in page[0]}.values())
    parent = table.context_entity or _named_parent(domain, labels)
    inherited = _key_labels(domain, [parent, *domain.ancestors(parent)] if parent else [])
    own = [label for label in labels if label_key(label) not in inherited] or labels
    types = {label: suggest_type(label, list(dict.fromkeys(r.get(label, "") for r in records))) for label in own}
    scope = [label for label in labels if label not in own]
    groups = table.pages if table.context_entity else [list({tuple(r.values()): r for r in records}.values())]
    key = _unique_key({label: kind for label, (kind, _) in types.items()}, scope, groups)

    choice = {"name": "", "table": table.name or "", "parent": parent or "", "key": " + ".join(key or own[:1])}
    choice |= {COLUMN + label: f":{kind}:{unit}".rstrip(":") for label, (kind, unit) in types.items()}
    evidence: list[str] = [
        Message("growth.sampled", count=len(records), site=site),
        Message("growth.key", key=label_term(" + ".join(key))) if key else Message("growth.no_key"),
        *([Message("growth.parent", parent=entity_term(domain, parent))] if parent else []),
    ]
    return Proposal(
        "entity",
        {"domain": domain.name, "labels": " ".join(label_keys)},
        f"Should the table {table.name or ' | '.join(labels[:4])} be a new entity?",
        choice,
        round(0.2 + 0.3 * bool(key) + 0.2 * (table.kind == "list") + 0.2 * min(len(records) / 20, 1), 2),
        evidence,
        [" | ".join(record.values()) for record in records[:SHOWN_ROWS]],
        table.url,
    )


def _unique_key(types: dict[str, str], scope: Sequence[str], groups: Sequence[Sequence[Record]]) -> tuple[str, ...]:
    """The likeliest one or two columns that are always filled, and never repeat within a parent."""
    filled = [
        label
        for label, kind in types.items()
        if kind in _STEADY_TYPES and not any(is_missing(record.get(label, "")) for group in groups for record in group)
    ]
    filled.sort(key=lambda label: (not _is_naming(label), _STEADY_TYPES.index(types[label])))
    firsts = filled[:KEY_CANDIDATES]
    for key in (*combinations(firsts, 1), *combinations(firsts, 2)):
        parts = (*scope, *key)
        if all(len({tuple(record.get(part) for part in parts) for record in group}) == len(group) for group in groups):
            return key
    return ()


def _is_naming(label: str) -> bool:
    is_contact = re.search(r"电话|手机|传真|邮编|phone|tel|zip", fold(label))
    return not is_contact and (is_code_label(label) or _NAME_LABEL.search(bare_label(label)) is not None)


def _named_parent(domain: Domain, labels: Sequence[str]) -> str | None:
    """The deepest entity whose key is among the columns."""
    keys = set(map(label_key, labels))
    named = [name for name in domain.entities if keys & _key_labels(domain, [name])]
    return max(named, key=lambda name: len(domain.ancestors(name)), default=None)


def _key_labels(domain: Domain, names: Sequence[str]) -> set[str]:
    entities = [domain.entities[name] for name in names]
    return {
        label_key(label) for entity in entities for key in entity.key[:1] for label in entity.attributes[key[-1]].labels
    }
