"""Cells whose digits are set in a web font that could not be read."""

from collections.abc import Sequence
from dataclasses import replace

from gleanery.page.parse import Page
from gleanery.tables.model import WebTable
from gleanery.text.glyph_codes import UNREAD_GLYPH


def why_cells_are_unread(page: Page, tables: Sequence[WebTable]) -> list[str]:
    """A clause for each font that cost these tables a value."""
    if page.font_faults and any(UNREAD_GLYPH in cell for table in tables for row in table.rows for cell in row):
        return [f"some of its values are left empty, because {fault}" for fault in page.font_faults]
    return []


def with_unread_cells_empty(table: WebTable) -> WebTable:
    """For a table that is handed over as text. A crawl keeps the marks, and rejects those values with the reason."""
    return replace(table, rows=[["" if UNREAD_GLYPH in cell else cell for cell in row] for row in table.rows])
