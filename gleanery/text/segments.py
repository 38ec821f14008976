"""Running Chinese and English text, cut into words."""

import re
import unicodedata
from functools import lru_cache
from itertools import starmap

from gleanery.text.normal import encodable, fold, simplified

_HAN = "\u3400-\u9fff"
_LETTER = rf"[^\W_{_HAN}]"
_RUN = re.compile(rf"([{_HAN}]+)|({_LETTER}+(?:(?:(?<=\d)[.,](?=\d)|['’](?=[a-z])){_LETTER}+)*)|[.!?。\n\"“:]")
_NAME_TAGS = frozenset(["nr", "nrt", "nrfg", "ns", "nt", "nz"])  # people, places, bodies and other proper nouns
_FUNCTION_TAGS = frozenset("cdefopqruy")  # first letters: conjunctions, adverbs, pronouns, particles and the like

NAME, FUNCTION, PLAIN = "name", "function", "plain"


def segment(text: str) -> list[str]:
    """The folded words and numbers of a text, in order, without punctuation."""
    words: list[str] = []
    for han, other in _RUN.findall(fold(_narrowed(text))):
        if han:
            import rjieba

            words += rjieba.cut(han)
        elif other:
            words.append(other)
    return words


def segment_with_roles(text: str) -> list[tuple[str, str]]:
    """Like `segment`, with roles. Names are known by the dictionary, by being new to it, or by capitals."""
    words: list[tuple[str, str]] = []
    is_first = True
    for han, other in _RUN.findall(simplified(unicodedata.normalize("NFKC", _narrowed(text)))):
        if han:
            import rjieba

            words += starmap(_with_role, rjieba.tag(han))
        elif other:
            words.append((other.casefold(), NAME if other[0].isupper() and not is_first else PLAIN))
        is_first = not (han or other)
    return words


def _narrowed(text: str) -> str:
    """Encodable text with the usual full-width marks as NFKC gives them. It is far quicker on text that needs none."""
    for wide, narrow in zip("，：；（）！？％\u3000\xa0", ",:;()!?%  ", strict=True):
        text = text.replace(wide, narrow)
    return encodable(text)


@lru_cache(maxsize=50_000)
def _with_role(word: str, tag: str) -> tuple[str, str]:
    import rjieba

    is_name = tag in _NAME_TAGS or (len(word) > 1 and not rjieba.has_word(word))
    return word, NAME if is_name else FUNCTION if tag[0] in _FUNCTION_TAGS else PLAIN
