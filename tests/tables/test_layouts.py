"""Less usual ways to build a list, a detail or a grid. Every name and number is invented."""

import pytest

from gleanery.tables.vocabulary import TableVocabulary
from tests.tables.markup import row, shown, table

HEAD = "项目名称|所在区域|套数"
ROWS = ["翠湖名苑|东湖区|80", "江畔人家|西城区|117", "书香门第|南山区|154"]
PAIRS = {"项目名称": "翠湖名苑", "开发单位": "恒瑞置业", "总套数": "312", "开盘日期": "2019-05-01"}
STATUSES = TableVocabulary(status_words=frozenset(("可售", "已售")))
MENU = table("|".join(f"<a href=/{n}>栏目{n}</a>" for n in range(5)))


def each(form, lines=ROWS):
    return "".join(form.format(*line.split("|")) for line in lines)


def wrapped(form, lines):
    return ["|".join(form.format(cell) for cell in line.split("|")) for line in lines]


def columns(part):
    return table(*("|".join(line.split("|")[part]) for line in (HEAD, *ROWS)))


@pytest.mark.parametrize(
    "markup",
    [
        table(HEAD, f"<td colspan=3><div>{table(*ROWS)}</div></td>"),
        table(*wrapped("<td><table><tr><td>{}</table></td>", [HEAD, *ROWS])),
        table(*wrapped("<img alt={}>", [HEAD]), *ROWS),
        table(*wrapped("<th><button>{}</button></th>", [HEAD]), *ROWS),
        table(*wrapped("<th>{}<i class=iconfont>&#xe61a;</i></th>", [HEAD]), *ROWS),
        table("|三月清单||", *(f"|{line}" for line in (HEAD, *ROWS)), "|注：数据截至三月底。||"),
        table("<td colspan=2>项目名称</td>|所在区域|套数")
        + table(*(f"<td colspan=2>{r}".replace("|", "</td>|", 1) for r in ROWS)),
        "<style>td .x {display: none} @media (max-width: 600px) {td .x {display: inline}}</style>"
        + table(HEAD, *wrapped("{}<span class=x>77</span>", ROWS)),
        "<style>.x {display: none} td .x {display: inline}</style>" + table(HEAD, *wrapped("<b class=x>{}</b>", ROWS)),
        f"<div>{table(HEAD, *ROWS)}</div><div class=table-fixed>{columns(slice(2))}</div>",
        table(f"{HEAD}|{HEAD}", f"{ROWS[0]}|{ROWS[1]}", f"{ROWS[2]}|||"),
    ],
)
def test_a_list_is_the_same_however_it_is_built(read, markup):
    assert list(map(shown, read(markup))) == [[HEAD, *ROWS]]


def test_frozen_columns_are_joined_to_the_rest(read):
    left, right = table("序号|区县代码", "1|11", "2|12", "3|13"), table(HEAD, *ROWS)
    [found] = read(f"<div class=frozen>{left}</div><div>{right}</div>")
    assert shown(found)[:2] == [f"序号|区县代码|{HEAD}", f"1|11|{ROWS[0]}"]


def test_a_label_over_single_values_is_a_list_but_a_box_of_links_is_not(read):
    links = [f"<a href=/{n}>{line[:4]}</a>" for n, line in enumerate(ROWS)]
    [found] = read(table(row("项目名称", "th"), *links))
    assert (shown(found), len(found.anchors)) == (["项目名称", "翠湖名苑", "江畔人家", "书香门第"], 3)
    assert read(table(row("友情链接", "th"), *links)) == []


@pytest.mark.parametrize(
    "markup",
    [
        MENU + f"<table>{each('<tr><td colspan=2><a href=/p>{}</a><tr><td>{}<td>{}')}</table>",
        f"<dl>{each('<dt><a href=/p>{}</a><span>{}</span><dd>{}')}</dl>",
        f"<div>{each('<h3>{}</h3><p>区域：{}</p><p>套数：{}</p>')}</div>",
        MENU + each("<table><tr><td><a href=/p>{}</a><td>{}<td>{}</table>"),
    ],
)
def test_a_record_may_be_several_siblings_and_a_menu_is_none(read, markup):
    assert [shown(found)[1:] for found in read(markup)] == [ROWS]


def test_titled_tables_side_by_side_stay_apart(read):
    left, right = (table(f"<td colspan=3>{title}</td>", HEAD, *ROWS) for title in ("住宅成交", "商业成交"))
    assert [
        (found.name, len(found.rows)) for found in read(table(f"{left}|{right}".replace("<table>", "<td><table>")))
    ] == [("住宅成交", 3), ("商业成交", 3)]


def test_cells_that_each_hold_a_pair_are_a_detail_and_a_breadcrumb_is_not_part_of_it(read):
    cells = [f"<b>{label}</b>{value}" for label, value in PAIRS.items()]
    [found] = read("<p>当前位置：<a href=/>首页</a></p>" + table("|".join(cells[:2]), "|".join(cells[2:])))
    assert dict(zip(found.labels, *found.rows, strict=True)) == PAIRS


