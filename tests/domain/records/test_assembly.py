"""The shapes that sites take. Every name and number here is invented."""

from decimal import Decimal

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gleanery.crawl.reading import Role
from gleanery.domain import recent_cache
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable

PATH = ("project_name", "building_name", "unit_no")


def table(labels, *rows, kind="list", name=None, **more):
    def cells(line):
        return [cell.strip("_") for cell in line.split()]

    return WebTable(kind, name, labels and cells(labels), [cells(row) for row in rows], **more)


def detail(labels, row, name=None):
    return table(labels, row, kind="detail", name=name)


def grid(*rows, **more):
    return table("楼层 房号 建筑面积", *(rows or ["1 101 80"]), kind="grid", **more)


def projects(*names):
    return table("项目名称 项目地址 开发商", *(f"{name} 河边路1号 青石公司" for name in names))


def buildings(*names):
    return table("楼号 总层数 总套数", *(f"{name} 6 12" for name in names))


def in_project(*page):
    return [projects("松园")], ((0, 0, "松园"), page)


def in_building(*page):
    return in_project([buildings("1号楼")], ((0, 0, "1号楼"), page))


def test_permit_list_leads_through_project_and_building_to_a_unit_and_its_page(make):
    unit_page = ([detail("房号 套内面积 销售状态 建筑面积", "1-101 61.5 已售 80")],)
    grid_page = [grid("1 101 80", "1 102 90", legend_words=["待售", "可售"])], ((0, 0), unit_page)
    project_page = [detail("项目名称 项目地址 容积率", "松园 河边路1号 2.1"), buildings("1号楼")], ((1, 0), grid_page)
    made = make(([table("预售许可证号 项目名称 发证日期", "2024001 松园 2024-01-05")], ((0, 0), project_page)))
    assert made.rows("unit", *PATH, "inner_area", "sale_status") == [
        ("松园", "1号楼", "101", Decimal("61.5"), "not_yet_for_sale"),
        ("松园", "1号楼", "102", None, "for_sale"),
    ]
    assert made.rows("permit", "permit_no", "project_name") == [("2024001", "松园")]
    assert not made.strays


def test_two_permits_make_one_project_for_the_buildings_that_they_lead_to(make):
    permits = table(
        "预售许可证号 项目名称 开发商 发证日期", "A1 松园 青石公司 2024-01-05", "A2 松园 青石公司 2024-03-05"
    )
    made = make(([permits], ((0, 0), ([buildings("1号楼")],)), ((0, 1), ([buildings("2号楼")],))))
    assert made.rows("project", "project_name", "developer") == [("松园", "青石公司")]
    assert made.rows("building", *PATH[:2], "permit_no") == [("松园", "1号楼", "A1"), ("松园", "2号楼", "A2")]


def test_permit_of_another_project_does_not_lend_its_buildings_to_the_page_that_lists_it(make):
    newest = table("预售许可证号 项目名称 发证日期", "B7 柏园 2024-01-05")
    made = make(in_project([newest], ((0, 0), ([buildings("1号楼")],))))
    assert made.rows("building", *PATH[:2]) == [("柏园", "1号楼")]


def test_permits_on_a_project_page_refer_to_it_and_stay_apart(make):
    permits = [detail("预售许可证号 发证机关 发证日期", f"{number} 建设局 2024-01-05") for number in ("A1", "A2")]
    assert make(in_project(permits)).rows("permit", "permit_no", "project_name") == [("A1", "松园"), ("A2", "松园")]


def test_flat_list_makes_the_same_records_as_a_tree_of_pages(make):
    flat = table("项目名称 楼号 房号 建筑面积", "松园 1号楼 101 80", "松园 2号楼 101 80", "柏园 1号楼 101 80")
    made = make(([flat],))
    assert [len(made.of(entity)) for entity in ("project", "building", "unit")] == [2, 3, 3]
    assert make(in_building([grid()])).records.keys() < made.records.keys()


