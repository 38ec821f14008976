"""Inferring keys that no column gives, from a heading, a link's text or an ancestor record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from gleanery.domain.columns.labels import UNWANTED
from gleanery.domain.records.drafts import RecordDraft, cell_reader
from gleanery.domain.records.registry import KnownRecord
from gleanery.domain.records.scope import RecordScope
from gleanery.domain.sighting import Fact
from gleanery.project.domain import Domain
from gleanery.text.actions import is_action_word
from gleanery.text.normal import fold_key
from gleanery.text.pairs import pairs_in

Given: TypeAlias = dict[str, dict[str, Fact]]
"""Facts for each entity, which hold for a whole table."""

MAX_HINT_LENGTH = 200
_SLUG = re.compile(r"(?=.*[a-z]{3})[a-z\d]+(?:[-_][a-z\d]+)+|[\da-fA-F-]{12,}")
HEADLINE = "headline"
"""The label of a fact that tells one notice's record from another's, but is not published as its name."""
_NOTICE = re.compile(
    r"^关于|(?:公[示告]|通[知告]|批复|(?:公示|价格|备案|明细)表)\s*(?:[(（].*[)）])?$|^(?i:notice (?:of|on))\b"
)
_EDGES = " :：-—–|·>"


class KeyHints:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._patterns = [
            (entity, name, re.compile(attribute.mention))
            for entity, declared in domain.entities.items()
            for name, attribute in declared.attributes.items()
            if attribute.mention
        ]
        self._table_names = {fold_key(word) for entity in domain.entities.values() for word in entity.names}

    def mentions(self, scope: RecordScope, texts: Sequence[str], label: str) -> Given:
        """The record names found in the texts, last text first. A text that names several is ignored."""
        given: Given = defaultdict(dict)
        for text in reversed(texts):
            rest = self._without_roots(scope, text[:MAX_HINT_LENGTH])
            for entity, name, pattern in self._patterns:
                found = {match[0] for match in pattern.finditer(rest)}
                if len(found) == 1 and (fact := self._fact(entity, name, found.pop(), label)):
                    given[entity].setdefault(name, fact)
        return given

    def given(
        self,
        scope: RecordScope,
        entity: str,
        heading: str,
        first: Mapping[str, RecordDraft],
        is_one_of_many: bool = False,
    ) -> Given:
        """For a table of `entity` whose first row reads as `first`, and which may have others like it on its page."""
        given = self.mentions(scope, [*scope.names, *scope.words], "link")
        for owner, facts in self.mentions(scope, [heading], "heading").items():
            given[owner] |= facts
        given[entity] |= self.references(entity, scope.subject.lineage() if scope.subject else ())
        ancestors = self._domain.ancestors(entity)
        for ancestor in ancestors:
            if ancestor not in scope.records and not self.is_named(ancestor, given, first):
                given[ancestor] = self._referred(scope, ancestor) | given[ancestor]
        unnamed = [each for each in ancestors if each not in scope.records and not self.is_named(each, given, first)]
        if unnamed:
            shown = {fold_key(fact.text) for draft in first.values() for fact in draft.facts.values()}
            names = [(name, "link") for name in scope.names if fold_key(name) not in shown]
            names += [(self._heading_name(scope, entity, heading), "heading")] * is_one_of_many
            names = [name for name in names if name[0] and not self.mentions(scope, name[:1], "")]
            for ancestor, (text, label) in zip(reversed(unnamed), names[-len(unnamed) :], strict=False):
                name = self._domain.entities[ancestor].key[0][-1]
                label = HEADLINE if self._is_headline(entity, text) else label
                given[ancestor] |= {name: fact} if (fact := self._fact(ancestor, name, text, label)) else {}
        return given

    def of_section(self, scope: RecordScope, entity: str, title: str) -> Given:
        """The values that a section title such as 2号楼, 第3层 or 区域：东湖 gives to the rows below it."""
        title = title[:MAX_HINT_LENGTH]
        given = self.mentions(scope, [title], "section")
        labelled = dict(pairs_in(title))
        for owner in (entity, *self._domain.ancestors(entity)) if title else ():
            declared = self._domain.entities[owner]
            for name, attribute in declared.attributes.items():
                text = next((labelled.pop(label) for label in list(labelled) if label in attribute.labels), "")
                # Only what many rows share can head them: a named thing such as a district, or a part of the key.
                can_head = (attribute.optional_endings and owner == entity) or name in declared.key[0][:-1]
                if can_head and attribute.looks_like and "：" not in title and re.search(attribute.looks_like, title):
                    text = title
                texts = (title, title[:-2]) if name == declared.legend else (text,)  # 已售房源
                if fact := next(filter(None, (self._fact(owner, name, text, "section") for text in texts)), None):
                    given[owner].setdefault(name, fact)
        return given

    def own_name(self, scope: RecordScope, entity: str, heading: str) -> dict[str, Fact]:
        """The key of a detail that has none: from a record that refers to it, the row that led to it, or its title."""
        name = self._domain.entities[entity].key[0][-1]
        texts = [(text, "link") for text in scope.names[-1:]]
        if self._domain.entities[entity].parent is None:
            texts += [(self._heading_name(scope, entity, heading), "heading")]
            texts += [(self.as_name(text), "link") for text in scope.words[-1:]]
        fact = next(filter(None, (self._fact(entity, name, text, label) for text, label in texts)), None)
        return self._referred(scope, entity) or ({name: fact} if fact else {})

    def is_many(self, entity: str, draft: RecordDraft) -> bool:
        """Whether a draft's name mentions several records."""
        return any(
            owner == entity and name in draft.facts and len(pattern.findall(draft.facts[name].text)) > 1
            for owner, name, pattern in self._patterns
        )

    def references(self, entity: str, records: Iterable[KnownRecord]) -> dict[str, Fact]:
        """The values by which a record of `entity` would refer to these records."""
        references = self._domain.entities[entity].references
        return {
            references[record.entity]: fact
            for record in records
            if record.entity in references
            and (fact := record.facts.get(self._domain.entities[record.entity].key[0][0]))
        }

    def row_name(self, rows: Sequence[Sequence[str]], index: int, link_text: str) -> str:
        """A name for a row of an unmatched list: its first words that the previous row lacks."""
        row = rows[index]
        neighbour = rows[index - 1] if len(rows) > 1 else ()
        texts = (text for text in row if text not in neighbour and any(map(str.isalpha, text)))
        return self.as_name(next(texts, link_text if link_text not in neighbour else ""))

    def as_name(self, text: str) -> str:
        """The text, unless it is an action word, a slug, or (the end of) a name for a kind of table, as 基本信息 is."""
        key = fold_key(text)
        is_generic = len(key) > 1 and any(name.endswith(key) for name in self._table_names)
        is_button = key in UNWANTED or is_action_word(text)
        return "" if is_generic or is_button or _SLUG.fullmatch(text) else text[:MAX_HINT_LENGTH]

    def is_named(self, entity: str, given: Given, first: Mapping[str, RecordDraft]) -> bool:
        known = {*given[entity], *(first[entity].facts if entity in first else ())}
        return any(known.issuperset(key) for key in self._domain.entities[entity].key)

    def _is_headline(self, entity: str, text: str) -> bool:
        """Whether a text announces a list of `entity`, instead of naming whose list it is."""
        kinds = (word for word in self._domain.entities[entity].names if len(word) > 3 and not word.isascii())
        return _NOTICE.search(text) is not None or any(word in text for word in kinds)

    def _referred(self, scope: RecordScope, target: str) -> dict[str, Fact]:
        """The key of a record that one on the way refers to, with the texts that both entities have."""
        attributes = self._domain.entities[target].attributes
        for record in scope.records.values():
            if fact := record.facts.get(self._domain.entities[record.entity].references.get(target, "")):
                shared = {
                    name: other
                    for name, other in record.facts.items()
                    if name in attributes and attributes[name].type == "text" and not attributes[name].values
                }
                return shared | {self._domain.entities[target].key[0][0]: fact}
        return {}

    def _heading_name(self, scope: RecordScope, entity: str, heading: str) -> str:
        """A record's name from a heading, minus the table's kind. Status headings give none, as statuses change."""
        declared = self._domain.entities[entity]
        statuses = declared.attributes[declared.legend].values.values() if declared.legend else ()
        if any(word in heading.lower() for words in statuses for word in words):
            return ""
        name = self._without_roots(scope, heading)
        # The shortest names of a kind are also parts of proper names, as 小区 is of 松园小区.
        for word in sorted((word for word in declared.names if len(word) > 2), key=len, reverse=True):
            name = name.strip(_EDGES).removesuffix(word)
        return self.as_name(name.strip(_EDGES))

    def _without_roots(self, scope: RecordScope, text: str) -> str:
        """Strip the top record's name from a heading, so that its digits do not join those of another name."""
        for entity, record in scope.records.items():
            declared = self._domain.entities[entity]
            if declared.parent is None and (fact := record.facts.get(declared.key[0][0])):
                text = text.replace(fact.text, " ", 1)
        return text

    def _fact(self, entity: str, name: str, text: str, label: str) -> Fact | None:
        read = cell_reader(name, self._domain.entities[entity].attributes[name], label)(text)
        return read if isinstance(read, Fact) else None
