"""A table's cells in their rows and columns. A span stays an interval, so a huge one costs nothing."""

import re
from dataclasses import dataclass

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.tables.outline import Node, Outline

# A spanning cell is repeated and a missing one is left blank, so a small page could otherwise grow without bound.
WIDE_COLUMNS = 256
MAX_WIDE_CELLS = 2_000_000
# The HTML standard's limits.
_MAX_COLSPAN, _MAX_ROWSPAN = 1_000, 65_534

_NUMBER = re.compile(r"\s*\+?0*(\d{1,9})")
_BOLD = frozenset({"b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"})


@dataclass(slots=True, eq=False)
class Cell:
    node: Node
    text: str
    left: int
    right: int
    height: int = 1


@dataclass(slots=True, eq=False)
class Row:
    node: Node
    own: list[Cell]
    cells: list[Cell]
    """Its own cells and those that reach down into it, from left to right."""
    table: Node
    trusts_th: bool = True
    """False in a table that sets its values in `th` too."""

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.own if cell.text]

    @property
    def layout(self) -> tuple[int, ...]:
        return tuple([cell.left for cell in self.own])

    @property
    def is_marked_as_header(self) -> bool:
        in_head = self.node.parent is not None and self.node.parent.tag == "thead"
        heads = (cell.node for cell in self.own if cell.text)
        return self.trusts_th and (
            in_head or all(node.tag == "th" or node.attributes.get("role") == "columnheader" for node in heads)
        )


def check_size(rows: int, columns: int) -> None:
    """Refuse a page with a table that is both very wide and very long."""
    if columns > WIDE_COLUMNS and rows * columns > MAX_WIDE_CELLS:
        raise GleaneryError(Message("reading.huge_table", columns=columns, limit=MAX_WIDE_CELLS))


def rows_of(table: Node, outline: Outline) -> list[Row]:
    rows = []
    reaching: list[tuple[Cell, int]] = []  # cells of earlier rows, each with the number of the first row below it
    for number, node in enumerate(nodes := _parts(table, ("tr",))):
        if reaching and _row_group(node) is not _row_group(nodes[number - 1]):
            reaching = []
        check_size(number, len(reaching))
        above = [cell for cell, below in reaching if below > number] if reaching else []
        own = _place(_parts(node, ("td", "th")), above, outline)
        cells = sorted(above + own, key=lambda cell: cell.left) if above else own
        tall = [(cell, number + cell.height) for cell in own if cell.height > 1]
        if tall or reaching:
            reaching = [entry for entry in reaching + tall if entry[1] > number + 1]
            reaching.sort(key=lambda entry: entry[0].left)
        if own:
            rows.append(Row(node, own, cells, table))
    if len(table.children) > 2 and rows and _row_group(rows[-1].node).tag == "tbody":
        rows = [row for row in rows if _row_group(row.node).tag != "tfoot"]  # written early, but shown last
    if len(rows) > 1 and rows[0].node.start == rows[0].node.end:
        _read_pictured_header(rows[0])
    full = [row for row in rows[:12] if len(row.own) > 1]
    if (
        len(full) > 2
        and all(row.is_marked_as_header for row in full)
        and not any(row.own[0].height > 1 for row in full)
    ):
        for row in rows:
            row.trusts_th = False
    return rows


def row_of_blocks(node: Node, outline: Outline) -> Row:
    """A block read as a row, with its children as the cells."""
    inner = node
    while len(inner.children) == 1 and (inner.children[0].start, inner.children[0].end) == (inner.start, inner.end):
        inner = inner.children[0]
    parts = [child for child in inner.children if child.end > child.start or not _is_spacer(child)]
    if sum(part.end - part.start for part in parts) < inner.end - inner.start:
        loose = set(range(inner.start, inner.end)).difference(*(range(part.start, part.end) for part in parts))
        if any(outline.texts[run] not in "|/·" for run in loose):
            parts = [inner]
    cells = [Cell(part, outline.text(part.start, part.end), at, at + 1) for at, part in enumerate(parts)]
    return Row(node, cells, cells, node.parent or node)


def look_of(cell: Cell, outline: Outline) -> tuple[object, ...]:
    """The styling that distinguishes a label's cell from a value's."""
    node = cell.node
    is_bold = "bold" in node.attributes.get("style", "")
    if node.end > node.start:
        inner: Node | None = outline.owners[node.start]
        while inner is not None and inner is not node and not is_bold:
            is_bold = inner.tag in _BOLD
            inner = inner.parent
    get = node.attributes.get
    return node.tag, get("class"), get("bgcolor"), get("background"), "background" in get("style", ""), is_bold


def _read_pictured_header(row: Row) -> None:
    """Take a header's labels from `alt` where they are pictures."""
    words = [next((image.get("alt", "").strip() for image in cell.node.element.iter("img")), "") for cell in row.own]
    if len(set(words) - {""}) > 2 and next(row.node.element.iter("a"), None) is None:
        for cell, word in zip(row.own, words, strict=True):
            cell.text = word


def _row_group(row: Node) -> Node:
    """The `thead`, `tbody` or `tfoot` at whose end a row's spans stop."""
    return next((node for node in row.lineage() if node.tag in ("thead", "tbody", "tfoot", "table")), row)


def _is_spacer(node: Node) -> bool:
    return (
        node.tag in ("br", "hr", "img", "i")
        or "clear" in f"{node.attributes.get('class')}{node.attributes.get('style')}"
    )


def _parts(node: Node, tags: tuple[str, ...]) -> list[Node]:
    """A table's rows or a row's cells, through the forms and fonts that old pages wrap them in."""
    parts, pending = [], node.children[::-1]
    while pending:
        child = pending.pop()
        if child.tag in tags:
            parts.append(child)
        elif child.tag not in ("table", "td", "th", "caption"):
            pending += child.children[::-1]
    return parts


def _place(nodes: list[Node], above: list[Cell], outline: Outline) -> list[Cell]:
    cells, left, passed = [], 0, 0
    for node in nodes:
        while passed < len(above) and above[passed].left <= left:
            left = max(left, above[passed].right)
            passed += 1
        columns = height = 1
        if "colspan" in (attributes := node.attributes) or "rowspan" in attributes:
            columns = min(_span(attributes.get("colspan")) or 1, _MAX_COLSPAN)
            height = min(_span(attributes.get("rowspan")) or _MAX_ROWSPAN, _MAX_ROWSPAN)  # 0 is the whole group
        cells.append(Cell(node, outline.free_text(node), left, left + columns, height))
        left += columns
    return cells


def _span(written: str | None) -> int:
    number = _NUMBER.match(written) if written else None
    return int(number[1]) if number else 1
