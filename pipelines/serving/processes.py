"""Child processes that are restarted when they die, and that never outlive us."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

STOP_GRACE_S = 5  # every store survives a kill, so a slow goodbye is not worth waiting for
MAX_LOG_BYTES = 5_000_000


class Service:
    """A console script in a process group of its own, with its output in a log file."""

    def __init__(self, name: str, arguments: Sequence[object], folder: Path, environment: Mapping[str, str]) -> None:
        self.name = name
        self.log = folder / "logs" / f"{name}.log"
        self._command = [sys.executable, "-m", "pipelines.serving.exit_with_parent", *map(str, arguments)]
        self._folder = folder
        self._environment = {**os.environ, **environment}
        self._process = self._start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def restart(self) -> None:
        self.kill()
        self._process = self._start()

    def trim_log(self) -> None:
        """Keep the newer half of a log that has grown too long."""
        if self.log.exists() and self.log.stat().st_size > MAX_LOG_BYTES:
            self.log.write_bytes(self.log.read_bytes()[-MAX_LOG_BYTES // 2 :])

    def _start(self) -> subprocess.Popen[bytes]:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            return subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                cwd=self._folder,  # never the project's folder, where a user's `assets.py` would shadow ours
                env=self._environment,
                start_new_session=True,
            )

    def send(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self._process.communicate()


def stop_all(services: Sequence[Service]) -> None:
    for service in services:
        service.send(signal.SIGTERM)
    deadline = time.monotonic() + STOP_GRACE_S
    while any(service.is_running for service in services) and time.monotonic() < deadline:
        time.sleep(0.1)
    for service in services:
        service.kill()
