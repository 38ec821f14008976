"""Rejoining lists that a page splits to fit its width: frozen columns, and records side by side."""

import re
from collections.abc import Sequence
from itertools import islice

from gleanery.tables.found import FoundTable
from gleanery.tables.model import Anchor, WebTable

_FROZEN = re.compile(r"frozen|locked|pinned|fixed|view1", re.IGNORECASE)
# From a pane's table to the block that says that it is frozen.
_MAX_WRAPPERS = 4


def join_panes(found: Sequence[FoundTable]) -> list[FoundTable]:
    """Join frozen columns to their list. They are either a copy of some of its columns, or its first ones."""
    kept: list[FoundTable] = []
    for one in found:
        if not kept or not _are_panes(kept[-1], one):
            kept.append(one)
        elif _is_copy(kept[-1].table, one.table):
            kept[-1] = one
        elif _is_copy(one.table, kept[-1].table):
            kept[-1].end = one.end
        elif _is_frozen(kept[-1].table) and not _is_frozen(one.table):
            _widen(kept[-1].table, one.table)
            kept[-1].end = one.end
        else:
            kept.append(one)
    return kept


def unfold(found: FoundTable) -> None:
    """Split rows that hold several records side by side, as the repeated labels show."""
    table = found.table
    labels = table.labels or []
    if table.kind != "list" or len(labels) < 4 or not all(labels) or labels[0] not in labels[2:]:
        return
    size = labels.index(labels[0], 2)
    if labels != labels[:size] * (len(labels) // size) or len(set(labels)) < size:
        return
    parts = {
        (n, at // size): row[at : at + size] for n, row in enumerate(table.rows) for at in range(0, len(row), size)
    }
    numbers = {place: number for number, place in enumerate(place for place, part in parts.items() if any(part))}
    table.labels, table.rows = labels[:size], [parts[place] for place in numbers]
    table.anchors = [
        Anchor(numbers[row, column // size], column % size, element)
        for row, column, element in table.anchors
        if (row, column // size) in numbers
    ]
    table.sections = [table.sections[row] for row, _ in numbers] if table.sections else []
    found.row_starts, found.row_nodes = [], []


def _are_panes(left: FoundTable, right: FoundTable) -> bool:
    one, other = left.table, right.table
    return (
        left.end == right.start
        and one.kind == other.kind == "list"
        and bool(one.labels and other.labels)
        and len(one.rows) == len(other.rows) > 0
        and (_is_frozen(one) or _is_frozen(other))
    )


def _is_frozen(table: WebTable) -> bool:
    around = () if table.element is None else islice(table.element.iterancestors(), _MAX_WRAPPERS)
    return any(_FROZEN.search(holder.get("class", "")) for holder in around)


def _is_copy(part: WebTable, whole: WebTable) -> bool:
    def columns(table: WebTable) -> set[tuple[str, ...]]:
        return set(zip(table.labels or (), *table.rows, strict=False))

    return columns(part) <= columns(whole)


def _widen(table: WebTable, more: WebTable) -> None:
    labels = table.labels or []
    table.anchors += [Anchor(row, len(labels) + column, element) for row, column, element in more.anchors]
    table.rows = [row + rest for row, rest in zip(table.rows, more.rows, strict=True)]
    table.labels = labels + (more.labels or [])
