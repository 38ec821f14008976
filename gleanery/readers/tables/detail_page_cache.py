"""A cache for detail pages without children or links. They are nine pages in ten, and are read without parsing."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gleanery.crawl.reading import Snapshot
from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.charset import decode
from gleanery.page.links import base_url
from gleanery.page.structure import structure_of
from gleanery.page.stylesheets import Fetch, load_stylesheets
from gleanery.page.visible import LinkedSheets
from gleanery.readers.tables.analysed_page import AnalysedPage
from gleanery.readers.tables.table_finder import SURE_WITHOUT_NAME, TableFinder, may_be_scripted
from gleanery.tables.model import WebTable
from gleanery.templates.fast_tables import MAX_PAGE_CHARACTERS, TableTemplate
from gleanery.text.glyph_codes import is_stand_in

MAX_TRIED = 4  # a site has a layout or two for them, and a wrong one is turned down within microseconds

Gist = list[tuple[str | None, bool]]


class _Learned(NamedTuple):
    gist: Gist
    linked_sheets: LinkedSheets
    base: str
    """Empty unless the page has a `<base>`."""
    structure: bytes
    font_files: Mapping[str, bytes | None]
    """The fonts that its digits are set in, none of which disguised them."""
    may_have_fonts: bool


class DetailPageCache:
    """Reuses an earlier detail page's reading, with new values, if its template fits and its tables match alike."""

    def __init__(self, finder: TableFinder) -> None:
        self._finder = finder
        self._templates: OrderedDict[TableTemplate, _Learned] = OrderedDict()

    def read(self, snapshot: Snapshot, fetch: Fetch) -> tuple[list[WebTable], bytes] | None:
        """The page's tables and structure, if a template fits it."""
        if not self._templates or len(snapshot.body) > MAX_PAGE_CHARACTERS:
            return None
        source, charset = decode(snapshot.body, snapshot.content_type)
        for template, learned in reversed(self._templates.items()):
            gist, sheets, base, structure, *_ = learned
            if (tables := template.fill_unparsed(source)) is not None:
                # The same markup may name other stylesheets, and those may hide other texts.
                hrefs = (href for href in sheets if href in source or href.replace("&", "&amp;") in source)
                if load_stylesheets(hrefs, base or snapshot.url, charset, fetch) == sheets:
                    if not _is_drawn_as_written(tables, learned, fetch):
                        return None
                    return (tables, structure) if _gist(self._finder.matches(tables)) == gist else None
        return None

    def learn(self, analysed: AnalysedPage) -> None:
        """Remember a page that was read in full, gave no link and needed no file but its stylesheets and fonts."""
        page = analysed.clicker.page
        template = self._finder.fast_tables.template_that_filled(page)
        if self._finder.prose_label:  # a template does not hold the paragraphs that are added afterwards
            return
        if template and analysed.describes_leaf and not analysed.sets and not may_be_scripted(analysed):
            base = base_url(page)
            self._templates[template] = _Learned(
                _gist(analysed.matches),
                page.linked_sheets,
                "" if base == page.url else base,
                structure_of(page.source),
                page.font_files,
                any(sheet.font_faces for sheet in page.view.sheets),
            )
            self._templates.move_to_end(template)
            if len(self._templates) > MAX_TRIED:
                self._templates.popitem(last=False)


def _is_drawn_as_written(tables: Sequence[WebTable], learned: _Learned, fetch: Fetch) -> bool:
    """Whether the fonts are still the same, and no value has a code that a font may draw as a digit."""
    if not learned.may_have_fonts:
        return True
    characters = set("".join(cell for table in tables for row in table.rows for cell in row))
    is_same = all(fetch(url) == body for url, body in learned.font_files.items())
    return is_same and not any(map(is_stand_in, characters))


def _gist(matches: Sequence[TableMatch]) -> Gist:
    """The parts of the matches that affect a reading."""
    return [(match.entity, match.confidence < SURE_WITHOUT_NAME) for match in matches]
