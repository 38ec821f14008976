"""A project of a thousand partitions: python -m benchmarks.partitions

Each has 120 invented units, given straight to the observation store. What a small site costs from its start URL is
measured apart, on a few dozen. The site list and `status` are timed on as many site files, added from a sheet, each
with a copy of one crawled site's stores.
"""

import os
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import click
import dagster as dg
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget
from dagster_graphql.test.utils import execute_dagster_graphql

from assets.partitions import sync_partitions
from benchmarks.bureau.model import Bureau
from benchmarks.bureau.server import START, serving
from benchmarks.cost import Cost, cost_of, cost_of_run, report, write_site
from benchmarks.portal import served
from benchmarks.warehouse import observe_invented
from gleanery.project.folder import Project, load_project
from gleanery.runs.runner import begin_work
from gleanery.state.backlog import Backlog, Work
from gleanery.state.database import open_state
from gleanery.steps.warehouse import publish
from resources.instance import open_instance
from resources.project import ProjectResource
from sensors.polling import poll_sites
from sensors.project_files import project_files

Result = TypeVar("Result")

SITES_PER_CITY = 4
UNITS = 120
CRAWLED_SITES = 40
PARTITIONS_QUERY = """{
    assetNodeOrError(assetKey: {path: ["records"]}) { ... on AssetNode {
        partitionKeysByDimension { partitionKeys }
        assetPartitionStatuses { ... on DefaultPartitionStatuses { materializedPartitions failedPartitions } }
    } }
}"""


@click.command()
@click.option("--partitions", default=1000, show_default=True)
@click.option("--site-list", "is_list_only", is_flag=True, help="Only time the site list and `status`.")
def main(partitions: int, is_list_only: bool) -> None:
    with TemporaryDirectory() as scratch, serving(Bureau(projects=1, listed_units=UNITS)) as address:
        measure_site_list(Path(scratch) / "listed", address, partitions)
        if is_list_only:
            return
        crawl_small_sites(Path(scratch) / "crawled", address)
        root = Path(scratch) / "project"
        cities = {f"city{number}": f"{address}/{START}" for number in range(partitions // SITES_PER_CITY)}
        for site in range(SITES_PER_CITY):
            write_site(root, f"site{site}", cities, "poll: {min_s: 86400}\n")  # so that no probe falls due
        project = timed("load the project's files", partial(load_project, root))
        timed("observe every partition", partial(observe_all, project))
        timed("publish them all", partial(publish, project))
        timed("publish with nothing changed", partial(publish, project))
        observe_invented(project, project.partition("city0/site0"), UNITS, day=2)
        timed("publish one changed partition", partial(publish, project))
        measure_dagster(project)


def measure_site_list(root: Path, address: str, count: int) -> None:
    write_site(root, "first", {"town": f"{address}/{START}"})
    cost_of_run(root)
    rows = (f"http://site{number}.example/,city{number % 250},region{number % 7}\n" for number in range(1, count))
    (sheet := root / "sites.csv").write_text("".join(["url,city,group\n", *rows]))
    adding = ("add", "--from", sheet, "--domain", "real_estate", "--project", root)
    report(f"gleanery add --from, {count - 1:,} sites", cost_of("pipelines.cli", *adding))
    crawled = (project := load_project(root)).partition("town/first")
    for partition in project.select():
        if partition != crawled:
            shutil.copytree(crawled.folder, partition.folder)
    for options in ((), ("--json",)):
        report(f"gleanery status {' '.join(options)}", cost_of("pipelines.cli", "status", "--project", root, *options))
    with served(root) as (client, server):
        for query in ("", "?page=2", "?group=region1", "?show=troubled"):
            cpu, wall = sum(server.cpu_times()[:2]), time.perf_counter()
            client.get(f"/operator/sites{query}").raise_for_status()
            used = Cost(sum(server.cpu_times()[:2]) - cpu, time.perf_counter() - wall, server.memory_info().rss / 2**20)
            report(f"the portal's site list{query or ', first visit'}", used)


def crawl_small_sites(root: Path, address: str) -> None:
    write_site(root, "bureau", {f"city{n}": f"{address}/{n}/{START}" for n in range(CRAWLED_SITES)})
    report(f"gleanery run, {CRAWLED_SITES} sites of three pages", cost_of_run(root))
    report("again, nothing changed", cost_of_run(root))


def observe_all(project: Project) -> None:
    with open_state(project.data) as state:
        for partition in project.select():
            begin_work(Backlog(state), project, partition, Work.CRAWL)
            observe_invented(project, partition, UNITS, day=1)
            Backlog(state).finish(partition.key, Work.CRAWL, "benchmark")


def measure_dagster(project: Project) -> None:
    os.environ["GLEANERY_PROJECT"] = str(project.root)
    report("load the definitions, in a new process", cost_of("pipelines.definitions"))
    with open_instance(project.root) as instance:
        sync_partitions(instance, project)
        for key in project.partitions:
            instance.report_runless_asset_event(dg.AssetMaterialization("records", partition=key))
        for sensor in (poll_sites, project_files):
            resources = {"project": ProjectResource(root=str(project.root))}
            for turn in ("first", "second"):
                with dg.build_sensor_context(instance, resources=resources) as context:
                    timed(f"{turn} tick of {sensor.name}", partial(sensor, context))
        target = ModuleTarget("pipelines.definitions", None, str(Path(__file__).parents[1]), "gleanery")
        with WorkspaceProcessContext(instance, target) as workspace:
            for turn in ("first", "second"):
                query = partial(execute_dagster_graphql, workspace.create_request_context(), PARTITIONS_QUERY)
                node = timed(f"{turn} query of the UI's partition list", query).data["assetNodeOrError"]
    click.echo(f"the UI shows {len(node['assetPartitionStatuses']['materializedPartitions']):,} materialized")


def timed(name: str, work: Callable[[], Result]) -> Result:
    cpu, wall = time.process_time(), time.perf_counter()
    result = work()
    click.echo(f"{name:44} {time.process_time() - cpu:8.2f} CPU-s {time.perf_counter() - wall:8.2f} s")
    return result


if __name__ == "__main__":
    main()
