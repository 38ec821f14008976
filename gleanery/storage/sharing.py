"""Whether a project is shared by several machines. Its `cluster.yaml` says so."""

from pathlib import Path

FORMATS_TABLE = "create table if not exists formats (name text primary key, version bigint not null)"

_NAMES = ("cluster.yaml", "cluster.yml")
_found: dict[Path, Path] = {}  # kept, so that a process never falls back while an editor replaces the file


def cluster_file(data_folder: Path) -> Path | None:
    """The settings of the cluster that shares this `data` folder, or None on a single machine."""
    if data_folder.name == "data" and data_folder not in _found:
        for name in _NAMES:
            if (path := data_folder.with_name(name)).exists():
                _found[data_folder] = path
    return _found.get(data_folder)


def is_shared(path: Path) -> bool:
    """Whether processes on other machines may open this file."""
    return any(cluster_file(folder) for folder in path.parents)
