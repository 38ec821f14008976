"""Leases, which keep two runs from working on one thing at once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.storage.hashing import hex_hash
from gleanery.storage.sharing import cluster_file

_held: set[tuple[int, Path, str]] = set()


class LeaseHeld(GleaneryError):
    """Another process or thread has the lease."""


@contextmanager
def lease(data_folder: Path, name: str, wait_s: float = 0) -> Iterator[None]:
    """Hold `name` for the block. A thread may take its own lease again.

    It is a lock of the operating system or of PostgreSQL, so it ends with its process and never has to expire.
    """
    holder = (threading.get_ident(), data_folder, name)
    if holder in _held:
        yield
        return
    if not (release := _acquire(data_folder, name, wait_s)):
        raise LeaseHeld(Message("state.lease_held", name=name))
    _held.add(holder)
    try:
        yield
    finally:
        _held.discard(holder)
        release()


def _acquire(data_folder: Path, name: str, wait_s: float) -> Callable[[], None] | None:
    """Take a lease, and return the function that releases it, or None if it is held."""
    if settings := cluster_file(data_folder):
        from gleanery.state.postgres import connection_to

        database = connection_to(settings)
        return (lambda: database.release(name)) if database.acquire(name, wait_s) else None
    path = data_folder / "leases" / f"{hex_hash(name)}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=wait_s)
    except Timeout:
        return None
    return lock.release
