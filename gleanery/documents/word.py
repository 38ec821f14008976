"""The tables of a docx file, each with the paragraphs before it."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from lxml import etree

from gleanery.documents.continuation import join_continued
from gleanery.documents.grid import Cell, Grid, Place, text_line
from gleanery.documents.limits import check_cell_count, open_archive
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.omissions import report_omission


def word_grids(name: str, body: bytes) -> list[Grid]:
    import docx
    from docx.exceptions import PythonDocxError
    from docx.opc.exceptions import OpcError

    try:
        open_archive(name, body).close()
        root = docx.Document(io.BytesIO(body)).element.body
        check_cell_count(name, int(root.xpath("count(.//w:tc)")))
        grids = list(_grids(root))
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, OpcError, PythonDocxError, KeyError, ValueError):
        raise InputError(name, Message("documents.word_damaged")) from None
    if not any(grid.cells for grid in grids) and root.xpath(".//w:drawing | .//w:pict | .//w:object"):
        report_omission(Message("documents.word_pictures"))
    return join_continued(grids)


def _grids(root: Any) -> Iterator[Grid]:
    """Content controls are looked into. A table inside a cell follows the table that holds it."""
    lines: list[Cell] = []
    number = 0
    for element in root.xpath(".//w:tbl | .//w:p[not(ancestor::w:tbl)]"):
        if element.tag.endswith("}tbl"):
            yield Grid(_cells(element, number := number + 1), above=lines)
            lines = []
        else:
            lines += [text_line(text.strip(), Place()) for text in _text(element).splitlines() if text.strip()]
    yield Grid([], above=lines)


def _text(paragraph: Any) -> str:
    """With tracked insertions, which the library's own `text` leaves out, and without hidden runs."""
    return "".join(run.text for run in paragraph.xpath(".//w:r[not(w:rPr/w:vanish)]"))


def _cells(table: Any, number: int) -> list[Cell]:
    cells: list[Cell] = []
    last_in_column: dict[int, int] = {}
    for row, element in enumerate(table.tr_lst):
        column = element.grid_before
        for cell in element.tc_lst:
            if cell.vMerge == "continue" and (above := last_in_column.get(column)) is not None:
                cells[above] = cells[above]._replace(height=row - cells[above].row + 1)
            else:
                last_in_column[column] = len(cells)
                text = "\n".join(map(_text, cell.p_lst)).strip()
                place = Place(table=number, row=row + 1, column=column + 1)
                cells.append(Cell(row, column, text, place, width=cell.grid_span))
            column += cell.grid_span
    return cells
