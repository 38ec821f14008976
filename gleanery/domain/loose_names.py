"""Comparing the names that two sites give to a thing. Numbers and directions tell neighbours apart, so they count."""

import re
from functools import lru_cache

from gleanery.text.normal import fold
from gleanery.text.numbers import parse_number

_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
_ORDINAL = re.compile(r"[零〇一二两三四五六七八九十]+(?=[期号栋幢座区#]|组团|单元)")
_ROMAN_ORDINAL = re.compile(r"(?<![a-z])(?:i{1,3}|iv|vi?)(?=[期区])|(?<=phase )(?:i{1,3}|iv|vi?)\b")
# Words that only say "number": 1号楼, 1栋, 1# and Block 1 are one name.
_COUNTER = re.compile(r"(?<=[\da-z])\s*(?:[号#]?[楼栋幢座室]|[号#])|第(?=\s*\d)|\b(?:building|block|tower|no)\b")
_TOKEN = re.compile(r"\d+|[a-z]+|[^\W\da-z_]")
_MARK = re.compile(r"\d+|(?<![a-z])[a-z](?![a-z])|[东南西北中](?=[区苑院园侧楼塔]|地块)|\b(?:north|south|east|west)\b")


@lru_cache(maxsize=65_536)
def loose_name(name: str) -> str:
    """A name without punctuation, leading zeros and counting words, and with its ordinals in digits."""
    text = _ORDINAL.sub(lambda found: str(parse_number(found[0]) or found[0]), fold(name))
    text = _COUNTER.sub(" ", _ROMAN_ORDINAL.sub(lambda found: _ROMAN[found[0]], text))
    loose = ""
    for token in _TOKEN.findall(text):
        if loose[-1:].isascii() and loose and token.isascii():
            loose += " "
        loose += (token.lstrip("0") or "0") if token.isdigit() else token
    return f"-{loose}" if text.startswith("-") else loose or name


def marks(loose: str) -> list[str]:
    """What sets a phase or a building apart from the next: its numbers, letters and directions."""
    return _MARK.findall(loose)


def are_apart(loose: str, other: str) -> bool:
    """Whether two names are those of neighbours, such as two phases."""
    ours, theirs = marks(loose), marks(other)
    return bool(ours and theirs) and ours != theirs


def is_same_address(address: str, other: str) -> bool:
    """Whether one address only adds to the other, as 河西区中山路1号 does to 中山路1号."""
    short, long = sorted(map(loose_name, (address, other)), key=len)
    return short in long and set(marks(short)) <= set(marks(long))
