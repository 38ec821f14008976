"""Backing a project up into one zip file while it runs, and restoring all of it or some of its sites."""

import shutil
import sqlite3
import tempfile
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from filelock import FileLock

from gleanery.crawl.store import FILE_NAME as SNAPSHOTS_FILE
from gleanery.errors import DamagedFile, GleaneryError, InputError, refuse_newer_format
from gleanery.observations.log import ObservationLog
from gleanery.observations.manifest import FORMAT as MANIFEST_FORMAT
from gleanery.observations.manifest import MANIFEST, read_manifest, save_manifest
from gleanery.project.folder import Project
from gleanery.project.yaml_file import suggest
from gleanery.state.leases import lease
from gleanery.storage.checksums import recheck
from gleanery.storage.derived import read_derived
from gleanery.storage.files import replacing
from gleanery.storage.sqlite_file import BUSY_TIMEOUT_S, explained, is_damaged_file

FORMAT = 1
MARK = b"Gleanery backup, format "

PROJECT_FOLDERS = ("sites", "domains", "categories", "decisions", "gold", "models", "reports")
PROJECT_SUFFIXES = (".yaml", ".yml", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".jsonl")
# Under `data/`: what `run --offline` makes again, and what belongs to running processes. Anything else is saved.
LEFT_OUT = (
    *("warehouse*", "search", "proposals", "accuracy.json", "*.parquet", "*.jsonl"),
    *("dagster", "cluster", "leases", "serving.json", "replaced", ".*", "*.lock", "*.damaged*"),
    *("*-wal", "*-shm", "*-journal"),
)
_DAMAGE_STOPS = "No backup was written. `gleanery run --offline` makes the file again, or says what to do."


