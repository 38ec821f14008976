"""Worker processes that end with the run that started them, so that none keeps a lease or its memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.process import BaseProcess


def usable_cores() -> int:
    """One in a cluster worker's slot, which may not start processes."""
    if multiprocessing.current_process().daemon:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_pool(size: int, prepare: Callable[[], None] | None = None) -> ProcessPoolExecutor:
    """Each worker calls `prepare` first. They are spawned, since a forked one would inherit locks and connections."""
    return ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start, (prepare, gc.get_threshold()))


def _start(prepare: Callable[[], None] | None, collector_thresholds: tuple[int, int, int]) -> None:
    gc.set_threshold(*collector_thresholds)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # every store survives a kill, and Ctrl-C needs no traceback
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    if prepare:
        prepare()


def _end_with(parent: BaseProcess) -> None:
    parent.join()
    os._exit(1)
