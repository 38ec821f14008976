"""A real housing bureau, from its start URL to the published units."""

import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.bench import Bench, Scores

SITE_FILE = """\
domain: real_estate
cities:
  dongguan: [{address}/Vendition/ProjectInfo.aspx?new=1]
crawl: {{delay_s: 0}}  # the replica is on loopback
"""


def score(bench: Bench) -> Scores:
    project = bench.scratch / "project"
    (project / "sites").mkdir(parents=True)
    with _replaying(bench) as address:
        (project / "sites" / "bureau.yaml").write_text(SITE_FILE.format(address=address), encoding="utf-8")
        before = _cpu_seconds()
        bench.gleanery("run", "--project", project)
        spent = _cpu_seconds() - before  # the server is not counted until it has ended
    gold, warehouse = bench.corpus("dongguan") / "unit.csv", project / "data" / "warehouse.duckdb"
    return {"dongguan": bench.run_scorer("units", gold, warehouse, "dongguan") | {"cpu_s": round(spent, 1)}}


@contextmanager
def _replaying(bench: Bench) -> Iterator[str]:
    command = [sys.executable, str(bench.shared / "replay.py"), str(bench.corpus("dongguan") / "pages.jsonl.xz")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
