"""Reading a site's tables."""

from collections.abc import Sequence

from gleanery.page.parse import Page
from gleanery.tables.model import WebTable
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import Vocabulary


class FastTables:
    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self._vocabulary = vocabulary

    def read(self, page: Page, stylesheets: Sequence[str] = ()) -> list[WebTable]:
        return read_tables(page, self._vocabulary, stylesheets)
