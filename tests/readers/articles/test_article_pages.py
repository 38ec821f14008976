"""Single invented pages, built in the ways that news sites and government systems build them."""

import json
from datetime import datetime
from random import Random
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from gleanery.page.parse import Page, parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import read_news_page
from gleanery.readers.articles.vocabulary import compile_vocabulary
from pipelines.commands.extract.article import command

ZONE = ZoneInfo("Asia/Shanghai")
WORDS = compile_vocabulary(load_domain("news"))
TITLE = "青澜市新建三座口袋公园向市民开放"
PARAGRAPHS = [
    "青澜市今年新建的三座口袋公园已经全部完工，附近居民出门五分钟就能走进绿地。",
    "园林部门介绍，这些公园由2019年3月5日划定的闲置边角地改造而成，保留了原有的大树。",
    "下一步，青澜市还将征求居民意见，在老城区再选址建设五座公园。",
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
OTHERS = "".join(
    f'<li><a href="/a/{n}0000.html">云岫县第{n}届丰收节在稻田里开幕</a><span>2023-01-0{n}</span></li>'
    for n in range(1, 7)
)
TEASERS = "".join(
    f'<div class="item"><h3><a href="/a/{n}0000.html">云岫县第{n}届丰收节在稻田里开幕</a></h3>'
    f"<p>{'来自各个乡镇的农户带着新米和瓜果赶来，在田埂上摆起了长长的集市。' * 2}</p><span>2023-01-0{n}</span></div>"
    for n in range(1, 7)
)


def html_of(content, head=f"<title>{TITLE}_本地_青澜网</title>"):
    return f"""<html><head>{head}</head><body><div>今天是2024年6月1日 星期六</div>
    <div><a href="/">首页</a> <a href="/local/">本地</a></div>{content}
    <div>主办：青澜网 地址：青澜市示例路1号 Copyright 2008-2024</div></body></html>"""


def read(content, url="", now=None, **head):
    return read_news_page(parse_page(html_of(content, **head).encode(), url), WORDS, PageClock(ZONE, now))


HEAD = f"<h1>{TITLE}</h1><div>2024-05-13 09:16 来源：青澜日报</div>"
LAYOUTS = {
    "plain": f"{HEAD}<div>{BODY}</div>",
    "no wrapper": f"<h1>{TITLE}</h1><p>2024-05-13 09:16 来源：青澜日报</p>{BODY}<p>责任编辑：林小满</p>"
    f"<ul>{OTHERS}</ul>",
    "cut by advertisements": f"{HEAD}"
    + "".join(f'<div class="block"><p>{each}</p></div><div class="ad">广告</div>' for each in PARAGRAPHS),
    "longer teasers below": f"<div>{HEAD}<div>{BODY}</div></div>{TEASERS}",
    "longer comments below": f"{HEAD}<div>{BODY}</div><h3>网友评论</h3><div>"
    + "<div><p>我家就住在旁边，每天晚饭后都去散步，希望能再多装几盏路灯，多放几把椅子。</p></div>" * 8 + "</div>",
    "record card": "<table><tr><td>索引号：</td><td>001/2024-00012</td><td>成文日期：</td><td>2024-05-01</td></tr>"
    "<tr><td>发布机构：</td><td>青澜日报</td><td>发布日期：</td><td>2024-05-13 09:16</td></tr></table>"
    f'<div class="tit">{TITLE}</div><div id="zoom">{BODY}</div><div>扫一扫在手机打开当前页</div>',
    "record card without colons": "<table><tr><th>发布机构</th><td>青澜日报</td><th>发布日期</th>"
    "<td>2024-05-13 09:16</td></tr>"
    f"<tr><th>标题</th><td>{TITLE}</td><th>成文日期</th><td>2024-05-01</td></tr></table><h2>{TITLE}</h2>"
    f"<div>{BODY}</div>",
    "credits after the body": f"<h2>{TITLE}</h2><div>{BODY}</div>"
    f"<div>来源：青澜日报 发布时间：2024年05月13日 09:16</div>",
    "split date": f'<div><span class="year"><em>2024</em></span><span class="day"><em>05</em>/<em>13</em></span>'
    f'<span class="time">09:16</span></div><div>来源：青澜日报</div><h1>{TITLE}</h1><div>{BODY}</div>',
    "summary before the byline": f"<div><h1>{TITLE}</h1><div>" \
    f"<p>导读：三座公园都由闲置的边角地改造而成，居民出门就能见到绿色。</p></div>"
    f"<div>2024-05-13 09:16 来源：青澜日报</div>{BODY}</div>",
    "hidden until scripts run": f"{HEAD}"
    f'<div style="visibility: hidden">{BODY.replace("p>", "section>")}</div>',
    "misleading wrapper": f'<div class="sidebar-layout">{HEAD}'
    f'<div class="share-box">{BODY}<p>相关阅读：</p><p><a href="/a/1.html">云岫县丰收节在稻田里开幕</a></p>'
    f'</div></div>',
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("head", [f"<title>{TITLE}_本地_青澜网</title>", "<title>青澜市人民政府</title>"])
def test_every_layout_gives_the_same_article(name, head):
    shown = read(LAYOUTS[name], head=head)
    article = shown.article
    assert (shown.kind, article.title, article.text.splitlines()) == ("article", TITLE, PARAGRAPHS)
    assert (article.published_at, article.source) == ("2024-05-13T09:16:00+08:00", "青澜日报")


def test_no_date_is_taken_from_header_body_neighbours_or_address():
    shown = read(f"<h1>{TITLE}</h1><div>{BODY}</div><ul>{OTHERS}</ul>", "http://news.example/2024/0513/10001.html")
    assert (shown.kind, shown.article.published_at) == ("article", "")


@pytest.mark.parametrize(
    ("byline", "declared", "expected"),
    [
        ("2024-05-13 09:16", "2024-05-20T00:00:01+08:00", "2024-05-13T09:16:00+08:00"),
        ("", "2024-05-12T23:16:00Z", "2024-05-13T07:16:00+08:00"),
        ("2024-05-13", "2024-05-13T09:16:04+08:00", "2024-05-13T09:16:04+08:00"),
        ("更新时间：2024-05-13", "", "2024-05-13T00:00:00+08:00"),
        ("更新时间：2024-05-15 发布时间：2024-05-13", "", "2024-05-13T00:00:00+08:00"),
        ("3小时前", "", "2024-06-01T09:00:00+08:00"),
        ("05-13 09:16", "", "2024-05-13T09:16:00+08:00"),
        ("", "1970-01-01T00:00:00Z", ""),
    ],
)
def test_time_of_publication(byline, declared, expected):
    head = f'<title>{TITLE}</title><meta property="article:published_time" content="{declared}">'
    shown = read(
        f"<h1>{TITLE}</h1><div>{byline}</div><div>{BODY}</div>", now=datetime(2024, 6, 1, 12, tzinfo=ZONE), head=head
    )
    assert shown.article.published_at == expected


def test_english_page_keeps_the_publishers_day_and_zone():
    head = '<title>Ferry returns to the bay - Cape Post</title><meta name="pubdate" content="2024-05-14T02:30:00Z">'
    body = "<p>The ferry sailed again on Monday, after a winter in the yard, with two hundred people aboard.</p>" * 2
    page = f"<h1>Ferry returns to the bay</h1><p>By Ada Lark</p><p>May 13, 2024 7:30 PM</p><div>{body}</div>"
    article = read(page, head=head).article
    assert (article.title, article.author) == ("Ferry returns to the bay", "Ada Lark")
    assert article.published_at == "2024-05-13T19:30:00-07:00"
    assert read(page.replace("Ada Lark", "林知秋"), head=head).article.author == "林知秋"


def test_credits_section_and_pictures():
    pictures = '<img src="data:," data-src="park.jpg"><img src="/icons/share.png"><img src="dot.gif" width="1">'
    page = f"""<div>当前位置：<a href="/">首页</a> &gt; <a href="/n/">新闻中心</a>
    &gt; <a href="/c/">城建</a> &gt; 正文</div>
    <h1>{TITLE}</h1><div><span>作者：沈砚舟</span><span>来源：<a href="/">青澜日报</a></span><span>浏览：12</span></div>
    <div>{pictures}{BODY}</div><div class="sidebar"><img src="other.jpg"></div>"""
    article = read(page, "http://news.example/c/10001.html").article
    assert (article.author, article.source, article.section) == ("沈砚舟", "青澜日报", "城建")
    assert article.images == ["http://news.example/c/park.jpg"]


def test_short_notice_keeps_its_table_attachment_and_signature():
    table = "<table><tr><td>公园</td><td>面积</td></tr><tr><td>栖梧园</td><td>800</td></tr></table>"
    rest = '<p><a href="a.pdf">附件：名单.pdf</a></p><p>青澜市园林局</p><p>2024年5月10日</p>'
    page = (
        f"<h1>{TITLE}</h1><div>发布日期：2024-05-13</div><div>"
        f"<p>现将名单公布如下，请各单位知悉。</p>{table}{rest}</div>"
    )
    lines = [
        "现将名单公布如下，请各单位知悉。",
        "公园 | 面积",
        "栖梧园 | 800",
        "附件：名单.pdf",
        "青澜市园林局",
        "2024年5月10日",
    ]
    assert read(f"{page}<ul>{OTHERS}</ul>").article.text.splitlines() == lines


def test_one_sentence_is_an_article_beside_long_lists():
    page = f"<div><h1>{TITLE}</h1><div>2024-05-13 09:16</div><div>{PARAGRAPHS[0]}</div><ul>{OTHERS * 3}</ul></div>"
    shown = read(page)
    assert (shown.kind, shown.article.text) == ("article", PARAGRAPHS[0])


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (f"<h1>本地</h1><ul>{OTHERS}</ul>", "index"),
        (f"<h1>青澜市乡村振兴专题报道</h1>{TEASERS}", "index"),
        (f"<h1>本地</h1><p>{PARAGRAPHS[0]}</p><ul>{OTHERS * 3}</ul>", "index"),
        ('<h1>登录</h1><form><input type="password"></form>', "other"),
        (
            f"<h1>{TITLE}</h1>"
            + f'<div class="post"><div>楼主 发表于 2024-05-13 09:16 只看该作者</div>{BODY}</div>' * 3,
            "forum",
        ),
        (
            f"<h1>{TITLE}</h1>"
            + "".join(
                f"<div><b>网友</b> {n}楼 2024-05-13 09:16<p>{each}</p><a href='#'>回复</a></div>"
                for n, each in enumerate(PARAGRAPHS, 1)
            ),
            "forum",
        ),
    ],
)
def test_other_pages_are_not_articles(content, kind):
    assert read(content, head="<title>本地_青澜网</title>").kind == kind


