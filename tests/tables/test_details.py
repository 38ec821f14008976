import pytest

from gleanery.tables.vocabulary import TableVocabulary
from tests.tables.markup import row, shown, table

PAIRS = [("项目名称", "云杉苑"), ("开发商", "远岫置业有限公司"), ("总套数", "120"), ("开盘时间", "2024-01-05 09:30")]
EXPECTED = ["|".join(texts) for texts in zip(*PAIRS, strict=True)]


def each(form, around="<div>{}</div>"):
    return around.format("".join(form.format(*pair) for pair in PAIRS))


@pytest.mark.parametrize(
    "markup",
    [
        each("<tr><td>{}：<td>{}", "<table>{}</table>"),
        each("<tr><td>{}<td>{}", "<table>{}</table>"),
        each("<tr><th>{}<td>{}", "<table>{}</table>"),
        each("<tr><th>{}<th>{}", "<table>{}</table>"),
        each("<tr><td>{}<td>:<td>{}", "<table>{}</table>"),
        each("<tr><td><img src=dot.gif><td>{}：<td><td>{}", "<table>{}</table>"),
        each("<tr><td>{}：{}", "<table>{}</table>"),
        each("<tr><td>{}<td><input readonly value='{}'>", "<table>{}</table>"),
        each("<table><tr><td>{}：<td>{}</table>"),
        table("|".join(PAIRS[0] + PAIRS[1]), "|".join(PAIRS[2] + PAIRS[3])),
        table("<td rowspan=2>概况</td>|" + "|".join(PAIRS[0] + PAIRS[1]), "|".join(PAIRS[2] + PAIRS[3])),
        table(
            row("项目名称|开发商", "th"),
            "云杉苑|远岫置业有限公司",
            row("总套数|开盘时间", "th"),
            "120|2024-01-05 09:30",
        ),
        each("<dt>{}</dt><dd>{}</dd>", "<dl>{}</dl>"),
        each("<dl><dt>{}：</dt><dd>{}</dd></dl>"),
        each("<div><dt>{}</dt><dd>{}</dd></div>", "<dl>{}</dl>"),
        each("<li><span>{}</span>{}</li>", "<ul>{}</ul>"),
        each("<li><span>{}：</span><a href=/x>{}</a></li>", "<ul>{}</ul>"),
        each("<div><div>{}</div><div>{}</div></div>"),
        each("<div><div>{}：</div><div><p>{}</p></div></div>"),
        each("<div class=a>{}</div><div class=b>{}</div>"),
        each("<span><span>{}</span>: <a href=/x>{}</a></span><br>"),
        each("<b>{}:</b> {}<br>"),
        each("<b>{}：</b>{}"),
        each("<div><div>{1}</div><div>{0}</div></div>"),
        each("{}：{}&nbsp;&nbsp;"),
        each("{}：{}；"),
        each("<p>● {}：{}</p>"),
        each("<p>1、{}：{}</p>"),
    ],
)
def test_one_record_in_many_forms(read, markup):
    assert [(found.kind, shown(found)) for found in read(markup)] == [("detail", EXPECTED)]


@pytest.mark.parametrize(
    "markup",
    [
        table("Maker|Norvik", "Lens mount|Bayonet", "Sensor|24 MP", "Weight|410 g"),
        "<p>Maker: Norvik</p><p>Lens mount: Bayonet</p><p>Sensor: 24 MP</p><p>Weight: 410 g</p>",
        "<p>Maker: Norvik | Lens mount: Bayonet | Sensor: 24 MP | Weight: 410 g</p>",
    ],
)
def test_english_pairs(read, markup):
    assert [shown(found) for found in read(markup)] == [
        ["Maker|Lens mount|Sensor|Weight", "Norvik|Bayonet|24 MP|410 g"]
    ]


def test_blank_values_spaced_labels_and_colons_in_values(read):
    [found] = read("<p>副 标 题：远山：一部游记</p><p>传真：</p><p>比例: 16:9</p><p>网址：http://a.example/x</p>")
    assert shown(found) == ["副 标 题|传真|比例|网址", "远山：一部游记||16:9|http://a.example/x"]


SECTIONS = table(
    "<td colspan=2>卖方</td>", "名称：|甲", "电话：|1", "<td colspan=2>许可证</td>", "名称：|乙", "日期：|2"
)


def test_sections_are_one_record_whose_labels_may_repeat(read):
    [found] = read(SECTIONS)
    assert (found.name, found.labels, found.sections) == (
        "卖方",
        ["名称", "电话", "名称", "日期"],
        ["", "", "许可证", "许可证"],
    )


