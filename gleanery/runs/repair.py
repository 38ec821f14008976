"""Finding damaged files under `data/`, so that the steps make them again or name them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gleanery.errors import DamagedFile
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.storage.checksums import recheck
from gleanery.storage.sqlite_file import set_aside_if_damaged
from gleanery.stories.store import LOSS as STORIES_LOSS

# The SQLite files that a step fills again from the observations and snapshots, and what a person will notice.
REMADE = {"articles.sqlite": "Articles keep their ids.", "stories.sqlite": STORIES_LOSS}


def run_repairing(run: Callable[[], Outcome], folder: Path) -> Outcome:
    """Run a step, and once more if it failed on damage that can be repaired or confined. It reads under `folder`."""
    try:
        return run()
    except DamagedFile as damage:
        if damage.path.name not in REMADE or not set_aside_if_damaged(damage.path, REMADE[damage.path.name]):
            raise
    except Exception as error:
        is_from_duckdb = any("duckdb" in type(each).__module__ for each in (error, error.__cause__))
        if not is_from_duckdb or not recheck(folder):
            raise
    return run()


def recheck_files(project: Project, partitions: Sequence[Partition]) -> None:
    """Compare these partitions' files and the project's own with their checksums, reading every byte."""
    for partition in partitions:
        recheck(partition.folder)
    for pattern in ("*", "*/*.parquet", "*/*/*.parquet") if partitions else ():
        recheck(project.data, pattern)
