"""A person's corrections of single values, laid over the observations when they are read.

The observations keep what the site said. A correction covers the unbroken run of a record's states in which the site
showed the same text for the attribute, so it adds no history and ends when that text changes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson

from gleanery.domain.sighting import Value
from gleanery.domain.typed_value import read_typed
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.observations.log import COLUMNS, ObservationLog
from gleanery.observations.parquet import to_json
from gleanery.observations.sql import file_cursor, literal, read_parquet
from gleanery.project.decisions import Decision
from gleanery.project.domain import Domain
from gleanery.project.proposals import Proposal
from gleanery.project.terms import own_attribute_term
from gleanery.storage.hashing import hex_hash
from gleanery.text.credentials import masked

LABEL = "correction"
"""The label of a corrected value in provenance."""
MAX_KEPT_LETTERS = 200  # of the site's text in a decision; a hash stands for the rest


@dataclass(frozen=True)
class RecordState:
    """A record as its site showed it from one time on. The JSON of `Content`, parsed."""

    entity: str
    revision: int
    valid_from: datetime
    is_gone: bool
    url: str
    facts: dict[str, Any]
    origins: dict[str, list[Any]]
    rejected: list[list[Any]]

    def text(self, attribute: str) -> str:
        """The site's own text, whether or not it could be read. Empty if it shows none."""
        if attribute in self.origins:
            text = masked(str(self.origins[attribute][1] or self.facts[attribute]))
        else:
            text = masked(next((item[2] for item in self.rejected if item[0] == attribute), ""))
        return text if len(text) <= MAX_KEPT_LETTERS else f"{text[:MAX_KEPT_LETTERS]}… {hex_hash(text, 10)}"


class CorrectedState(NamedTuple):
    decision: Decision
    state: RecordState
    value: Value | None
    is_current: bool


def record_states(log: ObservationLog, ids: Collection[str]) -> dict[str, list[RecordState]]:
    """Each record's states, the oldest first, without the revisions that were read again."""
    states: dict[str, list[RecordState]] = defaultdict(list)
    if not ids or not log.paths:
        return states
    query = f"""
        select id, entity, revision, valid_from::varchar, is_gone, pages ->> '$[0][0]', facts, origins, rejected
        from {read_parquet(log.paths, COLUMNS)} where id in ({", ".join(map(literal, ids))})
        qualify revision = max(revision) over (partition by id, valid_from) order by valid_from"""
    with file_cursor() as connection:
        for record_id, entity, revision, at, is_gone, url, *packed in connection.execute(query).fetchall():
            parsed = (orjson.loads(text or "[]") for text in packed)
            states[record_id].append(RecordState(entity, revision, datetime.fromisoformat(at), is_gone, url, *parsed))
    return states


def current_subject(log: ObservationLog, record_id: str, attribute: str, states: list[RecordState]) -> dict[str, str]:
    """What a correction of the record's present value decides: the site's text, and since when it has shown it."""
    text = states[-1].text(attribute)
    since = _run(states, attribute, text, states[-1].valid_from)[0].valid_from
    place = {"partition": log.key, "domain": log.manifest.domain, "entity": states[-1].entity, "record": record_id}
    return place | {"attribute": attribute, "text": text, "since": since.isoformat()}


def corrected_states(log: ObservationLog, domain: Domain) -> list[CorrectedState]:
    """The states that the log's corrections cover. Of two corrections of one value, the later wins."""
    states = record_states(log, {decision.subject["record"] for decision in log.corrections})
    found = {}
    for decision in sorted(log.corrections, key=lambda decision: decision.subject["since"]):
        record_id, name, text, since = (decision.subject[key] for key in ("record", "attribute", "text", "since"))
        own, at = states[record_id], datetime.fromisoformat(since)
        for state in _run(own, name, text, at):
            entity = domain.entities.get(state.entity)
            if entity and name in entity.attributes:
                clock = at.astimezone(ZoneInfo(log.manifest.timezone))
                try:
                    value = read_typed(name, entity.attributes[name], decision.choice.get("value", ""), clock)
                except InputError as error:
                    cause = Message("general.in_file", source=own_attribute_term(entity, name), cause=error.cause)
                    cause = Message("log.bad_correction", cause=cause)
                    raise InputError(f"decisions/{decision.id}.yaml", cause) from None
                found[record_id, name, state.revision] = CorrectedState(decision, state, value, state is own[-1])
    return list(found.values())


def with_corrections(revisions: str, corrected: Iterable[CorrectedState]) -> str:
    """SQL for the revisions with the corrected values in `facts`. `site_facts` is null, or holds the site's."""
    patched: dict[tuple[str, int], tuple[dict[str, Any], dict[str, Any]]] = {}
    for decision, state, value, _ in corrected:
        key, name = (decision.subject["record"], state.revision), decision.subject["attribute"]
        facts, origins = patched.setdefault(key, (dict(state.facts), dict(state.origins)))
        facts[name] = value
        origins[name] = [LABEL, decision.subject["text"], origins.get(name, [0])[-1]]
    if not patched:
        return f"(select *, null::varchar as site_facts from {revisions})"
    rows = ", ".join(
        f"({literal(record_id)}, {revision}, {', '.join(literal(to_json(part).decode()) for part in parts)})"
        for (record_id, revision), parts in patched.items()
    )
    return f"""(
        select
            stored.* replace (coalesce(new_facts, facts) as facts, coalesce(new_origins, origins) as origins),
            if(new_facts is null, null, facts) as site_facts
        from {revisions} as stored
        left join (values {rows}) as patch (id, revision, new_facts, new_origins) using (id, revision))"""


def lapsed_corrections(log: ObservationLog, domain: Domain) -> Iterator[Proposal]:
    """For each correction that the site's new text has ended, the question whether to make it again."""
    in_force = {_target(one.decision) for one in corrected_states(log, domain) if one.is_current}
    latest = {_target(one): one for one in sorted(log.corrections, key=lambda one: one.subject["since"])}
    states = record_states(log, {record_id for record_id, _ in latest.keys() - in_force})
    for (record_id, name), decision in latest.items():
        if (record_id, name) in in_force or not (own := states[record_id]) or own[-1].is_gone:
            continue
        subject, value = current_subject(log, record_id, name, own), decision.choice.get("value", "")
        question = (
            f"The site's text for `{name}` of {own[-1].entity} {record_id} changed from {decision.subject['text']!r} "
            f"to {subject['text']!r}, so the site's value is published again. Correct it to {value!r} once more?"
        )
        yield Proposal("correction", subject, question, {"value": value}, url=own[-1].url)


def _target(decision: Decision) -> tuple[str, str]:
    return decision.subject["record"], decision.subject["attribute"]


def _run(states: list[RecordState], attribute: str, text: str, at: datetime) -> list[RecordState]:
    """The neighbouring states around a time that all show this text. A history rebuilt since then starts later."""
    start = end = max((index for index, state in enumerate(states) if state.valid_from <= at), default=0)
    while end < len(states) and states[end].text(attribute) == text:
        end += 1
    while 0 < start < end and states[start - 1].text(attribute) == text:
        start -= 1
    return states[start:end]
