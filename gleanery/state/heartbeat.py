"""Whether anything is starting crawls by itself. The polling sensor leaves a mark each time that it looks."""

import time
from pathlib import Path

MAX_SILENCE_S = 120  # the sensor looks every few seconds, but waits while Dagster's code server restarts

_MARK = Path("leases", "heartbeat")


def beat(data_folder: Path) -> None:
    (data_folder / _MARK).parent.mkdir(parents=True, exist_ok=True)
    (data_folder / _MARK).touch()


def stop_beating(data_folder: Path) -> None:
    (data_folder / _MARK).unlink(missing_ok=True)


def is_scheduler_running(data_folder: Path) -> bool:
    try:
        return abs(time.time() - (data_folder / _MARK).stat().st_mtime) < MAX_SILENCE_S
    except OSError:
        return False
