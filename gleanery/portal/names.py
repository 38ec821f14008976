"""Display names for a domain's entities, attributes, values and types, in one language."""

import re
from dataclasses import dataclass

from gleanery.messages import Message, is_known, say, worded
from gleanery.project.domain import Attribute, Domain
from gleanery.project.terms import attribute_term, entity_term, label_term, value_term

_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Names:
    language: str

    def plain(self, name: str) -> str:
        """A domain, or a column or value that no domain file describes."""
        if is_known(key := f"names.{name}"):
            return say(self.language, key)
        return name if name.isupper() else _WORD_BREAK.sub(" ", name).capitalize()

    def entity(self, domain: Domain, entity: str) -> str:
        return self._shown(entity_term(domain, entity))

    def entities(self, domain: Domain, entity: str) -> str:
        name = self.entity(domain, entity)
        return re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s" if self.language == "en" and name[-1] != "s" else name

    def attribute(self, domain: Domain, entity: str, name: str) -> str:
        return self._shown(attribute_term(domain, entity, name))

    def value(self, attribute: Attribute, value: str) -> str:
        """One of an attribute's canonical values."""
        return value if value.isupper() else self._shown(value_term(attribute, value))

    def label(self, labels: str) -> str:
        """A site's labels as they are, but with a column's position in words."""
        return worded(label_term(labels), self.language)

    def value_type(self, name: str) -> str:
        return self.plain(f"type_{name}")

    def unit(self, unit: str) -> str:
        return self.plain(unit) if is_known(f"names.{unit}") else unit

    def _shown(self, term: str) -> str:
        return worded(term, "zh") if self.language == "zh" and isinstance(term, Message) else self.plain(term)
