"""Crawling invented bureaus whose units are in pictures."""

import base64
import html
import io
import json
import re

import pytest
from PIL import Image, ImageDraw

from gleanery.demo.bureaus import pictures
from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import gold_of
from gleanery.demo.server import NOT_FOUND
from gleanery.images.tables import read, recognition
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from tests.demo.test_bureaus import as_csv
from tests.portal.conftest import serving_portal
from tests.readers.test_attachments import DETAIL, LABELS, ROWS, last_crawl, run, site  # noqa: F401

pytest.importorskip("rapidocr", reason="the ocr extra is not installed")
pytestmark = pytest.mark.skipif(pictures.chinese_font() is None, reason="no Chinese font is installed")


def test_the_bureau_gives_all_its_units_and_a_second_crawl_recognizes_nothing(serve, make_project, monkeypatch):
    city, asked = invent_city("云岚市", projects=2), []
    url = serve(lambda request: asked.append(request.path) or pictures.answer(city, request) or NOT_FOUND)
    settings = json.dumps({"domain": "real_estate", "start": [f"{url}/"], "crawl": {"delay_s": 0}})
    gold = as_csv(gold_of(city, "xlsx")["unit"])
    project = make_project({"sites/bureau.yaml": settings, "gold/all/bureau/unit.csv": gold})
    partition = project.partition("all/bureau")

    assert crawl_partition(project, partition).figures["status"] == "complete"
    make_records(project, partition)
    assert [one.f1 for one in load_accuracy(partition) if one.entity == "unit"] == [1.0]
    assert not {"/logo.png", "/upload/view.jpg"} & set(asked)

    monkeypatch.delattr(recognition, "recognize_line")
    assert crawl_partition(project, partition).figures["status"] == "complete"


def test_only_pictures_that_suggest_a_list_are_fetched_and_one_unread_is_named(site, monkeypatch):  # noqa: F811
    pages, asked, project = site
    monkeypatch.setattr(read, "has_ocr", lambda: False)
    unwanted = {
        "/1.jpg": '<img src="{}" alt="1号楼">',
        "/2.jpg": '<a href="{}">户型图</a>',
        "/3.jpg": '<h3>一房一价</h3><img src="{}" width="20">',
        "/8.jpg": '<a href="{}">旧楼盘表</a>',
        "/line.gif": '<img src="{}">',
        "/4.jpg": '<img src="{}" alt="总平面图">',
    }
    wanted = {
        "/5.jpg": '<img src="/blank.gif" data-src="{}">',
        "/6.jpg": '<h3>附件</h3><a href="{}">2号楼销售价格表.jpg</a>',
        "/7.jpg": '<img src="{}" alt="3号楼一房一价表图片">',
    }
    pages["/project?id=1"] = DETAIL + "".join(f"<div>{to.format(at)}</div>" for at, to in (unwanted | wanted).items())
    pages["/6.jpg"] = pictures.picture_of("", LABELS, ROWS)
    crawl_partition(project, project.partition("all/bureau"))
    assert set(asked) & {*wanted, *unwanted} == set(wanted)
    assert last_crawl(project).status == "incomplete"
    assert re.search(r"6.jpg .*`ocr` extra", "\n".join(last_crawl(project).short_lists))


def test_a_smudged_cell_is_named_and_a_value_leads_to_its_marked_cell(site, cli, tmp_path):  # noqa: F811
    pages, _, project = site
    image = Image.open(io.BytesIO(pictures.picture_of("1号楼一房一价表", LABELS, ROWS)))
    for shift in (3, 6):
        ImageDraw.Draw(image).text((395 + shift, 130), "345678", "black", pictures.chinese_font(), anchor="mm")
    image.save(file := tmp_path / "prices.png")
    pages |= {"/project?id=1": DETAIL + '<h3>一房一价</h3><img src="/prices.png">', "/prices.png": file.read_bytes()}

    building, number, unit = run(project)[-1]
    assert (building, number) == ("1号楼", "0102")
    assert re.search(r"prices.png .*pixels 330,110 to 460,150 is empty", "\n".join(last_crawl(project).short_lists))
    assert "pixels 330,150 to 460,190" in cli("explain", unit, "--json", "--project", project.root).stdout
    with serving_portal(project.root) as portal:
        record = portal.get(f"/records/real_estate/unit/{unit}").text
        address = html.unescape(re.search(r'href="(/saved/[^"]*text=920000[^"]*)"', record)[1])
        source = re.search(r'base64,([^"]*)', portal.get(address.replace("?", "/frame?")).text)[1]
    shown = Image.open(io.BytesIO(base64.b64decode(source)))
    assert shown.getpixel((340, 170))[2] < 210 < shown.getpixel((210, 170))[2]  # yellow in that cell alone

    [table] = json.loads(cli("extract", "tables", "--json", file).stdout)["tables"]
    assert (table["rows"], len(table["doubts"])) == ([["0101", "81.5", ""], ROWS[1]], 1)


def test_a_picture_of_rows_without_their_header_is_named(site):  # noqa: F811
    pages, _, project = site
    pages["/project?id=1"] = DETAIL + '<h3>一房一价</h3><img src="/2.jpg">'
    pages["/2.jpg"] = pictures.picture_of("", ["0201", "81.5", "930000"], ROWS)
    crawl_partition(project, project.partition("all/bureau"))
    assert re.search(r"2.jpg .*without their header", "\n".join(last_crawl(project).short_lists))


@pytest.mark.parametrize(
    ("markup", "kind", "reason"),
    [
        ('<img src="/a.jpg" alt="一房一价表">', "JPEG", "no table was found in the picture"),
        ('<a href="/a.pdf">一房一价表</a>', "PDF", "no table was found on its scanned pages"),
        ('<img src="/a.jpg" alt="一房一价表">', None, "404"),
        ('<img src="/a.jpg">', "JPEG", None),
        ('<img src="/a.jpg">', None, None),
    ],
)
def test_a_gridless_or_dead_picture_is_named_only_if_it_is_called_a_list(site, markup, kind, reason):  # noqa: F811
    pages, asked, project = site
    building = "<tr><td>楼栋名称：<td>1号楼<td>总层数：<td>6<tr><td>总套数：<td>12<td>建筑结构：<td>框架"
    pages["/"] = f"<h2>楼栋信息</h2><table>{building}</table>{markup}"
    if kind:
        Image.linear_gradient("L").save(file := io.BytesIO(), kind)
        pages["/a.jpg"] = pages["/a.pdf"] = file.getvalue()
    for _ in range(2):
        crawl_partition(project, project.partition("all/bureau"))
        crawl = last_crawl(project)
        assert crawl.status == ("incomplete" if reason else "complete")
        assert not reason or re.search(rf"/a\.\w+ could not be read.*{reason}", crawl.reasons[0])
    assert {"/a.jpg", "/a.pdf"} & set(asked)
