"""gleanery accept"""

from pathlib import Path

import click

from pipelines.terminal import Chosen, city_option, print_text, project_option, site_option


@click.command()
@project_option
@city_option
@site_option
def command(root: Path, city: Chosen, site: Chosen) -> None:
    """Accept a real drop in a site's records, values or precision, and publish the crawl that was held back.

    The decision covers this drop only. Precision below `min_precision` cannot be accepted: mend the gold, or lower it.
    """
    from gleanery.errors import InputError
    from gleanery.project.decisions import save_decision
    from gleanery.project.folder import load_project
    from gleanery.quality.judge import pending_drops

    project = load_project(root)
    drops = pending_drops(project, project.select(city, site))
    keys = [drop.subject["partition"] for drop in drops]
    if not drops:
        print_text("No drop is waiting to be accepted.")
        return
    if len(drops) > 1 and city is None and site is None:
        raise InputError("accept", f"several sites have a drop: {', '.join(keys)}. Choose with --city or --site.")
    for key, drop in zip(keys, drops, strict=True):
        path = save_decision(project.root, drop.decide("accept"))
        print_text(f"{key}: accepted that {'; '.join(drop.evidence)} ({path.relative_to(project.root)}).")

    from gleanery.state.backlog import Work
    from pipelines.run_once import run_once

    project = load_project(root)
    raise click.exceptions.Exit(run_once(project, [project.partition(key) for key in keys], Work.REBUILD))
