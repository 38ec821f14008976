from datetime import UTC, datetime
from decimal import Decimal
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.domain.loose_names import loose_name
from gleanery.errors import InputError
from gleanery.project.decisions import save_decision, undo_decision
from gleanery.project.domain_files import load_domain
from gleanery.project.folder import load_project
from gleanery.project.proposals import pending_proposals
from gleanery.warehouse.fusion import Candidate, fuse
from gleanery.warehouse.merging import merge_records, split_records

NAMES = "select project_name from real_estate.project order by 1"


@pytest.mark.parametrize(
    "names",
    [
        ("青竹园一期", "青竹園（1期）", "青竹园 I期", "青竹园第一期"),
        ("1号楼", "1栋", "01#", "１幢", "一号楼", "1#楼", "Block 1"),
        ("0101", "101室"),
    ],
)
def test_spellings_of_one_name_compare_equal(names):
    assert len({loose_name(name) for name in names}) == 1


def test_neighbours_names_stay_different():
    names = [
        "1号楼",
        "11号楼",
        "十二号楼",
        "1-2号楼",
        "A1栋",
        "青竹园一期",
        "青竹园二期",
        "101",
        "-101",
        "1-01",
        "10-1",
    ]
    assert len({loose_name(name) for name in names}) == len(names)


@given(st.text(min_size=1))
def test_every_name_has_a_loose_form(name):
    assert loose_name(name)


def test_two_sites_make_one_row_and_priority_settles_conflicts(bureau, portal, feed, query):
    theirs = portal.project("青竹園（一期）", total_units=90, address="竹园路1号", district="河西")
    block = portal.building(theirs, "1栋")
    portal.crawl(1, theirs, block, portal.unit(block, "101", floor=1, total_price=Decimal(900_000)))
    ours = bureau.project("青竹园一期", total_units=88, district="河西区")
    one, eleven = bureau.building(ours, "1号楼"), bureau.building(ours, "11号楼")
    units = [bureau.unit(building, "0101", floor=1, sale_status="sold") for building in (one, eleven)]
    permit = bureau.record("permit", "A1", permit_no="A1", project_name="青竹园1期", district="河西")
    bureau.crawl(2, ours, bureau.project("青竹园二期"), one, eleven, *units, permit)
    elsewhere = feed("south/portal")
    elsewhere.crawl(1, elsewhere.project("青竹园一期"))

    assert query(
        f"select project_name, total_units, address, district from real_estate.project where id = '{theirs.id}'"
    ) == [("青竹园一期", 88, "竹园路1号", "河西区")]
    assert query("select city, count(*) from real_estate.project group by 1 order by 1") == [("north", 2), ("south", 1)]
    assert query(
        """select building_name, sale_status, total_price, project_id from real_estate.unit
        join real_estate.building on building.id = building_id order by 1"""
    ) == [("11号楼", "sold", None, theirs.id), ("1号楼", "sold", 900_000, theirs.id)]
    assert query("select project_id, district from real_estate.permit") == [(theirs.id, "河西区")]
    assert query("select text from quality.provenance where entity = 'permit' and attribute = 'district'") == [
        ("河西",)
    ]
    assert query("select site, value, published_value from quality.conflict where attribute = 'total_units'") == [
        ("portal", "90", "88")
    ]
    assert query(f"select id from quality.alias where source_id = '{ours.id}'") == [(theirs.id,)]


def test_equal_priority_goes_to_the_latest_change_and_history_follows(bureau, portal, make_project, query):
    make_project({"sites/bureau.yaml": "domain: real_estate\ncities: {north: [http://bureau.example/n]}"})
    bureau.crawl(1, bureau.project("青竹园", total_units=1, sold_units=1))
    portal.crawl(2, portal.project("青竹园", total_units=2))
    bureau.crawl(3, bureau.project("青竹园", total_units=1, sold_units=2))
    portal.crawl(4, portal.project("青竹园", total_units=2, sold_units=2))
    bureau.crawl(5)
    portal.crawl(6)
    assert query(
        "select id, total_units, sold_units, day(valid_from), day(valid_to) from real_estate.project_history order by 4"
    ) == [(bureau.project("青竹园").id, *row) for row in [(1, 1, 1, 2), (2, 1, 2, 3), (2, 2, 3, 6)]]
    assert query(NAMES) == []


