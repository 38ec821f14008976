"""Cells that hold a set of records as links, such as 1幢 2幢 3幢 in a project's row."""

from collections import Counter

from gleanery.page.links import link_text
from gleanery.readers.tables.link_words import LinkWords
from gleanery.tables.model import Anchor, WebTable


def with_linked_sets(tables: list[WebTable], words: LinkWords) -> list[WebTable]:
    """Each such column leaves its list, and follows the page's tables as a nested set."""
    nested = []
    for index, table in enumerate(tables):
        if table.kind == "list" and len(table.labels or ()) > 1 and (column := _set_column(table, words)) is not None:
            nested.append(_split_off(table, index, column))
    return [*tables, *nested]


def _set_column(table: WebTable, words: LinkWords) -> int | None:
    counts = Counter((anchor.row, anchor.column) for anchor in table.anchors)
    for column in sorted({column for (_, column), count in counts.items() if count > 1}):
        links = [anchor for anchor in table.anchors if anchor.column == column]
        named = {(anchor.row, link_text(anchor.element)) for anchor in links}
        rows = {row for row, _ in named}
        is_all_linked = all(number in rows for number, row in enumerate(table.rows) if row[column].strip("-—/无"))
        if len(named) > len(rows) and is_all_linked and all(words.record_named(text) for _, text in named):
            return column
    return None


def _split_off(table: WebTable, index: int, column: int) -> WebTable:
    labels = table.labels or []
    links = [anchor for anchor in table.anchors if anchor.column == column]
    nested = WebTable("list", None, [labels.pop(column)], [[link_text(link.element)] for link in links], "links")
    nested.parent, nested.parent_rows = index, [link.row for link in links]
    nested.anchors = [Anchor(number, 0, link.element) for number, link in enumerate(links)]
    table.rows = [row[:column] + row[column + 1 :] for row in table.rows]
    table.anchors = [Anchor(row, at - (at > column), element) for row, at, element in table.anchors if at != column]
    return nested
