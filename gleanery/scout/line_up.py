"""Lining a service's rows up with the table that its page shows, to learn which key fills which column."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from gleanery.readers.tables.json_tables import tables_in
from gleanery.readers.tables.json_words import as_date
from gleanery.tables.model import WebTable

FACTORS = tuple(map(Decimal, ("1", "0.0001", "10000", "0.01", "100")))  # 万 and fen, both ways
MAX_CODE_LENGTH = 32

_NUMBER = re.compile(r"[¥￥$]?(-?\d[\d,]{0,20}(?:\.\d{1,10})?)(\D{0,8})")
_DAY = re.compile(r"\d{4}\D\d{1,2}\D\d{1,2}")
_BLANK = re.compile(r"[-—/]*|暂?无|null|undefined")


class Conversion(NamedTuple):
    """What a page does to a key's value before it shows it."""

    factor: Decimal = FACTORS[0]
    suffix: str = ""
    date: Literal["s", "ms"] | None = None


@dataclass
class Column:
    label: str
    keys: dict[str, Conversion] = field(default_factory=dict)
    """The keys whose values it shows, as far as these rows can tell."""
    codes: dict[str, dict[str, str]] = field(default_factory=dict)
    """If there are none: the keys that it could be a word for, each with the words of its codes."""

    @property
    def candidates(self) -> list[str]:
        return [*self.keys, *self.codes]

    @property
    def is_sure(self) -> bool:
        return len(self.keys) == 1


@dataclass(frozen=True)
class LineUp:
    pairs: dict[int, int]
    """For each shown row that the service's rows hold, its place among them."""
    columns: list[Column]

    @property
    def strength(self) -> int:
        return len(self.pairs) * sum(bool(column.keys) for column in self.columns)


def keys_in(value: object) -> set[str]:
    """The keys that have a value somewhere in a JSON answer's tables."""
    pairs = (zip(table.labels or (), row, strict=True) for table in tables_in(value) for row in table.rows)
    return {key for row in pairs for key, text in row if text}


def line_up(shown: WebTable, sent: WebTable, timezone: str = "UTC") -> LineUp | None:
    """None unless `sent`, whose labels are a service's keys, holds the rows of `shown`. Their order may differ."""
    found = (_with_columns(shown, sent, pairs, timezone) for pairs in _pairings(shown, sent))
    best = max(found, key=lambda one: one.strength, default=None)
    needed = min(2, len(shown.labels or ()) - bool(shown.legend_words))
    return best if best and sum(bool(column.keys) for column in best.columns) >= max(needed, 1) else None


def _pairings(shown: WebTable, sent: WebTable) -> Iterator[dict[int, int]]:
    """Rows paired by their order, and by each column whose values tell the rows apart."""
    size = min(len(shown.rows), len(sent.rows))
    if size == 0:
        return
    seen = [{row: row for row in range(size)}]
    yield seen[0]
    for values in zip(*sent.rows, strict=True):
        counts = Counter(values)
        places = {value: row for row, value in enumerate(values) if value and counts[value] == 1}
        for cells in zip(*shown.rows, strict=False):
            pairs = {row: places[cell] for row, cell in enumerate(cells) if cell in places}
            if len(set(pairs.values())) == len(pairs) >= 0.8 * size and pairs not in seen:
                seen.append(pairs)
                yield pairs


def _with_columns(shown: WebTable, sent: WebTable, pairs: dict[int, int], timezone: str) -> LineUp:
    values = {key: [sent.rows[row][place] for row in pairs.values()] for place, key in enumerate(sent.labels or ())}
    cells = [[shown.rows[row][place] for row in pairs] for place in range(len(shown.labels or ()))]
    columns = [Column(label) for label in shown.labels or ()]
    for column, texts in zip(columns, cells, strict=True):
        column.keys = {key: how for key in values if (how := _conversion(texts, values[key], timezone))}
        exact = {key: how for key, how in column.keys.items() if how.factor == 1}
        column.keys = exact or column.keys
    taken = {key for column in columns if column.is_sure for key in column.keys}
    for column, texts in zip(columns, cells, strict=True):
        if not column.keys:
            column.codes = _codes(texts, values, taken)
    return LineUp(pairs, columns)


def _codes(cells: Sequence[str], values: dict[str, list[str]], taken: Collection[str]) -> dict[str, dict[str, str]]:
    """The keys of which each value always comes with the same text. For an empty column, the empty keys."""
    found = {}
    is_blank = all(map(_BLANK.fullmatch, cells))
    for key, codes in values.items():
        words = dict(zip(codes, cells, strict=True))
        is_steady = all(words[code] == cell for code, cell in zip(codes, cells, strict=True))
        if key not in taken and is_steady and any(codes) != is_blank and max(map(len, codes)) <= MAX_CODE_LENGTH:
            found[key] = {code: word for code, word in words.items() if word and code and word != code}
    return found


def _conversion(cells: Sequence[str], values: Sequence[str], timezone: str) -> Conversion | None:
    pairs = [(cell, value) for cell, value in zip(cells, values, strict=True) if not _is_missing(cell, value)]
    if not pairs or not all(cell and value for cell, value in pairs):
        return None
    if all(_is_same_text(cell, value) for cell, value in pairs):
        return Conversion()
    suffix = pairs[0][0].removeprefix(pairs[0][1])
    if re.fullmatch(r"\D{1,8}", suffix) and all(cell == value + suffix for cell, value in pairs):
        return Conversion(suffix=suffix.strip())
    units: tuple[Literal["s", "ms"], ...] = ("s", "ms")
    for unit in units:
        if all(value.isdecimal() and _is_same_day(cell, as_date(value, unit, timezone)) for cell, value in pairs):
            return Conversion(date=unit)
    return _number_conversion(pairs)


def _is_missing(cell: str, value: str) -> bool:
    return value in ("", "0") and bool(_BLANK.fullmatch(cell))


def _is_same_text(cell: str, value: str) -> bool:
    cut = cell.rstrip(".…")
    is_shortened = cut != cell and len(cut) > 3 and value.startswith(cut)
    return cell.replace(" ", "") == value.replace(" ", "") or is_shortened or _is_same_day(cell, value)


def _is_same_day(cell: str, value: str) -> bool:
    shown, sent = _DAY.match(cell), _DAY.match(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", value))
    return bool(shown and sent and _numbers(shown[0]) == _numbers(sent[0]))


def _numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _number_conversion(pairs: Sequence[tuple[str, str]]) -> Conversion | None:
    """Numbers that are grouped, rounded, scaled or followed by a unit."""
    numbers, suffixes = [], set()
    for cell, value in pairs:
        shown, sent = _NUMBER.fullmatch(cell), _NUMBER.fullmatch(value)
        if not shown or not sent or sent[2]:
            return None
        numbers.append((Decimal(shown[1].replace(",", "")), Decimal(sent[1].replace(",", ""))))
        suffixes.add(shown[2].strip())
    for factor in FACTORS if len(suffixes) == 1 and any(shown for shown, _ in numbers) else ():
        is_telling = factor == 1 or any(len(shown.as_tuple().digits) > 1 for shown, _ in numbers)
        if is_telling and all(2 * abs(shown - sent * factor) <= _last_place(shown) for shown, sent in numbers):
            return Conversion(factor, suffixes.pop())
    return None


def _last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))
