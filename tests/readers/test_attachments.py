"""Crawling an invented bureau whose units are in files."""

import html
import re

import pytest

import gleanery
from gleanery.crawl.store import open_store
from gleanery.demo.bureaus.office_files import PriceList, pdf_of, xlsx_of
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.steps.snapshots import crawl_partition
from tests.portal.conftest import serving_portal

LABELS = ["房号", "建筑面积", "总价"]
ROWS = [["0101", "81.5", "910000"], ["0102", "81.5", "920000"]]
DETAIL = """<h2>项目信息</h2>
<table><tr><td>项目名称：</td><td>松园</td><td>开发企业：</td><td>砚山置业有限公司</td></tr>
<tr><td>项目地址：</td><td>鹿鸣路1号</td><td>所在区县：</td><td>杉湖区</td></tr></table>"""
PERMIT = """<h2>预售许可证</h2>
<table><tr><td>许可证号：</td><td>云房预售字第20240101号</td><td>项目名称：</td><td>松园</td></tr>
<tr><td>发证日期：</td><td>2024-03-05</td><td>发证机关：</td><td>云岚市住房局</td></tr></table>"""
PROJECTS = """<table><tr><th>项目名称</th><th>所在区县</th><th>开发企业</th></tr>
<tr><td><a href="/project?id=1">松园</a></td><td>杉湖区</td><td>砚山置业有限公司</td></tr></table>"""


def prices(name="1号楼", title="一房一价表"):
    return PriceList(name, title, LABELS, ROWS)


@pytest.fixture
def site(serve, make_project):
    """Its pages by address, the addresses asked for, and its project."""
    pages, asked = {"/": PROJECTS}, []

    def answer(request):
        asked.append(request.target)
        return Response(pages[request.target]) if request.target in pages else NOT_FOUND

    settings = f"domain: real_estate\nstart: [{serve(answer)}/]\ncrawl: {{delay_s: 0}}\nlinks: {{ignore: [旧楼盘表]}}"
    return pages, asked, make_project({"sites/bureau.yaml": settings})


def run(project):
    list(run_batch(project, project.select(), Work.CRAWL, "test"))
    query = "select b.building_name, u.unit_no, u.id from real_estate.unit u "
    query += "join real_estate.building b on b.id = u.building_id order by all"
    return gleanery.open_project(project.root).sql(query).to_numpy().tolist()


def last_crawl(project):
    with open_store(project.partition("all/bureau")) as store:
        return store.last_crawl()


@pytest.mark.parametrize("page", [DETAIL, PERMIT])
def test_files_are_followed_when_their_text_or_place_suggests_data(site, page):
    pages, asked, project = site
    wanted = {
        "/1.pdf": '<a href="{}">关于公布松园商品住房销售一房一价情况的通知</a>',
        "/2.xls": '<a href="{}">附件2</a>',
        "/get?id=3": '销售价格明细表：<a href="{}">点击下载</a>',
        "/4.docx": '<a href="{}">3号楼.docx (21KB)</a>',
        "/5.pdf": '<h3>一房一价</h3><iframe src="/viewer.html?file={}"></iframe>',
        "/6.zip": """<span onclick="window.open('{}')">楼盘表</span>""",
    }
    unwanted = {
        "/7.pdf": '<a href="{}">预售许可证.pdf</a>',
        "/8.pdf": '<a href="{}">1号楼平面图</a>',
        "/9.xlsx": '<a href="{}">购房申请表</a>',
        "/10.doc": '<a href="{}">申请材料清单</a>',
        "/11.xls": '<a href="{}">旧楼盘表</a>',
        "/app/download": '<a href="{}">下载客户端</a>',
    }
    pages["/project?id=1"] = page + "".join(f"<div>{link.format(to)}</div>" for to, link in (unwanted | wanted).items())
    crawl_partition(project, project.partition("all/bureau"))
    assert set(asked) & {*wanted, *unwanted} == set(wanted)


def test_unread_files_are_named_and_stop_nothing_and_remove_nothing(site):
    pages, _, project = site
    link = '<p><a href="{}">{}号楼一房一价表</a></p>'.format
    pages |= {"/1.pdf": pdf_of([prices()]), "/2.pdf": pdf_of([prices()])}
    pages["/project?id=1"] = DETAIL + link("/1.pdf", 1) + link("/2.pdf", 2)
    units = run(project)
    assert [unit[:2] for unit in units] == [[f"{number}号楼", row[0]] for number in (1, 2) for row in ROWS]
    assert last_crawl(project).status == "complete"

    pages |= {"/1-new.pdf": pdf_of([prices()])[:-300], "/3.pdf": pdf_of([prices()]), "/view?id=1&b=5": b"{\\rtf1 }"}
    pages["/project?id=1"] = DETAIL + link("/1-new.pdf", 1) + link("/2.pdf", 2) + link("/3.pdf", 3)
    pages["/project?id=1"] += link("http://files.example/4.pdf", 4) + link("/view?id=1&b=5", 5)
    later = run(project)
    assert (later[:4], len(later)) == (units, 6)
    crawl = last_crawl(project)
    assert crawl.status == "incomplete"
    for named in (r"1-new.pdf .*cut off", r"files.example/4.pdf is on another host", r"b=5 .*rtf"):
        assert re.search(named, "\n".join(crawl.short_lists))


