"""What a site's other pages show about a table that is ambiguous by itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from gleanery.domain.columns.matcher import TableMatch, TableMatcher
from gleanery.domain.records.linked_ancestors import LinkedAncestors
from gleanery.domain.records.pages import PageSource, TablePage, web_tables
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable
from gleanery.text.dates import day_first_signs
from gleanery.text.normal import fold_key

MIN_AGREEING_SHARE = 0.8
"""Of the cards whose pages were read. A few pages may word a value in another way than their cards."""
MIN_AGREEING_CARDS = 2

CardColumn: TypeAlias = tuple[str, int, int]
"""The markup pattern of a set of cards, their number of columns, and one column."""


class _Listing(NamedTuple):
    """A page on the way to the current one, with its tables and their matches."""

    snapshot: str
    tables: list[WebTable]
    matches: list[TableMatch]


class SiteEvidence:
    """Learns cards' labels from their own pages, a list's level from the lists below it, and the order of dates."""

    def __init__(self, domain: Domain, matcher: TableMatcher) -> None:
        self._domain, self._matcher = domain, matcher
        self._label_votes: dict[CardColumn, Counter[str]] = defaultdict(Counter)
        self._cards_read: Counter[CardColumn] = Counter()
        self._level_votes: dict[tuple[str, int], Counter[str | None]] = defaultdict(Counter)
        self._date_signs: dict[str, set[bool]] = defaultdict(set)
        self.ancestors = LinkedAncestors(domain)
        self.day_first: dict[str, bool] = {}
        """For each label whose dates have shown their order, and only one order, whether the day comes first."""

    def learn(self, pages: PageSource) -> None:
        """Go through the index pages, and through all the others only if those leave a doubt."""
        is_doubtful = False
        for page in pages(True):
            for table in web_tables(page):
                if table.kind == "list":
                    match = self._matcher.match(table)
                    self.note_dates(table, match)
                    self.ancestors.note(table, match)
                    is_doubtful |= bool(table.row_links) and (bool(match.tied) or self._lacks_labels(table, match))
        if is_doubtful:
            self._walk(pages(False))

    def add_labels(self, table: WebTable) -> None:
        """Label the columns of cards whose values stand under one label on the cards' own pages."""
        if not self._label_votes or table.kind != "list":
            return
        labels = list(table.labels or [""] * len(table.rows[0]))
        for index in (index for index, label in enumerate(labels) if not label):
            column = table.pattern, len(labels), index
            for label, votes in self._label_votes.get(column, Counter()).most_common():
                is_agreed = votes >= max(MIN_AGREEING_CARDS, MIN_AGREEING_SHARE * self._cards_read[column])
                if is_agreed and label not in labels:
                    labels[index] = label
                    break
        table.labels = labels if any(labels) else None

    def entity_of(self, page: TablePage, number: int) -> str | None:
        """The entity of a list that fits several levels, if most of its rows lead to one level's children."""
        votes = self._level_votes.get((page.snapshot, number))
        return next((entity for entity, count in votes.items() if 2 * count > votes.total()), None) if votes else None

    def note_dates(self, table: WebTable, match: TableMatch) -> None:
        for index, column in enumerate(match.columns):
            attribute = column.entity and self._domain.entities[column.entity].attributes[column.attribute or ""]
            if attribute and attribute.type in ("date", "datetime"):
                signs = self._date_signs[column.label]
                signs |= day_first_signs("\n".join(row[index] for row in table.rows))
                if len(signs) == 1:
                    self.day_first[column.label] = True in signs
                else:
                    self.day_first.pop(column.label, None)

    def _lacks_labels(self, table: WebTable, match: TableMatch) -> bool:
        is_open = match.entity is None or not self._domain.is_built_in
        return is_open and not (table.labels and all(table.labels))

    def _walk(self, pages: Iterable[TablePage]) -> None:
        way: list[_Listing] = []
        for page in pages:
            tables = list(web_tables(page))
            here = _Listing(page.snapshot, tables, [self._matcher.match(table) for table in tables])
            way[page.depth :] = [here]
            for table, match in zip(tables, here.matches, strict=True):
                self.ancestors.note(table, match)
            if len(way) < 2 or page.link_table is None or page.link_row is None or page.is_continued:
                continue
            above = way[-2]
            table, match = above.tables[page.link_table], above.matches[page.link_table]
            if match.tied:
                self._level_votes[above.snapshot, page.link_table][self._level_above(here, match)] += 1
            if table.kind == "list" and self._lacks_labels(table, match):
                self._vote_on_labels(table, page.link_row, tables)

    def _level_above(self, listing: _Listing, match: TableMatch) -> str | None:
        """Of the entities that `match` is tied between, the parent of a list that is in no doubt."""
        lists = (one for table, one in zip(listing.tables, listing.matches, strict=True) if table.kind != "detail")
        parents = (self._domain.entities[one.entity].parent for one in lists if one.entity and not one.tied)
        return next((parent for parent in parents if parent in (match.entity, *match.tied)), None)

    def _vote_on_labels(self, cards: WebTable, row: int, tables: Iterable[WebTable]) -> None:
        labelled: dict[str, list[str]] = defaultdict(list)
        for table in tables:
            if table.kind == "detail" and table.rows:
                for label, text in zip(table.labels or (), table.rows[0], strict=False):
                    labelled[fold_key(text)].append(label)
        for index, text in enumerate(cards.rows[row] if labelled else ()):
            if text:
                column = cards.pattern, len(cards.rows[row]), index
                self._cards_read[column] += 1
                self._label_votes[column].update(labelled.get(fold_key(text), ()))