def test_what_one_site_lists_separately_stays_separate(bureau, portal, query):
    bureau.crawl(1, bureau.project("青竹园1期"), bureau.project("青竹园一期"))
    portal.crawl(1, portal.project("青竹园(I期)"))
    assert len(query(NAMES)) == 3
    first, second = pending_proposals(load_project(bureau.root))
    save_decision(bureau.root, first.decide("accept"))
    assert len(query(NAMES)) == 2
    save_decision(bureau.root, second.decide("accept"))
    assert len(query(NAMES)) == 1


def test_doubtful_pairs_wait_for_a_decision_and_sure_ones_can_be_undone(bureau, portal, query):
    same = {"developer": "远山置业有限公司", "district": "河西区"}
    bureau.crawl(1, bureau.project("白鹭湾"), bureau.project("青竹园", **same), bureau.project("听松苑一期", **same))
    portal.crawl(
        1, portal.project("白鹭湾花园"), portal.project("远山·青竹园", **same), portal.project("听松苑二期", **same)
    )
    assert query(NAMES) == [("听松苑一期",), ("听松苑二期",), ("白鹭湾",), ("白鹭湾花园",), ("青竹园",)]
    doubtful, applied = pending_proposals(load_project(bureau.root))
    assert ("白鹭湾花园" in doubtful.question, doubtful.is_applied, applied.is_applied) == (True, False, True)

    save_decision(bureau.root, doubtful.decide("accept"))
    save_decision(bureau.root, applied.decide("reject"))
    assert query(NAMES)[2:] == [("白鹭湾",), ("远山·青竹园",), ("青竹园",)]
    undo_decision(bureau.root, applied.id)
    assert query(NAMES)[2:] == [("白鹭湾",), ("青竹园",)]


def fused(entity, ours, theirs):
    """The first value of each record in each cluster, and the number of open questions."""
    at = datetime(2024, 3, 1, tzinfo=UTC)
    candidates = [
        Candidate(f"{site}{number}", site, "", at, None, values)
        for site, records in (("bureau", ours), ("portal", theirs))
        for number, values in enumerate(records)
    ]
    fusion = fuse(entity, load_domain("real_estate").entities[entity], candidates, {})
    clusters = [
        [next(iter(member.values.values())) for member in cluster] for cluster in fusion.clusters if cluster[1:]
    ]
    return clusters, sum(not proposal.is_applied for proposal in fusion.proposals)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["1号楼", "2号楼"], ["青竹园1栋", "青竹园11栋"], ([["1号楼", "青竹园1栋"]], 0)),
        (["1号楼", "2号楼"], ["商业1号楼", "3号楼"], ([], 1)),
        (["1号楼"], ["1号楼地下车库"], ([], 1)),
        (["A1栋", "东区2栋"], ["B1栋", "西区2栋"], ([], 0)),
    ],
)
def test_buildings_fuse_only_when_the_extra_words_are_a_sites_habit(ours, theirs, expected):
    assert fused("building", *([{"building_name": name} for name in names] for names in (ours, theirs))) == expected


def test_a_unit_without_a_floor_joins_only_its_one_possible_match():
    ours = [{"unit_no": "01", "floor": 1}, {"unit_no": "01", "floor": 2}, {"unit_no": "301", "floor": 3}]
    ours.append({"unit_no": "02", "floor": 1})
    theirs = [{"unit_no": "01"}, {"unit_no": "301"}, {"unit_no": "02", "floor": 2}]
    assert fused("unit", ours, theirs) == ([["301", "301"]], 0)


