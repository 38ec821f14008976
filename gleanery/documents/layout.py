"""A grid as people lay one out, cut into blocks of titles, header, rows and notes.

This goes by shape alone, and knows no labels. What the columns mean is for the caller to decide.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count, takewhile
from typing import NamedTuple

from gleanery.documents.grid import Cell, Grid, by_row

MAX_HEADER_ROWS = 3

_TOTAL = re.compile(r"(?:.{0,12}[合总小]\s*计|共\s*计|汇\s*总)(?:[\s:：(（\d].*)?|(?:grand |sub-?)?totals?[:：]?", re.I)
_PAIR = re.compile(r"[^\d:：]{1,16}[:：](?!//).*", re.DOTALL)
_REMARK = re.compile(r"[*※]|(?:[备附]?注|说明|notes?)\s*\d?[:：]|\d+[.、．]\D.{8}", re.IGNORECASE)
_FIGURE = re.compile(r"[-+¥￥$]?\d[\d,.]*\s*[%万元㎡]?")
_DEFAULT_SHEET_NAME = re.compile(r"(?:sheet|table|工作表)\s*\d*(?: \(\d+\))?", re.IGNORECASE)


class Row(NamedTuple):
    cells: list[Cell]
    """From left to right, with the merged cells that reach down into it."""
    section: str = ""
    """The lines above it within its block that head it, such as 2号楼 1单元."""


@dataclass
class Block:
    """One table of a grid. A block of text alone has only titles."""

    titles: list[Cell] = field(default_factory=list)
    header: list[Row] = field(default_factory=list)
    """The first row and those that subdivide it. It may also be the first of several rows of labels and values."""
    rows: list[Row] = field(default_factory=list)
    totals: list[Row] = field(default_factory=list)
    notes: list[Cell] = field(default_factory=list)

    @property
    def columns(self) -> list[int]:
        """The grid's columns in which some cell begins."""
        return sorted({cell.column for row in (*self.header, *self.rows) for cell in row.cells})


def sheet_title(grid: Grid) -> str:
    """The grid's title, unless a program made it up."""
    return "" if _DEFAULT_SHEET_NAME.fullmatch(grid.title) else grid.title


def blocks_of(grid: Grid) -> list[Block]:
    """A new block begins where a header follows lines of text or an empty row."""
    rows = list(filled_rows(grid))
    is_narrow = max(map(len, rows), default=0) < 2
    blocks, lines, at = [Block()], list(grid.above), 0
    headings: list[str] = []
    while at < len(rows):
        cells, block = rows[at], blocks[-1]
        if block.header and _is_total(cells):
            block.totals.append(Row(cells))
        elif not is_narrow and _is_text(cells, block, rows[at + 1 : at + 2]):
            lines += cells
        elif not block.header or _starts_block(rows, at, block, lines):
            header = _header(rows[at : at + MAX_HEADER_ROWS + 1])
            if block.header:
                block.notes = [*block.notes, *takewhile(partial(_is_note, block=block), lines)]
                lines = [line for line in lines if line not in block.notes]
                blocks.append(block := Block())
            block.titles, block.header = lines, [Row(one) for one in header]
            lines, headings, at = [], [], at + len(header) - 1
        elif all(_texts(cells) != _texts(one.cells) for one in block.header):
            notes = [line for line in lines if _is_note(line, block)]
            headings, lines = _nested(headings, [line.text for line in lines if line not in notes]), []
            block.notes += notes
            block.rows.append(Row(cells, " ".join(headings)))
        at += 1
    (blocks[-1].notes if blocks[-1].header else blocks[-1].titles).extend([*lines, *grid.below])
    return [block for block in blocks if block.header or block.titles]


def is_remark(text: str) -> bool:
    """Whether a line is a footnote, such as 注：… or a numbered sentence."""
    return _REMARK.match(text) is not None


def shape_of(text: str) -> str:
    """The text with every number as 0, so that 1号楼 and 12号楼 are alike."""
    return re.sub(r"[\d一二三四五六七八九十]+|(?<![A-Za-z])[A-Z](?![A-Za-z])", "0", text)


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def is_pair(text: str) -> bool:
    """Whether it is a label and its value, such as 制表人：王芳."""
    return bool(_PAIR.fullmatch(text))


def is_total(texts: Sequence[str]) -> bool:
    """Whether a row with these filled cells reads as a total or a subtotal."""
    return any(_TOTAL.fullmatch(text) for text in texts[: 1 if is_figure(texts[0]) else 2]) and (
        len(texts) == 1 or any(character.isdecimal() for text in texts for character in text)
    )


