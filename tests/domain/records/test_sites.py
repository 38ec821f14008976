"""From the markup of small invented sites to their records."""

import json
from datetime import date

import pytest

from gleanery.domain.growth.review import decide, open_proposals
from gleanery.omissions import collecting_omissions
from gleanery.project.folder import load_project


def table(labels, *rows, caption=""):
    head = "".join(f"<th>{label}</th>" for label in labels.split())
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row.split("|")) + "</tr>" for row in rows)
    return f"<table>{caption and f'<caption>{caption}</caption>'}<tr>{head}</tr>{body}</table>"


def link(address, text):
    return f'<a href="{address}">{text}</a>'


def units(area):
    return table("房号 楼层 建筑面积 销售状态", f"101|1|{area}|可售", f"102|1|{area}|已售")


def projects(*rows):
    return table("项目名称 开发商 所在区", *(f"{link(*row)}|青石置业有限公司|苇塘区" for row in rows))


def test_rows_that_look_alike_but_lead_to_different_pages_are_different_records_in_any_order(read_site):
    def site(*numbers):
        rows = (f"{link(f'/b?id={number}', '1号楼')}|6" for number in numbers)
        pages = {"/": projects(("/p", "松园")), "/p": table("楼栋名称 总层数", *rows)}
        return read_site(pages | {"/b?id=9": units(70), "/b?id=10": units(90)})

    made = site(9, 10, 9)
    assert len(made.of("building")) == 2
    assert len(made.of("unit")) == 4
    assert made.ids("unit", "unit_no", "gross_area") == site(10, 9).ids("unit", "unit_no", "gross_area")


@pytest.mark.parametrize(("second_id", "count"), [(2, 3), (7, 4)])
def test_a_row_that_slides_to_the_next_page_is_one_record_and_its_namesake_is_another(read_site, second_id, count):
    first = projects(("/p?id=1&from=1", "松园"), ("/p?id=2&from=1", "柏园")) + link("/?page=2", "下一页")
    second = projects((f"/p?id={second_id}&from=2", "柏园"), ("/p?id=3&from=2", "桐园"))
    assert len(read_site({"/": first, "/?page=2": second}).of("project")) == count


def test_a_project_list_with_a_row_for_each_permit_makes_permits_and_each_project_once(read_site):
    rows = [
        ("苇预售字第31号", "松园"),
        ("苇预售字第32号", "松园"),
        ("办理中", "柏园"),
        ("苇预售字第8号、第9号", "桐园"),
    ]
    cells = (f"{number}|{link(f'/p/{at}', name)}|青石置业有限公司|苇塘区" for at, (number, name) in enumerate(rows))
    made = read_site({"/": "<h2>预售项目</h2>" + table("预售许可证号 项目名称 开发商 所在区", *cells)})
    assert made.rows("permit", "permit_no", "project_name") == rows[:2]
    assert made.rows("project", "project_name") == [("松园",), ("柏园",), ("桐园",)]


@pytest.mark.parametrize(
    "branch",
    ["<li>{}<ul><li>{}</li><li>{}</li></ul></li>", "<dl><dt>{}</dt><dd>{} {}</dd></dl>", "<h3>{}</h3><p>{} {}</p>"],
)
def test_buildings_in_a_tree_of_links_get_their_projects(read_site, branch):
    names = {"a": "松园", "b": "柏园"}
    tree = "".join(
        branch.format(name, link(f"/{at}/1", "1号楼"), link(f"/{at}/2", "2号楼")) for at, name in names.items()
    )
    made = read_site({"/": f"<ul>{tree}</ul>"} | {f"/{at}/{n}": units(80) for at in names for n in (1, 2)})
    assert made.rows("building", "project_name", "building_name") == [
        (name, f"{n}号楼") for name in names.values() for n in (1, 2)
    ]
    assert len(made.of("unit")) == 8


PRICES = ("房号 建筑面积 单价 总价", "101|80|12000|96", "102|90|12000|108")
IN_YUAN = table(PRICES[0], "101|80|12000|960000", "102|90|12000|1080000")


