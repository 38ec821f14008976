"""Where a query's words are in a text, and the passage that shows most of them."""

import re
from functools import lru_cache
from itertools import islice

from gleanery.search.hits import Snippet
from gleanery.search.tokens import FRAGMENT_LENGTH, HAN, LETTER, folded, origins

WIDTH = 200  # columns, of which a Chinese character takes two: two lines of a result page
MAX_MARKS = 200  # enough to choose a passage from

_HAN = re.compile(f"[{HAN}]")
_MIXED = re.compile(rf"[- ]|\d\D|\D\d|[{HAN}]{LETTER}|{LETTER}[{HAN}]")


def highlighted(text: str, words: tuple[str, ...], is_name: bool = False) -> Snippet:
    """The whole text. In a name, parts of words are marked too."""
    return Snippet(text, tuple((start, end) for start, end, _ in _marks(text, words, is_name)))


def passage(text: str, words: tuple[str, ...]) -> Snippet:
    text = " ".join(text.split())
    marks = _marks(text, words, is_name=False)
    length = WIDTH // 2 if _HAN.search(text, 0, WIDTH) else WIDTH
    lead = length // 4

    def variety(mark: tuple[int, int, str]) -> int:
        return sum(
            map(len, {word for start, end, word in marks if mark[0] <= start and end <= mark[0] + length - lead})
        )

    best = max(marks, key=variety)[0] if marks else 0
    start = max(0, min(best - lead, len(text) - length))
    if start and (space := text.find(" ", start - 1, best)) >= 0:
        start = space + 1
    end = start + length
    if end < len(text) and (space := text.rfind(" ", end - lead // 2, end + 1)) >= 0:
        end = space
    opening = "…" if start else ""
    shift = len(opening) - start
    shown = tuple((max(a, start) + shift, min(b, end) + shift) for a, b, _ in marks if a < end and b > start)
    return Snippet(opening + text[start:end] + ("…" if end < len(text) else ""), shown)


def _marks(text: str, words: tuple[str, ...], is_name: bool) -> list[tuple[int, int, str]]:
    if not words:
        return []
    positions = origins(text)
    marks: list[tuple[int, int, str]] = []
    for found in islice(_pattern(words, is_name).finditer(folded(text)), MAX_MARKS):
        start, end = positions[found.start()], positions[found.end() - 1] + 1
        if marks and start <= marks[-1][1]:
            start = marks.pop()[0]
        marks.append((start, end, found[0]))
    return marks


@lru_cache(maxsize=64)
def _pattern(words: tuple[str, ...], is_name: bool) -> re.Pattern[str]:
    choices = []
    for word in sorted(words, key=len, reverse=True):
        letters = word.replace("-", "").replace(" ", "")
        gap = "[- ]?" if is_name or _MIXED.search(word) else "-?" if word.isalpha() else ""
        choice = gap.join(letters)
        if not is_name or len(letters) < FRAGMENT_LENGTH or _HAN.search(letters):
            choice = _edge(letters[0], "(?<!{})") + choice + _edge(letters[-1], "(?!{})")
        choices.append(choice)
    return re.compile("|".join(choices))


def _edge(character: str, look: str) -> str:
    return "" if _HAN.match(character) else look.format(r"\d" if character.isdecimal() else LETTER)
