"""A person's correction of one value."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from click.testing import CliRunner

from gleanery.domain.growth.review import decide, open_proposals, undo
from gleanery.domain.typed_value import read_typed
from gleanery.errors import InputError
from gleanery.observations.records import changes_since
from gleanery.project.domain import Attribute
from gleanery.project.folder import load_project
from gleanery.warehouse.correcting import correct_value
from pipelines.cli import main

UNIT = "select sale_status, total_price from real_estate.unit"
EVENTS = "select event, day(day) from real_estate.event order by all"


def estate(feed, price=900_000, status="for_sale", **values):
    project = feed.project("青竹园", **values)
    building = feed.building(project, "1号楼")
    return project, building, feed.unit(building, "101", sale_status=status, total_price=Decimal(price))


def test_a_correction_lasts_until_the_site_changes_its_text_and_is_no_event(tmp_path, bureau, query):
    bureau.crawl(1, *estate(bureau))
    bureau.crawl(2, *(records := estate(bureau, price=880_000)))
    assert query(EVENTS) == [("price_changed", 2)]

    def correct(*arguments):
        return CliRunner().invoke(main, ["correct", records[2].id, *arguments, "--project", str(tmp_path)])

    for refused in (("floor", "蒹葭路8号"), ("colour", "red"), ("total_price", "-5"), ("unit_no", "")):
        assert correct(*refused).exit_code == 2, refused
    assert not load_project(tmp_path).decisions
    assert correct("sale_status", "已售").exit_code == correct("总价", "88.5万").exit_code == 0
    assert query(UNIT) == [("sold", 885_000)]
    assert query("select sale_status from real_estate.unit_history") == [("sold",), ("sold",)]
    assert query("select label, text from quality.provenance where attribute = 'sale_status'") == [
        ("correction", "for_sale")
    ]
    bureau.crawl(3, *records, extractor="2")
    load_project(tmp_path).warehouse_path.unlink()
    assert query(UNIT) == [("sold", 885_000)] and query(EVENTS) == []
    assert not open_proposals(load_project(tmp_path))

    bureau.crawl(4, *estate(bureau, price=870_000), extractor="2")
    assert query(UNIT) == [("sold", 870_000)]
    [lapsed] = open_proposals(load_project(tmp_path))
    assert "'880000' to '870000'" in lapsed.question
    decide(load_project(tmp_path), lapsed.id, "accept")
    assert query(UNIT) == [("sold", 885_000)] and not open_proposals(load_project(tmp_path))
    bureau.crawl(5, *records, extractor="2")  # the old text returns, and its correction does not
    for decision in load_project(tmp_path).decisions:
        if decision.subject["attribute"] == "sale_status":
            undo(load_project(tmp_path), decision.id)
    assert query(UNIT) == [("for_sale", 880_000)]


def test_a_sale_that_is_corrected_as_false_is_not_counted_and_neither_is_its_return(tmp_path, bureau, query):
    bureau.crawl(1, *estate(bureau))
    bureau.crawl(2, *(records := estate(bureau, status="sold")))
    assert query(EVENTS) == [("sold", 2)]
    [decision] = correct_value(load_project(tmp_path), records[2].id, "sale_status", "可售")
    assert query(EVENTS) == query("from real_estate.sale") == []
    bureau.crawl(3, *estate(bureau))
    bureau.crawl(4, *estate(bureau, status="sold"))
    assert query(EVENTS) == [("sold", 4)]
    undo(load_project(tmp_path), decision.id)
    assert query(EVENTS) == [("returned", 3), ("sold", 2), ("sold", 4)]


def test_a_fused_records_value_is_corrected_emptied_or_filled_in(tmp_path, bureau, portal, query):
    bureau.crawl(1, project := bureau.project("青竹园", address="蒹葭路8号"))
    portal.crawl(1, portal.project("青竹园", address="蒹葭路8号"))
    assert query("select count(*) from real_estate.project") == [(1,)]
    for attribute, text in (
        ("address", ""),
        ("total_units", "12套"),
        ("total_units", "120套"),
        ("developer", "O'Neil"),
    ):
        correct_value(load_project(tmp_path), project.id, attribute, text)
    assert query("select address, total_units, developer from real_estate.project") == [(None, 120, "O'Neil")]


@pytest.fixture
def shop(tmp_path, feed):
    (tmp_path / "sites/shop.yaml").write_text("domain: products\nstart: [http://shop.example/]")
    return feed("all/shop")


def test_a_corrected_price_reaches_the_matcher_and_is_no_price_change(tmp_path, shop, query):
    for day, price in enumerate((99, 9800), 1):
        shop.crawl(day, offer := shop.record("offer", "k", name="水壶", price=Decimal(price), currency="CNY"))
    changed = "select previous_price, price from products.price_change"
    assert query(changed) == [(99, 9800)]
    seen = changes_since(load_project(tmp_path), "products", "offer", {}).version
    [decision] = correct_value(load_project(tmp_path), offer.id, "price", "¥98.00")
    assert query("select price from products.offer") == [(98,)] and query(changed) == []
    for price in (98, 9800):
        changes = changes_since(load_project(tmp_path), "products", "offer", seen)
        assert [record.values["price"] for record in changes.records] == [price]
        seen = changes.version
        (tmp_path / f"decisions/{decision.id}.yaml").unlink(missing_ok=True)


def test_a_name_or_an_address_is_no_count():
    def read(text):
        return read_typed("total_units", Attribute(type="integer"), text, datetime.now(UTC))

    assert set(map(read, ("120", "共120套", "总套数：１２０ 套", "120 units", "120套（含车位）"))) == {120}
    for text in ("蒹葭路8号", "12 Elm Street", "青禾2期", "8号楼"):
        with pytest.raises(InputError):
            read(text)
