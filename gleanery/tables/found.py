"""What the readers hand to one another: tables and pairs, with their places in the outline."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from gleanery.tables.model import WebTable
from gleanery.tables.outline import Node


@dataclass(slots=True, eq=False)
class Found:
    """A table that spans the runs `start:end`."""

    table: WebTable
    start: int
    end: int
    row_starts: list[int] = field(default_factory=list)
    row_nodes: list[Node] = field(default_factory=list)
    """For a list whose records are elements."""
    holder: "Found | None" = None
    """The list in one of whose records this table lies."""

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


def adopt(holder: Found, others: Sequence[Found]) -> None:
    """Make the tables that lie among a list's records its nested sets."""
    for other in others:
        if other.holder is None and holder.row_starts and holder.row_starts[0] <= other.start < holder.end:
            other.holder = holder
