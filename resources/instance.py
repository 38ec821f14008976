"""A project's Dagster instance, which keeps its runs in `data/dagster/`, or in a cluster's database."""

import logging
import os
import re
from contextlib import suppress
from pathlib import Path

import dagster as dg
import yaml
from filelock import FileLock

from gleanery.errors import InputError
from gleanery.storage.files import write_text
from gleanery.storage.hashing import hex_hash
from gleanery.storage.sharing import cluster_file
from gleanery.storage.sqlite_file import set_aside_if_damaged

log = logging.getLogger(__name__)

LANE_TAG = "gleanery/lane"
_SETTINGS = "dagster.yaml"
# Dagster takes its folder's path for a glob and for a URL. With these it would miss its settings, or its databases.
_MISREAD = re.compile(r"[\[*?%]")


def dagster_home(root: Path) -> Path:
    return root / "data" / ("cluster" if cluster_file(root / "data") else "dagster")


def open_instance(root: Path) -> dg.DagsterInstance:
    """Open the instance, and point this process and its children at it."""
    home, defaults = dagster_home(root), Path(__file__).parent
    if settings := cluster_file(root / "data"):
        from resources.cluster.joining import join

        join(root / "data", settings)
        defaults /= "cluster"
    home.mkdir(parents=True, exist_ok=True)
    home = _plain_link(home) if _MISREAD.search(str(home)) else home
    os.environ["DAGSTER_HOME"] = str(home)
    with FileLock(home / "setup.lock"):  # two processes that create the databases at once break each other
        _set_aside_damaged_settings(home / _SETTINGS)
        if not (home / _SETTINGS).exists():
            write_text(home / _SETTINGS, (defaults / _SETTINGS).read_text(encoding="utf-8"))
        for path in home.glob("**/*.db"):
            set_aside_if_damaged(path, "Only the history of runs is lost.", is_thorough=False)
        try:
            return dg.DagsterInstance.from_config(str(home))
        except (yaml.YAMLError, dg.DagsterInvalidConfigError) as error:
            cause = " ".join(str(error).partition(" Expected: ")[0].split())
            raise InputError(home / _SETTINGS, f"{cause:.400} Correct it, or delete it to get the defaults.") from None


def _set_aside_damaged_settings(path: Path) -> None:
    """A file that holds no settings at all is damaged. One with a mistake in it is its user's, and stays."""
    try:
        is_sound = isinstance(yaml.safe_load(path.read_bytes()), dict)
    except (FileNotFoundError, yaml.MarkedYAMLError):
        return
    except yaml.YAMLError:  # not text
        is_sound = False
    if not is_sound:
        path.replace(path.with_name(f"{path.name}.damaged"))
        log.warning("%s was damaged. It is kept as %s.damaged, and made again with the defaults.", path, path.name)


def _plain_link(home: Path) -> Path:
    link = Path.home() / ".cache" / "gleanery" / hex_hash(os.fsencode(home))
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(home, target_is_directory=True)
    return link


def unfinished_runs(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    status = dg.DagsterRunStatus
    statuses = [status.QUEUED, status.NOT_STARTED, status.STARTING, status.STARTED, status.CANCELING]
    return list(instance.get_runs(dg.RunsFilter(statuses=statuses)))
