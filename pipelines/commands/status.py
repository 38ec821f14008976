from pathlib import Path

import click

from pipelines.terminal import (
    Chosen,
    city_option,
    json_option,
    print_json,
    print_text,
    project_option,
    site_option,
    warn_of_misnamed_files,
)


@click.command()
@project_option
@city_option
@site_option
@json_option
def command(root: Path, city: Chosen, site: Chosen, as_json: bool) -> None:
    """Show each site's last crawl, the age of its data and its next poll, and any failing schedule or sensor."""
    from gleanery.alerts.operations.ledger import TICKS_FAILED, open_troubles
    from gleanery.project.folder import load_project
    from gleanery.quality.health import site_health
    from gleanery.quality.troubles import result_troubles
    from gleanery.runs.site_changes.stored import unowned_notes
    from gleanery.state.step_results import last_results
    from pipelines.summaries import health_line, print_accuracy, print_costs, print_coverage, print_health

    project = load_project(root)
    warn_of_misnamed_files(project)
    for note in unowned_notes(project):
        click.echo(note, err=True)
    if not (partitions := project.select(city, site)):
        click.echo(f"{project.root} has no sites. Add one with `gleanery add URL --domain D`.", err=True)
        return
    sites = site_health(project, partitions)
    failed_ticks = [f"{each.title}. {each.advice}" for each in open_troubles(project) if each.kind == TICKS_FAILED]
    failed_steps = [f"{each.title}. {each.cause}" for each in result_troubles(last_results(project))]
    if as_json:
        for found in sites:
            print_json(health_line(found) | {"failed_ticks": failed_ticks, "failed_steps": failed_steps})
        return
    print_health(sites, shows_polling=True)
    for found in sites:
        for remark in found.remarks:
            print_text(f"{found.partition.key}: {remark}")
    for failure in failed_steps:
        print_text(failure)
    for failure in failed_ticks:
        print_text(f"Dagster: {failure}")
    print_costs(sites)
    print_coverage(sites)
    print_accuracy(project, partitions)