def filled_rows(grid: Grid) -> Iterator[list[Cell]]:
    """Each row's cells from left to right, with the merged cells that reach down into it."""
    reaching: list[Cell] = []
    for own in by_row(grid.cells):
        reaching = [cell for cell in reaching if cell.row + cell.height > own[0].row]
        if any(cell.text for cell in own):
            yield sorted([*reaching, *own], key=lambda cell: cell.column) if reaching else own
        reaching += [cell for cell in own if cell.height > 1]


def _texts(cells: Sequence[Cell]) -> list[str]:
    return [cell.text for cell in cells if cell.text]


def _is_total(cells: Sequence[Cell]) -> bool:
    top = max(cell.row for cell in cells)
    return is_total([cell.text for cell in cells if cell.text and cell.row == top])


def _is_text(cells: Sequence[Cell], block: Block, following: Sequence[Sequence[Cell]]) -> bool:
    """Whether a row is a title, a section's name, a note or a line for signatures."""
    filled = [cell for cell in cells if cell.text]
    if len(filled) > 1:
        return all(_PAIR.fullmatch(cell.text) for cell in filled)
    cell = filled[0]
    if not block.header or cell.width > 1:
        return True
    # A record may have only its first value, which then looks like the values above and below it.
    neighbours = [*(row.cells for row in block.rows[-1:]), *(row for row in following if len(_texts(row)) > 1)]
    return not any(
        other.column == cell.column and shape_of(other.text) == shape_of(cell.text)
        for row in neighbours
        for other in row
    )


def _is_note(line: Cell, block: Block) -> bool:
    """Whether a line below rows is about them. One that resembles the block's own titles begins what follows."""
    label = re.split("[:：]", line.text)[0]
    return is_remark(line.text) and not any(title.text.startswith(label) for title in block.titles)


def _starts_block(rows: Sequence[Sequence[Cell]], at: int, block: Block, lines: Sequence[Cell]) -> bool:
    cells = rows[at]
    if _texts(cells) == _texts(block.header[0].cells):
        return bool(lines)
    has_gap = min(cell.row for cell in cells) > max(cell.row + cell.height for cell in rows[at - 1])
    if not (lines or has_gap or len(block.rows) < MAX_HEADER_ROWS) or has_figures(cells):
        return False
    if not lines and not has_gap:  # a header directly below a few labels and values
        above = max(len(_texts(row.cells)) for row in (*block.header, *block.rows))
        return len(_texts(cells)) > above and any(map(has_figures, rows[at + 1 : at + MAX_HEADER_ROWS]))
    figures = Counter(has_figures(row.cells) for row in block.rows[-5:])
    return figures[True] > figures[False] and any(map(has_figures, rows[at + 1 : at + 1 + MAX_HEADER_ROWS]))


def has_figures(cells: Sequence[Cell]) -> bool:
    return any(_FIGURE.fullmatch(cell.text) for cell in cells)


def _header(rows: Sequence[list[Cell]]) -> list[list[Cell]]:
    """The first row, and each next one that divides a merged cell of it or fills its gaps with words."""
    if len(rows) > 2 and _is_unmerged_header(*rows[:3]):
        return _as_if_merged(rows[0], rows[1])
    header = [rows[0]]
    for row in rows[1:MAX_HEADER_ROWS]:
        above = header[-1]
        divides = any(
            sum(cell.column <= below.column < cell.column + cell.width for below in row) > 1 for cell in above
        )
        if has_figures(row) or not divides:
            break
        header.append(row)
    return header


def _is_unmerged_header(top: Sequence[Cell], second: Sequence[Cell], third: Sequence[Cell]) -> bool:
    """Whether two rows of words fill each other's gaps, as a merged header does once it is saved as CSV."""
    upper, lower = ({cell.column for cell in row if cell.text} for row in (top, second))
    is_plain = all(cell.width == cell.height == 1 for cell in top)
    interlocks = bool(upper - lower and lower - upper and upper & lower)
    return is_plain and interlocks and not has_figures([*top, *second]) and has_figures(third)


def _as_if_merged(top: Sequence[Cell], second: Sequence[Cell]) -> list[list[Cell]]:
    upper, lower = ({cell.column: cell for cell in row if cell.text} for row in (top, second))
    gaps = lower.keys() - upper.keys()
    widened = [
        cell._replace(width=next(width for width in count(1) if column + width not in gaps))
        if column in lower
        else cell
        for column, cell in upper.items()
    ]
    return [widened, [cell for _, cell in sorted((upper | lower).items())]]


def _nested(headings: Sequence[str], new: Sequence[str]) -> list[str]:
    """The headings in force after some new ones: 2单元 replaces 1单元 and leaves 1号楼, and 2号楼 replaces both."""
    if not new:
        return list(headings)
    alike = (at for at, old in enumerate(headings) if shape_of(old) == shape_of(new[0]))
    return [*headings[: next(alike, max(0, len(headings) - len(new)))], *new]
