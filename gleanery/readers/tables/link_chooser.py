"""Which of a page's links are followed, and in which role."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from gleanery.crawl.navigation.list_views import filter_links
from gleanery.crawl.navigation.pagers import find_pager
from gleanery.crawl.navigation.search_forms import option_labels, query_links
from gleanery.crawl.navigation.subrequests import frame_links
from gleanery.crawl.reading import Link, PagerPosition, Role
from gleanery.messages import Message
from gleanery.project.domain import Domain
from gleanery.project.site import Site
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.link_trees import tree_links
from gleanery.readers.tables.record_links import record_links
from gleanery.readers.tables.section_links import (
    area_links,
    other_lists,
    sections_beside_data,
    tab_links,
    ways_to_data,
)
from gleanery.tables.model import WebTable


@dataclass
class ChosenLinks:
    links: list[Link]
    record_count: int = 0
    stated_total: int | None = None
    pager: PagerPosition | None = None
    note: str = ""
    filters: list[Link] = field(default_factory=list)
    tables: list[WebTable] = field(default_factory=list)
    """Lists that the page shows only as links or options, such as 1号楼, 2号楼. They follow its other tables."""


class LinkChooser:
    def __init__(self, domain: Domain, site: Site) -> None:
        self._domain, self._site = domain, site
        self._parents = {entity.parent for entity in domain.entities.values()}

    def choose(self, analysed: AnalysedPage) -> ChosenLinks:
        choice = ChosenLinks(frame_links(analysed.clicker, bool(analysed.data)))
        if analysed.describes_leaf and not analysed.sets and not analysed.is_start:
            return choice  # nine pages in ten, so nothing more is looked for
        rows = record_links(analysed)
        choice.links += rows.links
        if rows.repeats_its_list:
            return choice
        lists = [table for table in analysed.lists if not any(table is one for one in rows.sideways)]
        number, is_whole_list = self._add_pager(analysed, lists, choice) if lists else (1, False)
        has_children = any(entity not in analysed.subjects and table.rows for table, entity in analysed.known)
        if number == 1:  # the other pages of a list repeat its forms and tabs
            choice.links += self._as_records(self._beyond_rows(analysed, has_children, is_whole_list), analysed, choice)
        choice.links += choice.filters
        return choice

    def _add_pager(self, analysed: AnalysedPage, lists: Sequence[WebTable], choice: ChosenLinks) -> tuple[int, bool]:
        """Add the pager and the counts. Gives the page's number, and whether the list is more than a sample."""
        main = max(lists, key=lambda table: len(table.rows))
        # A list may be cut into several tables, which a script shows in turn.
        # Unlabelled cards of another design are a second view of the same records, or other records.
        parts = (one for one in lists if one.labels == main.labels and (one.labels or one.pattern == main.pattern))
        choice.record_count = sum(len(table.rows) for table in parts)
        pager = find_pager(analysed.clicker, analysed.in_records).counting(choice.record_count)
        says, choice.pager = pager.stated, pager.position
        if choice.record_count or (says.pages or 0) > pager.number:
            choice.links += pager.links
        if pager.is_stuck and says.records is None:
            choice.note = Message("reading.pager")
        # Among several lists, a total without a pager could be that of any of them.
        kinds = {
            tuple(table.labels or ()) for table in analysed.tables if table.kind == "list" and table.parent is None
        }
        if main.kind != "grid" and (pager.links or pager.number > 1 or pager.is_stuck or len(kinds) <= 1):
            choice.stated_total = says.records
        if pager.number == 1 and (choice.stated_total or 0) > choice.record_count > 0:
            choice.filters = filter_links(analysed.clicker, analysed.in_records)
        return pager.number, bool(pager.links) or says.pages is not None or says.records == choice.record_count

    def _beyond_rows(self, analysed: AnalysedPage, has_children: bool, is_whole_list: bool) -> list[Link]:
        queries = query_links(analysed.clicker, analysed.has_rows, self._site.form)
        if analysed.is_about_one_record:
            is_own = analysed.is_start or self._site.form.each
            own = [link for link in queries if is_own or analysed.words.record_named(link.text)]
            # A front page's figures can pass for a record's details.
            sections = sections_beside_data(analysed, is_whole_list) if analysed.is_start else ()
            return [*own, *tab_links(analysed, has_children), *sections]
        queries = queries or list(area_links(analysed))
        if analysed.data:
            return [*queries, *other_lists(analysed), *sections_beside_data(analysed, is_whole_list)]
        tabs = tab_links(analysed, has_children=True) if analysed.identifiers or analysed.clicker.request.origin else ()
        return [*queries, *tabs, *ways_to_data(analysed)]

    def _as_records(self, links: list[Link], analysed: AnalysedPage, choice: ChosenLinks) -> Iterable[Link]:
        """A link that is a parent record's name becomes that record's row, so that its children know it."""
        made: dict[tuple[str, str], int] = {}
        followed = {link.request.key for link in choice.links}
        labels = option_labels(analysed.clicker) if any(link.role is Role.QUERY for link in links) else {}
        branches = {} if analysed.is_about_one_record or analysed.has_rows else tree_links(analysed)
        for link in (*branches, *links):
            named = analysed.words.record_named(link.text) if link.role is not Role.EXPLORE else None
            if link.role is Role.QUERY:
                named = named or analysed.words.key_labelled(labels.get(link.text, ""))
            if link.request.key in followed:
                continue
            followed.add(link.request.key)
            if named is None or named[0] not in self._parents:
                yield link
                continue
            if named not in made:
                entity = self._domain.entities[named[0]]
                made[named] = len(choice.tables)
                columns = [self._label(*named)]
                if branches and entity.parent:
                    columns.append(self._label(entity.parent, self._domain.entities[entity.parent].key[0][-1]))
                choice.tables.append(WebTable("list", next(iter(entity.names), None), columns, [], "links"))
            table = choice.tables[made[named]]
            rows = table.rows
            rows.append([link.text, branches.get(link, "")][: len(table.labels or ())])
            yield replace(link, role=Role.RECORD, table=len(analysed.tables) + made[named], row=len(rows) - 1)

    def _label(self, entity: str, attribute: str) -> str:
        return next(iter(self._domain.entities[entity].attributes[attribute].labels), attribute)
