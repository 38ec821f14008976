import re

from gleanery.demo.server import Response


def project_pages(asked):
    """In GBK. The developer stands in a banner, where no label names it."""
    if not (number := asked.fields().get("id")):
        rows = "".join(f'<tr><td><a href="/p?id={n}">青禾{n}期</a><td>杉湖区<td>蒹葭路{n}号' for n in "123")
        page = f"<table><tr><th>项目名称<th>所在区县<th>项目地址{rows}</table>"
    else:
        pairs = {"项目名称": f"青禾{number}期", "所在区县": "杉湖区", "项目地址": f"蒹葭路{number}号"}
        cells = "".join(f"<tr><th>{label}<td>{value}" for label, value in pairs.items())
        page = f'<div><p class="banner">岚泽{number}号置业</p></div><h2>项目信息</h2><table>{cells}</table>'
    return Response(f'<meta charset="gb2312">{page}'.encode("gbk"), content_type="text/html")


def test_a_typed_value_fills_a_field_of_a_bureaus_other_pages(desk, serve):
    desk.write("sites/bureau.yaml", f"domain: real_estate\nstart: {serve(project_pages)}/\ncrawl: {{delay_s: 0}}\n")
    desk.crawl("all/bureau")
    first, second, *_ = re.findall(r'href="(/operator/teach/.*?)"', desk.get("/operator/sites/all/bureau").text)
    before = desk.get(second).text
    assert "<dd>青禾2期" in before and "岚泽" not in before
    desk.post(first, {"field": "developer", "value": "岚泽1号置业"})
    assert "<dt>Developer</dt><dd>岚泽2号置业" in desk.get(second).text
    assert "岚泽1号置业" in desk.get("/operator/sites/all/bureau").text
