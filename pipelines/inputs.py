"""The files and URLs given to `gleanery extract`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

import click

from gleanery.errors import GleaneryError, InputError
from gleanery.project.user_files import read_bytes

if TYPE_CHECKING:
    from gleanery.page.parse import Page

MAX_INPUT_BYTES = 32_000_000

sources_argument = click.argument("sources", metavar="FILE...", nargs=-1, required=True)


@dataclass(frozen=True)
class Input:
    source: str
    id: str
    body: bytes
    url: str = ""
    content_type: str = ""

    def fetch(self, address: str) -> bytes | None:
        """A file that the page needs: from its own host and port, as in a crawl, or saved in or below its folder."""
        try:
            parts, folder = urlsplit(address), Path(self.source).resolve().parent
            if self.url:
                return _fetch(address).body if parts.netloc == urlsplit(self.url).netloc else None
            path = (folder / unquote(parts.path)).resolve()
            is_beside = not parts.netloc and path.is_relative_to(folder) and path.is_file()
            return _read(str(path)).body if is_beside else None
        except (GleaneryError, OSError, ValueError):
            return None

    def page(self) -> "Page":
        """Parsed, and with those of its stylesheets that can be read."""
        from gleanery.page.parse import Page, parse_page
        from gleanery.page.stylesheets import with_stylesheets

        page = parse_page(self.body, self.url, self.content_type)
        if not isinstance(page, Page):
            raise InputError(self.source, page.reason)
        return with_stylesheets(page, self.fetch)


def for_each_input(sources: Sequence[str], show: Callable[[Input], None]) -> None:
    """Call `show` on each source. One that raises a GleaneryError gets a line on stderr, and exit 1 at the end."""
    has_failed = False
    for source in sources:
        try:
            show(_fetch(source) if source.lower().startswith(("http://", "https://")) else _read(source))
        except GleaneryError as error:
            click.echo(str(error), err=True)
            has_failed = True
    if has_failed:
        raise click.exceptions.Exit(1)


def _read(source: str) -> Input:
    return Input(source, Path(source).stem, read_bytes(Path(source), MAX_INPUT_BYTES))


def _fetch(url: str) -> Input:
    from gleanery.crawl.standalone_fetch import fetch_one

    snapshot = fetch_one(url)
    name = PurePosixPath(unquote(urlsplit(url).path)).stem or urlsplit(url).netloc
    return Input(url, name, snapshot.body, snapshot.url, snapshot.content_type)
