"""An article's time on invented pages: exact, or marked as less than that."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from gleanery.page.parse import parse_page
from gleanery.project.domain_files import load_domain
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import read_news_page
from gleanery.readers.articles.vocabulary import compile_vocabulary

WORDS = compile_vocabulary(load_domain("news"))
ZONE = ZoneInfo("Asia/Shanghai")
ENGLISH = ("Orchard growers expect a late harvest", "A cold spring has held back the apples by three weeks, they said.")
CHINESE = ("果农预计今年苹果推迟上市", "受春季低温影响，今年的苹果比往年晚熟三周，果农正在调整采摘和销售的安排。")


def read(lang, byline, head="", after="", now=None):
    title, sentence = CHINESE if lang.startswith("zh") else ENGLISH
    html = f"""<html lang="{lang}"><title>{title}</title>{head}<body><article><h1>{title}</h1><div>{byline}</div>
    <div><p>{sentence}</p><p>{sentence * 3}</p></div>{after}</article>"""
    return read_news_page(parse_page(html.encode(), ""), WORDS, PageClock(ZONE, now)).article


def declared(instant):
    return f'<meta property="article:published_time" content="{instant}">'


@pytest.mark.parametrize(
    ("lang", "byline", "head", "published_at"),
    [
        ("en-IN", "March 7, 2025, 18:40 IST", "", "2025-03-07T18:40:00+05:30"),
        ("en-IE", "July 7, 2025, 18:40 IST", "", "2025-07-07T18:40:00+01:00"),
        ("en", "July 7, 2025, 6:40 p.m. ET", "", "2025-07-07T18:40:00-04:00"),
        ("en-US", "March 7, 2025 18:40 CST", "", "2025-03-07T18:40:00-06:00"),
        ("zh", "Fri Mar 07 18:40:05 CST 2025", "", "2025-03-07T18:40:05+08:00"),
        ("en", "Fri Mar 07 18:40:05 -0300 2025", "", "2025-03-07T18:40:05-03:00"),
        ("en", "7-Mar-25 18:40", "", "2025-03-07T18:40:00+08:00"),
        ("en-GB", "07/03/25 18:40", "", "2025-03-07T18:40:00+08:00"),
        ("en-US", "07/03/2025 18:40", "", "2025-07-03T18:40:00+08:00"),
        ("en-US", "07/03/2025 18:40 | Updated 21/03/2025", "", "2025-03-07T18:40:00+08:00"),
        ("en-US", "07/03/2025", declared("2025-03-07T10:00:00Z"), "2025-03-07T10:00:00+00:00"),
        ("en", "March 7, 2025", declared("2025-03-08T03:30:00Z"), "2025-03-08T03:30:00+00:00"),
        ("en", '<time datetime="2025-03-07T09:00-08:00">March 7, 2025</time>', "", "2025-03-07T09:00:00-08:00"),
        ("zh", "", "<script>var ct = '1741344000';</script>", "2025-03-07T18:40:00+08:00"),
        ("zh", "时间：<script>document.write('2025-03-07 18:40')</script>", "", "2025-03-07T18:40:00+08:00"),
    ],
)
def test_exact_times(lang, byline, head, published_at):
    article = read(lang, byline, head)
    assert (article.published_at, article.published_precision) == (published_at, "time")


@pytest.mark.parametrize(
    ("lang", "byline", "head"),
    [
        ("en", "March 7, 2025, 18:40 IST", ""),
        ("en", "March 7, 2025, 18:40 NPT", ""),
        ("en", "March 7, 2025", declared("2025-03-09T03:30:00Z")),
        ("zh", "2025-03-07", declared("2025-03-07T21:30:00Z")),
        ("zh", "", declared("2025-03-07T00:00:00Z")),
        ("zh", "发布日期：二〇二五年三月七日", ""),
        ("zh", "中華民國114年3月7日", ""),
        ("zh", "民國一一四年三月七日", ""),
        ("zh-TW", "114/03/07", ""),
    ],
)
def test_times_that_are_known_only_to_the_day(lang, byline, head):
    article = read(lang, byline, head)
    assert (article.published_at, article.published_precision) == ("2025-03-07T00:00:00+08:00", "day")


@pytest.mark.parametrize(("lang", "byline"), [("en", "07/03/2025"), ("zh-CN", "房号 114-03-07")])
def test_an_unclear_date_is_left_blank(lang, byline):
    article = read(lang, byline)
    assert (article.published_at, article.published_precision) == ("", "")


def test_a_time_counted_back_is_an_estimate():
    article = read("zh", "3小时前", now=datetime(2025, 3, 7, 12, tzinfo=ZONE))
    assert (article.published_at, article.published_precision) == ("2025-03-07T09:00:00+08:00", "estimate")


def test_a_blogs_footer_gives_time_author_and_section():
    footer = """<footer>Published <time datetime="2025-03-07T18:40+08:00">2025年3月7日</time>
    <a rel="author" href="/u/1">简秋实</a> <a rel="category tag" href="/c/1">农事</a></footer>"""
    article = read("zh", "", after=footer)
    assert (article.published_at, article.author, article.section) == ("2025-03-07T18:40:00+08:00", "简秋实", "农事")


def test_a_counter_without_a_colon_is_no_part_of_the_author():
    assert read("zh", "2025-03-07 18:40 作者：简秋实 阅读 120").author == "简秋实"
