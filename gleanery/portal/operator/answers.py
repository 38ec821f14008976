"""A proposal's choice as the fields of its form, with names in the reader's language, and back again."""

from collections.abc import Mapping
from typing import get_args

from gleanery.messages import worded
from gleanery.portal.view import View
from gleanery.project.domain import IGNORE, ValueType
from gleanery.project.domain_changes import COLUMN
from gleanery.project.proposals import Proposal
from gleanery.project.terms import label_term, unit_term
from gleanery.text.normal import has_han

TYPES = [name for name in get_args(ValueType) if name != "enum"]
"""An enum needs its words, which only a domain file can give."""
_PREFIX = "set."
_KNOWN, _TYPE, _UNIT, _KEY = "known", "type:", "unit:", "key:"
_KEY_PARTS = 2


def first_answers(proposal: Proposal, language: str) -> dict[str, str]:
    """What the fields hold at first. In Chinese, a new attribute or entity is named by the site's word for it."""

    def name(suggested: str, word: str) -> str:
        return word if language == "zh" and has_han(word) and ":" not in word else suggested

    def unit(kind: str, code: str) -> str:
        return worded(unit_term(code), language) if kind in ("money", "area") else code

    answers = dict(proposal.choice)
    if proposal.kind == "attribute":
        answers["attribute"] = name(answers["attribute"], proposal.subject["label"])
        answers |= {_KNOWN: "", "unit": unit(answers["type"], answers["unit"])}
    elif proposal.kind == "entity" and "key" in answers:
        answers["name"] = name(answers["name"], answers["table"])
        parts = [part.strip() for part in answers["key"].split("+")] + [""]
        answers |= {f"{_KEY}{place}": parts[place] for place in range(_KEY_PARTS)}
        for key, label in columns(proposal):
            own, kind, code = [*answers[key].split(":"), "", ""][:3]
            answers |= {key: name(own, label), _TYPE + key: kind, _UNIT + key: unit(kind, code)}
    return answers


def columns(proposal: Proposal) -> list[tuple[str, str]]:
    """The key in the choice, and the label, of each column of a proposed entity."""
    return [(key, label_term(key.removeprefix(COLUMN))) for key in proposal.choice if key.startswith(COLUMN)]


def typed_answers(view: View, proposal: Proposal) -> dict[str, str]:
    fields = first_answers(proposal, view.language)
    return {name: view.form.text(_PREFIX + name) for name in fields if _PREFIX + name in view.form.given}


def changed_choice(proposal: Proposal, typed: Mapping[str, str]) -> dict[str, str]:
    """The entries of the choice that the answers change."""
    choice = {name: text for name, text in typed.items() if name in proposal.choice}
    if typed.get(_KNOWN):
        choice["attribute"] = typed[_KNOWN]
    if parts := [text for name, text in typed.items() if name.startswith(_KEY) and text]:
        choice["key"] = " + ".join(dict.fromkeys(parts))
    for key, _ in columns(proposal):
        if kind := typed.get(_TYPE + key):
            parts = [typed.get(key, ""), kind, typed.get(_UNIT + key, "")]
            choice[key] = IGNORE if kind == IGNORE else ":".join(parts).rstrip(":")
    return {name: text for name, text in choice.items() if text != proposal.choice[name]}
