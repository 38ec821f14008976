"""`gleanery run` beside a Scrapy spider written for the site: python -m benchmarks.comparison --help"""

import csv
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import duckdb

from benchmarks.bench import Bench
from benchmarks.bureau.model import bureau_of
from benchmarks.bureau.server import START, serving, serving_pages
from benchmarks.corpora.dongguan import replaying
from benchmarks.cost import cost_of, cost_of_run, report, write_site
from benchmarks.floors import floors
from benchmarks.sites.news import NewsSite
from benchmarks.sites.shop import Shop

CITY = "city"


@click.group()
@click.option("--shared", type=click.Path(exists=True, path_type=Path), default="../shared", show_default=True)
@click.pass_context
def main(context: click.Context, shared: Path) -> None:
    """Each runs against the same server, in turn. The server's CPU is not counted."""
    context.obj = Bench(shared.resolve(), Path(context.with_resource(TemporaryDirectory())))


@main.command()
@click.pass_obj
def dongguan(bench: Bench) -> None:
    """The saved copy of a real bureau."""
    with replaying(bench) as start_url:
        compare(bench, "dongguan", start_url, bench.corpus("dongguan") / "unit.csv")


@main.command()
@click.option("--pages", default=30_000, show_default=True)
@click.option("--dead-share", default=0.0, help="Of all requests. Dongguan's is 0.73.")
@click.option("--validators/--no-validators", default=True, help="Whether the server sends ETags.")
@click.pass_obj
def generated(bench: Bench, pages: int, dead_share: float, validators: bool) -> None:
    """An invented bureau."""
    bureau, gold = bureau_of(pages, dead_share, validators), bench.scratch / "gold.csv"
    with gold.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(bureau.gold())
    with serving(bureau) as address:
        compare(bench, "bureau", f"{address}/{START}", gold)


@main.command()
@click.option("--pages", default=5_000, show_default=True)
@click.pass_obj
def shop(bench: Bench, pages: int) -> None:
    """An invented shop."""
    compare_records(bench, "shop", Shop(pages))


@main.command()
@click.option("--pages", default=5_000, show_default=True)
@click.pass_obj
def news(bench: Bench, pages: int) -> None:
    """An invented news site."""
    compare_records(bench, "news", NewsSite(pages))


def compare_records(bench: Bench, spider: str, site: Shop | NewsSite) -> None:
    """Fails unless both sides have exactly the site's records."""

    def checked(database: Path) -> str:
        with duckdb.connect(database, read_only=True) as connection:
            found, wanted = Counter(connection.execute(site.query).fetchall()), Counter(site.records)
        if found != wanted:
            missed, wrong = list(wanted - found), list(found - wanted)
            raise click.ClickException(
                f"{database.name} lacks {len(missed)}: {missed[:1]!s:.300}; {len(wrong)} are wrong: {wrong[:1]!s:.300}"
            )
        return f"all {len(site.records):,} records right"

    project, database = bench.scratch / "project", bench.scratch / "spider.duckdb"
    with serving_pages(site.page_at) as address:
        write_site(project, spider, {CITY: f"{address}/"}, site.settings, site.domain)
        theirs = cost_of(f"benchmarks.spiders.{spider}", f"{address}/", database, CITY)
        report("spider", theirs, checked(database))
        ours = cost_of_run(project)
    ratio = f"{theirs.cpu_s / ours.cpu_s:.2f} times the spider's pages per CPU-second"
    report("gleanery run", ours, f"{checked(project / 'data' / 'warehouse.duckdb')}; {ratio}")


def compare(bench: Bench, spider: str, start_url: str, gold: Path) -> None:
    project, database = bench.scratch / "project", bench.scratch / "spider.duckdb"
    write_site(project, "bureau", {CITY: start_url})
    theirs = cost_of(f"benchmarks.spiders.{spider}", start_url, database, CITY)
    report("spider", theirs, f"F1 {bench.run_scorer('units', gold, database, CITY)['f1']}")
    ours = cost_of_run(project)
    f1 = bench.run_scorer("units", gold, project / "data" / "warehouse.duckdb", CITY)["f1"]
    report("gleanery run", ours, f"F1 {f1}; {theirs.cpu_s / ours.cpu_s:.2f} times the spider's pages per CPU-second")
    again = cost_of_run(project)
    report("gleanery run again, nothing changed", again, f"{again.cpu_s / ours.cpu_s:.2f} of the first")
    click.echo(
        "floors: {requests:,} requests fetched in {fetching_s:.2f} CPU-s; "
        "{pages:,} pages parsed by lxml in {parsing_s:.2f} CPU-s".format_map(floors(project))
    )


if __name__ == "__main__":
    main()
