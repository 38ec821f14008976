import random

import pytest

from gleanery.crawl.request import Request
from gleanery.page.addresses import address_words, url_shape, without_tracking

SITE = "http://fc.example"


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("/p/12.html?b=1&a=2", "/p/7.html?a=5&b=6", True),
        ("/p/12.html?gclid=x", "/p/7.html", True),
        ("/2024/rain-floods-the-quay/", "/2025/%E6%B2%B3%E5%A0%A4/", True),
        ("/d/0f3a9c1e77b04d2a.html", "/d/9be1d0c4aa5f3e68.html", True),
        ("/?s=goods/id/2.html", "/?s=goods/id/31.html", True),
        ("/?s=goods/id/2.html", "/?s=brand/id/2.html", False),
        ("/i.php?act=list&id=1", "/i.php?act=show&id=1", False),
        ("/project-detail-info?id=1", "/project-building-list?id=1", False),
        ("/project/1", "/building/1", False),
    ],
)
def test_pages_of_one_kind_share_a_shape(one, other, is_alike):
    assert (url_shape(SITE + one) == url_shape(SITE + other)) is is_alike


def test_named_sections_differ_when_words_are_kept():
    paths = ("/about-the-bureau", "/pre-sale-permits", "/i?col=news", "/i?col=permits", "/i?col=7", "/i?col=8")
    assert len({url_shape(SITE + path, keep_words=True) for path in paths}) == 5


def test_words_come_from_the_path_the_route_and_the_names_of_parameters():
    words = address_words(f"{SITE}/Shop/index.php?route=account/login&q=cart")
    assert words == {"shop", "index", "account", "login", "q"}


def test_dropping_tracking_never_changes_a_request_key():
    pairs = ("gclid=a1", "utm_source=x", "SPM=1.2", "id=7", "from=rss", "ref=9", "k=%BA%E9", "flag", "", "gclid")
    chance = random.Random(1)
    for _ in range(200):
        url = f"{SITE}/a?{'&'.join(chance.sample(pairs, chance.randint(0, 5)))}"
        assert Request(without_tracking(url)).key == Request(url).key
        assert "gclid=" not in without_tracking(url)
