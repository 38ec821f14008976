"""The fast path: once a few pages of one structure have been read, the next ones are filled in rather than analysed.

A page is filled in only if the table reader could not tell it from a page that it has read: the markup and the
stylesheets are the same, the same texts vary, and they get the same grades.
Every other page is read the slow way, and teaches the template. Lists and grids whose rows vary are always analysed,
since their headers and columns are judged from the rows' own texts.

Product pages and articles have no fast path: their markup varies, and a word anywhere may change a price or a date.
Skipping their shared menus and footers saves about a tenth, less than checking the shortcut costs on a small site.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import compress, count
from operator import ne
from typing import NamedTuple

import orjson

from gleanery.page.addresses import AddressShape, url_shape
from gleanery.page.css import Stylesheet
from gleanery.page.parse import Page
from gleanery.tables.cell_text import ELLIPSES
from gleanery.tables.labels import form_of, label_score
from gleanery.tables.model import Anchor, WebTable
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import TableVocabulary
from gleanery.templates.skeleton import Markup, Skeleton, Stencil, shown, skeleton_of
from gleanery.text.labels import COLONS
from gleanery.text.normal import label_key
from gleanery.text.pairs import clean_value

SLOW_PAGES = 3
MAX_TEMPLATES = 64
# Pages with lists, in a row at one shape of address. A list that is the same on every page is filled in well before.
MAX_UNFILLED_LISTS = 24
MAX_PAGE_CHARACTERS = 200_000  # longer pages are lists, which seldom have the same markup twice
MAX_TEXTS_IN_VALUE = 4
MAX_VARYING_TEXTS = 200
MAX_SIGNATURES = 5_000
# The reader compares lengths only with limits above this, so shorter values of one grade are alike to it.
MAX_PLAIN_LENGTH = 16

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")

Cell = tuple[int, int]
"""A detail table's number on the page, and a column."""


class _Source(NamedTuple):
    """The text nodes that a value may come from, and the surrounding words to strip."""

    start: int
    end: int
    before: str
    after: str

    def read(self, skeleton: Skeleton) -> str | None:
        text = shown(skeleton, self.start, self.end)
        is_framed = text.startswith(self.before) and text.endswith(self.after)
        return text[len(self.before) : len(text) - len(self.after)] if is_framed else None


class FastTables:
    """A faster `read_tables` for one site, which reuses the tables of pages with the same markup."""

    def __init__(self, vocabulary: TableVocabulary | None = None) -> None:
        self._vocabulary = vocabulary
        self._templates: OrderedDict[tuple[Markup, tuple[Stylesheet, ...]], TableTemplate] = OrderedDict()
        self._last_filled: tuple[str, TableTemplate] | None = None
        self._grade = lru_cache(maxsize=4096)(partial(_grade, vocabulary or TableVocabulary()))
        self._unfilled_lists: Counter[AddressShape] = Counter()
        self.filled_in = 0

    def read(self, page: Page) -> list[WebTable]:
        self._last_filled = None
        shape = url_shape(page.url)
        is_unfit = page.is_redrawn or len(page.source) > MAX_PAGE_CHARACTERS  # a template reads the source
        skeleton = None if is_unfit or self._unfilled_lists[shape] >= MAX_UNFILLED_LISTS else skeleton_of(page.source)
        tables = self._read(page, skeleton) if skeleton else read_tables(page, self._vocabulary)
        if self._last_filled or all(table.kind == "detail" for table in tables):
            del self._unfilled_lists[shape]
        else:
            self._unfilled_lists[shape] += 1
        return tables

    def _read(self, page: Page, skeleton: Skeleton) -> list[WebTable]:
        key = skeleton.markup, page.view.sheets
        if template := self._templates.get(key):
            self._templates.move_to_end(key)
            if (tables := template.fill(page, skeleton)) is not None:
                self.filled_in += 1
                self._last_filled = page.source, template
                return tables
        tables = read_tables(page, self._vocabulary)
        if template:
            template.learn(page, skeleton, tables)
        elif all(table.kind != "grid" for table in tables):
            self._templates[key] = TableTemplate(page, skeleton, tables, self._grade)
            if len(self._templates) > MAX_TEMPLATES:
                self._templates.popitem(last=False)
        return tables

    def template_that_filled(self, page: Page) -> "TableTemplate | None":
        """The template that filled in this page, if it is the last page read."""
        return self._last_filled[1] if self._last_filled and self._last_filled[0] is page.source else None


