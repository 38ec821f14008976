"""Spans, struck values, raised marks, cut texts and icons, on invented tables."""

import pytest

from gleanery.errors import GleaneryError
from tests.tables.markup import row, shown, table

CELLS = {
    "<del>16800</del>15800": "15800",
    "15800 <span style='text-decoration: line-through'>16800</span>": "15800",
    "<s>在售</s><br>售罄": "售罄",
    "<del>16800</del>": "16800",
    "<del>16800</del>元": "16800元",
    "120<sup>1</sup>": "120",
    "120<sup><a href=#n><span>[</span>2<span>]</span></a></sup>套": "120套",
    "120<span style='vertical-align: super'>3</span>": "120",
    "<sup>1</sup>120": "120",
    "89m<sup>2</sup>": "89m2",
    "3×10<sup>4</sup>": "3×10^4",
    "$19<sup>99</sup>": "$19.99",
    "1<sup>st</sup>": "1st",
    "<a href=/p title='湖滨路8号云杉苑二期'>湖滨路8号…</a>": "湖滨路8号云杉苑二期",
    "<td title='地址：湖滨路8号云杉苑'>湖滨路...</td>": "湖滨路8号云杉苑",
    "<a href=/p title='点击查看'>湖滨路8号…</a>": "湖滨路8号…",
    "<img src=a.gif alt=已售>": "已售",
    "<i class=tick aria-label=Yes></i>": "Yes",
    "<img src=a.jpg alt=外景 height=200>": "",
    "<img src=a.gif alt=新>在售": "在售",
}


@pytest.mark.parametrize(("cell", "text"), CELLS.items())
def test_a_cell_gives_its_value_in_a_list_and_in_a_detail(read, cell, text):
    [found] = read(table(row("名称|价格|日期", "th"), f"云杉苑|{cell}|2024-01-05", "青禾里|13200|2024-02-11"))
    assert found.rows[0] == ["云杉苑", text, "2024-01-05"]
    [found] = read(table("名称：|云杉苑", f"价格：|{cell}", "日期：|2024-01-05"))
    assert found.rows == [["云杉苑", text, "2024-01-05"]]


def test_a_struck_value_in_running_text_gives_way_only_within_its_pair(read):
    [found] = read("<p>原价：<del>170</del> 现价：<del>168</del>158</p><p>名称：云杉苑</p>")
    assert shown(found) == ["原价|现价|名称", "170|158|云杉苑"]


def test_a_cards_former_price_is_a_column_of_its_own(read):
    [found] = read("".join(f"<div><h3>Lamp {n}</h3><p><s>{n}9</s><b>{n}5</b></p></div>" for n in (1, 2, 3)))
    assert found.rows[0] == ["Lamp 1", "19", "15"]


@pytest.mark.parametrize("height", [0, 2, 9])
def test_a_span_ends_with_its_group_of_rows(read, height):
    first = row(f"<td rowspan={height}>东湖区</td>|云杉苑|60") + row("青禾里|48")
    head = row("区域|名称|套数", "th")
    [found] = read(
        f"<table><thead>{head}</thead><tbody>{first}</tbody><tbody>{row('南湾区|望山居|45')}</tbody></table>"
    )
    assert shown(found)[1:] == ["东湖区|云杉苑|60", "东湖区|青禾里|48", "南湾区|望山居|45"]


def test_a_value_beyond_the_header_is_kept(read):
    [found] = read(table(row("名称|套数", "th"), "云杉苑|60", "青禾里|48|已停售", "望山居|45"))
    assert shown(found) == ["名称|套数|", "云杉苑|60|", "青禾里|48|已停售", "望山居|45|"]


def test_a_wide_table_is_read_whole_or_refused(read):
    head = row("|".join(f"列{n}" for n in range(2_000)), "th")
    [found] = read(table(head, "|".join(map(str, range(2_000)))))
    assert (found.labels[-1], found.rows[0][-1]) == ("列1999", "1999")
    with pytest.raises(GleaneryError, match="2,000 columns"):
        read(table(head, *(f"<td colspan=1000>甲{n}</td>|<td colspan=1000>{n}</td>" for n in range(1_001))))
