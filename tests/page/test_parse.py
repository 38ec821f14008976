import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.page.charset import decode
from gleanery.page.parse import MAX_PAGE_BYTES, Page, parse_page
from gleanery.page.visible import shown_lines, shown_text
from gleanery.text.normal import Unreadable

TEXT = "本市商品房预售许可证公示，项目名称与开发企业如下，面积单位为平方米。"
TRADITIONAL = "本市商品房預售許可證公示，項目名稱與開發企業如下，面積單位為平方米。"
ROWS = "<html><body><table><tr><td>甲</td><td>1</td></tr><tr><td>乙</td><td>2</td></tr></table></body></html>"


def text_of(body, content_type=""):
    return shown_text(parse_page(body, content_type=content_type).root)


@pytest.mark.parametrize("declared", ["", "utf-8", "iso-8859-1", "gb2312", "big5", "no-such", "hex", "utf-16"])
@pytest.mark.parametrize(
    ("text", "charset"),
    [(TEXT, "utf-8"), (TEXT, "utf-8-sig"), (TEXT + "堃", "gbk"), (TEXT, "utf-16"), (TRADITIONAL, "big5")],
)
def test_the_bytes_decide_when_the_label_is_wrong(text, charset, declared):
    assert text_of(f"<meta charset='{declared}'><p>{text}</p>".encode(charset)) == text
    assert text_of(f"<p>{text}</p>".encode(charset), f"text/html; charset={declared}") == text


def test_the_label_decides_a_short_text():
    assert decode("<p>洪</p>".encode("gbk"), "text/html; charset=GB2312") == ("<p>洪</p>", "gb18030")


def test_an_ascii_page_keeps_the_charset_that_its_forms_are_sent_in():
    assert parse_page(b"<meta http-equiv=Content-Type content='text/html; charset=gbk'><form>").charset == "gb18030"


@pytest.mark.parametrize("charset", ["utf-8", "gbk"])
def test_a_bad_byte_spoils_only_itself(charset):
    assert text_of(f"<p>{TEXT}".encode(charset) + b"\xff<p>" + TEXT.encode(charset)) == f"{TEXT}\ufffd {TEXT}"


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><td><font>a<td><div>b<tr><td><b>c<td>d</table>",
        "<table><td>a<td>b<tr><td>c<td>d</table>",
        "<table><tr><td>a</div></td><td>b</span></tr><tr><td><center>c<td><form>d</table>",
        "<html><body></body></html><table><tr><td>a<td>b<tr><td>c<td>d</table>",
        "<div>" * 400 + "<table><tr><td>a<td>b<tr><td>c<td>d</table>",
    ],
)
def test_broken_markup_gives_the_rows_that_a_browser_shows(markup):
    body = parse_page(markup.encode()).root.find("body")
    assert [[shown_text(cell) for cell in row] for row in body.iter("tr")] == [["a", "b"], ["c", "d"]]


def test_a_form_between_rows_keeps_its_fields_when_the_page_is_repaired():
    page = parse_page(b"<table><form><tr><td><div>a<td><input name=q></tr></form></table>")
    assert page.root.find(".//form//input") is not None


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"<!-- nothing -->", "empty"),
        (b"%PDF-1.7 text", "binary"),
        (gzip.compress(ROWS.encode(), mtime=0), "binary"),
        (bytes(range(256)) * 4, "binary"),
        (ROWS[:-33].encode(), "cut"),
        (ROWS[:-25].encode(), "cut"),
        (ROWS[:-22].encode(), "cut"),
        (b"<div>" * 3_000, "deep"),
    ],
)
def test_what_is_not_a_whole_page_gives_a_reason(body, reason):
    assert reason in parse_page(body).reason


def test_an_oversized_page_is_refused():
    assert "larger than 32,000,000 bytes" in parse_page(bytes(MAX_PAGE_BYTES + 1)).reason


@pytest.mark.parametrize(
    "markup",
    [
        ROWS.removesuffix("</body></html>"),
        "<html><body><ul><li>a<li>b",
        "<html><body><div><p>a</p><!-- end -->",
        "1 < 2",
    ],
)
def test_a_page_may_leave_out_its_last_tags(markup):
    assert isinstance(parse_page(markup.encode()), Page)


@given(st.binary(max_size=200), st.sampled_from([b"", b"<p>", b"<meta charset=gbk>", b"\xff\xfe"]))
def test_any_bytes_give_a_page_or_a_reason(noise, start):
    assert isinstance(parse_page(start + noise), Page | Unreadable)


def test_shown_text_is_what_a_visitor_sees():
    root = parse_page(
        b"<div>1<b>2</b><i style='color:red; display : none'>9</i>3<script>9</script><select><option>9</select>"
        b"<p>a&nbsp;\n b<br>c</p><span hidden>9</span><u style=opacity:0.5>d</u></div>"
    ).root
    assert shown_text(root) == "123 a b c d"
    assert shown_lines(root) == ["123", "a b", "c", "d"]


@pytest.mark.parametrize(
    "markup",
    [
        "<!doctype html><title>t</title><article><h1>甲</h1><p>乙<p>丙</article>",
        "<html><head><title>t</title><meta name=a content=b><header>甲</header><div>乙</div><footer>丙</footer>",
        "<title>t</title><main><p>甲</main>乙<p>丙",
        "<title>t</title><price-list><table><tr><td>甲<tr><td>乙</table></price-list><ul><li>丙</ul>",
        "<p>甲<section>乙</section><p>丙",
    ],
)
def test_optional_tags_may_be_left_out(markup):
    assert shown_lines(parse_page(markup.encode()).root.find("body")) == ["甲", "乙", "丙"]


def test_a_few_words_of_undeclared_gbk_are_chinese():
    words = ["房号", "面积", "名称", "价格", "楼层", "状态", "已售", "总价", "户型", "单价", "项目", "地址"]
    pages = [f"<th>{first}</th><th>{second}</th>" for first in words for second in words if first != second]
    assert [decode(page.encode("gbk"))[0] for page in pages] == pages


@pytest.mark.parametrize("page", ["<th>Size (m²)</th>", "<td>21 °C</td>", "<p>Ça va, Ángel?</p>"])
def test_a_few_undeclared_western_characters_are_not_chinese(page):
    assert decode(page.encode("cp1252"))[0] == page
