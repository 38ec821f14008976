"""Hashes that tell when two pages say the same thing."""

import re
from collections import Counter
from functools import lru_cache

import orjson

from gleanery.storage.hashing import hex_hash
from gleanery.text.normal import fold

KEYWORDS = 10  # few enough to survive a changed byline, and enough to tell two reports of one event apart
MIN_SIMILARITY = 0.85  # of shingles: a reprint with another source line stays above, a rewrite falls far below
_SHINGLE = 4
_NOT_WORD = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def data_fingerprint(*parts: object) -> str:
    """A hash of JSON-like values in their order, such as a list's total, rows and links. Any change counts."""
    return hex_hash(orjson.dumps(parts, default=str), 16)


@lru_cache(maxsize=256)
def text_fingerprint(text: str) -> str:
    """16 hex digits of the MD5 of the text's top keywords, sorted by pinyin. Confirm a match with `is_same_text`."""
    import rjieba
    from pypinyin import lazy_pinyin

    counts = Counter(word for word in rjieba.cut(fold(text)) if _is_keyword(word))
    top = sorted(counts, key=lambda word: (-counts[word], -len(word), word))[:KEYWORDS]
    return hex_hash(" ".join(sorted(top, key=lambda word: (lazy_pinyin(word), word))), 16) if top else ""


def is_same_text(first: str, second: str) -> bool:
    """Whether two texts are nearly the same. One may add numbers, as in a dateline, but a changed number counts."""
    first, second = fold(first), fold(second)
    numbers, other_numbers = set(_NUMBER.findall(first)), set(_NUMBER.findall(second))
    if numbers - other_numbers and other_numbers - numbers:
        return False
    ours, theirs = _shingles(first), _shingles(second)
    return len(ours & theirs) >= MIN_SIMILARITY * len(ours | theirs)


def _is_keyword(word: str) -> bool:
    """Whether a word is long enough to be content, unlike 的, 了, the or with."""
    return word.isalpha() and len(word) >= (5 if word.isascii() else 2)


def _shingles(text: str) -> set[str]:
    text = _NOT_WORD.sub("", text)
    return {text[start : start + _SHINGLE] for start in range(max(1, len(text) - _SHINGLE + 1))}
