"""A project whose files are edited while it runs. A broken edit leaves the last good settings in force."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from gleanery.errors import InputError
from gleanery.project.folder import Project, load_project
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored
from gleanery.storage.hashing import stream_hash

_SETTINGS_FOLDERS = ("sites", "domains", "decisions")


@dataclass(frozen=True)
class LiveProject:
    project: Project
    mistake: InputError | None = None
    """What is wrong with the files as they stand; `project` then holds the last good settings."""


def live_project(root: Path) -> LiveProject:
    """Load the project, at the cost of a folder listing while its files stay the same."""
    root = root.resolve()
    return _load(root, stamp(_settings_files(root)))


def stamp(paths: Iterable[Path]) -> str:
    """A hash that changes when one of the files is written, added or removed."""
    lines = []
    for path in sorted(paths):
        try:
            status = path.stat()
        except OSError:
            continue
        lines.append(f"{path.parent.name}/{path.name} {status.st_size} {status.st_mtime_ns}\n")
    return stream_hash(lines, 16)


def _settings_files(root: Path) -> list[Path]:
    return [path for folder in _SETTINGS_FOLDERS for path in (root / folder).glob("[!.]*.[yY]*[mM][lL]")]


@lru_cache(maxsize=4)
def _load(root: Path, files_stamp: str) -> LiveProject:
    kept = root / "data" / "last_good_settings.json"
    try:
        project = load_project(root)
    except InputError as mistake:
        return LiveProject(_restore(root, (read_derived(kept) or {}).get("files", {})), mistake)
    if (read_derived(kept) or {}).get("stamp") != files_stamp:
        paths = _settings_files(root)
        files = {path.relative_to(root).as_posix(): base64.b64encode(path.read_bytes()).decode() for path in paths}
        if stamp(paths) == files_stamp:  # or else they were edited since we checked them
            write_stored(kept, {"stamp": files_stamp, "files": files})
    return LiveProject(project)


def _restore(root: Path, files: dict[str, str]) -> Project:
    with TemporaryDirectory() as scratch:
        for name, content in files.items():
            path = Path(scratch, name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(base64.b64decode(content))
        return replace(load_project(Path(scratch)), root=root)
