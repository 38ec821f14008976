"""Suggested names for new entities and attributes. Made at review time, so that runs need not load pinyin."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

from gleanery.domain.columns.labels import bare_label
from gleanery.project.domain import Domain
from gleanery.project.domain_changes import COLUMN
from gleanery.project.names import TAKEN_COLUMNS
from gleanery.project.proposals import Proposal
from gleanery.text.normal import has_han

MAX_NAME_LENGTH = 40


def with_names(proposal: Proposal, domain: Domain) -> Proposal:
    """The proposal with an unused name filled in wherever one is missing."""
    choice = dict(proposal.choice)
    taken = taken_columns(domain, proposal.subject.get("entity", ""))
    if proposal.kind == "attribute":
        choice["attribute"] = free_name(proposal.subject["label"], taken, "value")
    elif proposal.kind == "entity" and not choice["name"]:
        choice["name"] = free_name(choice["table"], domain.entities, "record").replace("_history", "_log")
        for key in [key for key in choice if key.startswith(COLUMN)]:
            name = free_name(key.removeprefix(COLUMN), taken, "value")
            taken.add(name)
            choice[key] = name + choice[key]
    return replace(proposal, choice=choice)


def taken_columns(domain: Domain, entity: str) -> set[str]:
    """The names that a new attribute of this entity, which may be new itself, cannot have."""
    own = domain.entities[entity].attributes if entity in domain.entities else ()
    return {*TAKEN_COLUMNS, *(f"{name}_id" for name in domain.entities), *own}


def free_name(label: str, taken: Collection[str], fallback: str) -> str:
    """An unused SQL name for a label: its own words, or its pinyin."""
    words = bare_label(label)
    if has_han(words):
        from pypinyin import lazy_pinyin

        words = " ".join(lazy_pinyin(words))
    words = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^a-z0-9]+", "_", words)[:MAX_NAME_LENGTH].strip("_")
    stem = stem if stem[:1].isalpha() else f"{fallback}_{stem}".rstrip("_")
    return next(name for name in (stem, *(f"{stem}_{n}" for n in range(2, len(taken) + 3))) if name not in taken)
