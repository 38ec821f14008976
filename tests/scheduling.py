"""A pytest plugin that keeps the suite short: it shares the files out among the workers, and spares waits."""

import gc
import os
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from pipelines.garbage_collection import collect_rarely

# Each worker builds its own session fixtures, so all the files that use one of these go to the same worker.
COSTLY_FIXTURES = ("built", "demo_sites")
# These start first, so that the workers end together on short files.
LONG_GROUPS = ("test_up.py", "built", "demo_sites", "test_workers.py", "test_site_life.py", "test_released_project.py")
MEMORY_DISK = Path("/dev/shm")
NEEDED_BYTES = 4 * 2**30

collect_rarely()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on cores that the other workers need
if os.access(MEMORY_DISK, os.W_OK) and shutil.disk_usage(MEMORY_DISK).free > NEEDED_BYTES:
    os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY_DISK))  # each new database waits for a real disk


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    """Keep each file on one worker under `--dist loadgroup`, and put the long groups first."""
    fixtures = defaultdict(set)
    for item in items:
        fixtures[item.path].update(item.fixturenames)

    def group_of(item):
        return next((name for name in COSTLY_FIXTURES if name in fixtures[item.path]), item.path.name)

    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    ranks = {group: rank for rank, group in enumerate(LONG_GROUPS)}
    items.sort(key=lambda item: ranks.get(group_of(item), len(ranks)))


def pytest_collection_finish():
    gc.freeze()  # the imported modules stay to the end, so no collection need look at them again


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests often wait for a server, a browser or Dagster's daemon."""
    return (os.cpu_count() or 1) + 1
