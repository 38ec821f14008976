"""An invented news site: 48 sections, and articles of about 900 characters, four of which report each event."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from benchmarks.sites.frame import PER_LIST_PAGE, STYLESHEET, framed, lines, pager, paragraph, phrase, words
from gleanery.demo.news.model import ZONE, invent_person

NAME = "霁枫新闻网"
FIRST_NUMBER = 2_000_000
GROUPS = ("时政", "财经", "科技", "体育", "文化", "社会", "教育", "健康")
SECTIONS = tuple(group + kind for group in GROUPS for kind in ("要闻", "观察", "人物", "地方", "国际", "深度"))
_FIRST_DAY = datetime(2024, 3, 1, tzinfo=ZONE)


class Article(NamedTuple):
    title: str
    text: str
    published_s: float
    author: str
    source: str
    section: str


def _section(number: int) -> int:
    return Random(number // 4).randrange(len(SECTIONS))


def _article(number: int) -> Article:
    random, section = Random(-number), _section(number)
    subject = Random(number // 4).sample(words(), 20) + Random(section).sample(words(), 10)
    text = "\n".join(paragraph(random, subject) for _ in range(random.randint(3, 15)))
    at = _FIRST_DAY + timedelta(minutes=10 * (number - FIRST_NUMBER))
    source = random.choice((NAME, "云岫日报", "汀沅晚报"))
    return Article(phrase(random, 9, subject), text, at.timestamp(), invent_person(random), source, SECTIONS[section])


class NewsSite:
    domain, settings = "news", "news: {back_pages: 1000}\n"
    query = "select title, text, epoch(published_at), author, source, section from news.article"

    def __init__(self, pages: int) -> None:
        self._numbers = range(FIRST_NUMBER, FIRST_NUMBER + pages * PER_LIST_PAGE // (PER_LIST_PAGE + 1))
        self._articles = {number: _article(number) for number in self._numbers}
        self.records = list(self._articles.values())
        self._sections: list[list[int]] = [[] for _ in SECTIONS]
        for number in reversed(self._numbers):
            self._sections[_section(number)].append(number)
        self._sidebar = f"""<div class="sidebar"><h3>热点排行</h3>{self._links(self._numbers[:10])}
            <h3>最新发布</h3>{self._links(self._numbers[-10:])}</div>"""

    def page_at(self, target: str) -> str | None:
        if found := re.fullmatch(r"/news/(\d+)\.html", target):
            return self._page(int(found[1]))
        if found := re.fullmatch(r"/list/(\d+)/(?:\?page=(\d+))?", target):
            return self._list(int(found[1]), int(found[2] or 1))
        if target == "/":
            return framed(NAME, self._links(self._numbers[-40:]) + self._sidebar, GROUPS, SECTIONS)
        return STYLESHEET if target == "/static/site.css" else None

    def _time(self, number: int) -> str:
        return f"{datetime.fromtimestamp(self._articles[number].published_s, ZONE):%Y-%m-%d %H:%M}"

    def _links(self, numbers: Iterable[int]) -> str:
        rows = (
            f'<li><a href="/news/{each}.html">{self._articles[each].title}</a><span>{self._time(each)}</span></li>'
            for each in numbers
        )
        return f'<ul class="headlines">{lines(rows)}</ul>'

    def _list(self, section: int, page: int) -> str:
        numbers, name = self._sections[section], SECTIONS[section]
        rows = self._links(numbers[(page - 1) * PER_LIST_PAGE :][:PER_LIST_PAGE])
        main = f'<div class="main"><h1>{name}</h1>{rows}{pager(f"/list/{section}/", page, len(numbers))}</div>'
        return framed(f"{name}_{NAME}", main + self._sidebar, GROUPS, SECTIONS)

    def _page(self, number: int) -> str:
        article, random, section = self._articles[number], Random(number), _section(number)
        body = (
            f"<p>{text}</p>" + (f'<p><img src="/photo/{number}-{n}.jpg"></p>' if random.random() < 0.15 else "")
            for n, text in enumerate(article.text.split("\n"))
        )
        comments = (
            f'<li class="comment"><b>{invent_person(random)}</b><p>{phrase(random, random.randint(4, 20))}。</p></li>'
            for _ in range(random.choice((0, 0, 0, 1, 3, 8)))
        )
        others = [each for each in self._sections[section] if each != number]
        main = f"""
        <div class="main">
          <div class="breadcrumb">当前位置：<a href="/">首页</a> &gt;
            <a href="/list/{section}/">{article.section}</a></div>
          <h1>{article.title}</h1>
          <div class="info"><span class="time">{self._time(number)}</span>
            <span class="from">来源：{article.source}</span>
            <span class="by">作者：{article.author}</span> <span>阅读 {random.randrange(9_000)}</span></div>
          <div class="article-content">{lines(body)}</div>
          <p class="editor">责任编辑：{invent_person(random)}</p>
          <div class="share"><a href="#">微信</a> <a href="#">微博</a> <a href="#">打印</a></div>
          <div class="related"><h3>相关阅读</h3>{self._links(random.sample(others, min(6, len(others))))}</div>
          <div class="comments"><h3>网友评论</h3><ul>{lines(comments)}</ul></div>
        </div>{self._sidebar}"""
        head = f'<meta name="description" content="{article.text[:80]}">'
        return framed(f"{article.title}_{NAME}", main, GROUPS, SECTIONS, head)
