"""Answers to proposals that name things in Chinese. A known name stands for its id, and a new one gets pinyin as id."""

from collections.abc import Mapping

from gleanery.domain.growth.naming import free_name, taken_columns
from gleanery.errors import InputError
from gleanery.messages import Message, worded
from gleanery.project.domain import IGNORE, Domain
from gleanery.project.domain_changes import COLUMN, TITLE
from gleanery.project.proposals import Proposal
from gleanery.project.terms import attribute_named, entity_term, unit_named
from gleanery.text.normal import has_han, label_key


def with_ids(domain: Domain, proposal: Proposal, changes: Mapping[str, str]) -> dict[str, str]:
    """The proposal's choice after these changes, with an id wherever a person wrote a Chinese name."""
    choice = {**proposal.choice, **changes}
    if proposal.kind == "entity":
        choice |= _entity(domain, proposal, choice["name"])
        return choice | _columns(domain, proposal, choice)
    if has_han(choice["attribute"]):
        choice |= _attribute(domain, proposal, choice["attribute"])
    if proposal.kind == "label":
        return choice
    if known := domain.entities[proposal.subject["entity"]].attributes.get(choice["attribute"]):
        return choice | {"type": known.type, "unit": known.unit or ""}
    return choice | {"unit": unit_named(choice["type"], choice["unit"])}


def _attribute(domain: Domain, proposal: Proposal, given: str) -> dict[str, str]:
    entity = proposal.subject["entity"]
    if proposal.kind == "attribute" and given == proposal.subject["label"]:
        return {"attribute": proposal.choice["attribute"]}
    for owner in [entity, *domain.ancestors(entity)] if proposal.kind == "label" else [entity]:
        if name := attribute_named(domain.entities[owner], given):
            return {"attribute": name if owner == entity else f"{owner}.{name}"}
    if proposal.kind == "label":
        return {}
    return {"attribute": free_name(given, taken_columns(domain, entity), "value"), TITLE: given}


def _entity(domain: Domain, proposal: Proposal, given: str) -> dict[str, str]:
    if not has_han(given):
        return {}
    if given == proposal.choice.get("table"):
        return {"name": proposal.choice["name"]}
    if known := next((name for name in domain.entities if worded(entity_term(domain, name), "zh") == given), None):
        return {"name": known}
    return {"name": free_name(given, domain.entities, "record"), TITLE: given}


def _columns(domain: Domain, proposal: Proposal, choice: Mapping[str, str]) -> dict[str, str]:
    answers = {key: [*answer.split(":"), "", ""][:3] for key, answer in choice.items() if key.startswith(COLUMN)}
    taken = taken_columns(domain, choice["name"]) | {parts[0] for parts in answers.values()}
    taken |= {proposal.choice[key].partition(":")[0] for key in answers}
    labels = {label_key(key.removeprefix(COLUMN)) for key in answers}
    entity, columns = domain.entities.get(choice["name"]), {}
    for key, (name, kind, unit) in answers.items():
        title = ""
        if name == IGNORE:
            continue
        if has_han(name):
            if known := entity and attribute_named(entity, name):
                name = known
            elif name == key.removeprefix(COLUMN):
                name = proposal.choice[key].partition(":")[0]
            elif label_key(name) in labels - {label_key(key.removeprefix(COLUMN))}:
                raise InputError(proposal.id, Message("growth.name_twice", name=name))
            else:
                title, name = name, free_name(name, taken, "value")
                taken.add(name)
                labels.add(label_key(title))
        columns[key] = ":".join((name, kind, unit_named(kind, unit), title)).rstrip(":")
    return columns
