"""`<table>` elements, cut into the lists and the label and value pairs that they hold.

One element may hold several of each, and one list may be spread over several elements. Rows that are neither are
layout, and are left to the readers of cards and running text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gleanery.tables.continued_tables import chains
from gleanery.tables.found import FoundTable, Pair, adopt, pattern_of
from gleanery.tables.headers import HeaderDetector, paired_cells
from gleanery.tables.lists import SAMPLE_ROWS, icon_of, is_banner, read_column, read_list, read_transposed, texts_of
from gleanery.tables.matrix import Cell, Row
from gleanery.text.labels import COLONS, TYPICAL, clean_label
from gleanery.text.pairs import pairs_in

# Titles and notes come before a header, but not many; further down only an unmistakable header starts a list.
_MAX_ROWS_BEFORE_HEADER = 3
# A cell with more runs of text than this is a region of the page, not a value.
_MAX_VALUE_RUNS = 120


def read_table_elements(judge: HeaderDetector, grids: Sequence[FoundTable]) -> tuple[list[FoundTable], list[Pair]]:
    """Inner tables are read first, so that an outer one sees its cells without them."""
    reader = _Reader(judge, {grid.start: grid for grid in grids})
    for rows in chains(judge.outline):
        reader.read(rows)
    return reader.lists, reader.pairs


def _heads_another_table(rows: Sequence[Row], at: int, height: int) -> bool:
    """A table with its own header, perhaps below a title, is another list, unless each table is one record."""
    top = at - (is_banner(rows[at - 1]) and rows[at - 1].table is rows[at].table)
    return top >= height + 2 and rows[top].table is not rows[top - 1].table is rows[top - height - 2].table


def _end_of_width(rows: Sequence[Row], at: int) -> int:
    return next((n for n in range(at, len(rows)) if len(rows[n].cells) != len(rows[at].cells)), len(rows))


@dataclass
class _Reader:
    judge: HeaderDetector
    by_start: dict[int, FoundTable]
    lists: list[FoundTable] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)

    def read(self, rows: list[Row]) -> None:
        rows = [row for row in rows if row.filled or row.node.end > row.node.start]
        if self.judge.is_one_column(rows):
            self._keep(read_column(rows, self.judge.outline), rows[0], rows[-1])
            return
        at = misses = 0
        while at < len(rows):
            if is_banner(rows[at]) or not rows[at].filled:
                at, misses = at + 1, max(0, misses - 1)
                continue
            is_worth_trying = misses < _MAX_ROWS_BEFORE_HEADER or self._starts_something(rows, at)
            end = self._read_part(rows, at) if is_worth_trying else at
            at, misses = (end, 0) if end > at else (at + 1, min(misses + 1, 2 * _MAX_ROWS_BEFORE_HEADER))

    def _starts_something(self, rows: Sequence[Row], at: int) -> bool:
        row = rows[at]
        return (
            row.table is not rows[at - 1].table or self.judge.has_marked_pairs(row) or self.judge.is_plain_header(row)
        )

    def _read_part(self, rows: Sequence[Row], at: int) -> int:
        """Read the list or the pairs that begin at a row, and return the number of the row after them."""
        judge = self.judge
        is_marked, own = judge.has_marked_pairs(rows[at]), rows[at].own
        if is_marked and len(own) % 2 == 0 and judge.score(own[-2]) >= TYPICAL:
            return self._read_pairs(rows, at)
        if not is_marked and judge.score(own[0]) < TYPICAL and self._follows_its_title(rows, at):
            return at
        sample = self._sample(rows, at)
        if len(sample) > 1 and all(judge.holds_a_pair(cell) for row in sample[:3] for cell in row.filled):
            return at
        if judge.is_transposed(sample) and (end := _end_of_width(rows, at)) - at > 1:
            self._keep(read_transposed(rows[at:end], judge.outline), rows[at], rows[end - 1])
            return end
        is_unannounced = not is_marked and not self._follows_pairs(rows[at])
        if is_unannounced and judge.are_names_with_one_fact(sample, is_long=len(sample) == SAMPLE_ROWS):
            return _end_of_width(rows, at)  # left to the reader of cards
        if is_marked or judge.has_pairs(sample):
            return self._read_pairs(rows, at)
        height = judge.header_height(sample)
        return self._read_list(rows, at, height) if height else at

    def _follows_pairs(self, row: Row) -> bool:
        """Whether the row is in a further section of a sheet of pairs."""
        last = self.pairs[-1] if self.pairs else None
        return last is not None and 0 <= row.node.start - last.end <= 2

    def _follows_its_title(self, rows: Sequence[Row], at: int) -> bool:
        """Whether linked titles take turns with single rows, so that each two are a card."""
        titles = [rows[n] for n in (at - 1, at + 1 if at + 1 < len(rows) else at - 3) if n >= 0]
        is_link = self.judge.outline.is_link
        return len(titles) == 2 and all(is_banner(row) and row.filled and is_link[row.node.start] for row in titles)

    def _sample(self, rows: Sequence[Row], at: int) -> list[Row]:
        """The rows that one decision is about: up to the next header, without titles."""
        sample = [rows[at]]
        for row in rows[at + 1 : at + 2 * SAMPLE_ROWS]:
            if is_banner(row) or not row.filled or texts_of(row) == texts_of(sample[0]):
                continue
            if len(sample) == SAMPLE_ROWS:
                break
            if self._is_new_header(row, sample[-1]) and (len(sample) > 1 or self.judge.has_pairs(sample)):
                break
            sample.append(row)
        return sample

    def _is_new_header(self, row: Row, above: Row) -> bool:
        return (
            self.judge.is_plain_header(row) and not self.judge.is_plain_header(above) and len(row.own) == len(row.cells)
        )

    def _read_list(self, rows: Sequence[Row], at: int, height: int) -> int:
        header = self._sample(rows, at)[:height]
        first = rows.index(header[-1], at) + 1
        repeats = {texts_of(row) for row in header}
        end = first
        while end < len(rows):
            if texts_of(rows[end]) not in repeats:
                if self._ends_list(rows, end, header, first):
                    break
            elif _heads_another_table(rows, end, height):
                break
            end += 1
        while first < end < len(rows) and is_banner(rows[end - 1]) and rows[end - 1].filled:
            end -= 1  # the title of what follows
        if end == first and any(self.judge.outline.has_control(row.node) for row in header[1:]):
            return end  # a form to fill in
        if self._read_labels_over_values(rows, at, first, end):
            return end
        self._keep(read_list(header, rows[first:end], self.judge.outline), header[0], rows[end - 1])
        return end

    def _ends_list(self, rows: Sequence[Row], at: int, header: Sequence[Row], first: int) -> bool:
        row, above = rows[at], rows[at - 1]
        if len(row.cells) == 1 or len(row.own) < len(row.cells):
            return False
        is_regular = len(row.cells) == len(header[-1].cells)
        if row.own[0].text.endswith(COLONS) and not is_regular:
            return self.judge.has_marked_pairs(row)
        is_after_break = row.table is not above.table or is_banner(above) or not is_regular or at == first + 1
        return at > first and (is_after_break or row.own[-1].node.tag == "th") and self.judge.is_plain_header(row)

    def _read_labels_over_values(self, rows: Sequence[Row], at: int, first: int, end: int) -> bool:
        """Rows of labels that alternate with rows of values describe one record."""
        if (first, end) != (at + 1, at + 2) or rows[at].layout != rows[first].layout:
            return False
        follows = bool(self.pairs) and at > 0 and self.pairs[-1].node.parent is rows[at - 1].node
        leads = end + 1 < len(rows) and rows[end].table is rows[at].table and rows[end].layout == rows[end + 1].layout
        leads = leads and (end + 2 == len(rows) or self.judge.is_plain_header(rows[end + 2]))
        if not leads and not (follows and self.pairs[-1].pattern.endswith(" + tr")):
            return False
        pattern, start, stop = f"{pattern_of(rows[at].table)} > tr + tr", rows[at].node.start, rows[first].node.end
        for label, value in zip(rows[at].own, rows[first].own, strict=True):
            if label.text:
                pair = Pair(clean_label(label.text), value.text, start, stop, value.node, pattern, table=rows[at].table)
                self.pairs.append(pair)
        self.judge.outline.take(start, stop)
        return True

    def _keep(self, found: FoundTable, first: Row, last: Row) -> None:
        outline = self.judge.outline
        found.start, found.end = first.node.start, last.node.end
        if not outline.is_free(found.start, found.end):
            adopt(found, self.by_start)
        outline.take(found.start, found.end)
        self.lists.append(found)
        self.by_start[found.start] = found

    def _read_pairs(self, rows: Sequence[Row], at: int) -> int:
        for end in range(at, len(rows)):
            row = rows[end]
            if end > at and not is_banner(row) and not self.judge.has_marked_pairs(row):
                is_after_break = row.table is not rows[end - 1].table or is_banner(rows[end - 1])
                if (is_after_break or len(row.own) > 2) and self._starts_list(rows, end):
                    return end
            if not self._read_list_beside_label(rows[end : end + row.own[0].height]):
                self._read_pair_row(row)
        return len(rows)

    def _read_list_beside_label(self, rows: Sequence[Row]) -> bool:
        """A label that spans several rows may have a list for its value."""
        if len(rows) < 2 or len(rows[0].own) < 3:
            return False
        inner = [Row(row.node, row.cells[1:], row.cells[1:], row.table) for row in rows[:SAMPLE_ROWS] if row.cells[1:]]
        if not self.judge.is_plain_header(inner[0]) or self.judge.has_pairs(inner):
            return False
        self._keep(
            read_list(inner[:1], [replace(row, cells=row.own) for row in rows[1:]], self.judge.outline),
            rows[0],
            rows[-1],
        )
        self.lists[-1].table.name = clean_label(rows[0].own[0].text) or None
        return True

    def _starts_list(self, rows: Sequence[Row], at: int) -> bool:
        if not all(self.judge.score(cell) for cell in rows[at].filled):
            return False
        sample = self._sample(rows, at)
        return len(sample) > 1 and not self.judge.has_pairs(sample) and self.judge.header_height(sample) > 0

    def _read_pair_row(self, row: Row) -> None:
        outline = self.judge.outline
        if len(row.own) == 1 < len(row.cells) and self.pairs and self.pairs[-1].end == row.node.start:
            if not pairs_in(row.own[0].text):  # a further value of a label that spans rows
                last = self.pairs[-1]
                last.value, last.end = f"{last.value} {row.own[0].text}".strip(), row.node.end
                outline.take(row.node.start, row.node.end)
            return
        if len(row.filled) == 1 < len(row.own) and all(cell.node.tag == "th" for cell in row.own) and row.trusts_th:
            return  # a section's title
        for label, value in self._couples(row):
            start, end = label.node.start, value.node.end
            if end - start > _MAX_VALUE_RUNS or not outline.is_free(start, end):
                continue
            outline.take(start, end)
            if not outline.has_control(value.node) and (value.text or not outline.has_control(label.node)):
                pattern = f"{pattern_of(row.table)} > tr > {label.node.tag} + {value.node.tag}"
                text = value.text or icon_of(value)
                self.pairs.append(Pair(clean_label(label.text), text, start, end, value.node, pattern, table=row.table))

    def _couples(self, row: Row) -> Iterator[tuple[Cell, Cell]]:
        cells = [cell for cell in row.own if cell.text not in COLONS]
        marked = [at for at, cell in enumerate(cells) if cell.text.endswith(COLONS) and self.judge.score(cell)]
        if marked and marked == list(range(0, len(cells), 2)) and len(cells) % 2 == 0:
            yield from zip(cells[::2], cells[1::2], strict=True)
            return
        even = paired_cells(Row(row.node, cells, cells, row.table)) if cells else []
        if (
            even
            and all(cells[at] in even[::2] for at in marked[:SAMPLE_ROWS])
            and (not marked or len(even) == len(cells))
        ):
            couples = list(zip(even[::2], even[1::2], strict=True))
            if not marked or all(label.text.endswith(COLONS) or value.text for label, value in couples if label.text):
                yield from ((label, value) for label, value in couples if self._can_label(label))
                return
        for at, stop in zip(marked, [*marked[1:], len(cells)], strict=False):
            if values := cells[at + 1 : stop]:
                yield cells[at], next((cell for cell in values if cell.text), values[0])

    def _can_label(self, cell: Cell) -> bool:
        return self.judge.score(cell) > 0 or (cell.node.tag == "th" and bool(cell.text))
