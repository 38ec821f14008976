"""Where a picture's tables and their cells are: by the rules, or else by the white space. No text is read here."""

from bisect import bisect
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy import ndimage

from gleanery.images.ink import Mask
from gleanery.images.tables.scan import TEXT_INK, Box, Scan, runs

Span = tuple[int, int]

MIN_WALL_SHARE = 0.6  # of the edge between two cells is ruled, unless they are merged
MIN_FILLED_SHARE = 0.3  # of a table's cells hold text; a facade or a blank form has fewer
MAX_LINE_HEIGHT = 1.7  # in text heights: room for brackets, and for Chinese where most text is digits
COLUMN_GAP = 1.1  # in text heights: wider than the space between words


@dataclass(frozen=True)
class CellLayout:
    rows: range
    columns: range
    box: Box


@dataclass(frozen=True)
class TableLayout:
    box: Box
    cells: list[CellLayout]


def find_tables(scan: Scan) -> list[TableLayout]:
    """The tables of a picture, from top to bottom."""
    text = scan.ink > TEXT_INK
    tables = [table for frame in _frames(scan) if (table := _ruled_table(scan, text, frame))]
    for table in tables:
        text[table.box.slices] = False
    if unruled := _unruled_table(text, scan.text_height, min_rows=5 if tables else 3):
        tables.append(unruled)
    return sorted(tables, key=lambda table: (table.box.top, table.box.left))


def text_lines(text: Mask, text_height: int) -> list[Span]:
    """The top and bottom of each line of text. The separate strokes of 三 are one line, and specks are none."""
    profile = text.sum(axis=1)
    lines: list[Span] = []
    for top, bottom in runs(profile > 0):
        if profile[top:bottom].sum() < text_height / 4:
            continue
        if lines and bottom - lines[-1][0] <= MAX_LINE_HEIGHT * text_height:
            top = lines.pop()[0]
        while bottom - top > 2.4 * text_height:  # lines that touch are parted where the ink is thinnest
            start = top + round(0.8 * text_height)
            cut = start + int(profile[start : start + text_height].argmin())
            if profile[cut] > 0.2 * profile[top:bottom].max():
                break
            lines.append((top, cut))
            top = cut
        lines.append((top, bottom))
    return lines


def phrases(line: Mask, text_height: int) -> list[Span]:
    """The left and right of each piece of a line's text that stands apart from the others."""
    pieces = runs(line.any(axis=0), COLUMN_GAP * text_height)
    return [(left, right) for left, right in pieces if line[:, left:right].sum() >= text_height / 4]


def _frames(scan: Scan) -> list[Box]:
    """The bounds of each network of rules."""
    step = 2
    joined = ndimage.maximum_filter(scan.horizontal_rules | scan.vertical_rules, 5)[::step, ::step]
    areas = ndimage.find_objects(ndimage.label(joined)[0])
    return [Box(xs.start * step, ys.start * step, xs.stop * step, ys.stop * step) for ys, xs in areas]


