from datetime import UTC, datetime

import pytest
from lxml import html

from gleanery.crawl.reading import Snapshot
from gleanery.crawl.request import Request
from gleanery.portal.saved_page import saved_page

URL = "http://bureau.example/list"


def snapshot(body, content_type="text/html", charset="utf-8"):
    at = datetime(2025, 3, 1, tzinfo=UTC)
    return Snapshot("key", Request(URL), URL, 200, content_type, body.encode(charset), "hash", at, at)


def shown(body, text="", near=(), files=None, **options):
    response = saved_page(snapshot(body, **options), lambda request: (files or {}).get(request.url), text, near)
    return html.document_fromstring(response.body.decode())


def marked(tree):
    [element] = tree.xpath("//*[@data-marked='value']")
    return element


def test_nothing_is_left_that_runs_loads_or_leads_away():
    tree = shown("""<html><head><meta http-equiv=refresh content="0;url=/x"><base href="/x">
        <link rel=stylesheet href=/x>
        <style>@import "/x"; p {background: URL( '/x' )}</style></head><body onload="x()"><script>x()</script>
        <a href="javascript:x()">链接</a><img src="/x" srcset="/x 2x" onerror="x()"><iframe src="/x"></iframe>
        <form action="/x"><p style="background:url(/x);color:red">正文</p><input autofocus></form>
        <svg><script>x()</script><image href="/x"/></svg><object data="/x"></object><table background="/x"></table>
        <video poster="/x"></video></body></html>""")
    source = html.tostring(tree, encoding="unicode")
    assert "/x" not in source and "x()" not in source
    assert "链接" in source and "color:red" in source


def test_saved_stylesheets_are_kept_but_cannot_break_out():
    sheet = snapshot(".sold {color: red} </style><script>x()</script>", "text/css")
    tree = shown("<link rel=stylesheet href=a.css><p class=sold>101</p>", files={"http://bureau.example/a.css": sheet})
    assert ".sold {color: red}" in tree.xpath("string(//style)")
    assert not tree.xpath("//script")


def test_a_repeated_value_is_marked_in_its_own_row():
    rows = "".join(f"<tr><td>{number}</td><td>189.5</td><td>89.5 ㎡</td></tr>" for number in (1101, 101, 102))
    cell = marked(
        shown(f"<table>{rows}</table>", "89.5㎡", ["101"], content_type="text/html; charset=gbk", charset="gbk")
    )
    assert (cell.getparent()[0].text, cell.text) == ("101", "89.5 ㎡")


@pytest.mark.parametrize(
    ("body", "text", "tag"),
    [
        ("<p>说明</p><a title='面积：89.5'>101</a>", "89.5", "a"),
        ("<p>说明</p><b><i>¥</i>1,299<sup>.00</sup></b>", "¥1,299.00", "b"),
        ("<noscript><b>89.5</b></noscript><p>面积 89.5</p>", "89.5", "p"),
        ("<p>说明</p><span>$2,665<sup>90</sup></span>", "$2,665.90", "span"),
        ("<head><script>sell({id: 11469, price: 1469, note: '<i>'})</script></head><p>说明</p>", "¥1,469.00", "b"),
        ("<p>说明</p><em>1299 元</em>", "¥1299.00", "em"),
        ('{"rows": [{"no": "<b>", "area": 77}, {"no": 2, "area": 89.5}]}', "89.5", "pre"),
    ],
)
def test_values_are_found_in_tooltips_pieces_scripts_and_json(body, text, tag):
    assert marked(shown(body, text)).tag == tag


@pytest.mark.parametrize("body", ["", "\x00\x01\x02", "<html><body><table><tr><td>cut", "<title>1</title>", "1"])
def test_any_body_can_be_shown(body):
    assert shown(body, "1", ["2"]).xpath("//style")
