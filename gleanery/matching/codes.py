"""Makers' codes, such as KD-55XF8505, which shops shorten, lengthen and space as they like."""

import re
from functools import lru_cache
from string import ascii_lowercase

LONG_CODE = 6
"""From this length on, letters added to a code mostly tell a colour or a market; to a shorter one, another model."""

_DIGITS = re.compile(r"\d+")


def is_code(word: str) -> bool:
    is_year = len(word) == 4 and word.isdigit() and "1990" < word < "2040"
    return len(word) > 3 and word.isascii() and not is_year and _DIGITS.search(word) is not None


def is_full_code(code: str) -> bool:
    """Whether it is a maker's part number, like RF4520KX, and no name of a series, like Book15Pro."""
    return len(code) >= LONG_CODE and (sum(map(str.isdigit, code)) > 2 or len(_DIGITS.findall(code)) > 1)


def telling(code: str) -> float:
    """How distinctive a code is, from 0 to 1: how unlikely two products are to share it by chance."""
    return min(1.0, (len(code) - 2 - 1.5 * code.isdigit()) / 5)


def nearness(first: str, second: str) -> float:
    """Near 1 if one code holds the other, about half if they differ in their last letters, and otherwise 0."""
    if len(first) > len(second):
        first, second = second, first
    stem, numbers = _parts(first)
    if stem not in second:
        return 0.0
    if first in second:
        return 1 - 0.04 * min(5, len(second) - len(first)) if numbers[-1] in _parts(second)[1] else 0.0
    return 0.45 if len(stem) >= LONG_CODE and numbers == _parts(second)[1] else 0.0


@lru_cache(maxsize=4096)
def _parts(code: str) -> tuple[str, list[str]]:
    return code.rstrip(ascii_lowercase), _DIGITS.findall(code)
