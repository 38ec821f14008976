"""Tables built of `div`, `li` or `dl`: blocks whose children line up below those of a header block."""

from collections.abc import Iterator, Sequence

from gleanery.tables.found import FoundTable
from gleanery.tables.headers import HeaderDetector
from gleanery.tables.lists import SAMPLE_ROWS, read_list, texts_of
from gleanery.tables.matrix import Cell, Row, row_of_blocks
from gleanery.tables.naming import is_chosen
from gleanery.tables.outline import Node, Outline
from gleanery.text.labels import POSSIBLE, TYPICAL

_MAX_HEADER_RUNS = 60
_MAX_CELL_RUNS = 8


def read_block_rows(blocks: Sequence[Node], judge: HeaderDetector, may_look_above: bool) -> FoundTable | None:
    """Read blocks as a table's rows. The header is the first block, or if `may_look_above`, the one before it."""
    outline = judge.outline
    if blocks[0].tag in ("table", "tbody", "td") or not outline.is_free(blocks[0].start, blocks[0].end):
        return None
    for node in (blocks[0], *(_blocks_above(blocks[0], outline) if may_look_above else ())):
        if node.end - node.start > _MAX_HEADER_RUNS or not judge.could_end_label(node.end - 1):
            continue
        header = row_of_blocks(node, outline)
        if not _could_be_header(header, judge):
            continue
        rest = [block for block in blocks if block.start >= node.end]
        sample = [_row_like(header, block, outline) for block in rest[:SAMPLE_ROWS]]
        fitting = [row for row in sample if len(row.own) == len(header.own)]
        if len(fitting) * 2 > len(sample) and _is_header(header, fitting, judge):
            rows = (_row_like(header, block, outline) for block in rest)
            return read_list([header], [row for row in rows if abs(len(row.own) - len(header.own)) <= 1], outline)
    return None


def read_flat_cells(holder: Node, judge: HeaderDetector) -> FoundTable | None:
    """Cells that are all siblings, and that a stylesheet wraps into rows as wide as the labels that they begin with."""
    outline, parts = judge.outline, holder.children
    if len(parts) < 9 or parts[0].tag in ("tr", "td", "a") or not outline.is_free(holder.start, holder.end):
        return None
    heads = [Cell(part, outline.text(part.start, part.end), at, at + 1) for at, part in enumerate(parts[:24])]
    labelled = next((at for at, cell in enumerate(heads) if judge.score(cell) < POSSIBLE), len(heads))
    for size in range(labelled, 2, -1):
        header = Row(holder, heads[:size], heads[:size], holder)
        if len(parts) % size or len(parts) < 3 * size or not judge.is_plain_header(header):
            continue
        rows = [_row_of(parts[at : at + size], holder, outline) for at in range(0, len(parts), size)]
        if judge.is_typed(rows[1:SAMPLE_ROWS]) and judge.header_height(rows[:SAMPLE_ROWS]) == 1:
            found = read_list(rows[:1], rows[1:], outline)
            found.end, found.row_nodes = holder.end, []
            return found
    return None


def _row_of(parts: Sequence[Node], holder: Node, outline: Outline) -> Row:
    cells = [Cell(part, outline.text(part.start, part.end), at, at + 1) for at, part in enumerate(parts)]
    return Row(parts[0], cells, cells, holder)


def _blocks_above(first: Node, outline: Outline) -> Iterator[Node]:
    node = outline.owners[first.start - 1].holding(first.start - 2, first.start)
    for _ in range(3):
        if node.end != first.start or node.parent is None:
            return
        yield node
        node = node.parent


def _row_like(header: Row, block: Node, outline: Outline) -> Row:
    """A block as a row. If it is not as wide as the header, blank parts or a wrapper of some cells may be the cause."""
    row = row_of_blocks(block, outline)
    if len(row.own) == len(header.own):
        return row
    filled = [cell.node for cell in row.filled]
    opened = [
        part for node in filled for part in ([cell.node for cell in row_of_blocks(node, outline).filled] or [node])
    ]
    for parts in (filled, opened):
        if len(parts) == len(header.filled):
            texts = iter(parts)
            cells = [
                Cell(part := next(texts), outline.free_text(part), head.left, head.right)
                if head.text
                else Cell(block.children[0], "", head.left, head.right)
                for head in header.own
            ]
            return Row(block, cells, cells, row.table)
    return row


def _could_be_header(row: Row, judge: HeaderDetector) -> bool:
    """Whether a row could be a header, and not a sort or filter bar, which is made of links and controls."""
    outline, filled = judge.outline, row.filled
    if len(filled) < 2 or not all(map(judge.score, filled)):
        return False
    if any(cell.node.end - cell.node.start > 3 or outline.has_control(cell.node) for cell in filled[1:]):
        return False
    if row.is_marked_as_header:
        return True
    is_bar = len(filled) < 4 and outline.is_link.count(1, row.node.start, row.node.end) > 1
    return not is_bar and judge.wording(filled) >= (POSSIBLE - 0.05 if len(filled) > 2 else POSSIBLE + 0.1)


def _is_header(header: Row, body: Sequence[Row], judge: HeaderDetector) -> bool:
    if (len(body) == 1 and not judge.is_plain_header(header)) or len({texts_of(row) for row in body}) * 2 <= len(body):
        return False
    if all(len(cell.node.children) == len(header.own) for cell in body[0].own):
        return False  # these cells are the rows
    if len(header.own) == 2 and any(is_chosen(judge.outline.owners[cell.node.start]) for cell in header.filled):
        return False  # two tabs over their panels
    is_vague = not header.is_marked_as_header and judge.wording(header.filled) < TYPICAL - 0.1
    if is_vague and all(max(cell.node.end - cell.node.start for cell in row.own) > _MAX_CELL_RUNS for row in body):
        return False  # a few remarks over cards
    if header.own[0].text and all(row.own[0].text == header.own[0].text for row in body):
        return False  # a bullet or a badge that every record has
    rows = [header, *body]
    return not judge.has_marked_pairs(header) and not judge.has_pairs(rows) and judge.header_height(rows) == 1
