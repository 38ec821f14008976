"""A single page or file that a person names, without a project: a path, a URL or bytes."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from gleanery.errors import GleaneryError, InputError
from gleanery.project.user_files import read_bytes

if TYPE_CHECKING:
    from gleanery.page.parse import Page
    from gleanery.tables.model import WebTable
    from gleanery.tables.vocabulary import TableVocabulary

MAX_SOURCE_BYTES = 32_000_000


@dataclass(frozen=True)
class Source:
    name: str
    """The path or URL as it was given, for messages."""
    id: str
    body: bytes
    url: str = ""
    content_type: str = ""
    folder: Path | None = None
    """Where a saved page's own files may lie."""

    def fetch(self, address: str) -> bytes | None:
        """A file that the page needs: from its own host and port, as in a crawl, or saved in or below its folder."""
        try:
            parts = urlsplit(address)
            if self.folder is None:
                return _fetch(address).body if self.url and parts.netloc == urlsplit(self.url).netloc else None
            path = (self.folder / unquote(parts.path)).resolve()
            is_beside = not parts.netloc and path.is_relative_to(self.folder) and path.is_file()
            return read_bytes(path, MAX_SOURCE_BYTES) if is_beside else None
        except (GleaneryError, OSError, ValueError):
            return None

    def tables(self, vocabulary: "TableVocabulary | None" = None) -> tuple[list["WebTable"], "Page | None"]:
        """The tables of a page or a file, and the parsed page if it is one."""
        from gleanery.tables.documents import is_file, read_document
        from gleanery.tables.read import read_tables
        from gleanery.tables.unread_cells import report_unread_cells, with_unread_cells_empty

        if is_file(self.body):
            return read_document(self.name, self.body, vocabulary), None
        tables = read_tables(page := self.page(), vocabulary)
        report_unread_cells(page, tables)
        return list(map(with_unread_cells_empty, tables)) if page.font_faults else tables, page

    def page(self) -> "Page":
        """Parsed, and with those of its stylesheets and fonts that can be read."""
        from gleanery.images.shown_page import shown_page
        from gleanery.page.parse import Page, parse_page

        page = parse_page(self.body, self.url, self.content_type)
        if not isinstance(page, Page):
            raise InputError(self.name, page.reason)
        return shown_page(page, self.fetch)


def open_source(source: str | os.PathLike[str] | bytes) -> Source:
    """Read or fetch it. Raises `GleaneryError` with the cause if that fails."""
    if isinstance(source, bytes):
        if len(source) > MAX_SOURCE_BYTES:
            raise InputError("source", f"is larger than {MAX_SOURCE_BYTES:,} bytes")
        return Source("source", "", source)
    name = os.fspath(source)
    if name.lower().startswith(("http://", "https://")):
        return _fetch(name)
    if name.lstrip().startswith("<"):
        raise InputError("source", "is markup, and text is taken for a path or a URL. Pass `markup.encode()`.")
    path = Path(name).expanduser()
    return Source(name, path.stem, read_bytes(path, MAX_SOURCE_BYTES), folder=path.resolve().parent)


def _fetch(url: str) -> Source:
    from gleanery.crawl.standalone_fetch import fetch_one

    snapshot = fetch_one(url)
    name = PurePosixPath(unquote(urlsplit(url).path)).stem or urlsplit(url).netloc
    return Source(url, name, snapshot.body, snapshot.url, snapshot.content_type)
