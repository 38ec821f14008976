"""Renaming and removing sites and cities, on invented records."""

import os
import shutil
from contextlib import suppress
from functools import partial
from itertools import count

import duckdb
import pytest

from gleanery.alerts.bookmarks import Bookmarks
from gleanery.errors import InputError
from gleanery.observations.log import promoted_logs
from gleanery.project.decisions import Decision, save_decision
from gleanery.project.folder import load_project
from gleanery.project.watch_files import load_watches
from gleanery.runs.catalog import SNAPSHOTS, WAREHOUSE
from gleanery.runs.runner import run_step
from gleanery.runs.site_changes.applying import apply_change, finish_change
from gleanery.runs.site_changes.change import unfinished_change
from gleanery.runs.site_changes.planning import losses_of, plan_removal, plan_rename
from gleanery.runs.site_changes.stored import unowned_notes
from gleanery.state.database import open_state
from gleanery.storage.files import write_text
from tests.warehouse.conftest import SITES, Feed

HISTORY = "select id, city, site, district, valid_from, valid_to from real_estate.project_history order by all"
WATCHES = """\
watches:
  # Only the bureau.
  own: {record: {entity: real_estate.project}, sites: [bureau]}
  northern:
    record: {entity: real_estate.project}
    cities: north
channels: {mail: '${MAIL}'}
reports: {week: {notify: mail, cities: north}}
"""


def rename(root, site, city, name):
    apply_change(project := load_project(root), plan_rename(project, site, city, name))


def files_of(root):
    return sorted(str(path.relative_to(root)) for path in root.glob("[!d]*/**/*.*"))


@pytest.fixture
def root(bureau):
    """Two crawls of north/bureau, and each kind of file that names it."""
    for number, district in ((1, "河西区"), (2, "河东区")):
        bureau.crawl(number, bureau.project("甲", district=district))
    write_text(bureau.root / "gold/north/bureau/project.csv", "project_name\n甲\n")
    write_text(bureau.root / "decisions/examples/bureau/examples.jsonl", "")
    write_text(bureau.root / "watches.yaml", WATCHES)
    save_decision(bureau.root, Decision(kind="block", subject={"partition": "north/bureau"}, verdict="reject"))
    with open_state(bureau.root / "data") as state:
        Bookmarks(state, "observations").put("north/bureau", "mark")
    return bureau.root


def assert_called_office(root):
    project = load_project(root)
    assert files_of(root) == ["gold/north/office/project.csv", "sites/office.yaml", "sites/portal.yaml"]
    assert (root / "decisions/examples/office/examples.jsonl").exists()
    assert [decision.subject for decision in project.decisions] == [{"partition": "north/office"}]
    assert load_watches(project).watches["own"].sites == ("office",)
    assert "# Only the bureau." in (root / "watches.yaml").read_text()
    assert project.partition("north/office").id_seed == ("north", "bureau")
    assert unowned_notes(project) == []
    with open_state(project.data) as state:
        assert Bookmarks(state, "observations").all() == {"north/office": "mark"}


def test_a_rename_keeps_ids_and_history_and_frees_the_name(root, query):
    before = query(HISTORY)
    stale = load_project(root)
    rename(root, "bureau", None, "office")
    assert_called_office(root)
    assert "renamed or removed" in run_step(stale, SNAPSHOTS, stale.partition("north/bureau"), "run").failure
    assert not (root / "data/sites/north/bureau").exists()
    rename(root, "office", "north", "云岚")
    assert load_watches(load_project(root)).watches["northern"].cities == ("north", "云岚")
    assert load_watches(load_project(root)).reports["week"].cities == ("north", "云岚")
    office = Feed(root, "云岚/office")
    assert office.crawl(3, office.project("甲", district="河东区")).figures["new"] == 0
    assert query(HISTORY) == [(row[0], "云岚", "office", *row[3:]) for row in before]
    write_text(root / "sites/bureau.yaml", SITES["bureau"])
    assert Feed(root, "north/bureau").project("甲").id != before[0][0]


