"""Three workers against one, on invented sites that answer after 100 ms: python -m benchmarks.cluster

All of it runs on one machine, so it measures how well work is spread, and not what more cores would add. It is bound
by latency on purpose: a worker has one slot that takes one site at a time, and a site gets one request at a time.
"""

import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.local_cluster import Servers, servers, warehouse_rows, workers
from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.server import App, ReceivedRequest, Response, serving
from gleanery.storage.files import write_text

LATENCY_S = 0.1


@dataclass
class _Distant:
    app: App
    requests: int = 0

    def __call__(self, asked: ReceivedRequest) -> Response:
        self.requests += 1
        time.sleep(LATENCY_S)
        return self.app(asked)


@click.command()
@click.option("--sites", default=6, show_default=True)
@click.option(
    "--projects", type=click.IntRange(1, 90), default=90, show_default=True, help="Housing projects on each site."
)
def main(sites: int, projects: int) -> None:
    apps = [_Distant(Bureau(invent_city("云岚市", seed, projects), "get_pager")) for seed in range(sites)]
    with ExitStack() as stack:
        found, scratch = stack.enter_context(servers()), Path(stack.enter_context(TemporaryDirectory()))
        addresses, rates = [stack.enter_context(serving(app)) for app in apps], {}
        for count in (1, 3):
            before = sum(app.requests for app in apps)
            seconds = _timed_run(scratch / str(count), found, addresses, count)
            requests = sum(app.requests for app in apps) - before
            rates[count] = requests / seconds
            print(f"{count} workers: {requests:,} requests in {seconds:.1f} s, {rates[count]:.1f} a second", flush=True)
        one, three = warehouse_rows(scratch / "1"), warehouse_rows(scratch / "3")
    print(f"throughput x{rates[3] / rates[1]:.2f}; {len(one['unit']):,} units; same warehouse: {one == three}")
    sys.exit(one != three)


def _timed_run(root: Path, found: Servers, addresses: list[str], count: int) -> float:
    """The time of `gleanery run`, from its start to its summary, with the workers ready."""
    write_text(root / "cluster.yaml", f"{found.new_settings()}sites_per_run: 1\n")
    for number, address in enumerate(addresses):
        site = f"domain: real_estate\ncities: {{city{number}: [{address}/]}}\ncrawl: {{delay_s: 0, concurrency: 1}}\n"
        write_text(root / "sites" / f"bureau{number}.yaml", site)
    with workers(root, [{}] * count):
        began = time.monotonic()
        command = [sys.executable, "-m", "pipelines.cli", "run", "--project", str(root)]
        subprocess.run(command, check=True, capture_output=True)
        return time.monotonic() - began


if __name__ == "__main__":
    main()
