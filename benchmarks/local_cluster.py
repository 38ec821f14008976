"""A whole cluster on one machine, for its tests and its benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg2

from gleanery.project.folder import load_project
from gleanery.warehouse.reading import connect

PATIENCE_S = 180
_TIMES = "_at$|^valid_"


@dataclass(frozen=True)
class Servers:
    host: str
    database_port: int
    broker_port: int
    password: str

    def database_url(self, name: str = "postgres") -> str:
        return f"postgresql://gleanery:{self.password}@{self.host}:{self.database_port}/{name}"

    def new_settings(self) -> str:
        """The text of a cluster.yaml, with an empty database."""
        name, connection = f"project_{secrets.token_hex(4)}", psycopg2.connect(self.database_url())
        connection.autocommit = True
        connection.cursor().execute(f"create database {name}")
        connection.close()
        return (
            f"database: {self.database_url(name)}\nbroker: redis://:{self.password}@{self.host}:{self.broker_port}/0\n"
        )


def find_program(name: str) -> str | None:
    """Debian keeps PostgreSQL's programs off the PATH."""
    return shutil.which(name) or next(map(str, sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))[::-1]), None)


@contextmanager
def servers(host: str = "127.0.0.1") -> Iterator[Servers]:
    """PostgreSQL and Redis in a temporary folder. PostgreSQL refuses to run as root, so root lends them to `nobody`."""
    user: dict[str, Any] = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="gleanery-cluster-")))
        with socket.create_server((host, 0)) as one, socket.create_server((host, 0)) as other:
            found = Servers(host, one.getsockname()[1], other.getsockname()[1], secrets.token_hex(8))
        (folder / "password").write_text(found.password)
        if user:
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        initdb = "-D db -U gleanery -A password --pwfile password -E UTF8 --no-locale --no-sync"
        postgres = f"-D db -F -h {host} -p {found.database_port} -k {folder}"
        redis = f"--bind {host} --port {found.broker_port} --requirepass {found.password}"
        quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, **user}
        subprocess.run([str(find_program("initdb")), *initdb.split()], check=True, **quiet)
        (folder / "db" / "pg_hba.conf").write_text("host all all samenet password\n")
        for name, options in (("redis-server", redis), ("postgres", postgres)):
            command = [str(find_program(name)), *options.split()]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, **quiet))
            stack.callback(process.send_signal, signal.SIGINT)
        _await(found)
        yield found


def _await(found: Servers) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while True:
        try:
            socket.create_connection((found.host, found.broker_port)).close()
            psycopg2.connect(found.database_url()).close()
            return
        except (OSError, psycopg2.OperationalError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


@contextmanager
def workers(root: Path, environments: Sequence[Mapping[str, str]]) -> Iterator[list[subprocess.Popen[str]]]:
    """A ready worker with one slot for each of the environments."""
    command = [sys.executable, "-m", "pipelines.cli", "worker", "--project", str(root), "--slots", "1"]
    with ExitStack() as stack:
        started = []
        for environment in environments:
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={**os.environ, **environment})
            started.append(stack.enter_context(process))
            stack.callback(process.terminate)
        if not all(process.stdout and process.stdout.readline().startswith("Worker ready") for process in started):
            raise RuntimeError("A worker did not start.")
        yield started


def warehouse_rows(root: Path) -> dict[str, list[tuple[Any, ...]]]:
    """Every row of the bureaus' tables and their histories, without the times at which it was seen."""
    tables = [name + suffix for name in ("project", "permit", "building", "unit") for suffix in ("", "_history")]
    query = f"select columns(lambda name: not regexp_matches(name, '{_TIMES}')) from real_estate.{{}} order by all"
    with connect(load_project(root)) as warehouse:
        return {table: warehouse.execute(query.format(table)).fetchall() for table in tables}
