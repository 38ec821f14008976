"""Keywords as people type them, found in Chinese and English text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gleanery.text.normal import fold

_TERM = re.compile(r'["“]([^"”]+)["”]|([^\s"“”]+)')
_RUN = re.compile(r"[a-z]+|[0-9]+|\S")


def has_keywords(folded_text: str, keywords: Sequence[str], without: Sequence[str]) -> bool:
    """Whether any of the keywords occurs, if there are some, and none of `without`."""

    def has(keyword: str) -> bool:
        return all(term.search(folded_text) for term in _terms(keyword))

    return (not keywords or any(map(has, keywords))) and not any(map(has, without))


@lru_cache(maxsize=4096)
def _terms(keyword: str) -> list[re.Pattern[str]]:
    return [_pattern(runs) for found in _TERM.findall(fold(keyword)) if (runs := _RUN.findall("".join(found)))]


def _pattern(runs: list[str]) -> re.Pattern[str]:
    """`ai` is not in `said` and `15` is not in `150`, but `iphone15` is in `iPhone 15s`."""
    start = next((rf"(?<!{kind})" for kind in ("[a-z]", "[0-9]") if re.match(kind, runs[0])), "")
    end = "(?:e?s)?(?![a-z])" if re.match("[a-z]", runs[-1]) else "(?![0-9])" if runs[-1].isdigit() else ""
    return re.compile(start + r"\s*".join(map(re.escape, runs)) + end)
