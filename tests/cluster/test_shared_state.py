"""The shared state, the leases and the lost runs, on real PostgreSQL and Redis."""

import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import dagster as dg
import pytest

from gleanery.alerts.operations.ledger import TroubleLedger
from gleanery.alerts.outbox import Outbox
from gleanery.alerts.watching.finds import WatchHits
from gleanery.errors import GleaneryError
from gleanery.state.backlog import Backlog, Work
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts
from gleanery.state.leases import LeaseHeld, lease
from gleanery.state.polls import Polls
from gleanery.state.workers import Workers
from gleanery.storage.sqlite_file import connect
from resources.dead_runs import clear_dead_runs, clear_launched_runs
from resources.instance import open_instance

HOLDER = """
import pathlib, sys, time
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts
from gleanery.state.leases import lease
from gleanery.state.workers import Workers
data, wrong_time = pathlib.Path(sys.argv[1]), time.time() - 3600
with lease(data, "云岚/bureau"), open_state(data) as state, Workers(state).present(slots=3):
    print(SharedHosts(state).take_turn("host", wrong_time, 1000), flush=True)
    try:
        sys.stdin.read()
    finally:
        print("unwinding", flush=True)
"""


def take(data, name):
    with lease(data, name):
        pass


def test_a_process_shares_its_lease_slots_and_pace_whatever_its_clock_says(data):
    command = [sys.executable, "-c", HOLDER, data]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder, open_state(data) as state:
        assert holder.stdout.readline() == b"0\n"
        assert 800 < SharedHosts(state).take_turn("host", time.time(), 1000) <= 1000
        assert Workers(state).count_slots() == 3
        with pytest.raises(LeaseHeld, match="云岚/bureau"):
            take(data, "云岚/bureau")
        holder.kill()
        with lease(data, "云岚/bureau", wait_s=60), ThreadPoolExecutor() as pool:
            take(data, "云岚/bureau")
            assert isinstance(pool.submit(take, data, "云岚/bureau").exception(), LeaseHeld)
    assert not list(data.glob("*"))


def test_a_process_that_loses_its_lease_exits_without_unwinding(data):
    command, pipe = [sys.executable, "-c", HOLDER, data], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as holder, open_state(data) as state:
        holder.stdout.readline()  # from here on it asks the database nothing, like a long step
        state.execute("select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory' and objsubid = 1")
        assert holder.wait(20) == 1
        assert (holder.stdout.read(), b"database was lost" in holder.stderr.read()) == (b"", True)


def test_a_connection_that_held_no_lease_is_made_again(data):
    with open_state(data) as state:
        with pytest.raises(GleaneryError, match="was lost"):
            state.execute("select pg_terminate_backend(pg_backend_pid())")
        assert SharedHosts(state).take_turn("host", time.time(), 1) == 0


def test_the_server_drops_our_connections_and_dagsters_soon_after_a_cut(data):
    settings = data.with_name("cluster.yaml")
    settings.write_text(settings.read_text().replace("\nbroker", "?options=-c%20work_mem%3D5MB\nbroker"))
    query = "select current_setting('tcp_user_timeout'), current_setting('work_mem')"
    with open_instance(data.parent) as instance, instance.run_storage.connect() as dagsters, open_state(data) as state:
        assert state.execute(query) == dagsters.exec_driver_sql(query).all() == [("30000", "5MB")]


def test_the_releases_tables_are_migrated_and_keep_their_rows(data, tmp_path):
    """The release made its tables with the same statements in SQLite and in PostgreSQL."""
    with tarfile.open(Path(__file__).parents[1] / "upgrade" / "0.1.0.tar.xz") as archive:
        (tmp_path / "released.sqlite").write_bytes(archive.extractfile("./data/state.sqlite").read())
    with closing(sqlite3.connect(tmp_path / "released.sqlite")) as released, open_state(data) as state:
        released.execute("insert into host_turns values ('host', ?)", [time.time() + 1000])
        for table, sql in released.execute("select name, sql from sqlite_master where type = 'table'").fetchall():
            if table != "formats":
                state.execute(sql)
            for row in released.execute(f"select * from {table}"):
                state.change(f"insert into {table} values ({', '.join('?' * len(row))})", row)
        for user in (Outbox, Polls, TroubleLedger, WatchHits):
            user(state)
        assert state.execute("select data from alert_finds") == []
        assert 800 < SharedHosts(state).take_turn("host", time.time(), 1) <= 1000
        crawled = {name: entry.crawled_at for name, entry in Backlog(state).entries().items()}
        assert crawled == dict(released.execute("select name, crawled_at from backlog"))


