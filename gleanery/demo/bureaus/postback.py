"""An ASP.NET site: an area query, a pager and record links that post back, sales grids and a page for each unit."""

from base64 import b64decode, b64encode

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import City, Project
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

_WINDOW = 2  # page numbers shown at once
_SCRIPT = """<script>
var theForm = document.forms['form1'];
function __doPostBack(target, argument) {
  theForm.__EVENTTARGET.value = target; theForm.__EVENTARGUMENT.value = argument; theForm.submit();
}
</script>"""
_BAD_STATE = Response("<h1>Validation of viewstate failed.</h1>", 500)


def answer(city: City, asked: ReceivedRequest) -> Response:
    fields = asked.fields()
    if asked.path == "/":
        return Response("", 302, headers={"Location": "/Presale/Query.aspx"})
    if asked.path == "/Presale/Query.aspx":
        return _query(city, fields) if asked.method == "POST" else _list(city, None, 1)
    if asked.path == "/Presale/Grid.aspx" and (found := markup.find_building(city, fields.get("bid"))):
        return Response(markup.document(city, "楼盘表", f"<h2>楼盘表</h2>{markup.grid(found[1], 'Room.aspx?rid=')}"))
    for _, _, unit in city.units() if asked.path == "/Presale/Room.aspx" else ():
        if str(unit.id) == fields.get("rid"):
            return Response(
                markup.document(city, "房屋", f"<h2>房屋信息</h2>{markup.detail_table(markup.unit_facts(unit))}")
            )
    return NOT_FOUND


def _query(city: City, fields: dict[str, str]) -> Response:
    """The area and the page on show are known only from the view state."""
    try:
        area, number = b64decode(fields["__VIEWSTATE"]).decode().split("|")
    except (KeyError, ValueError):
        return _BAD_STATE
    event, _, argument = fields.get("__EVENTARGUMENT", "").partition("$")
    if "btnQuery" in fields:
        return _list(city, fields.get("ddlArea"), 1)
    if event == "Page":
        return _list(city, area, argument)
    shown = markup.slice_of([one for one in city.projects if one.district == area], number).items
    if event == "Select" and argument in map(str, range(len(shown))):
        return _project(city, shown[int(argument)])
    return _BAD_STATE


def _list(city: City, area: str | None, number: str | int) -> Response:
    part = markup.slice_of([one for one in city.projects if one.district == area], number)
    options = "".join(f"<option{' selected' * (one == area)}>{one}</option>" for one in city.districts)
    rows = ((_postback(f"Select${row}", one.name), one.address, one.developer) for row, one in enumerate(part.items))
    first = (part.number - 1) // _WINDOW * _WINDOW + 1
    cells = [
        f"<span>{page}</span>"
        if page == part.number
        else _postback(f"Page${page}", str(page) if first <= page < first + _WINDOW else "...")
        for page in range(max(1, first - 1), min(part.last, first + _WINDOW) + 1)
    ]
    results = f"""{markup.list_table(("项目名称", "项目坐落", "开发单位"), rows)}
<table><tr><td>{"</td><td>".join(cells)}</td></tr></table><p>共{part.total}条记录</p>"""
    body = f"""<form name="form1" id="form1" method="post" action="Query.aspx">
<input type="hidden" name="__EVENTTARGET" value=""><input type="hidden" name="__EVENTARGUMENT" value="">
<input type="hidden" name="__VIEWSTATE" value="{b64encode(f"{area}|{part.number}".encode()).decode()}">{_SCRIPT}
<h2>楼盘查询</h2><p>区域：<select name="ddlArea"><option value="">请选择</option>{options}</select>
关键字：<input name="txtWord"> <input type="submit" name="btnQuery" value="查 询"></p>
{results if area else ""}</form>"""
    return Response(markup.document(city, "楼盘查询", body))


def _project(city: City, project: Project) -> Response:
    buildings = [
        {**markup.building_facts(one), "楼栋名称": f'<a href="Grid.aspx?bid={one.id}">{one.name}</a>'}
        for one in project.buildings
    ]
    details = markup.detail_table(markup.project_facts(project))
    body = f"<h2>项目信息</h2>{details}<h3>楼栋信息</h3>{markup.facts_table(buildings)}{markup.extra_tables(project)}"
    return Response(markup.document(city, project.name, body))


def _postback(argument: str, text: str) -> str:
    return f"""<a href="javascript:__doPostBack('gvProjects','{argument}')">{text}</a>"""
