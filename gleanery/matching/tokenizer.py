"""Tokenizing a title into pieces: runs of letters, numbers, amounts with their unit, and Chinese characters."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from sys import intern

from gleanery.matching.vocabulary import MatchingVocabulary
from gleanery.text.normal import fold

MAX_TITLE_LENGTH = 300
"""A title's later characters are not compared. Shops allow about 200."""
MAX_TERABYTES = 200
"""A larger number before TB is part of a model's code."""

_MARKS = re.compile(r"[™®©]|(?<=[A-Za-z])['’](?=s\b)")
_PLUS = re.compile(r"(?<=[a-z\d])\+(?![a-z\d]| \d+ ?[gt]b?\b)|(?<=pro)\+")
_BOTH_MEMORIES = re.compile(r"(?<![a-z\d.])(\d{1,2})(?:gb?)? ?[+/] ?(\d{2,3}(?=gb?|(?![a-z\d]))|\d(?=tb?))(gb?|tb?)?")
_TERABYTES = re.compile(r"(?<![a-z\d.])([12])t(?![a-z\d])(?=\W*(?:固态|硬盘|存储|ssd|hdd))")
_WHOLE_VERSION = re.compile(r"(?<=\d) ?\.0+(?![\d.])")
_DOT_IN_CODE = re.compile(r"(?<=[a-z]{2}\d{3})\.(?=\d)|(?<=[a-z\d]\d\d)\.(?=\d{3})|(?<=\d) (?=\.\d)")
_STORAGE_GB = {"16", "32", "64", "128", "256", "512"}
_CONTAINERS = "盒瓶罐听袋包支卷桶箱提"
_TIMES = re.compile(rf"(?:(?<=\d[gl克斤升抽片])|(?<=\d(?:ml|kg|oz|毫升))) ?[*x×] ?(\d{{1,3}})(?![\d.a-z{_CONTAINERS}])")
_TIMES_SIGN = re.compile(rf"(?:(?<=\d[gl])|(?<=\d(?:ml|kg|oz))|(?<=[\u3400-\u9fff]))x(?=\d+[{_CONTAINERS}])")
_COUNT_FIRST = re.compile(r"(?:pack|case) of (\d{1,3})(?!\d)|(?<![\w.])(\d{1,3}) ?[x×] ?(?=[\d.]+ ?(?:ml|l|kg|oz)\b)")
_BASE_UNITS = {
    "tb": ("gb", 1000),
    "ml": ("l", 0.001),
    "floz": ("l", 0.02957),
    "克": ("kg", 0.001),
    "斤": ("kg", 0.5),
    "lb": ("kg", 0.4536),
    "oz": ("kg", 0.02835),
}
_NETWORKS = {"2g", "3g", "4g", "5g"}


