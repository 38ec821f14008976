"""A site's many pages of one record each are read without parsing, and as they would be read in full."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from random import Random

import pytest

from gleanery.crawl.reading import PageKind, Snapshot
from gleanery.crawl.request import Request
from gleanery.readers.tables import reader as table_reader
from gleanery.readers.tables.reader import TableReader

SITE = "http://fc.example"
PAGE = """<html><body><form action='unit?id={n}'><input type=hidden name=state value="{n}"><!-- took {n} ms -->
<script>var visit = {n};</script><a href="print?id={n}">打印</a>
<table><tr><td>房号：</td><td>{0}</td><td>所在层：</td><td>{1}</td></tr>
<tr><td>建筑面积：</td><td>{2} 平方米</td><td>用途：</td><td>{3}</td></tr>{more}</table></form></body></html>"""
AWKWARD = ["", " ", "合计", "备注：无", "A&amp;B", "<b>新</b>", "a > b", "&nbsp;", "\0", "<!-- -->7", "长" * 200]
SCRIPTED = """<tr><td>套内面积：</td><td id="inner"></td></tr></table>
<script>document.getElementById("inner").innerHTML = "{n}.5";</script><table>"""


def unit_pages(count, awkward_share=0, more=""):
    random, now = Random(count), datetime.now(UTC)
    for n in range(10, 10 + count):
        values = [random.randint(101, 909), random.randint(1, 9), f"{random.uniform(40, 99):.2f}", "住宅"]
        values = [random.choice(AWKWARD) if random.random() < awkward_share else value for value in values]
        request, body = Request(f"{SITE}/unit?id={n}"), PAGE.format(*values, n=n, more=more.format(n=n))
        yield Snapshot(request.key, request, request.url, 200, "", body.encode(), "", now, now)


@pytest.fixture
def new_reader(make_project):
    def new_reader(settings=""):
        project = make_project({"sites/fc.yaml": f"domain: real_estate\nstart: [{SITE}/]\n{settings}"})
        return lambda: TableReader(project, project.partition("all/fc"))

    return new_reader


def no_files(request):
    return None


def test_after_the_first_few_no_page_is_parsed(new_reader, monkeypatch):
    parsed, parse, reader = [], table_reader.parse_page, new_reader()()
    monkeypatch.setattr(table_reader, "parse_page", lambda *page: parsed.append(page) or parse(*page))
    assert {reader(page, no_files).kind for page in unit_pages(40)} == {PageKind.DETAIL}
    assert len(parsed) < 10


@pytest.mark.parametrize(
    ("pages", "settings"),
    [
        (unit_pages(90, awkward_share=0.1), ""),
        (unit_pages(10, more=SCRIPTED), ""),
        (unit_pages(10, more="</table><iframe src='plan?id=1'></iframe><table>"), ""),
        (unit_pages(10), "links: {follow: ['print']}"),
        (unit_pages(10), "pins: {fields: {layout: '//input/@value'}}"),
    ],
)
def test_a_page_reads_the_same_after_others_as_alone(new_reader, pages, settings):
    make = new_reader(settings)
    practised = make()
    for page in pages:
        assert practised(page, no_files) == make()(page, no_files)


@pytest.mark.parametrize("head", ["<link rel=stylesheet href='/{}.css'>", "<style>.{}{{display:none}}</style>"])
def test_pages_with_the_same_markup_each_lose_the_digit_that_their_stylesheet_hides(new_reader, head):
    reader, pages = new_reader()(), list(unit_pages(30))

    def files(request):
        return replace(pages[0], body=f".{request.url[-6:-4]}{{display:none}}".encode())

    for number, page in enumerate(pages):
        hidden, floor = ("d1", "2") if number < 28 else ("d2", "1")
        body = re.sub(r"(?<=所在层：</td><td>)\d", "<i class=d1>1</i><i class=d2>2</i>", page.body.decode())
        reading = reader(replace(page, body=body.replace("<body>", f"{head.format(hidden)}<body>").encode()), files)
        assert reading.extraction["tables"][0]["rows"][0][1] == floor
        assert [request.url for request in reading.files] == ([f"{SITE}/{hidden}.css"] if "link" in head else [])


def test_a_stylesheet_whose_address_carries_the_time_is_one_file(new_reader):
    pages = unit_pages(3, more="</table><link rel=stylesheet href='/s.css?t=17000000000{n}'><table>")
    assert {request.url for page in pages for request in new_reader()()(page, no_files).files} == {f"{SITE}/s.css"}
