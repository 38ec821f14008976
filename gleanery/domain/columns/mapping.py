"""Mapping a column to one of the attributes that are known by example, or to none."""

from dataclasses import dataclass

from gleanery.domain.columns.similarity import ColumnSample, KnownColumns, Similarity
from gleanery.messages import Message

# These two and the weights in `score` are round numbers from a broad plateau of F1 on shops' specification tables.
LEAD_WEIGHT = 0.5
MIN_POINTS = 0.42
NOTABLE = 0.3
"""A likeness worth naming as evidence."""


@dataclass(frozen=True)
class ColumnMapping:
    attribute: str | None
    """None where nothing fits."""
    confidence: float
    """In the likeliest attribute, even if that is not given: one half is the line."""
    evidence: str


def score(likeness: Similarity) -> float:
    """A column's score, a little over 1 if seen before. The label weighs more when the values tell less."""
    label = (0.2 * likeness.label + 0.25 * likeness.vocabulary) * (1.3 - 0.3 * likeness.variety)
    values = (0.45 * likeness.words + 0.2 * likeness.numbers) * (0.5 + 0.5 * likeness.variety)
    return label + values + 0.25 * likeness.spread - 0.25 * likeness.clash


def map_column(known: KnownColumns, column: ColumnSample) -> ColumnMapping:
    """The best attribute, if it scores high enough. A clear lead over the runner-up lowers the bar."""
    ranked = sorted(known.compare(column), key=score, reverse=True)
    if not ranked:
        return ColumnMapping(None, 0, "the domain has no attributes")
    best = ranked[0]
    points = score(best) + LEAD_WEIGHT * (score(best) - max([0, *map(score, ranked[1:2])]))
    confidence = round(1 - 0.5 ** (max(points, 0) / MIN_POINTS) ** 2, 2)
    if points < MIN_POINTS:
        return ColumnMapping(None, confidence, f"nothing fits; the nearest is {best.attribute}")
    return ColumnMapping(best.attribute, confidence, "; ".join(reasons(best)))


def reasons(likeness: Similarity) -> list[str]:
    measured = {
        "growth.same_label" if likeness.is_synonym else "growth.near_label": likeness.label,
        "growth.shared_words": likeness.words,
        "growth.like_numbers": likeness.numbers,
        "growth.like_spread": likeness.spread,
    }
    least = min(NOTABLE, max(measured.values()))
    notable = {key: float(strength) for key, strength in measured.items() if strength >= least}
    return [Message(key, known=likeness.nearest_label, strength=strength) for key, strength in notable.items()]
