from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipelines.terminal import print_text, project_option

if TYPE_CHECKING:
    from gleanery.project.folder import Project
    from gleanery.runs.site_changes.change import SiteChange

yes_option = click.option("--yes", is_flag=True, help="Do not ask before anything is taken out of the project.")


@click.group()
def command() -> None:
    """Rename or remove a site or a city."""


@command.command()
@click.argument("names", metavar="[SITE] NEW", nargs=-1, required=True)
@project_option
@click.option("--city", help="Rename this city: of SITE, or else of every site.")
@yes_option
def rename(names: tuple[str, ...], root: Path, city: str | None, yes: bool) -> None:
    """Rename a site or a city. Ids, history, gold, decisions and watches go along.

    It also completes a rename that you began by hand, in a site file or in its name.
    """
    from gleanery.runs.site_changes.planning import plan_rename

    if len(names) != 2 and not (len(names) == 1 and city):
        raise click.UsageError("Give the site and its new name, or --city and the city's new name.")
    project = _opened(root)
    _carry_out(project, plan_rename(project, names[0] if len(names) == 2 else None, city, names[-1]), yes)


@command.command()
@click.argument("name", required=False)
@project_option
@click.option("--city", help="Remove this city: of the site NAME, or else of every site.")
@yes_option
def remove(name: str | None, root: Path, city: str | None, yes: bool) -> None:
    """Remove a site or a city, with its records and history. It says what will go, and asks first."""
    from gleanery.runs.site_changes.planning import plan_removal

    if name is None and city is None:
        raise click.UsageError("Give the site's name, or --city.")
    project = _opened(root)
    _carry_out(project, plan_removal(project, name, city), yes)


def _opened(root: Path) -> "Project":
    from gleanery.project.folder import load_project
    from gleanery.runs.site_changes.applying import finish_change

    if finish_change(root):
        click.echo("Finished a rename or removal that was cut short. `gleanery run --offline` publishes it.", err=True)
    return load_project(root)


def _carry_out(project: "Project", change: "SiteChange", is_confirmed: bool) -> None:
    from gleanery.crawl.store import FILE_NAME
    from gleanery.project.folder import load_project
    from gleanery.runs.site_changes.applying import apply_change
    from gleanery.state.backlog import Work

    if lines := _what_goes(project, change):
        print_text("\n  ".join(["This takes out of the project:", *lines]))
        if not is_confirmed:
            click.confirm("Go on?", abort=True)
    apply_change(project, change)
    for move in change.moves:
        print_text(f"Renamed {move.old} to {move.new}." if move.new else f"Removed {move.old}.")
    if (kept := change.kept_folder(project.root)).exists():
        print_text(f"What was taken out is in {kept}, which you may delete.")

    from pipelines.run_once import run_once

    project = load_project(project.root)
    renamed = (project.partitions[move.new] for move in change.moves if move.new in project.partitions)
    crawled = [partition for partition in renamed if (partition.folder / FILE_NAME).exists()]
    raise click.exceptions.Exit(run_once(project, crawled, Work.REBUILD))


def _what_goes(project: "Project", change: "SiteChange") -> list[str]:
    from gleanery.runs.site_changes.planning import losses_of

    losses = losses_of(project, change)
    removed = (move.old.split("/") for move in change.moves if not move.new and move.old in project.partitions)
    return [
        *(f"the city {city} from the site file of {site}" for city, site in removed if site not in change.sites),
        *(
            f"{stored.place}: its saved pages and {stored.size}"
            + (f", with history since {stored.first_seen_at[:10]}" if stored.first_seen_at else "")
            for stored in losses.data
        ),
        *(path.as_posix() for path in losses.files),
        *(f"the watch {name}, which follows nothing else" for name in losses.watches),
    ]
