"""The bureau's pages. Their bytes and elements are near Dongguan's: 14 KB for a unit, 46 KB for a project."""

from hashlib import md5
from itertools import groupby

from benchmarks.bureau.model import PROJECTS_PER_PAGE, STATUSES, Bureau, Unit, project_name, units_of

_COLOURS = {"sold": "#d9534f", "for_sale": "#8fd18f", "reserved": "#f0ad4e", "not_for_sale": "#bbbbbb"}
_TOPICS = "政务公开 机构职能 通知公告 政策法规 办事指南 住房保障 物业管理 信用档案 互动交流 资料下载".split()  # noqa: SIM905
_INDENT = "\r\n" + " " * 24


def _lines(*parts: str) -> str:
    return _INDENT.join(parts)


def _menu() -> str:
    tabs = (
        _lines(f'<td onmouseover="openMenu(this, {n})">', f'<a href="../portal/topic{n}.aspx">{topic}</a>', "</td>")
        for n, topic in enumerate(_TOPICS)
    )
    drawers = (
        _lines(
            f'<span id="drawer_{n}" style="padding-left: {n * 70}px;">',
            *(
                f'<a href="../portal/topic{n}/Index.aspx?column={k}" target="_blank">{_INDENT}{topic}{word}</a>'
                for k, word in enumerate(("首页", "动态", "问答", "专栏"))
            ),
            "</span>",
        )
        for n, topic in enumerate(_TOPICS)
    )
    columns = ['<col style="width: 90px" />'] * 18
    return _lines('<div class="mainNav"><table>', *columns, "<tr>", *tabs, "</tr></table></div>") + _lines(
        '<div class="subNav">', *drawers, "</div>"
    )


_HEAD = _lines(
    "<!DOCTYPE html><html><head><title>示例市住房信息网（虚构）</title>",
    '<link rel="stylesheet" href="../css/site.css" />',
    "<style>",
    *(f".{status} {{ background-color: {colour}; }}" for status, colour in _COLOURS.items()),
    ".sheet { width: 800px; margin: 0 auto; padding: 30px 20px; } .sheet td { height: 26px; } </style>",
    '<script src="../js/jquery.min.js"></script><script src="../js/site.js"></script>',
    '<script>$(function() { openMenu($(".mainNav td").eq(2)[0], 2); });</script></head><body>',
)
_MENU = _menu()
_FOOT = _lines(
    '<table class="bottom" width="1000" align="center"><tr><td style="background-color:#2a6ebb;"></td></tr><tr><td>',
    *(f'<a href="../portal/about{n}.aspx">{word}</a>&nbsp;|&nbsp;' for n, word in enumerate(("声明", "帮助", "地图"))),
    "<br /><hr />本站及其数据均为虚构，仅用于测速<br />示例市住房管理局 版权所有<br />",
    "</td></tr></table></div></form></body></html>",
)
_LEGEND = "<div id='key'><table><tr>{}</tr></table></div>".format(
    "".join(
        _lines(f'<td><img src="../img/dot.gif" style="background-color: {colour};"></td>', f"<td>{STATUSES[key]}</td>")
        for key, colour in _COLOURS.items()
    )
)


def page_at(bureau: Bureau, address: str) -> str | None:
    """The page at an address such as `unit.aspx?id=12-3`, or None."""
    name, _, query = address.partition(".aspx?")
    numbers = query.partition("&")[0].partition("=")[2].split("-")
    if not all(map(str.isdigit, numbers)):
        return None
    match name, *map(int, numbers):
        case "list", int(number):
            return _page(address, _project_list(bureau, number))
        case "project", int(project):
            return _page(address, _project(bureau, project))
        case "building", int(project):
            return _page(address, (_unit_list if bureau.listed_units else _grid)(units_of(bureau, project), project))
        case "unit", int(project), int(number) if (unit := units_of(bureau, project)[number]).has_page:
            return _page(address, _unit(project, unit))
    return None


def _page(address: str, content: str) -> str:
    form = f'<form method="post" action="{address.replace("&", "&amp;")}" id="page">'
    state = f'<div><input type="hidden" name="__VIEWSTATE" value="{_check(address) * 6}" /></div><div class="frame">'
    return _lines(_HEAD, form, state, _MENU, content, _FOOT)


def _check(text: object) -> str:
    return md5(str(text).encode(), usedforsecurity=False).hexdigest()[:8]


def _link(kind: str, key: object, text: object) -> str:
    return f"<a href='{kind}.aspx?id={key}&check={_check(key)}' target='_blank'>{text}</a>"


def _table(name: str, labels: str, rows: list[list[object]]) -> str:
    lines = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    head = "".join(f"<td>{label}</td>" for label in labels.split())
    return _lines(f'<table id="{name}" class="rows"><tr class="head">{head}</tr>', *lines, "</table>")


