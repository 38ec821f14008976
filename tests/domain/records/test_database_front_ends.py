"""Invented registers that are shown as flat tables, whose rows link to each other by id."""

import pytest

from gleanery.crawl.reading import Role
from gleanery.domain.columns.matcher import shared_matcher
from gleanery.domain.records.own_pages import as_detail_if_own_row, label_own_number
from gleanery.tables.model import WebTable


def linked(labels, *rows):
    """Each row ends with the addresses that it links to."""
    table = WebTable("list", None, labels, [list(row[:-1]) for row in rows])
    table.row_links = [[f"http://bureau.test/{path}" for path in row[-1].split()] for row in rows]
    return table


def test_a_unit_takes_its_project_from_the_row_of_the_building_that_it_links_to(make):
    units = linked(
        ["所属楼栋", "房号", "建筑面积"], ("1号楼", "101", "80.5", "u/1 b/7"), ("1号楼", "101", "91.0", "u/2 b/8")
    )
    buildings = linked(
        ["所属项目", "楼栋名称", "总层数"], ("澜溪花园", "1号楼", "6", "b/7 p/1"), ("砚山府", "1号楼", "9", "b/8 p/2")
    )
    made = make(([], ((Role.SECTION, "房屋"), ([units],)), ((Role.SECTION, "楼栋"), ([buildings],))))
    assert made.rows("unit", "project_name", "total_floors", "unit_no") == [
        ("澜溪花园", 6, "101"),
        ("砚山府", 9, "101"),
    ]
    assert len(made.of("building")) == 2


@pytest.mark.parametrize(("label", "path", "kind"), [("id", "7", "detail"), ("id", "8", "list"), ("序号", "7", "list")])
def test_a_list_of_one_row_is_a_detail_at_the_address_of_its_id(label, path, kind):
    table = WebTable("list", None, [label, "楼栋名称"], [["7", "1号楼"]])
    as_detail_if_own_row(table, f"http://bureau.test/buildings/{path}")
    assert table.kind == kind


@pytest.mark.parametrize(("path", "attribute"), [("880421.html", "listing_no"), ("17.html", None)])
def test_a_number_that_the_address_holds_is_the_records_own(real_estate, path, attribute):
    table = WebTable("detail", None, ["小区名称", "建筑面积", "安居编号"], [["澜溪花园", "80㎡", "880421"]])
    matcher = shared_matcher(real_estate, {})
    label_own_number(real_estate, table, matcher.match(table), "listing", f"http://homes.test/{path}")
    assert matcher.match(table, only="listing").columns[2].attribute == attribute
