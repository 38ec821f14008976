"""Scores that keep their named terms, so that `--explain` can print them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Score:
    terms: Mapping[str, float] = field(default_factory=dict)
    """The points that each sign gave. Signs that gave none are left out."""

    @property
    def total(self) -> float:
        return round(sum(self.terms.values()), 6)  # so that the order of the terms cannot tip a threshold


class Finding(NamedTuple):
    """One line of an explanation: an answer to a question, and the score or the rule behind it."""

    question: str
    answer: str
    is_chosen: bool
    score: Score | None = None
    rule: str = ""


def weigh(weights: Mapping[str, float], **signs: float) -> Score:
    """Multiply each sign, a truth or a strength, by the weight of its name."""
    return Score({name: points for name, sign in signs.items() if (points := weights[name] * sign)})
