"""gleanery sample"""

from pathlib import Path

import click

from pipelines.terminal import Chosen, city_option, print_text, project_option, site_option


@click.command()
@project_option
@city_option
@site_option
@click.option("--entity", help="The records to check. [default: the entity with the most]")
@click.option("--pages", type=click.IntRange(min=1), default=20, show_default=True, help="Pages to draw per site.")
@click.option("--seed", type=int, help="Draw the same pages as before.")
def command(root: Path, city: Chosen, site: Chosen, entity: str | None, pages: int, seed: int | None) -> None:
    """Draw random pages into a sheet under gold/, to correct and measure accuracy by."""
    from gleanery.errors import GleaneryError, InputError
    from gleanery.project.folder import load_project
    from gleanery.quality.sample import draw_sample

    project = load_project(root)
    if not (partitions := project.select(city, site)):
        raise GleaneryError(f"{project.root} has no sites. Add one with `gleanery add URL --domain D`.")
    fitting = [each for each in partitions if entity in project.domain_of(each).entities]
    has_drawn = False
    for partition in fitting or partitions:
        try:
            drawn = draw_sample(project, partition, entity, pages, seed)
        except InputError:
            raise
        except GleaneryError as error:
            click.echo(str(error), err=True)
        else:
            print_text(f"{drawn.path}: {drawn.records:,} records on {drawn.pages:,} pages")
            has_drawn = True
    if not has_drawn:
        raise GleaneryError("No sample was drawn.")
    print_text(
        "Open each url beside the sheet. Correct wrong cells, add missing records, delete those that are not there,\n"
        "and write `yes` under `checked` in one row of the page. Only checked pages count, from the next run on."
    )
