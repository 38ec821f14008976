"""Joining tables that continue one another, or only wrap rows, so that their rows are read together."""

from collections.abc import Iterator, Sequence

from gleanery.tables.matrix import Row, rows_of
from gleanery.tables.outline import Node, Outline

# Elements from a row to the table that fills it: a cell, a scrolling block, a form.
_MAX_WRAPPERS = 6


def chains(outline: Outline) -> Iterator[list[Row]]:
    """The rows of each table. Adjacent tables of one width are joined, since a header may be a table of its own."""
    tables = [node for node in outline.nodes if node.tag in ("table", "tbody") and node.end > node.start]
    tables = [node for node in tables if node.tag == "table" or node.parent is None]
    outer: list[Node] = []
    chain: list[Row] = []
    for table, following in zip(tables, [*tables[1:], None], strict=False):
        if following is not None and following.index < table.after:
            outer.append(table)
        elif outline.is_free(table.start, table.end) and not _is_one_cell(table) and (rows := rows_of(table, outline)):
            if chain and (chain[-1].table.end != table.start or not _continues(chain, rows)):
                yield chain
                chain = []
            chain += rows
    if chain:
        yield chain
    for table in reversed(outer):
        if outline.taken.find(0, table.start, table.end) >= 0:
            yield _unwrapped(rows_of(table, outline), outline)


def _is_one_cell(table: Node) -> bool:
    """Whether a table only wraps one cell's text, as some pages do for every cell."""
    row = table.parent.parent if table.parent else None
    return table.end - table.start == 1 and row is not None and row.tag == "tr" and len(row.children) > 2


def _unwrapped(rows: Sequence[Row], outline: Outline) -> list[Row]:
    """A table that fills a row, and is as wide as the row above, holds more rows of the outer one."""
    opened: list[Row] = []
    for row in rows:
        inner: list[Row] = []
        node = row.node
        if len(row.cells) == 1 and opened and len(opened[-1].cells) > 2 and outline.is_free(node.start, node.end):
            nodes = outline.nodes[node.index : min(node.after, node.index + _MAX_WRAPPERS)]
            table = next((n for n in nodes if n.tag == "table" and (n.start, n.end) == (node.start, node.end)), None)
            inner = rows_of(table, outline) if table else []
        opened += inner if inner and len(inner[0].cells) == len(opened[-1].cells) else [row]
    return opened


def _continues(above: Sequence[Row], below: Sequence[Row]) -> bool:
    if len(below) > 1 and len(below[0].cells) == 1 and below[0].filled and len(above) == 1:
        return False  # a title comes before its header, so what is above it is something else
    upper = max((row.cells for row in above[-3:]), key=len)
    lower = max((row.cells for row in below[:3]), key=len)
    if 2 < len(upper) < len(lower) and len(above) == 1 and upper[-1].right == lower[-1].right:
        return True  # a header with a spanning cell
    return len(upper) == len(lower) or (len(upper) == len(lower) + 1 and not upper[-1].text)  # over a scroll bar
