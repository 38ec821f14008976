from datetime import datetime
from pathlib import Path

import click

from pipelines.terminal import Chosen, city_option, print_text, project_option

_DAY = click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"])


@click.command()
@click.argument("file", metavar="FILE.xlsx", type=click.Path(dir_okay=False, path_type=Path))
@city_option
@click.option("--domain", multiple=True, help="Only this domain; repeat it for more.")
@click.option("--since", type=_DAY, metavar="DAY", help="The first day, such as 2025-03-03. By default, a week's.")
@click.option("--until", type=_DAY, metavar="DAY", help="The last day. By default, that of the latest crawl.")
@click.option("--language", type=click.Choice(["en", "zh"], case_sensitive=False), default="en", show_default=True)
@project_option
def command(
    file: Path, city: Chosen, domain: Chosen, since: datetime | None, until: datetime | None, language: str, root: Path
) -> None:
    """Write the weekly report, a workbook with charts.

    Its first sheet says how fresh and complete each site's data is.
    """
    from gleanery.project.folder import load_project
    from gleanery.reporting.report import write_report

    first, last = since.date() if since else None, until.date() if until else None
    done = write_report(load_project(root), file, city=city, domain=domain, since=first, until=last, language=language)
    print_text(f"Wrote {done.sheets} sheets for {done.period.since} to {done.period.until} to {file}.")
    for warning in done.warnings:
        click.echo(warning, err=True)
