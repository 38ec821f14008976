"""A cache for detail pages without children or links. They are nine pages in ten, and are read without parsing."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from gleanery.crawl.reading import Snapshot
from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.charset import decode
from gleanery.page.links import base_url
from gleanery.page.stylesheets import Fetch, load_stylesheets
from gleanery.page.visible import LinkedSheets
from gleanery.steps.table_reading.sight import Sight
from gleanery.steps.table_reading.survey import SURE_WITHOUT_NAME, Surveyor, may_be_scripted
from gleanery.tables.model import WebTable
from gleanery.templates.fast_tables import MAX_PAGE_CHARACTERS, Mould

MAX_TRIED = 4  # a site has a layout or two for them, and a wrong one is turned down within microseconds

Gist = list[tuple[str | None, bool]]


class _Learned(NamedTuple):
    gist: Gist
    linked_sheets: LinkedSheets
    base: str
    """Empty unless the page has a `<base>`."""


class Leaves:
    """Reuses an earlier detail page's reading, with new values, if its template fits and its tables match alike."""

    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor = surveyor
        self._moulds: OrderedDict[Mould, _Learned] = OrderedDict()

    def tables_of(self, snapshot: Snapshot, fetch: Fetch) -> list[WebTable] | None:
        if not self._moulds or len(snapshot.body) > MAX_PAGE_CHARACTERS:
            return None
        source, charset = decode(snapshot.body, snapshot.content_type)
        for mould, (gist, sheets, base) in reversed(self._moulds.items()):
            if (tables := mould.fill_unparsed(source)) is not None:
                # The same markup may name other stylesheets, and those may hide other texts.
                hrefs = (href for href in sheets if href in source or href.replace("&", "&amp;") in source)
                if load_stylesheets(hrefs, base or snapshot.url, charset, fetch) == sheets:
                    return tables if _gist(self._surveyor.matches(tables)) == gist else None
        return None

    def learn(self, sight: Sight) -> None:
        """Remember a page that was read in full, gave no link and needed no file but its stylesheets."""
        page = sight.clicker.page
        mould = self._surveyor.fast_tables.mould_that_filled(page)
        if mould and sight.describes_leaf and not sight.sets and not may_be_scripted(sight):
            base = base_url(page)
            self._moulds[mould] = _Learned(_gist(sight.matches), page.linked_sheets, "" if base == page.url else base)
            self._moulds.move_to_end(mould)
            if len(self._moulds) > MAX_TRIED:
                self._moulds.popitem(last=False)


def _gist(matches: Sequence[TableMatch]) -> Gist:
    """The parts of the matches that affect a reading."""
    return [(match.entity, match.confidence < SURE_WITHOUT_NAME) for match in matches]
