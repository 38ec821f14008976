"""Tokenizing text for the search index.

Chinese is indexed as overlapping pairs of characters, and as single ones. A phrase of pairs finds any substring with no
dictionary, and a pair's list of entries is far shorter than a character's.
"""

import re
import unicodedata
from collections.abc import Iterator
from operator import add

from gleanery.text.normal import fold

HAN = "\u3007\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
"""With kana and hangul, whose words are not set apart either."""
LETTER = rf"[^\W\d{HAN}]"
ATOM = re.compile(rf"\d+|{LETTER}+")
FRAGMENT_LENGTH = 3  # shorter pieces of a name's letters and digits are found in nearly every name
MAX_JOINED_ATOMS = 6  # RTX4060Ti-O8G has six; addresses and hashes have more

_RUN = re.compile(rf"([{HAN}]+)|({ATOM.pattern})|(\W+)")
_CHAIN = re.compile(rf"[^\W{HAN}]+(?:-[^\W{HAN}]+)*")
_SPELLED = re.compile(rf"[^\W{HAN}]+")
_HAN = re.compile(f"[{HAN}]")
_JOINERS = frozenset("-‐‑–−_./'’")
# Simplified text uses these as well, so `fold` leaves them alone.
_SHARED_FORMS = str.maketrans("後於乾麽著夥藉徵瞭", "后于干么着伙借征了")


class _Folding(dict[int, str]):
    """Characters fold one by one, so that a piece of a text folds as it does within the whole."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if unicodedata.category(character) in ("Cf", "Mn"):
            folded = ""
        elif character.isspace():
            folded = " "
        elif character in "™℠" or unicodedata.category(character) == "Cs":
            folded = "|"
        else:
            folded = "".join(map(_plain, fold(character).translate(_SHARED_FORMS)))
        self[code] = folded
        return folded


def _plain(character: str) -> str:
    if character.isalnum():
        base = unicodedata.normalize("NFD", character)[0]
        return base if base.isascii() else character
    return "-" if character in _JOINERS else "" if unicodedata.combining(character) else "|"


_FOLDING = _Folding()


def folded(text: str) -> str:
    """Letters and digits without case, width, accent or script; spaces; `-` for marks inside words; `|` for others."""
    return text.translate(_FOLDING)


def origins(text: str) -> list[int] | range:
    """For each character of the folded text, its position in the text."""
    if all(len(_FOLDING[ord(character)]) == 1 for character in set(text)):
        return range(len(text))
    return [position for position, character in enumerate(text) for _ in _FOLDING[ord(character)]]


def sequence(text: str) -> list[str]:
    """The words, numbers and pairs of a folded text, in order. A character pairs with a word too, as in 3号."""
    tokens: list[str] = []
    last_han = last_atom = ""
    for han, atom, gap in _RUN.findall(text):
        if han:
            if last_atom:
                tokens.append(last_atom + han[0])
            tokens += map(add, han, han[1:])
        elif atom:
            if last_han:
                tokens.append(last_han[-1] + atom)
            tokens.append(atom)
        elif gap == " ":
            continue
        last_han, last_atom = han, atom
    return tokens


def fragments(spelled: str) -> list[str]:
    """Overlapping pieces of letters and digits, marked so that none equals a word."""
    return [f"_{spelled[start : start + FRAGMENT_LENGTH]}" for start in range(len(spelled) - FRAGMENT_LENGTH + 1)]


def is_fragment(token: str) -> bool:
    return token.startswith("_")


def index_text(text: str, is_name: bool = False) -> str:
    """Every token by which a text is found. A name is found by any part of its letters and digits too."""
    text = folded(text)
    tokens = sequence(text)
    tokens += _HAN.findall("".join(dict.fromkeys(text)))
    tokens += _joined(text)
    if is_name:
        for spelled in _SPELLED.findall(text.replace("-", "").replace(" ", "")):
            tokens += fragments(spelled)
    return " ".join(tokens)


def _joined(text: str) -> Iterator[str]:
    """Model numbers and hyphenated words as they are typed without their marks: c6-00 gives c6 and c600."""
    for chain in _CHAIN.findall(text):
        if not (chain.isalpha() or chain.isdigit()):
            atoms = ATOM.findall(chain)
            for start in range(len(atoms) - 1):
                for end in range(start + 2, min(len(atoms), start + MAX_JOINED_ATOMS) + 1):
                    if not (word := "".join(atoms[start:end])).isdigit():
                        yield word
