from pathlib import Path

import click

from pipelines.terminal import project_option


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@project_option
@click.option("--city", "cities", multiple=True, help="Replace only this city's data. May be repeated.")
@click.option("--site", "sites", multiple=True, help="Replace only this site's data. May be repeated.")
def command(file: Path, root: Path, cities: tuple[str, ...], sites: tuple[str, ...]) -> None:
    """Restore a project, or some of its sites, from a backup FILE.

    A whole project goes into a folder that has no data yet. No file of yours is overwritten or deleted.
    """
    from gleanery.project.folder import load_project
    from gleanery.runs.backup import restore_project, restore_sites

    if cities or sites:
        keys = restore_sites(file, project := load_project(root), cities, sites)
        click.echo(f"Restored {', '.join(keys)}. Any data that was there is now in {project.data / 'replaced'}.")
    else:
        for path in restore_project(file, root):
            click.echo(f"{path} differs from the backup's, and was kept.", err=True)
        click.echo(f"Restored the project in {root.resolve()}.")
    click.echo("Run `gleanery run --offline` there to rebuild the warehouse and the search index.")