def test_sql_gives_the_same_as_in_sqlite(data, tmp_path):
    def use(folder):
        with open_state(folder) as state:
            for _ in range(2):
                state.create_tables("notes", "create table notes (note text primary key, count bigint)")
            insert = "insert into notes values (?, ?) on conflict do nothing"
            counts = [state.change(insert, row) for row in [("5%s? 'off'", True), ("云岚?", 2**40), ("云岚?", 0)]]
            with pytest.raises(ZeroDivisionError), state.transaction():
                state.change("delete from notes")
                raise ZeroDivisionError
            backlog = Backlog(state)
            backlog.begin("a", Work.POLL, "", "")
            backlog.want("a", Work.CRAWL)
            backlog.finish("a", Work.POLL, "run")
            totals = state.execute("select sum(count), avg(count) from notes where note like '%?%' and 1 = ?", [1])
            return repr(
                (counts, state.execute("select * from notes order by count"), totals, backlog.entry("a").owed(0))
            )

    assert use(data) == use(tmp_path / "alone")


def test_a_file_from_one_machine_leaves_write_ahead_mode(data, tmp_path):
    with closing(connect(tmp_path / "alone.sqlite")) as alone:
        assert alone.execute("pragma journal_mode").fetchone() == ("wal",)
        alone.execute("create table kept as select 7")
    data.mkdir()
    with closing(connect(shutil.copy(tmp_path / "alone.sqlite", data / "moved.sqlite"))) as shared:
        assert shared.execute("select * from pragma_journal_mode, kept").fetchone() == ("delete", 7)


def test_only_runs_that_no_worker_will_finish_are_closed(data, monkeypatch):
    from resources.cluster import lost_runs, queues

    monkeypatch.setattr(lost_runs, "START_GRACE_S", -1)
    job, status = dg.GraphDefinition("nothing").to_job(), dg.DagsterRunStatus
    with open_instance(data.parent) as instance, ThreadPoolExecutor() as pool:
        alive, dead = (instance.create_run_for_job(job, status=status.STARTED) for _ in range(2))
        waiting, forgotten = (
            instance.create_run_for_job(job, status=status.STARTING, tags={queues.QUEUE_TAG: queue})
            for queue in (queues.CRAWLS, queues.POLLS)
        )
        queues.celery_of(instance).send_task("waiting", queue=queues.CRAWLS)
        with lost_runs.run_lease(data, alive.run_id):
            clear_launched_runs(instance)
            pool.submit(clear_dead_runs, instance, data.parent).result()
        closed = {run.run_id for run in instance.get_runs() if run.is_finished}
        assert closed == {dead.run_id, forgotten.run_id}
        assert instance.get_run_by_id(waiting.run_id).status is status.STARTING

        with socket.socket() as closed:  # while Redis is away, what it holds is unknown
            closed.bind(("127.0.0.1", 0))
            monkeypatch.setenv("CELERY_BROKER_READ_URL", f"redis://127.0.0.1:{closed.getsockname()[1]}/0")
            assert not queues.is_queue_empty(instance, forgotten)


def test_a_worker_refuses_a_folder_that_is_not_the_shared_one(data, cli, tmp_path):
    with open_state(data) as state:
        Workers(state).check_folder()
    (tmp_path / "copy").mkdir()
    shutil.copy(tmp_path / "cluster.yaml", tmp_path / "copy")
    result = cli("worker", "--project", tmp_path / "copy")
    assert (result.exit_code, "belongs to another folder" in result.stderr) == (1, True)


@pytest.mark.parametrize(("line", "name"), [(0, "database"), (1, "broker")])
def test_a_wrong_password_is_explained_and_not_shown(servers, cli, tmp_path, line, name):
    lines = servers.new_settings().splitlines()
    lines[line] = lines[line].replace(servers.password, "mistyped")
    (tmp_path / "cluster.yaml").write_text("\n".join(lines))
    result = cli("worker", "--project", tmp_path)
    assert (result.exit_code, f"The {name} in" in result.stderr, "mistyped" in result.stderr) == (1, True, False)
