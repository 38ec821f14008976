"""A project's Dagster instance, which keeps its runs in `data/dagster/`."""

import os
from pathlib import Path

import dagster as dg
from filelock import FileLock

from gleanery.files import write_text

LANE_TAG = "gleanery/lane"
_SETTINGS = Path(__file__).with_name("dagster.yaml")


def dagster_home(root: Path) -> Path:
    return root / "data" / "dagster"


def open_instance(root: Path) -> dg.DagsterInstance:
    """Open the instance, and point this process and its children at it."""
    home = dagster_home(root)
    home.mkdir(parents=True, exist_ok=True)
    os.environ["DAGSTER_HOME"] = str(home)
    with FileLock(home / "setup.lock"):  # two processes that create the databases at once break each other
        if not (home / _SETTINGS.name).exists():
            write_text(home / _SETTINGS.name, _SETTINGS.read_text(encoding="utf-8"))
        return dg.DagsterInstance.from_config(str(home))


def unfinished_runs(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    status = dg.DagsterRunStatus
    statuses = [status.QUEUED, status.NOT_STARTED, status.STARTING, status.STARTED, status.CANCELING]
    return list(instance.get_runs(dg.RunsFilter(statuses=statuses)))
