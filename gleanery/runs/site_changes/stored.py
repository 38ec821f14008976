"""The partitions under `data/sites`, and those of them that the site files do not account for."""

import shlex
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from gleanery.messages import Message
from gleanery.observations.log import promoted_logs
from gleanery.observations.manifest import FORMAT, MANIFEST
from gleanery.project.folder import Project
from gleanery.project.live import live_project
from gleanery.project.partition import Partition
from gleanery.runs.site_changes.change import unfinished_change
from gleanery.storage.derived import read_derived

UNFINISHED = Message("runs.change_cut_short")


@dataclass(frozen=True)
class StoredPartition:
    folder: Path
    key: str
    """The `city/site` that its observations name, which is its folder's unless somebody has moved that."""
    domain: str = ""
    records: int = 0
    first_seen_at: str = ""
    seen_at: str = ""

    @property
    def size(self) -> str:
        return "1 record" if self.records == 1 else f"{self.records:,} records"

    @property
    def place(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"


def stored_partition(folder: Path) -> StoredPartition:
    manifests = filter(None, (read_derived(path, FORMAT) for path in folder.glob(f"observations/*/{MANIFEST}")))
    if not (last := max(manifests, key=lambda manifest: manifest.get("seen_at") or "", default=None)):
        return StoredPartition(folder, f"{folder.parent.name}/{folder.name}")
    records = last.get("outcome", {}).get("figures", {}).get("records", 0)
    times = (last.get(name) or "" for name in ("first_seen_at", "seen_at"))
    return StoredPartition(folder, f"{last['city']}/{last['site']}", last["domain"], records, *times)


def stored_partitions(project: Project, but: Container[str] = ()) -> list[StoredPartition]:
    folders = (one for one in sorted(project.data.glob("sites/*/*/")) if f"{one.parent.name}/{one.name}" not in but)
    return [stored_partition(folder) for folder in folders if any(folder.iterdir())]


@dataclass(frozen=True)
class UnownedData:
    """A partition that no site file owns, with the two commands that settle it."""

    stored: StoredPartition
    is_published: bool
    rename_command: str
    remove_command: str

    def __str__(self) -> str:
        state = "still published" if self.is_published else "not published"
        return (
            f"No site file owns the data of {self.stored.place} ({self.stored.size}, {state}). If it was renamed, "
            f"`{self.rename_command}` brings its history along. Otherwise `{self.remove_command}` removes it."
        )


def unowned_data(project: Project) -> list[UnownedData]:
    unowned = stored_partitions(project, but=project.partitions)
    published = {log.partition_folder for log in promoted_logs(project)} if unowned else set()
    found = []
    for stored in unowned:
        city, site = stored.place.split("/")
        rename = _rename_command(stored.key, _likely_successor(project, stored))
        remove = shlex.join(["gleanery", "site", "remove", site, *(["--city", city] if site in project.sites else [])])
        found.append(UnownedData(stored, stored.folder in published, rename, remove))
    return found


def unowned_notes(project: Project) -> list[str]:
    return [UNFINISHED] if unfinished_change(project.root) else list(map(str, unowned_data(project)))


def reason_to_wait(project: Project, partition: Partition | None) -> str:
    """Why no step may work on this partition, or on the whole project, now. The caller holds the lease."""
    if (change := unfinished_change(project.root)) and (partition is None or partition.key in change.keys):
        return UNFINISHED
    if partition is None:
        return ""
    if not partition.folder.exists():
        is_defined = partition.key in live_project(project.root).project.partitions
        return "" if is_defined else Message("runs.renamed_since", site=partition.key)
    if (stored := stored_partition(partition.folder).key) == partition.key:
        return ""
    if (project.data / "sites" / stored).exists():
        return Message("runs.copy", folder=partition.folder, site=stored)
    command = _rename_command(stored, partition.key)
    return Message("runs.half_renamed", folder=partition.folder, site=stored, command=command)


def _likely_successor(project: Project, stored: StoredPartition) -> str:
    """The only partition of the same site or city that began after this one ended, or else a key with NEW in it."""
    city, site = stored.key.split("/")
    is_city_renamed = site in project.sites
    found = [
        key
        for key, other in project.partitions.items()
        if other.site.domain == stored.domain
        and (other.site.name == site if is_city_renamed else other.city == city)
        and (stored_partition(other.folder).first_seen_at or stored.seen_at) >= stored.seen_at
    ]
    found = [key for key in found if project.partitions[key].folder.exists()] or found
    return found[0] if len(found) == 1 else f"NEW/{site}" if is_city_renamed else f"{city}/NEW"


def _rename_command(old: str, new: str) -> str:
    (city, site), (new_city, new_site) = old.split("/"), new.split("/")
    commands = [[site, new_site]] if site != new_site else []
    commands += [[new_site, new_city, "--city", city]] if city != new_city else []
    return " && ".join(shlex.join(["gleanery", "site", "rename", *arguments]) for arguments in commands)
