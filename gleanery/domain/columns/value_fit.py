"""Testing whether a column's values fit an attribute's type and bounds."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache

from gleanery.domain.values import Reading, value_reader
from gleanery.project.domain import Attribute
from gleanery.text.dates import day_first_signs, with_year_first
from gleanery.text.measures import has_area_unit
from gleanery.text.missing import is_missing
from gleanery.text.money import find_prices
from gleanery.text.normal import Unreadable
from gleanery.text.numbers import find_quantities

SAMPLE_ROWS = 10
MIN_FIT = 0.6
"""Real columns hold a few odd cells, while a column of another type has next to none that fit."""
MAX_TELLING_LENGTH = 80
ANY_DAY = datetime(2024, 6, 15, tzinfo=UTC)
"""A clock for asking whether 昨天 is a date, where it does not matter which."""

FitTest = Callable[[Sequence[str]], bool | None]


def sample(rows: Sequence[Sequence[str]], column: int) -> tuple[str, ...]:
    """Distinct texts from rows spread over the table."""
    if len(rows) == 1:  # a detail table, as most are
        return tuple(filter(None, rows[0][column : column + 1]))
    chosen = rows[:: len(rows) // SAMPLE_ROWS + 1]
    return tuple(dict.fromkeys(row[column] for row in chosen if column < len(row) and row[column]))


def fits(attribute: Attribute, label: str, texts: Sequence[str]) -> bool | None:
    """Whether the texts read as the attribute, within its bounds. None if they are all missing."""
    return fit_test(attribute, label)(texts)


def fit_test(attribute: Attribute, label: str) -> FitTest:
    """`fits` for one column of many tables."""
    read = value_reader(attribute, label, ANY_DAY)

    def test(texts: Sequence[str]) -> bool | None:
        if attribute.type in ("date", "datetime"):  # 01/02/2024 is a date, whichever one
            texts = [text if day_first_signs(text) else with_year_first(text, True) for text in texts]
        valid = [_is_valid(attribute, value) for value in map(read, texts) if value is not None]
        return sum(valid) >= MIN_FIT * len(valid) if valid else None

    return test


def is_telling(attribute: Attribute, texts: Sequence[str], is_only_of_type: bool) -> bool:
    """Whether the texts could hardly be anything but this attribute, whatever their label."""
    shown = _shown(tuple(texts))
    misses = 0
    for text in shown:
        misses += len(text) > MAX_TELLING_LENGTH or not _tells(attribute, text, is_only_of_type)
        if len(shown) - misses < MIN_FIT * len(shown):
            return False
    return bool(shown and fits(attribute, "", texts))


@lru_cache(maxsize=16)  # a column without a label is held against every attribute in turn
def _shown(texts: tuple[str, ...]) -> list[str]:
    return [text for text in texts if not is_missing(text)]


def _tells(attribute: Attribute, text: str, is_only_of_type: bool) -> bool:
    if attribute.looks_like:
        return re.search(attribute.looks_like, text) is not None
    if is_only_of_type and attribute.type == "area":
        return any(map(has_area_unit, find_quantities(text)))
    if is_only_of_type and attribute.type == "money":
        return bool(find_prices(text))
    return attribute.type == "enum"


def _is_valid(attribute: Attribute, value: Reading) -> bool:
    if isinstance(value, (int, Decimal)):
        return (attribute.min is None or value >= attribute.min) and (attribute.max is None or value <= attribute.max)
    if isinstance(value, str) and attribute.pattern:
        return re.fullmatch(attribute.pattern, value) is not None
    return not isinstance(value, Unreadable)
