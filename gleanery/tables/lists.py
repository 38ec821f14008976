"""A header and the rows below it, read as a list of records."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from gleanery.tables.cell_text import icon_text
from gleanery.tables.found import FoundTable, pattern_of
from gleanery.tables.labels import form_of
from gleanery.tables.matrix import Cell, Row, check_size
from gleanery.tables.model import Anchor, WebTable
from gleanery.tables.outline import Outline
from gleanery.text.labels import clean_label
from gleanery.text.pairs import pairs_in

SAMPLE_ROWS = 12
"""How many rows a decision about a table looks at: enough to see stripes and records of several rows."""

_TOTAL = re.compile(r"(?:(?:本页)?[合总小共]\s*计|汇\s*总|(?:grand |sub-?)?totals?)\s*[:：]?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?:[备附]?注|说明|(?:资料|数据)来源|notes?|source)\s*[:：]", re.IGNORECASE)
_PAGER = re.compile(
    r"[上下]一?页.*[下尾末]一?页|首页.*[尾末]页|共\s*\d+\s*[页条]|第\s*\d+\s*/\s*\d+\s*页|page \d+ of \d+|prev.*next",
    re.IGNORECASE,
)
_PAGE_LINK = re.compile(r"\d{1,4}|[.…<>«»‹›]+|[上下首尾末]一?页|first|last|prev(?:ious)?|next", re.IGNORECASE)
_SORT_MARKS = "↑↓▲▼△▽⇅ "


def read_list(header: Sequence[Row], body: Sequence[Row], outline: Outline) -> FoundTable:
    """The records in `body`. Titles, notes, totals, pagers and repeats of the header are left out."""
    repeats = {texts_of(row) for row in header}
    stride = len(header) if _is_stacked(header, body) else 1
    full = max(len(row.cells) for row in header)
    rows = [row for row in body if texts_of(row) not in repeats and (stride > 1 or _is_record(row, full))]
    if stride > 1:
        labels, records = _stacked(header, rows)
    else:
        lefts = _columns(header, rows)
        levels = [_spread(row.cells, lefts) for row in header]
        labels = [_joined_label([level[at] for level in levels]) for at in range(len(lefts))]
        records = [(row, _spread(row.cells, lefts)) for row in rows]
    found = _assemble(labels, records, header, outline)
    found.end = max(found.end, body[-1].node.end if body else 0)
    if stride == 1 and rows and body[0] is not rows[0] and is_banner(body[0]) and body[0].filled:
        found.table.sections = _sections(rows, body)
    elif stride == 1 and len(body) >= 2 * len(rows) > 0:
        _add_second_lines(found.table, rows, body)
    return found


def read_column(rows: Sequence[Row], outline: Outline) -> FoundTable:
    """A list of one column, whose first row is its label."""
    records = [(row, row.own) for row in rows[1:] if not _PAGER.search(row.own[0].text)]
    return _assemble([clean_label(rows[0].own[0].text)], records, rows[:1], outline)


def read_transposed(rows: Sequence[Row], outline: Outline) -> FoundTable:
    """A table whose columns are the records."""
    labels = [clean_label(row.cells[0].text) for row in rows]
    columns = zip(*(row.cells[1:] for row in rows), strict=True)
    found = _assemble(
        labels, [(rows[0], list(cells)) for cells in columns if any(c.text for c in cells)], rows, outline
    )
    found.row_starts, found.row_nodes = [], []
    return found


def icon_of(cell: Cell) -> str:
    """What a cell that shows no text says by its icons."""
    node = cell.node
    return icon_text(node.element) if node.start == node.end and len(node.element) else ""


def texts_of(row: Row) -> tuple[str, ...]:
    return tuple([cell.text for cell in row.own])


def is_banner(row: Row) -> bool:
    """Whether the row is one text across the table: a title, a note, or the holder of another table."""
    if len(row.cells) == 1:
        return True
    return len(row.cells) <= 3 and len(filled := [c for c in row.cells if c.text]) == 1 and _is_wide(filled[0])


def _is_wide(cell: Cell) -> bool:
    return cell.right - cell.left > 2


def _is_record(row: Row, full: int) -> bool:
    filled = row.filled
    if not filled or is_banner(row) or any(_TOTAL.fullmatch(cell.text) for cell in filled[:2]):
        return False
    if len(filled) == 1 and _FOOTNOTE.match(filled[0].text):
        return False
    if _PAGE_LINK.fullmatch(filled[-1].text) and _is_pager(row):
        return False
    if len(filled) == 1 and filled[0].node.tag == "th" and len(row.cells) > 2 and filled[0].left > 0:
        return False  # the title of the rows below
    if len(row.cells) < full:
        return len(filled) > 1 and not _PAGER.search(" ".join(cell.text for cell in filled)[:400])
    return True


def is_plain_record(texts: Sequence[str], labels: Sequence[str]) -> bool:
    """Whether a row of the usual markup is surely a record: no total, no pager, no header, and not nearly empty."""
    filled = list(filter(None, texts))
    if len(filled) < 2 or any(map(_TOTAL.fullmatch, filled[:2])) or all(map(_PAGE_LINK.fullmatch, filled)):
        return False
    return clean_label(texts[0]).strip(_SORT_MARKS) != labels[0] if texts[0] else texts[1:] != labels[1:]


def _is_pager(row: Row) -> bool:
    """Whether a row is a pager: page numbers in order and arrows, of which some can be clicked."""
    texts = [cell.text for cell in row.filled]
    if not all(map(_PAGE_LINK.fullmatch, texts)) or next(row.node.element.iter("a"), None) is None:
        return False
    numbers = [int(text) for text in texts if text.isdecimal()]
    is_in_order = all(after == number + 1 for number, after in pairwise(numbers))
    return is_in_order and (len(numbers) < len(texts) or len(row.table.children) == 1)


def _columns(header: Sequence[Row], rows: Sequence[Row]) -> list[int]:
    """Where columns begin: at a header's cell, at a cell of the usual record, or at a value beyond them all."""
    lefts = {cell.left for row in header for cell in row.own}
    for layout, _ in Counter(row.layout for row in rows[: 4 * SAMPLE_ROWS]).most_common(1):
        lefts.update(layout)
    edge = max(row.cells[-1].right for row in header)
    lefts.update(cell.left for row in rows if row.own[-1].left >= edge for cell in row.filled if cell.left >= edge)
    check_size(len(rows), len(lefts))
    return sorted(lefts)