def test_equal_keys_with_nothing_else_in_common_are_a_question():
    listings = ([{"listing_no": "7", "gross_area": Decimal(area)}] for area in (60, 120))
    assert fused("listing", *listings) == ([], 1)
    namesakes = (
        [{"project_name": "青竹园", "district": name, "developer": f"{name}置业"}] for name in ("河西", "河东")
    )
    assert fused("project", *namesakes) == ([], 1)


@pytest.mark.parametrize(
    ("name", "theirs", "expected"),
    [
        ("青竹园", {"district": "桐溪县"}, ([], 1)),
        ("青竹园", {"district": "桐溪县", "developer": "远山置业"}, ([], 1)),
        ("青竹园", {"address": "稻香路97号"}, ([], 1)),
        ("青竹园", {"address": "河西区竹园路1号"}, ([["青竹园", "青竹园"]], 0)),
        ("远山青竹园", {"district": "河西区", "developer": "远山置业", "address": "竹园路11号"}, ([], 1)),
    ],
)
def test_a_name_in_another_place_is_another_project(name, theirs, expected):
    ours = {"project_name": "青竹园", "district": "河西区", "developer": "远山置业", "address": "竹园路1号"}
    assert fused("project", [ours], [{"project_name": name, **theirs}]) == expected


def test_clusters_do_not_depend_on_which_site_came_first():
    districts = {"a": "河西区", "b": None, "c": "河东区", "d": "河西"}
    entity = load_domain("real_estate").entities["project"]
    for order in permutations(districts):
        candidates = []
        for day, site in enumerate(order, 1):
            values = {"project_name": "青竹园"} | ({"district": districts[site]} if districts[site] else {})
            candidates.append(Candidate(site, site, "", datetime(2024, 3, day, tzinfo=UTC), None, values))
        clusters = fuse("project", entity, candidates, {}).clusters
        assert sorted("".join(sorted(one.id for one in cluster)) for cluster in clusters) == ["ad", "b", "c"]


def test_a_person_merges_and_splits_any_two_records(bureau, portal, query):
    def project():
        return load_project(bureau.root)

    north, south, other = (bureau.project(name) for name in ("青竹园", "远山壹号", "白鹭湾"))
    blocks = [bureau.building(north, "1号楼"), bureau.building(south, "1栋"), bureau.building(other, "7号楼")]
    units = [bureau.unit(block, "101") for block in blocks] + [bureau.unit(blocks[2], "102")]
    bureau.crawl(1, north, south, other, *blocks, *units)
    portal.crawl(2, portal.project("白鹭湾"))
    tables = ", ".join(f"(select count(*) from real_estate.{name})" for name in ("project", "building", "unit"))
    assert query(f"select {tables}") == [(3, 3, 4)]
    merge_records(project(), units[2].id, units[3].id)
    merge_records(project(), north.id, south.id)
    assert query(f"select {tables}") == [(2, 2, 2)]
    split_records(project(), units[2].id)
    split_records(project(), portal.project("白鹭湾").id)
    split_records(project(), south.id, north.id)
    merge_records(project(), blocks[0].id, blocks[2].id)
    assert query(f"select {tables}") == [(4, 2, 3)]
    for ids, cause in (((north.id, units[1].id), "one entity"), ((north.id, "none"), "no record's id")):
        with pytest.raises(InputError, match=cause):
            merge_records(project(), *ids)


def test_offers_of_two_shops_are_never_fused(feed, make_project, query):
    make_project({f"sites/{shop}.yaml": f"domain: products\nstart: http://{shop}.example/" for shop in "ab"})
    for shop in (feed("all/a"), feed("all/b")):
        shop.crawl(1, shop.record("offer", "K1", sku="K1", name="水壶", price=Decimal(99)))
    assert query("select site from products.offer order by 1") == [("a",), ("b",)]
    shop.crawl(2)
    assert query("select site from products.offer") == [("a",)]
