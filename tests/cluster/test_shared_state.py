"""The shared state, the leases and the lost runs, on real PostgreSQL and Redis."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import dagster as dg
import pytest

from gleanery.errors import GleaneryError
from gleanery.state.backlog import Backlog, Work
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts
from gleanery.state.leases import LeaseHeld, lease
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
    sys.stdin.read()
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


def test_a_lost_connection_stops_the_holder_of_a_lease_and_is_then_made_again(data):
    with open_state(data) as state:
        hosts = SharedHosts(state)
        with lease(data, "云岚/bureau"):
            with pytest.raises(GleaneryError, match="was lost"):
                state.execute("select pg_terminate_backend(pg_backend_pid())")
            with pytest.raises(GleaneryError, match="was lost"):
                hosts.take_turn("host", time.time(), 1)
        assert hosts.take_turn("host", time.time(), 1) == 0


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
