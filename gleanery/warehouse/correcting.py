"""A person's correction of one value of one record, saved as a `correction` decision."""

from datetime import datetime
from zoneinfo import ZoneInfo

from gleanery.domain.typed_value import read_typed
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.observations.corrections import corrected_states, current_subject, record_states
from gleanery.observations.log import ObservationLog, promoted_logs
from gleanery.observations.records import domain_named
from gleanery.project.decisions import Decision, save_decision, undo_decision
from gleanery.project.folder import Project
from gleanery.project.terms import attribute_named
from gleanery.project.yaml_file import suggest
from gleanery.warehouse.explain import Explanation, explain
from gleanery.warehouse.export import plain_text
from gleanery.warehouse.reading import connect


def correct_value(project: Project, record_id: str, attribute: str, text: str) -> list[Decision]:
    """Overrule a value at each site that gives it. `attribute` is a name or a label, and a blank text empties it."""
    record, members = _published(project, record_id)
    entity = domain_named(project, record.domain).entities[record.entity]
    if not (name := attribute_named(entity, attribute)):
        hint = suggest(attribute, list(entity.attributes))
        raise InputError("attribute", Message("warehouse.no_attribute", name=attribute, hint=hint))
    giving = {origin.site for origin in record.origins if origin.attribute == name}
    decisions = []
    for log, source_id in [one for one in members if one[0].manifest.site in giving] or members[:1]:
        value = read_typed(name, entity.attributes[name], text, datetime.now(ZoneInfo(log.manifest.timezone)))
        subject = current_subject(log, source_id, name, record_states(log, [source_id])[source_id])
        written = value.isoformat() if isinstance(value, datetime) else plain_text(value)
        decisions.append(Decision(kind="correction", subject=subject, verdict="accept", choice={"value": written}))
    for earlier in corrections_in_force(project, record_id):
        if earlier.subject["attribute"] == name:
            undo_decision(project.root, earlier.id)
    for decision in decisions:
        save_decision(project.root, decision)
    return decisions


def corrections_in_force(project: Project, record_id: str) -> list[Decision]:
    """The corrections of a record's present values, published or not."""
    record, members = _published(project, record_id)
    domain = domain_named(project, record.domain)
    return [
        one.decision
        for log, source_id in members
        for one in corrected_states(log, domain)
        if one.is_current and one.decision.subject["record"] == source_id
    ]


def _published(project: Project, record_id: str) -> tuple[Explanation, list[tuple[ObservationLog, str]]]:
    """A current record, with the log and source id of each site that shows it."""
    with connect(project) as connection:
        record = explain(connection, record_id)
        query = "select city || '/' || site, source_id from staging.source_record where id = ? order by all"
        members = connection.execute(query, [record.id]).fetchall()
    logs = {log.key: log for log in promoted_logs(project, record.domain)}
    found = [(logs[key], source_id) for key, source_id in members if key in logs]
    if not found or not all(record_states(log, [source_id]) for log, source_id in found):
        raise InputError(record_id, Message("warehouse.no_source"))
    return record, found
