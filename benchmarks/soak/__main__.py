"""The soak: python -m benchmarks.soak FOLDER"""

import json
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import click

from benchmarks.live import Up, wait_until
from benchmarks.soak.world import WAREHOUSE_ROWS, WATCHES, Row, World
from gleanery.alerts.outbox import past_alerts
from gleanery.demo.project import sample_project
from gleanery.demo.server import ReceivedRequest, Response, serving
from gleanery.project.folder import Project, load_project
from gleanery.warehouse.reading import connect
from resources.instance import open_instance, unfinished_runs

SETTINGS: dict[str, object] = {"poll": {"min_s": 15, "max_s": 60}, "schedule": "off"}
CHANGE_EVERY_S = 3
PATIENCE_S = 600
QUIET_S = 70  # longer than `max_s`, so every site is probed in it
# As shares of the soak's length.
KILLS = (0.35, 0.7)
OUTAGES = ((0.1, 0.4), (0.3, 0.6), (0.55, 0.85))


@click.command()
@click.argument("root", metavar="FOLDER", type=click.Path(path_type=Path))
@click.option("--sites", default=100, show_default=True)
@click.option("--minutes", default=20.0, show_default=True, help="Of changes, after the first crawl.")
def main(root: Path, sites: int, minutes: float) -> None:
    """FOLDER must be new. Exit 1 unless the warehouse ends equal to the sites and every expected alert arrived."""
    root.mkdir(parents=True)
    world, received = World(sites, Random(1)), list[str]()

    def webhook(asked: ReceivedRequest) -> Response:
        received.append(json.dumps(json.loads(asked.body), ensure_ascii=False))
        return Response("")

    with serving(webhook) as hook, sample_project(root, list(world.samples(SETTINGS))):
        (root / "watches.yaml").write_text(f"channels: {{hook: '{hook.replace('http', 'json')}/'}}\n{WATCHES}", "utf-8")
        project = load_project(root)
        with open_instance(root) as instance, Up(root) as up:
            began = time.monotonic()
            if not wait_until(
                lambda: not _differences(project, world) and not unfinished_runs(instance), PATIENCE_S, 3
            ):
                raise click.ClickException(f"The first crawl differs: {list(_differences(project, world))[:5]}")
            click.echo(f"First crawl: {time.monotonic() - began:.0f} s, {up.cpu_s:.0f} CPU-s")

            began, cpu_before = time.monotonic(), up.cpu_s
            expected, outages = _shake(world, up, minutes * 60)
            cores = (up.cpu_s - cpu_before) / (time.monotonic() - began)
            click.echo(f"Changes: {cores:.2f} cores, {instance.get_runs_count()} runs so far")

            missing, began = partial(_missing, project, received, expected, outages), time.monotonic()
            wait_until(lambda: not (_differences(project, world) or missing() or unfinished_runs(instance)), 300, 3)
            click.echo(f"Settled after {time.monotonic() - began:.0f} s")

            runs, cpu_before = instance.get_runs_count(), up.cpu_s
            time.sleep(QUIET_S)
            idle_runs = instance.get_runs_count() - runs
            click.echo(f"Unchanged for {QUIET_S} s: {idle_runs} runs, {(up.cpu_s - cpu_before) / QUIET_S:.2f} cores")
            click.echo(f"In all: {up.cpu_s:.0f} CPU-s; peak of all processes' resident memory {up.peak_mb:,.0f} MB")
        differences, lost = _differences(project, world), missing()
    repeats = sum(count - 1 for count in Counter(received).values())
    click.echo(f"Rows: {len(world.rows()):,}, of which {len(differences)} differ {sorted(differences, key=str)[:5]}")
    click.echo(
        f"Alerts: {len(expected) + 2 * len(outages)} expected, {len(lost)} missing {lost[:5]}, {repeats} repeated"
    )
    raise click.exceptions.Exit(bool(differences or lost or idle_runs))


def _shake(world: World, up: Up, length_s: float) -> tuple[list[str], list[str]]:
    """Change sites, take one of each domain down, and kill `up`. Returns the due alerts and those sites."""
    down = [next(iter(names)) for names in (world.news, world.cities, world.shops)]
    events: list[tuple[float, Callable[[], None]]] = [(share, up.kill_and_restart) for share in KILLS]
    for name, (start, end) in zip(down, OUTAGES, strict=True):
        events += [(start, partial(setattr, world.sites[name], "is_down", True))]
        events += [(end, partial(setattr, world.sites[name], "is_down", False))]
    events.sort(key=lambda event: -event[0])
    began, expected = time.monotonic(), []
    while (share := (time.monotonic() - began) / length_s) < 1:
        while events and events[-1][0] <= share:
            events.pop()[1]()
        if text := world.change():
            expected.append(text)
        time.sleep(CHANGE_EVERY_S)
    return expected, down


def _differences(project: Project, world: World) -> set[Row]:
    if not project.warehouse_path.exists():
        return world.rows()
    with connect(project) as warehouse:
        rows = warehouse.execute(WAREHOUSE_ROWS).fetchall()
    return (set(rows) ^ world.rows()) | {row for row, count in Counter(rows).items() if count > 1}


def _missing(project: Project, received: list[str], expected: list[str], outages: list[str]) -> list[str]:
    delivered = "\n".join(received)
    alerts = [past.alert for past in past_alerts(project, limit=10_000) if past.alert.title in delivered]
    troubles = [
        f"{kind} of {name}"
        for name in outages
        for kind in ("trouble", "recovery")
        if not any(alert.kind == kind and name in alert.title for alert in alerts)
    ]
    return [text for text in expected if text not in delivered] + troubles


if __name__ == "__main__":
    main()