def test_dated_links_are_no_menu_whatever_their_class(read):
    items = "".join(f"<li><a href=/{n}>第{n}批预售许可公告</a><span>2020-03-1{n}</span>" for n in range(4))
    assert [len(found.rows) for found in read(f"<div class=menu_list><ul>{items}</ul></div>")] == [4]


def test_rows_know_the_line_that_heads_their_group(read):
    [found] = read(table(HEAD, "<td colspan=3>主城</td>", *ROWS[:2], "<td colspan=3>郊县</td>", ROWS[2]))
    assert (shown(found), found.sections) == ([HEAD, *ROWS], ["主城", "主城", "郊县"])


@pytest.mark.parametrize(
    "form",
    [
        "【{label}】{value}<br>",
        "<p>（{n}）{label}：{value}</p>",
        "<li><div class=k>{letters}：</div><div class=v>{value}</div></li>",
        "<table><tr><td>{label}：<td><input style='border:0' value={value}></table>",
        "<div>{label}</div><div>{value}</div>",
        "<p><b>{label} &rlm; : &lrm;</b> <span>{value}</span></p>",
    ],
)
def test_pairs_are_the_same_however_they_are_written(read, form):
    parts = (
        form.format(n=n, label=label, value=value, letters="".join(f"<i>{letter}</i>" for letter in label))
        for n, (label, value) in enumerate(PAIRS.items(), 1)
    )
    [found] = read(f"<div>{''.join(parts)}</div>")
    assert dict(zip(found.labels, *found.rows, strict=True)) == PAIRS


UNITS = [(f"{floor}层", f"{floor}0{n}", ("可售", "已售")[n % 2]) for floor in (2, 1) for n in (1, 2, 3)]
SWATCHES = "<span style='background:#0f0'></span>可售 <span style='background:#f00'></span>已售"
PAINTED = "<td bgcolor={colour} title='面积：89㎡'>{n}</td>"


def grid(tile, line="<tr><td>{0}</td>{1}</tr>"):
    def tiles(floor):
        for _, number, word in (unit for unit in UNITS if unit[0] == floor):
            colour, sign = ("#00ff00", "☆") if word == "可售" else ("#ff0000", "★")
            yield tile.format(n=number, word=word, colour=colour, sign=sign)

    return f"<table>{''.join(line.format(floor, ''.join(tiles(floor))) for floor in ('2层', '1层'))}</table>"


@pytest.mark.parametrize(
    "markup",
    [
        SWATCHES + grid("<td><input type=button value={n} style='background:{colour}' title='面积：89㎡'>"),
        SWATCHES + grid("<td bgcolor={colour} onmouseover=\"tip('面积：89㎡<br>')\">{n}"),
        SWATCHES + grid("<td bgcolor={colour} data-tooltip='面积：89㎡'>{n}"),
        SWATCHES + grid("<td bgcolor={colour} title='89㎡ 住宅'>{n}"),
        SWATCHES + grid("<td bgcolor={colour}>{n}<div style='display:none'><p>面积：89㎡</p></div>"),
        SWATCHES + grid(PAINTED, "<tr>{1}<td>{0}</td></tr>"),
        SWATCHES + grid(PAINTED, "<tr><td>{0}</td>{1}<td>{0}</td></tr>"),
        f"<p>{SWATCHES}</p><div style='display:none'>{grid(PAINTED)}</div>",
        f"{grid(PAINTED)}<div class=panel-footer>{SWATCHES}</div>",
        table("<td bgcolor=#00ff00></td>|<td bgcolor=#ff0000></td>", "可售|已售") + grid(PAINTED),
        "<p>注：绿色表示可售，红色表示已售。</p>" + grid(PAINTED),
        "<p>说明：☆可售 ★已售</p>" + grid("<td title='面积：89㎡'>{n}{sign}"),
        grid("<td title='面积：89㎡'>{n}[{word}]"),
        grid("<td>{n} 89㎡ {word}"),
    ],
)
def test_a_grid_gives_floor_number_area_and_status_however_it_shows_them(read, markup):
    [found] = read(markup, STATUSES)
    assert [(*cells[:2], word) for cells, word in zip(found.rows, found.legend_words, strict=True)] == UNITS
    assert {cells[2] for cells in found.rows} == {"89㎡"}


def test_grids_in_tabs_are_named_by_them(read):
    panes = f"<div class='pane on'>{grid(PAINTED)}</div><div class=pane style='display:none'>{grid(PAINTED)}</div>"
    assert [found.name for found in read(f"<ul><li>1幢<li>2幢</ul><div>{panes}</div>")] == ["1幢", "2幢"]


def test_a_rows_icon_names_its_status(read):
    [found] = read(table("房号|面积|状态", "101|80.5|<img alt=已售>", "102|91.5|<img alt=可售>"), STATUSES)
    assert found.legend_words == ["已售", "可售"]
