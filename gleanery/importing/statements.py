"""What imported sheets say about each record, and the rows of the observation log that hold it.

Imported rows have negative revisions, so they come before a record's first crawl and are never taken for news.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gleanery.observations.parquet import to_json


@dataclass(frozen=True, slots=True)
class Statement:
    """What one file says about one record at one time."""

    file: str
    imported_as: str
    """The entity that the file's rows are; this record is one of those or an ancestor."""
    entity: str
    id: str
    parent_id: str | None
    observed_at: datetime
    facts: dict[str, Any]
    """As the log's JSON has them."""
    origins: dict[str, Any]


def without_repeats(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Of each stretch in which a record stayed the same, keep the first statement and the last."""
    for told in _by_record(statements).values():
        for index, statement in enumerate(told):
            if index in (0, len(told) - 1) or not told[index - 1].facts == statement.facts == told[index + 1].facts:
                yield statement


def log_rows(
    statements: Iterable[Statement], steady_facts: Mapping[str, dict[str, Any]], first_crawl_at: datetime, now: datetime
) -> Iterator[dict[str, object]]:
    """Each record's revisions, up to -1. A value that a statement leaves out stays as it was.

    `steady_facts` has every record that a crawl has shown. Any other ends at the first crawl.
    """
    for record_id, told in _by_record(statements).items():
        facts = dict(steady_facts.get(record_id, {}))
        rows: list[dict[str, object]] = []
        for statement in told:
            facts |= statement.facts
            rows.append(
                {
                    "id": record_id,
                    "entity": statement.entity,
                    "parent_id": statement.parent_id,
                    "facts": to_json(facts).decode(),
                    "origins": to_json(statement.origins).decode(),
                    "pages": to_json([[statement.file, "", 0]]).decode(),
                    "first_seen_at": told[0].observed_at,
                    "valid_from": statement.observed_at,
                    "is_gone": False,
                    "extractor_version": statement.imported_as,
                }
            )
        if record_id not in steady_facts:
            # Fusion gives a group the id of the member that was seen first, which must never be this one.
            rows.append(rows[-1] | {"is_gone": True, "valid_from": first_crawl_at, "first_seen_at": now})
        for index, row in enumerate(rows):
            revision = index - len(rows)
            yield row | {"revision": revision, "supersedes": revision - 1 if index else None}


def _by_record(statements: Iterable[Statement]) -> dict[str, list[Statement]]:
    found = defaultdict(list)
    for statement in sorted(statements, key=lambda statement: (statement.observed_at, statement.file)):
        found[statement.id].append(statement)
    return found
