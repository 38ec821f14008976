"""Header detection: whether a table's labels are above its values, or in cells beside them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gleanery.tables.labels import form_of, label_score
from gleanery.tables.matrix import WIDE_COLUMNS, Cell, Row, look_of
from gleanery.tables.outline import Outline
from gleanery.tables.vocabulary import TableVocabulary
from gleanery.text.labels import COLONS, KNOWN, POSSIBLE, TYPICAL, UNLIKELY
from gleanery.text.normal import has_han
from gleanery.text.pairs import pairs_in

# The mean score of a row or column in which about half the texts are typical labels and the rest could be.
_WORDED_AS_LABELS = (TYPICAL + POSSIBLE) / 2
# What a difference in markup, or a column of one type, counts for beside the words: as much as a typical word does.
_CLUE = TYPICAL - POSSIBLE
_MAX_HEADER_ROWS = 5
_YES_OR_NO = re.compile(r"[是否有无]|不?支持|yes|no|none|n/a|standard|optional|\W+", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")


def mean(values: Iterable[float]) -> float:
    numbers = list(values)
    return round(sum(numbers) / len(numbers), 9) if numbers else 0  # so that equal grades compare as equal


@dataclass(frozen=True)
class HeaderDetector:
    """Detects headers and labels from words, markup and value types. Each method looks at only a few rows."""

    outline: Outline
    vocabulary: TableVocabulary

    def score(self, cell: Cell) -> float:
        score = label_score(cell.text, self.vocabulary)
        return min(score, UNLIKELY) if score < TYPICAL and self._is_link(cell) else score

    def could_end_label(self, run: int) -> bool:
        """A quick test before a block is split into cells."""
        text = self.outline.texts[run]
        return len(text) < 4 or label_score(text, self.vocabulary) > UNLIKELY

    def is_typed(self, rows: Sequence[Row]) -> bool:
        """Whether some column holds numbers of one form."""
        return any(map(_is_of_one_type, _columns(rows).values()))

    def wording(self, cells: Iterable[Cell]) -> float:
        return mean(self.score(cell) for cell in cells if cell.text)

    def is_plain_header(self, row: Row) -> bool:
        """Whether the row is a header whatever follows it."""
        filled = row.filled
        if len(filled) < 2 or not all(self.score(cell) for cell in filled):
            return False
        if row.is_marked_as_header:
            return True
        could_be_pairs = len(filled) % 2 == 0 and self.wording(filled[1::2]) < _WORDED_AS_LABELS
        is_worded = self.wording(filled) > _WORDED_AS_LABELS and not could_be_pairs
        return is_worded and not self.has_marked_pairs(row) and not all(map(self._is_link, filled))

    def header_height(self, rows: Sequence[Row]) -> int:
        """How many of the first rows are a header; 0 if the first is not one."""
        if len(rows[0].own) < 2 or not rows[0].filled or _is_title_line(rows[0]):
            return 0
        if _is_lone_text(rows[0]) and len(rows) > 1 and len(rows[1].filled) > 2 and self.is_plain_header(rows[1]):
            return 0
        height = 1
        while height < min(len(rows), _MAX_HEADER_ROWS) and self._continues_header(rows, height):
            height += 1
        return height if self._is_header(rows[:height], rows[height:]) else 0

    def is_one_column(self, rows: Sequence[Row]) -> bool:
        """Whether the rows are a label over single values. A box of links has a title, which is not a label."""
        if len(rows) < 2 or any(len(row.cells) > 1 or row.node.end - row.node.start != 1 for row in rows):
            return False
        head, *cells = (row.own[0] for row in rows)
        if head.text.endswith(COLONS) or self._is_link(head) or any(pairs_in(cell.text) for cell in cells[:3]):
            return False
        return self.score(head) >= (TYPICAL if head.node.tag == "th" else KNOWN)

    def has_marked_pairs(self, row: Row) -> bool:
        """Whether colons, or `th` beside `td`, say that the row holds labels with their values."""
        cells = row.own[1:] if len(row.own) % 2 and row.own[0].height > 1 else row.own
        for cell, following in pairwise(cells[:WIDE_COLUMNS]):
            if following.text in COLONS:
                return True
            if cell.text.endswith(COLONS) and not following.text.endswith(COLONS) and self.score(cell):
                return True
        is_paired = bool(cells) and len(cells) % 2 == 0 and all(cell.node.tag == "td" for cell in cells[1::2])
        return is_paired and all(cell.node.tag == "th" for cell in cells[::2]) and self.score(cells[0]) > 0

    def has_pairs(self, rows: Sequence[Row]) -> bool:
        """Whether every other cell is a label. The first row's odd cells and the other rows' even cells decide."""
        split = [cells for row in rows if (cells := paired_cells(row))]
        if not split or not paired_cells(rows[0]) or len(split) * 2 <= len(rows):
            return False
        first, body = split[0], split[1:]
        sides = [cell for cells in body for cell in cells[::2] if cell.text]
        if not body:
            return self.wording(first[::2]) >= TYPICAL and self.wording(first[1::2]) <= POSSIBLE
        if not self.score(first[0]) or mean(self.score(cell) > 0 for cell in sides) < 0.8:
            return False
        as_side = self.wording(sides) - _CLUE * (len({cell.text for cell in sides}) < 0.5 * len(sides))
        as_header = self.wording(first[1::2])
        if all(self.score(cell) for cell in first[1::2] if cell.text):
            as_header += _CLUE * (rows[0].is_marked_as_header + self._stands_out(rows[0], rows[1:]))
            as_header += _CLUE * (
                len(body) > 1 and all(_is_of_one_type(c) for c in _value_columns(split)[: 1 + (len(body) < 3)])
            )
        side_looks = {look_of(cell, self.outline) for cell in (first[0], *sides)}
        is_set_apart = side_looks.isdisjoint(look_of(cell, self.outline) for cells in split for cell in cells[1::2])
        as_side += _CLUE * (is_set_apart and len(side_looks) == 1)
        as_side += _CLUE / 2 * _has_mixed_values(split)
        if len(first) > 2 and not is_set_apart and as_side < _WORDED_AS_LABELS:  # or any table of words would do
            return as_side > max(as_header, POSSIBLE - 0.05) and not any(map(_is_of_one_type, _value_columns(split)))
        return as_side >= max(as_header, POSSIBLE - 0.1)

    def is_transposed(self, rows: Sequence[Row]) -> bool:
        """Whether the first column holds the labels, and each further column a record."""
        size = len(rows[0].cells)
        if size < 3 or len(rows) < 2 or any(len(row.cells) != size or not self.score(row.cells[0]) for row in rows):
            return False
        if rows[0].cells[1].text in COLONS or len(rows[0].filled) < 3:
            return False
        side = self.wording(row.cells[0] for row in rows)
        is_marked = all(row.cells[0].node.tag == "th" for row in rows) and not rows[0].is_marked_as_header
        if side + _CLUE * is_marked < _WORDED_AS_LABELS or self.wording(rows[0].cells[1:]) > POSSIBLE:
            return False
        if self.wording(row.cells[2] for row in rows) > POSSIBLE:
            return False
        across = mean(_sameness(row.cells[1:]) for row in rows)
        down = mean(_sameness([row.cells[column] for row in rows[1:]]) for column in range(1, size))
        return across > down or (across == 1 and not rows[0].is_marked_as_header and side >= TYPICAL)

    def holds_a_pair(self, cell: Cell) -> bool:
        """Whether the cell is a typical label in an element of its own, and more."""
        node, outline = cell.node, self.outline
        is_split = node.end - node.start > 1 and outline.owners[node.start] is not outline.owners[node.end - 1]
        return is_split and label_score(outline.texts[node.start], self.vocabulary) >= TYPICAL

    def are_names_with_one_fact(self, rows: Sequence[Row], is_long: bool) -> bool:
        """Whether two columns are a list without a header: no label on the left, and one kind of value on the right.

        A few figures beside plain words are as likely one record's statistics, so numbers count only in a long table.
        """
        if len(rows) < 3 or any(len(row.filled) != 2 or len(row.cells) != 2 for row in rows):
            return False
        names, facts = [row.own[0] for row in rows], [row.own[1] for row in rows]
        if max(map(self.score, (*names, facts[0]))) >= TYPICAL or _sameness(facts) < 1:
            return False
        is_set_apart = {look_of(c, self.outline) for c in names}.isdisjoint(look_of(c, self.outline) for c in facts)
        values = [cell.text for cell in facts]
        if is_set_apart or rows[0].is_marked_as_header or any(map(_YES_OR_NO.fullmatch, values)):
            return False
        if form_of(values[0]) != "a":
            return is_long
        is_repeating = len(rows) > 3 and values[0] in values[1:] and not self._stands_out(rows[0], rows[1:])
        return _share_ending(values) or is_repeating

    def _is_link(self, cell: Cell) -> bool:
        node = cell.node
        return node.end > node.start and node.tag != "th" and self.outline.is_link[node.start] == 1

    def _continues_header(self, rows: Sequence[Row], at: int) -> bool:
        above, row = rows[at - 1], rows[at]
        if not row.filled or row.table is not above.table:
            return False
        if row.is_marked_as_header and above.is_marked_as_header:
            return True
        could_be_labels = mean(self.score(cell) > 0 for cell in row.filled)
        is_beside_tall = len(row.cells) > len(row.own)
        is_below_wide = len(row.cells) > len(above.cells) and any(cell.right > cell.left + 1 for cell in above.own)
        if is_beside_tall and is_below_wide:
            return could_be_labels > 0.5 or row.layout not in {other.layout for other in rows[at + 1 :]}
        if could_be_labels < 1:
            return False
        wording = self.wording(row.own)
        if is_beside_tall or is_below_wide:
            return wording > UNLIKELY and (wording >= _WORDED_AS_LABELS or self._differs_in_type(row, rows[at + 1 :]))
        return len(row.filled) > 1 and wording > _WORDED_AS_LABELS and min(map(self.score, row.filled)) >= POSSIBLE

    def _is_header(self, header: Sequence[Row], body: Sequence[Row]) -> bool:
        first = header[0]
        cells = [cell for row in header for cell in row.filled]
        if len(cells) < 2 and (not body or len(first.own) != len(body[0].cells)):
            return False
        if first.is_marked_as_header:
            return len(cells) > 1 or len(first.own) == 2
        if body and body[0].table is not first.table and self.is_plain_header(body[0]):
            return False  # a title bar or a row of tabs
        if not body:
            return len(cells) > 2 and self.is_plain_header(first)
        wording, could_be_labels = self.wording(cells), mean(self.score(cell) > 0 for cell in cells)
        if min(len(row.filled) for row in body[:3]) > 2 * len(cells) + 1:
            return False
        if len(body) > 1 and _heads_numbers(header[-1], body) and (not first.own[0].text or self.score(cells[0])):
            return True
        if could_be_labels < 0.75:
            return self.score(cells[0]) >= POSSIBLE and len(body) > 2 and self._is_bolder(first, body)
        if (
            wording >= _WORDED_AS_LABELS - 0.05
            and wording > self.wording(c for row in body[:3] for c in row.own) + 0.05
        ):
            return True
        if self._stands_out(first, body):
            return wording > POSSIBLE - 0.1 or (wording > UNLIKELY and self._differs_in_type(header[-1], body))
        if wording <= UNLIKELY + 0.05 or could_be_labels < 1 or (len(body) == 1 and wording < POSSIBLE - 0.1):
            return False
        return self._differs_in_type(header[-1], body) or (wording >= POSSIBLE and _heads_categories(header[-1], body))

    def _stands_out(self, row: Row, body: Sequence[Row]) -> bool:
        """Whether the row looks unlike all that follow. Stripes do not count, which takes two more rows to see."""

        def look(row: Row) -> tuple[object, ...]:
            get = row.node.attributes.get
            return get("class"), get("bgcolor"), "background" in get("style", ""), look_of(row.own[-1], self.outline)

        return len(body) > 1 and look(row) not in map(look, body[:4])

    def _is_bolder(self, row: Row, body: Sequence[Row]) -> bool:
        is_bold = all(look_of(cell, self.outline)[-1] for cell in row.filled)
        return is_bold and not any(look_of(other.own[-1], self.outline)[-1] for other in body[:3])

    def _differs_in_type(self, row: Row, body: Sequence[Row]) -> bool:
        """Whether numbers or links stand below one of the row's plain words."""
        columns = _columns(body)
        return any(
            mean(form_of(cell.text) != "a" or self._is_link(cell) for cell in columns.get(head.left, ())) >= 0.8
            for head in row.filled
            if self.score(head) >= POSSIBLE
        )