class Gap(IntEnum):
    """The kind of separator between a piece and the one before it."""

    NONE = 0
    HYPHEN = 1
    SPACE = 2


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words that stands here. A Latin word must stand whole."""
    ordered = sorted({fold(word) for word in words} - {""}, key=lambda word: (-len(word), word))
    latin = [word for word in ordered if word[0].isascii() and word[0].isalnum()]
    whole = "|".join(re.escape(word) + r"(?![a-z\d])" * (word[-1].isascii() and word[-1].isalnum()) for word in latin)
    others = [re.escape(word) for word in ordered if word not in latin]
    return "|".join([*[rf"(?<![a-z\d])(?:{whole})"] * bool(latin), *others]) or "(?!)"


class Tokenizer:
    def __init__(self, vocabulary: MatchingVocabulary, editions: Iterable[str], brands: Iterable[str]) -> None:
        spellings = (*vocabulary.colours.items(), *vocabulary.synonyms.items())
        self._meanings = {fold(other): fold(word) for word, others in spellings for other in others}
        self._synonym = re.compile(any_of(self._meanings))
        self._units = {
            fold(other): fold(unit) for unit, others in vocabulary.units.items() for other in (unit, *others)
        }
        self.variants = frozenset(map(fold, (*vocabulary.variants, *editions)))
        self._brands = frozenset(brand for brand in brands if len(brand) > 3)
        glued = "|".join(re.escape(word) for word in sorted(self.variants) if len(word) > 2)
        self._glued = re.compile(f"([a-z]{{0,2}}?)({glued})({glued})?")
        self._split = lru_cache(maxsize=None)(self._split_letters)
        # A unit of one letter must touch its number: `1265 L` is more often a model than litres.
        units = "|".join(
            "[ -]?" * (len(unit) > 1 or not unit.isascii()) + re.escape(unit) + r"(?![a-z\d])" * unit.isascii()
            for unit in sorted(self._units, key=len, reverse=True)
        )
        phrases = any_of(word for word in self.variants if not word.isascii())
        self._piece = re.compile(
            rf"([\W_]*)(?:(?<![a-z\d.])(?<![a-z\d]-)(\d{{1,5}}(?:\.\d+)?)({units})"
            rf"|([a-zß-ɏа-я]+)|(\d+(?:\.\d+)?|{phrases}|[^\W_]))"
        )

    def plain(self, text: str) -> str:
        """Normalise a text's spelling."""
        text = fold(_MARKS.sub("", text[:MAX_TITLE_LENGTH]))
        text = self._synonym.sub(lambda found: f" {self._meanings[found[0]]} ", text)
        if "+" in text or "/" in text:
            text = _PLUS.sub(" plus ", _BOTH_MEMORIES.sub(_both_memories, text))
        text = _COUNT_FIRST.sub(r" \1\2pack ", _TIMES.sub(r" \1pack ", _TIMES_SIGN.sub(" ", text)))
        return _WHOLE_VERSION.sub("", _DOT_IN_CODE.sub("", _TERABYTES.sub(r"\1tb", text)))

    def cut(self, plain: str) -> tuple[list[str], list[Gap], dict[str, tuple[str, float]]]:
        """The pieces, the gap before each, and the unit and number of those that are amounts."""
        pieces: list[str] = []
        gaps: list[Gap] = []
        amounts: dict[str, tuple[str, float]] = {}
        is_open = False  # whether the last piece may be the start of a model's code
        for between, number, unit, letters, other in self._piece.findall(plain):
            gap = Gap.SPACE if not is_open or between not in ("", "-") else Gap.HYPHEN if between else Gap.NONE
            if number:
                piece, amount = self._amount(number, unit.strip(" -"))
                amounts[piece] = amount
                parts: tuple[str, ...] = (piece,)
            else:
                parts = self._split(letters) if letters else (intern(other),)
            for part in parts:
                is_code = not number and part.isascii() and part not in self.variants and part not in self._brands
                pieces.append(part)
                gaps.append(gap if is_code else Gap.SPACE)
                is_open, gap = is_code, Gap.NONE if is_code else Gap.SPACE
        return pieces, gaps, amounts

    def _amount(self, number: str, spelling: str) -> tuple[str, tuple[str, float]]:
        if (text := number + spelling) in _NETWORKS:
            return intern(text), ("network", float(number))
        unit, size = self._units[spelling], float(number)
        if unit == "tb" and size > MAX_TERABYTES:
            return intern(number + unit), (unit, size)
        unit, factor = _BASE_UNITS.get(unit, (unit, 1))
        size = round(size * factor, 6)
        if unit == "gb" and size % 1024 == 0:  # 1 TB is sold as 1000 GB and as 1024 GB
            size = size / 1024 * 1000
        return intern(f"{size:g}{unit}"), (unit, size)

    def _split_letters(self, letters: str) -> tuple[str, ...]:
        """Split words that sellers run together: oppor17, 9xpro, promax."""
        for end in range(len(letters) - 1, 3, -1):
            if letters[:end] in self._brands and len(letters) - end <= 4 and letters not in self._brands:
                return (intern(letters[:end]), *self._split(letters[end:]))
        found = self._glued.fullmatch(letters)
        return tuple(map(intern, filter(None, found.groups()))) if found else (intern(letters),)


def _both_memories(found: re.Match[str]) -> str:
    """8+128 and 8G+128G are 8 GB of memory and 128 GB of storage."""
    memory, storage, unit = found.groups("")
    if not unit and storage not in _STORAGE_GB:
        return found[0]
    return f" {memory}gb {storage}{unit[:1] or 'g'}b "
