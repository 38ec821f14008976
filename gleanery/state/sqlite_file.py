"""Opening a SQLite file that several processes use."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.state.sharing import is_shared

BUSY_TIMEOUT_S = 30  # writers commit every second, so only a stuck process makes anyone wait this long
SHARED_BUSY_TIMEOUT_S = 600  # without a write-ahead log, a writer also waits for readers, such as an export

_NEEDS_WRITING = "Gleanery needs to write under the project's `data` folder. Check its owner and permissions."
_LOCAL = ("journal_mode = wal", "synchronous = normal")
# A write-ahead log needs memory that all its processes share. A journal needs only locks, but shuts readers out once
# a transaction spills to the file, so up to 100 MB of it stay in memory.
_SHARED = ("journal_mode = delete", "synchronous = full", "cache_spill = 25000")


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
        raise GleaneryError(f"{folder} cannot be made: {error.strerror}. {_NEEDS_WRITING}") from None


@contextmanager
def explained(path: Path, cure_for_damage: str) -> Iterator[None]:
    """Report a full disk, a read-only folder or a damaged file with what to do about it."""
    try:
        yield
    except Exception as raised:
        error = raised if isinstance(raised, sqlite3.Error) else raised.__cause__  # SQLAlchemy wraps it
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                advice = "Free some disk space and run again: the crawl resumes where it stopped."
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                advice = _NEEDS_WRITING
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise GleaneryError(f"{path} is damaged ({error}). {cure_for_damage}") from None
            case _:
                raise
        raise GleaneryError(f"{path} cannot be written ({error}). {advice}") from None
