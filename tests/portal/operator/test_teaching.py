import re
from html import unescape

from gleanery.demo.server import Response
from gleanery.observations.records import current_records
from gleanery.project.examples import site_examples
from gleanery.steps.records import make_records
from tests.portal.operator.conftest import alert


def project_pages(asked):
    """In GBK. The developer stands in a banner, outside the table."""
    if not (number := asked.fields().get("id")):
        rows = "".join(f'<tr><td><a href="/p?id={n}">青禾{n}期</a><td>杉湖区<td>蒹葭路{n}号' for n in "123")
        page = f"<table><tr><th>项目名称<th>所在区县<th>项目地址{rows}</table>"
    else:
        pairs = {"项目名称": f"青禾{number}期", "所在区县": "杉湖区", "项目地址": f"蒹葭路{number}号"}
        cells = "".join(f"<tr><th>{label}<td>{value}" for label, value in pairs.items())
        page = f'<div><p class="banner">开发商：岚泽{number}号置业</p></div><h2>项目信息</h2><table>{cells}</table>'
    return Response(f'<meta charset="gb2312">{page}'.encode("gbk"), content_type="text/html")


def test_a_typed_value_fills_a_field_of_a_bureaus_other_pages(desk, serve, monkeypatch):
    desk.write("sites/bureau.yaml", f"domain: real_estate\nstart: {serve(project_pages)}/\ncrawl: {{delay_s: 0}}\n")
    desk.crawl("all/bureau")
    first, second, *_ = re.findall(r'href="(/operator/teach/.*?)"', desk.get("/operator/sites/all/bureau").text)
    before = desk.get(second).text
    assert "<dd>青禾2期" in before and "岚泽" not in before
    lesson = {"field": "developer", "value": "开发商：岚泽1号置业"}
    monkeypatch.setattr("gleanery.runs.lesson_trial.MAX_PAGES", 3)
    effect = unescape(desk.post(first, lesson | {"preview": "yes"}).text)
    assert "2 records would change" in effect and "3 of the site's 4 saved pages" in effect
    desk.post(first, lesson)
    assert "<dt>Developer</dt><dd>岚泽2号置业" in desk.get(second).text
    assert "岚泽1号置业" in desk.get("/operator/sites/all/bureau").text


def listed_projects(asked):
    """Two pages of a list, whose district stands under a label that says nothing."""
    start = 3 * (asked.fields().get("page") == "2")
    rows = "".join(
        f"<tr><td>青禾{n}期<td>全市<td>蒹葭路{n}号<td>杉湖{n}区<td>{n}0<td>10" for n in range(start + 1, start + 4)
    )
    header = "<tr><th>项目名称<th>所在区县<th>项目地址<th>其他<th>总套数<th>可售套数"
    return Response(f"<table>{header}{rows}</table>{'' if start else '<a href=/?page=2>下一页</a>'}")


def test_one_cell_teaches_its_column_and_what_cannot_apply_is_refused(desk, serve):
    desk.write("sites/bureau.yaml", f"domain: real_estate\nstart: {serve(listed_projects)}/\ncrawl: {{delay_s: 0}}\n")
    desk.write("gold/all/bureau/project.csv", "project_name,district\n青禾1期,杉湖1区\n青禾5期,杉湖5区\n")
    desk.crawl("all/bureau")
    first = re.search(r'href="(/operator/teach/[^"]*)">/<', desk.get("/operator/sites/all/bureau").text)[1]
    for field, value, reason in (
        ("total_units", "蒹葭路2号", "而不是名称或地址"),
        ("district", "所在区县", "是字段名称"),
        ("sold_units", "10", "有多列"),
    ):
        assert reason in alert(desk.post(f"{first}?lang=zh", {"field": field, "value": value}))
    lesson = {"field": "district", "value": "杉湖2区"}
    effect = desk.post(f"{first}?lang=en", lesson | {"preview": "yes"}).text
    assert "6 records would change" in effect and "It helps" in effect and "0 → 2 right" in effect
    assert not site_examples(desk.root, "bureau")
    desk.post(first, lesson)
    make_records(desk.project, desk.project.partition("all/bureau"))
    districts = {record.values["district"] for record in current_records(desk.project, "real_estate", "project")}
    assert districts == {f"杉湖{n}区" for n in range(1, 7)}