class TableTemplate:
    """The tables of the first page with a given markup, and which of their values vary on later pages."""

    def __init__(
        self, page: Page, skeleton: Skeleton, tables: list[WebTable], grade: Callable[[str], Hashable]
    ) -> None:
        self._first, self._grade = skeleton, grade
        self._tables = [_detached(table) for table in tables]
        self._ties = _ties(page, tables)
        self._pages = 1
        self._is_broken = False
        self._varying: list[int] = []
        self._whole: set[int] = set()
        """The texts that hold nothing but a value or a part of one."""
        self._sources: dict[Cell, list[_Source]] = {}
        """For each value that varies, every source that has explained it on all pages so far."""
        self._signatures: set[Hashable] = set()
        self._stencil: Stencil | None = None

    def fill(self, page: Page, skeleton: Skeleton) -> list[WebTable] | None:
        if not set(self._changes(skeleton)).issubset(self._varying) or (tables := self._filled(skeleton)) is None:
            return None
        elements = list(page.root.iter()) if tables else []
        for table, (own, anchors) in zip(tables, self._ties, strict=True):
            table.element = None if own is None else elements[own]
            table.anchors = [Anchor(row, column, elements[number]) for row, column, number in anchors]
        return tables

    def fill_unparsed(self, source: str) -> list[WebTable] | None:
        """Fill in a page's tables without parsing it, and so without anchors or elements."""
        self._stencil = self._stencil or Stencil(self._first, set(self._varying))
        skeleton = self._stencil.lay_over(source)
        return None if skeleton is None else self._filled(skeleton)

    def _filled(self, skeleton: Skeleton) -> list[WebTable] | None:
        if self._is_broken or self._pages < SLOW_PAGES:
            return None
        values = {}
        for cell, sources in self._sources.items():
            value = sources[0].read(skeleton)
            if not value or (len(sources) > 1 and any(source.read(skeleton) != value for source in sources[1:])):
                return None
            values[cell] = value
        if self._signature(skeleton, values) not in self._signatures:
            return None
        tables = [_detached(table) for table in self._tables]
        for (number, column), value in values.items():
            tables[number].rows[0][column] = value
        return tables

    def learn(self, page: Page, skeleton: Skeleton, tables: list[WebTable]) -> None:
        if self._is_broken:
            return
        changes = self._changes(skeleton)
        if not set(changes).issubset(self._varying):
            self._varying, self._stencil = sorted({*self._varying, *changes}), None
        is_alike = list(map(_frame, tables)) == list(map(_frame, self._tables)) and _ties(page, tables) == self._ties
        if not is_alike or len(self._varying) > MAX_VARYING_TEXTS:
            self._is_broken = True
            return
        first = dict(_values(self._tables))
        values = {cell: value for cell, value in _values(tables) if cell in self._sources or value != first[cell]}
        for cell, value in values.items():
            sources = self._sources.get(cell) or list(_sources_of(first[cell], self._first, changes))
            self._sources[cell] = [source for source in sources if source.read(skeleton) == value]
        bare = (source for sources in self._sources.values() for source in sources if not source.before + source.after)
        self._whole = {number for source in bare for number in range(source.start, source.end)}
        self._pages += 1
        self._is_broken = not all(self._sources.values())
        if len(self._signatures) < MAX_SIGNATURES:
            self._signatures.add(self._signature(skeleton, values))

    def _changes(self, skeleton: Skeleton) -> list[int]:
        return list(compress(count(), map(ne, skeleton.texts, self._first.texts)))

    def _signature(self, skeleton: Skeleton, values: dict[Cell, str]) -> Hashable:
        """All that the reader makes of the texts that vary. Only inside a value may the words themselves be new."""
        texts = [skeleton.texts[number] for number in self._varying] + [values[cell] for cell in self._sources]
        masked = "\0".join(texts).encode().translate(_DIGITS_AS_ZERO).decode().split("\0") if texts else []
        is_value = [number in self._whole for number in self._varying] + [True] * len(values)
        return tuple(
            [self._grade(text) if may_be_new else text for text, may_be_new in zip(masked, is_value, strict=True)]
        )


def _grade(vocabulary: TableVocabulary, raw: str) -> Hashable:
    """All that the table reader can tell about a value. Any new rule of the reader about a value's words belongs here.

    `python -m benchmarks.fast_tables` compares the two paths.
    """
    text = raw.strip()
    edges = raw[:1].isspace(), raw[-1:].isspace()
    if len(text) > MAX_PLAIN_LENGTH or any(mark in text for mark in (*COLONS, "&", "【")) or not text.isprintable():
        return edges, text
    is_known = vocabulary.is_named_in(text), label_key(text) in vocabulary.status_words
    marks = "000" in text, " " in text, clean_value(text) == text, text.endswith(ELLIPSES)
    return edges, is_known, label_score(text, vocabulary), form_of(text), marks


def _sources_of(value: str, skeleton: Skeleton, changes: Sequence[int]) -> Iterator[_Source]:
    """The shortest stretches of texts that hold a value and take in a text that changed."""
    starts = sorted({max(change - back, 0) for change in changes for back in range(MAX_TEXTS_IN_VALUE)})
    for start in starts if value else ():
        for end in range(start + 1, min(start + MAX_TEXTS_IN_VALUE, len(skeleton.texts)) + 1):
            before, found, after = shown(skeleton, start, end).rpartition(value)
            if found:
                if end - start == 1 or value not in shown(skeleton, start + 1, end):
                    yield _Source(start, end, before, after)
                break


def _values(tables: Sequence[WebTable]) -> Iterator[tuple[Cell, str]]:
    for number, table in enumerate(tables):
        if table.kind == "detail":
            yield from (((number, column), value) for column, value in enumerate(table.rows[0]))


def _frame(table: WebTable) -> WebTable:
    """A table with its variable values, those of a detail table, left out."""
    return replace(table, rows=[[""] * len(table.rows[0])]) if table.kind == "detail" else table


def _detached(table: WebTable) -> WebTable:
    """A deep copy of a table, without references to the page's tree."""
    return WebTable.from_stored(orjson.loads(orjson.dumps(table.to_stored())))


def _ties(page: Page, tables: Sequence[WebTable]) -> list[tuple[int | None, list[tuple[int, int, int]]]]:
    """Each table's element and anchors, by their numbers in the page's order."""
    numbers = {element: number for number, element in enumerate(page.root.iter())} if tables else {}
    return [
        (
            None if table.element is None else numbers[table.element],
            [(row, column, numbers[element]) for row, column, element in table.anchors],
        )
        for table in tables
    ]