def test_detail_holds_for_a_list_above_it_and_for_the_later_pages_of_that_list(make):
    heading = detail("项目名称 楼号 总层数", "松园 3号楼 6")
    made = make(([grid("1 101 80"), heading],), ([grid("2 201 80")],))
    assert made.rows("unit", *PATH) == [("松园", "3号楼", "101"), ("松园", "3号楼", "201")]


def test_each_of_several_details_heads_the_grid_after_it(make):
    first, second = (detail("楼号 总层数 总套数", f"{name} 6 12") for name in ("东楼", "西楼"))
    made = make(in_project([first, grid("1 101 80"), second, grid("1 101 90")]))
    assert made.rows("unit", "building_name", "gross_area") == [("东楼", 80), ("西楼", 90)]


def test_pager_may_turn_from_one_building_to_the_next(make):
    pages = [([detail("项目名称 楼号 总层数", f"松园 {name} 6"), grid()],) for name in ("1号楼", "2号楼")]
    assert make(*pages).rows("unit", "building_name") == [("1号楼",), ("2号楼",)]


def test_nested_sets_belong_to_the_rows_that_hold_them(make):
    inner = table(
        "房号 建筑面积 销售状态", "101 80 可售", "102 80 可售", "101 90 已售", parent=0, parent_rows=[0, 0, 1]
    )
    made = make(in_project([buildings("1号楼", "2号楼"), inner]))
    assert made.rows("unit", *PATH[1:]) == [("1号楼", "101"), ("1号楼", "102"), ("2号楼", "101")]


def test_headings_name_the_buildings_and_entrances_of_grids(make):
    made = make(
        in_project([grid(name=name) for name in ("松园1号楼1单元", "松园1号楼2单元", "2号楼楼盘表", "梅苑楼盘表")])
    )
    expected = [("1号楼", "1单元"), ("1号楼", "2单元"), ("2号楼", None), ("梅苑", None)]
    assert made.rows("unit", "building_name", "entrance") == expected


def test_rows_that_all_link_to_one_page_get_their_own_grids_once(make):
    shared = ([grid(name="1号楼"), grid("1 101 90", name="2号楼")],)
    made = make(in_project([buildings("1号楼", "2号楼")], ((0, 0), shared), (("again", 0, 1), shared)))
    assert made.rows("unit", "building_name", "gross_area") == [("1号楼", 80), ("2号楼", 90)]
    assert len(made.of("building")) == 2


def test_unit_keeps_its_id_when_a_sale_moves_it_under_another_heading(make):
    def site(for_sale, sold):
        return in_project([grid(*for_sale, name="可售房源"), grid(*sold, name="已售房源")])

    before, after = site(["1 101 80", "1 102 80"], ["1 103 80"]), site(["1 101 80"], ["1 102 80", "1 103 80"])
    assert make(before).ids("unit", "unit_no") == make(after).ids("unit", "unit_no")


def test_skipped_level_gets_one_nameless_record_so_that_units_reach_their_project(make):
    made = make(([projects("松园", "柏园")], ((0, 0), ([grid()],)), ((0, 1), ([grid()],))))
    assert made.rows("unit", *PATH) == [("松园", None, "101"), ("柏园", None, "101")]


def test_links_name_the_levels_that_no_table_does(make):
    towers = [table(None, "梅苑 查看", "兰苑 查看")], ((0, 0, "查看"), ([grid()],)), ((0, 1, "查看"), ([grid()],))
    made = make(([table(None, "1 松园", "2 柏园")], ((0, 0, "松园"), towers), ((0, 1, "柏园"), ([grid()],))))
    assert made.rows("unit", *PATH) == [("松园", "兰苑", "101"), ("松园", "梅苑", "101"), ("柏园", None, "101")]


def test_row_may_link_to_each_of_its_buildings(make):
    made = make(([projects("松园")], ((0, 0, "1栋"), ([grid()],)), ((0, 0, "2栋"), ([grid()],))))
    assert made.rows("unit", *PATH) == [("松园", "1栋", "101"), ("松园", "2栋", "101")]