def test_a_section_that_names_an_entity_is_a_table_of_its_own(read):
    found = read(SECTIONS, TableVocabulary(names=frozenset({"许可证"})))
    assert [(one.name, one.rows) for one in found] == [("卖方", [["甲", "1"]]), ("许可证", [["乙", "2"]])]


def test_sections_in_like_boxes_are_not_taken_for_cards(read):
    box = "<div class=box><h3>{}</h3><ul><li><span>{}：</span>{}<li><span>{}：</span>{}</ul></div>".format
    [found] = read(box("概况", *PAIRS[0], *PAIRS[1]) + box("销售", *PAIRS[2], *PAIRS[3]))
    assert shown(found) == EXPECTED


def test_labels_that_come_again_make_a_list(read):
    [found] = read("名称：甲<br>价格：1<br><hr>名称：乙<br>价格：2<br><hr>名称：丙<br>价格：3")
    assert (found.kind, shown(found)) == ("list", ["名称|价格", "甲|1", "乙|2", "丙|3"])


def test_a_link_stays_with_its_value(read):
    [found] = read(table("名称：|云杉苑", "许可证：|<a href=/permit>A01</a>"))
    assert [(row, column, element.get("href")) for row, column, element in found.anchors] == [(0, 1, "/permit")]


def test_a_list_in_a_value_does_not_part_the_record(read):
    detail, inner = read(table("名称：|云杉苑", "楼栋：|" + table("楼号|层数", "1栋|6", "2栋|7"), "地址：|湖滨路"))
    assert (shown(detail), inner.name, len(inner.rows)) == (["名称|楼栋|地址", "云杉苑||湖滨路"], "楼栋", 2)


def test_titled_tables_with_the_same_labels_are_separate_records(read):
    days = [
        table(f"<td colspan=2>{day}成交</td>", f"套数：|{n}", f"面积：|{n}00")
        for n, day in enumerate(("昨日", "今日"), 1)
    ]
    assert [(one.kind, one.name, one.rows) for one in read("".join(days))] == [
        ("detail", "昨日成交", [["1", "100"]]),
        ("detail", "今日成交", [["2", "200"]]),
    ]


def test_a_tall_label_may_have_a_list_for_its_value(read):
    payments = ["<td rowspan=3>付款：</td>|期号|日期|金额", "1|2024-01-05|100", "2|2024-06-05|200"]
    detail, inner = read(table("名称：|<td colspan=3>云杉苑</td>", *payments, "地址：|<td colspan=3>湖滨路</td>"))
    assert shown(detail) == ["名称|地址", "云杉苑|湖滨路"]
    assert (inner.name, shown(inner)) == ("付款", ["期号|日期|金额", "1|2024-01-05|100", "2|2024-06-05|200"])


def test_one_row_of_pairs_above_a_list_is_not_part_of_its_header(read):
    found = read(table("名称|云杉苑|地址|东湖", "楼栋名称|层数|套数|用途", "1栋|6|24|住宅"))
    assert [(one.kind, len(one.labels)) for one in found] == [("detail", 2), ("list", 4)]


def test_a_space_parts_familiar_labels_from_their_values(read):
    [found] = read("<ul><li>项目名称 云杉苑<li>建筑面积 89 ㎡<li>朝向 南北<li>开盘日期 2024-03-01</ul>")
    assert shown(found) == ["项目名称|建筑面积|朝向|开盘日期", "云杉苑|89 ㎡|南北|2024-03-01"]


@pytest.mark.parametrize("lines", ["项目名称 Name|建筑面积 Area|开盘日期 Date", "云杉苑 120|青禾里 86|望川府 45"])
def test_a_space_in_headings_or_after_names_makes_no_pairs(read, lines):
    assert read(f"<p>{lines.replace('|', '<p>')}") == []


def test_labels_may_have_an_acronym_or_accents(read):
    [found] = read("<ul><li>品牌：远岫<li>CPU 型号：K9<li>Durée de vie: 8 ans</ul>")
    assert shown(found) == ["品牌|CPU 型号|Durée de vie", "远岫|K9|8 ans"]


def test_a_bracket_around_a_pair_is_not_part_of_its_value(read):
    [found] = read("<p>（来源：东湖日报）<p>【作者：林岫】<p>面积：89（含阳台）")
    assert found.rows == [["东湖日报", "林岫", "89（含阳台）"]]