def paired_cells(row: Row) -> list[Cell]:
    """The row's cells as label, value, label, value, without spacers or a section's title; empty if they are odd."""
    cells = row.own
    if len(cells) % 2 and cells[0].height > 1:
        cells = cells[1:]
    if len(cells) % 2 or (cells and not cells[0].text):
        cells = [cell for cell in cells if cell.text]
    return [] if len(cells) % 2 else cells


def _columns(rows: Sequence[Row]) -> dict[int, list[Cell]]:
    columns: dict[int, list[Cell]] = {}
    for row in rows:
        for cell in row.filled:
            columns.setdefault(cell.left, []).append(cell)
    return columns


def _heads_numbers(row: Row, body: Sequence[Row]) -> bool:
    """Whether every column of like numbers, and there are several, has something else above it, such as a year."""

    def form(cell: Cell) -> str:
        return "year" if _YEAR.fullmatch(cell.text) else form_of(cell.text)

    columns = _columns(body)
    heads = [head for head in row.filled if _is_of_one_type(columns.get(head.left, ()))]
    return len(heads) > 1 and all(
        form(head) not in map(form, columns[head.left]) and head.text.strip("-—/") for head in heads
    )


def _heads_categories(row: Row, body: Sequence[Row]) -> bool:
    """Whether some column repeats a few words, and none repeats the word above it."""
    columns = {left: [cell.text for cell in cells] for left, cells in _columns(body).items()}
    for head in row.filled:
        below = columns.get(head.left, [])
        if head.text in below or (len(head.text) > 2 and _share_ending([head.text, *below])):
            return False
    return any(len(texts) > 2 and len(set(texts)) * 2 <= len(texts) for texts in columns.values())


