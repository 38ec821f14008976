"""A partition's observations on disk: Parquet files that are only added to, and the manifest that promotes them.

Each row is one revision of one record, and names the revision that it supersedes. A row is valid from its `valid_from`
to that of its successor, so a successor with the same `valid_from` corrects it, and a later one adds to its history.
"""

import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from gleanery.observations.manifest import MANIFEST, DamagedLog, Manifest, read_manifest, save_manifest
from gleanery.observations.overlap import share_a_page
from gleanery.observations.parquet import PARQUET_OPTIONS
from gleanery.observations.sql import literal, read_parquet
from gleanery.project.decisions import Decision
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.storage.checksums import checksum_path, save_checksum

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A reader works from the manifest that it loaded, so a file outlives its place in the manifest by more than any read.
RETIRED_FILE_S = 3600
# Until a site has been crawled whole, more arrivals than a few pages of a list are the rest of its first crawl,
# except those that `arrivals.py` proves new.
MAX_EARLY_ARRIVALS = 50

COLUMNS = {
    "id": "varchar",
    "entity": "varchar",
    "parent_id": "varchar",
    "facts": "varchar",
    "origins": "varchar",
    "pages": "varchar",
    "rejected": "varchar",
    "unmapped": "varchar",
    "city": "varchar",
    "site": "varchar",
    "revision": "integer",
    "supersedes": "integer",
    "first_seen_at": "timestamptz",
    "valid_from": "timestamptz",
    "is_gone": "boolean",
    "is_correction": "boolean",
    "crawl": "integer",
    "is_whole_crawl": "boolean",
    "extractor_version": "varchar",
    "is_proven_new": "boolean",
}
UNSEEN_COLUMNS = {"id": "varchar", "last_seen_at": "timestamptz"}


@dataclass(frozen=True)
class ObservationLog:
    folder: Path
    manifest: Manifest
    corrections: tuple[Decision, ...] = ()
    """People's corrections of its values, which `read_logs` adds."""

    @property
    def key(self) -> str:
        return f"{self.manifest.city}/{self.manifest.site}"

    @property
    def version(self) -> str:
        return f"{self.manifest.epoch}.{self.manifest.revision}"

    @property
    def partition_folder(self) -> Path:
        return self.folder.parent.parent

    @property
    def paths(self) -> list[Path]:
        return [self.folder / name for name in self.manifest.files]

    @property
    def unseen_paths(self) -> list[Path]:
        return [self.folder / self.manifest.unseen] if self.manifest.unseen else []

    @property
    def saved_at(self) -> float:
        """When the manifest was last written; 0 if it is lost."""
        return path.stat().st_mtime if (path := self.folder / MANIFEST).exists() else 0

    def new_name(self, kind: str) -> str:
        return f"{kind}-{self.manifest.revision:06}-{uuid.uuid4().hex[:8]}.parquet"

    def save(self, retired: Iterable[Path] = ()) -> None:
        for path in retired:
            path.touch()
        for path in (*self.paths, *self.unseen_paths):
            if not checksum_path(path).exists():
                save_checksum(path)
        save_manifest(self.folder, self.manifest)
        self.sweep()

    def sweep(self) -> None:
        """Delete the files that left the manifest some time ago."""
        kept = {*self.paths, *self.unseen_paths}
        for path in self.folder.glob("*.parquet"):
            if path not in kept and time.time() - path.stat().st_mtime > RETIRED_FILE_S:
                path.unlink()
                checksum_path(path).unlink(missing_ok=True)

    def compact(self, connection: "DuckDBPyConnection") -> None:
        """Put every row into one file."""
        name, retired = self.new_name("records"), self.paths
        target = literal(self.folder / name)
        connection.execute(f"copy (from {read_parquet(retired, COLUMNS)}) to {target} ({PARQUET_OPTIONS})")
        self.manifest.files = {name: self.manifest.revision}
        self.save(retired)


@contextmanager
def writing(folder: Path, blank: Manifest) -> Iterator[ObservationLog]:
    """Open the log in a folder under its write lock."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        yield ObservationLog(folder, read_manifest(folder) or blank)


def log_folder(partition: Partition) -> Path:
    return partition.folder / "observations" / partition.site.domain


def promoted_at(partition: Partition) -> datetime | None:
    """When the last crawl ended whose data was promoted. A damaged log is left to its own steps."""
    try:
        manifest = read_manifest(log_folder(partition))
    except DamagedLog:
        return None
    return datetime.fromisoformat(manifest.seen_at) if manifest and manifest.seen_at else None


def promoted_logs(project: Project, domain: str | None = None) -> list[ObservationLog]:
    """The log of every partition, removed and paused sites included. A damaged one is left to its own steps."""
    return read_logs(project, domain)[0]


def read_logs(project: Project, domain: str | None = None) -> tuple[list[ObservationLog], list[DamagedLog]]:
    """The readable logs, each with its site's current settings, and the damaged ones.

    So that nothing is published twice, a log is left out if its folder was moved or copied by hand, or if no site file
    owns it and an owned one was read from the same pages.
    """
    logs, damaged = [], []
    for folder in sorted(project.data.glob(f"sites/*/*/observations/{domain or '*'}/")):
        site = project.sites.get(folder.parts[-3])
        if site and site.domain != folder.name:
            continue
        try:
            if (manifest := read_manifest(folder)) and (manifest.city, manifest.site) == folder.parts[-4:-2]:
                if site:
                    manifest.priority, manifest.timezone = site.priority, site.timezone
                logs.append(
                    ObservationLog(folder, manifest, corrections_of(project, f"{manifest.city}/{manifest.site}"))
                )
        except DamagedLog as damage:
            damaged.append(damage)
    return [log for log in logs if log.key in project.partitions or not _is_superseded(project, log, logs)], damaged


def corrections_of(project: Project, key: str) -> tuple[Decision, ...]:
    accepted = (one for one in project.decisions if one.kind == "correction" and one.verdict == "accept")
    return tuple(one for one in accepted if one.subject["partition"] == key)


def _is_superseded(project: Project, log: ObservationLog, logs: Sequence[ObservationLog]) -> bool:
    """Whether an owned log, or a later unowned one, was read from the same pages as this unowned one."""
    rivals = (
        other
        for other in logs
        if other.manifest.domain == log.manifest.domain
        and (other.key in project.partitions or (other.manifest.seen_at or "") > (log.manifest.seen_at or ""))
    )
    return share_a_page(tuple(log.paths), tuple(path for other in rivals for path in other.paths))


def latest_rows(paths: Sequence[Path]) -> str:
    """A subquery of each record's last revision, gone ones included."""
    rows = read_parquet(paths, COLUMNS)
    successors = f"(select id, supersedes from {rows} where supersedes is not null)"
    is_superseded = "successor.id = row.id and successor.supersedes = row.revision"
    return f"(select row.* from {rows} as row anti join {successors} as successor on {is_superseded})"
