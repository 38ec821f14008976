"""A domain's words, as optional hints for table detection."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gleanery.text.normal import label_key

if TYPE_CHECKING:
    from gleanery.project.domain import Domain


@dataclass(frozen=True)
class TableVocabulary:
    """A domain's words for table detection, normalised by `label_key`."""

    names: frozenset[str] = frozenset()
    """What tables of the domain's entities are called."""
    labels: frozenset[str] = frozenset()
    status_words: frozenset[str] = frozenset()
    """The words for values of enumerated attributes, which a legend may show."""
    mentions: tuple[str, ...] = ()
    """Patterns of the names by which a title says whose rows these are, such as 3号楼."""

    def count_mentions(self, title: str) -> int:
        """How many kinds of name a title holds."""
        return sum(re.search(pattern, title) is not None for pattern in self.mentions)

    def is_named_in(self, title: str) -> bool:
        """Whether a title holds the name of one of the domain's entities."""
        if not self.names:
            return False
        key = label_key(title)
        return any(name in key for name in self.names)


def vocabulary_of(domain: "Domain") -> TableVocabulary:
    attributes = [attribute for entity in domain.entities.values() for attribute in entity.attributes.values()]
    unlabelled = [
        name for entity in domain.entities.values() for name, one in entity.attributes.items() if not one.labels
    ]
    labels = [label for attribute in attributes for label in attribute.labels]
    return TableVocabulary(
        names=frozenset(label_key(name) for entity in domain.entities.values() for name in entity.names),
        labels=frozenset(map(label_key, labels if domain.is_built_in else labels + unlabelled)),
        mentions=tuple(attribute.mention for attribute in attributes if attribute.mention),
        status_words=frozenset(
            label_key(word) for attribute in attributes for words in attribute.values.values() for word in words
        ),
    )
