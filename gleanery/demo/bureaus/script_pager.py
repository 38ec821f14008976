"""A JSP site that runs on small scripts: `goPage(2)`, clickable rows, tabs, and prices that a script writes."""

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import Building, City, Project
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

_HEAD = '<script src="/js/site.js"></script>'
_SITE_JS = """var root = "/fc/";
function goPage(n) { var form = document.getElementById("query"); form.pageNo.value = n; form.submit(); }
function show(page, id) { window.open(root + page + ".jsp?id=" + id + "&t=" + Math.random()); }
"""
_PRICE_JS = """<script>function price(text) { document.write(text.split("").reverse().join("") + "元"); }</script>"""


def answer(city: City, asked: ReceivedRequest) -> Response:
    fields = asked.fields()
    project, found = markup.find_project(city, fields.get("id")), markup.find_building(city, fields.get("id"))
    match asked.path:
        case "/":
            return Response('<html><body><script>location.href = "/fc/" + "list.jsp";</script></body></html>')
        case "/js/site.js":
            return Response(_SITE_JS, content_type="text/javascript")
        case "/fc/list.jsp":
            body = _projects(city, fields.get("pageNo", "1") if asked.method == "POST" else "1")
        case "/fc/project.jsp" if project:
            body = _tabs(project) + markup.detail_table(markup.project_facts(project)) + markup.extra_tables(project)
        case "/fc/buildings.jsp" if project:
            body = _tabs(project) + _buildings(project)
        case "/fc/rooms.jsp" if found:
            body = _rooms(found[1])
        case _:
            return NOT_FOUND
    return Response(markup.document(city, "商品房", body, _HEAD))


def _projects(city: City, number: str) -> str:
    part = markup.slice_of(city.projects, number)
    rows = "\n".join(
        f"""<tr onclick="show('project', {one.id})"><td>{place}</td><td>{one.name}</td><td>{one.address}</td></tr>"""
        for place, one in enumerate(part.items, (part.number - 1) * markup.PAGE_SIZE + 1)
    )
    return f"""<h2>在售楼盘</h2>
<form id="query" method="post" action="list.jsp"><input type="hidden" name="pageNo" value="{part.number}"></form>
<table border="1"><tr><td>序 号</td><td>楼盘名称</td><td>楼盘地址</td></tr>{rows}</table>
<p>总记录数：{part.total} <a href="javascript:goPage(1)"><img src="/img/first.gif"></a>
<a href="javascript:goPage({part.number + 1})"><img src="/img/next.gif"></a></p>"""


def _tabs(project: Project) -> str:
    tabs = (("project", "项目概况"), ("buildings", "楼栋信息"))
    return (
        "<p>"
        + " ".join(f"""<a href="#" onclick="show('{page}', {project.id})">{text}</a>""" for page, text in tabs)
        + "</p>"
    )


def _buildings(project: Project) -> str:
    button = """<input type="button" value="查看" onclick="show('rooms', {})">"""
    return markup.facts_table(
        [{**markup.building_facts(one), "操作": button.format(one.id)} for one in project.buildings]
    )


def _rooms(building: Building) -> str:
    rows = [
        {**markup.unit_facts(unit), "总价": f'<script>price("{str(unit.total_price)[::-1]}")</script>'}
        for unit in building.units
    ]
    return f"{_PRICE_JS}<h2>房屋明细</h2>{markup.facts_table(rows)}"
