"""What all three readers answer alike, on invented lists."""

from datetime import UTC, datetime

import pytest

from gleanery.crawl.reading import PagerPosition, Role, Snapshot
from gleanery.crawl.request import Request
from gleanery.crawl.store import open_store
from gleanery.readers.factory import reader_for

SITE = "http://site.example"
ITEMS = {
    "real_estate": "<tr><td><a href='/item/1000{0}.html'>澜溪花园{0}期</a><td>砚山置业有限公司<td>鹿鸣路{0}号",
    "products": "<li><a href='/item/1000{0}.html'>青瓷盖碗{0}号</a><span class=price>￥3{0}.00</span>",
    "news": "<li><a href='/item/1000{0}.html'>杉湖区第{0}座跨河步行桥今天正式向市民开放</a>",
}
PAGER = (
    "<div class=pages>共 12 条 第 2/3 頁 <a href='?currentPage=1'>上一頁</a> <a href='?currentPage=3'>下一頁</a></div>"
)


@pytest.fixture(params=ITEMS)
def read(request, make_project):
    items = "".join(map(ITEMS[request.param].format, range(1, 5)))
    frame = "<table><tr><th>项目名称<th>开发商<th>项目地址{}</table>" if "<tr>" in items else "<ul>{}</ul>"

    def read(extra, settings=""):
        project = make_project({"sites/a.yaml": f"domain: {request.param}\nstart: [{SITE}/]\n{settings}"})
        asked, now, partition = Request(f"{SITE}/list?currentPage=2"), datetime.now(UTC), project.partition("all/a")
        body = f"<html><body>{frame.format(items)}{extra}</body></html>".encode()
        snapshot = Snapshot(asked.key, asked, asked.url, 200, "text/html", body, "", now, now)
        reading = reader_for(project, partition)(snapshot, lambda _: None)
        with open_store(partition) as store:
            return store.packer.unpack_reading(store.packer.pack_reading(reading))

    return read


def paths(reading, *roles):
    return [link.request.url.removeprefix(SITE) for link in reading.links if link.role in roles]


def test_a_list_gives_its_records_its_next_page_and_its_position(read):
    reading = read(PAGER)
    assert paths(reading, Role.RECORD) == [f"/item/1000{number}.html" for number in range(1, 5)]
    assert paths(reading, Role.PAGER, Role.SECTION, Role.EXPLORE) == ["/list?currentPage=3"]
    assert reading.pager == PagerPosition(2, has_next=True, highest_number=3, stated_pages=3, stated_records=12)


def test_a_pager_without_neighbouring_numbers_tells_the_page_by_its_mark(read):
    pager = "<nav><span aria-current=page>Page 2</span> … <a href='?currentPage=3'>Older posts</a></nav>"
    assert read(pager).pager.number == 2


def test_the_site_file_adds_and_drops_links(read):
    extra = "<a href='/login/old'>旧版</a> <a href='/login/10002'>旧版</a>"
    reading = read(extra, "links: {ignore: ['10002'], follow: [旧版]}")
    assert paths(reading, Role.RECORD) == [f"/item/1000{number}.html" for number in (1, 3, 4)]
    assert paths(reading, Role.SECTION) == ["/login/old"]
