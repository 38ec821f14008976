"""Hashes that tell when two pages say the same thing."""

from collections import Counter
from functools import lru_cache

import orjson

from gleanery.storage.hashing import hex_hash
from gleanery.text.normal import fold

KEYWORDS = 10  # few enough to survive a changed byline, and enough to tell two reports of one event apart


def data_fingerprint(*parts: object) -> str:
    """A hash of JSON-like values in their order, such as a list's total, rows and links. Any change counts."""
    return hex_hash(orjson.dumps(parts, default=str), 16)


@lru_cache(maxsize=256)
def text_fingerprint(text: str) -> str:
    """16 hex digits of the MD5 of the text's top keywords, sorted by pinyin. Like texts share it."""
    import rjieba
    from pypinyin import lazy_pinyin

    counts = Counter(word for word in rjieba.cut(fold(text)) if _is_keyword(word))
    top = sorted(counts, key=lambda word: (-counts[word], -len(word), word))[:KEYWORDS]
    return hex_hash(" ".join(sorted(top, key=lambda word: (lazy_pinyin(word), word))), 16) if top else ""


def _is_keyword(word: str) -> bool:
    """Whether a word is long enough to be content, unlike 的, 了, the or with."""
    return word.isalpha() and len(word) >= (5 if word.isascii() else 2)
