"""The files and URLs given to `gleanery extract`."""

from collections.abc import Callable, Sequence

import click

from gleanery.errors import GleaneryError
from gleanery.readers.sources import Source, open_source

sources_argument = click.argument("sources", metavar="FILE...", nargs=-1, required=True)


def for_each_input(sources: Sequence[str], show: Callable[[Source], None]) -> None:
    """Call `show` on each source. One that raises a GleaneryError gets a line on stderr, and exit 1 at the end."""
    has_failed = False
    for source in sources:
        try:
            show(open_source(source))
        except GleaneryError as error:
            click.echo(str(error), err=True)
            has_failed = True
    if has_failed:
        raise click.exceptions.Exit(1)
