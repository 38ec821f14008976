"""Find and read every data table on a page."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice

from gleanery.page.parse import Element, Page
from gleanery.tables.cards import read_cards
from gleanery.tables.details import gather_details
from gleanery.tables.found import FoundTable, coverage
from gleanery.tables.grids import read_grids
from gleanery.tables.headers import HeaderDetector
from gleanery.tables.legend import Legend, LegendReader
from gleanery.tables.long_lists import read_abridged
from gleanery.tables.model import Anchor, WebTable
from gleanery.tables.naming import name_of, open_tab_name, tab_name
from gleanery.tables.outline import Outline
from gleanery.tables.pairs import read_pairs
from gleanery.tables.side_tables import is_other_view, without_copies, without_side_bars
from gleanery.tables.split_lists import join_panes, unfold
from gleanery.tables.surroundings import column_classes, notes_of
from gleanery.tables.tabular import read_table_elements
from gleanery.tables.vocabulary import TableVocabulary
from gleanery.tables.walk import outline_of


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which took a third of the time on a long table and found little."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def read_tables(page: Page, vocabulary: TableVocabulary | None = None) -> list[WebTable]:
    """The page's data tables, in the page's order."""
    analyse = partial(_analyse, vocabulary or TableVocabulary())
    return read_abridged(page, analyse) or analyse(page)


def _analyse(vocabulary: TableVocabulary, page: Page) -> list[WebTable]:
    placed: list[tuple[tuple[float, ...], FoundTable]] = []
    regions: list[tuple[tuple[float, ...], Element]] = [((), page.root)]
    legends: Sequence[Legend] = ()
    shown: list[WebTable] = []
    for place, root in regions:  # grows as hidden panels turn up
        outline = outline_of(root, page.view, vocabulary.status_words)
        legend_reader = LegendReader(outline, vocabulary, legends)
        found = _read_region(legend_reader)
        if place:
            found = [one for one in found if one.table.rows and not is_other_view(one.table, shown)]
        else:
            shown = [one.table for one in found]
        if place and found and found[0].table.name is None:
            found[0].table.name = tab_name(root)
        placed += [((*place, one.start), one) for one in found]
        tabs = _tabs(outline, found)
        regions += [((*place, run - 0.5, order), panel) for order, (run, panel) in enumerate(tabs)]
        if tabs and not place and (any(one.table.kind == "grid" for one in found) or legend_reader.shows_statuses):
            legends = legend_reader.legends_for_panels()
        outline.release()
    placed.sort(key=lambda entry: entry[0])
    return _link_nested(without_side_bars(without_copies([found for _, found in placed]), vocabulary))


def _tabs(outline: Outline, found: Sequence[FoundTable]) -> list[tuple[int, Element]]:
    """The hidden panels that count. One inside a list is a record's pop-up, or a decoy."""
    if not outline.panels:
        return []
    lists = [one for one in found if one.table.kind != "detail"]
    covered, starts = coverage(lists, outline) + b"\0", {one.start for one in lists}
    last_rows = {one.row_nodes[-1].element for one in lists if one.row_nodes}
    return [
        (run, panel)
        for run, panel in outline.panels
        if (not covered[run] or run in starts) and last_rows.isdisjoint(islice(panel.iterancestors(), 8))
    ]


def _read_region(legend_reader: LegendReader) -> list[FoundTable]:
    """Run the table readers from strongest evidence to weakest, each on the text that is still unused."""
    outline, vocabulary = legend_reader.outline, legend_reader.vocabulary
    if len(outline.texts) < 2 and not any("：" in text or ":" in text for text in outline.texts):
        return []
    judge = HeaderDetector(outline, vocabulary)
    grids = read_grids(legend_reader)
    lists, pairs = read_table_elements(judge, grids)
    pairs += read_pairs(judge)
    cards = read_cards(judge, grids + lists, pairs)
    starts = {one.start for one in cards}
    found = grids + cards + [one for one in lists if one.table.rows or one.start not in starts]
    in_lists = coverage(found, outline)
    found += gather_details([pair for pair in pairs if not in_lists[pair.start]], judge)
    found = join_panes(sorted(found, key=lambda one: one.start))
    for at, one in enumerate(found):
        unfold(one)
        is_continued = at > 0 and (found[at - 1].end, found[at - 1].table.labels) == (one.start, one.table.labels)
        if one.table.name is None:
            one.table.name = found[at - 1].table.name if is_continued else name_of(one, outline, vocabulary)
        if one.table.name is None or one.table.kind == "grid":
            one.table.name = open_tab_name(one, outline) or one.table.name
        if one.table.kind != "detail" and one.table.rows:
            one.table.notes, one.table.classes = notes_of(one, outline), column_classes(one, outline)
        if one.row_nodes:
            one.table.legend_words = legend_reader.statuses_of(one.row_nodes) or legend_reader.pictured_statuses(
                one.row_nodes
            )
    return found


def _link_nested(found: Sequence[FoundTable]) -> list[WebTable]:
    """Sets with the same labels in the records of one list become one table, whose rows know their parents."""
    tables: list[WebTable] = []
    index_of: dict[FoundTable, tuple[int, int]] = {}  # a table's index, and the row at which this part of it begins
    sets: dict[tuple[int, tuple[str, ...]], int] = {}
    for one in found:
        table = one.table
        if one.holder not in index_of or one.holder is None:
            index_of[one] = (len(tables), 0)
            tables.append(table)
            continue
        table.sections = table.sections if table.kind == "detail" else []
        parent, offset = index_of[one.holder]
        table.parent, table.parent_rows = parent, [offset + one.holder.row_at(one.start)] * len(table.rows)
        index = sets.setdefault((parent, tuple(table.labels or ())), len(tables))
        if index == len(tables):
            index_of[one] = (index, 0)
            tables.append(table)
        else:
            index_of[one] = (index, len(tables[index].rows))
            _extend(tables[index], table)
    return tables


def _extend(table: WebTable, more: WebTable) -> None:
    count = len(table.rows)
    if table.legend_words or more.legend_words:
        table.legend_words = (table.legend_words or [""] * count) + (more.legend_words or [""] * len(more.rows))
    table.anchors += [Anchor(count + anchor.row, anchor.column, anchor.element) for anchor in more.anchors]
    table.rows += more.rows
    table.parent_rows += more.parent_rows
