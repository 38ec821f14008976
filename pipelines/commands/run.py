from contextlib import suppress
from pathlib import Path

import click

from pipelines.terminal import Chosen, city_option, project_option, site_option, warn_of_misnamed_files


@click.command()
@project_option
@city_option
@site_option
@click.option("--offline", is_flag=True, help="Rebuild from saved snapshots, without the network.")
@click.option("--changed", is_flag=True, help="Read the lists, and open only the records whose rows have changed.")
@click.option("--failed", "only_failed", is_flag=True, help="Only the sites whose last run failed or was cut short.")
def command(root: Path, city: Chosen, site: Chosen, offline: bool, changed: bool, only_failed: bool) -> None:
    """Crawl, extract and publish, once.

    Revisits every page, or resumes an unfinished crawl. Paused sites are crawled only when --site names them.
    Exit 1 if a site failed, after the others are published; 2 for a mistake in the project's files.
    """
    if offline and changed:
        raise click.UsageError("--changed asks the sites what has changed, so it cannot go with --offline.")

    from gleanery.errors import GleaneryError, InputError
    from gleanery.project.folder import load_project
    from gleanery.project.watch_files import load_watches
    from gleanery.runs.site_changes.applying import finish_change
    from gleanery.runs.site_changes.stored import unowned_notes

    if finish_change(root):
        click.echo("Finished a rename or removal of a site that was cut short.", err=True)
    project = load_project(root)
    warn_of_misnamed_files(project)
    if not project.sites:
        raise InputError(project.root / "sites", "has no site file. Add one with `gleanery add URL --domain D`.")
    load_watches(project)  # a mistake there is better heard of before the crawl
    partitions = [found for found in project.select(city, site) if offline or site or not found.site.paused]
    for path in project.stray_gold():
        click.echo(f"{path} is not used: gold goes in gold/<city>/<site>/, and no site file has that place.", err=True)

    from gleanery.quality.health import site_health
    from gleanery.state.backlog import Work
    from gleanery.state.database import repair_state
    from gleanery.storage.sqlite_file import explained

    with suppress(OSError):  # the next line reports a folder that cannot be written
        repair_state(project.data)
    sites = site_health(project, partitions)  # so a `data` folder that cannot be used is reported before Dagster starts
    if offline and (new := [found.partition.key for found in sites if found.condition == "new"]):
        note = f"Not crawled yet: {', '.join(new)}. Run `gleanery run` without --offline."
        if len(new) == len(sites):
            raise GleaneryError(note)
        click.echo(note, err=True)
    skipped = ("new",) * offline + ("ok",) * only_failed
    partitions = [found.partition for found in sites if found.condition not in skipped]

    from pipelines.run_once import run_once

    with explained(project.data / "dagster", "Delete it: only the history of runs is lost."):
        code = run_once(project, partitions, Work.REBUILD if offline else Work.CHANGED if changed else Work.CRAWL)
    for note in unowned_notes(project):
        click.echo(note, err=True)
    raise click.exceptions.Exit(code)
