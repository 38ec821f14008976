import shutil
from datetime import date
from decimal import Decimal

import pytest

from gleanery.errors import GleaneryError
from gleanery.observations import observe as observing
from gleanery.observations.log import log_folder, writing
from gleanery.observations.manifest import read_manifest
from gleanery.observations.records import changes_since, current_records
from gleanery.observations.sql import open_duckdb
from gleanery.outcome import Check
from gleanery.project.folder import load_project


def projects(feed):
    records = current_records(load_project(feed.root), "real_estate", "project")
    return {record.values["project_name"]: record for record in records}


def test_sightings_of_one_record_merge_by_rank_and_keep_their_types(bureau):
    own_page = bureau.project("青竹园", page="detail", rank=1, address="竹园路1号", sale_area=Decimal("1.2E+4"))
    row = bureau.project("青竹园", address="竹园路", issue_date=date(2023, 5, 6), total_units=8)
    assert bureau.crawl(1, own_page, row).figures["records"] == 1
    assert projects(bureau)["青竹园"].values == {
        "project_name": "青竹园",
        "address": "竹园路",
        "issue_date": date(2023, 5, 6),
        "total_units": 8,
        "sale_area": Decimal(12_000),
    }


def test_unchanged_records_write_nothing(bureau):
    first = bureau.crawl(1, bureau.project("青竹园", sale_area=Decimal("89.5")))
    second = bureau.crawl(2, bureau.project("青竹园", sale_area=Decimal("89.5")))
    assert second.version == first.version
    assert len(list(log_folder(bureau.partition).glob("*.parquet"))) == 1


@pytest.mark.parametrize(("how", "left"), [({}, 1), ({"status": "incomplete"}, 2), ({"mode": "poll"}, 2)])
def test_only_a_complete_full_crawl_removes_a_record(bureau, how, left):
    bureau.crawl(1, bureau.project("青竹园"), bureau.project("白鹭湾"))
    assert bureau.crawl(2, bureau.project("青竹园"), **how).figures["records"] == left
    assert len(projects(bureau)) == left


def test_lasting_records_are_never_gone(bureau, make_project):
    make_project({"domains/real_estate.yaml": "entities: {project: {lasting: true}}"})
    bureau.crawl(1, bureau.project("青竹园"))
    bureau.crawl(2, bureau.project("白鹭湾"))
    assert set(projects(bureau)) == {"青竹园", "白鹭湾"}


def test_an_unfinished_crawl_keeps_the_values_of_pages_it_did_not_reach(bureau):
    bureau.crawl(
        1, bureau.project("青竹园", total_units=8), bureau.project("青竹园", page="p", rank=1, address="竹园路")
    )
    bureau.crawl(2, bureau.project("青竹园"), status="incomplete")
    assert projects(bureau)["青竹园"].values == {"project_name": "青竹园", "address": "竹园路"}


def test_a_blocking_check_keeps_the_last_good_data(bureau):
    def judge(connection):
        before = connection.execute("select project_name, total_units, urls from promoted.project").fetchall()
        assert before == [("青竹园", 8, ["http://bureau.example/list"])]
        assert connection.execute("select project_name from staged.project").fetchall() == [("维护中",)]
        return [Check("row_count", False, "Too few.", is_blocking=True)]

    good = bureau.crawl(1, bureau.project("青竹园", total_units=8))
    bad = bureau.crawl(2, bureau.project("维护中"), judge=judge)
    assert bad.blockers
    assert bad.version == good.version
    assert set(projects(bureau)) == {"青竹园"}


def test_extend_answers_only_when_nothing_can_differ(bureau):
    project = load_project(bureau.root)

    def extend(extractor="1", **how):
        return observing.extend(project, bureau.partition, bureau.summary(2, **how), extractor)

    assert extend() is None
    first = bureau.crawl(1, bureau.project("青竹园"), mode="poll", judge=lambda _: [Check("fine", True, "Fine.")])
    assert extend(version="v1") is None  # a full crawl may find records gone
    assert extend(mode="poll") is None
    assert extend("2", mode="poll", version="v1") is None
    again = extend(mode="poll", version="v1")
    assert (again.version, again.checks[0].name, again.figures["new"]) == (first.version, "fine", 0)


def test_a_reader_gets_only_what_changed_since_its_version(bureau, monkeypatch):
    def changes(version):
        found = changes_since(load_project(bureau.root), "real_estate", "project", version)
        return found, {(record.values["project_name"], record.is_gone) for record in found.records}

    monkeypatch.setattr(observing, "MAX_FILES", 1)  # so that compaction happens on the way
    bureau.crawl(1, bureau.project("甲"), bureau.project("乙"), bureau.project("丙"))
    first, _ = changes({})
    assert changes(first.version)[1] == set()
    bureau.crawl(2, bureau.project("甲"), bureau.project("乙", total_units=3), bureau.project("丁"))
    second, names = changes(first.version)
    assert names == {("乙", False), ("丙", True), ("丁", False)}

    shutil.rmtree(log_folder(bureau.partition))
    bureau.crawl(3, bureau.project("甲"))
    third, names = changes(second.version)
    assert (third.restarted, names) == (["north/bureau"], {("甲", False)})


def test_awkward_text_survives(bureau):
    text = "'\"\\ \x00\n\u2028𠮷" + "长" * 700_000
    bureau.crawl(1, bureau.project("甲", address=text), bureau.project("乙", address="半\ud83d"))
    assert {name: record.values["address"] for name, record in projects(bureau).items()} == {"甲": text, "乙": "半?"}


def test_a_newer_manifest_is_refused(bureau):
    bureau.crawl(1, bureau.project("甲"))
    (log_folder(bureau.partition) / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(GleaneryError, match="Upgrade Gleanery"):
        bureau.crawl(2)


def test_a_log_without_manifests_is_put_together_from_its_files(bureau):
    folder = log_folder(bureau.partition)
    for day in (1, 2, 3):
        bureau.crawl(day, bureau.project("甲", address=f"中山路{day}号"))
        if day == 2:
            with writing(folder, None) as log, open_duckdb() as connection:
                log.compact(connection)
    before = read_manifest(folder)
    for path in folder.glob("manifest*.json"):
        path.unlink()
    after = read_manifest(folder)
    assert (after.files, after.first_seen_at, after.seen_at) == (before.files, before.first_seen_at, before.seen_at)
    for path in folder.glob("records-000002-*"):
        path.unlink()
    with pytest.raises(GleaneryError, match=r"records-000002.* is missing"):
        read_manifest(folder)
