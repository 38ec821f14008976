"""Telling the records of a user's sheet from its section names, totals and footers."""

import re
from collections.abc import Sequence

from gleanery.documents.layout import is_figure, is_pair, is_remark, is_total
from gleanery.messages import Message
from gleanery.project.sheet_headers import RawRow

USUALLY = 0.6
"""A column is expected in a record if more than this share of the rows with several cells fill it."""

_SECTION = re.compile(r"[一二三四五六七八九十]+、.+|[(（][一二三四五六七八九十]+[)）].+|【[^】]+】")
_CODE = re.compile(r"(?=.*[\d/])[!-~]+|[\d\W]+")  # an id, a number, a date or an address
_FILLER = re.compile(r"\W+|共?\s*\d+\s*\w{1,2}")  # beside a total: a dash, or 共6件


def non_records(rows: Sequence[RawRow], width: int) -> dict[int, str]:
    """By row number, what each row is that holds no record. `width` is the number of labelled columns."""
    full = [row.cells for row in rows if len(row.own) > 1 and not is_total(row.own)]
    columns = [[cells[at] for cells in full if cells[at]] for at in range(len(rows[0].cells) if rows else 0)]
    expected = [at for at, texts in enumerate(columns) if len(texts) > USUALLY * len(full)]
    coded = {at for at in expected if all(map(_CODE.fullmatch, columns[at]))}
    kinds: dict[int, str] = {}
    for row in rows:
        has_gap = not all(row.cells[at] for at in expected)
        if _is_total_row(row, has_gap):
            kinds[row.number] = Message("sheets.total")
        elif len(row.own) == 1 and (has_gap or row.is_banner) and width > 1:
            text = row.own[0]
            is_misfit = row.cells.index(text) in coded and not _CODE.fullmatch(text)
            if is_remark(text):
                kinds[row.number] = Message("sheets.note")
            elif is_misfit or _SECTION.fullmatch(text) or (row.is_banner and has_gap):
                kinds[row.number] = Message("sheets.heading")
    return kinds | dict.fromkeys(_footer(rows, expected, kinds), Message("sheets.footer"))


def _is_total_row(row: RawRow, has_gap: bool) -> bool:
    """A record may hold the word too, as the brand Total, but then has other words and its usual cells."""
    if not is_total(row.own):
        return False
    words = [text for text in row.own if not is_figure(text) and not _FILLER.fullmatch(text)]
    return len(words) < 2 or (has_gap and len(words) < 3 and not all(map(str.isascii, words)))


def _footer(rows: Sequence[RawRow], expected: Sequence[int], kinds: dict[int, str]) -> list[int]:
    """The closing rows from the first remark or signature on, such as 制表人：王芳."""
    start = len(rows)
    for at in reversed(range(len(rows))):
        row = rows[at]
        has_gap = not all(row.cells[column] for column in expected)
        is_signed = row.own[0].endswith((":", "：")) or all(map(is_pair, row.own))
        if (has_gap and is_signed) or (len(row.own) == 1 and is_pair(row.own[0]) and is_remark(row.own[0])):
            start = at
        elif row.number not in kinds and not (has_gap and len(row.own) == 1):
            break
    return [row.number for row in rows[start:] if kinds.get(row.number) != Message("sheets.total")]