def test_shuffled_markup_never_breaks_the_reading():
    random, pieces = Random(7), "".join(LAYOUTS.values()).replace("<", "\0<").split("\0")
    for _ in range(150):
        source = "".join(random.choices(pieces, k=random.randrange(1, 60))) + "</body></html>"
        if isinstance(page := parse_page(source.encode()), Page):
            text = read_news_page(page, WORDS, PageClock(ZONE)).article.text
            assert set(text) <= set(source) | set(" |\n")


def test_explain_gives_the_rule_or_the_points_behind_the_kind(tmp_path):
    (tmp_path / "park.html").write_text(html_of(LAYOUTS["plain"], '<meta name="generator" content="Discuz! X3">'))
    done = CliRunner().invoke(command, ["--json", "--explain", str(tmp_path / "park.html")])
    forum, article = json.loads(done.stdout)["explanation"]
    assert (forum["answer"], forum["is_chosen"], forum["terms"]["forum_software"]) == ("forum", False, 2)
    assert (article["answer"], article["is_chosen"]) == ("article", True)
    assert article["rule"] in CliRunner().invoke(command, ["--explain", str(tmp_path / "park.html")]).stdout


def test_command_prints_json_and_goes_on_after_a_bad_file(tmp_path):
    (tmp_path / "empty.html").write_bytes(b"")
    (tmp_path / "park.html").write_bytes(html_of(LAYOUTS["plain"]).encode("gb18030"))
    done = CliRunner().invoke(command, ["--json", str(tmp_path / "empty.html"), str(tmp_path / "park.html")])
    row = json.loads(done.stdout)
    assert (done.exit_code, row["id"], row["is_article"], row["title"]) == (1, "park", True, TITLE)
    assert "empty.html" in done.stderr


