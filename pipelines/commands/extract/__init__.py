"""`gleanery extract`: try the readers on single pages, without a project."""

import click

from pipelines.terminal import ModuleGroup


@click.group(cls=ModuleGroup, package=__name__)
def command() -> None:
    """Show what is found in files or at URLs, without a project."""
