"""A cluster across a network, with a worker killed and another cut off: sudo python -m benchmarks.network_cluster

The coordinator, three workers, PostgreSQL with Redis, and two web hosts each have a network namespace. All share one
disk. Six invented bureaus are crawled twice, with changes in between. In mid-crawl one worker is killed, and another is
cut off: the first time from everything, the second time from PostgreSQL and Redis only. Exits with 1 if a check fails.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import psycopg2

from benchmarks.local_cluster import PATIENCE_S, servers, warehouse_rows, workers
from benchmarks.logged_hosts import LoggedHost, LogLine
from benchmarks.namespaces import Network
from gleanery.project.cluster_settings import load_cluster
from gleanery.storage.files import write_text

COORDINATOR, SERVICES = "coordinator", "services"
WORKERS = KILLED, CUT_OFF, SURVIVOR = "killed", "cut-off", "survivor"
HOSTS = {"host1": ("site1", "site2", "site3"), "host2": ("site4", "site5", "site6")}  # each worker gets one of each
PAGES_BEFORE_FAULT = 5  # of each of the worker's sites
LOOK_S = 0.1
RUN_PATIENCE_S = 900
_LEASES = """select count(*) from pg_locks join pg_stat_activity using (pid)
    where locktype = 'advisory' and objsubid = 1 and client_addr = %s"""

Checks = Iterator[tuple[bool, str]]


@dataclass(frozen=True)
class Fault:
    """What became of a worker, in seconds after it was killed or cut off."""

    worker: str
    at: float
    ended_s: float
    """By then, it had no process left."""
    leased_s: float
    """Until then, it still had all its leases."""
    freed_s: float
    relaunched_s: float
    resumed_s: float
    """Another worker had a free slot, and asked for a page of one of its sites."""


@dataclass
class Rig:
    network: Network
    hosts: dict[str, LoggedHost]
    alone: Path
    shared: Path
    delay_s: float
    _is_run_over: threading.Event = field(default_factory=threading.Event)

    def crawl(self, cut: Callable[[], None], still_reaches_sites: bool) -> Checks:
        """One crawl on one machine, and the same on the cluster with both faults."""
        _run(self.alone).check_returncode()
        pages = {(line.site, line.target) for line in self._pages()}
        self._clear_logs()
        with ThreadPoolExecutor() as pool, ExitStack() as stack:
            self._is_run_over.clear()
            stack.callback(self._is_run_over.set)
            started = {}
            for worker in WORKERS:
                with self.network.on(worker):
                    [started[worker]] = stack.enter_context(workers(self.shared, [{}]))
            killing = pool.submit(self._harm, KILLED, started[KILLED].kill)
            cutting = pool.submit(self._harm, CUT_OFF, cut, is_site_checked=still_reaches_sites)
            ended = _run(self.shared)
            self._is_run_over.set()
            killed, cut_off = killing.result(), cutting.result()
            yield ended.returncode == 0, f"`gleanery run` exited with {ended.returncode}"
            yield started[CUT_OFF].poll() == 1, f"the cut-off worker exited with {started[CUT_OFF].poll()}"
        for fault in (killed, cut_off):
            yield from self._check_takeover(fault, pages)
        yield from self._check_fencing(cut_off)
        yield from self._check_pace()
        yield from self._check_results()
        self._clear_logs()

    def _harm(self, worker: str, harm: Callable[[], None], is_site_checked: bool = False) -> Fault:
        """Harm the worker in mid-crawl and time the recovery. Its link comes back once another has its sites."""
        address = self.network.addresses[worker]

        def asked() -> Counter[str]:
            return Counter(line.site for line in self._pages() if line.client == address)

        def count_runs() -> int:
            return len(self._query("select id from runs where strpos(run_body, %s) > 0", min(asked())))

        def taken_over() -> list[float]:
            sites = asked()
            return [line.at for line in self._pages() if line.site in sites and line.client != address]

        self._await(
            lambda: sum(count >= PAGES_BEFORE_FAULT for count in asked().values()) == len(HOSTS), f"{worker} crawls"
        )
        leases, runs, at = self._query(_LEASES, address)[0][0], count_runs(), time.time()
        harm()
        if is_site_checked:
            with self.network.on(worker):
                for host in self.hosts.values():
                    host.check_reachable()
        ended_s, leased_s, now_s = float("inf"), 0.0, 0.0
        while (held := self._query(_LEASES, address)[0][0]) or ended_s > now_s:
            if held == leases:
                leased_s = now_s
            if now_s > PATIENCE_S:
                break
            time.sleep(LOOK_S)
            is_ended, now_s = not self.network.has_processes(worker), time.time() - at
            if is_ended:
                ended_s = min(ended_s, now_s)
        freed_s = time.time() - at
        self._await(lambda: count_runs() > runs, f"the run of {worker} is launched again")
        relaunched_s = time.time() - at
        self._await(lambda: bool(taken_over()), f"another worker takes over from {worker}")
        self.network.reconnect(worker)
        return Fault(worker, at, ended_s, leased_s, freed_s, relaunched_s, min(taken_over()) - at)

    def _check_takeover(self, fault: Fault, pages: set[tuple[str, str]]) -> Checks:
        address = self.network.addresses[fault.worker]
        click.echo(
            f"  {fault.worker}: processes ended after {fault.ended_s:.1f} s, leases freed after {fault.freed_s:.1f} s, "
            f"run launched again after {fault.relaunched_s:.1f} s, crawl resumed after {fault.resumed_s:.1f} s"
        )
        for site in sorted({line.site for line in self._pages() if line.client == address}):
            lines, whole = [line for line in self._pages() if line.site == site], {t for s, t in pages if s == site}
            before = {line.target for line in lines if line.client == address}
            after = {line.target for line in lines if line.client != address}
            is_resumed = before < whole and after < whole and before | after == whole
            yield is_resumed, f"{site}: {fault.worker} got {len(before)} of {len(whole)} pages, and others {len(after)}"

    def _check_fencing(self, fault: Fault) -> Checks:
        """A worker with no process writes nothing, to the shared folder or anywhere else."""
        is_silent = fault.ended_s <= fault.leased_s and not self.network.has_processes(fault.worker)
        yield (
            is_silent,
            f"the cut-off worker had no process from {fault.leased_s - fault.ended_s:.1f} s before it lost a lease",
        )
        address, lost_at = self.network.addresses[fault.worker], fault.at + fault.leased_s
        late = sum(line.client == address and line.at > lost_at for host in self.hosts.values() for line in host.log)
        yield not late, f"{late} of its requests arrived after that, its link's return included"

    def _check_pace(self) -> Checks:
        for name, host in self.hosts.items():
            gaps, handovers = host.gaps_s(), host.count_handovers()
            early = sum(gap < self.delay_s for gap in gaps)
            yield (
                not early and handovers > len(WORKERS),
                f"{name}: {early} of {len(gaps)} gaps under {self.delay_s} s (least {min(gaps):.4f}), "
                f"{handovers} of them between two workers",
            )

    def _check_results(self) -> Checks:
        runs = dict(self._query("select status, count(*) from runs group by status"))
        yield runs.keys() == {"SUCCESS", "CANCELED"}, f"Dagster's runs so far: {runs}"
        expected, found = warehouse_rows(self.alone), warehouse_rows(self.shared)
        units = sum(len(list(city.units())) for host in self.hosts.values() for city in host.cities.values())
        differing = [table for table in expected if expected[table] != found[table]]
        yield (
            not differing and len(found["unit"]) >= units,
            f"{len(found['unit'])} units and {len(found['unit_history'])} rows of their history; "
            f"tables that differ from one machine's: {', '.join(differing) or 'none'}",
        )

    def _await(self, holds: Callable[[], bool], event: str) -> None:
        while not holds():
            if self._is_run_over.wait(LOOK_S) and not holds():
                raise click.ClickException(f"`gleanery run` ended before {event}.")

    def _pages(self) -> list[LogLine]:
        return [line for host in self.hosts.values() for line in host.log if line.target != "/robots.txt"]

    def _clear_logs(self) -> None:
        for host in self.hosts.values():
            host.log.clear()

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        with closing(psycopg2.connect(load_cluster(self.shared / "cluster.yaml").database_url)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql, parameters)
            return list(cursor)


@click.command()
@click.option("--projects", type=click.IntRange(12, 90), default=15, show_default=True, help="On each site.")
@click.option("--delay-s", type=click.FloatRange(0.1), default=0.25, show_default=True, help="Each host's pace.")
def main(projects: int, delay_s: float) -> None:
    if os.geteuid():
        raise click.ClickException("Network namespaces need root.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the namespaces are removed
    os.environ["no_proxy"] = "*"
    network = Network([COORDINATOR, SERVICES, *WORKERS, *HOSTS])
    hosts = {name: LoggedHost(network.addresses[name], sites, projects) for name, sites in HOSTS.items()}
    with network.built(), network.on(COORDINATOR), TemporaryDirectory() as scratch, ExitStack() as stack:
        rig = Rig(network, hosts, Path(scratch, "alone"), Path(scratch, "shared"), delay_s)
        with network.on(SERVICES):
            found = stack.enter_context(servers(network.addresses[SERVICES]))
        write_text(rig.shared / "cluster.yaml", found.new_settings())
        for name, host in hosts.items():
            with network.on(name):
                url = stack.enter_context(host.serving())
            for site in host.cities:
                _write_site(rig.alone, site, url, 0)
                _write_site(rig.shared, site, url, delay_s)

        click.echo("First crawl, with a worker cut off from everything")
        failed = _print(rig.crawl(partial(network.cut_off, CUT_OFF), still_reaches_sites=False))
        for host in hosts.values():
            host.change()
        click.echo("Second crawl, with a worker cut off from PostgreSQL and Redis only")
        failed += _print(rig.crawl(partial(network.separate, CUT_OFF, SERVICES), still_reaches_sites=True))
    sys.exit(bool(failed))


def _write_site(root: Path, site: str, url: str, delay_s: float) -> None:
    crawl = f"{{delay_s: {delay_s}, headers: {{X-Site: {site}}}}}"
    write_text(root / "sites" / f"{site}.yaml", f"domain: real_estate\ncities: {{{site}: [{url}/]}}\ncrawl: {crawl}\n")


def _run(root: Path) -> subprocess.CompletedProcess[bytes]:
    command = [sys.executable, "-m", "pipelines.cli", "run", "--project", str(root)]
    return subprocess.run(command, stdout=subprocess.DEVNULL, timeout=RUN_PATIENCE_S)


def _print(checks: Checks) -> int:
    """Print each check, and count those that failed."""
    failed = 0
    for is_passed, finding in checks:
        click.echo(f"  {'ok' if is_passed else 'FAILED':6} {finding}")
        failed += not is_passed
    return failed


if __name__ == "__main__":
    main()
