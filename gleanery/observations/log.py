"""A partition's observations on disk: Parquet files that are only added to, and the manifest that promotes them.

Each row is one revision of one record, and names the revision that it supersedes. A row is valid from its `valid_from`
to that of its successor, so a successor with the same `valid_from` corrects it, and a later one adds to its history.
"""

import os
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from filelock import FileLock

from gleanery.errors import GleaneryError
from gleanery.observations.parquet import PARQUET_OPTIONS
from gleanery.observations.sql import literal, read_parquet
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.storage.files import read_stored, write_stored

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FORMAT = 1
MANIFEST = "manifest.json"
# A reader works from the manifest that it loaded, so a file outlives its place in the manifest by more than any read.
RETIRED_FILE_S = 3600

PARQUET_END = b"PAR1"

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
}
UNSEEN_COLUMNS = {"id": "varchar", "last_seen_at": "timestamptz"}


class DamagedLog(GleaneryError):
    """A file of one partition's observations is lost or cannot be read."""

    def __init__(self, path: Path) -> None:
        cure = f"Restore it, or delete {path.parent} and run `gleanery run --offline`, which loses this site's history."
        super().__init__(f"{path} is {'damaged' if path.exists() else 'missing'}. {cure}")
        self.city, self.site, _, self.domain = path.parts[-5:-1]


@dataclass
class Manifest:
    """A log's promoted files, and enough about the partition to outlive its site file. Times are ISO 8601."""

    city: str
    site: str
    domain: str
    priority: int = 0
    timezone: str = "UTC"
    epoch: str = field(default_factory=lambda: uuid.uuid4().hex[:8])
    """Tells this log from one that was deleted, whose revisions had the same numbers."""
    revision: int = 0
    files: dict[str, int] = field(default_factory=dict)
    """Each file with the highest revision in it."""
    unseen: str | None = None
    """The file of current records that the promoted crawl did not show. All others were last seen at `seen_at`."""
    first_seen_at: str | None = None
    seen_at: str | None = None
    crawl: int = 0
    crawl_version: str = ""
    is_whole_crawl: bool = False
    extractor_version: str = ""
    domain_version: str = ""
    outcome: dict[str, Any] = field(default_factory=dict)
    attempt: dict[str, Any] = field(default_factory=dict)
    """The latest crawl and its checks, whether or not it was promoted."""


@dataclass(frozen=True)
class ObservationLog:
    folder: Path
    manifest: Manifest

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

    def new_name(self, kind: str) -> str:
        return f"{kind}-{self.manifest.revision:06}-{uuid.uuid4().hex[:8]}.parquet"

    def save(self, retired: Iterable[Path] = ()) -> None:
        for path in retired:
            path.touch()
        write_stored(self.folder / MANIFEST, asdict(self.manifest), FORMAT)
        self.sweep()

    def sweep(self) -> None:
        """Delete the files that left the manifest some time ago."""
        kept = {*self.paths, *self.unseen_paths}
        for path in self.folder.glob("*.parquet"):
            if path not in kept and time.time() - path.stat().st_mtime > RETIRED_FILE_S:
                path.unlink()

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
        yield ObservationLog(folder, _read_manifest(folder / MANIFEST) or blank)


def log_folder(partition: Partition) -> Path:
    return partition.folder / "observations" / partition.site.domain


def promoted_at(partition: Partition) -> datetime | None:
    """When the last crawl ended whose data was promoted. A damaged log is left to its own steps."""
    try:
        manifest = _read_manifest(log_folder(partition) / MANIFEST)
    except DamagedLog:
        return None
    return datetime.fromisoformat(manifest.seen_at) if manifest and manifest.seen_at else None


def promoted_logs(project: Project, domain: str | None = None) -> list[ObservationLog]:
    """The log of every partition, removed and paused sites included. A damaged one is left to its own steps."""
    return read_logs(project, domain)[0]


def read_logs(project: Project, domain: str | None = None) -> tuple[list[ObservationLog], list[DamagedLog]]:
    """The readable logs, each with its site's current settings, and the damaged ones."""
    logs, damaged = [], []
    for path in sorted(project.data.glob(f"sites/*/*/observations/{domain or '*'}/{MANIFEST}")):
        site = project.sites.get(path.parts[-4])
        if site and site.domain != path.parent.name:
            continue
        try:
            if manifest := _read_manifest(path):
                if site:
                    manifest.priority, manifest.timezone = site.priority, site.timezone
                logs.append(ObservationLog(path.parent, manifest))
        except DamagedLog as damage:
            damaged.append(damage)
    return logs, damaged


def _read_manifest(path: Path) -> Manifest | None:
    if not path.exists():
        return None
    try:
        manifest = Manifest(**read_stored(path, FORMAT))
    except (orjson.JSONDecodeError, KeyError, TypeError):
        raise DamagedLog(path) from None
    for name in filter(None, (*manifest.files, manifest.unseen)):
        if not _is_whole_parquet(path.parent / name):
            raise DamagedLog(path.parent / name)
    return manifest


def _is_whole_parquet(path: Path) -> bool:
    """A cheap check of the file's last bytes, which a truncated or overwritten file has lost."""
    try:
        with path.open("rb", buffering=0) as file:
            file.seek(-len(PARQUET_END), os.SEEK_END)
            return file.read() == PARQUET_END
    except OSError:
        return False


def latest_rows(paths: Sequence[Path]) -> str:
    """A subquery of each record's last revision, gone ones included."""
    rows = read_parquet(paths, COLUMNS)
    successors = f"(select id, supersedes from {rows} where supersedes is not null)"
    is_superseded = "successor.id = row.id and successor.supersedes = row.revision"
    return f"(select row.* from {rows} as row anti join {successors} as successor on {is_superseded})"
