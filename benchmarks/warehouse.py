"""Time the observation store and the warehouse on invented units: `python -m benchmarks.warehouse FOLDER`.

Each stage runs in a process of its own, so that its CPU time includes its imports and its peak memory is its own.
The peer is the least that a hand-written loader would do: copying the finished unit table to a new file.
"""

import multiprocessing
import resource
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from hashlib import md5
from pathlib import Path

import click

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.domain.sighting import Fact, Sighting, Value, source_id
from gleanery.observations.observe import observe
from gleanery.observations.sql import literal, open_duckdb
from gleanery.project.folder import Project, load_project
from gleanery.project.partition import Partition
from gleanery.steps.search_index import update_index
from gleanery.steps.warehouse import publish

UNITS_PER_BUILDING = 120
BUILDINGS_PER_PROJECT = 5
PORTAL_UNITS = 1200
FIRST_DAY = datetime(2024, 3, 1, tzinfo=UTC)


def invented_sightings(partition: Partition, units: int, day: int) -> Iterator[Sighting]:
    """Each day, one more unit in each building is sold."""

    def seen(entity: str, parent_id: str | None, key: object, page: str, **values: Value) -> Sighting:
        facts = {name: Fact(value, "标签文字", str(value)) for name, value in values.items()}
        url = f"http://{partition.site.name}.example/{partition.city}/view.jsp?id={page}"
        snapshot = md5(url.encode(), usedforsecurity=False).hexdigest()
        return Sighting(
            entity, source_id(partition, entity, parent_id, [str(key)]), parent_id, snapshot, url, FIRST_DAY, facts
        )

    for number in range(units // UNITS_PER_BUILDING):
        estate, block = divmod(number, BUILDINGS_PER_PROJECT)
        project = seen("project", None, estate, "list", project_name=f"青竹园{estate}期", district=f"第{estate % 9}区")
        building = seen("building", project.id, block, f"p{estate}", building_name=f"{block + 1}号楼")
        yield from (project, building)
        for flat in range(UNITS_PER_BUILDING):
            area = Decimal(6000 + (number * 37 + flat % 4 * 1500) % 9000) / 100
            yield seen(
                "unit",
                building.id,
                flat,
                f"b{number}",
                unit_no=f"{flat // 4 + 1}0{flat % 4 + 1}",
                floor=flat // 4 + 1,
                gross_area=area,
                inner_area=area - 15,
                usage="住宅",
                total_price=area * 20_000,
                sale_status="sold" if flat < 40 + day else "for_sale",
            )


def crawl(root: Path, key: str, units: int, day: int) -> None:
    project = load_project(root)
    observe_invented(project, project.partition(key), units, day)


def observe_invented(project: Project, partition: Partition, units: int, day: int) -> None:
    at = FIRST_DAY + timedelta(days=day)
    summary = CrawlSummary(day, CrawlMode.FULL, CrawlStatus.COMPLETE, at, at, version=str(day))
    observe(project, partition, summary, invented_sightings(partition, units, day), "1", lambda connection: [])


def invent_only(root: Path, key: str, units: int) -> None:
    for _ in invented_sightings(load_project(root).partition(key), units, 1):
        pass


def copy_units(root: Path) -> None:
    with open_duckdb(root / "spill") as connection:
        connection.execute(f"attach {literal(root / 'data/warehouse.duckdb')} as published (read_only)")
        connection.execute(f"attach {literal(root / 'peer.duckdb')} as peer")
        connection.execute("create or replace table peer.unit as from published.real_estate.unit")


def stage(name: str, work: Callable[[], object]) -> None:
    def measured() -> None:
        started = time.perf_counter()
        work()
        used = resource.getrusage(resource.RUSAGE_SELF)
        cpu_s, wall_s = used.ru_utime + used.ru_stime, time.perf_counter() - started
        print(f"{name:44} {cpu_s:7.2f} CPU-s {wall_s:7.2f} s {used.ru_maxrss / 1024:6.0f} MB", flush=True)

    process = multiprocessing.get_context("fork").Process(target=measured)
    process.start()
    process.join()
    if process.exitcode:
        raise click.ClickException(f"{name} failed")


@click.command()
@click.argument("root", type=click.Path(path_type=Path))
@click.option("--cities", default=5)
@click.option("--units", default=600_000, help="In each city.")
def main(root: Path, cities: int, units: int) -> None:
    """ROOT must not exist yet."""
    (root / "sites").mkdir(parents=True)
    starts = ", ".join(f"city{number}: 'http://bureau.example/{number}'" for number in range(cities))
    (root / "sites/bureau.yaml").write_text(f"domain: real_estate\ncities: {{{starts}}}")
    (root / "sites/portal.yaml").write_text("domain: real_estate\ncities: {city0: 'http://portal.example/'}")

    def republish() -> object:
        return publish(load_project(root))

    def reindex() -> object:
        return update_index(load_project(root))

    stage("invent one city's sightings", lambda: invent_only(root, "city0/bureau", units))
    for number in range(cities):
        stage(f"invent and observe city{number}", partial(crawl, root, f"city{number}/bureau", units, 1))
    stage("build the warehouse", republish)
    stage("peer: copy the unit table", lambda: copy_units(root))
    stage("publish with nothing changed", republish)
    stage("build the search index", reindex)
    stage("index with nothing changed", reindex)
    crawl_portal = partial(crawl, root, "city0/portal", PORTAL_UNITS, 1)
    stage("observe a small portal that overlaps city0", crawl_portal)
    stage("publish it", republish)
    stage("observe city0 again, a few units sold", lambda: crawl(root, "city0/bureau", units, 2))
    stage("publish it", republish)
    stage("index it", reindex)
    print(f"warehouse: {(root / 'data/warehouse.duckdb').stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
