import pytest

from gleanery.page.embedded import embedded_json, read_json, record_arrays
from gleanery.page.fingerprint import data_fingerprint, text_fingerprint
from gleanery.page.parse import parse_page
from gleanery.page.sandbox import Sandbox
from gleanery.page.scripts import with_written_values
from gleanery.page.visible import shown_text


def page_of(body):
    return parse_page(f"<html><body>{body}</body></html>".encode(), "http://fc.example/")


@pytest.mark.parametrize(
    "body",
    [
        '<p><script>document.write("¥" + 6 * 7)</script></p>',
        '<script><!--\nfunction p(n) { document.writeln("¥", n) }\n//--></script><p><script>p(42)</script></p>',
        '<p id="a">…</p><script>onload = function () { document.getElementById("a").innerHTML = "¥42" }</script>',
        '<p class="a">¥</p><script>$(function () { tracker.start(); $("p.a").append("<b>42</b>") })</script>',
        '<p id="a"></p><script>var b = document.createElement("b"); b.innerText = "¥42"; a.appendChild(b)</script>',
        '<script>syntax error(</script><script>null.x</script><p><script>document.write("¥42")</script></p>',
        '<script>for (;;);</script><p><script>document.write("¥42")</script></p>',
        '<script>(function f() { f() })()</script><p><script>document.write("¥42")</script></p>',
    ],
)
def test_scripts_write_their_values_whatever_others_do(body):
    assert shown_text(with_written_values(page_of(body)).root.find(".//p")) == "¥42"


def test_a_page_that_writes_nothing_is_the_same_page():
    page = page_of('<p>1</p><script>function later() { document.write("2") }</script>')
    assert with_written_values(page) is page


def test_scripts_have_no_files_no_network_and_little_memory():
    code = "var s = 'x'; try { for (;;) s += s + s.charAt(s.length - 1); } catch (e) {} s = 0;"
    probe = "document.write(['std', 'os', 'require', 'process'].filter(name => Object.hasOwn(globalThis, name)).length)"
    page = with_written_values(page_of(f"<script>{code}</script><p><script>{probe}</script></p>"))
    assert shown_text(page.root.find(".//p")) == "0"


@pytest.mark.parametrize(
    "script",
    [
        '<script>var rooms = [{"no": "0101", "area": 89.50}];</script>',
        "<script>window.rooms=[{no:'0101',area:89.50,},]; show(rooms)</script>",
        '<script>var rooms = JSON.parse("[{\\"no\\":\\"0101\\",\\"area\\":89.50}]")</script>',
        '<script>new Vue({methods: {f: function () {}}, data: {rooms: [{no: "0101", area: 89.50}]}})</script>',
        '<script type="application/json">{"page": {"rooms": [{"no": "0101", "area": 89.50}]}}</script>',
    ],
)
def test_embedded_records_keep_their_digits(script):
    arrays = [rows for _, value in embedded_json(page_of(script)) for _, rows in record_arrays(value)]
    assert arrays == [[{"no": "0101", "area": "89.50"}]]


@pytest.mark.parametrize(("text", "value"), [('cb({"a": 1});', {"a": 1}), ("[" * 100_000, None), ('{"a": [1,', None)])
def test_padded_json_is_read_and_broken_json_is_not(text, value):
    assert read_json(text) == value


def test_a_reprint_keeps_its_fingerprint_and_a_changed_price_counts():
    text = (
        "云岚市住房局发布通知，调整商品房预售资金监管办法。监管账户资金用于项目建设，开发企业不得挪用。均价9800元。" * 2
    )
    assert (
        text_fingerprint(text)
        == text_fingerprint(f"{text}（完）")
        != text_fingerprint("枫桥县举行龙舟比赛，观众踊跃。")
    )
    assert len(text_fingerprint(text)) == 16
    assert data_fingerprint(2, [["a"], ["b"]]) != data_fingerprint(2, [["b"], ["a"]])


@pytest.mark.parametrize(
    "slow",
    ['Array(2e9).join("")', '"a".repeat(4e6).indexOf("a".repeat(1e5) + "b")'],
)
def test_a_script_cannot_outlast_its_limit_inside_a_built_in(slow):
    """The worker is killed, and this page and another open one keep what their earlier scripts defined."""
    page = parse_page(b"<p>x</p>", "http://shop.example/", "text/html")
    hung, other = Sandbox(page), Sandbox(page)
    for number, sandbox in enumerate((hung, other)):
        sandbox.run(f"var price = {number}")
    assert hung.run(f"{slow}; document.write('finished')").written == ""
    assert [sandbox.run("document.write(price)").written for sandbox in (hung, other)] == ["0", "1"]
