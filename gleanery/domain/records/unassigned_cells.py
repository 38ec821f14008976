"""Cells that became no record. They are kept, so that nothing extracted is dropped."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gleanery.domain.records.drafts import LEGEND, column_label
from gleanery.domain.records.pages import TablePage
from gleanery.domain.records.placed_table import PlacedTable
from gleanery.domain.records.registry import id_of
from gleanery.text.credentials import masked, masked_value


class UnassignedCell(NamedTuple):
    """A cell of a table that no entity fits, or of a row without a key."""

    snapshot: str
    url: str
    table_no: int
    table_name: str | None
    parent_entity: str | None
    parent_id: str | None
    row_no: int
    label: str
    text: str


def unassigned_cells_of(page: TablePage, tables: Sequence[PlacedTable]) -> Iterator[UnassignedCell]:
    for table_no, placed in enumerate(tables):
        if placed.is_waiting:  # it repeats another page
            continue
        table = placed.table
        for row_no in (index for index, record in enumerate(placed.records) if record is None):
            row, scope = table.rows[row_no], placed.scopes[row_no]
            place = (page.snapshot, masked(page.url), table_no, table.name, scope.entity, id_of(scope.subject), row_no)
            cells = [
                (column_label(label, index), row[index]) for index, label in enumerate(table.labels or [""] * len(row))
            ]
            cells += [(LEGEND, word) for word in table.legend_words[row_no : row_no + 1]]
            yield from (UnassignedCell(*place, label, masked_value(text)) for label, text in cells if text)
