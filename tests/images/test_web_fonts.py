"""Digits in web fonts, which are made here from the outlines of Pillow's own typeface. The pages are invented."""

import io
import json
from base64 import b64encode
from datetime import UTC, datetime
from functools import cache
from random import Random

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from PIL import ImageFont

import gleanery
from gleanery.crawl.reading import Snapshot
from gleanery.crawl.request import Request
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.domain.values import read_value
from gleanery.images.shown_page import shown_page
from gleanery.images.web_font import open_font
from gleanery.page.parse import parse_page
from gleanery.page.scripts import with_written_values
from gleanery.page.visible import shown_text
from gleanery.project.domain_files import load_domain
from gleanery.readers.tables.reader import TableReader
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from gleanery.steps.warehouse import publish
from gleanery.steps.web_tables import extract_tables
from gleanery.text.normal import Unreadable
from gleanery.warehouse.reading import connect

SITE = "http://fc.example"
DIGITS, SWAPPED, RARE = "0123456789", "7305918264", "鑫龘麤驫鱻羴犇猋骉淼"
PRIVATE = "".join(chr(0xE310 + 7 * number) for number in range(10))
FACE = "@font-face{font-family:n;src:url(/n.eot);src:url(/n.eot?#x),url('/n.woff')}.n{font-family:n}"


@cache
def font(codes, drawn=DIGITS, kind="ttf"):
    """A font in which each of `codes` draws the character of `drawn` at its place."""
    source = TTFont(io.BytesIO(ImageFont.load_default(10).font_bytes))
    outlines, cmap = source.getGlyphSet(), source.getBestCmap()
    shapes = {".notdef": outlines[".notdef"]} | {f"g{n}": outlines[cmap[ord(each)]] for n, each in enumerate(drawn)}
    builder = FontBuilder(source["head"].unitsPerEm, isTTF=kind != "otf")
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap({ord(code): f"g{n}" for n, code in enumerate(codes)})
    pens = {name: T2CharStringPen(600, outlines) if kind == "otf" else TTGlyphPen(outlines) for name in shapes}
    for name, pen in pens.items():
        shapes[name].draw(pen)
    if kind == "otf":
        builder.setupCFF("n", {}, {name: pen.getCharString() for name, pen in pens.items()}, {})
    else:
        builder.setupGlyf({name: pen.glyph() for name, pen in pens.items()})
    builder.setupHorizontalMetrics({name: (shape.width, shape.lsb) for name, shape in shapes.items()})
    builder.setupHorizontalHeader(ascent=900, descent=-200)
    builder.setupNameTable({"familyName": "n", "styleName": "Regular"})
    builder.setupPost()
    builder.font.flavor = kind if kind.startswith("woff") else None
    builder.save(file := io.BytesIO())
    return file.getvalue()


def coded(number, codes):
    return str(number).translate(str.maketrans(DIGITS, codes))


def embedded(body):
    return FACE.replace("/n.woff", f"data:font/woff;charset=utf-8;base64,{b64encode(body).decode()}")


def shown(body, css=FACE, files=None, head=""):
    """The page's text, and the paths that were asked for."""
    asked = []

    def fetch(url):
        asked.append(url.removeprefix(SITE))
        return (files or {}).get(asked[-1])

    page = shown_page(parse_page(f"{head}<style>{css}</style><body>{body}</body>".encode(), f"{SITE}/"), fetch)
    return shown_text(with_written_values(page).root.find("body")), asked


@pytest.mark.parametrize(
    ("codes", "kind"), [(SWAPPED, "ttf"), (PRIVATE, "otf"), (RARE, "woff"), (SWAPPED, "woff2"), (DIGITS, "woff")]
)
def test_digits_are_read_as_they_are_drawn(codes, kind):
    body = f"<p>17号 <span class=n><b>{coded('98765', codes)}</b>.{coded('43210', codes)}元</span> 26</p>"
    assert shown(body, files={"/n.woff": font(codes, kind=kind)}) == ("17号 98765.43210元 26", ["/n.woff"])
    assert shown(body, embedded(font(codes, kind=kind))) == ("17号 98765.43210元 26", [])


