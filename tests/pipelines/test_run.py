"""`run` and `status`, through a real Dagster instance."""

import json
import socket
from datetime import UTC, datetime

import dagster as dg
import pytest

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import bureau
from gleanery.demo.project import sample_project
from gleanery.project.folder import load_project
from gleanery.warehouse.reading import connect
from pipelines.housekeeping import housekeeping
from resources.instance import open_instance
from resources.project import ProjectResource
from resources.pruning import prune_runs


def units(root):
    with connect(load_project(root)) as warehouse:
        return warehouse.execute(
            "select * exclude (last_seen_at, first_seen_at) from real_estate.unit order by id"
        ).fetchall()


@pytest.mark.long
def test_a_project_from_its_first_run_to_its_housekeeping(cli, tmp_path):
    city = invent_city("云岚市", projects=2)
    with sample_project(tmp_path, [bureau(city, "get_pager", "云岚", "房管局")]), socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = f"domain: real_estate\nstart: [http://127.0.0.1:{closed.getsockname()[1]}/]\ncrawl: {{retries: 0}}"
        (tmp_path / "sites/dead.yaml").write_text(dead)
        first = cli("run", "--project", tmp_path)
        assert first.exit_code == 1
        assert "all/dead: " in first.stdout
        assert len(published := units(tmp_path)) == len(list(city.units()))

        retry = cli("run", "--project", tmp_path, "--failed")
        assert (retry.exit_code, "房管局" in retry.stdout) == (1, False)

        assert cli("run", "--project", tmp_path, "--city", "云岚").exit_code == 0
        assert units(tmp_path) == published

    (tmp_path / "data/warehouse.duckdb").unlink()
    assert cli("run", "--project", tmp_path, "--site", "房管局", "--offline").exit_code == 0
    assert units(tmp_path) == published

    dead, good = map(json.loads, cli("status", "--project", tmp_path, "--json").stdout.splitlines())
    assert (dead["state"], dead["records"], good["state"], good["problems"]) == ("failed", None, "ok", [])
    assert good["crawl"]["unchanged"] == good["crawl"]["fetched"] > 0

    with open_instance(tmp_path) as instance:
        check = dg.AssetCheckKey(dg.AssetKey("records"), "gold_accuracy")
        evaluation = instance.get_latest_asset_check_evaluation_record(check).event.asset_check_evaluation
        assert (evaluation.partition, evaluation.passed) == ("云岚/房管局", True)
        resources = {"project": ProjectResource(root=str(tmp_path))}
        assert housekeeping.execute_in_process(instance=instance, resources=resources).success
        assert prune_runs(instance, datetime.now(UTC), load_project(tmp_path).partitions) >= 4
        for asset in ("snapshots", "records"):
            assert instance.get_materialized_partitions(dg.AssetKey(asset)) == {"云岚/房管局"}
    assert units(tmp_path) == published


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "domain: real_estate\nstrat: [http://127.0.0.1:1/]",
            "bureau.yaml, line 2: `strat` is not a setting. Did you mean",
        ),
        ("domain: real_estate\ncities:\n  ../..: [http://127.0.0.1:1/]", "bureau.yaml, line 3"),
    ],
)
def test_a_mistaken_site_file_gives_exit_2_before_anything_is_stored(cli, tmp_path, text, message):
    (tmp_path / "sites").mkdir()
    (tmp_path / "sites/bureau.yaml").write_text(text)
    result = cli("run", "--project", tmp_path)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "data").exists()


def test_the_demo_never_writes_into_a_real_project(cli, make_project):
    project = make_project({"sites/mine.yaml": "domain: real_estate\nstart: [http://127.0.0.1:1/]"})
    result = cli("demo", "--project", project.root, "--no-serve")
    assert (result.exit_code, "a project of your own" in result.stderr) == (2, True)
    assert list(load_project(project.root).sites) == ["mine"]


def test_dagster_finds_its_settings_under_a_path_that_looks_like_a_glob(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    root = tmp_path / "项目 [2024] 100%20"
    with open_instance(root) as instance:
        assert not instance.telemetry_enabled
    assert (root / "data/dagster/event_log.db").exists()
