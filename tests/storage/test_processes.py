import subprocess
import sys

KILLED_RUN = """
import os
from gleanery.storage.processes import process_pool
pool = process_pool(1)
print(pool.submit(abs, -7).result(), flush=True)
os.kill(os.getpid(), 9)
"""


def test_workers_end_with_a_killed_run():
    """The output pipe closes only when the worker, which shares it, has ended too."""
    assert subprocess.run([sys.executable, "-c", KILLED_RUN], capture_output=True, timeout=60).stdout.strip() == b"7"
