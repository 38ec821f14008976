"""The tables found on a page: rows of values, and sets of rows nested in other rows."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from gleanery.page.parse import Element

TableKind = Literal["list", "detail", "grid"]


class Anchor(NamedTuple):
    """Something clickable (`a`, `onclick`, a button) in one cell of a table."""

    row: int
    column: int
    element: Element


@dataclass(slots=True)
class WebTable:
    """One relation on a page. A detail table has one row, and a grid has one per cell."""

    kind: TableKind
    name: str | None
    labels: list[str] | None
    """None for cards that show no labels. Labels may repeat, and one may be empty."""
    rows: list[list[str]]
    pattern: str = ""
    """The markup that encodes the records, such as `table.list > tr > td`."""
    legend_words: list[str] = field(default_factory=list)
    """For each row, what the page's legend calls its colour or icon; empty without a legend."""
    parent: int | None = None
    """For a set nested in another table's records: that table's index on the page."""
    parent_rows: list[int] = field(default_factory=list)
    """For each row of a nested set, the parent's row that holds it."""
    sections: list[str] = field(default_factory=list)
    """For each label of a detail table, or each row of a list, the title of its section; empty without sections."""
    notes: list[str] = field(default_factory=list)
    """Lines next to a list that state its units or its day."""
    classes: list[str] = field(default_factory=list)
    """For each column of cards that lack labels, its class names with spaces between them."""
    taught: list[str] = field(default_factory=list)
    """The labels of the columns that a person has taught or pinned, whose values outrank all others."""
    row_links: list[list[str]] = field(default_factory=list)
    """For each row, the addresses that the crawl followed from it. Record assembly fills this in."""
    places: list[list[str]] = field(default_factory=list)
    """In a file's table, where each cell is, as `documents.grid.Place.to_stored`; empty on a page."""
    doubts: list[str] = field(default_factory=list)
    """Each cell of a picture that was left empty, with its place and the reason. Not stored."""
    anchors: list[Anchor] = field(default_factory=list, compare=False, repr=False)
    element: Element | None = field(default=None, compare=False, repr=False)

    def to_stored(self) -> dict[str, Any]:
        """The table as JSON, without references to the page's tree."""
        return (
            {name: getattr(self, name) for name in _STORED}
            | ({"taught": self.taught} if self.taught else {})
            | ({"places": self.places} if self.places else {})
        )

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)


_STORED = (
    "kind",
    "name",
    "labels",
    "rows",
    "pattern",
    "legend_words",
    "parent",
    "parent_rows",
    "sections",
    "notes",
    "classes",
)