def _ruled_table(scan: Scan, picture_text: Mask, frame: Box) -> TableLayout | None:
    height = scan.text_height
    masks = (picture_text, scan.horizontal_rules, scan.vertical_rules)
    text, across, down = (mask[frame.slices] for mask in masks)
    ruled_xs = _rule_places(down, height)
    xs, ys = _with_edges(ruled_xs, text.shape[1], height), _rule_places(across.T, height)
    ys = _with_edges(ys, text.shape[0], height)
    if len(xs) < 3 or len(ruled_xs) < 2 or len(ys) < 3:
        return None
    unruled_ys: set[int] = set()
    if top := _unruled_header_top(picture_text, frame, xs, height):
        ys = [0, *(y + frame.top - top for y in ys)]
        unruled_ys.add(ys[1])
        frame = frame._replace(top=top)
        text, across, down = (mask[frame.slices] for mask in masks)
    unruled_ys |= _unruled_row_edges(text, xs, ys, height)
    ys = sorted({*ys, *unruled_ys})
    reach = max(height // 3, 2)

    def is_wall(rules: Mask, place: int, start: int, end: int) -> bool:
        return bool(rules[start:end, max(place - reach, 0) : place + reach + 1].any(axis=1).mean() >= MIN_WALL_SHARE)

    cells: list[CellLayout] = []
    taken = np.zeros((len(ys) - 1, len(xs) - 1), bool)
    for row, column in product(*map(range, taken.shape)):
        if taken[row, column]:
            continue
        right, below = column + 1, row + 1
        while right < len(xs) - 1 and not taken[row, right] and not is_wall(down, xs[right], ys[row], ys[below]):
            right += 1
        if _has_text_in_each_column(text[ys[row] : ys[below]], xs[column : right + 1], height):
            right = column + 1
        while below < len(ys) - 1 and ys[below] not in unruled_ys:
            if is_wall(across.T, ys[below], xs[column], xs[right]):
                break
            below += 1
        taken[row:below, column:right] = True
        box = Box(frame.left + xs[column], frame.top + ys[row], frame.left + xs[right], frame.top + ys[below])
        cells.append(CellLayout(range(row, below), range(column, right), box))
    filled = sum(picture_text[cell.box.slices].sum() >= height for cell in cells)
    return TableLayout(frame, cells) if filled >= max(4, MIN_FILLED_SHARE * len(cells)) else None


def _rule_places(vertical_rules: Mask, text_height: int) -> list[int]:
    """The x of each rule. A double rule is one, and a character's stroke that touches a rule is none."""
    lengths = vertical_rules.sum(axis=0)
    is_rule = lengths >= max(1.6 * text_height, min(0.1 * lengths.max(), 6 * text_height))
    return [left + int(lengths[left:right].argmax()) for left, right in runs(is_rule, 0.6 * text_height)]


def _with_edges(places: list[int], size: int, text_height: int) -> list[int]:
    """Add the outer edges of a table that leaves them open."""
    before = [0] if not places or places[0] > text_height else []
    after = [size] if not places or size - places[-1] > text_height else []
    return [*before, *places, *after]


def _unruled_header_top(text: Mask, frame: Box, xs: list[int], text_height: int) -> int | None:
    """Where labels begin that stand directly above the rules, one over each column."""
    start = max(frame.top - 4 * text_height, 0)
    above = text[start : frame.top, frame.left : frame.right]
    for top, bottom in reversed(text_lines(above, text_height)):
        if len(xs) > 4 and _has_text_in_each_column(above[top:bottom], xs, text_height):
            return max(start + top - 2, 1)
    return None


def _unruled_row_edges(text: Mask, xs: list[int], ys: list[int], text_height: int) -> set[int]:
    """Where rows meet with no rule: most columns have the same three or more lines between two rules."""
    edges: set[int] = set()
    for top, bottom in pairwise(ys):
        lines = text_lines(text[top:bottom], text_height)
        if len(lines) < (4 if top == ys[0] else 3):  # labels often wrap
            continue
        counts = [len(text_lines(text[top:bottom, left:right], text_height)) for left, right in pairwise(xs)]
        if counts.count(len(lines)) > len(counts) / 2:
            edges.update(top + (above[1] + below[0]) // 2 for above, below in pairwise(lines))
    return edges


def _has_text_in_each_column(band: Mask, xs: list[int], text_height: int) -> bool:
    """Whether cells with no rule between them are separate all the same, as labels on a dark fill are."""
    if len(xs) < 3:
        return False
    pieces = phrases(band[:, xs[0] : xs[-1]], text_height)
    places = [(bisect(xs, xs[0] + left), bisect(xs, xs[0] + right - 1)) for left, right in pieces]
    is_spaced_word = all(right - left < MAX_LINE_HEIGHT * text_height for left, right in pieces)
    return not is_spaced_word and set(places) == {(column, column) for column in range(1, len(xs))}


def _unruled_table(text: Mask, text_height: int, min_rows: int) -> TableLayout | None:
    lines = [(line, phrases(text[line[0] : line[1]], text_height)) for line in text_lines(text, text_height)]
    counts = Counter(len(pieces) for _, pieces in lines if len(pieces) > 1)
    if not counts:
        return None
    usual = counts.most_common(1)[0][0]
    full = [
        number
        for number, ((top, bottom), pieces) in enumerate(lines)
        if len(pieces) > max(usual / 2, 1) and bottom - top < 3 * text_height
    ]
    if len(full) < min_rows or len(full) < (full[-1] - full[0]) / 2:
        return None
    lines = lines[full[0] : full[-1] + 1]
    columns = _columns(sorted((pieces for _, pieces in lines), key=lambda pieces: abs(len(pieces) - usual)))
    if not 2 <= len(columns) <= 2 * usual:
        return None
    xs, ys = _edges(columns, text_height // 2), _edges([line for line, _ in lines], text_height // 4)
    cells = [
        CellLayout(range(row, row + 1), spanned, Box(left, ys[row], right, ys[row + 1]))
        for row, (_, pieces) in enumerate(lines)
        for spanned, (left, right) in _row_cells(pieces, columns, xs)
    ]
    if sum(len(cell.columns) > 1 for cell in cells) > len(cells) / 4:
        return None
    return TableLayout(Box(xs[0], ys[0], xs[-1], ys[-1]), cells)


def _columns(lines: list[list[Span]]) -> list[Span]:
    """Columns grown from the most typical lines first. Text that reaches two columns spans them, and widens neither."""
    columns: list[Span] = []
    for left, right in (piece for pieces in lines for piece in pieces):
        met = _overlapping((left, right), columns)
        if not met:
            columns = sorted([*columns, (left, right)])
        elif len(met) == 1:
            columns[met[0]] = (min(left, columns[met[0]][0]), max(right, columns[met[0]][1]))
    return columns


def _overlapping(piece: Span, columns: list[Span]) -> list[int]:
    return [number for number, (left, right) in enumerate(columns) if piece[0] < right and left < piece[1]]


def _edges(spans: list[Span], margin: int) -> list[int]:
    between = [(before[1] + after[0]) // 2 for before, after in pairwise(spans)]
    return [max(spans[0][0] - margin, 0), *between, spans[-1][1] + margin]


def _row_cells(pieces: list[Span], columns: list[Span], xs: list[int]) -> list[tuple[range, Span]]:
    """The columns of each cell in a line, and its left and right, moved so that no edge cuts through text."""
    joined = {number for piece in pieces for number in _overlapping(piece, columns)[1:]}
    starts = [number for number in range(len(xs)) if number not in joined]
    moved = list(xs)
    for left, right in pieces:
        met = _overlapping((left, right), columns)
        moved[met[0]], moved[met[-1] + 1] = min(moved[met[0]], left), max(moved[met[-1] + 1], right)
    return [(range(first, end), (moved[first], moved[end])) for first, end in pairwise(starts)]
