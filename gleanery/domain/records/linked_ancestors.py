"""Grandparents for flat lists, as database front ends show them: a unit names and links its building, and no more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gleanery.domain.columns.matcher import TableMatch
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable


class _Parent(NamedTuple):
    label: str
    name: str
    links: tuple[str, ...]
    """Those of the row that names it. One of them may lead to its page."""


class LinkedAncestors:
    """Two rows that give a record one name and one address mean the same record, so each learns the other's parent."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._middle = {one.parent for one in domain.entities.values() if one.parent and domain.ancestors(one.parent)}
        self._parents: dict[tuple[str, str, str], set[_Parent]] = defaultdict(set)

    def note(self, table: WebTable, match: TableMatch) -> None:
        """Remember the parents that a list gives to records which have children of their own."""
        if match.entity is None or match.entity not in self._middle or not table.row_links:
            return
        own, above = (self._column(match, one) for one in (match.entity, self._domain.entities[match.entity].parent))
        if own is not None and above is not None:
            for row, links in zip(table.rows, table.row_links, strict=True):
                parent = _Parent(match.columns[above].label, row[above], tuple(links))
                for link in filter(None, links if parent.name else ()):
                    self._parents[match.entity, row[own], link].add(parent)

    def complete(self, table: WebTable, match: TableMatch) -> bool:
        """Add a column for each ancestor above the parent that the list leaves out. False if none is known."""
        if not self._parents or match.entity is None or not table.row_links or not table.labels:
            return False
        ancestors = self._domain.ancestors(match.entity)
        if len(ancestors) < 2 or (column := self._column(match, ancestors[0])) is None:
            return False
        found = [
            dict(self._above(ancestors, row[column], tuple(links)))
            for row, links in zip(table.rows, table.row_links, strict=True)
        ]
        labels = {entity: parent.label for one in found for entity, parent in one.items()}
        added = [entity for entity in labels if self._column(match, entity) is None]
        table.labels = [*table.labels, *map(labels.__getitem__, added)]
        table.rows = [
            [*row, *(one[entity].name if entity in one else "" for entity in added)]
            for row, one in zip(table.rows, found, strict=True)
        ]
        return bool(added)

    def _above(self, ancestors: Sequence[str], name: str, links: tuple[str, ...]) -> Iterator[tuple[str, _Parent]]:
        for entity, next_up in pairwise(ancestors):
            known = {parent.name: parent for link in links for parent in self._parents.get((entity, name, link), ())}
            if len(known) != 1:
                return
            (parent,) = known.values()
            yield next_up, parent
            name, links = parent.name, parent.links

    def _column(self, match: TableMatch, entity: str | None) -> int | None:
        """The column that names `entity`."""
        wanted = entity and (entity, self._domain.entities[entity].key[0][-1])
        return next((at for at, one in enumerate(match.columns) if (one.entity, one.attribute) == wanted), None)
