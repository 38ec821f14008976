"""Mapping columns to attributes that are known only by example."""


from gleanery.domain.columns.likeness import Likeness

MIN_SCORE = 0.4


def score(likeness: Likeness) -> float:
    return 0.3 * likeness.label + 0.3 * likeness.vocabulary + 0.25 * likeness.words + 0.15 * likeness.numbers
