"""What the invented sites' pages share: the frame around them, tables, and the labels of each record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Generic, TypeVar

from gleanery.demo.bureaus.model import STATUS_WORDS, Building, City, Project, Unit

PAGE_SIZE = 3
_COLOURS = dict(zip(STATUS_WORDS, ("#8fd18f", "#f5d76e", "#e57373", "#bdbdbd"), strict=True))

Item = TypeVar("Item")
Facts = dict[str, str]


@dataclass(frozen=True)
class Slice(Generic[Item]):
    """One page of a list."""

    items: Sequence[Item]
    number: int
    last: int
    total: int


def slice_of(items: Sequence[Item], asked: str | int, size: int = PAGE_SIZE) -> Slice[Item]:
    """Like most sites, answer a page beyond the end with the last one."""
    last = max(1, -(-len(items) // size))
    number = min(max(int(asked), 1), last) if str(asked).isdecimal() else 1
    return Slice(items[(number - 1) * size : number * size], number, last, len(items))


def find_project(city: City, number: str | None) -> Project | None:
    return next((project for project in city.projects if str(project.id) == number), None)


def find_building(city: City, number: str | None) -> tuple[Project, Building] | None:
    return next((pair for pair in city.buildings() if str(pair[1].id) == number), None)


def document(city: City, title: str, body: str, head: str = "", charset: str = "utf-8") -> str:
    return f"""<!DOCTYPE html>
<html><head><meta charset="{charset}"><title>{title} - {city.name}房产信息网</title>{head}</head>
<body>
<div class="nav"><a href="/">首页</a> <a href="/news/">工作动态</a> <a href="/laws/">政策法规</a>
<a href="/login">用户登录</a></div>
{body}
<div class="footer">示例网站，所有内容均为虚构 <a href="/about">关于我们</a></div>
</body></html>"""


def list_table(labels: Iterable[str], rows: Iterable[Iterable[str]], header: str = "th") -> str:
    """The cells are markup."""
    head = "".join(f"<{header}>{label}</{header}>" for label in labels)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="list" border="1"><tr class="head">{head}</tr>\n{body}</table>'


def facts_table(records: Sequence[Mapping[str, str]], header: str = "th") -> str:
    labels = list(dict.fromkeys(label for record in records for label in record))
    return list_table(labels, ([record.get(label, "") for label in labels] for record in records), header)


def detail_table(facts: Facts) -> str:
    cells = [f"<td>{label}：</td><td>{text}</td>" for label, text in facts.items()]
    rows = (f"<tr>{''.join(cells[start : start + 2])}</tr>" for start in range(0, len(cells), 2))
    return f'<table class="detail" border="1">{"".join(rows)}</table>'


def extra_tables(project: Project) -> str:
    return "".join(f"<h3>{name}</h3>{facts_table(rows)}" for name, rows in project.extra_tables.items())


def grid(building: Building, href: str | None = None) -> str:
    """A sales grid with its legend. With `href`, a cell links to its unit and its tooltip says less."""

    def cell(unit: Unit) -> str:
        facts = {label: text for label, text in unit_facts(unit).items() if label not in ("房号", "楼层", "销售状态")}
        tip = "&#10;".join(f"{label}：{text}" for label, text in list(facts.items())[: 1 if href else None])
        text = f'<a href="{href}{unit.id}">{unit.number}</a>' if href else unit.number
        return f'<td style="background-color:{_COLOURS[unit.status]}" title="{tip}">{text}</td>'

    floors = groupby(sorted(building.units, key=lambda unit: -unit.floor), lambda unit: unit.floor)
    rows = "\n".join(f"<tr><td>{floor}层</td>{''.join(map(cell, units))}</tr>" for floor, units in floors)
    legend = "".join(
        f'<td style="background-color:{colour}" width="16"></td><td>{STATUS_WORDS[status]}</td>'
        for status, colour in _COLOURS.items()
    )
    head = '<tr><th>楼层</th><th colspan="2">房号</th></tr>'
    return f'<table><tr><td>图例：</td>{legend}</tr></table>\n<table class="grid" border="1">{head}\n{rows}</table>'


def project_facts(project: Project) -> Facts:
    facts = {
        "项目名称": project.name,
        "所在区县": project.district,
        "项目地址": project.address,
        "开发企业": project.developer,
        "预售许可证号": project.permit_no,
    }
    return _escaped({**facts, **project.extra})


def building_facts(building: Building) -> Facts:
    return _escaped({"楼栋名称": building.name, "总层数": building.total_floors, "总套数": len(building.units)})


def unit_facts(unit: Unit) -> Facts:
    facts = {
        "房号": unit.number,
        "楼层": unit.floor,
        "建筑面积": f"{unit.gross_area}㎡",
        "套内面积": f"{unit.inner_area}㎡",
        "用途": unit.usage,
        "总价": f"{unit.total_price}元",
        "销售状态": STATUS_WORDS[unit.status],
    }
    return _escaped({**facts, **unit.extra})


def _escaped(facts: Mapping[str, object]) -> Facts:
    return {label: escape(str(value)) for label, value in facts.items()}
