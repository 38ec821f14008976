"""An analysed page: its tables, and how they match the domain."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lxml import etree

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.pager_controls import turns_pages
from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.addresses import identifiers
from gleanery.page.parse import Element
from gleanery.project.domain import Domain
from gleanery.readers.tables.link_words import LinkWords
from gleanery.tables.model import WebTable

_HAS_ROOM = etree.XPath(
    "boolean(//body//script[not(@src)] | //tbody[not(*)] | //div[@id][not(*)][normalize-space()=''])"
)


@dataclass
class AnalysedPage:
    clicker: Clicker
    domain: Domain
    words: LinkWords
    leaves: frozenset[str]
    """The entities that have no children, and that none refers to."""
    tables: list[WebTable]
    matches: Sequence[TableMatch]
    is_start: bool

    @cached_property
    def known(self) -> list[tuple[WebTable, str]]:
        """The tables that hold one of the domain's entities."""
        return [(table, match.entity) for table, match in zip(self.tables, self.matches, strict=True) if match.entity]

    @cached_property
    def data(self) -> list[WebTable]:
        """The tables that hold wanted data. A new domain without entities takes every table."""
        if self.domain.entities:
            return [table for table, _ in self.known]
        return [table for table in self.tables if table.labels]

    @cached_property
    def sets(self) -> dict[int, WebTable]:
        """By index, the tables whose rows are records worth following, whether or not the domain knows them."""
        # Some lists are a run of detail tables, one for each record.
        alike = Counter(tuple(table.labels or ()) for table, _ in self.known if table.kind == "detail")
        return {
            index: table
            for index, (table, match) in enumerate(zip(self.tables, self.matches, strict=True))
            if (
                alike[tuple(table.labels or ())] > 1
                if table.kind == "detail"
                else match.entity or self.words.may_list_records(table) or table is self._unmapped_cards
            )
        }

    @cached_property
    def _unmapped_cards(self) -> WebTable | None:
        """In a domain of one's own, a page's main cards if nothing else is known. Their pages may label them."""
        if self.domain.is_built_in or self.data:
            return None
        cards = [table for table in self.tables if table.kind == "list" and table.anchors and len(table.rows[0]) > 1]
        return max(cards, key=lambda table: len(table.rows), default=None)

    @cached_property
    def lists(self) -> list[WebTable]:
        """The sets that a pager could belong to: those of data, or failing those, any."""
        outer = {index: table for index, table in self.sets.items() if table.parent is None}
        return [table for index, table in outer.items() if self.matches[index].entity] or list(outer.values())

    @cached_property
    def subjects(self) -> set[str]:
        """The entities whose details the page shows, and their ancestors."""
        details = (
            index for index, table in enumerate(self.tables) if table.kind == "detail" and index not in self.sets
        )
        described = {entity for index in details if (entity := self.matches[index].entity)}
        return described.union(*map(self.domain.ancestors, described))

    @cached_property
    def identifiers(self) -> set[str]:
        return identifiers(self.clicker.page.url)

    @cached_property
    def is_about_one_record(self) -> bool:
        """Whether the page shows one record's details or children, so its forms and menus are only site navigation."""
        has_children = any(self.domain.entities[entity].parent for _, entity in self.known)
        is_addressed = bool(self.identifiers or self.clicker.request.origin)
        return bool(self.subjects) or (has_children and is_addressed and not self.is_start)

    @property
    def describes_leaf(self) -> bool:
        return not self.subjects.isdisjoint(self.leaves)

    @cached_property
    def has_rows(self) -> bool:
        return any(table.kind != "detail" and table.rows for table in self.data)

    @cached_property
    def is_waiting(self) -> bool:
        """Whether rows are expected, as on a project's page, but the page has only an empty placeholder."""
        if self.has_rows or self.describes_leaf:
            return False
        return any(table.kind != "detail" for table in self.data) or bool(_HAS_ROOM(self.clicker.page.root))

    @cached_property
    def in_records(self) -> set[Element]:
        """The links that belong to the rows of sets."""
        return {one.element for table in self.sets.values() for one in table.anchors if not turns_pages(one.element)}
