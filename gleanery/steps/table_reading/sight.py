"""A page as the table reader sees it: its tables, and what the domain makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.parse import Element
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable


@dataclass
class Sight:
    clicker: Clicker
    domain: Domain
    tables: list[WebTable]
    matches: Sequence[TableMatch]
    is_start: bool

    @cached_property
    def known(self) -> list[tuple[WebTable, str]]:
        """The tables that hold one of the domain's entities."""
        return [(table, match.entity) for table, match in zip(self.tables, self.matches, strict=False) if match.entity]

    @cached_property
    def data(self) -> list[WebTable]:
        """The tables that we came for. A domain without entities is just being started, and takes any."""
        if self.domain.entities:
            return [table for table, _ in self.known]
        return [table for table in self.tables if table.labels]

    @cached_property
    def lists(self) -> list[WebTable]:
        """The lists and grids of data; failing those, any with labels."""
        sets = [table for table in self.tables if table.kind != "detail" and table.parent is None]
        ours = [table for table in sets if any(table is one for one in self.data)]
        return ours or [table for table in sets if table.labels]

    @cached_property
    def subjects(self) -> set[str]:
        """The entities whose details the page shows, and their ancestors."""
        described = {entity for table, entity in self.known if table.kind == "detail"}
        return described.union(*map(self.domain.ancestors, described))

    @cached_property
    def is_about_one_record(self) -> bool:
        """It shows a record's details or its children, so its search forms and menus are the site's, not its own."""
        has_children = any(self.domain.entities[entity].parent for _, entity in self.known)
        return bool(self.subjects) or (has_children and not self.is_start)

    @cached_property
    def in_records(self) -> set[Element]:
        """The links that belong to the rows of lists."""
        sets = (table for table in self.tables if table.kind != "detail")
        return {one.element for table in sets if table.labels or table in self.data for one in table.anchors}
