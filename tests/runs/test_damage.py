"""Every kind of file under `data/`, damaged and lost, in a small project of the demo's three domains."""

import re
import shutil
from collections import defaultdict

import pytest

from gleanery.crawl.store import open_store
from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.news.samples import invent_site
from gleanery.demo.project import csv_text, sample_project
from gleanery.demo.sample import Sample
from gleanery.demo.shops.catalog import catalog_rows
from gleanery.demo.shops.marked import MarkedShop
from gleanery.project.folder import load_project
from gleanery.project.proposals import pending_proposals
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.state.database import open_state
from gleanery.storage import checksums
from gleanery.warehouse.reading import connect, table_names

pytestmark = pytest.mark.long

CANNOT_BE_MADE_AGAIN = ("sites/*/observations/*/records-*.parquet", "sites/*/snapshots.sqlite")


def run(root, work=Work.REBUILD):
    """Each failure by its partition."""
    project = load_project(root)
    results = list(run_batch(project, project.select(), work, "test"))
    return {result.partition or result.step: result.failure for result in results if result.failure}


def published(root):
    """The number of rows in each table, the ids with a history, and the open questions."""
    project = load_project(root)
    with connect(project) as connection:
        found = {
            name: connection.execute(f"select count(*) from {name}").fetchall()[0][0]
            for name in table_names(connection)
            if name != "quality.check_result"  # reading the pages again gives more checks something to compare
        }
        for name in ("real_estate.unit", "products.offer", "news.article"):
            query = f"select id, valid_from from {name}_history order by all"
            found[f"{name} versions"] = connection.execute(query).fetchall()
    return found | {"proposals": [proposal.id for proposal in pending_proposals(project)]}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A project after two crawls, between which a unit was sold and an article was retitled."""
    root, city, paper = tmp_path_factory.mktemp("sound"), invent_city("云岚", projects=1), invent_site(0, 2)
    samples = [
        Sample("bureau", "real_estate", Bureau(city, "get_pager")),
        Sample("shop", "products", MarkedShop()),
        Sample("paper", "news", paper),
    ]
    with sample_project(root, samples):
        (root / "catalog.csv").write_text(csv_text(catalog_rows()), "utf-8")
        assert run(root, Work.CRAWL) == {}
        next(unit for _, _, unit in city.units() if unit.status == "for_sale").status = "sold"
        next(iter(paper.room.articles.values())).title += "（更正）"
        assert run(root, Work.CRAWL) == {}
    return root


@pytest.fixture
def root(sound, tmp_path, monkeypatch):
    monkeypatch.setattr("gleanery.runs.batch.usable_cores", lambda: 1)  # worker processes would cost more than the work
    return shutil.copytree(sound, tmp_path / "project")


def kinds(root):
    found = defaultdict(list)
    for path in sorted(path for path in (root / "data").rglob("*") if path.is_file()):
        kind = path.relative_to(root / "data").as_posix()
        kind = re.sub(r"observations/\w+", "observations/*", re.sub(r"^sites/\w+/\w+", "sites/*", kind))
        found[re.sub(r"\d{6}-\w{8}|[0-9a-f]{32}", "*", kind)].append(path)
    return found


def zero_the_middle(path):
    content = path.read_bytes()
    quarter = len(content) // 4
    path.chmod(0o644)
    path.write_bytes(content[:quarter] + bytes(2 * quarter) + content[3 * quarter :])


def lose(path):
    path.unlink()


def is_safeguard(kind):
    """A file that is only there to check or replace another."""
    return kind.endswith((".sum", ".spare.json")) or kind in (
        "warehouse.json",
        "products/matched.json",
        "sites/*/web_tables.json",
        "news/stories.sqlite",
    )


@pytest.mark.parametrize("harm", [zero_the_middle, lose])
def test_all_that_can_be_made_again_is_made_again(sound, root, harm):
    """In two rounds, since the loss of the file that vouches for another would hide that one's damage."""
    found, expected = kinds(root), published(sound)
    assert set(CANNOT_BE_MADE_AGAIN) < set(found)
    for is_second_round in (False, True):
        for kind, paths in kinds(root).items():
            if kind in found and kind not in CANNOT_BE_MADE_AGAIN and is_safeguard(kind) == is_second_round:
                for path in paths:
                    harm(path)
        assert run(root) == {}
        assert published(root) == expected


