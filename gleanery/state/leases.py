"""Leases, which keep two runs from working on one thing at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import md5
from pathlib import Path

from filelock import FileLock, Timeout

from gleanery.errors import GleaneryError

_held: set[tuple[int, Path]] = set()


class LeaseHeld(GleaneryError):
    """Another process or thread has the lease."""


@contextmanager
def lease(data_folder: Path, name: str, wait_s: float = 0) -> Iterator[None]:
    """Hold `name` for the block. A thread may take its own lease again.

    It is a lock of the operating system, so it ends with its process and never has to expire.
    """
    path = data_folder / "leases" / f"{md5(name.encode(), usedforsecurity=False).hexdigest()}.lock"
    holder = (threading.get_ident(), path)
    if holder in _held:
        yield
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=wait_s)
    except Timeout:
        raise LeaseHeld(f"Another run is working on {name}. Wait for it to end, or stop it.") from None
    _held.add(holder)
    try:
        yield
    finally:
        _held.discard(holder)
        lock.release()