def test_tabs_keep_their_record_unless_they_mention_a_sibling(make):
    tabs = [((Role.SECTION, text), ([grid(f"1 {number} 80")],)) for text, number in (("1#楼盘表", 101), ("2号楼", 102))]
    assert make(in_building([], *tabs)).rows("unit", *PATH[1:]) == [("1号楼", "101"), ("2号楼", "102")]


def test_grid_beside_a_selector_belongs_to_the_building_without_a_page_of_its_own(make):
    unit_page = ([detail("房号 朝向", "101 南")],)
    children = ((0, 0), unit_page), ((1, 1, "2号楼"), ([grid("1 101 90")],))
    made = make(in_project([grid("1 101 80"), buildings("1号楼", "2号楼")], *children))
    assert made.rows("unit", "building_name", "gross_area", "orientation") == [("1号楼", 80, "南"), ("2号楼", 90, None)]


def test_grid_beside_a_selector_is_not_counted_again_if_it_repeats_one_of_its_pages(make):
    pages = [((1, row), ([grid()],)) for row in (0, 1)]
    made = make(in_project([grid(), buildings("1号楼", "2号楼")], ((0, 0), ([detail("房号 朝向", "101 南")],)), *pages))
    assert made.rows("unit", "building_name") == [("1号楼",), ("2号楼",)]
    assert not made.strays


def test_detail_that_lists_buildings_in_one_cell_makes_no_building_of_that_list(make):
    page = [detail("项目名称 开发商 楼栋", "松园 青石公司 1号楼、2号楼")]
    links = [((0, 0, name), ([grid()],)) for name in ("1号楼", "2号楼")]
    assert make(in_project(page, *links)).rows("building", *PATH[:2]) == [("松园", "1号楼"), ("松园", "2号楼")]


def test_detail_without_a_name_takes_its_title_or_else_its_link(make):
    def page(title):
        return (
            [detail("开发商 项目地址 所在区县 容积率", "青石公司 河边路1号 河东区 2", name=title), buildings("1号楼")],
        )

    made = make(([], ((Role.EXPLORE, "详情"), page("松园小区")), ((Role.EXPLORE, "柏园"), page("基本信息"))))
    assert made.rows("building", "project_name") == [("松园小区",), ("柏园",)]


def test_one_frame_heads_the_next(make):
    frames = ((Role.PART,), ([detail("楼号 总层数 总套数", "5号楼 6 12")],)), ((Role.PART,), ([grid()],))
    assert make(in_project([], *frames)).rows("unit", *PATH) == [("松园", "5号楼", "101")]


def test_page_describes_its_record_and_never_renames_it(make):
    made = make(in_project([detail("项目名称 项目地址 容积率", "松园（备案名） 河边路一号 2.1")]))
    assert made.rows("project", "project_name", "address", "plot_ratio") == [("松园", "河边路1号", Decimal("2.1"))]


def test_page_completes_a_name_that_its_row_cut_short(make):
    made = make(([projects("松园二期北…")], ((0, 0), ([detail("项目名称 容积率", "松园二期北区 2.1")],))))
    assert made.rows("project", "project_name") == [("松园二期北区",)]


def test_childs_page_fills_a_parents_blanks_and_nothing_else(make):
    page = ([detail("房号 建筑面积 项目名称 开发商 所在区县", "101 80 松园一期 别家公司 河东区")],)
    made = make(in_building([grid()], ((0, 0), page)))
    assert made.rows("project", "project_name", "developer", "district") == [("松园", "青石公司", "河东区")]


def test_childrens_column_does_not_make_new_projects(make):
    made = make(in_project([table("楼号 项目名称 总层数", "1号楼 松园A区 6", "2号楼 松园B区 6")]))
    assert made.rows("building", *PATH[:2]) == [("松园", "1号楼"), ("松园", "2号楼")]