@pytest.mark.parametrize(
    "page",
    [
        table(*PRICES, caption="价目表（金额单位：万元）"),
        "<p>单位：平方米、元/平方米、万元</p>" + table(*PRICES),
        table(*PRICES) + "<p>注：总价单位为万元。</p>",
        table(PRICES[0], "|(㎡)|(元/㎡)|(万元)", *PRICES[1:]),
        "<p>开发单位：开元置业</p><p>单位：万元</p>" + table(*PRICES),
        "<p>均价1.2万元（含装修）</p>" + IN_YUAN,
        "<table><tr><th>项目地址<td>河边路1号<tr><th>所在区<td>苇塘区<tr><th>总投资（万元）<td>9000</table>" + IN_YUAN,
        table(PRICES[0], "101|80|12000|960000") + "<p>单位：万元</p>" + table(PRICES[0], PRICES[2]),
        table(*PRICES[:2]) + "<p>注：金额单位为万元</p><h3>二楼</h3>" + table(PRICES[0], "102|90|12000|1080000"),
    ],
)
def test_a_unit_beside_the_table_applies_to_the_columns_that_it_suits(read_site, page):
    made = read_site({"/": projects(("/p", "松园")), "/p": page})
    assert made.rows("unit", "gross_area", "unit_price", "total_price") == [
        (80, 12000, 960_000),
        (90, 12000, 1_080_000),
    ]
    assert not made.strays


def test_a_price_is_checked_against_whichever_area_the_page_shows(read_site):
    page = table("房号 套内面积 单价 总价", "101|75|10000|950000", "102|75|10000|9500000")
    made = read_site({"/": projects(("/p", "松园")), "/p": page})
    assert made.rows("unit", "unit_no", "total_price") == [("101", 950_000), ("102", None)]


def test_an_id_is_not_a_name_nor_part_of_one(read_site):
    page = table(
        "所属项目 楼栋名称 总层数", f"{link('/p/4', '松园')} <em>4</em>|1号楼|6", "15|2号楼|6", "song-yuan|3号楼|6"
    )
    assert read_site({"/": page}).rows("building", "building_name", "project_name") == [
        ("1号楼", "松园"), ("2号楼", None), ("3号楼", None),
    ]  # fmt: skip


def test_a_listings_rooms_are_not_listings(read_site):
    rooms = [("客厅", 20.5, "南"), ("卧室", 12.5, "北"), ("厨房", 6.5, "北")]
    page = "".join(f"<div class=r><div>{a}</div><div>{b}平米</div><div>{c}</div></div>" for a, b, c in rooms)
    rows = (f"{link(f'/h/{n}', title)}|60㎡|70万" for n, title in enumerate(["安静一居", "近河两居"]))
    made = read_site({"/": table("房源标题 建筑面积 总价", *rows), "/h/0": f"<div>{page}</div>"})
    assert made.rows("listing", "title") == [("安静一居",), ("近河两居",)]
    assert "客厅" in [cell.text for cell in made.strays]


def test_json_keeps_a_records_count_and_gives_a_groups_floor_to_its_members(read_site):
    floors = [{"楼层": n, "list": [{"房号": "甲", "建筑面积": 60}, {"房号": "乙", "建筑面积": 70}]} for n in (1, 2)]
    record = {"code": 200, "data": {"项目名称": "柏园", "项目地址": "河边路2号", "buildingCount": 3}}
    made = read_site({"/": projects(("/a", "松园"), ("/b", "柏园")), "/a": {"data": floors}, "/b": record})
    assert made.rows("unit", "floor", "unit_no") == [(1, "乙"), (1, "甲"), (2, "乙"), (2, "甲")]
    assert [record["unmapped"] for record in made.of("project")] == [[], [("buildingCount", "3")]]


SALES = """
entities:
  sale:
    key: [day, area]
    attributes:
      day: {type: date, labels: [成交日]}
      area: {labels: [区域]}
      homes: {type: integer, labels: [套数]}
"""


