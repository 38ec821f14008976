from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import click

from pipelines.terminal import print_table, print_text, project_option

if TYPE_CHECKING:
    from gleanery.importing.history import ImportedFile, ImportReport
    from gleanery.project.partition import Partition
    from gleanery.project.sheets import RowPlace

SHOWN_LINES = 5


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@project_option
@click.option("--site", help="The site that the sheet was taken from.")
@click.option("--city", help="Its city, if the site has several.")
@click.option("--entity", help="What a row is, such as `unit`.")
@click.option("--undo", is_flag=True, help="Take out what a file of this name brought in.")
@click.option("--list", "lists", is_flag=True, help="Show the files that were imported.")
def command(
    file: Path | None, root: Path, site: str | None, city: str | None, entity: str | None, undo: bool, lists: bool
) -> None:
    """Bring in history from before a site's first crawl.

    FILE is a sheet shaped like a gold file, with an `observed_at` column. Importing a file of the same name again
    replaces its rows. If any row is bad, nothing is imported.
    """
    from gleanery.errors import GleaneryError, InputError
    from gleanery.importing.history import import_history, imported_files, undo_import
    from gleanery.project.folder import load_project
    from gleanery.runs.publishing import publish_all
    from gleanery.runs.site_changes.applying import finish_change

    finish_change(root)
    project = load_project(root)
    partitions = project.select(city, site)
    if lists:
        rows = [(one.key, *_described(one, found)) for one in partitions for found in imported_files(one)]
        if rows:
            print_table(("site", "file", "entity", "records", "from", "to"), rows)
        else:
            print_text("Nothing has been imported.")
        return
    if file is None or site is None or (entity is None and not undo):
        raise click.UsageError("Give FILE, --site and --entity.")
    if len(partitions) > 1:
        raise InputError("--city", f"say which city of `{site}`: {', '.join(one.city for one in partitions)}.")
    if undo or entity is None:
        undo_import(project, partitions[0], file.name, entity)
        print_text(f"Took the history from {file.name} out of {partitions[0].key}.")
    else:
        _print_report(partitions[0], import_history(project, partitions[0], entity, file))
    if failures := [one for one in publish_all(project, "", lambda names, key: None) if one.failure]:
        raise GleaneryError(f"It is stored, but publishing failed. {failures[0].step}: {failures[0].failure}")


def _described(partition: "Partition", file: "ImportedFile") -> tuple[str, str, str, str, str]:
    zone = ZoneInfo(partition.site.timezone)
    first, last = (f"{at.astimezone(zone):%Y-%m-%d}" for at in (file.first_at, file.last_at))
    return file.name, file.entity, f"{file.records:,}", first, last


def _print_report(partition: "Partition", report: "ImportReport") -> None:
    name, entity, records, first, last = _described(partition, report.file)
    print_text(f"Imported {first} to {last} into {partition.key}. Rows: {report.rows:,}; {entity} records: {records}.")
    if report.is_repeated:
        print_text(f"They replace the earlier import of {name}.")
    if lines := report.unjoined_lines:
        print_text(
            f"{len(lines):,} of these records match none that the site has shown ({_listed(lines)}). They are in the "
            "history until the first crawl. If that is only spelling, correct the sheet and import it again."
        )
    if lines := report.late_lines:
        print_text(f"{len(lines):,} rows are left out, since the crawls cover their time ({_listed(lines)}).")
    if report.unused_columns:
        print_text(f"These columns are no attribute, and are not used: {', '.join(report.unused_columns)}.")
    for sentence in report.left_out:
        print_text(sentence)


def _listed(lines: Sequence["RowPlace"]) -> str:
    return f"{', '.join(map(str, lines[:SHOWN_LINES]))}{' and more' if len(lines) > SHOWN_LINES else ''}"
