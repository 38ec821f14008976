"""Finding all of a page's tables: in its markup, written by its scripts, and in embedded JSON."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lxml import etree

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.reading import SampleCards
from gleanery.domain.columns.matcher import TableMatch, TableMatcher
from gleanery.images.ocr import has_ocr
from gleanery.omissions import collecting_omissions, report_omission
from gleanery.page.embedded import embedded_json
from gleanery.page.scripts import may_write
from gleanery.project.domain import Domain
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.cell_repairs import add_prose, drop_ids_after_names, prose_label
from gleanery.readers.tables.image_captions import pictured_name
from gleanery.readers.tables.json_tables import tables_in
from gleanery.readers.tables.link_words import LinkWords
from gleanery.readers.tables.linked_sets import with_linked_sets
from gleanery.tables.model import WebTable
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import vocabulary_of
from gleanery.templates.fast_tables import FastTables
from gleanery.templates.overrides import Overrides
from gleanery.templates.sample_cards import read_beside

# Embedded JSON with unknown keys is kept for review if it is this large; smaller arrays are menus and options.
MIN_UNKNOWN_ROWS = 2
MIN_UNKNOWN_COLUMNS = 4
SURE_WITHOUT_NAME = 0.8  # above this, a name would not change the table's entity, and OCR takes seconds to load

_HAS_GAP = etree.XPath(
    "boolean(.//*[@id][not(node()) or normalize-space()=''][self::td or self::span or self::tbody or self::div])"
)


class TableFinder:
    def __init__(self, domain: Domain, matcher: TableMatcher, overrides: Overrides) -> None:
        self._domain, self._overrides = domain, overrides
        self.fast_tables = FastTables(vocabulary_of(domain))
        self._matcher, self._words = matcher, LinkWords(domain, matcher)
        self.prose_label = prose_label(domain)
        above = {name for entity in domain.entities.values() for name in (entity.parent, *entity.references)}
        self._detail_pages = frozenset(domain.entities.keys() - above)

    def survey(self, clicker: Clicker, is_start: bool, cards: SampleCards | None = None) -> AnalysedPage:
        """`cards` are those of a sibling page, which help to read a list of one."""
        analysed = self._analysed(clicker, self._in_markup(clicker), is_start)
        listed = {table.pattern for table in analysed.data if table.kind == "list"}
        if cards and cards.pattern not in listed and self._overrides.is_empty:
            read = partial(read_tables, vocabulary=vocabulary_of(self._domain))
            if tables := read_beside(clicker.page, cards, read):
                return self._analysed(clicker, with_linked_sets(tables, self._words), is_start)
        # A cell may call a function of a script file, and then no inline script shows any sign of writing.
        if _has_scripts(analysed) or (
            may_write(clicker.page) and (not analysed.data or analysed.is_waiting or _has_gaps(analysed))
        ):
            if _has_scripts(analysed) and clicker.scripts.missing:
                clicker.load_script_files()
            if (written := clicker.scripts.written_page()) is not clicker.page:
                on_written = clicker.on(written)
                analysed = self._analysed(on_written, self._in_markup(on_written), is_start)
        if (not analysed.data or analysed.is_waiting) and (embedded := self._embedded(analysed)):
            return self._analysed(analysed.clicker, [*analysed.tables, *embedded], is_start)
        return analysed

    def _analysed(self, clicker: Clicker, tables: list[WebTable], is_start: bool) -> AnalysedPage:
        matches = self.matches(tables)
        for index, (table, match) in enumerate(zip(tables, matches, strict=True)):
            drop_ids_after_names(self._domain, table, match)
            is_doubtful = match.confidence < SURE_WITHOUT_NAME and table.labels and not table.name
            if is_doubtful and has_ocr() and (name := pictured_name(clicker, table)):
                table.name = name
                matches[index] = self._matcher.match(table)
        return AnalysedPage(clicker, self._domain, self._words, self._detail_pages, tables, matches, is_start)

    def matches(self, tables: Sequence[WebTable]) -> list[TableMatch]:
        matches: list[TableMatch] = []
        for table in tables:
            is_nested = table.parent is not None and table.parent < len(matches)
            matches.append(self._matcher.match(table, matches[table.parent or 0].entity if is_nested else None))
        return matches

    def _in_markup(self, clicker: Clicker) -> list[WebTable]:
        tables = self._overrides.tables(clicker.page, self.fast_tables.read)
        if self.prose_label:
            add_prose(tables, self.prose_label, clicker.page.view)
        return with_linked_sets(tables, self._words)

    def _embedded(self, analysed: AnalysedPage) -> list[WebTable]:
        kept: list[WebTable] = []
        for name, value in embedded_json(analysed.clicker.page):
            with collecting_omissions() as omissions:  # a script's settings may be cut without loss
                tables = tables_in(value, name)
            is_known = any(match.entity for match in self.matches(tables))
            if is_known or (not analysed.data and any(map(_is_large, tables))):
                for omission in omissions:
                    report_omission(omission)
                start = len(analysed.tables) + len(kept)
                kept += [one if one.parent is None else replace(one, parent=one.parent + start) for one in tables]
        return kept


def may_be_scripted(analysed: AnalysedPage) -> bool:
    """Whether some script could change the page's data."""
    return _has_scripts(analysed) or _has_gaps(analysed)


def _has_scripts(analysed: AnalysedPage) -> bool:
    return any(
        next(table.element.iter("script"), None) is not None for table in analysed.data if table.element is not None
    )


def _has_gaps(analysed: AnalysedPage) -> bool:
    """Whether a table of data has an empty place that a script could fill."""
    return any(_HAS_GAP(table.element) for table in analysed.data if table.element is not None)


def _is_large(table: WebTable) -> bool:
    return len(table.rows) >= MIN_UNKNOWN_ROWS and len(table.labels or ()) >= MIN_UNKNOWN_COLUMNS
