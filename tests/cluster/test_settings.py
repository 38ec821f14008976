import subprocess
import sys
from urllib.parse import unquote

import certifi
import pytest

from gleanery.errors import InputError
from gleanery.project.cluster_settings import load_cluster
from gleanery.runs.distribution import Capacity
from gleanery.runs.planning import Batch
from gleanery.state.backlog import Work

GOOD = "database: postgresql://me:${PASSWORD}@db.example/one\nbroker: ${BROKER}\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", "p@ss/word")
    monkeypatch.setenv("BROKER", "redis://queue.example/0")

    def load_text(text):
        (tmp_path / "cluster.yaml").write_text(text, encoding="utf-8")
        return load_cluster(tmp_path / "cluster.yaml")

    return load_text


def test_a_variable_is_a_whole_url_or_a_quoted_part_of_one(load):
    cluster = load(GOOD)
    assert cluster.database_url == "postgresql://me:p%40ss%2Fword@db.example/one"
    assert cluster.broker_url == "redis://queue.example/0"
    assert "word" not in repr(cluster)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "`database` is missing"),
        (GOOD.replace("broker", "brokr"), "line 2: `brokr` is not a setting. Did you mean `broker`"),
        (GOOD.replace("{BROKER}", "{NO_SUCH_BROKER}"), "line 2: .* Export NO_SUCH_BROKER"),
        (GOOD.replace("postgresql", "mysql"), "line 1: `database` should be a URL such as postgresql://"),
        (GOOD.replace("example/", "example:port/"), "line 1: `database` should be a URL"),
        (f"{GOOD}sites_per_run: 0", "line 3: `sites_per_run`"),
    ],
)
def test_a_mistake_names_its_line_and_its_cure(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_worker_needs_a_cluster_file(cli, tmp_path):
    result = cli("worker", "--project", tmp_path)
    assert (result.exit_code, "cluster.yaml: is missing" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("work", "sites", "sizes"),
    [
        (Work.CRAWL, 2, [1, 1]),
        (Work.CRAWL, 7, [3, 2, 2]),
        (Work.REBUILD, 41, [9, 8, 8, 8, 8]),
        (Work.POLL, 7, [7]),
        (Work.REBUILD, 0, [0]),
    ],
)
def test_a_batch_is_dealt_out_whole(work, sites, sizes):
    keys = tuple(f"云岚/{number:02}" for number in range(sites))
    parts = Capacity(slots=3, sites_per_run=10).spread(Batch(work, keys=keys))
    assert [len(part.keys) for part in parts] == sizes
    assert sorted(key for part in parts for key in part.keys) == list(keys)


def test_one_machine_imports_none_of_the_cluster(tmp_path):
    script = """
import gc, pathlib, sys
gc.disable()
import pipelines.definitions, pipelines.run_once
from gleanery.project.folder import load_project
from resources.instance import open_instance
from sensors.launching import activity
root = pathlib.Path(sys.argv[1])
activity(open_instance(root), load_project(root)).requests([])
print([name for name in sys.modules if name.split(".")[0] in ("celery", "psycopg2", "redis", "dagster_postgres")])
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[]\n"


def test_a_secure_broker_keeps_the_usual_roots_beside_the_certificate_file(tmp_path):
    (path := tmp_path / "cluster.yaml").write_text("database: postgresql://db.invalid/a\nbroker: rediss://q.invalid/0")
    assert f"ssl_ca_certs={certifi.where()}" in unquote(load_cluster(path).broker_url)
