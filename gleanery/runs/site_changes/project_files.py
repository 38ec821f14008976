"""Carrying a rename or a removal into the files that people keep. Every edit is safe to repeat."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gleanery.project.decisions import Decision, decision_path, load_decisions, save_decision, undo_decision
from gleanery.project.editing import current_text, save_edit, text_version
from gleanery.project.examples import site_examples_path
from gleanery.project.groups import with_outer_groups
from gleanery.project.site_files import change_city, edit_site, round_trip_yaml, site_path, written_sites
from gleanery.project.watch_files import watches_path
from gleanery.project.watches import Watches
from gleanery.project.yaml_file import parse_yaml
from gleanery.runs.site_changes.change import SiteChange


def moved_paths(root: Path, change: SiteChange) -> Iterator[tuple[Path, Path | None]]:
    """Each gold folder, examples folder and site file that moves, with its new path or None."""
    pairs = [(root / "gold" / move.old, root / "gold" / move.new if move.new else None) for move in change.moves]
    for old, new in change.sites.items():
        pairs.append((site_examples_path(root, old).parent, site_examples_path(root, new).parent if new else None))
        pairs.append((site_path(root, old), site_path(root, old).with_stem(new) if new else None))
    return ((old, new) for old, new in pairs if old.exists())


def edit_cities(root: Path, change: SiteChange) -> None:
    for move in change.moves:
        city, site = move.old.split("/")
        if site not in change.sites and site_path(root, site).exists():
            edit_site(root, site, partial(change_city, city=city, name=move.new and move.new.split("/")[0]))


def removed_decisions(root: Path, change: SiteChange) -> list[Path]:
    return [decision_path(root, old.id) for old, new in _changed_decisions(root, change) if new is None]


def rename_decisions(root: Path, change: SiteChange) -> None:
    """Those that name records need no edit, since ids stay."""
    for old, new in _changed_decisions(root, change):
        if new:
            save_decision(root, new)
            undo_decision(root, old.id)


def edited_watches(root: Path, change: SiteChange) -> tuple[str | None, list[str]]:
    """The new text of watches.yaml if it changes, and the watches that go with their last site or city."""
    path, yaml = watches_path(root), round_trip_yaml()
    file = parse_yaml(path, text := current_text(path))
    if not isinstance(file.content, dict) or not (file.content.get("watches") or file.content.get("reports")):
        return None, []
    content, removed, is_edited = yaml.load(text), [], False
    given = file.validate(Watches, _given(file.content))
    scopes = [("watches", name, watch.sites, watch.groups, watch.cities) for name, watch in given.watches.items()]
    scopes += [("reports", name, (), (), report.cities) for name, report in given.reports.items()]
    kept_groups = _kept_groups(root, change) if any(watch.groups for watch in given.watches.values()) else set()
    for section, name, old_sites, old_groups, old_cities in scopes:
        entry = next(key for key in content[section] if str(key) == name)
        sites = [change.sites.get(site, site) for site in old_sites]
        cities = [change.cities.get(city, city) for city in old_cities]
        groups = [group if group in kept_groups else None for group in old_groups]
        for move in change.moves:  # a city that only some of its sites rename is watched under both names
            city, site = move.old.split("/")
            if move.new and city in old_cities and (not old_sites or old_groups or site in old_sites):
                cities.append(move.new.split("/")[0])
        lists = (("sites", old_sites, sites), ("groups", old_groups, groups), ("cities", old_cities, cities))
        for key, before, changed in lists:
            if (after := tuple(dict.fromkeys(filter(None, changed)))) != tuple(dict.fromkeys(before)):
                is_edited = True
                if not (after or (key != "cities" and any([*sites, *groups]))):
                    removed.append(name)
                    del content[section][entry]
                    break
                content[section][entry][key] = listed = yaml.seq(after)
                listed.fa.set_flow_style()
        if not content[section]:
            del content[section]
    yaml.dump(content, edited := io.StringIO())
    return edited.getvalue() if is_edited else None, removed


def edit_watches(root: Path, change: SiteChange) -> None:
    version = text_version(current_text(path := watches_path(root)))
    if (text := edited_watches(root, change)[0]) is not None:
        save_edit(path, text, version)


def _kept_groups(root: Path, change: SiteChange) -> set[str]:
    kept = (site for name, site in written_sites(root).items() if change.sites.get(name, name))
    return with_outer_groups(group for site in kept for group in site.groups)


def _given(content: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in content.items() if value is not None}


def _changed_decisions(root: Path, change: SiteChange) -> Iterator[tuple[Decision, Decision | None]]:
    keys = {move.old: move.new for move in change.moves}
    for decision in load_decisions(root):
        subject: dict[str, str | None] = dict(decision.subject)
        for field, names in (("partition", keys), ("site", change.sites)):
            if decision.subject.get(field) in names:
                subject[field] = names[decision.subject[field]]
        if subject != decision.subject:
            yield decision, None if None in subject.values() else decision.model_copy(update={"subject": subject})