def is_killed(monkeypatch, last_write, action):
    """Run `action`, and stop it just after that many files or folders were put in place."""
    writes = count(1)

    def dying(write, *paths):
        write(*paths)
        if next(writes) == last_write:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        for name in ("replace", "rename"):
            patch.setattr(os, name, partial(dying, getattr(os, name)))
        action()
        return False
    return True


def test_a_rename_that_is_killed_at_any_write_is_finished(root, tmp_path_factory, monkeypatch):
    for last in count(1):
        copy = shutil.copytree(root, tmp_path_factory.mktemp("killed") / "project")
        if not is_killed(monkeypatch, last, partial(rename, copy, "bureau", None, "office")):
            break
        if unfinished_change(copy):
            assert "cut short" in run_step(load_project(copy), WAREHOUSE, None, "run").failure
            assert finish_change(copy)
        else:
            rename(copy, "bureau", None, "office")
        assert_called_office(copy)
        [log] = promoted_logs(load_project(copy))
        assert (
            duckdb.execute(f"select site from read_parquet({list(map(str, log.paths))})").fetchall()
            == [("office",)] * 2
        )
    assert last > 8


def test_data_without_a_site_file_is_named_and_published_once(root, query):
    before = query(HISTORY)
    (root / "sites/bureau.yaml").write_text(SITES["bureau"].replace("north", "云岚"))
    [note] = unowned_notes(load_project(root))
    assert "still published" in note
    again = Feed(root, "云岚/bureau")
    again.crawl(3, again.project("甲", district="河东区"))
    assert query("select city from real_estate.project") == [("云岚",)]
    [note] = unowned_notes(project := load_project(root))
    assert "not published" in note
    assert "`gleanery site rename bureau '云岚' --city north`" in note
    change = plan_rename(project, "bureau", "north", "云岚")
    assert [stored.place for stored in losses_of(project, change).data] == ["云岚/bureau"]
    apply_change(project, change)
    assert query(HISTORY) == [(row[0], "云岚", *row[2:]) for row in before]
    assert (change.kept_folder(root) / "data/sites/云岚/bureau").exists()


def test_a_folder_that_was_moved_by_hand_waits_for_the_rename(root):
    (root / "sites/bureau.yaml").rename(root / "sites/office.yaml")
    (root / "data/sites/north/bureau").rename(root / "data/sites/north/office")
    project = load_project(root)
    failure = run_step(project, SNAPSHOTS, project.partition("north/office"), "run").failure
    assert "`gleanery site rename bureau office`" in failure
    rename(root, "bureau", None, "office")
    assert_called_office(root)


def test_removal_says_what_goes_and_asks_first(root, portal, query, cli):
    portal.crawl(1, portal.project("甲", district="河东区"))
    assert query("select site from real_estate.project") == [("bureau",)]
    asked = cli("site", "remove", "bureau", "--project", root)
    assert asked.exit_code == 1
    for said in ("north/bureau: its saved pages and 1 record", "gold/north/bureau", "sites/bureau.yaml", "watch own"):
        assert said in asked.output
    project = load_project(root)
    assert "bureau" in project.sites
    apply_change(project, plan_removal(project, "bureau", None))
    assert query("select site, district from real_estate.project_history") == [("portal", "河东区")]
    project = load_project(root)
    assert (files_of(root), project.decisions) == (["sites/portal.yaml"], ())
    assert list(load_watches(project).watches) == ["northern"]
    apply_change(project, plan_removal(project, None, "north"))
    assert list(load_project(root).partitions) == ["south/portal"]
    assert query(HISTORY) == []


@pytest.mark.parametrize(
    ("site", "city", "name", "cause"),
    [
        ("bureau", None, "Portal", "already"),
        ("bureau", "north", "south", "already"),
        ("bureau", None, "../up", "cannot be a name"),
        ("buraeu", None, "office", "no site `buraeu`"),
        (None, "east", "west", "no city `east`"),
    ],
)
def test_a_mistaken_rename_is_refused(bureau, site, city, name, cause):
    with pytest.raises(InputError, match=cause):
        rename(bureau.root, site, city, name)
