"""`gleanery snapshots`: the pages that crawls have saved."""

import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gleanery.errors import GleaneryError, InputError
from pipelines.terminal import (
    Chosen,
    city_option,
    json_option,
    print_json,
    print_table,
    print_text,
    project_option,
    site_option,
)

if TYPE_CHECKING:
    from gleanery.crawl.store import SnapshotStore
    from gleanery.project.partition import Partition

RESULTS = ("changed", "unchanged", "kept", "duplicate", "dead", "failed", "skipped", "cut")
SHOWN_ROWS = 50

limit_option = click.option(
    "--limit", type=click.IntRange(1), help=f"Rows at most. [default: {SHOWN_ROWS}; all with --json]"
)


def selection(function: Callable[..., None]) -> Callable[..., None]:
    return project_option(city_option(site_option(function)))


@click.group()
def command() -> None:
    """List, show, prune and export saved pages."""


@command.command("list")
@selection
@click.option("--url", "url_part", default="", help="Only addresses that contain this.")
@limit_option
@json_option
def list_pages(root: Path, city: Chosen, site: Chosen, url_part: str, limit: int | None, as_json: bool) -> None:
    """List saved pages, with when they were fetched and last changed."""
    from gleanery.crawl.storage.listing import saved_pages

    stores = _stores(root, city, site)
    rows = ({"partition": partition.key, **row} for partition, store in stores for row in saved_pages(store, url_part))
    _print_rows(rows, ("partition", "key", "analysis", "fetched_at", "changed_at", "versions", "url"), limit, as_json)


@command.command()
@selection
@click.option("--result", type=click.Choice(RESULTS), help="Only requests that ended this way.")
@limit_option
@json_option
def log(root: Path, city: Chosen, site: Chosen, result: str | None, limit: int | None, as_json: bool) -> None:
    """Show how each request ended, with dead links and redirects."""
    from gleanery.crawl.storage.listing import fetch_log

    stores = _stores(root, city, site)
    rows = ({"partition": partition.key, **row} for partition, store in stores for row in fetch_log(store, result))
    _print_rows(rows, ("partition", "result", "role", "url", "note", "linked_from"), limit, as_json)


@command.command()
@click.argument("page")
@selection
@click.option("--version", "number", type=click.IntRange(1), help="An earlier version; the first is 1.")
def show(page: str, root: Path, city: Chosen, site: Chosen, number: int | None) -> None:
    """Print a saved page. PAGE is its address, its key, or the start of its key."""
    from gleanery.crawl.request import Request
    from gleanery.crawl.storage.export import masked_snapshot
    from gleanery.crawl.storage.listing import find_keys, version_ids

    prefix = Request(page).key if "://" in page else page.lower()
    found = [
        (key, len(ids := version_ids(store, key)), [store.version(chosen) for chosen in ids[(number or 0) - 1 :][:1]])
        for _, store in _stores(root, city, site)
        for key in find_keys(store, prefix, 2)
    ]
    if not found:
        raise InputError(page, "no such page is saved. `gleanery snapshots list` shows the keys.")
    if len(found) > 1:
        raise InputError(page, "names several pages. Give more of the key, or --city and --site.")
    _, count, chosen = found[0]
    if not chosen:
        raise InputError("--version", f"the page's last version is {count}.")
    if chosen[0] is None:
        raise GleaneryError("That version's body has been pruned.")
    snapshot = masked_snapshot(chosen[0])
    if sys.stdout.isatty():
        from gleanery.page.parse import Page, parse_page

        parsed = parse_page(snapshot.body, snapshot.url, snapshot.content_type)
        print_text(parsed.source if isinstance(parsed, Page) else "This is no page. Redirect the output to a file.")
    else:
        click.echo(snapshot.body, nl=False)


@command.command()
@selection
@click.option("--days", type=click.IntRange(0, 36_500), help="The age to prune at. [default: `crawl.keep_days`]")
@click.option("--current", "includes_current", is_flag=True, help="Also the latest version of pages that still exist.")
def prune(root: Path, city: Chosen, site: Chosen, days: int | None, includes_current: bool) -> None:
    """Drop old bodies. What was read from them stays."""
    from datetime import timedelta

    from gleanery.project.folder import load_project
    from gleanery.steps.snapshots import prune_partition

    project = load_project(root)
    for partition in project.select(city, site):
        pruned = prune_partition(project, partition, None if days is None else timedelta(days), includes_current)
        print_text(f"{partition.key}: pruned {pruned.bodies:,} bodies, and freed {pruned.freed_bytes / 1e6:,.1f} MB.")


@command.command()
@click.argument("target", type=click.Path(path_type=Path))
@selection
@click.option("--history", is_flag=True, help="Every version, not only the latest. For WARC.")
def export(target: Path, root: Path, city: Chosen, site: Chosen, history: bool) -> None:
    """Write saved pages to TARGET: a .warc or .warc.gz file, or else a folder with one folder per city and site."""
    from gleanery.crawl.storage.export import kept_snapshots, write_folder, write_warc

    stores = _stores(root, city, site)
    try:
        if target.name.lower().endswith((".warc", ".warc.gz")):
            count = write_warc((snapshot for _, store in stores for snapshot in kept_snapshots(store, history)), target)
        elif history:
            raise InputError("--history", "a folder holds one file per page. Export to a .warc.gz file instead.")
        else:
            count = sum(write_folder(kept_snapshots(store, False), target / found.key) for found, store in stores)
    except OSError as error:
        raise InputError(target, f"cannot be written: {error.strerror}") from None
    print_text(f"Wrote {count:,} snapshots to {target}.")


def _stores(root: Path, city: Chosen, site: Chosen) -> Iterator[tuple["Partition", "SnapshotStore"]]:
    from gleanery.crawl.store import FILE_NAME, open_store
    from gleanery.project.folder import load_project

    crawled = [found for found in load_project(root).select(city, site) if (found.folder / FILE_NAME).exists()]
    if not crawled:
        raise GleaneryError("Nothing has been crawled yet. Run `gleanery run` first.")
    for partition in crawled:
        with open_store(partition) as store:
            yield partition, store


def _print_rows(rows: Iterator[dict[str, Any]], columns: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    if as_json:
        for row in islice(rows, limit):
            print_json(row)
        return
    print_table(columns, ([row[column] for column in columns] for row in islice(rows, limit or SHOWN_ROWS)))
    if next(rows, None):
        print_text("There are more. Raise --limit, or use --json.")
