"""A portal without a single table: cards, `dl` pairs, and buildings that are only links."""

import re

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import Building, City, Project
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response


def answer(city: City, asked: ReceivedRequest) -> Response:
    route = re.fullmatch(r"/(?:(list|estate|block)/(\d+)/)?", asked.path)
    kind, number = route.groups() if route else ("", "")
    if kind in (None, "list"):
        body = _projects(city, number or "1")
    elif kind == "estate" and (project := markup.find_project(city, number)):
        body = _project(project)
    elif kind == "block" and (found := markup.find_building(city, number)):
        body = _units(found[1])
    else:
        return NOT_FOUND
    return Response(markup.document(city, "新盘", body))


def _projects(city: City, number: str) -> str:
    part = markup.slice_of(city.projects, number, size=4)
    cards = "\n".join(
        f"""<li class="card"><h3><a href="/estate/{one.id}/">{one.name}</a></h3>
<p>楼盘地址：{one.address}</p><p>开发商：{one.developer}</p><p>所在区域：{one.district}</p></li>"""
        for one in part.items
    )
    pages = "".join(
        f'<li class="{"active" if page == part.number else ""}"><a href="/list/{page}/">{page}</a></li>'
        for page in range(1, part.last + 1)
    )
    return f'<h2>楼盘列表</h2><ul class="cards">{cards}</ul><ul class="pagination">{pages}</ul>'


def _project(project: Project) -> str:
    pairs = "".join(f"<dt>{label}</dt><dd>{text}</dd>" for label, text in markup.project_facts(project).items())
    blocks = " ".join(f'<a href="/block/{one.id}/">{one.name}</a>' for one in project.buildings)
    return f"<h2>楼盘详情</h2><dl>{pairs}</dl><div><h3>选择楼栋</h3>{blocks}</div>{markup.extra_tables(project)}"


def _units(building: Building) -> str:
    def card(facts: markup.Facts) -> str:
        return "".join(f"<p><span>{label}：</span><b>{text}</b></p>" for label, text in facts.items())

    cards = "\n".join(f'<div class="room">{card(markup.unit_facts(unit))}</div>' for unit in building.units)
    return f'<h2>一房一价</h2><div class="rooms">{cards}</div>'
