"""An invented bookshop, in two designs."""

from datetime import UTC, datetime
from hashlib import md5
from types import SimpleNamespace

import pytest

from gleanery.crawl.reading import Snapshot
from gleanery.crawl.request import Request
from gleanery.page.parse import parse_page

TITLES = ["山海之间", "雨巷旧事", "北方的河", "纸上城市", "夜航记", "南风", "灯塔守望", "长街"]
AUTHORS = ["林一舟", "周晚", "陈青禾", "何远", "沈知秋", "叶澜", "顾北辰", "宋微", "唐果", "许牧", "江蓠"]
MENU = "<div class=nav><a href=/>首页</a> <a href=/c/1>小说</a> <a href=/c/2>散文</a> <a href=/c/3>诗歌</a></div>"


def book(n):
    return {
        "title": [TITLES[n]],
        "authors": AUTHORS[n : n + 1 + n % 3],
        "publisher": [f"{'东南西北中江海云'[n]}文出版社"],
        "price": [f"{20 + 7 * n}.50"],
    }


def old_design(values, extra=""):
    rows = [
        ("作者", " / ".join(f"<a href='/author/{i}'>{name}</a>" for i, name in enumerate(values["authors"]))),
        ("出版社", "".join(values["publisher"])),
        ("仓库", f"{values['title'][0][0]}字库"),
    ]
    cells = "".join(f"<tr><td>{label}：</td><td>{text}</td></tr>" for label, text in rows if text)
    return (
        f"<html><body>{MENU}<div class=book><h1>{values['title'][0]}</h1><table>{extra}{cells}</table>"
        f"<p class=buy>现价 ¥{values['price'][0]} 包邮</p></div></body></html>"
    )


def new_design(values):
    return (
        f"<html><body>{MENU}<main><section class=hero><span class=x1>{values['title'][0]}</span></section>"
        f"<ul class=facts><li><em>出品方</em><i>{values['publisher'][0]}</i></li></ul>"
        f"<dl><dt>作者</dt><dd>{values['authors'][0]}</dd></dl></main></body></html>"
    )


def listing(start):
    items = "".join(
        f"<li><a href='/book/{n}'>{TITLES[n]}</a><i>{n + 1}人想读</i></li>" for n in range(start, start + 4)
    )
    return f"<html><body>{MENU}<h2>新书</h2><ul class=books>{items}</ul></body></html>"


def page(html, url="http://books.example/"):
    return parse_page(html.encode(), url)


def saved(pages):
    """Snapshots by key, for `{path: html}`. The key is the path."""
    now = datetime(2026, 1, 1, tzinfo=UTC)
    return {
        path: Snapshot(path, Request(url), url, 200, "text/html", body, md5(body).hexdigest(), now, now)
        for path, html in pages.items()
        for url, body in [(f"http://books.example{path}", html.encode())]
    }


@pytest.fixture
def shop():
    return SimpleNamespace(book=book, old=old_design, new=new_design, listing=listing, page=page, saved=saved)


@pytest.fixture
def site(make_project):
    """The project and partition of a site file with some more lines."""

    def make(lines=""):
        project = make_project({"sites/books.yaml": f"domain: real_estate\nstart: [http://books.example/]\n{lines}"})
        return project, project.partition("all/books")

    return make
