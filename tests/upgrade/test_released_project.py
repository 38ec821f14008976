"""A project that a release stored opens whole: the same ids, rows, history and decisions.

`store_project.py` says how the archive was made. The expected rows are those of the warehouse inside it.
"""

import json
import shutil
import sqlite3
import tarfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from gleanery.crawl.storage.listing import fetch_log
from gleanery.crawl.store import open_store
from gleanery.messages import worded
from gleanery.project.folder import load_project
from gleanery.quality.health import judge_health, site_health
from gleanery.tables.model import WebTable
from tests.portal.conftest import serving_portal
from tests.upgrade.sites import STORED_DAYS, serving_day

pytestmark = pytest.mark.long

ENTITIES = ("real_estate.project", "real_estate.building", "real_estate.unit", "products.offer", "news.article")
HISTORIES = tuple(f"{entity}_history" for entity in ENTITIES)
DERIVED = ("quality.alias", "products.product", "products.price_change", "real_estate.sales_per_day")
LINKS = {"products.offer_match": "offer_id, product_id", "news.article_story": "article_id, event_id, story_id"}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def root(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "project", filter="data")
    shutil.copy(tmp_path / "project/data/warehouse.duckdb", tmp_path / "released.duckdb")
    return tmp_path / "project"


@pytest.fixture
def run(root, cli):
    def run(*options):
        result = cli("run", "--project", root, *options)
        assert result.exit_code == 0, result.output

    return run


def differences(root, tables, ignored=()):
    """For each table that differs on the release's columns, the rows that were lost and those that were added."""
    found = {}
    with duckdb.connect() as connection:
        connection.execute(f"attach '{root.parent}/released.duckdb' as released (read_only)")
        connection.execute(f"attach '{root}/data/warehouse.duckdb' as today (read_only)")
        for table in tables:
            names = [name for name, *_ in connection.execute(f"describe released.{table}").fetchall()]
            names = LINKS[table].split(", ") if table in LINKS else [name for name in names if name not in ignored]
            columns = ", ".join(f'"{name}"::varchar' for name in names)
            old, new = (
                Counter(connection.execute(f"select {columns} from {side}.{table}").fetchall())
                for side in ("released", "today")
            )
            assert old, f"the release stored no {table}"
            if old != new:
                found[table] = [
                    [dict(zip(names, row, strict=True)) for row in rows.elements()] for rows in (old - new, new - old)
                ]
    return found


def test_a_released_project_keeps_its_ids_rows_history_and_decisions(root, run, cli):
    tables = (*ENTITIES, *HISTORIES, *DERIVED, *LINKS)
    decisions = {path: path.read_bytes() for path in (root / "decisions").iterdir()}
    with serving_portal(root) as portal:
        assert "names the model" in portal.get("/tables/products.offer_match?lang=zh").text
        run("--offline")
        assert "标题写明了该型号" in portal.get("/tables/products.offer_match?lang=zh").text
    assert (root / "data/warehouse.duckdb").read_bytes() != (root.parent / "released.duckdb").read_bytes()
    assert differences(root, tables) == {}

    with serving_day(STORED_DAYS):
        run()
    assert differences(root, tables, ignored=["last_seen_at"]) == {}

    assert {path: path.read_bytes() for path in (root / "decisions").iterdir()} == decisions
    decided = map(json.loads, cli("review", "--decided", "--json", "--project", root).stdout.splitlines())
    assert sorted(decision["kind"] for decision in decided) == ["attribute", "attribute", "match", "merge"]
    assert "青石大桥" in cli("search", "大桥", "--json", "--project", root).stdout


def test_the_plain_reasons_of_a_release_still_show_in_chinese(root):
    """The archive's crawls all went well, so one is given the words that 0.1.0 stores for a dead start page."""
    reasons = ["http://a.example/ could not be read: the server answers 404.", "Open it in a browser."]
    with closing(sqlite3.connect(root / "data/sites/all/paper/snapshots.sqlite")) as stored, stored:
        summary = json.loads(stored.execute("select summary from crawls order by number desc").fetchone()[0])
        failed = json.dumps(summary | {"status": "failed", "reasons": reasons}).encode()
        stored.execute("update crawls set summary = ? where number = ?", (failed, summary["number"]))
        stored.execute("update frontier set result = 'dead', note = 'the server answers 404' where role = 'start'")
    project = load_project(root)
    [site] = site_health(project, [project.partition("all/paper")])
    assert worded(judge_health(site).troubles[0].cause, "zh") == " ".join(reasons)
    with open_store(site.partition) as store:
        assert [worded(row["note"], "zh") for row in fetch_log(store, "dead")] == ["the server answers 404"]


def test_an_upgrade_that_reads_differently_adds_no_history_though_the_sites_changed_too(root, run, monkeypatch):
    to_stored = WebTable.to_stored

    def read_differently(table):
        return json.loads(json.dumps(to_stored(table), ensure_ascii=False).replace("已售", "已预订"))

    monkeypatch.setattr(WebTable, "to_stored", read_differently)
    with serving_day(STORED_DAYS + 1):
        run()
    found = differences(root, HISTORIES, ignored=["last_seen_at", "valid_to"])
    lost, added = found["real_estate.unit_history"]
    assert {row["sale_status"] for row in added} == {"reserved"}
    assert {row["valid_from"] for row in lost} < {row["valid_from"] for row in added}
    assert {table: len(added) - len(lost) for table, (lost, added) in found.items()} == {
        "real_estate.unit_history": 4,  # the day's sale in each building
        "products.offer_history": 1,
        "news.article_history": 1,
    }
