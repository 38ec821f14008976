"""Reading a crawl's pages: in its own process, and on the spare cores too once reading is what holds it back."""

import asyncio
import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack
from functools import partial

from gleanery.crawl.reading import Reader, Reading, Snapshot
from gleanery.crawl.request import Request
from gleanery.crawl.rereading import read_safely
from gleanery.crawl.store import SnapshotStore, open_store
from gleanery.project.partition import Partition
from gleanery.storage.processes import process_pool, usable_cores

# A worker takes a CPU-second to start, so it is started only after this much reading, at the pace below.
READING_S_BEFORE_WORKERS = 10.0
MIN_READING_SHARE = 0.3  # of the crawl's time. A polite crawl mostly waits, and never comes near it
MIN_PAGE_S = 0.003  # handing a page over costs about a tenth of this
MAX_WORKERS = 3  # the crawl's own process must still fetch and save every page
PAGES_PER_WORKER = 2  # one waits, so that the worker is never idle

log = logging.getLogger(__name__)
_spare_cores = threading.Lock()  # of the many crawls in one batch, one at a time has them


class ReaderPool:
    """`make_reader` is pickled, and gives a worker the same reader. Without it, every page is read here."""

    def __init__(
        self, store: SnapshotStore, partition: Partition, reader: Reader, make_reader: Callable[[], Reader] | None
    ) -> None:
        self.reader, self._store = reader, store
        self._start_worker = partial(_start_worker, partition, make_reader) if make_reader else None
        self._workers: Executor | None = None
        self._room = 0
        self._held = ExitStack()
        self._since, self._reading_s = time.monotonic(), 0.0
        self._seconds, self._pages = defaultdict[Hashable, float](float), Counter[Hashable]()

    async def read(self, snapshot: Snapshot, family: Hashable) -> Reading:
        """`family` names pages that are likely to cost the same."""
        is_costly = self._seconds[family] >= MIN_PAGE_S * self._pages[family] > 0
        if self._workers and self._room and is_costly and (reading := await self._read_there(self._workers, snapshot)):
            return reading
        began = time.thread_time()
        reading = read_safely(self.reader, snapshot, self._store.saved_file)
        self._note(family, time.thread_time() - began)
        return reading

    def close(self) -> None:
        self._workers = self._start_worker = None
        self._held.close()

    def _note(self, family: Hashable, seconds: float) -> None:
        self._seconds[family] += seconds
        self._pages[family] += 1
        self._reading_s += seconds
        if self._start_worker and not self._workers and self._reading_s >= READING_S_BEFORE_WORKERS:
            is_held_back = self._reading_s >= MIN_READING_SHARE * (time.monotonic() - self._since)
            self._since, self._reading_s = time.monotonic(), 0.0
            size = min(usable_cores() - 1, MAX_WORKERS)
            if is_held_back and size and _spare_cores.acquire(blocking=False):
                self._held.callback(_spare_cores.release)
                self._workers, self._room = process_pool(size, self._start_worker), size * PAGES_PER_WORKER
                self._held.callback(self._workers.shutdown, cancel_futures=True)

    async def _read_there(self, workers: Executor, snapshot: Snapshot) -> Reading | None:
        """None if the worker's reading may differ from ours: it sees only the files that are committed."""
        self._room -= 1
        try:
            version, files, reading = await asyncio.wrap_future(workers.submit(_read, snapshot))
        except BrokenExecutor:
            log.debug("A reading worker ended, so the crawl reads on alone", exc_info=True)
            version = ""
        finally:
            self._room += 1
        if version != self.reader.version:  # the project's files were edited since the crawl began
            self._workers = self._start_worker = None
            return None
        is_same = all(_body_hash(self._store.saved_file(request)) == body_hash for request, body_hash in files.items())
        return reading if is_same else None


def _body_hash(file: Snapshot | None) -> str:
    return file.body_hash if file else ""


_worker: tuple[Reader, SnapshotStore]
_open_until_exit = ExitStack()


def _start_worker(partition: Partition, make_reader: Callable[[], Reader]) -> None:
    global _worker
    _worker = make_reader(), _open_until_exit.enter_context(open_store(partition))


def _read(snapshot: Snapshot) -> tuple[str, dict[Request, str], Reading]:
    """The reader's version, the hash of each file as the reader saw it, and the reading."""
    (reader, store), files = _worker, dict[Request, str]()

    def saved_file(request: Request) -> Snapshot | None:
        file = store.saved_file(request)
        files[request] = _body_hash(file)
        return file

    reading = read_safely(reader, snapshot, saved_file)
    return reader.version, files, reading
