import pickle
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gleanery.crawl import store as snapshots
from gleanery.errors import DamagedFile, GleaneryError
from gleanery.readers.articles.ledger import open_ledger
from gleanery.search.index import open_index
from gleanery.storage.sqlite_file import open_sqlite
from gleanery.stories import store as stories

FIRST = "create table notes (note text); -- a comment; with a semicolon\ninsert into notes values ('a;b')"
OPENERS = {
    "snapshots.sqlite": lambda project, partition: snapshots.open_store(partition),
    "articles.sqlite": lambda project, partition: open_ledger(partition),
    "stories.sqlite": lambda project, partition: stories.open_store(stories.store_path(project.data)),
    "search": lambda project, partition: open_index(project.data),
}


def notes(path, migrations):
    with open_sqlite(path, migrations, "Delete it.") as connection:
        return connection.execute("select * from notes").fetchall()


def test_a_failed_migration_leaves_the_file_in_its_old_format(tmp_path):
    path, second = tmp_path / "notes.sqlite", "alter table notes add column stars default 3"
    assert notes(path, [FIRST]) == [("a;b",)]
    with pytest.raises(sqlite3.OperationalError):
        notes(path, [FIRST, second, "delete from notes; delete from nowhere"])
    assert notes(path, [FIRST]) == [("a;b",)]
    assert notes(path, [FIRST, second]) == [("a;b", 3)]
    with pytest.raises(GleaneryError, match=r"notes.sqlite has format 2.*Upgrade"):
        notes(path, [FIRST])


def test_connections_that_open_together_migrate_once(tmp_path):
    def slow(connection):
        connection.execute("update notes set note = note || '!'")
        time.sleep(0.1)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(notes, [tmp_path / "notes.sqlite"] * 4, [[FIRST, slow]] * 4)) == [[("a;b!",)]] * 4


@pytest.mark.parametrize("name", OPENERS)
def test_each_store_reports_damage_by_its_own_name(name, make_project):
    project = make_project({"sites/paper.yaml": "domain: news\nstart: [http://paper.example/]"})
    partition = project.partition("all/paper")
    with OPENERS[name](project, partition):
        (path,) = project.data.rglob("*.sqlite")
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(DamagedFile, match=f"{name}.* is damaged") as raised, OPENERS[name](project, partition):
        pass
    assert pickle.loads(pickle.dumps(raised.value)).path == path


def test_damage_met_while_two_files_are_open_names_the_damaged_one(tmp_path):
    damaged, sound = tmp_path / "damaged.sqlite", tmp_path / "sound.sqlite"
    notes(damaged, [FIRST])
    damaged.write_bytes(damaged.read_bytes()[:4096] + b"\xff" * 4096)
    with (
        pytest.raises(DamagedFile) as raised,
        open_sqlite(damaged, [FIRST], "") as connection,
        open_sqlite(sound, [FIRST], ""),
    ):
        connection.execute("select * from notes")
    assert raised.value.path == damaged
