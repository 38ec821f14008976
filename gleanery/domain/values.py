"""From a cell's text to its attribute's value, and from a value to the form in which it is compared."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias, TypeVar

from gleanery.domain.sighting import Value
from gleanery.messages import Message
from gleanery.project.domain import Attribute
from gleanery.project.terms import type_term, unit_term, value_term
from gleanery.text.dates import parse_span
from gleanery.text.glyph_codes import PRIVATE_IN_NUMBER, UNREAD_GLYPH, UNREAD_REASON
from gleanery.text.measures import has_area_unit, parse_area, parse_floor
from gleanery.text.missing import is_missing
from gleanery.text.money import find_prices, parse_money
from gleanery.text.normal import Unreadable, collapse, fold_key, label_key
from gleanery.text.numbers import MAX_TEXT_LENGTH, label_scale, parse_quantity
from gleanery.text.words import read_word, read_yes_no

Reading: TypeAlias = Value | Unreadable | None
End = TypeVar("End")

TEXTS_PER_COLUMN = 4096
"""A tower repeats a few hundred areas and floors, so this many remembered texts answer nearly every cell."""

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code).isalnum() or chr(code) in "－＃"}
_UNIT_ALONE = re.compile(r"[万亿]?(?:元|平方?米|㎡|m[2²]|套|户|层|年|%|¥|￥)(?:/\S{1,3})?", re.IGNORECASE)
_NO_DATE = re.compile(r"(?:0000|0001|1900|1753)\D0?[01]\D0?[01](?!\d)")  # what databases store for "not set"
_PLAIN_AMOUNT = re.compile(
    r"([¥￥]?)([1-9][0-9]{0,2}(?:[0-9]{0,6}|(?:,[0-9]{3}){1,2})(?:\.[0-9]{1,6})?)(\D{0,9}(?:[mM]2)?)"
)
_ROUND_FACTORS = (Decimal(1), Decimal(10_000))
_TIMES = ("date", "datetime")
_NOT_WHOLE = Message("values.not_whole")
_IS_RANGE = Message("values.is_range")


def read_value(attribute: Attribute, text: str, label: str = "", seen_at: datetime | None = None) -> Reading:
    """A typed value, None for a missing one, or the reason why the text cannot be read.

    `label` may give the unit. `seen_at`, in the site's zone, is the clock for dates such as 昨天.
    """
    return value_reader(attribute, label, seen_at)(text)


def value_reader(attribute: Attribute, label: str = "", seen_at: datetime | None = None) -> Callable[[str], Reading]:
    """`read_value` for one column."""
    if attribute.type in _TIMES:
        return lambda text: _read(attribute, text, label, seen_at)
    return _remembering_reader(attribute, label)


def value_key(attribute: Attribute, value: Value) -> str:
    """The same text for values that are the same thing."""
    match value:
        case str():
            return _without_ending(fold_key(value), attribute.optional_endings)
        case Decimal():
            return f"{value.normalize():f}"
        case datetime():
            return value.astimezone(UTC).isoformat()
    return str(value)


def common_spellings(attribute: Attribute, counts: Mapping[str, int]) -> dict[str, str]:
    """For each text, the spelling to publish: the fullest, then the commonest, of those that mean the same.

    A short form joins a full one only if there is no doubt: beside 长沙市 and 长沙县, 长沙 stays as it is.
    """
    groups: dict[str, list[str]] = defaultdict(list)
    for text in counts:
        groups[value_key(attribute, text)].append(text)
    spellings: dict[str, str] = {}
    for key, texts in groups.items():
        by_ending: dict[str, list[str]] = defaultdict(list)
        for text in texts:
            by_ending[fold_key(text).removeprefix(key)].append(text)
        # Endings of one character tell places apart (区, 县); longer ones are ways to write one legal form.
        is_doubtful = sum(len(ending) == 1 for ending in by_ending) > 1
        for same in by_ending.values() if is_doubtful else [texts]:
            best = min(same, key=lambda text: (fold_key(text) == key, -counts[text], text))
            spellings |= dict.fromkeys(same, best)
    return spellings


def _without_ending(key: str, endings: tuple[str, ...]) -> str:
    for pattern in _ending_patterns(endings):
        if len(stem := pattern.sub("", key)) >= 2 and stem != key:
            return stem
    return key


@lru_cache(maxsize=256)
def _ending_patterns(endings: tuple[str, ...]) -> list[re.Pattern[str]]:
    keys = sorted(filter(None, map(label_key, endings)), key=len, reverse=True)
    return [re.compile(rf"[.,]*{'[.,]*'.join(key)}\.?$") for key in keys]


@lru_cache(maxsize=256)
def _remembering_reader(attribute: Attribute, label: str) -> Callable[[str], Reading]:
    @lru_cache(TEXTS_PER_COLUMN)
    def read(text: str) -> Reading:
        return _read(attribute, text, label, None)

    def read_amount(text: str) -> Reading:
        """Prices seldom repeat, but the words around them do: `1` among those words gives their factor."""
        if match := _PLAIN_AMOUNT.fullmatch(text):
            factor = read(f"{match[1]}1{match[3]}")
            if isinstance(factor, Decimal) and factor in _ROUND_FACTORS:
                return Decimal(match[2].replace(",", "")) * factor
        return read(text)

    return read_amount if attribute.type in ("area", "money", "decimal") else read


def _read(attribute: Attribute, text: str, label: str, seen_at: datetime | None) -> Reading:
    text = collapse(text)
    if UNREAD_GLYPH in text or (attribute.type != "text" and PRIVATE_IN_NUMBER.search(text)):
        return Unreadable(text, UNREAD_REASON)
    if attribute.values or attribute.type == "boolean":
        return _read_choice(attribute, text, label)
    if is_missing(text):
        return None
    if attribute.type == "text":
        return text
    if attribute.type == "identifier":
        return text.translate(_NARROW)
    if len(text) > MAX_TEXT_LENGTH:
        return Unreadable(text, Message("values.too_long", type=type_term(attribute.type)))
    if (unit := _UNIT_ALONE.search(text)) and is_missing(text[: unit.start()] + text[unit.end() :]):
        return None
    return _read_time(attribute, text, seen_at) if attribute.type in _TIMES else _read_number(attribute, text, label)


def _read_choice(attribute: Attribute, text: str, label: str) -> Reading:
    word = read_word(text, attribute.values, label, attribute.type == "text", attribute.qualifiers)
    if attribute.type == "boolean":
        answer = word == "true" if word else read_yes_no(text)
        if answer is not None:
            return answer
    elif word is not None:
        return word
    if is_missing(text):
        return None
    if attribute.type == "text":
        return text
    return Unreadable(text, _expected_words(attribute))


@lru_cache(maxsize=256)
def _expected_words(attribute: Attribute) -> Message:
    if attribute.type == "boolean":
        return Message("values.no_yes_or_no")
    return Message("values.no_choice", choices=[value_term(attribute, value) for value in attribute.values])


def _read_time(attribute: Attribute, text: str, seen_at: datetime | None) -> Reading:
    if _NO_DATE.match(text):
        return None
    span = parse_span(text, seen_at)
    if isinstance(span, Unreadable):
        return span
    at = _one_end(attribute, text, span[0], span[-1])
    return at.date() if isinstance(at, datetime) and attribute.type == "date" else at


def _read_number(attribute: Attribute, text: str, label: str) -> Reading:
    if attribute.type == "floor":
        return parse_floor(text)
    if attribute.type == "money":
        return _read_money(attribute, text, label)
    found = parse_area(text, label) if attribute.type == "area" else parse_quantity(text)
    if isinstance(found, Unreadable):
        return found
    number = _one_end(attribute, text, found.low, found.high)
    if isinstance(number, Unreadable) or attribute.type == "area":
        return number
    number *= 1 if found.is_scaled else label_scale(label)
    if attribute.type == "decimal":
        return number
    if number != number.to_integral_value() or (found.after and (has_area_unit(found) or find_prices(text))):
        return Unreadable(text, _NOT_WHOLE)
    return int(number)


def _read_money(attribute: Attribute, text: str, label: str) -> Reading:
    money = parse_money(text, label)
    if isinstance(money, Unreadable):
        return money
    if not money.amount and not money.high:
        return None
    if attribute.unit:
        currency, _, per = attribute.unit.partition("/")
        if money.currency not in (None, currency) or money.per not in (None, per):
            shown = "/".join(filter(None, (money.currency or currency, money.per)))
            return Unreadable(
                text, Message("values.other_unit", shown=unit_term(shown), unit=unit_term(attribute.unit))
            )
    return _one_end(attribute, text, money.amount, money.high)


def _one_end(attribute: Attribute, text: str, low: End, high: End | None) -> End | Unreadable:
    if high is None or high == low or attribute.range == "low":
        return low
    return high if attribute.range == "high" else Unreadable(text, _IS_RANGE)
