"""Pins and lessons, from a site file to a partition's tables and records. The site is invented."""

from gleanery.demo.server import NOT_FOUND, Response
from gleanery.project.examples import teach
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from gleanery.steps.warehouse import publish
from gleanery.steps.web_tables import extract_tables
from gleanery.warehouse.reading import connect

NAMES = ["翠湖苑", "青禾里", "望江府", "松风庭"]


def project_page(n):
    return (
        f"<html><body><p class=by>{NAMES[n][:2]}置业有限公司</p><table>"
        f"<tr><td>项目名称：</td><td>{NAMES[n]}</td></tr><tr><td>开发商：</td><td>详见售楼处{n}</td></tr>"
        f"<tr><td>项目地址：</td><td>江滨路{n + 1}号</td></tr></table><i>临江区</i></body></html>"
    )


def bureau(asked):
    if asked.path == "/":
        rows = "".join(f"<tr><td><a href=/p/{n}>{x}</a></td><td>江滨路{n + 1}号</td></tr>" for n, x in enumerate(NAMES))
        return Response(f"<table><tr><th>项目名称</th><th>项目地址</th></tr>{rows}</table>")
    return Response(project_page(int(asked.path[3:]))) if asked.path.startswith("/p/") else NOT_FOUND


def test_a_taught_field_overrules_the_labelled_one_and_a_pinned_one_is_added(make_project, serve):
    site = f"domain: real_estate\nstart: {serve(bureau)}/\ncrawl: {{delay_s: 0}}\npins: {{fields: {{district: i}}}}"
    project = make_project({"sites/b.yaml": site})
    for n, name in enumerate(NAMES[:3]):
        teach(project.root, "b", f"http://b.example/p/{n}", project_page(n), "developer", [f"{name[:2]}置业有限公司"])
    for step in (crawl_partition, extract_tables, make_records):
        step(project, project.partition("all/b"))
    publish(project)
    with connect(project) as database:
        rows = database.execute("select project_name, developer, district from real_estate.project").fetchall()
    assert sorted(rows) == sorted((name, f"{name[:2]}置业有限公司", "临江区") for name in NAMES)
