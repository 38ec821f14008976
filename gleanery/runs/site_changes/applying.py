"""Carrying out a rename or a removal. Each step is safe to repeat, so finishing a killed change is doing it again."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gleanery.alerts.bookmarks import Bookmarks
from gleanery.alerts.operations.ledger import TroubleLedger
from gleanery.observations.manifest import read_manifest
from gleanery.observations.renaming import rename_log
from gleanery.project.folder import Project, load_project
from gleanery.project.id_seeds import keep_seed, retire_name
from gleanery.project.proposals import save_proposals
from gleanery.project.watch_files import watches_path
from gleanery.runs.site_changes.change import Move, SiteChange, forget_change, save_change, unfinished_change
from gleanery.runs.site_changes.planning import is_other_folder
from gleanery.runs.site_changes.project_files import (
    edit_cities,
    edit_watches,
    edited_watches,
    moved_paths,
    removed_decisions,
    rename_decisions,
)
from gleanery.state.backlog import PROJECT, Backlog, Work
from gleanery.state.database import State, open_state
from gleanery.state.leases import lease
from gleanery.state.polls import Polls
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored

# The tables of the shared state that have a row for a partition, each with the column that holds its key.
_STATE_KEYS = {"backlog": "name", "polls": "name", "alert_bookmarks": "name", "alert_troubles": "scope"}
_PROPOSAL_SOURCES = ("growth", "drop", "block")


def apply_change(project: Project, change: SiteChange) -> None:
    """Make the change, and leave publishing it on the backlog. Raises `LeaseHeld` while one of its sites is crawled."""
    finish_change(project.root)
    with _leases(project.root, change):
        edited_watches(project.root, change)  # a broken watch file or a damaged log stops it before it begins
        for move in change.moves:
            for folder in (project.data / "sites" / move.folder).glob("observations/*/") if move.new else ():
                read_manifest(folder)
        save_change(project.root, change)
        _apply(project.root, change)


def finish_change(root: Path) -> bool:
    """Finish a change that was cut short, and say whether there was one."""
    if not (change := unfinished_change(root := root.resolve())):
        return False
    with _leases(root, change):
        if unfinished_change(root) == change:
            _apply(root, change)
    return True


@contextmanager
def _leases(root: Path, change: SiteChange) -> Iterator[None]:
    with ExitStack() as held:
        held.enter_context(lease(root / "data", "publishing", wait_s=-1))
        for key in change.keys:
            held.enter_context(lease(root / "data", key))
        yield


def _apply(root: Path, change: SiteChange) -> None:
    for move in change.moves:
        _move_data(root, change, move)
    _change_files(root, change)
    project = load_project(root)
    for move in change.moves:
        for source in _PROPOSAL_SOURCES:  # the steps ask again, under the new name
            save_proposals(project, f"{source}/{move.old}", [])
    (project.data / "products" / "matched.json").unlink(missing_ok=True)  # its questions name the shops
    with open_state(project.data) as state:
        _move_state(project, state, change)
    forget_change(root)


def _move_data(root: Path, change: SiteChange, move: Move) -> None:
    sites = root / "data" / "sites"
    if not (folder := sites / move.folder).exists():
        return
    if move.new is None:
        _move(root, change, folder, None)
        return
    keep_seed(folder, *move.old.split("/"))
    retire_name(sites / move.old, change.token)
    for log_folder in folder.glob("observations/*/"):
        rename_log(log_folder, *move.new.split("/"))
    for path in folder.glob("results/*.json"):
        if result := read_derived(path):
            write_stored(path, result | {"partition": move.new})
    if move.folder != move.new:
        _move(root, change, folder, sites / move.new)


def _change_files(root: Path, change: SiteChange) -> None:
    kept = change.kept_folder(root)
    if edited_watches(root, change)[1]:
        kept.mkdir(parents=True, exist_ok=True)
        shutil.copy(watches_path(root), kept)
    edit_watches(root, change)
    for path in removed_decisions(root, change):
        _move(root, change, path, None)
    rename_decisions(root, change)
    edit_cities(root, change)
    for old, new in moved_paths(root, change):
        _move(root, change, old, new)


def _move(root: Path, change: SiteChange, old: Path, new: Path | None) -> None:
    """Rename a file or a folder. What has no new place, or is in the way, goes to the change's kept folder."""
    if new is not None and is_other_folder(old, new):
        _move(root, change, new, None)
    target = new or change.kept_folder(root) / old.relative_to(root)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(old, target)  # `data` may be on another disk
    if old.parent.parent != root:
        with suppress(OSError):
            old.parent.rmdir()  # a city's folder, if this was its last site


def _move_state(project: Project, state: State, change: SiteChange) -> None:
    backlog = Backlog(state)
    Polls(state), Bookmarks(state, ""), TroubleLedger(state)  # each creates its table
    with state.transaction():
        for move in change.moves:
            for table, column in _STATE_KEYS.items():
                if state.execute(f"select 1 from {table} where {column} = ?", (move.old,)):
                    state.change(f"delete from {table} where {column} = ?", (move.new or move.old,))
                    if move.new:
                        state.change(f"update {table} set {column} = ? where {column} = ?", (move.new, move.old))
            if move.new in project.partitions and project.partitions[move.new].folder.exists():
                backlog.want(move.new, Work.REBUILD)
        backlog.want(PROJECT, Work.REBUILD)
