"""Opening, migrating and reporting damage to a SQLite file that several processes use."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock

from gleanery.errors import DamagedFile, GleaneryError, os_cause
from gleanery.messages import Message, technical
from gleanery.storage.migrations import migrate
from gleanery.storage.sharing import is_shared

log = logging.getLogger(__name__)

MIN_SQLITE = (3, 35)  # for `returning`
BUSY_TIMEOUT_S = 30  # writers commit every second, so only a stuck process makes anyone wait this long
SHARED_BUSY_TIMEOUT_S = 600  # without a write-ahead log, a writer also waits for readers, such as an export

_NEEDS_WRITING = Message("storage.needs_writing")
_LOCAL = ("journal_mode = wal", "synchronous = normal")
# A write-ahead log needs memory that all its processes share. A journal needs only locks, but shuts readers out once
# a transaction spills to the file, so up to 100 MB of it stay in memory.
_SHARED = ("journal_mode = delete", "synchronous = full", "cache_spill = 25000")

Migration: TypeAlias = str | Path | Callable[[sqlite3.Connection], None]
"""SQL statements, a file of them, or a function. It must not commit."""


@contextmanager
def open_sqlite(
    path: Path | None, migrations: Sequence[Migration], cure_for_damage: str
) -> Iterator[sqlite3.Connection]:
    """The file, created or migrated to format `len(migrations)`; without a path, a database in memory.

    Damage that is met on opening or inside the block raises `DamagedFile`.
    """
    if sqlite3.sqlite_version_info < MIN_SQLITE:
        needed = ".".join(map(str, MIN_SQLITE))
        raise GleaneryError(f"This Python has SQLite {sqlite3.sqlite_version}. Use one with {needed} or newer.")
    name = path or Path(":memory:")
    with explained(name, cure_for_damage):
        connection = connect(path) if path else sqlite3.connect(name, isolation_level=None)

    def stored_format() -> int:
        return int(connection.execute("pragma user_version").fetchone()[0])

    def apply(migration: Migration, number: int) -> None:
        if callable(migration):
            migration(connection)
        else:
            for statement in _statements(migration if isinstance(migration, str) else migration.read_text("utf-8")):
                connection.execute(statement)
        connection.execute(f"pragma user_version = {number}")

    with closing(connection), explained(name, cure_for_damage, connection):
        migrate(name, migrations, stored_format, lambda: transaction(connection), apply)
        yield connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All or nothing, and one writer at a time."""
    with connection:
        connection.execute("begin immediate")
        yield


def _statements(script: str) -> Iterator[str]:
    """Split an SQL script into statements, because `executescript` would commit the open transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def connect(path: Path) -> sqlite3.Connection:
    """A connection on which transactions are begun by hand."""
    _make_folder(path.parent)
    pragmas, timeout_s = (_SHARED, SHARED_BUSY_TIMEOUT_S) if is_shared(path) else (_LOCAL, BUSY_TIMEOUT_S)
    connection = sqlite3.connect(path, timeout=timeout_s, isolation_level=None, check_same_thread=False)
    deadline = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            for pragma in pragmas:
                connection.execute(f"pragma {pragma}")
            return connection
        except sqlite3.DatabaseError as error:
            # When two processes create the file at once, SQLite refuses one of them without waiting.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                connection.close()
                raise
            time.sleep(0.02)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GleaneryError(
            Message("storage.no_folder", folder=folder, cause=os_cause(error), advice=_NEEDS_WRITING)
        ) from None


@contextmanager
def explained(path: Path, cure_for_damage: str, connection: sqlite3.Connection | None = None) -> Iterator[None]:
    """Report a full disk, a read-only folder or a damaged file with what to do about it.

    An error does not say which of several open files it came from, so damage is first confirmed on `connection`.
    """
    try:
        yield
    except Exception as raised:
        error = raised if isinstance(raised, sqlite3.Error) else raised.__cause__  # SQLAlchemy wraps it
        code = getattr(error, "sqlite_errorcode", 0)
        match code & 0xFF:
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                advice = Message("storage.free_space")
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                advice = _NEEDS_WRITING
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB if not connection or _is_damaged(connection, code):
                raise DamagedFile(path, technical(str(error)), cure_for_damage) from None
            case _:
                raise
        raise GleaneryError(
            Message("storage.not_written", path=path, cause=technical(str(error)), advice=advice)
        ) from None


def _is_damaged(connection: sqlite3.Connection, error_code: int) -> bool:
    try:
        if error_code == sqlite3.SQLITE_CORRUPT_VTAB:  # inside a full-text index, which the check may not look into
            return bool(connection.execute("select 1 from sqlite_master where sql like 'create virtual%'").fetchone())
        return connection.execute("pragma integrity_check(1)").fetchall() != [("ok",)]
    except sqlite3.DatabaseError:
        return True


def set_aside_if_damaged(path: Path, consequence: str, is_thorough: bool = True) -> bool:
    """Rename a damaged file to `<name>.damaged` and log it, so that a new one is made. True if it was damaged.

    Unless `is_thorough`, only the file's list of tables is read.
    """
    if not path.exists():
        return False
    with FileLock(path.with_name(f"{path.name}.lock")):  # or a second process could set the new file aside
        if not path.exists() or not is_damaged_file(path, is_thorough):
            return False
        _marker(path).unlink(missing_ok=True)  # or it would be reported as missing too
        for ending in ("-wal", "-shm", "-journal", ""):
            if (part := path.with_name(path.name + ending)).exists():
                part.replace(path.with_name(f"{path.name}.damaged{ending}"))
    log.warning("%s was damaged. It is kept as %s.damaged, and made again. %s", path, path.name, consequence)
    return True


def mark_as_made(path: Path) -> None:
    """Note that the project has this file, so that `report_if_missing` can tell its loss from a first run."""
    with suppress(OSError):  # a project that cannot be written is reported by whatever writes its data
        if not (marker := _marker(path)).exists():
            marker.touch()


def report_if_missing(path: Path, consequence: str) -> None:
    """Log, once, that a file which was marked as made is gone or emptied. Call it before a new one is made."""
    with suppress(OSError):
        if not path.exists() or not path.stat().st_size:
            _marker(path).unlink()  # fails on a first run, and in all processes but one
            log.warning("%s was missing, and is made again. %s", path, consequence)


def _marker(path: Path) -> Path:
    """Directly under `data/`, so that it outlasts the loss of a subfolder."""
    folder = next((each for each in path.parents[:2] if each.name == "data"), path.parent)
    return folder / f".{path.name}.made"


def is_damaged_file(path: Path, is_thorough: bool = True) -> bool:
    """A file that is only locked or unreadable to this user is not damaged."""
    query = "pragma integrity_check(1)" if is_thorough else "select 'ok' from (select count(*) from sqlite_master)"
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)) as connection:
            return connection.execute(query).fetchall() != [("ok",)]
    except sqlite3.DatabaseError as error:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
