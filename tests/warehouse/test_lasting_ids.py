"""A record keeps its id when its key changes, and a newcomer never takes one."""

from decimal import Decimal

import pytest

from gleanery.observations import matching
from gleanery.observations.log import promoted_logs
from gleanery.observations.records import current_records
from gleanery.project.decisions import save_decision
from gleanery.project.folder import load_project
from gleanery.project.proposals import pending_proposals

WEST = {"district": "河西区", "address": "竹园路1号"}
EAST = {"district": "河东区", "address": "稻香路97号"}


def estate(feed, name, key=None, link="p1", block="1号楼", units=("101", "102"), sold=(), **values):
    """A project's sightings. Its buildings are listed on the page `link`."""
    project = feed.record("project", key or name, project_name=name, **values)
    building = feed.building(project, block, page=link)
    statuses = {number: "sold" if number in sold else "for_sale" for number in units}
    rooms = [feed.unit(building, number, page=f"{link}/b", sale_status=word) for number, word in statuses.items()]
    return [project, building, *rooms]


def stored(feed, entity, attribute):
    records = current_records(load_project(feed.root), "real_estate", entity)
    return {record.values[attribute]: record.id for record in records}


def counts(outcome):
    return [outcome.figures[name] for name in ("new", "changed", "gone")]


def doubts(feed):
    return promoted_logs(load_project(feed.root))[0].manifest.doubts


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"name": "青竹园一期"}, {"name": "青竹园(1期)", "link": "moved"}),
        ({"name": "青竹园"}, {"name": "青竹园（一期）"}),
        ({"name": "青竹园", **WEST}, {"name": "远山壹号", **WEST}),
        ({"name": "青竹园", **WEST}, {"name": "远山·青竹园", "link": "moved", **WEST}),
        ({"name": "青竹园", **WEST}, {"name": "青竹园（东区）", **WEST, "district": "新城区"}),
        ({"name": "青竹园"}, {"name": "青竹园", "block": "1栋", "link": "moved"}),
        ({"name": "青竹园"}, {"name": "青竹园", "block": "青竹园1号楼"}),
    ],
)
def test_a_rename_is_a_change_of_value(bureau, before, after):
    bureau.crawl(1, *estate(bureau, **before))
    units = stored(bureau, "unit", "unit_no")
    assert counts(bureau.crawl(2, *estate(bureau, **after, sold=["101"]))) == [0, 2, 0]
    assert (stored(bureau, "unit", "unit_no"), doubts(bureau)) == (units, [])


def test_a_newcomer_under_a_renamed_records_old_name_gets_its_own_ids(bureau):
    bureau.crawl(1, *estate(bureau, "青竹园", **WEST))
    renamed = estate(bureau, "远山壹号", units=("101", "102", "103"), **WEST)
    assert counts(bureau.crawl(2, *renamed)) == [1, 1, 0]
    both = renamed + estate(bureau, "青竹园", link="p2", units=("101", "103"), **EAST)
    assert counts(bureau.crawl(3, *both)) == [4, 0, 0]
    assert counts(bureau.crawl(4, *both)) == [0, 0, 0]
    assert stored(bureau, "project", "project_name")["远山壹号"] == bureau.project("青竹园").id


@pytest.mark.parametrize(("ours", "theirs"), [(WEST, EAST), ({}, {})])
def test_twins_keep_their_ids_as_the_plain_key_passes_between_them(bureau, ours, theirs):
    def first(key):
        return estate(bureau, "青竹园", key, "p1", sold=["101"], **ours)

    def second(key):
        return estate(bureau, "青竹园", key, "p2", **theirs)

    bureau.crawl(1, *first("plain"))
    assert counts(bureau.crawl(2, *second("plain"), *first("marked"))) == [4, 0, 0]
    assert counts(bureau.crawl(3, *second("marked"), *first("plain"))) == [0, 0, 0]
    assert counts(bureau.crawl(4, *second("plain"))) == [0, 0, 4]


def test_a_namesake_does_not_take_the_id_of_a_record_that_left(bureau):
    bureau.crawl(1, *estate(bureau, "青竹园", district="河西区"))
    bureau.crawl(2)
    bureau.crawl(3, *estate(bureau, "青竹园", link="p2", district="河东区"))
    assert stored(bureau, "project", "project_name") != {"青竹园": bureau.project("青竹园").id}


@pytest.mark.parametrize(
    ("after", "questions"),
    [
        ({"name": "远山壹号", "link": "p2", **WEST}, 1),
        ({"name": "青竹园二期", **WEST}, 1),
        ({"name": "白鹭湾", **EAST}, 0),
    ],
)
def test_too_little_evidence_makes_a_new_record_and_perhaps_a_question(bureau, after, questions):
    bureau.crawl(1, *estate(bureau, "青竹园一期" if "期" in after["name"] else "青竹园", **WEST))
    assert counts(bureau.crawl(2, *estate(bureau, **after))) == [4, 0, 4]
    assert len(doubts(bureau)) == questions


def test_units_keep_their_ids_when_the_site_shows_a_better_key(bureau):
    project, building, *_ = estate(bureau, "青竹园")
    areas = {"1": Decimal(80), "2": Decimal(95)}
    before = {no: bureau.record("unit", f"101 {no}", building, unit_no="101", gross_area=areas[no]) for no in areas}
    bureau.crawl(1, project, building, *before.values())
    after = [bureau.record("unit", no, building, unit_no="101", entrance=no, gross_area=areas[no]) for no in areas]
    bureau.crawl(2, project, building, *after)
    assert stored(bureau, "unit", "entrance") == {no: unit.id for no, unit in before.items()}


def test_a_retitled_listing_is_known_by_its_page_unless_too_many_are_unmatched(bureau, monkeypatch):
    def listing(title):
        return bureau.record("listing", title, page="l/7", rank=1, title=title, address="竹园路1号")

    bureau.crawl(1, listing("南北通透两房"))
    assert counts(bureau.crawl(2, listing("业主急售"))) == [0, 1, 0]
    monkeypatch.setattr(matching, "MAX_UNMATCHED", 1)
    assert counts(bureau.crawl(3, listing("业主急售"))) == [0, 0, 0]
    assert counts(bureau.crawl(4, listing("随时看房"))) == [1, 0, 1]


def test_a_doubtful_match_causes_no_event_until_it_is_decided(bureau, query):
    events = "select event, count(*) from real_estate.event where entity = 'unit' group by all order by all"
    bureau.crawl(1, *estate(bureau, "青竹园", **WEST))
    bureau.crawl(2, *estate(bureau, "远山壹号", link="p2", sold=["101"], **WEST))
    assert query(events) == []
    [question] = pending_proposals(load_project(bureau.root))
    save_decision(bureau.root, question.decide("reject"))
    assert query(events) == [("already_sold", 1), ("listed", 2), ("withdrawn", 2)]
    save_decision(bureau.root, question.decide("accept"))
    assert query(events) == [("sold", 1)]
    assert query("select id, project_name from real_estate.project") == [(bureau.project("青竹园").id, "远山壹号")]
