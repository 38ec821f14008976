"""The tables that are kept up to date one scope at a time: their columns, types and comments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gleanery.observations.sql import column_types, identifier, literal
from gleanery.project.domain import Attribute, Domain
from gleanery.warehouse.rendering import table_name

Columns = dict[str, tuple[str, str]]
"""Each column's type and comment."""

UNITS = {"m2": "square metres", "CNY": "yuan", "CNY/m2": "yuan per square metre", "CNY/month": "yuan per month"}

_PLACE: Columns = {
    "id": ("varchar", "Stable id: a hash of the record's meaning at the site that showed it first."),
    "city": ("varchar", "The city, as the site file names it; `all` for a site without cities."),
    "site": ("varchar", "The site that showed it first."),
}
_SEEN: Columns = {
    "source_url": ("varchar", "A page that shows it. `quality.provenance` has the page of each value."),
    "first_seen_at": ("timestamptz", "End of the first crawl that showed it."),
    "last_seen_at": ("timestamptz", "End of the latest crawl that showed it."),
}
_VALID: Columns = {
    "valid_from": ("timestamptz", "End of the crawl that first showed these values."),
    "valid_to": ("timestamptz", "End of the crawl that showed other values or found it gone; null while current."),
}
_MEMBER: Columns = {
    "domain": ("varchar", "The schema of the record's table."),
    "entity": ("varchar", "The record's table."),
    "id": ("varchar", "The id of its row there."),
    "city": _PLACE["city"],
    "site": ("varchar", "The site that shows it."),
    "source_id": ("varchar", "Its id at this site, by which decisions name it."),
}


@dataclass(frozen=True)
class ScopedTable:
    name: str
    description: str
    columns: Columns

    def create(self) -> str:
        columns = ", ".join(f"{identifier(name)} {kind}" for name, (kind, _) in self.columns.items())
        comments = comment_statements(self.name, self.description, {n: c for n, (_, c) in self.columns.items()})
        return f"create table {table_name(self.name)} ({columns}); {comments}"


SOURCE_RECORD = ScopedTable(
    "staging.source_record",
    "One row per current record of one site, with its evidence as JSON. The views in `quality` unfold it.",
    _MEMBER
    | {
        "parent_id": ("varchar", "Its parent's id at this site."),
        "origins": ("varchar", "{attribute: [label, original text, position in pages]}"),
        "pages": ("varchar", "[[url, snapshot, rank]]"),
        "rejected": ("varchar", "[[attribute, label, text, reason, position in pages]]"),
        "unmapped": ("varchar", "[[label, text, position in pages]]"),
    },
)
ALIAS = ScopedTable(
    "quality.alias", "One row per site's record that is fused with another, gone ones included.", _MEMBER
)
CONFLICT = ScopedTable(
    "quality.conflict",
    "One row per value that lost to another site's, by site priority and then recency.",
    _MEMBER
    | {
        "attribute": ("varchar", "The column."),
        "value": ("varchar", "What this site says."),
        "published_value": ("varchar", "What the table holds."),
    },
)
CORRECTION = ScopedTable(
    "quality.correction",
    "One row per value that a person has corrected, and state of its record in which the correction holds.",
    _MEMBER
    | {
        "attribute": ("varchar", "The column."),
        "value": ("varchar", "What the person says."),
        "site_value": ("varchar", "What was read from the site."),
        "text": ("varchar", "The site's own text. The correction ends when it changes."),
        "typed": ("varchar", "The value as the decision's file has it."),
        "decision": ("varchar", "The id of the decision, for `gleanery review undo`."),
    }
    | _VALID,
)
EVENT = ScopedTable(
    "staging.event",
    "One row per event that a domain file names: one site changing its word, counted once however many report it.",
    _MEMBER
    | {
        "parent_id": ("varchar", "The id of its parent's row."),
        "event": ("varchar", "Its name in the domain file."),
        "attribute": ("varchar", "What changed; null where the record came or went."),
        "previous_value": ("varchar", "What the site said before."),
        "value": ("varchar", "What it said then."),
        "previous_at": ("timestamptz", "End of the crawl that made the observation before."),
        "changed_at": ("timestamptz", "End of the crawl that showed the change."),
        "previous_revision": ("integer", "With `source_id`, names the observation before."),
        "revision": ("integer", "With `source_id`, names the observation that shows the change."),
        "previous_snapshot": ("varchar", "The saved page of the observation before."),
        "snapshot": ("varchar", "The saved page that shows the change; null for a record that is gone."),
        "source_url": ("varchar", "The record's page."),
    },
)
SHARED_TABLES = (SOURCE_RECORD, ALIAS, CONFLICT, CORRECTION, EVENT)


def entity_tables(domain: Domain) -> Iterator[ScopedTable]:
    for name, entity in domain.entities.items():
        columns = dict(_PLACE)
        if entity.parent:
            columns[f"{entity.parent}_id"] = ("varchar", f"The {entity.parent} that it belongs to.")
        types = column_types(entity)
        columns |= {key: (types[key], _comment(key, attribute)) for key, attribute in entity.attributes.items()}
        links = {
            f"{target}_id": ("varchar", f"The {target} that `{holder}` names, if the city has exactly one.")
            for target, holder in entity.references.items()
        }
        yield ScopedTable(f"{domain.name}.{name}", entity.description, columns | links | _SEEN)
        yield ScopedTable(
            f"{domain.name}.{name}_history", f"One row per {name} each time it changed.", columns | _VALID
        )


def comment_statements(name: str, description: str, comments: Mapping[str, str], kind: str = "table") -> str:
    table = table_name(name)
    columns = (
        f"comment on column {table}.{identifier(column)} is {literal(text)}" for column, text in comments.items()
    )
    return "; ".join([f"comment on {kind} {table} is {literal(description)}", *columns])


def _comment(name: str, attribute: Attribute) -> str:
    parts = [attribute.description or f"The site's {next(iter(attribute.labels), name)}."]
    if attribute.unit:
        parts.append(f"In {UNITS.get(attribute.unit, attribute.unit)}.")
    if attribute.type == "enum":
        parts.append(f"One of {', '.join(attribute.values)}.")
    return " ".join(parts)
