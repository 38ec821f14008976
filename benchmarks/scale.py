"""Five cities through `gleanery run`, at two sizes; then one small site changes: python -m benchmarks.scale"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.bureau.model import Bureau
from benchmarks.bureau.server import START, serving
from benchmarks.cost import Cost, cost_of_run, report, write_site
from gleanery.project.folder import load_project
from gleanery.state.step_results import last_results
from gleanery.warehouse.reading import connect

CITIES = 5
UNITS_PER_LIST = 1000
SMALL_SITE = Bureau(projects=10, listed_units=120)


@click.command()
@click.option("--units", default=3_000_000, show_default=True, help="In all. The smaller run has a tenth of them.")
@click.option("--skip-smaller", is_flag=True, help="Leave out the smaller run.")
def main(units: int, skip_smaller: bool) -> None:
    """Each building lists its units in one table, and units have no pages of their own."""
    with TemporaryDirectory() as scratch:
        small = None if skip_smaller else run_cities(Path(scratch) / "small", units // 10)
        large = run_cities(Path(scratch) / "large", units)
        if small:
            click.echo(f"ten times the units take {large.cpu_s / small.cpu_s:.1f} times the CPU")
        change_small_site(Path(scratch) / "large")


def run_cities(project: Path, units: int) -> Cost:
    bureau = Bureau(units // CITIES // UNITS_PER_LIST, listed_units=UNITS_PER_LIST)
    with ExitStack() as servers:
        starts = {f"city{n}": f"{servers.enter_context(serving(bureau))}/{START}" for n in range(CITIES)}
        write_site(project, "bureau", starts)
        cost = cost_of_run(project)
    megabytes = (project / "data" / "warehouse.duckdb").stat().st_size / 1e6
    _report(f"{units:,} units", cost, project, f"{_count(project, 'unit'):,} published, in {megabytes:,.0f} MB")
    return cost


def change_small_site(project: Path) -> None:
    """A portal shows some of a city's units, so the two sites' records are fused. Each time is a whole run's."""
    with serving(SMALL_SITE) as address:
        write_site(project, "portal", {"city0": f"{address}/{START}"})
        _report("a small site is added to one city", cost_of_run(project, "--site", "portal"), project)
        _report("it is crawled again, unchanged", cost_of_run(project, "--site", "portal"), project)
    before = _count(project, "unit_history")
    with serving(replace(SMALL_SITE, day=10), port=int(address.rpartition(":")[2])):
        cost = cost_of_run(project, "--site", "portal")
    _report("it has changed", cost, project, f"{_count(project, 'unit_history') - before} new rows of history")


def _report(name: str, cost: Cost, project: Path, note: str = "") -> None:
    seconds = {result.step: result.seconds for result in last_results(load_project(project))}
    report(name, cost, f"warehouse {seconds['warehouse']:.2f} s, search index {seconds['search_index']:.2f} s  {note}")


def _count(project: Path, table: str) -> int:
    with connect(load_project(project)) as connection:
        [(count,)] = connection.execute(f"select count(*) from real_estate.{table}").fetchall()
    return int(count)


if __name__ == "__main__":
    main()
