import pytest

from tests.tables.markup import shown, table

HEAD = ("项目名称", "所在区", "套数")
RECORDS = [
    ("云杉苑", "东湖区", "120"),
    ("青禾里", "西岭区", "86"),
    ("望川府", "南川区", "45"),
    ("栖霞居", "东湖区", "9"),
]
LINES = ["|".join(record) for record in RECORDS]


def each(form, records=RECORDS):
    return "".join(form.format(*record) for record in records)


SPANS = "<li><span>{}</span><span>{}</span><span>{}</span></li>"
ITEMS = "<ul><li>{}</li><li>{}</li><li>{}</li></ul>"
CARD = "<div class=card><h3><a href=/p>{}</a></h3><p class=where>{}</p><p class=count>{}</p></div>"
LABELLED = "<div><p>项目名称：{}</p><p>所在区：{}</p><p>套数：{}</p></div>"


@pytest.mark.parametrize(
    "markup",
    [
        f"<ul>{each(SPANS, [HEAD, *RECORDS])}</ul>",
        each(ITEMS, [HEAD, *RECORDS]),
        f"<div class=top><b>{'</b><b>'.join(HEAD)}</b></div><div><ul>{each(SPANS)}</ul></div>",
        table("|".join(HEAD)) + f"<ul>{each(SPANS)}</ul>",
        f"<dl><dt><span>{'</span><span>'.join(HEAD)}</span></dt>{each(SPANS).replace('li>', 'dd>')}</dl>",
        each("<div><a href=/p><div>{}</div><div>{}</div><div>{}</div></a></div>", [HEAD, *RECORDS]).replace(
            "<a href=/p>", "<p hidden></p>", 1
        ),
        each(LABELLED),
        each("<dl><dt>项目名称<dd>{}<dt>所在区<dd>{}<dt>套数<dd>{}</dl>"),
        each("<table><tr><td>项目名称：<td colspan=3>{}<tr><td>所在区：<td>{}<td>套数：<td>{}</table>"),
        each("<p>项目名称：{}，所在区：{}，套数：{}</p>"),
    ],
)
def test_blocks_with_labels(read, markup):
    assert [shown(found) for found in read(markup)] == [["|".join(HEAD), *LINES]]


@pytest.mark.parametrize(
    "markup",
    [
        each(CARD),
        each(CARD, RECORDS[:2]) + "<div class=promo><a href=/x>现在下载应用</a></div>" + each(CARD, RECORDS[2:]),
        f"<div class=row>{each(CARD, RECORDS[:2])}</div><div class=row>{each(CARD, RECORDS[2:])}</div>",
        each("<a href=/p><div>{}</div><div>{}</div><div>{}</div></a>"),
        each("<li><a href=/p>{}</a><p>{} | {}</p></li>"),
        each("<h3><a href=/p>{}</a></h3><p>{}</p><p>{}</p>"),
        each("<dt><a href=/p>{}</a></dt><dd>{}</dd><dd>{}</dd>"),
        each("<a href=/p>{}</a> {} | {}<br>"),
        table(*(f"<a href=/p>{line.replace('|', '</a>|', 1)}" for line in LINES)),
    ],
)
def test_blocks_without_labels(read, markup):
    assert [shown(found) for found in read(markup)] == [[None, *LINES]]


def test_a_missing_field_leaves_its_column_blank(read):
    [found] = read(each(CARD).replace("<p class=where>西岭区</p>", ""))
    assert shown(found)[2] == "青禾里||86"


def test_a_number_keeps_its_unit_and_currency(read):
    [found] = read(
        each("<li><a href=/p>{}</a><p><b>{2}</b>万</p><p><i>¥</i><span>{2}</span></p></li>".replace("{}", "{0}"))
    )
    assert found.rows[0] == ["云杉苑", "120万", "¥120"]


def test_a_colon_in_a_headline_makes_no_label(read):
    titles = ["专家：今年雨水偏多需要提前防范", "东湖区三所新学校今日同时开学", "提醒：周末部分路段将临时封闭"]
    [found] = read(
        "".join(f"<li><a href=/n>{title}</a><span>2024-01-0{day}</span>" for day, title in enumerate(titles, 1))
    )
    assert (found.labels, [cells[0] for cells in found.rows]) == (None, titles)


def test_one_row_below_a_header_block_is_a_list(read):
    assert [shown(found) for found in read(each(ITEMS, [HEAD, RECORDS[0]]))] == [["|".join(HEAD), LINES[0]]]


def test_boxes_of_lists_are_not_records(read):
    items = each("<li><a href=/n>{}项目的预售许可已经核发</a><span>{}</span><span>{}</span></li>")
    found = read(
        "".join(f"<div class=box><h2>{title}</h2><ul>{items}</ul></div>" for title in ("通知", "公告", "动态"))
    )
    assert [(one.name, len(one.rows)) for one in found] == [("通知", 4), ("公告", 4), ("动态", 4)]


def test_a_table_in_each_card_is_a_nested_set(read):
    outer, inner = read(each(LABELLED.replace("</div>", table("楼号|层数", "1栋|6", "2栋|11") + "</div>"), RECORDS[:2]))
    assert (shown(outer)[1:], inner.parent, inner.parent_rows) == (LINES[:2], 0, [0, 0, 1, 1])


def test_links_stay_with_their_card(read):
    [found] = read(each(CARD))
    assert [(anchor.row, anchor.column) for anchor in found.anchors] == [(0, 0), (1, 0), (2, 0), (3, 0)]


def test_the_last_page_may_have_one_card(read):
    [found] = read("<ul><li><h3><a href=/p>云杉苑</a></h3><p>地址：湖滨路8号</p><p>套数：120</p></li></ul>")
    assert (found.kind, shown(found), len(found.anchors)) == ("list", ["|地址|套数", "云杉苑|湖滨路8号|120"], 1)


def test_cells_that_only_a_stylesheet_puts_in_rows(read):
    [found] = read(f"<div>{each('<div>{}</div>' * 3, [HEAD, *RECORDS])}</div>")
    assert shown(found) == ["|".join(HEAD), *LINES]


def test_a_table_between_cards_is_not_lost(read):
    found = read(each(CARD, RECORDS[:2]) + table("名称：|远岫置业", "电话：|5550100") + each(CARD, RECORDS[2:]))
    assert [(one.kind, len(one.rows)) for one in found] == [("list", 4), ("detail", 1)]
