"""A cache for detail pages without children or links. They are nine pages in ten, and are read without parsing."""

from collections import OrderedDict
from collections.abc import Sequence

from gleanery.crawl.reading import Snapshot
from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.charset import decode
from gleanery.steps.table_reading.sight import Sight
from gleanery.steps.table_reading.survey import SURE_WITHOUT_NAME, Surveyor, may_be_scripted
from gleanery.tables.model import WebTable
from gleanery.templates.fast_tables import MAX_PAGE_CHARACTERS, Mould

MAX_TRIED = 4  # a site has a layout or two for them, and a wrong one is turned down within microseconds

Gist = list[tuple[str | None, bool]]


class Leaves:
    """Reuses an earlier detail page's reading, with new values, if its template fits and its tables match alike."""

    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor = surveyor
        self._moulds: OrderedDict[Mould, Gist] = OrderedDict()

    def tables_of(self, snapshot: Snapshot) -> list[WebTable] | None:
        if not self._moulds or len(snapshot.body) > MAX_PAGE_CHARACTERS:
            return None
        source, _ = decode(snapshot.body, snapshot.content_type)
        for mould, gist in reversed(self._moulds.items()):
            if (tables := mould.fill_unparsed(source)) is not None:
                return tables if _gist(self._surveyor.matches(tables)) == gist else None
        return None

    def learn(self, sight: Sight) -> None:
        """Remember a page that was read in full, gave no link and needed no file."""
        mould = self._surveyor.fast_tables.mould_that_filled(sight.clicker.page)
        if mould and sight.describes_leaf and not sight.sets and not may_be_scripted(sight):
            self._moulds[mould] = _gist(sight.matches)
            self._moulds.move_to_end(mould)
            if len(self._moulds) > MAX_TRIED:
                self._moulds.popitem(last=False)


def _gist(matches: Sequence[TableMatch]) -> Gist:
    """The parts of the matches that affect a reading."""
    return [(match.entity, match.confidence < SURE_WITHOUT_NAME) for match in matches]
