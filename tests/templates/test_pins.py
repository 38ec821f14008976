import pytest

from gleanery.crawl.reading import Role
from gleanery.errors import InputError
from gleanery.tables.read import read_tables
from gleanery.templates.overrides import Overrides

HTML = """<html><head><meta name=by content="青禾置业"></head><body><h1>翠湖 <b>一期</b></h1>
<table id=ads><tr><th>广告</th><th>电话</th></tr>
<tr><td>装修</td><td>100</td></tr><tr><td>搬家</td><td>200</td></tr></table>
<div class=footer><table class=data><tr><th>楼号</th><th>套数</th></tr>
<tr><td><a href=/b/1>1幢</a></td><td>30</td></tr><tr><td><a href=/b/2>2幢</a></td><td>48</td></tr></table></div>
<p class=more><a href=/next>»</a></p></body></html>"""


def test_fields_are_pinned_by_css_or_xpath(shop, site):
    pins = "pins:\n  fields:\n    project_name: h1\n    developer: //meta/@content\n    address: p a::attr(href)\n"
    overrides = Overrides(*site(pins))
    *rest, last = overrides.tables(shop.page(HTML), read_tables)
    assert (last.kind, last.labels) == ("detail", ["project_name", "developer", "address"])
    assert last.rows == [["翠湖 一期", "青禾置业", "/next"]]
    assert rest == read_tables(shop.page(HTML))


def test_a_pinned_table_replaces_the_found_ones_and_keeps_its_links(shop, site):
    page = shop.page(HTML)
    (table,) = Overrides(*site("pins:\n  tables: {select: table.data, name: 楼栋}")).tables(page, read_tables)
    assert (table.name, table.labels, table.rows) == ("楼栋", ["楼号", "套数"], [["1幢", "30"], ["2幢", "48"]])
    assert [anchor.element for anchor in table.anchors] == page.root.xpath("//td/a")


def test_pinned_rows_take_the_given_labels(shop, site):
    overrides = Overrides(*site("pins:\n  tables:\n    - {select: .data tr, labels: [building_name]}"))
    (table,) = overrides.tables(shop.page(HTML), read_tables)
    assert (table.labels, table.rows) == (["building_name", ""], [["1幢", "30"], ["2幢", "48"]])


def test_a_pin_applies_only_to_its_pages(shop, site):
    overrides = Overrides(*site("pins:\n  links:\n    - {select: p.more, role: pager, pages: 'list?*p='}"))
    ((element, role),) = overrides.links(shop.page(HTML, "http://books.example/list?a=1&p=2"))
    assert (element.get("href"), role) == ("/next", Role.PAGER)
    assert overrides.links(shop.page(HTML, "http://books.example/lists/p=2")) == []


def test_the_version_follows_the_pins(site):
    assert Overrides(*site()).version != Overrides(*site("pins: {links: a}")).version


@pytest.mark.parametrize(
    ("pin", "message"),
    [
        ("address: 'div['", "is not a CSS selector"),
        ("address: '//div['", "is not valid XPath"),
        ("address: '//div[contain(., 1)]'", "is not valid XPath"),
        ("address: '(count(//a))'", "gives a number"),
        ("address: #main", "in quotes"),
        ("adress: h1", "Did you mean `address`"),
    ],
)
def test_a_bad_pin_is_refused_with_its_line(site, pin, message):
    with pytest.raises(InputError, match=message) as refusal:
        Overrides(*site(f"pins:\n  fields:\n    {pin}"))
    assert refusal.value.line == 5
