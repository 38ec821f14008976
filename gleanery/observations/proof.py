"""Deciding, record by record, whether a crawl proves that a record which it did not see is gone."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from gleanery.crawl.coverage.unproven import Cause, Doubt
from gleanery.observations.content import Content
from gleanery.project.domain import Domain


class StatedChildren(NamedTuple):
    """A record's own count of its children, such as a building's 总套数."""

    entity: str
    """The children's."""
    stated: int
    name: str
    url: str


class StatedList(NamedTuple):
    """A list with a total, and the distinct rows or cards that were read from it."""

    stated: int
    collected: int
    url: str


@dataclass
class Proof:
    """A crawl's evidence. `note` takes each record that was seen, and then `is_gone` is asked about the others."""

    domain: Domain
    unproven: Mapping[str, Doubt] = field(default_factory=dict)
    stated_lists: Mapping[str, StatedList] = field(default_factory=dict)
    """By the key of the list's first page."""
    with_dead_links: Container[str] = ()
    """The addresses of pages on which a record's link is dead."""
    lists_of_page: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For the pages of the stated lists whose rows become records, those lists."""
    is_poll: bool = False
    parents: dict[str, StatedChildren] = field(default_factory=dict)
    children: Counter[str] = field(default_factory=Counter)
    """The records seen under each parent's id."""
    seen: Counter[str] = field(default_factory=Counter)
    """By entity."""
    listed: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The records seen, by stated list and entity."""
    kept: Counter[tuple[str, Doubt]] = field(default_factory=Counter)
    """The unseen records that stay because of a page, by entity and doubt."""
    kept_ids: set[str] = field(default_factory=set)
    parents_of_kept: set[str | None] = field(default_factory=set)

    def note(self, content: Content) -> None:
        self.seen[content.entity] += 1
        if content.parent_id:
            self.children[content.parent_id] += 1
        entity = self.domain.entities.get(content.entity)
        for child, attribute in entity.counted_by.items() if entity else ():
            facts = orjson.loads(content.facts)
            if entity and isinstance(stated := facts.get(attribute), int) and stated:
                name = next((str(facts[part]) for key in entity.key for part in key if part in facts), content.id)
                self.parents[content.id] = StatedChildren(child, stated, name, orjson.loads(content.pages)[0][0])
        self._note_lists(content)

    def _note_lists(self, content: Content) -> None:
        if self.stated_lists:
            heads = {head for key in page_keys(content) for head in self.lists_of_page.get(key, (key,))}
            self.listed.update((head, content.entity) for head in heads if head in self.stated_lists)

    def settle(self, unseen: Iterable[Content]) -> None:
        """Decide which of these stay, and add them to `kept_ids`. A record that stays keeps its unseen children."""
        countless = self._entities_not_counted()
        depths = {name: len(self.domain.ancestors(name)) for name in self.domain.entities}
        for content in sorted(unseen, key=lambda content: depths.get(content.entity, 0)):
            if self.is_poll:  # it may only have moved to a page that the poll did not read
                self._note_lists(content)
            doubt = next(filter(None, map(self.unproven.get, page_keys(content))), None)
            if doubt:
                self.kept[content.entity, doubt] += 1
            if doubt or content.parent_id in self.kept_ids or self._is_owed(content, countless):
                self.kept_ids.add(content.id)
                self.parents_of_kept.add(content.parent_id)

    def _is_owed(self, content: Content, countless: set[str]) -> bool:
        """Whether its parent counts more children than were read."""
        parent = self.parents.get(content.parent_id or "")
        if parent is None or parent.entity != content.entity:
            return False
        read = self.children[content.parent_id or ""]
        return read < parent.stated and (not read or content.entity not in countless)

    def _entities_not_counted(self) -> set[str]:
        """Where most parents count more than their lists show, as when only unsold units are listed."""
        balance: Counter[str] = Counter()
        for parent_id, parent in self.parents.items():
            if read := self.children[parent_id]:
                balance[parent.entity] += 1 if read < parent.stated else -1
        return {entity for entity, short in balance.items() if short > 1}


def without_own_pages(unproven: Mapping[str, Doubt]) -> dict[str, Doubt]:
    """For records that live on a page of their own, as offers do: that page's death is proof."""
    return {key: doubt for key, doubt in unproven.items() if doubt.cause is not Cause.DEAD_RECORD}


def page_keys(content: Content) -> list[str]:
    return [snapshot for _, snapshot, _ in orjson.loads(content.pages)]
