from pathlib import Path

import click

from pipelines.terminal import project_option


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@project_option
def command(file: Path, root: Path) -> None:
    """Save the project's files, snapshots and history in one zip FILE.

    Safe while `gleanery up` or a run is at work. An earlier backup of that name is replaced once the new one is whole.
    """
    from gleanery.project.folder import load_project
    from gleanery.runs.backup import back_up

    count = back_up(load_project(root), file)
    click.echo(f"Saved {count:,} files in {file} ({file.stat().st_size / 1e6:,.1f} MB).")