@pytest.mark.parametrize(
    ("declared", "heading", "title"),
    [
        (f"青澜市住房和城乡建设局门户网站 工作动态 {TITLE}", f"<div>{TITLE}</div>", TITLE),
        ("青澜市住房和城乡建设局网站", f"<h1>青澜市住房和城乡建设局网站</h1><ul>{OTHERS}</ul><h2>{TITLE}</h2>", TITLE),
        ("停水通知 - 青澜新闻网", "<h1>青澜新闻网</h1><h2>停水通知</h2>", "停水通知"),
        (TITLE, f"<h3>绿色惠民</h3><h1>{TITLE}</h1><h2>——来自一线的调查报告与思考</h2>", TITLE),
        (TITLE, f'<div class="title">{TITLE}<br>发布时间：2024-05-13</div>', TITLE),
        (TITLE, f"<h1>{TITLE}<span>2024-05-13</span></h1>", TITLE),
        ("1-10月投资增长3-5个百分点_青澜网", "<h1>1-10月投资增长3-5个百分点</h1>", "1-10月投资增长3-5个百分点"),
    ],
)
def test_headline_is_told_from_the_sites_name_and_subheadings(declared, heading, title):
    shown = read(f"{heading}<div>2024-05-13 09:16</div><div>{BODY}</div>", head=f"<title>{declared}</title>")
    assert shown.article.title == title


