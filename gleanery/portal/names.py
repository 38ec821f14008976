"""Display names for a domain's entities, attributes and values. The Chinese comes from its domain file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gleanery.messages import is_known, say
from gleanery.project.domain import Attribute, Domain

_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
# 建筑面积 names an attribute better than 实测建筑面积 does, but 面积 alone is too vague.
_SHORTEST_PLAIN_LABEL = 4
_NAMES_A_LIST = ("表", "信息", "查询", "公示")


@dataclass(frozen=True)
class Names:
    language: str

    def plain(self, name: str) -> str:
        """A domain, or a column or value that no domain file describes."""
        if is_known(key := f"names.{name}"):
            return say(self.language, key)
        return name if name.isupper() else _WORD_BREAK.sub(" ", name).capitalize()

    def entity(self, domain: Domain, entity: str) -> str:
        things = [name for name in domain.entities[entity].names if not name.endswith(_NAMES_A_LIST)]
        return self._chinese(things) or self.plain(entity)

    def entities(self, domain: Domain, entity: str) -> str:
        name = self.entity(domain, entity)
        return re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s" if self.language == "en" and name[-1] != "s" else name

    def attribute(self, domain: Domain, entity: str, name: str) -> str:
        attribute = domain.entities[entity].attributes.get(name)
        return (attribute and self._chinese(attribute.labels)) or self.plain(name)

    def value(self, attribute: Attribute, value: str) -> str:
        """One of an attribute's canonical values."""
        return value if value.isupper() else self._chinese(attribute.values.get(value, ())) or self.plain(value)

    def unit(self, unit: str) -> str:
        return self.plain(unit) if is_known(f"names.{unit}") else unit

    def _chinese(self, words: Sequence[str]) -> str:
        chinese = [word for word in words if _CHINESE.search(word)]
        if self.language != "zh" or not chinese:
            return ""
        plainer = (word for word in chinese[1:] if len(word) >= _SHORTEST_PLAIN_LABEL and chinese[0].endswith(word))
        return next(plainer, chinese[0])
