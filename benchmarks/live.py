"""A real `gleanery up` to measure: started, killed and stopped as a user would, with its CPU and memory sampled."""

import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

SAMPLE_S = 0.25  # a process's last CPU after its last sample is missed


class Up:
    def __init__(self, root: Path) -> None:
        self.peak_mb = 0.0
        self._root = root
        self._cpu_s: dict[psutil.Process, float] = {}
        self._is_done = threading.Event()
        self._process = self._start()
        threading.Thread(target=self._sample, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_done.set()
        self._process.terminate()
        self._process.wait()

    @property
    def cpu_s(self) -> float:
        """Of every process so far."""
        return sum(list(self._cpu_s.values()))

    def kill_and_restart(self) -> None:
        self._process.kill()
        self._process.wait()
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        ports = ["--port", _free_port(), "--portal-port", _free_port()]
        command = [sys.executable, "-m", "pipelines.cli", "up", "--project", str(self._root), *ports]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL)

    def _sample(self) -> None:
        while not self._is_done.wait(SAMPLE_S):
            resident = 0
            with suppress(psutil.Error):
                parent = psutil.Process(self._process.pid)
                for process in [parent, *parent.children(recursive=True)]:
                    with suppress(psutil.Error):
                        self._cpu_s[process] = sum(process.cpu_times()[:2])
                        resident += process.memory_info().rss
            self.peak_mb = max(self.peak_mb, resident / 1e6)


def wait_until(holds: Callable[[], object], patience_s: float, every_s: float = 1.0) -> bool:
    deadline = time.monotonic() + patience_s
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(every_s)
    return True


def _free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])