def test_a_font_is_found_through_imports_and_the_shorthand():
    files = {
        "/css/a.css": b"@import 'b/b.css';p{font:bold 12px/1.5 'My N',serif}i{font:12px Arial}",
        "/css/b/b.css": b'@font-face{font-family:"my n";src:url(n.ttf)}',
        "/css/b/n.ttf": font(SWAPPED),
    }
    body = f"<p>{coded(120, SWAPPED)} <i>45</i></p>"
    assert shown(body, "", files, "<link rel=stylesheet href=css/a.css>")[0] == "120 45"


def test_the_font_of_the_whole_page_may_swap_digits_too():
    body = f"<p>Sold {coded(120, SWAPPED)} <b style='font-family:Arial'>45</b></p>"
    assert shown(body, FACE.replace(".n{", "body{"), {"/n.woff": font(SWAPPED)})[0] == "Sold 120 45"


def test_what_a_script_writes_is_read_once():
    body = f"<p class=n>{coded(12, SWAPPED)} <script>document.write('{coded(34, SWAPPED)}')</script></p>"
    assert shown(body, embedded(font(SWAPPED)))[0] == "12 34"


def test_points_are_read_and_other_glyphs_among_digits_are_marked():
    files = {"/n.woff": font(PRIVATE + "\ue001\ue002", DIGITS + ".K")}
    body = f"<p class=n>{coded(1, PRIVATE)}\ue001{coded(5, PRIVATE)} {coded(2, PRIVATE)}\ue002</p>"
    assert shown(body, files=files)[0] == "1.5 2⍰"


def test_a_round_icon_is_no_zero():
    files = {"/n.woff": font("\ue001\ue002\ue003", "OMW")}
    assert shown("<p><span class=n>\ue001</span>25</p>", files=files)[0] == "\ue00125"


@pytest.mark.parametrize(
    ("body", "css"),
    [
        ("<p><i class=n>\ue001</i>25</p>", FACE.replace("family:n", "family:iconfont")),
        ("<p class=n>Welcome</p><p>25</p>", FACE),
    ],
)
def test_a_font_that_sets_no_number_is_not_asked_for(body, css):
    assert shown(body, css)[1] == []


@pytest.mark.parametrize(
    ("body", "css", "text"),
    [
        ("<p>17号 <b class=n>128元</b></p>", FACE, "17号 ⍰⍰⍰元"),
        (f"<p class=n>{coded(128, RARE)}</p>", FACE, "⍰⍰⍰"),
        ("<p class=n>Price 1\ue001\ue002</p>", FACE, "Price 1⍰⍰"),
        ("<p>128</p>", FACE.replace(".n{", "body{"), "128"),
        ("<h2 class=n>Prices</h2><p class=n>128</p>", FACE, "Prices 128"),
        ("<p class=n>128</p>", FACE.replace("/n.woff", "//cdn.example/Grotesk-Bold.woff"), "⍰⍰⍰"),
        ("<p class=n>128</p>", FACE.replace("family:n", "family:'Roboto Regular'"), "⍰⍰⍰"),
        ("<p class=n>128</p>", FACE.replace("url('/n.woff')", "local(Grotesk),url('/n.woff')"), "128"),
        ("<p><i class=n>\ue001</i>128</p>", FACE, "\ue001128"),
    ],
)
def test_a_missing_font_costs_only_the_digits_that_it_may_disguise(body, css, text):
    assert shown(body, css)[0] == text


def test_private_codes_of_an_undeclared_font_give_no_number():
    count = load_domain("real_estate").entities["project"].attributes["total_units"]
    assert read_value(count, "12套") == 12
    assert "web font" in read_value(count, "1\ue001套").reason


def test_a_damaged_font_is_refused_or_read_without_an_error():
    random = Random(1)
    for kind in ("ttf", "otf", "woff", "woff2") * 6:
        body = bytearray(font(SWAPPED, kind=kind))
        for _ in range(4):
            body[random.randrange(len(body))] = random.randrange(256)
        opened = open_font(bytes(body))
        assert isinstance(opened, Unreadable) or set(opened.drawn_for(frozenset("12"))) <= set(DIGITS)
    assert "larger than" in open_font(b"wOF2" + b"\xff" * 60).reason