def test_list_that_proves_its_building_column_may_go_on_to_siblings(make):
    first, second = ([table("楼号 房号 建筑面积", f"{name} 101 80")] for name in ("1号楼", "2号楼"))
    made = make(in_project([buildings("1号楼")], ((0, 0), (first,)), ("next", (second,))))
    assert made.rows("unit", *PATH[1:]) == [("1号楼", "101"), ("2号楼", "101")]


def test_linked_record_of_the_same_entity_is_a_sibling(make):
    made = make(in_project([projects("柏园")], ((0, 0), ([buildings("1号楼")],))))
    assert made.rows("building", *PATH[:2]) == [("柏园", "1号楼")]
    assert [project["parent"] for project in made.of("project")] == [None, None]

    next_door = ([detail("房号 建筑面积 朝向", "102 90 南")],)
    page = [detail("房号 建筑面积", "101 80")], ((0, 0, "下一套"), next_door)
    made = make(in_building([grid("1 101 80", "1 102 90")], ((0, 0), page)))
    assert made.rows("unit", "unit_no", "orientation") == [("101", None), ("102", "南")]


def test_building_known_by_address_keeps_its_id_and_answers_to_the_name_on_its_page(make):
    listed = table("坐落 总层数 总套数", "河边路1号 6 12")
    bare = make(in_project([listed]))
    page = ([detail("楼号 总层数", "1号楼 6")],)
    units = ([table("楼号 房号 建筑面积", "1号楼 101 80")],)
    made = make(in_project([listed], ((0, 0), page), ((Role.SECTION, "房源"), units)))
    assert made.ids("building", "building_name") == {("1号楼",): bare.of("building")[0]["id"]}
    assert made.rows("unit", *PATH) == [("松园", "1号楼", "101")]


def test_grid_and_list_of_one_building_show_the_same_units(make):
    views = [grid("1 甲 80", "2 乙 90"), table("房号 套内面积 销售状态", "甲 60 可售", "乙 70 已售")]
    for tables in (views, views[::-1]):
        assert make(in_building(tables)).rows("unit", "floor", "inner_area") == [(1, 60), (2, 70)]


def test_one_number_on_two_floors_is_two_units(make):
    made = make(in_building([grid("1 101 80", "1-3 商铺 80", "-1-3 商铺 80", "-1 101 80", "甲层 01 80", "乙层 01 80")]))
    assert len(made.of("unit")) == 6
    assert {(-1, "商铺"), (1, "商铺"), (-1, "101"), (1, "101")} < set(made.rows("unit", "floor", "unit_no"))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.permutations(["松园 河东区 甲公司", "松园 河西区 甲公司", "松园 河西区 乙公司", "柏园 河东区 甲公司"]),
    st.integers(1, 3),
)
def test_twins_stay_apart_with_the_same_ids_in_any_order_and_on_any_page(make, rows, cut):
    def ids(*pages):
        made = make(*(([table("项目名称 所在区县 开发商", *page)],) for page in pages))
        return made.ids("project", "project_name", "district", "developer")

    assert ids(rows[:cut], rows[cut:]) == ids(sorted(rows))
    assert len(set(ids(rows).values())) == 4


def test_children_that_name_their_project_stay_with_the_twin_that_led_to_them(make):
    twins = table("项目名称 所在区县 开发商", "松园 河东区 甲公司", "松园 河西区 甲公司")
    pages = [((0, row), ([table("项目名称 楼号 总层数", "松园 1号楼 6")],)) for row in (0, 1)]
    assert make(([twins], *pages)).rows("building", "district") == [("河东区",), ("河西区",)]


def test_unknown_column_tells_twins_apart_but_a_repeated_row_is_one_record(make):
    made = make(in_building([table("房号 建筑面积 翼别", "101 80 左", "101 80 右", "102 80 左", "102 80 左")]))
    assert made.rows("unit", "unit_no") == [("101",), ("101",), ("102",)]


