from contextlib import suppress
from pathlib import Path

import click

from pipelines.serving.options import host_option
from pipelines.terminal import project_option


@click.command()
@project_option
@click.option("--port", type=click.IntRange(1, 65_535), default=8000, show_default=True, help="Port of the portal.")
@host_option("--host")
def command(root: Path, port: int, host: str) -> None:
    """Serve the portal alone, without crawling."""
    from gleanery.portal.access import access_for, portal_url
    from gleanery.portal.server import listen, portal_server
    from gleanery.project.live import live_project

    access = access_for(host)
    if not root.is_dir():
        raise click.BadParameter(f"there is no folder {root}.", param_hint="--project")
    if mistake := live_project(root).mistake:
        click.echo(f"{mistake}\nThe last good settings stay in force until this is put right.", err=True)
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        click.echo(f"Portal: {portal_url(host, port)}")
        portal_server(root, access).run([listener])