def test_an_offer_and_an_article_get_the_digits():
    def page(css, body):
        return f"<title>青澜双人火锅套餐</title><style>{css}</style><h1>青澜双人火锅套餐</h1>{body}".encode()

    price = f"<p>原价：<del>¥399</del></p><p>售价：¥<b class=n>{coded(268, SWAPPED)}</b></p><button>加入购物车</button>"
    assert gleanery.read_offer(page(embedded(font(SWAPPED)), price)).price == 268
    unread = gleanery.read_offer(page(FACE, price))
    assert unread.price is None and "/n.woff is missing" in unread.note
    story = (
        f"<p>记者从商务部门获悉，今年全市共售出<b class=n>{coded(4096, PRIVATE)}</b>份套餐，比去年同期明显增加。</p>"
        * 8
    )
    assert "售出4096份" in gleanery.read_article(page(embedded(font(PRIVATE)), f"<p>2024-05-06 10:00</p>{story}")).text


def projects(codes):
    rows = (
        f"<tr><td>{name}<td>青澜路{number}号<td class=n>{coded(number * 31, codes)}"
        for number, name in enumerate(("云栖苑", "望江府", "听松居"), 11)
    )
    return f"<table><tr><th>项目名称<th>项目地址<th>总套数{''.join(rows)}</table>"


def test_extract_leaves_a_cell_empty_and_says_why(cli, tmp_path):
    (path := tmp_path / "list.html").write_text(f"<style>{FACE}</style>{projects(SWAPPED)}", encoding="utf-8")
    done = cli("extract", "tables", "--json", path)
    assert json.loads(done.stdout)["tables"][0]["rows"][0] == ["云栖苑", "青澜路11号", ""]
    assert "/n.woff is missing" in done.stderr
    with pytest.warns(UserWarning, match="is missing"):
        assert list(gleanery.read_tables(path)[0]["总套数"]) == ["", "", ""]


@pytest.mark.parametrize("codes", [DIGITS, SWAPPED])
def test_pages_of_one_template_all_get_the_digits_and_name_the_font(make_project, codes):
    project = make_project({"sites/fc.yaml": f"domain: real_estate\nstart: [{SITE}/]"})
    reader, now = TableReader(project, project.partition("all/fc")), datetime.now(UTC)

    def saved(url, body):
        return Snapshot(Request(url).key, Request(url), url, 200, "", body, "", now, now)

    for number in range(10, 30):
        used = PRIVATE if number == 29 else codes
        body = f"""<style>{FACE}</style><table><tr><td>房号：</td><td>1{number}</td><td>所在层：</td><td>1</td></tr>
        <tr><td>建筑面积：</td><td class=n>{coded(number, used)}</td><td>用途：</td><td>住宅</td></tr></table>"""
        file = saved(f"{SITE}/n.woff", font(codes + PRIVATE, DIGITS * 2))
        reading = reader(saved(f"{SITE}/unit?id={number}", body.encode()), {file.request: file}.get)
        assert reading.extraction["tables"][0]["rows"] == [[f"1{number}", "1", str(number), "住宅"]]
        assert reading.files == (file.request,)


@pytest.mark.parametrize("is_served", [True, False])
def test_a_crawl_saves_the_font_or_says_that_it_could_not(serve, make_project, is_served):
    files = {"/": f"<link rel=stylesheet href=a.css>{projects(SWAPPED)}", "/a.css": "@import 'b.css';", "/b.css": FACE}
    files |= {"/n.woff": font(SWAPPED)} if is_served else {}
    asked = []
    url = serve(lambda got: asked.append(got.path) or (Response(files[got.path]) if got.path in files else NOT_FOUND))
    project = make_project({"sites/fc.yaml": f"domain: real_estate\nstart: [{url}/]\ncrawl: {{delay_s: 0}}"})
    step = project, project.partition("all/fc")
    crawled = crawl_partition(*step)
    files.clear()
    extract_tables(*step), make_records(*step), publish(project)
    with connect(project) as database:
        counts = database.execute("select total_units from real_estate.project order by 1").fetchall()
        reasons = database.execute("select reason from quality.rejected_value").fetchall()
    assert asked.count("/n.woff") == 1
    assert counts == ([(341,), (372,), (403,)] if is_served else [(None,)] * 3)
    assert ["web font" in reason for (reason,) in reasons] == ([] if is_served else [True] * 3)
    assert ("left empty" in repr(crawled)) != is_served
