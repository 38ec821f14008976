"""A list's column that a person has pointed at: finding it by one of its cells, and reading it on other pages."""

import re
from collections.abc import Collection, Sequence

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.examples import TaughtColumn
from gleanery.tables.model import WebTable
from gleanery.templates.mentions import comparable
from gleanery.text.normal import label_key

_UNIT = re.compile(r"[(（].*[)）]$")


def plain_label(label: str) -> str:
    """A label as it is compared, without its unit."""
    return label_key(_UNIT.sub("", label))


def column_showing(tables: Sequence[WebTable], value: str) -> TaughtColumn | None:
    """None if no list has such a cell, or if the page's own record has it too."""
    wanted, found = comparable(value), set()
    for table in tables:
        places = {place for row in table.rows for place, cell in enumerate(row) if comparable(cell) == wanted}
        if places and table.kind == "detail":
            return None
        if table.kind == "list":
            found |= {TaughtColumn(table.pattern, tuple(_labels(table)), place) for place in places}
    if len(found) > 1:
        raise InputError("value", Message("lessons.several_columns", text=value[:80]))
    return next(iter(found), None)


def write_column(table: WebTable, name: str, column: TaughtColumn, known_labels: Collection[str]) -> None:
    """Copy the column over those that the list labels as the attribute, or else into a new one."""
    labels = _labels(table)
    if table.kind != "list" or (source := _place_in(labels, table.pattern, column)) is None:
        return
    unit = _UNIT.search(labels[source])
    targets = [place for place, label in enumerate(labels) if plain_label(label) in known_labels] or [len(labels)]
    for place in targets:
        labels[place : place + 1] = [name + (unit[0] if unit else "")]
    for row in table.rows:
        row.extend([""] * (len(labels) - len(row)))
        for place in targets:
            row[place] = row[source]
    table.classes += [""] * (len(labels) - len(table.classes) if table.classes else 0)
    table.labels = labels
    table.taught.append(labels[targets[0]])


def _labels(table: WebTable) -> list[str]:
    return list(table.labels or [""] * max(map(len, table.rows), default=0))


def _place_in(labels: list[str], pattern: str, column: TaughtColumn) -> int | None:
    """By its label in a list with mostly the same labels. Without one, by its position in the same markup."""
    label = column.labels[column.place]
    if tuple(labels[: len(column.labels)]) == column.labels and (label or pattern == column.pattern):
        return column.place
    is_alike = 2 * len({*labels} & {*column.labels}) > len({*labels, *column.labels})
    return labels.index(label) if label and label in labels and is_alike else None
