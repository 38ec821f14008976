"""Converting a row's cells to typed values, with one plan per set of labels and each text parsed once."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import TypeAlias

from gleanery.domain.columns.matcher import TableMatch
from gleanery.domain.sighting import Fact, Rejected
from gleanery.domain.values import TEXTS_PER_COLUMN, value_reader
from gleanery.project.domain import Attribute, Domain
from gleanery.text.dates import with_year_first
from gleanery.text.missing import is_missing
from gleanery.text.normal import Unreadable

LEGEND = "legend"
"""The label of a value that a colour or an icon gives."""

CellReader: TypeAlias = Callable[[str], Fact | Rejected | None]


@dataclass(slots=True)
class RecordDraft:
    """The typed values that a row gives for a record that is not identified yet."""

    facts: dict[str, Fact] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    unmapped: list[tuple[str, str]] = field(default_factory=list)

    def add(self, name: str, read: Fact | Rejected | None) -> None:
        if isinstance(read, Fact):
            self.facts[name] = read
        elif read:
            self.rejected.append(read)


class RowPlan:
    """How to read the rows of a table that holds `entity`. `seen_at` is the clock for dates such as 昨天.

    `day_first` says, for the labels whose columns have shown it, whether 01/02/2024 is the first of February.
    """

    def __init__(
        self, domain: Domain, entity: str, match: TableMatch, seen_at: datetime, day_first: Mapping[str, bool]
    ) -> None:
        self.entity, self.match = entity, match
        self.has_clock = False
        self.labels = tuple(column.label for column in match.columns)
        self._readers: dict[str, list[tuple[int, str, CellReader]]] = defaultdict(list)
        self._unknown: list[tuple[int, str]] = []
        for index, column in enumerate(match.columns):
            if column.entity and column.attribute:
                attribute = domain.entities[column.entity].attributes[column.attribute]
                clock = seen_at if attribute.type in ("date", "datetime") else None
                self.has_clock |= clock is not None
                read = cell_reader(column.attribute, attribute, column.label, clock, day_first.get(column.label))
                self._readers[column.entity].append((index, column.attribute, read))
            elif not column.is_ignored:
                self._unknown.append((index, column_label(column.label, index)))
        self._own = self._readers.pop(entity, [])
        self.ancestor_columns = [index for readers in self._readers.values() for index, _, _ in readers]
        legend = domain.entities[entity].legend
        self._legend = legend and (legend, cell_reader(legend, domain.entities[entity].attributes[legend], LEGEND))

    def read(self, row: Sequence[str], legend_word: str = "") -> RecordDraft:
        draft = _read(self._own, row)
        if self._unknown:
            draft.unmapped = [(label, row[index]) for index, label in self._unknown if not is_missing(row[index])]
        if legend_word and self._legend:
            name, read = self._legend
            draft.add(name, read(legend_word))
        elif legend_word:
            draft.unmapped.append((LEGEND, legend_word))
        return draft

    def read_ancestors(self, row: Sequence[str]) -> dict[str, RecordDraft]:
        return {entity: _read(readers, row) for entity, readers in self._readers.items()}


def column_label(label: str, index: int) -> str:
    """A column's label, or its position if it has none, as a site file would name it."""
    return label or f"column {index + 1}"


@lru_cache(maxsize=512)
def cell_reader(
    name: str, attribute: Attribute, label: str, seen_at: datetime | None = None, is_day_first: bool | None = None
) -> CellReader:
    read_text = value_reader(attribute, label, seen_at)

    @lru_cache(TEXTS_PER_COLUMN)
    def read(text: str) -> Fact | Rejected | None:
        plain = text if is_day_first is None else with_year_first(text, is_day_first)
        value = read_text(plain) if text else None
        if isinstance(value, Unreadable):
            return Rejected(name, label, text, value.reason)
        return None if value is None else Fact(value, label, text)

    return read


def _read(readers: list[tuple[int, str, CellReader]], row: Sequence[str]) -> RecordDraft:
    draft = RecordDraft()
    for index, name, read in readers:
        if type(found := read(row[index])) is Fact:  # nearly every cell, so without a further call
            draft.facts[name] = found
        else:
            draft.add(name, found)
    return draft
