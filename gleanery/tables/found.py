"""Intermediate results of table detection: tables and pairs, with their positions in the outline."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from gleanery.tables.model import WebTable
from gleanery.tables.outline import Node, Outline


@dataclass(slots=True, eq=False)
class FoundTable:
    """A table that spans the runs `start:end`."""

    table: WebTable
    start: int
    end: int
    row_starts: list[int] = field(default_factory=list)
    row_nodes: list[Node] = field(default_factory=list)
    """For a list whose records are elements."""
    is_scattered: bool = False
    """Only its `row_nodes` belong to it: other things may stand between cards."""
    holder: "FoundTable | None" = None
    """The list in one of whose records this table lies."""

    def spans(self) -> list[tuple[int, int]]:
        return [(node.start, node.end) for node in self.row_nodes] if self.is_scattered else [(self.start, self.end)]

    def row_at(self, run: int) -> int:
        return max(0, bisect_right(self.row_starts, run) - 1)


@dataclass(slots=True)
class Pair:
    """A label and its value, which span the runs `start:end`. Pairs of one line may share a run."""

    label: str
    value: str
    start: int
    end: int
    node: Node
    """The cell or block that holds the value."""
    pattern: str
    lead: str = ""
    """Text of the first run that comes before the label and belongs to no pair."""
    table: Node | None = None
    """The table in whose cells the pair is set."""


def pattern_of(*nodes: Node | None) -> str:
    return " > ".join(node.step for node in nodes if node is not None)


def coverage(tables: Iterable[FoundTable], outline: Outline) -> bytearray:
    """For each run, whether one of the tables spans it."""
    covered = bytearray(len(outline.texts))
    for found in tables:
        for start, end in found.spans():
            covered[start:end] = b"\1" * (end - start)
    return covered


def adopt(holder: FoundTable, by_start: Mapping[int, FoundTable]) -> None:
    """Make the tables that lie among a list's records its nested sets."""
    for run in range(holder.row_starts[0], holder.end) if holder.row_starts else ():
        if (other := by_start.get(run)) and other.holder is None:
            other.holder = holder
