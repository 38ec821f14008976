from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.page.links import base_url, is_download, link_text, resolve
from gleanery.page.parse import parse_page

BASE = "http://fc.example/a/list.jsp?page=1"


@pytest.mark.parametrize(
    ("href", "charset", "url"),
    [
        ("show.jsp?id=1#top", "utf-8", "http://fc.example/a/show.jsp?id=1"),
        ("?page=2", "utf-8", "http://fc.example/a/list.jsp?page=2"),
        ("#x", "utf-8", BASE),
        (" ..\\b/\n1.html ", "utf-8", "http://fc.example/b/1.html"),
        ("洪.asp?k=洪", "gb18030", "http://fc.example/a/%E6%B4%AA.asp?k=%BA%E9"),
        ("x?k=洪", "cp1252", "http://fc.example/a/x?k=%26%2327946%3B"),
        ("//other.example/x", "utf-8", "http://other.example/x"),
        ("mailto:a@fc.example", "utf-8", None),
        ("javascript:go(1)", "utf-8", None),
        ("http://[broken/", "utf-8", None),
    ],
)
def test_links_resolve_as_in_a_browser(href, charset, url):
    assert resolve(BASE, href, charset) == url


@given(st.from_regex(r"/?(\.\./|\./|a1/){0,3}[a-z0-9_-][a-z0-9._-]{0,6}(\?[a-z0-9=&./]{1,9})?", fullmatch=True))
def test_the_fast_path_agrees_with_the_standard_join(href):
    assert resolve(BASE, href) == urljoin(BASE, href)


@given(st.text(max_size=30))
def test_any_text_gives_an_ascii_address_or_nothing(href):
    url = resolve(BASE, href, "gb18030")
    assert url is None or (url.isascii() and url.startswith("http"))


def test_base_moves_relative_links_and_a_picture_has_a_text():
    page = parse_page('<base href="/site/"><a href="x"><img alt="下一页"></a>'.encode(), BASE)
    assert base_url(page) == "http://fc.example/site/"
    assert link_text(page.root.find(".//a")) == "下一页"


def test_downloads_are_known_by_their_ending():
    assert is_download("http://fc.example/a.PDF?v=1")
    assert not is_download("http://fc.zip/a.jsp")