def _share_ending(texts: Sequence[str]) -> bool:
    """Whether several Chinese names end alike, as those of districts, roads or companies do."""
    return len(texts) > 2 and len({text[-1] for text in texts}) == 1 and has_han(texts[0][-1])


def _sameness(cells: Sequence[Cell]) -> float:
    forms = Counter(form_of(cell.text) for cell in cells if cell.text)
    return max(forms.values()) / forms.total() if forms else 1


def _is_of_one_type(cells: Sequence[Cell]) -> bool:
    forms = Counter(form_of(cell.text) for cell in cells if cell.text)
    return any(form != "a" and count >= 0.8 * forms.total() and count > 1 for form, count in forms.items())


def _has_mixed_values(rows: Sequence[Sequence[Cell]]) -> bool:
    """Whether words stand beside values that differ in type from row to row, as no list's column does."""
    if len(rows) < 3 or any(form_of(cell.text) != "a" for row in rows for cell in row[::2] if cell.text):
        return False
    return all(_sameness(column) <= 0.5 or len(column) < 2 for column in _value_columns(rows))


def _value_columns(rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    return [[row[at] for row in rows[1:] if len(row) > at] for at in range(1, min(len(rows[0]), WIDE_COLUMNS), 2)]


def _is_lone_text(row: Row) -> bool:
    """Whether a row is a spreadsheet-style title: one narrow cell among blank ones."""
    filled = row.filled
    return len(row.own) > 3 and len(filled) == 1 and filled[0].right - filled[0].left == filled[0].height == 1


def _is_title_line(row: Row) -> bool:
    """Whether a row is a title line, such as a unit on the left and a date on the right."""
    filled = row.filled
    return len(filled) < 3 and any(value for cell in filled for _, value in pairs_in(cell.text))
