"""Invented pages that are, or only resemble, withdrawn articles, advertisements and stubs."""

from datetime import UTC, datetime

import pytest

from gleanery.page.parse import parse_page
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import read_news_page
from gleanery.readers.articles.vocabulary import compile_vocabulary

TEXT = "<p>汀澜图书馆新馆周六开放，设计师保留了红砖外墙，屋顶改成花园，儿童阅览区占了整个二层，自习室通宵开放。</p>"
PAGE = """<html><head><title>{title}</title>{head}</head><body><div><h1>{title}</h1>
    <div>2024-03-05 09:30 {byline}</div><div class="content">{text}</div>{after}</div></body></html>"""
PLAIN = {"title": "图书馆新馆周六开放", "head": "", "byline": "", "text": TEXT, "after": ""}
CLOSED = '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": false}</script>'


@pytest.mark.parametrize(
    ("parts", "marks"),
    [
        ({"title": "【广告】图书馆新馆周六开放"}, ["advertisement"]),
        ({"byline": "来源：商业推广"}, ["advertisement"]),
        ({"byline": "| Sponsored content"}, ["advertisement"]),
        ({"title": "广告法修订草案征求意见", "after": "<div>广告</div>"}, []),
        ({"text": TEXT + "<p>馆内不设商业推广，也不收费。</p>"}, []),
        ({"after": "<div>本文共计3200字，订阅后继续阅读</div>"}, ["paywalled"]),
        ({"head": CLOSED}, ["paywalled"]),
        ({"head": CLOSED, "text": "".join(TEXT.replace("二", str(number)) for number in range(12))}, []),
        ({"text": "<p>因部分内容未经核实，本文已撤回，谨向读者和有关单位致歉。</p>"}, ["withdrawn"]),
        ({"title": "Retracted: The library opens on Saturday"}, ["withdrawn"]),
        ({"title": "期刊一年撤稿三十篇"}, []),
    ],
)
def test_marks(make_project, parts, marks):
    project = make_project({"sites/paper.yaml": "domain: news\nstart: [http://paper.example/]"})
    page = parse_page(PAGE.format(**PLAIN | parts).encode(), "http://paper.example/a/1.html", "text/html")
    read = read_news_page(page, compile_vocabulary(project.domains["news"]), PageClock(UTC, datetime.now(UTC)))
    assert read.article.marks == marks
