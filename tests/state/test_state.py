import subprocess
import sys

import pytest

from gleanery.errors import GleaneryError
from gleanery.state.database import open_state
from gleanery.state.hosts import SharedHosts
from gleanery.state.leases import LeaseHeld, lease

HOLDER = """
import pathlib, sys
from gleanery.state.leases import lease
with lease(pathlib.Path(sys.argv[1]), "沈阳/bureau"):
    print(flush=True)
    sys.stdin.read()
"""


def test_a_dead_process_does_not_hold_up_a_lease(tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(LeaseHeld, match="沈阳/bureau"), lease(tmp_path, "沈阳/bureau"):
            pass
        holder.kill()
    with lease(tmp_path, "沈阳/bureau"), lease(tmp_path, "沈阳/bureau"):
        pass


def test_a_host_gives_one_turn_per_delay_to_all_connections(tmp_path):
    with open_state(tmp_path) as first, open_state(tmp_path) as second:
        one, other = SharedHosts(first), SharedHosts(second)
        assert [one.take_turn("a", 100, 2), other.take_turn("a", 101, 2), other.take_turn("b", 101, 2)] == [0, 1, 0]
        one.hold("a", 160)
        one.hold("a", 110)
        assert [other.take_turn("a", now, 0) for now in (150, 160)] == [10, 0]


def test_tables_are_made_once_and_newer_ones_are_refused(tmp_path):
    with open_state(tmp_path) as state:
        for _ in range(2):
            state.create_tables(
                "outbox", "create table outbox (id text)", migrations=[["alter table outbox rename id to key"]]
            )
        with pytest.raises(ZeroDivisionError), state.transaction():
            state.change("insert into outbox values (?)", ("lost",))
            raise ZeroDivisionError
        assert state.execute("select key from outbox") == []
        with pytest.raises(GleaneryError, match="Upgrade"):
            state.create_tables("outbox")
