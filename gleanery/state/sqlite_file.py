"""Opening a SQLite file that several processes use."""

import sqlite3
import time
from pathlib import Path

BUSY_TIMEOUT_S = 30  # writers commit every second, so only a stuck process makes anyone wait this long


def connect(path: Path) -> sqlite3.Connection:
    """A connection in write-ahead mode, on which transactions are begun by hand."""
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
    deadline = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            connection.execute("pragma journal_mode = wal")
            connection.execute("pragma synchronous = normal")
            return connection
        except sqlite3.DatabaseError as error:
            # When two processes create the file at once, SQLite refuses one of them without waiting.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                connection.close()
                raise
            time.sleep(0.02)