@pytest.mark.parametrize(
    "page",
    [
        f"<h1>{TITLE}</h1><div><p>时间：2024年7月1日 9:00</p><p>地点：礼堂</p>{BODY}</div>",
        f"<h1>{TITLE}</h1><div>{BODY}</div><div><h3>网友评论</h3><p>发表于：2024-05-20 10:00</p></div>",
        f'<div><a href="x">云岫县丰收节在稻田里开幕</a><p>2023-01-01</p></div><h1>{TITLE}</h1><div>{BODY}</div>',
    ],
)
def test_time_of_an_event_a_comment_or_a_teaser_is_not_the_articles(page):
    assert read(page).article.published_at == ""


def test_body_that_scripts_would_show_is_read():
    described = json.dumps({"@type": "NewsArticle", "articleBody": "\n".join(PARAGRAPHS)})
    for carrier in (
        f'<textarea class="article-content">{BODY}</textarea>',
        f'<script type="application/ld+json">{described}</script>',
    ):
        shown = read(f"<h1>{TITLE}</h1>{carrier}")
        assert (shown.kind, shown.article.text.splitlines()) == ("article", PARAGRAPHS)


def test_scanned_notice_has_pictures_and_no_text():
    footer = "<div>本站由青澜市大数据中心承办，欢迎来电提出意见。</div>"
    shown = read(f'<h1>{TITLE}</h1><div>2024-05-13</div><div id="zoom"><p><img src="a.jpg"></p></div>{footer}')
    assert (shown.kind, shown.article.text, shown.article.images) == ("article", "", ["a.jpg"])


@pytest.mark.parametrize("body_style", ["", "#text { visibility: hidden }"])
def test_a_hidden_watermark_is_left_out_and_a_body_that_waits_for_a_script_is_not(body_style):
    marked = BODY.replace("五分钟", "五<span class=w>来自青澜网</span>分钟", 1)
    marked += "<p class=w>本文由青澜网首发，转载请注明出处，违者必究。</p>"
    style = f"<style>#text .w {{ display: none }} {body_style}</style>"
    assert read(f"{style}<h1>{TITLE}</h1><div id=text>{marked}</div>").article.text.split() == PARAGRAPHS


@pytest.mark.parametrize(
    "content",
    [
        HEAD + BODY.replace("<p>", '<p class="rich_editor_p">'),
        f'{HEAD}<div><div class="intro">{PARAGRAPHS[0]}{PARAGRAPHS[1][:9]}...</div>{BODY}</div>',
    ],
    ids=["paragraphs named for their editor", "summary cut from the opening"],
)
def test_each_paragraph_is_kept_once(content):
    assert read(content).article.text.splitlines() == PARAGRAPHS


def test_a_logo_that_is_the_whole_title_is_no_headline():
    content = f"<h1>青澜市园林绿化协会</h1><div><h2>{TITLE}</h2><p>2024-05-13</p><div>{BODY}</div></div>"
    assert read(content, head="<title>青澜市园林绿化协会</title>").article.title == TITLE


def test_a_list_of_full_texts_is_an_index():
    posts = "".join(
        f'<article><h2><a href="/p/{n}">云岫县第{n}届丰收节在稻田里开幕</a></h2><p>2023-01-0{n}</p>{BODY * 2}</article>'
        for n in range(1, 5)
    )
    assert read(f"<h3>分类 本地 下的文章</h3>{posts}", head="<title>本地 - 青澜网</title>").kind == "index"


def test_a_pager_is_no_breadcrumb():
    pager = '<div><a href="/2.html">下一页&gt;&gt;</a> <a href="/9.html">尾页</a></div>'
    assert read(pager + HEAD + BODY).article.section == ""
