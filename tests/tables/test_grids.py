import pytest

from gleanery.page.parse import parse_page
from gleanery.page.stylesheets import with_stylesheets
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import TableVocabulary
from tests.tables.markup import row, shown, table

FLOORS = {"2F": [("201", 0), ("202", 1), ("203", 0)], "1F": [("101", 1), ("102", 1), ("103", 0)]}
WORDS, COLOURS, CLASSES = ("可售", "已售"), ("#00ff00", "#ffff00"), ("free", "gone")
EXPECTED = [(floor, number, WORDS[state]) for floor, units in FLOORS.items() for number, state in units]
STATUSES = TableVocabulary(status_words=frozenset(WORDS))
CSS = ".free { background: lime } /* old */ td.gone, li.gone { background-color: rgb(255, 255, 0) }"


def fill(form, state, number=""):
    return form.format(n=number, word=WORDS[state], colour=COLOURS[state], name=CLASSES[state])


def grid(tile, line="<tr><td>{}</td>{}</tr>", around="<table>{}</table>"):
    lines = (line.format(floor, "".join(fill(tile, s, n) for n, s in units)) for floor, units in FLOORS.items())
    return around.format("".join(lines))


def legend(entry, around="<div>图例：{}</div>"):
    return around.format(fill(entry, 0) + fill(entry, 1))


def units(found):
    assert [one.kind for one in found] == ["grid"]
    return [(*cells[:2], word) for cells, word in zip(found[0].rows, found[0].legend_words, strict=True)]


SWATCHES = legend("<span style='background:{colour}'></span>{word} ")
PAINTED = grid("<td bgcolor={colour}>{n}</td>")
CLASSED = grid("<td class='unit {name}'><a href=/u>{n}</a></td>")


@pytest.mark.parametrize(
    "markup",
    [
        SWATCHES + PAINTED,
        PAINTED + legend("<td bgcolor={colour}>{word}</td>", "<table><tr>{}</table>"),
        legend("<td>{word}：<td bgcolor={colour}>&nbsp;", "<table><tr>{}</table>") + PAINTED,
        legend("<font color={colour}>■</font>{word}(3套) ") + PAINTED,
        legend("<i class='key {name}'></i>{word}") + CLASSED,
        f"<style>{CSS}</style>{SWATCHES}{CLASSED}",
        legend("<img src=/img/{name}.gif>{word}") + grid("<td><img src=../img/{name}.gif>{n}</td>"),
        legend("<font color={colour}>{word}</font> ") + grid("<td><font color={colour}>{n}</font></td>"),
        SWATCHES + grid("<td bgcolor={colour}>{n}</td>", "<tr><td>{}<td><table><tr>{}</table></tr>"),
        SWATCHES + grid("<div style='background:{colour}'>{n}</div>", "<tr><th>{}<td>{}</tr>"),
        SWATCHES + grid("<li style='background:{colour}'>{n}</li>", "<div><b>{}</b><ul>{}</ul></div>", "<div>{}</div>"),
        SWATCHES
        + grid("<a href=/u style='background:{colour}'>{n}</a>", "<div><span>{}</span>{}</div>", "<div>{}</div>"),
        SWATCHES + grid("<div style='background:{colour}'>{n}</div>", "<div><div>{}</div>{}</div>", "<div>{}</div>"),
        SWATCHES + grid("<dd style='background:{colour}'>{n}</dd>", "<dt>{}</dt>{}", "<dl>{}</dl>"),
    ],
)
@pytest.mark.parametrize("vocabulary", [None, STATUSES])
def test_the_legend_explains_each_tile(read, markup, vocabulary):
    assert units(read(markup, vocabulary)) == EXPECTED


@pytest.mark.parametrize("tile", ["<td>{n}<br>{word}</td>", "<td>{n}({word})</td>", "<td>{n}<img alt={word}></td>"])
def test_a_tile_may_state_its_status(read, tile):
    assert units(read(grid(tile), STATUSES)) == EXPECTED


def test_an_external_stylesheet_explains_a_grid():
    page = parse_page(f"<link rel=stylesheet href=../site.css>{SWATCHES}{CLASSED}".encode(), "http://b.example/a/1")
    assert units(read_tables(with_stylesheets(page, {"http://b.example/site.css": CSS.encode()}.get))) == EXPECTED


def test_tooltips_become_columns_and_a_tile_need_not_be_numbered(read):
    tiles = (
        "<td title='面积：89 ㎡&#10;用途：住宅'><a href=/u>101</a></td>|<td title='面积：9 ㎡<br>备注：公用'>门廊</td>"
    )
    [found] = read(table("楼层|<td colspan=2>房号</td>", f"第 1 层|{tiles}"))
    assert shown(found) == ["楼层|房号|面积|用途|备注", "第 1 层|101|89 ㎡|住宅|", "第 1 层|门廊|9 ㎡||公用"]
    assert [(anchor.row, anchor.column) for anchor in found.anchors] == [(0, 1)]


def test_column_groups_tell_equal_numbers_apart(read):
    header = "楼层|<td colspan=2>1单元</td>|<td colspan=2>2单元</td>"
    [found] = read(table(header, "2|201|202|201|202", "1|101|102|101|102"))
    assert shown(found)[:4] == ["楼层||单元", "2|201|1单元", "2|202|1单元", "2|201|2单元"]


def test_a_heading_may_span_several_rows_of_tiles(read):
    [found] = read(table("<td rowspan=2>2层</td>|201|202", "203|204", "1层|101|102"))
    assert [cells[0] for cells in found.rows] == ["2层"] * 4 + ["1层"] * 2


def test_each_building_has_its_own_grid(read):
    found = read(f"{SWATCHES}<h3>1号楼</h3>{PAINTED}<h3>2号楼</h3>{PAINTED}")
    assert [(one.name, len(one.rows)) for one in found] == [("1号楼", 6), ("2号楼", 6)]


def test_a_list_of_numbers_is_not_a_grid(read):
    lines = ["房号|楼层|面积|总价", "101|1|120|300", "102|1|135|320", "201|2|120|310"]
    [found] = read(SWATCHES + table(*lines), STATUSES)
    assert (found.kind, shown(found)) == ("list", lines)


def test_the_legend_explains_the_rows_of_a_list(read):
    lines = [row(f"{number}|89.5|住宅", attributes=f"bgcolor={COLOURS[state]}") for number, state in FLOORS["2F"]]
    [found] = read(SWATCHES + table("房号|面积|用途", *lines), STATUSES)
    assert (found.kind, found.legend_words) == ("list", ["可售", "已售", "可售"])


def test_a_legend_leaves_the_tables_around_it_alone(read):
    keys = legend("<td bgcolor={colour}>{word}</td>", "<table><tr>{}</table>")
    headed = PAINTED.replace("<table>", "<table><tr><td>楼层<td colspan=3>房号")
    found = read(table("名称|云杉苑", "地址|湖滨路") + f"{keys}<h3>A栋</h3>{headed}", STATUSES)
    assert [(one.kind, one.name) for one in found] == [("detail", None), ("grid", "A栋")]


@pytest.mark.parametrize(
    "tile",
    [
        "<td bgcolor={colour}>房号：{n}<br>面积：89</td>",
        "<td bgcolor={colour}>{n}<br>89.5㎡<br>住宅</td>",
        "<td><div style='background:{colour}'>■<a href=/u>{n}</a></div></td>",
    ],
)
def test_a_tile_may_show_more_than_its_number(read, tile):
    assert units(read(SWATCHES + grid(tile), STATUSES)) == EXPECTED
