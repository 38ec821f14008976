"""Reading saved bodies again, after the reader has changed."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gleanery.crawl.reading import NO_HINTS, GroupHints, PageKind, Reader, Reading, SavedFiles, Snapshot
from gleanery.crawl.store import SnapshotStore, open_store
from gleanery.errors import GleaneryError
from gleanery.messages import Message, technical
from gleanery.omissions import collecting_omissions, report_limit
from gleanery.project.partition import Partition
from gleanery.storage.processes import process_pool, usable_cores

MIN_PAGES_PER_PROCESS = 1000  # a process takes about a second to start, and a page a millisecond or two to read
PAGES_PER_TASK = 250  # few enough to hold in memory and to share out evenly
MAX_FILES = 200  # of one page: a list with a price image in each row
READER_ERROR = "crawl.reader_failed"  # the key of the note

log = logging.getLogger(__name__)


def read_safely(reader: Reader, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
    """Read a snapshot. An exception in the reader makes this page unreadable, and stops no other."""
    try:
        with collecting_omissions() as omissions:
            reading = reader(snapshot, files) if hints is NO_HINTS else reader(snapshot, files, hints)
            if len(reading.files) > MAX_FILES:
                report_limit(MAX_FILES, "files")
        return replace(reading, omissions=(*reading.omissions, *omissions)) if omissions else reading
    except GleaneryError:
        raise
    except Exception as error:
        log.debug("Reading %s failed", snapshot.url, exc_info=True)
        detail = technical(f"{type(error).__name__}: {error!s:.200}")
        return Reading(PageKind.UNREADABLE, note=Message(READER_ERROR, detail=detail))


def renew_stale_readings(store: SnapshotStore, reader: Reader) -> None:
    """Read again, in this process, every live page that another version of the reader read last."""
    version, last = reader.version, ""
    query = (
        "select key from pages cross join readings using (key) "
        "where key > ? and is_live and reader_version <> ? order by key limit ?"
    )
    while keys := store.connection.execute(query, (last, version, PAGES_PER_TASK)).fetchall():
        for (last,) in keys:
            if snapshot := store.snapshot(last):
                store.put_reading(last, version, read_safely(reader, snapshot, store.saved_file))
        store.commit()


def reread(store: SnapshotStore, partition: Partition, make_reader: Callable[[], Reader]) -> int:
    """Renew the stale readings on every core, and return how many. A few are left to the walk, which meets them anyway.

    `make_reader` is pickled, and called in each process.
    """
    version = make_reader().version
    stale = store.connection.execute(
        "select pages.key from readings join pages using (key) join versions on versions.id = version_id "
        "where reader_version <> ? and is_live and body is not null",
        (version,),
    )
    keys = [key for (key,) in stale]
    processes = min(usable_cores(), len(keys) // MIN_PAGES_PER_PROCESS)
    if processes < 2:
        return 0
    batches = [keys[start : start + PAGES_PER_TASK] for start in range(0, len(keys), PAGES_PER_TASK)]
    with process_pool(processes, partial(_start_worker, make_reader)) as pool:
        return sum(pool.map(partial(_reread_batch, partition), batches))


_worker_reader: Reader


def _start_worker(make_reader: Callable[[], Reader]) -> None:
    global _worker_reader
    _worker_reader = make_reader()


def _reread_batch(partition: Partition, keys: list[str]) -> int:
    with open_store(partition) as store:
        snapshots = filter(None, map(store.snapshot, keys))
        readings = [(snapshot.key, read_safely(_worker_reader, snapshot, store.saved_file)) for snapshot in snapshots]
        version = _worker_reader.version
        for key, reading in readings:  # written together, so that the file is locked only briefly
            store.put_reading(key, version, reading)
    return len(readings)