def test_files_behind_a_login_are_named_and_do_not_block_the_site(site):
    pages, _, project = site
    pages |= {
        f"/download?id={number}": "<html><body><p>请先登录后下载附件</p></body></html>" for number in range(2, 25)
    }
    pages["/download?id=1"] = xlsx_of([prices()])
    links = (f'<p><a href="/download?id={number}">{number}号楼一房一价表</a></p>' for number in range(1, 25))
    pages["/project?id=1"] = DETAIL + "".join(links)
    assert len(run(project)) == len(ROWS)
    crawl = last_crawl(project)
    assert (crawl.status, crawl.failed) == ("incomplete", 23)
    assert re.search(r"id=\d+ could not be read.*login", crawl.reasons[0])

    pages["/2.xlsx"] = pages["/download?id=2"]
    pages["/project?id=1"] = DETAIL + '<a href="/2.xlsx">2号楼一房一价表</a>'
    assert len(run(project)) == len(ROWS)
    assert last_crawl(project).status == "incomplete"


def test_a_dead_attachment_is_named_at_each_crawl_and_its_units_stay(site):
    pages, _, project = site
    pages["/project?id=1"] = DETAIL + '<a href="/1.xlsx">1号楼一房一价表</a><a href="/2.xlsx">2号楼一房一价表</a>'
    pages["/1.xlsx"] = xlsx_of([prices()])
    units = run(project)
    assert (last_crawl(project).status, len(units)) == ("incomplete", 2)
    del pages["/1.xlsx"]
    pages["/project?id=1"] += '<a href="/3.xlsx">3号楼一房一价表</a>'
    assert run(project) == units
    crawl = last_crawl(project)
    assert (crawl.status, crawl.failed) == ("incomplete", 3)
    assert re.search(r"\d.xlsx could not be read.*404", crawl.reasons[0])


def test_a_file_that_robots_txt_forbids_is_named(site):
    pages, asked, project = site
    pages["/robots.txt"] = "User-agent: *\nDisallow: /upload/"
    pages["/project?id=1"] = DETAIL + '<a href="/upload/1.xlsx">1号楼一房一价表</a>'
    crawl_partition(project, project.partition("all/bureau"))
    crawl = last_crawl(project)
    assert crawl.status == "incomplete" and "/upload/1.xlsx" not in asked
    assert re.search(r"1.xlsx could not be read.*robots", crawl.reasons[0])


def test_a_file_under_a_notice_names_its_own_project(site):
    pages, _, project = site
    notices = (
        f'<li><a href="/n/{n}.html">第{n}批商品房一房一价公示</a><span>2024-03-0{n}</span></li>' for n in (1, 2, 3)
    )
    pages["/"] = f"<h2>一房一价公示</h2><ul>{''.join(notices)}</ul>"
    pages["/n/1.html"] = '<h1>第1批商品房一房一价公示</h1><p>现予公示，详见附件。</p><a href="/1.xlsx">附件1</a>'
    pages["/1.xlsx"] = xlsx_of([prices(title="项目名称：松园")])
    assert [unit[:2] for unit in run(project)] == [["1号楼", "0101"], ["1号楼", "0102"]]
    assert list(gleanery.open_project(project.root).table("real_estate.project")["project_name"]) == ["松园"]


def test_a_headline_gives_the_name_in_it_or_a_blank_with_a_reason(site):
    pages, _, project = site
    named = ["关于松园项目一房一价的公示", "关于砚山置业有限公司“云栖”商品房价格的公告", "竹苑二期1号楼一房一价公示"]
    unnamed = ["第1批商品房一房一价公示", "关于公布云岚市部分项目一房一价的通知"]
    pages["/"] = "<h2>一房一价公示</h2><ul>"
    for n, headline in enumerate([*named, *unnamed], 1):
        pages["/"] += f'<li><a href="/n/{n}.html">{headline}</a><span>2024-03-0{n}</span></li>'
        pages[f"/n/{n}.html"] = f'<h1>{headline}</h1><p>现予公示，详见附件。</p><a href="/{n}.xlsx">一房一价表</a>'
        pages[f"/{n}.xlsx"] = xlsx_of(
            [PriceList("1号楼", "一房一价表", LABELS, [[*row[:2], f"9{n}0000"] for row in ROWS])]
        )
    assert len(run(project)) == 5 * len(ROWS)
    opened = gleanery.open_project(project.root)
    names = opened.table("real_estate.project")["project_name"]
    assert (set(names.dropna()), len(names)) == ({"松园", "云栖", "竹苑二期"}, 5)
    rejected = opened.table("quality.rejected_value").to_csv()
    assert all(headline in rejected for headline in unnamed) and "no name was found" in rejected


def test_explain_and_the_portal_lead_to_the_cell_even_if_two_sheets_are_alike(site, cli):
    pages, _, project = site
    pages["/project?id=1"] = DETAIL + '<a href="/prices.xlsx">一房一价表</a>'
    pages["/prices.xlsx"] = xlsx_of([prices(), prices("2号楼")])
    building, number, unit = run(project)[-1]
    assert (building, number) == ("2号楼", "0102")
    assert '"sheet 2号楼, cell C4"' in cli("explain", unit, "--json", "--project", project.root).stdout
    with serving_portal(project.root) as portal:
        record = portal.get(f"/records/real_estate/unit/{unit}").text
        address = html.unescape(re.search(r'href="(/saved/[^"]*text=920000[^"]*)"', record)[1])
        assert "sheet 2号楼, cell C4" in portal.get(address).text
        shown = portal.get(address.replace("?", "/frame?")).text
        assert re.search(r'sheet 2号楼, row 4</th><td>0102</td><td>81.5</td><td data-marked="value"', shown)
        assert portal.get(address.replace("?", "/file?")).content == pages["/prices.xlsx"]
