import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from warcio.archiveiterator import ArchiveIterator

from gleanery.crawl.request import Request
from gleanery.crawl.summary import CrawlMode
from gleanery.demo.server import Response
from gleanery.state.leases import LeaseHeld
from gleanery.steps import snapshots

PAGE = "<p>沈阳</p>".encode("gbk")


@pytest.fixture
def run(rig, cli):
    for page in (b"<p>old</p>", PAGE):
        rig.pages = {"/": rig.links("record", "/a", "/gone"), "/a": page}
        rig.crawl()
    return lambda *arguments: cli("snapshots", *arguments, "--project", rig.project.root)


def test_pages_are_listed_shown_and_pruned(rig, run):
    (row,) = map(json.loads, run("list", "--json", "--url", "/a").stdout.splitlines())
    assert (row["key"], row["versions"], row["analysis"]) == (Request(f"{rig.url}/a").key, 2, "detail")
    assert "/gone" in run("log", "--result", "dead").stdout
    assert run("show", row["key"][:6]).stdout_bytes == run("show", row["url"]).stdout_bytes == PAGE
    assert run("show", row["key"], "--version", 1).stdout == "<p>old</p>"
    assert [run("show", *more).exit_code for more in (["zz"], [row["key"], "--version", 3])] == [2, 2]
    assert "pruned 0" in run("prune").stdout
    assert "pruned 1" in run("prune", "--days", 0).stdout
    assert "pruned" in run("show", row["key"], "--version", 1).stderr


def test_pages_are_exported_as_warc_and_as_a_folder(rig, run, tmp_path):
    run("export", tmp_path / "all.warc.gz", "--history")
    with (tmp_path / "all.warc.gz").open("rb") as file:
        bodies = [record.content_stream().read() for record in ArchiveIterator(file) if record.rec_type == "response"]
    assert bodies[1:] == [b"<p>old</p>", PAGE]
    run("export", tmp_path / "out")
    assert (tmp_path / "out/all/site" / f"{Request(f'{rig.url}/a').key}.html").read_bytes() == PAGE


def test_the_step_warns_of_gaps_and_blocks_on_failure(rig, monkeypatch):
    def verdict(*arguments):
        (check,) = snapshots.crawl_partition(rig.project, rig.partition, *arguments).checks
        return check.is_passed, check.is_blocking

    monkeypatch.setattr("gleanery.scout.rounds.reader_for", lambda *_: rig.reader)
    assert verdict() == (False, True)
    rig.pages = {"/": rig.links("record", "/a"), "/a": Response("", 500)}
    assert verdict() == (False, False)
    rig.pages["/a"] = "<p>a</p>"
    with snapshots.hold(rig.project, rig.partition), ThreadPoolExecutor() as pool:
        assert verdict() == verdict(CrawlMode.POLL) == (True, False)
        assert isinstance(pool.submit(verdict).exception(), LeaseHeld)
