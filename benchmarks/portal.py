"""Time the portal's pages on invented units: `python -m benchmarks.portal FOLDER`.

One reader browses a real server, first in peace and then while the warehouse is updated and replaced. Each address is
drawn at random, so few answers come from a cache. The peer is one query for a building's units on a new connection,
which is the least that a script would do for one page.
"""

import multiprocessing
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import click
import httpx
import psutil

from benchmarks.warehouse import PORTAL_UNITS, crawl, stage
from gleanery.project.folder import load_project
from gleanery.steps.search_index import update_index
from gleanery.steps.warehouse import publish
from gleanery.warehouse.reading import connect

UNITS = "/records/real_estate/unit"
TARGET_MS = 200
REPLACEMENTS = 3
Place = tuple[str, str, str, str]
"""A city, and the ids of a project, a building and a unit in it."""


def build(root: Path, cities: int, units: int) -> None:
    (root / "sites").mkdir(parents=True)
    starts = ", ".join(f"city{number}: 'http://bureau.example/{number}'" for number in range(cities))
    (root / "sites/bureau.yaml").write_text(f"domain: real_estate\ncities: {{{starts}}}")
    (root / "sites/small.yaml").write_text("domain: real_estate\ncities: {town: 'http://small.example/'}")

    def observe_all() -> None:
        for number in range(cities):
            crawl(root, f"city{number}/bureau", units // cities, 1)
        crawl(root, "city0/bureau", units // cities, 2)

    stage("invent and observe", observe_all)
    stage("build the warehouse", lambda: publish(load_project(root)))


def addresses(place: Place, random: Random) -> dict[str, str]:
    city, project, building, unit = place
    area = random.randrange(6000, 14000) / 100
    return {
        "home": "/",
        "city": f"/cities/real_estate/{city}",
        "projects": f"/records/real_estate/project?city={city}&page={random.randint(1, 3)}",
        "project": f"/records/real_estate/project/{project}?city={city}",
        "building grid": f"/records/real_estate/building/{building}?city={city}",
        "unit": f"{UNITS}/{unit}?city={city}",
        "all units, any page": f"{UNITS}?page={random.randint(1, 15_000)}",
        "a city's units, filtered": f"{UNITS}?city={city}&sale_status=for_sale&gross_area.min={area}",
        "all units, filtered and sorted": f"{UNITS}?gross_area.max={area}&sort=-total_price",
        "search": f"/search?q=青竹园{random.randrange(150)}期",
        "API: a building's units": f"/api{UNITS}?city={city}&building_id={building}",
    }


@contextmanager
def served(root: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [sys.executable, "-m", "pipelines.cli", "portal", "--project", str(root), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline()
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client:
                yield client, psutil.Process(process.pid)
        finally:
            process.terminate()


def browse(root: Path, client: httpx.Client, server: psutil.Process, goes_on: Callable[[int], bool]) -> int:
    """Print each kind of page's times, and return the number of failures."""
    with connect(load_project(root)) as connection:
        places = connection.execute("""
            select unit.city, project_id, building_id, unit.id
            from (from real_estate.unit using sample 500) as unit
            join real_estate.building on building.id = building_id order by unit.id""").fetchall()
    random, rounds, failures = Random(0), 0, 0
    wall_ms: dict[str, list[float]] = defaultdict(list)
    cpu_ms: dict[str, list[float]] = defaultdict(list)
    while goes_on(rounds):
        rounds += 1
        for name, address in addresses(random.choice(places), random).items():
            used, started = sum(server.cpu_times()[:2]), time.perf_counter()
            failures += client.get(address).status_code != httpx.codes.OK
            wall_ms[name].append((time.perf_counter() - started) * 1000)
            cpu_ms[name].append((sum(server.cpu_times()[:2]) - used) * 1000)
    for times in (wall_ms, cpu_ms):
        times["all pages"] = [one for kind in times.values() for one in kind]
    print(f"{'ms':34}{'median':>8}{'p95':>8}{'CPU mean':>10}{'CPU p95':>9}")
    for name, wall in wall_ms.items():
        cpu = cpu_ms[name]
        print(f"{name:34}{statistics.median(wall):8.0f}{p95(wall):8.0f}{statistics.mean(cpu):10.0f}{p95(cpu):9.0f}")
    every = wall_ms["all pages"]
    share = sum(one <= TARGET_MS for one in every) / len(every)
    print(f"{len(every)} pages, {share:.1%} within {TARGET_MS} ms, {failures} failed")
    print(f"mean page / peer, in CPU time: {statistics.mean(cpu_ms['all pages']) / peer_ms(root, places[:10]):.2f}")
    print(f"server memory: {server.memory_info().rss / 1e6:.0f} MB\n", flush=True)
    return failures


def p95(times: list[float]) -> float:
    return sorted(times)[int(len(times) * 0.95)]


def peer_ms(root: Path, places: list[Place]) -> float:
    project, started = load_project(root), time.process_time()
    for city, _, building, _ in places:
        with connect(project) as connection:
            connection.execute("from real_estate.unit where city = ? and building_id = ?", [city, building]).fetchall()
    return (time.process_time() - started) * 1000 / len(places)


def replace_warehouse(root: Path) -> None:
    shutil.rmtree(root / "data/sites/town", ignore_errors=True)
    for day in range(REPLACEMENTS):
        crawl(root, "town/small", PORTAL_UNITS * (1 + day), day + 1)
        before = (root / "data/warehouse.duckdb").stat().st_mtime_ns
        publish(load_project(root))
        assert (root / "data/warehouse.duckdb").stat().st_mtime_ns != before


@click.command()
@click.argument("root", type=click.Path(path_type=Path))
@click.option("--cities", default=10)
@click.option("--units", default=1_000_800, help="In all.")
@click.option("--rounds", default=40, help="Visits to each kind of page.")
def main(root: Path, cities: int, units: int, rounds: int) -> None:
    """ROOT is built if it does not exist."""
    if not root.exists():
        build(root, cities, units)
    stage("bring the search index up to date", lambda: update_index(load_project(root)))
    with served(root) as (client, server):
        print("In peace")
        failures = browse(root, client, server, lambda done: done < rounds)
        print(f"While the warehouse is replaced {REPLACEMENTS} times")
        writer = multiprocessing.get_context("spawn").Process(target=replace_warehouse, args=(root,))
        writer.start()
        failures += browse(root, client, server, lambda done: not done or writer.is_alive())
    if failures or writer.exitcode:
        raise click.ClickException("Pages or updates failed.")


if __name__ == "__main__":
    main()
