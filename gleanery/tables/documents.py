"""The tables of a file. Its grids are written out as a page, which the one reader of tables then reads."""

from collections.abc import Iterator, Sequence
from html import escape

from gleanery.documents.formats import document_grids, format_of
from gleanery.documents.grid import Grid
from gleanery.documents.layout import Block, Row, blocks_of, sheet_title
from gleanery.images.ocr import has_ocr
from gleanery.messages import Message
from gleanery.page.parse import Page
from gleanery.page.repair import build_tree
from gleanery.tables.cell_places import CellFinder
from gleanery.tables.model import WebTable
from gleanery.tables.pictures import picture_extension, picture_grids, scanned_page_grids
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import TableVocabulary
from gleanery.text.normal import label_key
from gleanery.text.pairs import pairs_in


def is_file(body: bytes) -> bool:
    """Whether the bytes are a document or a picture, and not a page."""
    return bool(picture_extension(body) or format_of(body))


def read_document(name: str, body: bytes, vocabulary: TableVocabulary | None = None) -> list[WebTable]:
    """The tables of a file that is not a page. Raises `InputError` with the cause if it cannot be read."""
    if picture_extension(body):
        return tables_of_grids(picture_grids(name, body), vocabulary)
    return tables_of_grids(document_grids(name, body, scanned_page_grids if has_ocr() else None), vocabulary)


def tables_of_grids(grids: Sequence[Grid], vocabulary: TableVocabulary | None = None) -> list[WebTable]:
    """Each table has `places`. Blocks are read one by one, so that two buildings' lists never run together."""
    vocabulary = vocabulary or TableVocabulary()
    tables = []
    for grid in grids:
        found = [table for block in blocks_of(grid) for table in _read_block(block, sheet_title(grid), vocabulary)]
        if found:
            largest = max(found, key=lambda table: len(table.rows))
            largest.doubts = [
                Message("reading.cell_empty", place=str(cell.place), cause=cell.doubt)
                for cell in grid.cells
                if cell.doubt
            ]
        tables += found
    return tables


def _read_block(block: Block, sheet: str, vocabulary: TableVocabulary) -> Iterator[WebTable]:
    source = f"<html><body>{''.join(_markup(block, sheet))}</body></html>"
    root, finder = build_tree(source), CellFinder(block)
    tables = [] if root is None else read_tables(Page("", root, source, "utf-8"), vocabulary)
    for table in tables:
        cells = finder.cells_of(table)
        if table.kind == "detail" and block.rows and all(cell is None or cell in block.notes for cell in cells[0]):
            continue  # remarks and signatures
        if table.kind != "detail":
            table.name = _name(table.name, block, sheet, vocabulary)
            if table is tables[0]:
                _add_lone_pair(table, block, vocabulary)
        table.places = [[cell.place.to_stored() if cell else "" for cell in row] for row in cells]
        table.element, table.anchors = None, []
        yield table


def _add_lone_pair(table: WebTable, block: Block, vocabulary: TableVocabulary) -> None:
    """A single line such as 项目名称：松园 is too little for a detail table, so it heads the rows instead."""
    for line in block.titles:
        if any(label_key(label) in vocabulary.labels for label, _ in pairs_in(line.text)):
            sections = table.sections or [""] * len(table.rows)
            table.sections = [one if line.text in one else f"{one} {line.text}".strip() for one in sections]


def _name(found: str | None, block: Block, sheet: str, vocabulary: TableVocabulary) -> str | None:
    """Add a title or the sheet's name if it says whose rows these are. A sheet's name may be stale, so is last."""
    name = found or ""
    for other in (*(line.text for line in reversed(block.titles)), sheet):
        mentioned = vocabulary.count_mentions(other)
        if mentioned and vocabulary.count_mentions(f"{name} {other}") == vocabulary.count_mentions(name) + mentioned:
            name = f"{name} {other}".strip()
    return name or None


def _markup(block: Block, title: str) -> Iterator[str]:
    if title:
        yield f"<h2>{escape(title)}</h2>"
    for line in block.titles:
        tag = "p" if ":" in line.text or "：" in line.text else "h3"
        yield f"<{tag}>{escape(line.text)}</{tag}>"
    columns = {column: at for at, column in enumerate(block.columns)}
    yield "<table>"
    for row in block.header:
        yield _row_markup(row, columns)
    # Where later sections have a line each, the first one's stands above the header.
    first = (
        (" ".join(line.text for line in block.titles) or title or "-") if any(row.section for row in block.rows) else ""
    )
    section = ""
    for row in block.rows:
        if (row.section or first) != section:
            section = row.section or first
            yield f'<tr><td colspan="{len(columns)}">{escape(section)}</td></tr>'
        yield _row_markup(row, columns)
    yield "</table>"
    for line in block.notes:
        yield f"<p>{escape(line.text)}</p>"


def _row_markup(row: Row, columns: dict[int, int]) -> str:
    """A cell that spans rows is repeated in each, since totals and section lines between them are taken out."""
    parts, filled = [], 0
    for cell in row.cells:
        if (left := columns[cell.column]) < filled:
            continue  # under a merged cell
        span = 1 if cell.width == 1 else sum(cell.column <= column < cell.column + cell.width for column in columns)
        opening = "<td>" if span == 1 else f'<td colspan="{span}">'
        parts.append(f"{'<td></td>' * (left - filled)}{opening}{escape(cell.text)}</td>")
        filled = left + span
    return f"<tr>{''.join(parts)}{'<td></td>' * (len(columns) - filled)}</tr>"