def _pairs(name: str, pairs: dict[str, object], per_row: int) -> str:
    cells = [
        _lines('<td class="label">', f"{label}：", "</td>", "<td>", str(text), "</td>") for label, text in pairs.items()
    ]
    rows = (_lines("<tr>", *cells[at : at + per_row], "</tr>") for at in range(0, len(cells), per_row))
    return _lines(f'<div class="sheet"><table id="{name}">', *rows, "</table></div>")


def _address(project: int) -> str:
    return f"示例市长河路{project + 1}号"


def _project_list(bureau: Bureau, number: int) -> str:
    pages = -(-bureau.projects // PROJECTS_PER_PAGE)
    shown = range(bureau.projects)[(number - 1) * PROJECTS_PER_PAGE : number * PROJECTS_PER_PAGE]
    rows: list[list[object]] = [
        [_link("project", n, text) for text in (project_name(n), _address(n), n * 7 % 90)] for n in shown
    ]
    onward = f'<a id="next" href="list.aspx?page={number + 1}">下一页</a>' * (number < pages)
    pager = f'<div class="pager">共{bureau.projects}条 第{number}/{pages}页 {onward}</div>'
    return _table("projects", "项目名称 项目地址 可售套数", rows) + pager


def _project(bureau: Bureau, project: int) -> str:
    units, developer = units_of(bureau, project), f"示例市第{project % 40 + 1}房地产开发有限公司"
    cells = ("1号楼", units[-1].floor, len(units), units[0].usage, f"{sum(unit.gross_area for unit in units):.2f}")
    facts: dict[str, object] = {"项目名称": project_name(project), "项目地址": _address(project), "开发商": developer}
    facts |= {"开盘时间": f"20{project % 12 + 12}-{project % 12 + 1}-{project % 28 + 1}", "售楼电话": ""}
    others: list[list[object]] = [
        [_link("project", n, text) for text in (project_name(n), _address(n), n * 7 % 90)]
        for n in range(project % 40, bureau.projects, 40)[: 20 + project % 30]
    ]
    building: list[object] = [_link("building", project, cell) for cell in cells]
    papers = (f'<li><a href="../files/{project}-{n}.pdf">{_INDENT}合同附件{n + 1}</a></li>' for n in range(150))
    return _lines(
        _pairs("facts", facts, 1),
        _table("buildings", "楼栋名称 总层数 总套数 房屋用途 建筑面积", [building]),
        '<div style="display: none"><h3>该企业的楼盘</h3>',
        _table("others", "项目名称 项目地址 可售套数", others),
        '</div><div style="display: none"><h3>合同样本</h3><ul>',
        *papers,
        "</ul></div>",
    )


def _grid(units: list[Unit], project: int) -> str:
    rows = []
    for floor, on_floor in groupby(enumerate(units), lambda numbered: numbered[1].floor):
        tiles = "".join(
            f"<td class='{unit.sale_status}' title='建筑面积：{unit.gross_area:.2f} ㎡\n规划用途：{unit.usage}\n"
            f"销售状态：{STATUSES[unit.sale_status]}\n"
            f"总价：{unit.total_price:.2f} 元\n单价：{unit.unit_price:.2f} 元/㎡'>"
            f"{_link('unit', f'{project}-{number}', unit.unit_no)}</td>"
            for number, unit in on_floor
        )
        rows.append(f"<tr><td>第 {floor} 层</td><td><table><tr>{tiles}</tr></table></td></tr>")
    return f"{_LEGEND}<table id='grid'><tr><td>楼层</td><td>房号</td></tr>{''.join(rows)}</table>"


def _unit_list(units: list[Unit], project: int) -> str:
    rows: list[list[object]] = [
        [u.unit_no, u.floor, u.gross_area, u.inner_area, u.usage, STATUSES[u.sale_status], u.total_price] for u in units
    ]
    return _table("units", "房号 楼层 建筑面积 套内面积 规划用途 销售状态 总价", rows)


def _unit(project: int, unit: Unit) -> str:
    is_sold = unit.sale_status == "sold"
    facts: dict[str, object] = {
        "房号": unit.unit_no,
        "所在层": unit.floor,
        "规划用途": unit.usage,
        "建筑面积": f"{unit.gross_area:.2f} 平方米",
        "销售状态": STATUSES[unit.sale_status],
        "套内面积": f"{unit.inner_area:.2f} 平方米",
        "备案状态": "已备案" if is_sold else "未备案",
        "分摊面积": f"{unit.gross_area - unit.inner_area:.2f} 平方米",
        "抵押状态": "已抵押" if is_sold and unit.floor % 3 else "未抵押",
        "总价": f"{unit.total_price:.2f} 元",
        "查封状态": "未查封",
        "单价": f"{unit.unit_price:.2f} 元/平方米",
    }
    heading = f"<div><b>房屋坐落：</b>{_address(project)}{project_name(project)}1号楼{unit.unit_no}</div>"
    return heading + _pairs("unit", facts, 2)
