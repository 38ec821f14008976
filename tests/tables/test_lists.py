import pytest

from tests.tables.markup import row, shown, table

HEAD, ONE, TWO = "项目名称|所在区|套数", "云杉苑|东湖区|120", "青禾里|西岭区|86"


@pytest.mark.parametrize(
    "markup",
    [
        table(HEAD, ONE, TWO),
        table(row(HEAD, "th"), ONE, TWO),
        table(HEAD, ONE, HEAD, TWO),
        table(HEAD, ONE, TWO) * 2,
        table(HEAD) + table(ONE, TWO),
        f"<div>{table(HEAD + '|')}</div><div>{table(ONE)}{table(TWO)}</div>",
        table("<td colspan=3>预售公示</td>", "<td colspan=2>单位：套</td>|2024年1月", HEAD, ONE, TWO),
        table(HEAD, ONE, TWO, "<td colspan=2>合 计</td>|206", "<td colspan=3>注：数据仅供参考。</td>"),
        table(HEAD, ONE, TWO, "<td colspan=2>共 2 条</td>|<a href=?p=2>下一页</a>"),
        table(HEAD, ONE, TWO) + table("1|<a href=?p=2>2</a>|<a href=?p=3>...</a>"),
        table("|" + HEAD + "||||", "|" + ONE + "||||", "|" + TWO + "||||"),
        table(HEAD, ONE, "<td colspan=3></td>", "||", TWO),
        table(HEAD, ONE + "|<td style='display:none'>假</td>", row("假|假|0", attributes="style='display: none'"), TWO),
        table(HEAD, "云杉<span style='display:none'>假</span>苑|东湖区|120", TWO),
        table("<input type=checkbox>|" + HEAD, "<input type=checkbox>|" + ONE, "<input type=checkbox>|" + TWO),
        table(f"<a href=/>首页</a><br><a href=/a>新闻</a>|{'<td>' + table(HEAD, ONE, TWO).replace('|', '')}</td>"),
        f"<table><form>{row(HEAD)}{row(ONE)}</form>{row(TWO)}</table>",
        table(*(f"<td>{table(line)}</td>" for line in (HEAD, ONE, TWO))),
        table("项目名称|云杉苑|青禾里", "所在区|东湖区|西岭区", "套数|120|86"),
        "<div class=nav><a href=/>首页</a>" + table(HEAD, ONE, TWO),
        "<div style='display:none'>" + table(HEAD, ONE, TWO) + "</div>",
    ],
)
def test_one_list_in_many_forms(read, markup):
    assert [shown(found) for found in read(markup)] == [[HEAD, ONE, TWO]]


@pytest.mark.parametrize(
    "lines",
    [
        ["代码|名称", "0101|云杉苑", "0102|青禾里", "0103|望川府"],
        ["姓名|部门", "林一|财务", "周二|人事", "吴三|法务"],
        ["省份|人口", "甲省|120", "乙省|86", "丙省|40"],
        ["Fruit|Stock", "Apple|12", "Pear|30", "Plum|7"],
        ["Team|Won|Lost|Points", "Otters|12|3|36", "Herons|9|6|27"],
        [
            "学校|所在地|隶属|层次",
            "东湖大学|东湖|教育厅|本科",
            "西岭学院|西岭|教育厅|专科",
            "南川大学|南川|教育厅|本科",
        ],
        ["|Invoice|Retail", "Base|$5,000|$6,000", "Delivery|$80|$80"],
        ["地区|2022年|2023年", "东湖|12|14", "西岭|9|11", "南川|3|5"],
        [HEAD, ONE],
        [HEAD],
    ],
)
def test_a_plain_first_row_is_known_for_a_header(read, lines):
    [found] = read(table(*lines))
    assert (found.kind, shown(found)) == ("list", lines)


def test_a_list_that_says_it_is_empty_has_no_records(read):
    assert [shown(found) for found in read(table(HEAD, "<td colspan=3>暂无数据</td>"))] == [[HEAD]]


def test_a_header_of_two_rows_joins_its_texts(read):
    top = "<td rowspan=2>区域</td>|<td colspan=2>住宅</td>|<td colspan=2>商业</td>"
    [found] = read(table(top, "套数|面积|套数|面积", "东湖|3|300|1|80", "西岭|4|410|0|0"))
    assert shown(found)[:2] == ["区域|住宅 / 套数|住宅 / 面积|商业 / 套数|商业 / 面积", "东湖|3|300|1|80"]


def test_a_spanning_cell_is_repeated_with_its_link(read):
    [found] = read(table("项目名称|楼号|套数", "<td rowspan=2><a href=/p>云杉苑</a></td>|1栋|60", "2栋|48"))
    assert shown(found)[1:] == ["云杉苑|1栋|60", "云杉苑|2栋|48"]
    assert [(anchor.row, anchor.column) for anchor in found.anchors] == [(0, 0), (1, 0)]


def test_a_record_may_take_two_rows(read):
    def record(first, second):
        return [first, f"<td colspan=2>{second}</td>"]

    lines = record("<td rowspan=2>序号</td>|名称|日期", "地址")
    lines += record("<td rowspan=2>1</td>|云杉苑|2024-01-05", "湖滨路8号")
    lines += record("<td rowspan=2>2</td>|青禾里|2024-02-11", "岭南街2号")
    [found] = read(table(*lines))
    assert shown(found) == ["序号|名称|日期|地址", "1|云杉苑|2024-01-05|湖滨路8号", "2|青禾里|2024-02-11|岭南街2号"]