def test_a_missing_state_or_story_store_is_reported_once(root, caplog):
    (root / "data/state.sqlite").unlink()
    shutil.rmtree(root / "data/news")
    assert run(root) == {}
    assert caplog.text.count("was missing") == 2
    assert "not yet delivered, are lost" in caplog.text and "stories get new numbers" in caplog.text


def test_a_new_or_damaged_state_is_not_called_missing(tmp_path, caplog):
    for content in (b"junk" * 999, b"", None):
        with open_state(tmp_path):
            assert ("was missing" in caplog.text) == (content is None)  # only once it has been emptied
        if content is not None:
            (tmp_path / "state.sqlite").write_bytes(content)
    assert caplog.text.count("was damaged") == 1


@pytest.mark.parametrize("kind", CANNOT_BE_MADE_AGAIN)
def test_what_cannot_be_made_again_is_named_and_fails_only_its_site(sound, root, kind):
    path = kinds(root)[kind][0]
    path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size - 4, b"\0") + b"PAR1")
    (root / "data/warehouse.duckdb").unlink()
    failures = run(root)
    assert list(failures) == ["all/bureau"]
    assert f"{path} is damaged" in failures["all/bureau"] and "gleanery restore" in failures["all/bureau"]
    found, expected = published(root), published(sound)
    assert all(found[name] == expected[name] for name in expected if name.startswith(("news.", "products.")))


def test_damage_that_changes_no_date_is_found_by_a_recheck(tmp_path):
    (path := tmp_path / "file").write_bytes(b"sound")
    checksums.save_checksum(path)
    crc, _ = checksums._load(path)
    path.write_bytes(b"souNd")
    checksums._save(path, crc, path.stat().st_ctime_ns)  # as a failing disk would leave it
    assert checksums.matches_checksum(path)
    assert checksums.recheck(tmp_path) and checksums.matches_checksum(path) is False
    assert not checksums.recheck(tmp_path)
    path.write_bytes(b"sound")
    assert checksums.matches_checksum(path)


def test_a_backup_made_during_a_write_restores_the_same_project(sound, root, tmp_path, cli):
    backup, new = tmp_path / "备份.zip", tmp_path / "new"
    with open_store(load_project(root).partition("all/bureau")) as store:
        store.connection.execute("delete from pages")  # not committed
        assert cli("backup", backup, "--project", root).exit_code == 0
        store.rollback()
    assert cli("restore", backup, "--project", new).exit_code == 0
    assert run(new) == {} and published(new) == published(sound)
    assert "already holds" in cli("restore", backup, "--project", new).stderr

    saved, damaged = backup.read_bytes(), kinds(root)[CANNOT_BE_MADE_AGAIN[0]][0]
    zero_the_middle(damaged)
    assert f"{damaged} is damaged" in cli("backup", backup, "--project", root).stderr and backup.read_bytes() == saved
    assert "holds no site `burea`" in cli("restore", backup, "--project", root, "--site", "burea").stderr
    assert cli("restore", backup, "--project", root, "--site", "bureau").exit_code == 0
    assert run(root) == {} and published(root) == published(sound)

    zero_the_middle(backup)
    result = cli("restore", backup, "--project", tmp_path / "other")
    assert result.exit_code == 2 and "Nothing was restored" in result.stderr and not any(tmp_path.glob("other/*"))
    assert "not a Gleanery backup" in cli("backup", root / "catalog.csv", "--project", root).stderr
