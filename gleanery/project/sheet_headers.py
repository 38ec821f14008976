"""Finding the header of a user's sheet, in one row or several, and the column that each label means."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, islice, zip_longest
from typing import NamedTuple

from gleanery.documents.layout import MAX_HEADER_ROWS, is_figure, is_pair
from gleanery.errors import InputError
from gleanery.text.normal import collapse, fold, label_key

HEADER_ROWS = 30
"""The header is looked for among this many filled rows."""

_REMARK = re.compile(r"[(\[【].*|/.{1,4}$")
_UNIT = re.compile(r"[(（\[].{1,8}[)）\]]|万?(?:元|㎡|平方米)(?:/(?:㎡|平方米))?|%")
_DASHES = ("-", "—", "/")
_LONGEST_LABEL = 80


class RawRow(NamedTuple):
    number: int
    cells: list[str]
    """A cell that is merged downwards is repeated in each of its rows."""
    own: list[str]
    """The filled cells that begin in this row."""
    is_banner: bool = False
    """Whether it is one cell, merged across columns."""


class Header(NamedTuple):
    known: frozenset[str]
    """The expected columns that it names."""
    agreeing: int
    """Rows below with as many cells."""
    rows: Sequence[RawRow]
    labels: list[str]


class Aliases:
    """The headers that are accepted for each expected column."""

    def __init__(self, columns: Mapping[str, Iterable[str]]) -> None:
        self._ranked = {label_key(name): (0, name) for name in columns}
        for name, others in columns.items():
            for rank, other in enumerate(others, 1):
                self._ranked.setdefault(label_key(other), (rank, name))
        self._ranked.pop("", None)

    def look_up(self, label: str) -> tuple[int, str] | None:
        """The label's rank among its column's headers, and that column."""
        if len(label) >= _LONGEST_LABEL:
            return None
        return self._ranked.get(label_key(label)) or self._ranked.get(label_key(_REMARK.sub("", fold(collapse(label)))))

    def named_by(self, labels: Iterable[str]) -> frozenset[str]:
        return frozenset(found[1] for label in labels if (found := self.look_up(label)))

    def column_names(self, labels: Sequence[str]) -> list[str]:
        """Where two labels mean one column, the earlier in its list takes it and the other keeps its own name."""
        names = [collapse(label) or f"column {index}" for index, label in enumerate(labels, 1)]
        found = [(hit, index) for index, label in enumerate(labels) if (hit := self.look_up(label))]
        taken = set()
        for (_, name), index in sorted(found, key=lambda pair: (pair[0][0], len(names[pair[1]]))):
            if name not in taken:
                taken.add(name)
                names[index] = name
        return names


def find_header(rows: Iterable[RawRow], aliases: Aliases) -> Header | None:
    """The first header that names the most expected columns, or else the first about as wide as the table."""
    top: list[RawRow] = []
    with suppress(InputError):  # a wrong delimiter can leave a quote open; with the right one it is reported later
        top.extend(islice(rows, HEADER_ROWS))
    widths = [len(set(row.cells) - {""}) for row in top]
    usual = sorted(widths)[len(widths) // 2] if widths else 0
    headers = []
    for index, row in enumerate(top):
        labels, end = row.cells, index + 1
        while end < min(len(top), index + MAX_HEADER_ROWS) and _continues_header(labels, top[end : end + 2], aliases):
            labels, end = _joined_labels(labels, top[end].cells, aliases), end + 1
        known = aliases.named_by(labels)
        if len(set(labels) - {""}) > usual / 2 or len(known) > 1:
            agreeing = sum(len(below.cells) == len(row.cells) > 1 for below in top[index:])
            headers.append(Header(known, agreeing, top[index:end], labels))
    return max(headers, key=lambda header: len(header.known), default=None)


def _continues_header(labels: Sequence[str], rows: Sequence[RawRow], aliases: Aliases) -> bool:
    """Whether the first of `rows` subdivides the labels above it or gives their units, and so is no record."""
    row = rows[0]
    upper, lower, record = (
        {column for column, text in enumerate(texts) if text} for texts in (labels, row.cells, rows[-1].cells)
    )
    if len(upper) < 2 or any(map(is_figure, [*labels, *row.own])) or any(map(is_pair, labels)):
        return False
    if all(text in _DASHES or _UNIT.fullmatch(text) for text in row.own):
        return True
    if not lower - upper and len(set(labels) - {""}) == len(upper):
        return False  # no label above stands for several columns
    is_merged_down = any(above == below != "" for above, below in zip(labels, row.cells, strict=False))
    # Saved as CSV, a cell that was merged downwards leaves a gap, in a column that records fill.
    has_gaps = bool((upper - lower) & record)
    added = aliases.named_by(_joined_labels(labels, row.cells, aliases)) - aliases.named_by(labels)
    if aliases.named_by(row.cells) >= added and not (is_merged_down or has_gaps):
        return bool(added) and len(set(row.own)) < len(row.own)  # it is a header by itself, unless its labels repeat
    is_wordy = not any(character.isdecimal() for text in row.own for character in text)
    return is_merged_down or bool(added) or (is_wordy and len(row.own) > 1 and any(map(is_figure, rows[-1].own)))


def _joined_labels(upper: Sequence[str], lower: Sequence[str], aliases: Aliases) -> list[str]:
    """A lower label stands alone, unless it is a unit, repeats, or names a column only with the one above it."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    above_each = [above for above, _ in pairs]
    groups: Iterable[str] = accumulate(above_each, lambda left, above: above or left)
    labels = []
    for (above, below), group in zip(pairs, groups, strict=True):
        both = f"{group} {below}".strip()
        if below in ("", above, *_DASHES):
            labels.append(above)
        elif _UNIT.fullmatch(below):
            labels.append(f"{group}({below.strip('(（[)）]')})")
        elif lower.count(below) > 1 or aliases.look_up(both):
            labels.append(both)
        else:
            labels.append(below)
    return labels
