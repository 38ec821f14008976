"""Cells whose digits are set in a web font that could not be read."""

from collections.abc import Sequence
from dataclasses import replace

from gleanery.messages import Message
from gleanery.omissions import report_omission
from gleanery.page.parse import Page
from gleanery.tables.model import WebTable
from gleanery.text.glyph_codes import UNREAD_GLYPH


def report_unread_cells(page: Page, tables: Sequence[WebTable]) -> None:
    """Report an omission for each font that cost these tables a value."""
    if page.font_faults and any(UNREAD_GLYPH in cell for table in tables for row in table.rows for cell in row):
        for fault in page.font_faults:
            report_omission(Message("reading.values_empty", cause=fault))


def with_unread_cells_empty(table: WebTable) -> WebTable:
    """For a table that is handed over as text. A crawl keeps the marks, and rejects those values with the reason."""
    return replace(table, rows=[["" if UNREAD_GLYPH in cell else cell for cell in row] for row in table.rows])
