"""The requests of `run --changed` after 1% of a bureau's units were sold, against those of a full recrawl.

python -m benchmarks.recrawl_requests [PAGES] [DEAD_SHARE]

Two projects crawl one invented bureau. After the sales one is recrawled in full, and the other only where it changed.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.bureau.model import bureau_of, units_of
from benchmarks.bureau.pages import page_at
from benchmarks.bureau.server import START
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response, serving
from gleanery.project.folder import load_project
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.storage.files import write_text
from gleanery.warehouse.reading import connect

CHANGED_SHARE = 0.01
TARGET = 0.15
ENTITIES = ("project", "building", "unit")


def measure(pages: int, dead_share: float, root: Path) -> bool:
    before = bureau = bureau_of(pages, dead_share)
    asked: list[str] = []

    def answer(request: ReceivedRequest) -> Response:
        asked.append(request.target)
        page = page_at(bureau, request.target.rpartition("/")[2])
        return Response(page) if page else NOT_FOUND

    def run(name: str, work: Work) -> int:
        asked.clear()
        project = load_project(root / name)
        if failures := [each.failure for each in run_batch(project, project.select(), work, name) if each.failure]:
            raise SystemExit(failures[0])
        return len(asked)

    with serving(answer) as address:
        for name in ("full", "changed"):
            write_text(root / name / "sites" / "bureau.yaml", f"domain: real_estate\nstart: ['{address}/{START}']\n")
            run(name, Work.CRAWL)
        units = [(at, *each) for at in range(before.projects) for each in enumerate(units_of(before, at))]
        unsold = [(project, number) for project, number, unit in units if unit.sale_status == "for_sale"]
        bureau = replace(before, sales=frozenset(Random(0).sample(unsold, round(len(units) * CHANGED_SHARE))))
        stale = _contents(root / "changed")
        full, changed = run("full", Work.CRAWL), run("changed", Work.CHANGED)
    is_equal = _contents(root / "full") == _contents(root / "changed") != stale
    print(
        f"{len(bureau.sales):,} of {len(units):,} units sold. Requests: {full:,} in full, {changed:,} for what changed"
    )
    print(f"{changed / full:.1%} (target {TARGET:.0%}); the warehouses {'are equal' if is_equal else 'DIFFER'}")
    return is_equal and changed <= TARGET * full


def _contents(root: Path) -> list[list[tuple[object, ...]]]:
    """Each entity's current records and history, without their times."""
    tables = [f"real_estate.{entity}{suffix}" for entity in ENTITIES for suffix in ("", "_history")]
    timeless = "columns(lambda name: name not in ('first_seen_at', 'last_seen_at', 'valid_from', 'valid_to'))"
    with connect(load_project(root)) as database:
        return [database.execute(f"select {timeless} from {table} order by all").fetchall() for table in tables]


if __name__ == "__main__":
    size, dead = (*sys.argv[1:], *("2000", "0")[len(sys.argv) - 1 :])
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not measure(int(size), float(dead), Path(folder)))
