import inspect
import random
import subprocess
import sys
from collections import Counter

import pytest

from gleanery.crawl.summary import CrawlMode, CrawlStatus
from gleanery.demo.server import NOT_FOUND, Response

CHILD = """
import pathlib, runpy, sys
from gleanery.crawl.engine import crawl
from gleanery.crawl.store import open_store
from gleanery.project.folder import load_project
from gleanery.state.database import open_state
from gleanery.state.leases import lease
project = load_project(pathlib.Path(sys.argv[1]))
partition, reader = project.partition("all/site"), runpy.run_path(sys.argv[2])["TinyReader"]()
with lease(project.data, partition.key), open_state(project.data) as state, open_store(partition) as store:
    crawl(store, partition, reader, state)
"""


def bureau(rig, asked):
    """Five list pages of four buildings, each with twenty units, of which one is dead. It needs its session cookie."""
    if asked.target == "/":
        return Response(rig.links("section", "/list/0"), headers={"Set-Cookie": "session=1"})
    if "cookie" not in asked.headers:
        return Response("", 500)
    kind, number = asked.path.split("/")[1], int(asked.path.split("/")[2])
    if kind == "list":
        pager = rig.links("pager", f"/list/{min(number + 1, 4)}")
        return rig.links("record", *(f"/building/{4 * number + n}" for n in range(4))) + pager + "共20条"
    if kind == "building":
        return rig.links("record", *(f"/unit/{20 * number + n}" for n in range(20)))
    return f"<p>{number}</p>" if number % 20 else NOT_FOUND


def result(rig, summary):
    pages = [(visit.url, visit.depth, visit.reading) for visit in rig.walk()]
    return summary.status, summary.version, summary.changed, summary.dead, summary.collected_records, pages


@pytest.mark.long
def test_a_crawl_killed_at_random_points_ends_as_an_uninterrupted_one(rig):
    rig.pages = {"*": lambda asked: bureau(rig, asked)}
    expected = result(rig, rig.crawl())
    requests = len(rig.paths)
    (rig.partition.folder / "snapshots.sqlite").unlink()
    rig.asked.clear()

    def answer_or_kill(asked):
        if len(rig.asked) >= kill_at:
            child.kill()
        return bureau(rig, asked)

    rig.pages = {"*": answer_or_kill}
    asked, chance = Counter(), random.Random(4)
    for kill_at in (2, *(chance.randrange(30, 120) for _ in range(3))):  # noqa: B007
        child = subprocess.Popen([sys.executable, "-c", CHILD, rig.project.root, inspect.getfile(type(rig.reader))])
        assert child.wait() != 0
        assert len(asked.keys() & rig.paths) <= 50
        asked.update(rig.paths)
        rig.asked.clear()
    rig.pages = {"*": lambda asked: bureau(rig, asked)}
    summary = rig.crawl()
    assert len(asked.keys() & rig.paths) <= 50 < requests - len(rig.paths)
    assert (summary.number, result(rig, summary)) == (1, expected)


def test_an_error_from_the_progress_callback_leaves_a_crawl_that_a_poll_finishes(rig):
    def stop(summary):
        raise InterruptedError

    rig.pages = {"*": lambda asked: bureau(rig, asked)}
    with pytest.raises(InterruptedError):
        rig.crawl(on_progress=stop)
    summary = rig.crawl(CrawlMode.POLL)
    assert (summary.number, summary.mode, summary.status) == (1, CrawlMode.FULL, CrawlStatus.COMPLETE)