def back_up(project: Project, target: Path) -> int:
    """Write the backup, and return its number of files. On any damage or failure, an older `target` stays as it was.

    Nothing is paused. Each store is copied as of one moment, and before the stores that it was made from, so the copy
    is a state that a kill could have left: stories, then a site's observations, then its snapshots.
    """
    if project.data in target.resolve().parents:
        raise InputError(target, "is inside the project's `data` folder. Keep a backup somewhere else.")
    if target.exists() and not _is_backup(target):
        raise InputError(target, "exists, and is not a Gleanery backup. Choose another name.")
    try:
        with replacing(target) as scratch:
            scratch.touch(0o600)  # site files may hold passwords
            with zipfile.ZipFile(
                scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                archive.comment = MARK + str(FORMAT).encode()
                _add_project(archive, project, target.parent)
                return len(archive.namelist())
    except OSError as error:
        raise GleaneryError(f"The backup {target} could not be written: {error}") from None


def _add_project(archive: zipfile.ZipFile, project: Project, scratch_folder: Path) -> None:
    def add(path: Path) -> None:
        name = path.relative_to(project.root).as_posix()
        if path.suffix == ".sqlite":
            with _sqlite_copy(path, scratch_folder) as copy:
                archive.write(copy, name)
        else:
            archive.write(path, name)

    own = [path for path in project.root.iterdir() if path.suffix.lower() in PROJECT_SUFFIXES]
    own += [path for name in PROJECT_FOLDERS for path in (project.root / name).rglob("*")]
    for path in [*filter(Path.is_file, sorted(own)), *_stored_files(project.data, "sites")]:
        add(path)
    for partition in sorted(project.data.glob("sites/*/*/")):
        for folder in sorted(partition.glob("observations/*/")):
            recheck(folder)
            with FileLock(folder / "lock"):
                if manifest := read_manifest(folder):
                    if read_derived(folder / MANIFEST, MANIFEST_FORMAT) is None:
                        save_manifest(folder, manifest)
                    log = ObservationLog(folder, manifest)
                    for path in (folder / MANIFEST, *log.paths, *log.unseen_paths):
                        add(path)
        for path in sorted(_stored_files(partition, "observations"), key=lambda path: path.name == SNAPSHOTS_FILE):
            add(path)


def _stored_files(folder: Path, but: str = "") -> Iterator[Path]:
    for path in sorted(folder.glob("*")):
        if path.name != but and not any(fnmatch(path.name, pattern) for pattern in LEFT_OUT):
            yield from _stored_files(path) if path.is_dir() else [path]


@contextmanager
def _sqlite_copy(path: Path, scratch_folder: Path) -> Iterator[Path]:
    """The file as of its last commit, whoever is writing to it."""
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=scratch_folder) as folder:
        copy = Path(folder) / path.name
        with (
            explained(path, _DAMAGE_STOPS),
            closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
        if is_damaged_file(copy):
            raise DamagedFile(path, "its integrity check fails", _DAMAGE_STOPS)
        yield copy


def restore_project(source: Path, root: Path) -> list[Path]:
    """Restore everything into a folder without data. Returns the project's files that differ there, and were kept."""
    data = root / "data"
    if any(data.glob("sites/*/*/*")):
        raise InputError(
            data,
            "already holds sites' data. Restore into a new folder with --project, or move `data` away, "
            "or replace single sites with --site or --city.",
        )
    kept = []
    with _opened(source) as archive, _unpacked(archive, archive.namelist(), root) as unpacked:
        for name in archive.namelist():
            if name.startswith("data/"):
                continue
            if not (root / name).exists():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (unpacked / name).rename(root / name)
            elif (root / name).read_bytes() != (unpacked / name).read_bytes():
                kept.append(root / name)
        if (unpacked / "data").exists():
            if data.exists():  # `status` alone makes one
                data.rename(unpacked / "data" / "replaced")
            (unpacked / "data").rename(data)
    return kept


def restore_sites(source: Path, project: Project, cities: Sequence[str], sites: Sequence[str]) -> list[str]:
    """Replace the data of the chosen partitions, and return their keys. What they had moves to `data/replaced/`."""
    with _opened(source) as archive:
        places = {name: tuple(name.split("/")[2:4]) for name in archive.namelist() if name.startswith("data/sites/")}
        for kind, position, asked in (("city", 0, cities), ("site", 1, sites)):
            known = sorted({place[position] for place in places.values()})
            if unknown := [name for name in asked if name not in known]:
                raise InputError(source, f"holds no {kind} `{unknown[0]}`. {suggest(unknown[0], known)}")
        chosen = {
            name: f"{city}/{site}"
            for name, (city, site) in places.items()
            if (not cities or city in cities) and (not sites or site in sites)
        }
        if not chosen:
            raise InputError(source, "holds none of these sites in these cities.")
        with _unpacked(archive, list(chosen), project.data) as unpacked:
            keys = sorted(set(chosen.values()))
            for key in keys:
                _replace_partition(project, key, unpacked / "data" / "sites" / key)
    return keys


def _replace_partition(project: Project, key: str, restored: Path) -> None:
    for folder in restored.glob("observations/*/"):
        if manifest := read_manifest(folder):
            manifest.epoch = uuid.uuid4().hex[:8]  # its revision numbers will be used again, for other changes
            save_manifest(folder, manifest)
    target = project.data / "sites" / key
    with lease(project.data, key):
        if target.exists():
            (old := project.data / "replaced" / f"{key}-{uuid.uuid4().hex[:8]}").parent.mkdir(
                parents=True, exist_ok=True
            )
            target.rename(old)
        target.parent.mkdir(parents=True, exist_ok=True)
        restored.rename(target)


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment.startswith(MARK) and archive.comment.removeprefix(MARK).isdigit()
    except (zipfile.BadZipFile, OSError):
        return False


@contextmanager
def _opened(source: Path) -> Iterator[zipfile.ZipFile]:
    if not _is_backup(source):
        raise InputError(source, "is not a whole backup made by `gleanery backup`.")
    with zipfile.ZipFile(source) as archive:
        refuse_newer_format(source, int(archive.comment.removeprefix(MARK)), FORMAT)
        for name in archive.namelist():
            if (
                (path := PurePosixPath(name)).is_absolute()
                or ".." in path.parts
                or "\\" in name
                or ":" in path.parts[0]
            ):
                raise InputError(source, f"holds `{name}`, which lies outside a project. Nothing was restored.")
        yield archive


@contextmanager
def _unpacked(archive: zipfile.ZipFile, names: Sequence[str], beside: Path) -> Iterator[Path]:
    """A scratch folder with these files, each checked against its checksum before anything is put in place."""
    scratch = beside / f".restoring-{uuid.uuid4().hex[:8]}"
    try:
        try:
            archive.extractall(scratch, names)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(str(archive.filename), f"is damaged ({error}). Nothing was restored.") from None
        for name in names:
            (scratch / name).chmod((archive.getinfo(name).external_attr >> 16) & 0o777 | 0o600)
        yield scratch
    except OSError as error:
        raise GleaneryError(f"The backup could not be restored into {beside}: {error}") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
