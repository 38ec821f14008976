"""The forms in which texts are shown and compared."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\xad"))
_HAN = re.compile(r"[\u3400-\u9fff]")
_NOT_WORD = re.compile(r"[\W_]+")
_KEY_MARKS = str.maketrans("[{【〔〖〈《<]}】〕〗〉》>•・‧∙‐‑–—―−、", "(((((((())))))))····------,", "\"'“”‘’「」『』")


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Input that could not be read, kept so that it can be counted and reviewed."""

    text: str
    reason: str


def collapse(text: str) -> str:
    """Text as a browser shows it: runs of white space become one space."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(text.translate(_INVISIBLE).split())


def shortened(text: str, length: int) -> str:
    """At most `length` characters, ending in an ellipsis if some were cut."""
    return text if len(text) <= length else text[: length - 1] + "…"


def encodable(text: str) -> str:
    """Text with `?` for half a surrogate pair, which JSON can carry and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def simplified(text: str) -> str:
    """Traditional characters as simplified ones."""
    if text.isascii():
        return text
    try:
        text.encode("gb2312")  # holds no traditional characters, and spares us loading OpenCC
    except UnicodeEncodeError:
        return _converter()(text)
    return text


def fold(text: str) -> str:
    """Text without differences of width, case and script."""
    return simplified(unicodedata.normalize("NFKC", text)).casefold()


@lru_cache(maxsize=16_384)
def label_key(label: str) -> str:
    """The form in which labels are compared: folded, without spaces or punctuation."""
    return _NOT_WORD.sub("", fold(label))


@lru_cache(maxsize=65_536)
def fold_key(text: str) -> str:
    """The form in which keys are compared. Unlike a label, `1-01` stays apart from `10-1`."""
    return collapse(fold(text)).replace(" ", "").translate(_KEY_MARKS)


@cache
def _converter() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert
