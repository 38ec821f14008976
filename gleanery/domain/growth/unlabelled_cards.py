"""One proposal for a set of cards whose columns could not all be mapped to a domain's attributes."""

from collections.abc import Sequence
from typing import NamedTuple

from gleanery.domain.columns.card_claims import class_labels
from gleanery.domain.columns.matcher import TableMatch
from gleanery.domain.columns.value_fit import fits, sample
from gleanery.domain.records.drafts import column_label
from gleanery.messages import Message
from gleanery.project.domain import IGNORE, Domain
from gleanery.project.domain_changes import COLUMN
from gleanery.project.proposals import Proposal
from gleanery.project.terms import label_term
from gleanery.tables.model import WebTable

SHOWN_ROWS = 3


class CardSet(NamedTuple):
    table: WebTable
    match: TableMatch
    url: str


def card_labels(table: WebTable) -> list[str]:
    """What to call each column: its label, or a class name that no other column has, or else its position."""
    labels = table.labels or [""] * len(table.rows[0])
    classes = [names.split() for names in table.classes] or [[] for _ in labels]
    own = [[name for name in names if sum(name in other for other in classes) == 1] for names in classes]
    words = [next(iter(class_labels(" ".join(names))), "") for names in own] + [""] * len(labels)
    return [column_label(label or words[index], index) for index, label in enumerate(labels)]


def propose_columns(domain: Domain, site: str, name: str, cards: CardSet, filled: set[str]) -> Proposal | None:
    """Propose the cards' open columns for the attributes of `name` that are not `filled`, in order, where types fit."""
    table, entity = cards.table, domain.entities[name]
    labels, waiting = card_labels(table), [own for own in entity.attributes if own not in filled]
    guesses = {}
    for index in _open_columns(cards):
        texts = sample(table.rows, index)
        fitting = [own for own in waiting if fits(entity.attributes[own], "", texts)]
        # Every value is a text, so an attribute of a narrower type that fits is the likelier one.
        guess = min(fitting, key=lambda own: entity.attributes[own].type == "text", default=IGNORE)
        waiting = [own for own in waiting if own != guess]
        guesses[labels[index]] = guess, texts[0]
    if all(guess == IGNORE for guess, _ in guesses.values()):
        return None
    return Proposal(
        "entity",
        {"domain": domain.name, "labels": " ".join(guesses), "entity": name},
        f"The cards on {site} have no labels. Are these the attributes of {name} that they show?",
        {"name": name} | {COLUMN + label: guess for label, (guess, _) in guesses.items()},
        0.5,
        [
            Message("growth.column_holds", label=label_term(label), text=text[:40])
            for label, (_, text) in guesses.items()
        ],
        [" | ".join(row) for row in table.rows[:SHOWN_ROWS]],
        cards.url,
    )


def _open_columns(cards: CardSet) -> Sequence[int]:
    """The columns without a label or an attribute. One that says the same on every card is a button."""
    return [
        index
        for index, column in enumerate(cards.match.columns)
        if not column.label and not column.attribute and len(sample(cards.table.rows, index)) > 1
    ]
