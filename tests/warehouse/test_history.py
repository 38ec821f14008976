from datetime import date
from decimal import Decimal

from gleanery.observations.observe import extend
from gleanery.project.folder import load_project
from gleanery.steps.warehouse import publish


def estate(feed, page="list", **statuses):
    project = feed.project("青竹园", district="河西区")
    building = feed.building(project, "1号楼")
    units = [
        feed.unit(building, number[1:], page=page, sale_status=status, gross_area=Decimal("89.5"))
        for number, status in statuses.items()
    ]
    return project, building, *units


def history(query, columns="unit_no, sale_status"):
    return query(
        f"select {columns}, day(valid_from), day(valid_to) from real_estate.unit_history order by 1, valid_from"
    )


def test_a_sale_a_withdrawal_and_a_return_each_leave_a_row(bureau, query):
    bureau.crawl(1, *estate(bureau, u0101="for_sale", u0102="for_sale"))
    ids = query("select id, unit_no from real_estate.unit order by 2")
    bureau.crawl(2, *estate(bureau, u0101="sold"))
    assert query("select unit_no from real_estate.unit") == [("0101",)]
    bureau.crawl(3, *estate(bureau, u0101="sold", u0102="for_sale"))
    assert history(query) == [
        ("0101", "for_sale", 1, 2),
        ("0101", "sold", 2, None),
        ("0102", "for_sale", 1, 2),
        ("0102", "for_sale", 3, None),
    ]
    assert query("select id, unit_no from real_estate.unit order by 2") == ids
    assert query("select distinct day(first_seen_at), day(last_seen_at) from real_estate.unit") == [(1, 3)]
    assert query("select day, project_name, units_sold, area_sold from real_estate.sales_per_day") == [
        (date(2024, 3, 2), "青竹园", 1, Decimal("89.5"))
    ]
    assert query("select day(day), units, for_sale, sold from real_estate.stock_per_day") == [
        (1, 2, 2, 0),
        (2, 1, 0, 1),
        (3, 2, 1, 1),
    ]
    for level in ("project", "district", "city"):
        assert query(f"select units, sold, for_sale, sell_through from real_estate.stock_by_{level}") == [
            (2, 1, 1, 0.5)
        ]


def test_an_unchanged_crawl_moves_last_seen_without_rewriting_rows(bureau, portal, query):
    bureau.crawl(1, *estate(bureau, u1="sold", u2="sold"))
    bureau.crawl(2, *estate(bureau, u1="sold"), mode="poll")
    portal.crawl(3, *estate(portal, u1="sold", u3="sold"))
    seen = "select unit_no, day(last_seen_at) from real_estate.unit order by 1"
    assert query(seen) == [("1", 3), ("2", 1), ("3", 3)]
    project = load_project(bureau.root)
    assert extend(project, bureau.partition, bureau.summary(4, mode="poll", version="v2"), "1")
    assert publish(project).figures["scopes_rewritten"] == 0
    assert query(seen) == [("1", 4), ("2", 1), ("3", 3)]


def test_last_seen_moves_only_for_what_a_crawl_showed(bureau, query):
    bureau.crawl(1, *estate(bureau, u1="sold", u2="sold"))
    bureau.crawl(2, *estate(bureau, page="redesigned", u1="sold"), mode="poll")
    assert extend(load_project(bureau.root), bureau.partition, bureau.summary(3, mode="poll", version="v2"), "1")
    assert query("select unit_no, day(last_seen_at), source_url from real_estate.unit order by 1") == [
        ("1", 3, "http://bureau.example/redesigned"),
        ("2", 1, "http://bureau.example/list"),
    ]
    assert history(query) == [("1", "sold", 1, None), ("2", "sold", 1, None)]


def test_reading_the_same_pages_again_corrects_history_and_can_be_undone(bureau, query):
    bureau.crawl(1, *estate(bureau, u1="for_sale", u合计="sold"))
    bureau.crawl(2, *estate(bureau, u1="for_sale", u合计="sold"))
    before = history(query)
    bureau.crawl(2, *estate(bureau, u1="reserved"), extractor="2")
    assert history(query) == [("1", "reserved", 1, None)]
    bureau.crawl(2, *estate(bureau, u1="for_sale", u合计="sold"), extractor="1")
    assert history(query) == before


def test_a_new_extractor_on_a_new_crawl_tells_its_own_changes_from_the_sites(bureau, query):
    bureau.crawl(1, *estate(bureau, u1="for_sale", u2="for_sale"))
    project, building, *units = estate(bureau, u1="for_sale", u2="sold")
    layouts = [bureau.unit(building, number, layout="两室") for number in "12"]
    bureau.crawl(2, project, building, *units, *layouts, extractor="2")
    assert history(query, "unit_no, layout") == [("1", "两室", 1, None), ("2", None, 1, 2), ("2", "两室", 2, None)]


def test_new_permits_and_price_moves_are_listed(bureau, query):
    def permit(number):
        return bureau.record("permit", number, permit_no=number, project_name="青竹園", issue_date=date(2024, 2, 29))

    bureau.crawl(1, bureau.project("青竹园", unit_price=Decimal(20_000)), permit("A1"))
    bureau.crawl(2, bureau.project("青竹园"), permit("A1"))
    bureau.crawl(3, bureau.project("青竹园", unit_price=Decimal(19_000)), permit("A1"), permit("A2"))
    assert query("select permit_no, is_new, days_late, project_name from real_estate.new_permits") == [
        ("A2", True, 3, "青竹园"),
        ("A1", False, None, "青竹园"),
    ]
    assert query("select entity, day(changed_at), change from real_estate.price_movement") == [("project", 3, -0.05)]