def test_cells_alike_in_one_grid_are_two_units_whose_ids_survive_a_sale(make):
    def ids(*words):
        return list(make(in_building([grid("1 101 80", "1 101 80", legend_words=list(words))])).records)

    assert len(ids("可售", "可售")) == 4
    assert ids("可售", "可售") == ids("已售", "可售") == ids("可售", "已售")


def test_row_that_slides_to_the_next_page_after_a_sale_is_one_record(make):
    first, second = (([table("项目名称 楼号 房号 销售状态", f"松园 1号楼 101 {word}")],) for word in ("已售", "可售"))
    assert make(first, second).rows("unit", "sale_status") == [("sold",)]


def test_ids_ignore_width_script_and_brackets(make):
    assert make(([projects("華庭（Ａ區）")],)).records.keys() == make(([projects("华庭(A区)")],)).records.keys()


def test_what_is_not_understood_is_kept(make):
    units = table("房号 建筑面积 飘窗个数", "101 很大 2", "_ 80 1")
    made = make(in_building([units, table("车次 发车站", "K1 东站")]))
    [unit] = made.of("unit")
    assert unit["unmapped"] == [("飘窗个数", "2")]
    assert [(each.attribute, each.text) for each in unit["rejected"]] == [("gross_area", "很大")]
    assert [stray.text for stray in made.strays] == ["80", "1", "K1", "东站"]
    assert {stray.parent_id for stray in made.strays} == {made.of("building")[0]["id"]}


def test_unit_that_no_page_places_is_published_with_that_reason(make):
    [unit] = make(([grid()],)).of("unit")
    assert [each.attribute for each in unit["rejected"]] == ["building_id"]


def test_forgetting_old_units_changes_no_record(make, monkeypatch):
    site = in_building(
        [grid(*(f"1 {number} 80" for number in range(101, 120)))], ((0, 0), ([detail("房号 朝向", "101 南")],))
    )
    remembered = make(site).records
    monkeypatch.setattr(recent_cache, "REMEMBERED", 2)
    assert make(site).records == remembered


def test_another_domain_needs_no_code(make):
    school = {"key": "name", "attributes": {"name": {"labels": ["School"]}, "town": {"labels": ["Town"]}}}
    seats = {"type": "integer", "labels": ["Seats"]}
    course = {"parent": "school", "key": "code", "attributes": {"code": {"labels": ["Code"]}, "seats": seats}}
    domain = Domain(name="schools", entities={"school": school, "course": course})
    made = make(([table("School Town", "Ash Lea")], ((0, 0), ([table("Code Seats", "M1 30")],))), domain=domain)
    assert made.rows("course", "name", "code", "seats") == [("Ash", "M1", 30)]


def test_a_section_gives_its_rows_their_district_building_or_floor(make):
    listed = projects("松园")
    listed.sections = ["区域：青石港"]
    units = table("房号 建筑面积", "101 80", "101 81", sections=["1号楼", "2号楼"])
    made = make(([listed], ((0, 0, "松园"), ([units],))))
    assert made.rows("unit", "district", "building_name") == [("青石港", "1号楼"), ("青石港", "2号楼")]
    units.sections = ["第1层", "第2层"]
    assert make(in_building([units])).rows("unit", "floor") == [(1,), (2,)]


def test_like_lists_under_status_headings_have_those_statuses(make):
    lists = [table("房号 建筑面积", "101 80", name="可售房源"), table("房号 建筑面积", "102 80", name="已售房源")]
    assert make(in_building(lists)).rows("unit", "unit_no", "sale_status") == [("101", "for_sale"), ("102", "sold")]


def test_a_parent_named_only_in_its_first_row_holds_for_those_below(make):
    units = table("楼号 房号 建筑面积", "1号楼 101 80", "_ 102 80", "2号楼 101 80", "_ 102 80")
    assert make(in_project([units])).rows("unit", "building_name") == [("1号楼",)] * 2 + [("2号楼",)] * 2
