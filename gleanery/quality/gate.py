"""The checks that keep a broken crawl from replacing a site's last good data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gleanery.messages import Message, say, sentences
from gleanery.outcome import Check
from gleanery.project.domain import Domain
from gleanery.project.terms import attribute_term, entity_term

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

CHECKS = {
    "has_records": "The site shows records, and not a maintenance page or an emptied list.",
    "row_count": say("en", "quality.kept_row_count"),
    "fill_rate": say("en", "quality.kept_fill_rate"),
    "gold_accuracy": "Precision and recall against gold are at least 0.95. A sharp fall in precision holds data back.",
    "coverage": "Every list was read whole, by the site's own counts. Not run if the site states none.",
    "valid_values": "Nine in ten records have no rejected value.",
}

# A broken pager or section costs half of a site or more. One project in ten, even a large one, costs far less.
MIN_KEPT_RECORDS = 0.6
# A renamed label or a lost kind of page empties a column, while sales only thin one out.
MIN_KEPT_VALUES = 0.5
# Fewer records than this come and go on any day, whatever share of a small site they are.
MIN_LOSS = 3
# An attribute that few records fill says little about the site's health.
MIN_WATCHED_FILL = 0.2

Counts = Mapping[str, int]
"""The records of each `entity`, and the values of each `entity.attribute`."""


@dataclass(frozen=True)
class Loss:
    name: str
    before: int
    after: int

    def described(self, domain: Domain) -> str:
        entity, _, attribute = self.name.partition(".")
        values = {"entity": entity_term(domain, entity), "before": self.before, "after": self.after}
        if attribute:
            return Message("quality.values_fell", attribute=attribute_term(domain, entity, attribute), **values)
        return Message("quality.records_fell", **values)


def count_values(connection: DuckDBPyConnection, schema: str, domain: Domain) -> dict[str, int]:
    counts: dict[str, int] = {}
    for name, entity in domain.entities.items():
        columns = "".join(f', count("{attribute}")' for attribute in entity.attributes)
        [found] = connection.execute(f'select count(*){columns} from {schema}."{name}"').fetchall()
        counts.update(zip([name, *(f"{name}.{attribute}" for attribute in entity.attributes)], found, strict=True))
    return counts


def total_records(counts: Counts) -> int:
    return sum(count for name, count in counts.items() if "." not in name)


def lowered(counts: Counts, accepted: Counts) -> dict[str, int]:
    """The counts after an accepted drop. An attribute that it does not name falls in step with its entity."""
    in_step = {
        name: count * accepted[entity] // max(counts[entity], 1)
        for name, count in counts.items()
        if (entity := name.partition(".")[0]) in accepted
    }
    return {**counts, **in_step, **accepted}


def lost_records(before: Counts, after: Counts) -> list[Loss]:
    losses = (Loss(name, before.get(name, 0), count) for name, count in after.items() if "." not in name)
    return [
        loss for loss in losses if loss.before - loss.after >= MIN_LOSS and loss.after < MIN_KEPT_RECORDS * loss.before
    ]


def lost_values(before: Counts, after: Counts) -> list[Loss]:
    """Attributes whose values fell both in number and as a share: new records without them are no loss."""
    losses = []
    for name, count in after.items():
        entity, _, attribute = name.partition(".")
        earlier = before.get(name, 0)
        if not attribute or not after[entity] or earlier - count < MIN_LOSS:
            continue
        share_before, share_after = earlier / before[entity], count / after[entity]
        has_collapsed = count < MIN_KEPT_VALUES * earlier and share_after < MIN_KEPT_VALUES * share_before
        if has_collapsed and share_before >= MIN_WATCHED_FILL:
            losses.append(Loss(name, earlier, count))
    return losses


def check_records(before: Counts, after: Counts, *, may_be_empty: bool, remedy: str) -> Check:
    found, earlier = total_records(after), total_records(before)
    description: str
    if found or may_be_empty:
        description = Message("quality.shows_records", records=found)
    elif earlier:
        description = sentences([Message("quality.shows_none", records=earlier), remedy])
    else:
        description = Message("quality.no_records")
    return Check("has_records", bool(found) or may_be_empty, description, True, {"records": found, "before": earlier})


def check_losses(name: str, losses: list[Loss], domain: Domain, remedy: str) -> Check:
    fallen = Message("quality.losses", losses=[loss.described(domain) for loss in losses])
    description = sentences([fallen, remedy]) if losses else Message(f"quality.kept_{name}")
    return Check(name, not losses, description, is_blocking=True, rows=[vars(loss) for loss in losses])
