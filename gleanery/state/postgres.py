"""A cluster's shared state and leases, on one connection to PostgreSQL for each process.

Leases are advisory locks, which end with their connection. The shared folder knows nothing of them, so a process that
loses the connection while it holds one exits at once. Unwinding would let it, and its other threads, write on.
"""

import os
import re
import select
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from gleanery.errors import GleaneryError, InputError
from gleanery.messages import Message, technical
from gleanery.project.cluster_settings import load_cluster
from gleanery.storage.hashing import hex_hash
from gleanery.storage.sharing import FORMATS_TABLE

try:
    import psycopg2
except ImportError:
    raise GleaneryError(
        "A project with a cluster.yaml needs `pip install '.[cluster]'`, run in Gleanery's source folder."
    ) from None

RETRY_LOCK_S = 0.2
HEARTBEAT_S = 1

# Cut off from each other, we give up after 15 seconds and the server frees our leases after 30.
_CLIENT_TIMEOUTS = {
    "connect_timeout": 15,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": 15_000,
}
_SERVER_TIMEOUTS = {
    "tcp_keepalives_idle": 10,
    "tcp_keepalives_interval": 5,
    "tcp_keepalives_count": 4,
    "tcp_user_timeout": 30_000,
}
_WRITERS = "0, 0"  # locks with two keys are apart from the leases, which have one
_SESSION = f"""
    set synchronous_commit = off; -- as with SQLite, a power cut may lose the last writes but breaks nothing
    set search_path = gleanery_state; -- apart from Dagster's tables
    select pg_advisory_xact_lock({_WRITERS}); create schema if not exists gleanery_state; {FORMATS_TABLE}
"""
_MARK_OR_TEXT = re.compile(r"'[^']*'|--.*|\?")
_NUMBERS = psycopg2.extensions.new_type(  # a sum of integers is an integer in SQLite
    psycopg2.extensions.DECIMAL.values, "NUMBER", lambda text, _: text and (float(text) if "." in text else int(text))
)

_opening = threading.Lock()


class Postgres:
    def __init__(self, settings: Path) -> None:
        self._cluster = load_cluster(settings)
        self._lock = threading.RLock()
        self._leases: set[int] = set()
        self._is_in_transaction = False
        self._connection = self._connect()
        self._is_watched = False

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        cursor = self._run(sql, parameters)
        return list(cursor) if cursor.description else []

    def change(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """Waits for any other process's transaction, as it would in SQLite."""
        return int(self._run(f"select pg_advisory_xact_lock_shared({_WRITERS}); {sql}", parameters).rowcount)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            self._run(f"begin; select pg_advisory_xact_lock({_WRITERS})")
            self._is_in_transaction = True
            try:
                yield
                self._run("commit")
            except BaseException:
                with suppress(GleaneryError):
                    self._run("rollback")
                raise
            finally:
                self._is_in_transaction = False

    def clock(self, now: float) -> float:
        return float(self.execute("select extract(epoch from clock_timestamp())")[0][0])

    def acquire(self, name: str, wait_s: float) -> bool:
        """A negative `wait_s` waits for ever. It waits between tries, so that other threads can use the connection."""
        key, deadline = _key(name), time.monotonic() + wait_s
        while True:
            with self._lock:
                if key not in self._leases and self.execute("select pg_try_advisory_lock(?)", (key,))[0][0]:
                    self._leases.add(key)
                    if not self._is_watched:
                        self._is_watched = True
                        threading.Thread(target=self._watch_leases, daemon=True).start()
                    return True
            if wait_s >= 0 and time.monotonic() >= deadline:
                return False
            time.sleep(RETRY_LOCK_S)

    def release(self, name: str) -> None:
        with self._lock:
            self._leases.remove(_key(name))
            with suppress(GleaneryError):  # it went with the connection
                self.execute("select pg_advisory_unlock(?)", (_key(name),))

    def _watch_leases(self) -> None:
        """Notice a lost connection while any lease is held, even if its holder has nothing to ask for minutes."""
        while True:
            with self._lock:
                if not self._leases:
                    self._is_watched = False
                    return
                self._run("select 1")
                socket_fd = self._connection.fileno()
            _wait_for_hang_up(socket_fd, HEARTBEAT_S)

    def _run(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        with self._lock:
            if self._connection.closed and not self._is_in_transaction:
                self._connection = self._connect()
            try:
                cursor = self._connection.cursor()
                cursor.execute(_with_marks(sql), [_storable(value) for value in parameters])
            except psycopg2.Error:
                if self._connection.closed and self._leases:
                    _exit_at_once()
                if self._connection.closed:
                    raise GleaneryError(Message("state.connection_lost")) from None
                raise
            return cursor

    def _connect(self) -> Any:
        try:
            connection = psycopg2.connect(with_timeouts(self._cluster.database_url), client_encoding="utf8")
            connection.autocommit = True
            connection.cursor().execute(_SESSION)
        except psycopg2.Error as error:
            if not error.pgcode and not isinstance(error, psycopg2.OperationalError):  # its message quotes the password
                raise InputError(self._cluster.path, Message("state.bad_url")) from None
            cause = " ".join(str(error).split())
            raise GleaneryError(Message("state.unusable", path=self._cluster.path, cause=technical(cause))) from None
        psycopg2.extensions.register_type(_NUMBERS, connection)
        return connection


def connection_to(settings: Path) -> Postgres:
    """This process's connection. A forked child makes its own."""
    with _opening:
        return _connection_of(settings, os.getpid())


def with_timeouts(url: str) -> str:
    """The URL, with the options by which both ends notice a cut. Without them, locks outlast it by two hours."""
    address, _, query = url.partition("?")
    given = {
        unquote(name): unquote(value) for name, _, value in (pair.partition("=") for pair in query.split("&")) if name
    }
    options = " ".join([given.get("options", ""), *(f"-c {name}={value}" for name, value in _SERVER_TIMEOUTS.items())])
    return f"{address}?{urlencode({**given, **_CLIENT_TIMEOUTS, 'options': options.strip()}, quote_via=quote)}"


def _wait_for_hang_up(socket_fd: int, timeout_s: float) -> None:
    """Only Linux can tell a hang-up from an answer to another thread. Elsewhere it waits out the time."""
    if sys.platform == "linux":
        watched = select.poll()
        watched.register(socket_fd, select.POLLRDHUP)
        watched.poll(timeout_s * 1000)
    else:
        time.sleep(timeout_s)


def _exit_at_once() -> None:
    with suppress(OSError):
        os.write(2, b"Error: The connection to the cluster's database was lost, so others take over this work.\n")
    os._exit(1)


@cache
def _connection_of(settings: Path, process_id: int) -> Postgres:
    return Postgres(settings)


@lru_cache(maxsize=256)
def _with_marks(sql: str) -> str:
    return _MARK_OR_TEXT.sub(lambda match: "%s" if match[0] == "?" else match[0], sql.replace("%", "%%"))


def _storable(value: object) -> object:
    """Convert a value for PostgreSQL. Unlike SQLite, it takes no boolean for an integer and no NUL in text."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    return int(value) if isinstance(value, bool) else value


def _key(name: str) -> int:
    return int.from_bytes(bytes.fromhex(hex_hash(name, 16)), signed=True)
