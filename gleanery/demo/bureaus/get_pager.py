"""A plain site: a home page with sections, `?page=2` pagers, and units in a list."""

from typing import Any

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import City
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

_HOME = """<h1>商品房信息公开</h1><p>欢迎访问。本网站公开本市新建商品房的许可和销售情况。</p>
<p><a href="/house/projects">楼盘查询</a> | <a href="/house/permits">预售许可公示</a> |
<a href="/guide">办事指南</a></p>"""


def answer(city: City, asked: ReceivedRequest) -> Response:
    fields = asked.fields()
    pages = {
        "/": lambda city, fields: _HOME,
        "/house/projects": _projects,
        "/house/permits": _permits,
        "/house/project": _project,
        "/house/units": _units,
    }
    body = pages[asked.path](city, fields) if asked.path in pages else None
    return Response(markup.document(city, "商品房", body)) if body else NOT_FOUND


def _projects(city: City, fields: dict[str, str]) -> str:
    part = markup.slice_of(city.projects, fields.get("page", 1))
    rows = ((f'<a href="project?id={one.id}">{one.name}</a>', one.district, one.developer) for one in part.items)
    return f"<h2>楼盘列表</h2>{markup.list_table(('项目名称', '所在区县', '开发企业'), rows)}{_pager(part, '?')}"


def _permits(city: City, fields: dict[str, str]) -> str:
    part = markup.slice_of(city.projects, fields.get("page", 1), size=6)
    rows = ((one.permit_no, one.name, f"{one.issue_date:%Y.%m.%d}", f"{city.name}住房局") for one in part.items)
    table = markup.list_table(("许可证号", "项目名称", "发证日期", "发证机关"), rows)
    return f"<h2>预售许可证</h2>{table}{_pager(part, '?')}"


def _project(city: City, fields: dict[str, str]) -> str | None:
    if (project := markup.find_project(city, fields.get("id"))) is None:
        return None
    buildings = [
        {**markup.building_facts(one), "操作": f'<a href="units?building={one.id}">查看</a>'}
        for one in project.buildings
    ]
    details = markup.detail_table(markup.project_facts(project))
    return f"<h2>项目信息</h2>{details}<h3>楼栋列表</h3>{markup.facts_table(buildings)}{markup.extra_tables(project)}"


def _units(city: City, fields: dict[str, str]) -> str | None:
    if (found := markup.find_building(city, fields.get("building"))) is None:
        return None
    part = markup.slice_of(found[1].units, fields.get("page", 1), size=6)
    table = markup.facts_table([markup.unit_facts(unit) for unit in part.items])
    return f"<h2>房屋列表</h2>{table}{_pager(part, f'?building={found[1].id}&amp;')}"


def _pager(part: markup.Slice[Any], query: str) -> str:
    numbers = " ".join(
        f"<b>{number}</b>" if number == part.number else f'<a href="{query}page={number}">{number}</a>'
        for number in range(1, part.last + 1)
    )
    onward = f'<a href="{query}page={part.number + 1}">下一页</a>' if part.number < part.last else "下一页"
    return f'<div class="pager">共 {part.total} 条 {numbers} {onward}</div>'
