"""Cells that are ambiguous alone, such as 1.234 and 02/11/2023, settled by the other cells of their file."""

import re
from collections.abc import Sequence

Cells = dict[str, str]

_DECIMAL_COMMA = re.compile(r"-?(?:\d+,\d{1,2}|\d{1,3}(?:\.\d{3})+,\d+)")
_DECIMAL_POINT = re.compile(r"-?[\d,]+\.(?:\d{1,2}|\d{4,})")
_CONTINENTAL = re.compile(r"-?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})")


def settle_ambiguous(rows: Sequence[Cells], columns: Sequence[str]) -> None:
    """Rewrite them in place. Where the file gives no clue, they stay as they are."""
    texts = {name: {row[name] for row in rows} - {""} for name in columns}
    every = set().union(*texts.values())
    has_decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, every)) and not any(map(_DECIMAL_POINT.fullmatch, every))
    for name, column in texts.items():
        changes = _dates(column)
        if has_decimal_comma and all(map(_CONTINENTAL.fullmatch, column)):
            changes = {text: text.replace(".", "").replace(",", ".") for text in column if _EITHER_WAY.fullmatch(text)}
        for row in rows if changes else ():
            row[name] = changes.get(row[name], row[name])


def _dates(column: set[str]) -> Cells:
    found = [match for text in column if (match := _DAY_AND_MONTH.match(text))]
    is_day_first, is_month_first = (any(int(match[part]) > 12 for match in found) for part in (1, 2))
    if is_day_first == is_month_first:
        return {}
    form = r"\3-\2-\1" if is_day_first else r"\3-\1-\2"
    return {match.string: match.expand(form) + match.string[match.end() :] for match in found}
