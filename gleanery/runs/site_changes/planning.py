"""Working out a rename or a removal, and what it takes out of the project. Nothing is written here."""

from dataclasses import dataclass
from pathlib import Path

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.folder import Project
from gleanery.project.names import check_name, checked_argument
from gleanery.project.terms import plain_term
from gleanery.project.yaml_file import suggest
from gleanery.runs.site_changes.change import Move, SiteChange
from gleanery.runs.site_changes.project_files import edited_watches, moved_paths, removed_decisions
from gleanery.runs.site_changes.stored import StoredPartition, stored_partition, stored_partitions


@dataclass(frozen=True)
class Losses:
    """What a change takes out of the project."""

    data: list[StoredPartition]
    files: list[Path]
    """Relative to the project."""
    watches: list[str]


def plan_rename(project: Project, site: str | None, city: str | None, name: str) -> SiteChange:
    """Rename a site or, with `city`, that city of the site or of every site. The files may have the name already."""
    checked_argument("NEW", check_name, name)
    old_name = city or site or ""
    if name == old_name:
        raise InputError("NEW", Message("runs.same_name", name=name))
    moves = []
    for old, folder in _chosen(project, site, city).items():
        old_city, old_site = old.split("/")
        moves.append(Move(old, f"{name}/{old_site}" if city else f"{old_city}/{name}", folder))
    if city:
        _check_free_city(project, moves, name)
    elif site not in project.sites and name not in project.sites:
        raise InputError(
            "NEW", Message("runs.no_site_file", old=site, new=name, advice=suggest(name, list(project.sites)))
        )
    elif site in project.sites and name.casefold() in {other.casefold() for other in project.sites if other != site}:
        raise InputError("NEW", Message("runs.site_exists", name=name))
    for move in moves:
        stored, owner = stored_partition(project.data / "sites" / move.folder), project.partitions.get(move.new or "")
        if owner and stored.domain not in ("", owner.site.domain) and move.old not in project.partitions:
            raise InputError(
                "NEW",
                Message(
                    "runs.other_domain",
                    old=move.old,
                    held=plain_term(stored.domain),
                    new=move.new,
                    read=plain_term(owner.site.domain),
                ),
            )
    if not city:
        return SiteChange(moves, sites={old_name: name})
    return SiteChange(moves, cities={} if city in _cities_left(project, moves) else {city: name})


def plan_removal(project: Project, site: str | None, city: str | None) -> SiteChange:
    """Remove a site or, with `city`, that city of the site or of every site. A site goes with its last city."""
    moves = [Move(folder, None, folder) for folder in _chosen(project, site, city, by_folder=True)]
    gone = {move.old for move in moves}
    sites_left = {partition.site.name for key, partition in project.partitions.items() if key not in gone}
    sites = {key.split("/")[1] for key in gone} - sites_left
    cities = {key.split("/")[0] for key in gone} - _cities_left(project, moves)
    return SiteChange(moves, dict.fromkeys(sorted(sites)), dict.fromkeys(sorted(cities)))


def losses_of(project: Project, change: SiteChange) -> Losses:
    """All that a removal takes. A rename takes only data that was stored under the new name before."""
    sites = project.data / "sites"
    folders = [
        sites / (move.new or move.folder)
        for move in change.moves
        if move.new is None or (is_other_folder(sites / move.folder, sites / move.new))
    ]
    files = [old for old, new in moved_paths(project.root, change) if new is None]
    files += removed_decisions(project.root, change)
    return Losses(
        [stored_partition(folder) for folder in folders if folder.exists()],
        [path.relative_to(project.root) for path in files],
        edited_watches(project.root, change)[1],
    )


def is_other_folder(folder: Path, other: Path) -> bool:
    """Whether both exist, and are two. Windows and macOS take names that differ in case for one."""
    return folder.exists() and other.exists() and not folder.samefile(other)


def _chosen(project: Project, site: str | None, city: str | None, by_folder: bool = False) -> dict[str, str]:
    """The keys, of site files or of stored data, that the names select. Each comes with its data's folder."""
    known = {key: key for key in project.partitions}
    for stored in stored_partitions(project):
        is_copy = (project.data / "sites" / stored.key).exists()
        known[stored.place if by_folder or is_copy else stored.key] = stored.place
    for source, noun, position, name in (("site", "site", 1, site), ("--city", "city", 0, city)):
        names = sorted({key.split("/")[position] for key in known})
        if name is not None and name not in names:
            raise InputError(source, Message(f"runs.no_{noun}", name=name, advice=suggest(name, names)))
        known = {key: folder for key, folder in known.items() if name in (None, key.split("/")[position])}
    return known


def _check_free_city(project: Project, moves: list[Move], name: str) -> None:
    for move in moves:
        city, site = move.old.split("/")
        others = project.sites[site].start_urls.keys() - {city} if move.old in project.partitions else ()
        if name.casefold() in {other.casefold() for other in others}:
            raise InputError("NEW", Message("runs.city_exists", site=site, name=name))


def _cities_left(project: Project, moves: list[Move]) -> set[str]:
    gone = {move.old for move in moves}
    return {partition.city for key, partition in project.partitions.items() if key not in gone}