def _spread(cells: Sequence[Cell], lefts: Sequence[int]) -> list[Cell | None]:
    """The cell that covers each column."""
    if [cell.left for cell in cells] == lefts:
        return list(cells)
    spread: list[Cell | None] = []
    at, count = 0, len(cells)
    for left in lefts:
        while at < count and cells[at].right <= left:
            at += 1
        spread.append(cells[at] if at < count and cells[at].left <= left else None)
    return spread


def _joined_label(cells: Sequence[Cell | None]) -> str:
    texts = (clean_label(cell.text).strip(_SORT_MARKS) for cell in cells if cell)
    return " / ".join(dict.fromkeys(filter(None, texts)))


def _is_stacked(header: Sequence[Row], body: Sequence[Row]) -> bool:
    """Whether each record takes as many rows as the header, and is laid out like it."""
    height = len(header)
    sample = [row for row in body[: SAMPLE_ROWS * height] if row.filled]
    sample = sample[: len(sample) - len(sample) % height]
    if height < 2 or not sample or any(row.layout != header[at % height].layout for at, row in enumerate(sample)):
        return False
    if len({row.layout for row in header}) > 1:
        return True
    forms = [[form_of(cell.text) for cell in row.own] for row in sample]
    return forms[0] != forms[1] and (len(forms) == height or forms[0] == forms[height] or forms[1] == forms[height + 1])


def _stacked(header: Sequence[Row], rows: Sequence[Row]) -> tuple[list[str], list[tuple[Row, list[Cell | None]]]]:
    labels = [_joined_label([cell]) for row in header for cell in row.own]
    layouts = [row.layout for row in header]
    records: list[tuple[Row, list[Cell | None]]] = []
    at = 0
    while at < len(rows):
        part = rows[at : at + len(header)]
        if [row.layout for row in part] == layouts and part[0].filled:
            records.append((part[0], [cell for row in part for cell in row.own]))
            at += len(header)
        else:
            at += 1
    return labels, records


def _assemble(
    labels: list[str], records: Sequence[tuple[Row, Sequence[Cell | None]]], header: Sequence[Row], outline: Outline
) -> FoundTable:
    kept = [at for at, label in enumerate(labels) if label or any((c := cells[at]) and c.text for _, cells in records)]
    rows = [[cell.text or icon_of(cell) if (cell := cells[at]) else "" for at in kept] for _, cells in records]
    first = records[0][0] if records else header[0]
    pattern = pattern_of(first.table, first.node, first.own[0].node)
    table = WebTable("list", None, [labels[at] for at in kept], rows, pattern, element=first.table.element)
    if any(outline.clickables_in(holder) for holder in {row.table for row, _ in records}):
        column_of = [min(sum(other < at for other in kept), len(kept) - 1) for at in range(len(labels))]
        for number, (row, cells) in enumerate(records):
            table.anchors += _anchors(number, row, cells, column_of, outline)
    nodes = [row.node for row, _ in records]
    return FoundTable(table, header[0].node.start, header[-1].node.end, [node.start for node in nodes], nodes)


def _anchors(
    number: int, row: Row, cells: Sequence[Cell | None], column_of: Sequence[int], outline: Outline
) -> list[Anchor]:
    anchors = []
    if row.node.attributes or row.node.tag != "tr":  # the row itself, or a link around its cells
        around = (node for node in outline.clickables_in(row.node) if node.index < row.own[0].node.index)
        anchors = [Anchor(number, 0, node.element) for node in around]
    previous = None
    for column, cell in zip(column_of, cells, strict=True):
        if cell is not None and cell is not previous:
            for node in outline.clickables_in(cell.node):
                if cell.node.end - cell.node.start < 2 or not _is_in_nested_table(node.start, cell, outline):
                    anchors.append(Anchor(number, column, node.element))
        previous = cell
    return anchors


def _is_in_nested_table(run: int, cell: Cell, outline: Outline) -> bool:
    return run < cell.node.end and outline.taken[run] == 1


def _sections(rows: Sequence[Row], body: Sequence[Row]) -> list[str]:
    """For each record, the nearest line across the table above it."""
    records, title, titles = set(rows), "", []
    for row in body:
        if row in records:
            titles.append(title)
        elif is_banner(row) and row.filled:
            title = row.filled[0].text
    return titles


def _add_second_lines(table: WebTable, rows: Sequence[Row], body: Sequence[Row]) -> None:
    """Where a line across the table follows every record, it is part of the record."""
    following = {id(row): after for row, after in pairwise(body) if is_banner(after)}
    lines = [" ".join(cell.text for cell in following[id(row)].filled) for row in rows if id(row) in following]
    if len(lines) < max(2, len(rows)) or not all(lines) or table.labels is None:
        return
    extras = [dict(pairs_in(line)) or {"": line} for line in lines]
    labels = list(dict.fromkeys(label for extra in extras for label in extra))
    check_size(len(rows), len(labels))
    table.labels += labels
    for record, extra in zip(table.rows, extras, strict=True):
        record += [extra.get(label, "") for label in labels]
