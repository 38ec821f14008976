"""Lists without labels and sheets in sections, in invented markup after the styles of common CSS frameworks."""

import pytest

from tests.tables.markup import shown

ESTATES = [
    ("云杉苑", "河西区", 120, "2024-03-05"),
    ("青禾里", "河东区", 86, "2024-04-11"),
    ("望山居", "南山区", 45, "2024-05-20"),
    ("听涛府", "北湖区", 230, "2024-06-02"),
]
SHEET = {
    "Display": {"Size": "6.1 in", "Resolution": "2532x1170", "Panel": "OLED"},
    "Battery": {"Capacity": "3200 mAh", "Fast charging": "Yes", "Standby": "Up to 20 h"},
    "Body": {"Weight": "172 g", "Sealing": "IP68", "Frame": "Aluminium"},
}
TITLE = "<h3><a href=/{2}>{0}</a></h3>"
CARD = f"<div class=item>{TITLE}<p>{{2}}万</p></div>"


def each(record, estates=ESTATES):
    return "".join(record.format(*estate) for estate in estates)


def tags(item):
    return "".join(item.format(f"{n}室") for n in range(1, 6))


@pytest.mark.parametrize(
    ("holder", "record", "cells"),
    [
        ("table", "<tr><td>{0}<td>{1}", "{0}|{1}"),
        ("table", "<tr><td><a href=/{2}>{0}</a><td>{1}", "{0}|{1}"),
        ("div", f"<div class=card>{TITLE}<p>{{1}}</p></div>", "{0}|{1}"),
        ("div", "<a href=/{2}><h3>{0}</h3><p>{1}</p></a>", "{0}|{1}"),
        ("ul", f"<li>{TITLE}<p><a href=/a>{{1}}</a></p><p><a href=/{{2}}>{{2}}万</a></p></li>", "{0}|{1}|{2}万"),
        ("div", f"<div>{TITLE}<ul>{tags('<li><span>{}</span>')}</ul></div>", "{0}" + tags("|{}")),
        ("div", f"<div>{TITLE}<p>{{2}}万</p>{tags('<a href=/t>{}</a>')}</div>", "{0}|{2}万" + tags("|{}")),
        ("div", f"<div>{TITLE}<p>2室/{{2}}平米/南/{{2}}元/月</p></div>", "{0}|2室|{2}平米|南|{2}元/月"),
        ("div", "<div><h3><a href=/{2}>{0} | 公示</a></h3><p>{3}</p></div>", "{0} | 公示|{3}"),
        ("div", "<div><a href=/{2}>新<span class=highlight>{0}</span>公示</a><p>{3}</p></div>", "新{0}公示|{3}"),
        ("dl", "<dt>{3}</dt><dd><a href=/{2}>{0}公示</a></dd>", "{3}|{0}公示"),
        ("div", f"<p>{{3}}</p>{TITLE}<p>{{1}}</p>", "{3}|{0}|{1}"),
        ("div", "<div>{3}</div><a href=/{2}>{0}公示</a>", "{3}|{0}公示"),
        (
            "ul",
            f"<li><div><div>{TITLE}<div class=foot><p class=foot-l><a href=/a>{{3}}</a></p></div></div></div><p>{{1}}",
            "{0}|{3}|{1}",
        ),
    ],
)
def test_every_record_of_a_list_without_labels_is_read(read, holder, record, cells):
    [found] = read(f"<{holder}>{each(record)}</{holder}>")
    assert shown(found) == [None, *(cells.format(*estate) for estate in ESTATES)]


def test_a_featured_record_stays_in_its_list(read):
    record = "<li><a href=/{2}>{0}公示</a><span>{3}</span>"
    featured = each(record + "<p>摘要</p><div class=marks><em>置顶</em><i class=new>新</i></div>", ESTATES[:1])
    [found] = read(f"<ul>{featured}{each(record, ESTATES[1:])}</ul>")
    assert [cells[0] for cells in found.rows] == [f"{estate[0]}公示" for estate in ESTATES]


def test_a_short_group_of_the_main_list_is_no_side_bar(read):
    many = [(f"{name}{n}期", area, units + n, day) for name, area, units, day in ESTATES for n in range(4)]
    found = read(f"<h2>东区</h2><div>{each(CARD, many)}</div><h2>西区</h2><div>{each(CARD)}</div>")
    assert [(one.name, len(one.rows)) for one in found] == [("东区", 16), ("西区", 4)]