def test_a_line_below_every_record_belongs_to_it(read):
    [found] = read(table(HEAD, ONE, "<td colspan=3>地址：湖滨路8号</td>", TWO, "<td colspan=3>地址：岭南街2号</td>"))
    assert shown(found) == [f"{HEAD}|地址", f"{ONE}|湖滨路8号", f"{TWO}|岭南街2号"]


@pytest.mark.parametrize("is_in_own_row", [False, True])
def test_a_set_inside_a_record_knows_its_parent(read, is_in_own_row):
    sets = [table("楼号|层数", "<a href=/b>1栋</a>|6", "2栋|11"), table("楼号|层数", "A座|30")]
    if is_in_own_row:
        lines = [
            row(HEAD),
            row(ONE),
            f"<tr><td colspan=3>{sets[0]}</tr>",
            row(TWO),
            f"<tr><td colspan=3>{sets[1]}</tr>",
        ]
    else:
        lines = [row(f"{HEAD}|楼栋"), row(f"{ONE}|{sets[0]}"), row(f"{TWO}|{sets[1]}")]
    outer, inner = read(table(*lines))
    assert [cells[:3] for cells in outer.rows] == [ONE.split("|"), TWO.split("|")]
    assert shown(inner) == ["楼号|层数", "1栋|6", "2栋|11", "A座|30"]
    assert (inner.parent, inner.parent_rows) == (0, [0, 0, 1])
    assert (len(outer.anchors), len(inner.anchors)) == (0, 1)


def test_links_buttons_and_clickable_rows_stay_with_their_cells(read):
    first = row("<a href=/1>云杉苑</a>|东湖区|120|<input type=button value=查看 onclick=go(1)>")
    second = row(f"{TWO}|<a href=/2><img src=go.gif></a>", attributes="onclick=go(2)")
    [found] = read(table(f"{HEAD}|操作", first, second))
    assert [(row, column, element.tag) for row, column, element in found.anchors] == [
        (0, 0, "a"),
        (0, 3, "input"),
        (1, 0, "tr"),
        (1, 3, "a"),
    ]


def test_one_table_element_may_hold_a_detail_and_two_lists(read):
    title = "<td colspan=4>{}</td>".format
    lines = ["名称：|云杉苑|地址：|湖滨路8号", title("楼栋"), "楼号|层数|套数|用途", "1栋|6|24|住宅", "2栋|11|44|住宅"]
    found = read(table(*lines, title("证照"), "证号|日期|机关|状态", "A01|2024-01-05|市住建局|有效"))
    assert [(one.kind, one.name, len(one.rows)) for one in found] == [
        ("detail", None, 1),
        ("list", "楼栋", 2),
        ("list", "证照", 1),
    ]


@pytest.mark.parametrize(
    "markup",
    [
        table("<caption>预售公示</caption>", HEAD, ONE),
        table("<td colspan=3>预售公示</td>", HEAD, ONE),
        "<h2>预售公示</h2><p>单位：套</p>" + table(HEAD, ONE),
        "<div class=box-title>预售公示 <a href=/more>更多</a></div>" + table(HEAD, ONE),
        "<img src=t.gif alt=预售公示>" + table(HEAD, ONE),
        "<ul><li class=on><a href=#a>预售公示</a><li><a href=#b>现售公示</a></ul>" + table(HEAD, ONE),
        "<ul><li>简介<li>预售公示</ul><div><div>欢迎</div><div style=display:none>" + table(HEAD, ONE) + "</div></div>",
    ],
)
def test_a_table_is_named(read, markup):
    assert [found.name for found in read(markup)] == ["预售公示"]


@pytest.mark.parametrize(
    "markup",
    [
        table("<a href=/>首页</a>|<a href=/a>政务公开</a>|<a href=/b>办事指南</a>|<a href=/c>联系我们</a>"),
        table("项目名称：|<input name=a>|区域：|<select><option>东湖</select>", "日期：|<input name=b>|类型：|<input>"),
        table("一|二|三|四|五|六|七").replace("table", "nav"),
        "<div class=footer>地址：湖滨路8号<br>电话：5550100<br>邮编：000000</div>",
        "<p>地址：湖滨路8号 电话：5550100 邮编：000000</p><p>版权所有</p>",
        "<p>记者：为什么这样做？</p><p>他说，天气很好。</p><p>会议于10:30开始，见 http://a.example 。</p>",
        "".join(
            f"<dl><dt>{label}：<dd><a href=/>不限</a> <a href=/1>甲</a> <a href=/2>乙</a></dl>"
            for label in ("区域", "价格")
        ),
    ],
)
def test_menus_forms_footers_and_prose_are_not_tables(read, markup):
    assert read(markup) == []


def test_tables_side_by_side_are_two_lists_under_one_name(read):
    half = f"<div class=ad_left>{table(HEAD, '<a href=/p>云杉苑</a>|<b>东湖区</b>|<i>120</i>', TWO)}</div>"
    assert [(found.name, len(found.rows)) for found in read(f"<h2>> 名单</h2>{half}{half.replace('86', '87')}")] == [
        ("名单", 2)
    ] * 2


def test_a_header_over_every_record_makes_one_list(read):
    assert [shown(found) for found in read(table(HEAD, ONE) + table(HEAD, TWO))] == [[HEAD, ONE, TWO]]


def test_a_row_of_tabs_is_not_the_header_of_the_table_below(read):
    assert [shown(found) for found in read(table("新房|二手房|租赁") + table(HEAD, ONE, TWO))] == [[HEAD, ONE, TWO]]
