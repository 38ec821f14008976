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

    def page(self) -> "Page":
        from gleanery.page.parse import Page, parse_page

        page = parse_page(self.body, self.url, self.content_type)
        if not isinstance(page, Page):
            raise InputError(self.source, page.reason)
        return page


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
    from gleanery.crawl.single import fetch_one

    snapshot = fetch_one(url)
    name = PurePosixPath(unquote(urlsplit(url).path)).stem or urlsplit(url).netloc
    return Input(url, name, snapshot.body, snapshot.url, snapshot.content_type)
