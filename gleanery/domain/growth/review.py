"""Accepting, rejecting and undoing proposals. A change is refused if the project would not load after it."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TypeVar, get_args

from gleanery.domain.growth.chinese_names import with_ids
from gleanery.domain.growth.naming import with_names
from gleanery.domain.typed_value import read_typed
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.decisions import Decision, Verdict, save_decision, undo_decision
from gleanery.project.domain import IGNORE, Domain, ValueType
from gleanery.project.domain_changes import COLUMN, GROWTH_KINDS
from gleanery.project.domain_files import domain_names, load_domain
from gleanery.project.folder import Project
from gleanery.project.proposals import Proposal, pending_proposals
from gleanery.project.site_files import set_settings
from gleanery.project.site_words import values_of
from gleanery.project.terms import entity_term, fact_term
from gleanery.project.yaml_file import suggest
from gleanery.text.normal import label_key

Item = TypeVar("Item", Proposal, Decision)

MIN_ID_LENGTH = 4


def open_proposals(project: Project) -> list[Proposal]:
    """Undecided proposals, each complete enough to be accepted as it is."""
    return [
        with_names(proposal, project.domains[proposal.subject["domain"]]) if proposal.kind in GROWTH_KINDS else proposal
        for proposal in pending_proposals(project)
        if _still_applies(project, proposal)
    ]


def decide(project: Project, short_id: str, verdict: Verdict, changes: Mapping[str, str] | None = None) -> Decision:
    """Accept a proposal, with any changes to its choice, or reject it."""
    proposals = open_proposals(project)
    if not _matching(proposals, short_id) and _matching(project.decisions, short_id):
        raise InputError(short_id, f"is already decided. Take that back with `gleanery review undo {short_id}`.")
    proposal = _find(proposals, short_id, "proposal", "gleanery review")
    changes = dict(_change(proposal, *change) for change in (changes or {}).items())
    if changes and proposal.kind in GROWTH_KINDS:
        changes = with_ids(project.domains[proposal.subject["domain"]], proposal, changes)
    decision = proposal.decide(verdict, changes)
    domain = _domain_with(project, decision, [*project.decisions, decision], "growth.not_accepted")
    if domain and verdict == "accept" and decision.kind != "entity":
        _check_target(domain, decision)
    if decision.kind == "word" and verdict == "accept":
        _check_value(project.domains[decision.subject["domain"]], decision)
    if decision.kind == "correction" and verdict == "accept":
        _check_correction(project, decision)
    _pause_if_blocked(project, decision, is_paused=True)
    save_decision(project.root, decision)
    return decision


def undo(project: Project, short_id: str) -> Decision:
    """Take back a decision. For a synonym that applied itself, that is to reject it."""
    if not _matching(project.decisions, short_id):
        applied = [proposal for proposal in open_proposals(project) if proposal.is_applied]
        if _matching(applied, short_id):
            return decide(project, short_id, "reject")
    decision = _find(project.decisions, short_id, "decision", "gleanery review --decided")
    others = [other for other in project.decisions if other is not decision]
    _domain_with(project, decision, others, "growth.not_undone")
    _pause_if_blocked(project, decision, is_paused=False)
    undo_decision(project.root, decision.id)
    return decision


def _pause_if_blocked(project: Project, decision: Decision, is_paused: bool) -> None:
    partition = project.partitions.get(decision.subject.get("partition", ""))
    if partition and decision.kind == "block" and decision.verdict == "accept":
        set_settings(project.root, partition.site.name, {"paused": is_paused})


def _still_applies(project: Project, proposal: Proposal) -> bool:
    if proposal.kind == "block":
        partition = project.partitions.get(proposal.subject["partition"])
        return partition is not None and not partition.site.paused
    if proposal.kind == "word":
        return proposal.subject["site"] in project.sites and proposal.subject["domain"] in project.domains
    if proposal.kind not in (*GROWTH_KINDS, "correction"):
        return True
    domain = project.domains.get(proposal.subject["domain"])
    entity = proposal.subject.get("entity") or proposal.choice.get("parent")
    return domain is not None and (not entity or entity in domain.entities)


def _matching(items: Iterable[Item], short_id: str) -> list[Item]:
    """The items with this id, which may be abbreviated and may lack its kind."""
    start = short_id.rpartition("-")[2]
    return [item for item in items if len(start) >= MIN_ID_LENGTH and f"-{start}" in item.id]


def _find(items: Sequence[Item], short_id: str, noun: str, command: str) -> Item:
    found = _matching(items, short_id)
    if len(found) != 1:
        cause = f"fits {len(found)} {noun}s. Give more of the id" if found else f"is no {noun}'s id. See `{command}`"
        raise InputError(short_id, f"{cause}.")
    return found[0]


def _change(proposal: Proposal, name: str, answer: str) -> tuple[str, str]:
    """A change as an entry of the choice. A column is named by its label, and keeps its type unless one is given."""
    columns = {label_key(key.removeprefix(COLUMN)): key for key in proposal.choice if key.startswith(COLUMN)}
    if name == "name" and "attribute" in proposal.choice:
        return "attribute", answer
    if name in proposal.choice and not name.startswith(COLUMN):
        if name == "type" and answer not in get_args(ValueType):
            raise InputError("--set", Message("growth.no_type", type=answer, hint=suggest(answer, get_args(ValueType))))
        return name, answer
    if key := columns.get(label_key(name.removeprefix(COLUMN))):
        kind = proposal.choice[key].partition(":")[2]
        return key, answer if ":" in answer or answer == IGNORE else f"{answer}:{kind}"
    names = [key.removeprefix(COLUMN) for key in proposal.choice]
    raise InputError(
        "--set", f"{proposal.id} has no `{name}` to change. {suggest(name, names) if names else ''}".strip()
    )


def _domain_with(project: Project, decision: Decision, decisions: Sequence[Decision], refusal: str) -> Domain | None:
    name = decision.subject.get("domain", "")
    if decision.kind not in GROWTH_KINDS or name not in domain_names(project.root):
        return None
    try:
        return load_domain(name, project.root, sorted(decisions, key=lambda one: one.id))
    except InputError as error:
        cause = error.cause
        if isinstance(cause, Message) and cause.key == "growth.faulty_decision":
            cause = cause.values["cause"]
        raise InputError(decision.id, Message(refusal, cause=cause)) from None


def _check_value(domain: Domain, decision: Decision) -> None:
    values = values_of(domain).get(decision.subject["attribute"], [])
    if decision.choice["value"] not in values:
        entity = domain.entities[decision.subject["entity"]]
        shown = [fact_term(entity, decision.subject["attribute"], value) for value in values]
        raise InputError(decision.id, Message("growth.no_value", values=shown))


def _check_correction(project: Project, decision: Decision) -> None:
    domain, entity, name = (decision.subject[key] for key in ("domain", "entity", "attribute"))
    if attribute := project.domains[domain].entities[entity].attributes.get(name):
        read_typed(name, attribute, decision.choice["value"], datetime.now(UTC))


def _check_target(domain: Domain, decision: Decision) -> None:
    entity, target = decision.subject["entity"], decision.choice["attribute"]
    owners = [entity, *domain.ancestors(entity)]
    known = [f"{owner}.{name}" for owner in owners for name in domain.entities[owner].attributes]
    if target != IGNORE and target not in known and f"{entity}.{target}" not in known:
        choices = [name.removeprefix(f"{entity}.") for name in known]
        cause = Message(
            "growth.no_attribute", entity=entity_term(domain, entity), name=target, hint=suggest(target, choices)
        )
        raise InputError(decision.id, cause)
