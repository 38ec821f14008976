"""Telling which of the sites' section names mean the same."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from gleanery.project.domain import Domain
from gleanery.text.normal import fold


@dataclass(frozen=True)
class SectionWords:
    """The news domain's words for sections, each list explained in the domain file."""

    openings: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()

    @classmethod
    def of(cls, domain: Domain | None) -> Self:
        words = domain.words if domain else {}
        return cls(*(tuple(words.get(name, ())) for name in ("section_opening", "section_ending", "same_section")))

    def key(self, name: str) -> str:
        """The same for 国内, 国内新闻 and 國內頻道, and for Sport and Sports News."""
        stem = _stem(name, self.openings, self.endings)
        return self._meanings.get(stem, stem)

    def group(self, sections: Iterable[str]) -> dict[str, list[str]]:
        """The sections of each topic, which is named after the plainest of them."""
        groups: dict[str, list[str]] = defaultdict(list)
        for name in sorted(sections, key=lambda name: (name.lower() != self.key(name), len(name), name)):
            groups[self.key(name)].append(name)
        return {names[0]: names for names in groups.values()}

    @cached_property
    def _meanings(self) -> dict[str, str]:
        """Lines that share a name are joined, so that a project can add to a built-in line."""
        meanings: dict[str, str] = {}
        for line in self.synonyms:
            stems = [_stem(name, self.openings, self.endings) for name in re.split("[=＝]", line)]
            joined = [meanings.setdefault(stem, stem) for stem in stems]
            meanings = {stem: joined[0] if meaning in joined else meaning for stem, meaning in meanings.items()}
        return meanings


@lru_cache(maxsize=4096)
def _stem(name: str, openings: tuple[str, ...], endings: tuple[str, ...]) -> str:
    """A name without its generic words and its plural. At least two characters stay, so 出版 keeps its 版."""
    before = (re.escape(fold(word)) + (" " if word.isascii() else "(?=..)") for word in openings)
    after = ((" " if word.isascii() else "(?<=..)") + re.escape(fold(word)) for word in endings)
    generic = re.compile(f"^(?:{'|'.join(before)})|(?:{'|'.join(after)})$")
    stem = " ".join(re.findall(r"\w+", fold(name)))
    while (shorter := generic.sub("", stem, count=1).strip()) != stem:
        stem = shorter
    return re.sub(r"(?<=[a-z]{3})(?<!s)s$", "", stem).replace(" ", "") or name
