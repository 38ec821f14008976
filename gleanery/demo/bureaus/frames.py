"""An old site in GBK: a frameset, static `index_2.html` pages with a written pager, and grids in iframes."""

import re

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import City, Project
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

_FRAMESET = """<html><head><title>房产信息网</title></head><frameset cols="160,*">
<frame name="menu" src="menu.htm"><frame name="main" src="welcome.htm"></frameset></html>"""
_MENU = """<html><head><base target="main"></head><body>
<a href="xm/index.html">项目公示</a><br><a href="zc/index.html">政策法规</a></body></html>"""
_WELCOME = "<html><body><p>欢迎光临。示例网站，所有内容均为虚构。</p></body></html>"
_PAGER = """<script>
function createPageHTML(count, index, name, ending) {
  document.write("第" + (index + 1) + "/" + count + "页 ");
  if (index + 1 < count) document.write('<a href="' + name + "_" + (index + 2) + "." + ending + '">下页</a>');
}
createPageHTML(%d, %d, "index", "html");
</script>"""


def answer(city: City, asked: ReceivedRequest) -> Response:
    text = {"/": _FRAMESET, "/menu.htm": _MENU, "/welcome.htm": _WELCOME}.get(asked.path)
    if text is None and (body := _body(city, asked)):
        text = markup.document(city, "项目公示", body, charset="gb2312")
    return Response(text.encode("gb18030"), content_type="text/html") if text else NOT_FOUND


def _body(city: City, asked: ReceivedRequest) -> str | None:
    fields = asked.fields("gb18030")
    if listed := re.fullmatch(r"/xm/index(?:_(\d+))?\.html", asked.path):
        return _projects(city, listed[1] or "1")
    if asked.path == "/xm/show.asp":
        return next((_project(project) for project in city.projects if project.name == fields.get("name")), None)
    if (found := markup.find_building(city, fields.get("id"))) is None:
        return None
    if asked.path == "/xm/building.asp":
        return f'<h2>{found[0].name} {found[1].name}</h2><iframe src="lpb.asp?id={found[1].id}"></iframe>'
    return markup.grid(found[1]) if asked.path == "/xm/lpb.asp" else None


def _projects(city: City, number: str) -> str:
    part = markup.slice_of(city.projects, number)
    rows = ((f"<a href='show.asp?name={one.name}'>{one.name}</a>", one.developer, one.district) for one in part.items)
    table = markup.list_table(("<b>项目名称</b>", "<b>开发公司</b>", "<b>行政区划</b>"), rows, header="td")
    return f"<table width=760><tr><td><b>项目列表</b>{table}{_PAGER % (part.last, part.number - 1)}</td></tr></table>"


def _project(project: Project) -> str:
    buildings = [
        {**markup.building_facts(one), "楼栋名称": f"<a href=building.asp?id={one.id}>{one.name}</a>"}
        for one in project.buildings
    ]
    details = markup.detail_table(markup.project_facts(project))
    table = markup.facts_table(buildings, "td")
    return f"<h3>项目信息</h3>{details}<h3>楼幢列表</h3>{table}{markup.extra_tables(project)}"