def test_recommendations_are_left_out_only_beside_other_data(read):
    cards = f"<h2>猜你喜欢</h2><div>{each(CARD)}</div>"
    facts = "".join(f"<p>{label}: {value}</p>" for pairs in SHEET.values() for label, value in pairs.items())
    assert [one.kind for one in read(f"<div>{facts}</div>{cards}")] == ["detail"]
    assert [one.kind for one in read(cards)] == ["list"]


def test_a_hidden_view_of_the_same_records_is_left_out_but_another_tab_is_not(read):
    def hidden(address):
        return f"<div hidden>{each(f'<div class=big><a href=/{address}>{{0}}全景</a><p>{{2}}万</p></div>')}</div>"

    cards = f"<div>{each(CARD)}</div><p>共4套</p>"
    assert len(read(cards + hidden("{2}"))) == 1
    assert len(read(cards + hidden("other{2}"))) == 2


@pytest.mark.parametrize(
    ("holder", "section", "pair"),
    [
        ("div", "<h3>{}</h3><table>{}</table>", "<tr><td>{}<td>{}"),
        ("table", "<tr><th>{}<th></tr>{}", "<tr><td>{}<td>{}"),
        ("div", "<h4>{}</h4><div class=grid>{}</div>", "<div class=font-bold>{}</div><div>{}</div>"),
        ("div", "<h3>{}</h3><dl>{}</dl>", "<dl><dt>{}</dt><dd><a href=#>?</a></dd><dd>{}</dd></dl>"),
        (
            "div",
            "<div><h3><button>{}</button></h3><div><div><ul>{}</ul></div></div></div>",
            "<li><div class=row><div class=col-4>{}</div><div class=col-8>{}</div></div></li>",
        ),
        (
            "div",
            "<div><div class=title>{}</div><div><table><tr>{}</table></div></div>",
            "<td><div><span class=item-label>{}</span><span>{}</span></div></td>",
        ),
    ],
)
def test_a_sheet_in_sections_is_one_detail_named_by_its_heading(read, holder, section, pair):
    sections = (
        section.format(title, "".join(pair.format(*one) for one in own.items())) for title, own in SHEET.items()
    )
    [found] = read(f"<h2>Specs</h2><{holder}>{''.join(sections)}</{holder}>")
    pairs = [one for own in SHEET.values() for one in own.items()]
    assert (found.name, list(zip(found.labels, found.rows[0], strict=True))) == ("Specs", pairs)


def test_a_sheet_may_have_long_values(read):
    rows = "".join(f"<tr><th>{label}<td>{'as tested ' * 20}" for own in SHEET.values() for label in own)
    [found] = read(f"<table>{rows}</table>")
    assert (found.kind, len(found.labels)) == ("detail", 9)


def test_a_sort_order_or_a_more_link_is_no_part_of_a_name(read):
    orders = "<ul><li><h3><a href=?a>默认</a></h3><li><h3><a href=?b>小区均价</a></h3></ul>"
    [found] = read(f"<h2>在售楼盘<span><a href=/m>更多...</a></span></h2>{orders}<div>{each(CARD)}</div>")
    assert found.name == "在售楼盘"


def test_remarks_above_cards_are_not_their_header(read):
    remarks = "<ul><li>少选一些<li>换个词语<li>放宽一点</ul>"
    facts = "".join(f"<p class=fact{chr(97 + n)}>{{2}}{n}米</p>" for n in range(9))
    [found] = read(f"{remarks}<ul>{each(f'<li><div>{{1}}</div><div>{TITLE}{facts}</div><div>{{2}}万</div>')}</ul>")
    assert (found.labels, len(found.rows[0])) == (None, 12)


def test_filters_and_paragraphs_hidden_for_search_engines_are_no_data(read):
    choices = "".join(f"<div class=filter-row>{label}：<b>一</b> <b>二</b></div>" for label in ("等级", "类型", "周期"))
    hidden = "<div style='display:none'><p>均价：1200</p><p>开发商：云杉置业</p><p>总户数：60</p></div>"
    assert read(f"<div class=page>{choices}</div>{hidden}") == []
