import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.crawl.canonical import canonical_url
from gleanery.crawl.http.cookies import CookieJar
from gleanery.crawl.http.scope import CrawlScope, is_public, split_url
from gleanery.crawl.request import Request


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        ("HTTP://A.example:80#x", "http://a.example/"),
        ("http://a.example/x/../y/./%7Ez?b=%ba%e9&a=1+2", "http://a.example/y/~z?a=1%202&b=%BA%E9"),
        ("http://a.example/(S(abc123))/楼?PHPSESSID=1&spm=a.b&_=1700000000000", "http://a.example/%E6%A5%BC"),
        ("http://a.example/?sid=7&t=2&v=2&v=1&q=a%26b", "http://a.example/?q=a%26b&sid=7&t=2&v=2&v=1"),
    ],
)
def test_canonical_urls(url, canonical):
    assert canonical_url(url) == canonical


@given(st.text(st.sampled_from("/?&=#. +洪\r\n;aB7") | st.characters(exclude_characters="%")))
def test_any_link_has_a_stable_name_and_a_one_line_target(rest):
    url = f"http://a.example/{rest}"
    assert canonical_url(canonical_url(url)) == canonical_url(url)
    assert all(32 < ord(character) < 127 for character in split_url(url)[1])


def test_a_key_ignores_view_state_but_not_fields():
    def key(state, area):
        return Request("http://a.example/", "POST", (("__VIEWSTATE", state), ("_csrf", state), ("area", area))).key

    assert key("1", "东") == key("2", "东") != key("1", "西")


def test_scope_is_by_host_and_port():
    scope = CrawlScope(["http://a.example/"], ["b.example:8080", "楼市.example"])
    inside = ("https://A.example/x", "http://b.example:8080", "http://xn--7st78w.example/", "http://楼市.example")
    outside = ("http://a.example:81/", "http://b.example/", "http://a.example@c.example/", "ftp://a.example/")
    assert [url for url in (*inside, *outside) if scope.holds(url)] == list(inside)


def test_private_addresses_are_told_from_public_ones():
    private = ("127.0.0.1", "10.1.2.3", "169.254.1.1", "100.64.0.1", "::1", "::ffff:10.0.0.1", "64:ff9b::a00:1")
    assert list(filter(is_public, (*private, "198.18.0.9"))) == ["198.18.0.9"]


def test_cookies_keep_to_their_host_path_and_lifetime():
    jar, (origin, _) = CookieJar(), split_url("http://www.a.example/")
    lines = ["own=1", "wide=2; Domain=.a.example; Path=/", "foreign=3; Domain=b.example", "safe=4; Secure"]
    jar.keep(origin, "/app/login", [*lines, "old=5; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "odd=6; Expires=?"])
    assert jar.header(origin, "/app/x", {}) == "own=1; odd=6; wide=2"
    assert jar.header(split_url("http://m.a.example")[0], "/app/x", {}) == "wide=2"
    assert jar.header(origin, "/application", {}) == "wide=2"
