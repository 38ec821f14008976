"""Replacing the project's catalogue. The new one is read in full first, and the old one is kept to go back to."""

import shutil
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from filelock import FileLock

from gleanery.errors import InputError, os_cause
from gleanery.matching.catalog import SUFFIXES, catalog_paths, load_catalog, read_catalog
from gleanery.matching.items import MatchItem
from gleanery.messages import Message
from gleanery.project.folder import Project
from gleanery.project.live import stamp
from gleanery.storage.files import replacing

SAMPLE_ROWS = 5


@dataclass(frozen=True)
class CatalogSummary:
    ids: frozenset[str] = frozenset()
    sample: tuple[MatchItem, ...] = ()
    mistake: InputError | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Replacement:
    products: int
    added: int
    removed: int


def catalog_summary(root: Path) -> CatalogSummary:
    return _summary(root, stamp(catalog_paths(root)))


def replace_catalog(project: Project, file_name: str, content: bytes) -> Replacement:
    """Of `file_name`, only the ending is used. A mistake leaves the old catalogue as it was."""
    name = PureWindowsPath(file_name)
    if name.suffix.lower() not in SUFFIXES:
        raise InputError(name.name, Message("catalog_file.wrong_ending", endings=SUFFIXES))
    path = project.root / f"catalog{name.suffix.lower()}"
    ids = _checked_ids(path.name, name.name, content)
    project.data.mkdir(exist_ok=True)
    with FileLock(project.data / "catalog.lock"):
        old_ids, old_paths = catalog_summary(project.root).ids, catalog_paths(project.root)
        try:
            _keep(old_paths, _previous_folder(project))
            with replacing(path) as scratch:
                scratch.write_bytes(content)
            for old in old_paths:
                if not old.samefile(path):
                    old.unlink()
        except OSError as error:
            raise InputError(path, Message("catalog_file.not_written", cause=os_cause(error))) from None
    return Replacement(len(ids), len(ids - old_ids), len(old_ids - ids))


def previous_catalog(project: Project) -> Path | None:
    """The file that the last replacement put aside."""
    return next(iter(catalog_paths(_previous_folder(project))), None)


def _previous_folder(project: Project) -> Path:
    return project.data / "previous_catalog"


def _keep(paths: list[Path], folder: Path) -> None:
    if paths:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    for path in paths:
        shutil.copy2(path, folder)


def _checked_ids(name: str, shown_name: str, content: bytes) -> frozenset[str]:
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        try:
            items = read_catalog(path).items
        except InputError as error:
            raise InputError(Path(shown_name), error.cause, error.line) from None
    if not items:
        raise InputError(Path(shown_name), Message("catalog_file.empty"))
    return frozenset(item.id for item in items)


@lru_cache(maxsize=1)
def _summary(root: Path, files_stamp: str) -> CatalogSummary:
    try:
        catalog = load_catalog(root)
    except InputError as mistake:
        return CatalogSummary(mistake=mistake)
    ids = frozenset(item.id for item in catalog.items)
    return CatalogSummary(ids, tuple(catalog.items[:SAMPLE_ROWS]), notes=tuple(catalog.notes))
