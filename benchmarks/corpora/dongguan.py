"""A real housing bureau, from its start URL to the published units."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.bench import Bench, Scores
from benchmarks.cost import write_site


def score(bench: Bench) -> Scores:
    project = bench.scratch / "project"
    with replaying(bench) as start_url:
        write_site(project, "bureau", {"dongguan": start_url})
        bench.gleanery("run", "--project", project)
    gold, warehouse = bench.corpus("dongguan") / "unit.csv", project / "data" / "warehouse.duckdb"
    return {"dongguan": bench.run_scorer("units", gold, warehouse, "dongguan")}


@contextmanager
def replaying(bench: Bench) -> Iterator[str]:
    """Serve the saved site, and yield its start URL."""
    command = [sys.executable, str(bench.shared / "replay.py"), str(bench.corpus("dongguan") / "pages.jsonl.xz")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stdout
            yield f"{server.stdout.readline().strip()}/Vendition/ProjectInfo.aspx?new=1"
        finally:
            server.terminate()