@pytest.mark.parametrize("heading", ["<h2>{}成交情况</h2>", "<h2>成交情况</h2><p>统计日期：{}</p>", "<h3>{}</h3>"])
def test_a_day_in_a_tables_heading_belongs_to_its_rows(read_site, heading):
    days = {"2024年3月4日": 5, "2024-03-05": 7}
    page = "".join(heading.format(day) + table("区域 套数", f"苇塘|{n}", "杉岭|1") for day, n in days.items())
    assert read_site({"/": page}, SALES).rows("sale", "day", "homes") == [
        (date(2024, 3, 4), 1), (date(2024, 3, 4), 5), (date(2024, 3, 5), 1), (date(2024, 3, 5), 7),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("heading", "day"),
    [
        ("<h2>2024年3月4日预售许可</h2>", date(2024, 3, 4)),
        ("<h2>预售许可（截至2024年3月4日）</h2>", None),
        ("<h2>预售许可</h2><p>日期：2024-03-04</p>", None),
    ],
)
def test_a_headings_day_dates_a_permit_but_the_day_of_an_update_does_not(read_site, heading, day):
    page = heading + table("预售许可证号 项目名称", "A1|松园", "A2|柏园")
    assert read_site({"/": page}).rows("permit", "issue_date") == [(day,), (day,)]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (["25/03/2024", "-"], date(2024, 2, 1)),
        (["03/25/2024", "-"], date(2024, 1, 2)),
        (["25/03/2024", "03/25/2024"], None),
        (["04/03/2024", "-"], None),
    ],
)
def test_a_columns_plain_dates_settle_its_ambiguous_ones_even_from_a_later_page(read_site, others, expected):
    labels = "预售许可证号 项目名称 发证日期"
    first = table(labels, "A1|松园|01/02/2024", "A2|松园|-") + link("/?page=2", "下一页")
    second = table(labels, *(f"B{n}|柏园|{day}" for n, day in enumerate(others)))
    assert read_site({"/": first, "/?page=2": second}).rows("permit", "permit_no", "issue_date")[0] == ("A1", expected)


LEVELS = """
entities:
  line: {key: line_no, attributes: {line_no: {type: identifier, labels: [编号]}, line_name: {labels: [名称]}}}
  branch: {parent: line, key: branch_no, attributes: {branch_no: {type: identifier, labels: [编号]}, branch_name: {labels: [名称]}}}
  stop: {parent: branch, key: stop_no, attributes: {stop_no: {type: identifier, labels: [编号]}, stop_name: {labels: [名称]}}}
"""  # noqa: E501
GATES = "  gate: {parent: stop, key: gate_no, attributes: {gate_no: {type: identifier, labels: [出口]}}}"
WITH_PATTERNS = LEVELS.replace("branch_no: {", "branch_no: {pattern: 'B.+', ").replace(
    "stop_no: {", "stop_no: {pattern: 'S.+', "
)


@pytest.mark.parametrize("domain", [LEVELS + GATES, WITH_PATTERNS])
def test_a_skipped_level_is_known_by_the_lists_below_it_or_by_its_patterns(read_site, domain):
    def listed(*codes):
        return table("编号 名称", *(f"{link(f'/{code}', code)}|苇塘{code}" for code in codes))

    pages = {"/": listed("L1", "L2"), "/L1": listed("B1", "B2"), "/B1": listed("S1", "S2"), "/L2": listed("S3", "S4")}
    made = read_site(pages | {f"/S{n}": table("出口 方向", "A1|东", "A2|西") for n in range(1, 5)}, domain)
    assert made.rows("stop", "stop_no", "branch_no", "line_no") == [
        ("S1", "B1", "L1"), ("S2", "B1", "L1"), ("S3", None, "L2"), ("S4", None, "L2"),
    ]  # fmt: skip


COURSES = """
entities:
  course:
    key: subject
    attributes: {subject: {}, teacher: {}, starts: {type: date}, description: {}}
"""
TAUGHT = [(f"{craft} for beginners", name, date(2024, 9, n)) for n, (craft, name) in enumerate(
    [("Basketry", "Ida Fenn"), ("Joinery", "Tom Reed"), ("Weaving", "Una Holt")], 1
)]  # fmt: skip


def cards(subject_class="", teacher_class=""):
    return "".join(
        f"<div class=col><div class=card><div><h3 class='big {subject_class}'>{subject}</h3>"
        f"<div class='{teacher_class}'>{teacher}</div><p>{day}</p>"
        f"<footer><a class=footer-link href=/c/{day.day}>Apply</a></footer></div></div></div>"
        for subject, teacher, day in TAUGHT
    )


