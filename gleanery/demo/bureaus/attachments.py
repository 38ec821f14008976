"""Sites that give units only as attachments: a workbook or a docx file for each project, or a PDF for each building."""

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import STATUS_WORDS, Building, City, Project
from gleanery.demo.bureaus.office_files import PriceList, docx_of, pdf_of, xlsx_of
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

_LABELS = ("楼层", "房号", "建筑面积(㎡)", "套内面积(㎡)", "用途", "总价(元)", "销售状态")
_ANY_FILE = "application/octet-stream"


def answer(extension: str, city: City, asked: ReceivedRequest) -> Response:
    fields = asked.fields()
    project, found = markup.find_project(city, fields.get("id")), markup.find_building(city, fields.get("building"))
    if asked.path == "/":
        rows = ((f'<a href="project?id={one.id}">{one.name}</a>', one.district, one.developer) for one in city.projects)
        table = markup.list_table(("项目名称", "所在区县", "开发企业"), rows)
        return Response(markup.document(city, "商品房", f"<h2>楼盘列表</h2>{table}"))
    if asked.path == "/project" and project:
        return Response(markup.document(city, project.name, _project(project, extension)))
    if asked.path == "/files/prices.xlsx" and project:
        lists = [price_list(f"{project.name}一房一价表", one) for one in project.buildings]
        return Response(xlsx_of(lists), content_type=_ANY_FILE)
    if asked.path == "/download" and project:  # sent as a page, as careless servers do
        return Response(docx_of([price_list(f"{project.name}{one.name}一房一价表", one) for one in project.buildings]))
    if asked.path == "/files/prices.pdf" and found:
        body = pdf_of([price_list("商品房销售价格表", found[1])], rows_per_page=5, repeats_header=found[0].id % 2 == 0)
        return Response(body, content_type="application/pdf")
    return NOT_FOUND


def price_list(title: str, building: Building) -> PriceList:
    rows = [
        (
            None if at and building.units[at - 1].floor == unit.floor else str(unit.floor),
            *map(str, (unit.number, unit.gross_area, unit.inner_area, unit.usage, unit.total_price)),
            STATUS_WORDS[unit.status],
        )
        for at, unit in enumerate(building.units)
    ]
    return PriceList(building.name, title, _LABELS, rows)


def _project(project: Project, extension: str) -> str:
    buildings = [markup.building_facts(one) for one in project.buildings]
    files = ['<a href="/files/site-plan.pdf">总平面图.pdf</a>', '<a href="/files/form.xlsx">购房申请表.xlsx</a>']
    if extension == "pdf":
        for facts, one in zip(buildings, project.buildings, strict=True):
            facts["一房一价"] = f'<a href="/files/prices.pdf?building={one.id}">下载</a>'
    else:
        path = "/files/prices.xlsx" if extension == "xlsx" else "/download"
        files.append(f'<a href="{path}?id={project.id}">{project.name}一房一价表.{extension}</a>')
    details = markup.detail_table(markup.project_facts(project))
    listed = "".join(f"<li>{link}</li>" for link in files)
    return f"<h2>项目信息</h2>{details}<h3>楼栋列表</h3>{markup.facts_table(buildings)}<h3>附件</h3><ul>{listed}</ul>"