def test_cards_are_mapped_by_class_names_and_value_types_and_their_pages_give_the_description(read_site):
    about = "Eight evenings in the old mill, with all tools and materials provided by the school."
    page = f"<div><p>{about}</p><p><b>Teacher:</b> Ida Fenn</p><p><b>Starts:</b> 2024-09-01</p></div>"
    made = read_site({"/": cards("course-subject", "teacher"), "/c/1": page}, COURSES)
    assert made.rows("course", "subject", "teacher", "starts") == TAUGHT
    assert made.rows("course", "subject", "description")[0] == (TAUGHT[0][0], about)


def test_cards_are_mapped_by_the_labels_of_their_own_pages(read_site):
    pages = {f"/c/{day.day}": f"<p>Teacher: {name}</p><p>Subject: {subject}</p>" for subject, name, day in TAUGHT[:2]}
    made = read_site({"/": cards(), **pages}, COURSES)
    assert made.rows("course", "subject", "teacher", "starts") == TAUGHT


@pytest.mark.parametrize(
    ("domain", "changes"),
    [(COURSES, {}), ("", {"name": "course", "big": "subject", "column 2": "teacher", "column 3": "starts"})],
)
def test_cards_that_nothing_explains_become_one_proposal_that_maps_them(read_site, tmp_path, domain, changes):
    assert not read_site({"/": cards()}, domain).records
    (proposal,) = open_proposals(load_project(tmp_path))
    decide(load_project(tmp_path), proposal.id, "accept", changes)
    made = read_site({"/": cards()}, domain)
    assert made.rows("course", "subject", "teacher", "starts") == TAUGHT
    assert not made.proposals


@pytest.mark.parametrize("badge", ["", "<span class=badge>随时看房</span>"])
def test_listings_of_one_title_and_area_that_lead_to_different_pages_stay_apart(read_site, badge):
    def cards(numbers, more):
        card = (
            "<li><h3><a href='/sale/{0}.html'>临江{1}号地铁口南向两居诚心出售</a></h3><span class=rooms>2室1厅</span>"
            "<span class=area>7{1}平米</span>{2}<span class=price>{0}万</span></li>"
        )
        return f"<h2>二手房</h2><ul>{''.join(card.format(60 + n, n % 5, more) for n in numbers)}</ul>"

    made = read_site({"/": cards(range(3), "") + "<a href='/?page=2'>下一页</a>", "/?page=2": cards((3, 4, 5), badge)})
    assert len(made.of("listing")) == 6


def test_a_column_named_after_the_parents_entity_names_the_parent(read_site):
    domain = """entities:
      orchard: {key: orchard_name, attributes: {orchard_name: {}}}
      tree: {parent: orchard, key: tag, attributes: {tag: {type: identifier}, variety: {}}}
    """
    rows = "<tr><td>T-1<td>Elm Hill<td>Russet<tr><td>T-1<td>Dove Acres<td>Pippin"
    made = read_site({"/": f"<table><tr><th>Tag<th>Orchard<th>Variety{rows}</table>"}, domain)
    assert made.rows("tree", "orchard_name", "variety") == [("Dove Acres", "Pippin"), ("Elm Hill", "Russet")]


def test_the_limits_on_columns_and_on_nested_json_are_reported(read_site):
    deep = {"楼层": 1}
    for _ in range(8):
        deep = {"内层": deep}
    project = {"项目名称": "澜溪苑", "项目地址": "鹿鸣路8号"}
    for value, expected in ((deep, "6 levels"), ({f"f{n}": n for n in range(500)}, "500 columns")):
        with collecting_omissions() as omissions:
            read_site({"/": f"<script>var rows = {json.dumps([project | value] * 2)};</script>"})
        assert expected in " ".join(omissions)
    table = "<table><tr><th>项目名称<th>项目地址<tr><td>澜溪苑<td>鹿鸣路8号</table>"
    with collecting_omissions() as omissions:
        read_site({"/": f"<script>var settings = {json.dumps([deep])};</script>{table}"})
    assert not omissions
