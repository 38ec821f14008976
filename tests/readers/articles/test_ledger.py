from dataclasses import replace
from datetime import UTC, datetime
from random import Random

import pytest

from gleanery.demo.news.model import invent_article
from gleanery.readers.articles.ledger import open_ledger
from gleanery.readers.articles.model import Article


def test_a_version_that_opens_differently_is_the_same_article_unless_a_number_differs(make_project):
    [partition] = make_project({"sites/paper.yaml": "domain: news\nstart: [http://127.0.0.1:1/]"}).select()
    text = invent_article(Random(1), "财经", datetime.now(UTC), "示例").text + "全天成交120亿元。"
    article = Article(title="市场回暖", text=text, published_at="2024-03-05T09:00:00+08:00")
    texts = {"page": text, "print": f"（电）{text}", "afternoon": f"（讯）{text.replace('120', '135')}"}
    with open_ledger(partition) as ledger:
        page, printed, afternoon = (ledger.identify(key, replace(article, text=text)) for key, text in texts.items())
    assert (printed.id, printed.rank) == (page.id, 1)
    assert afternoon.id != page.id


STOCK = "".join(f"按照年度计划的第{number}条，供水管网需要检修，请居民提前储水。" for number in "一二三四五六七八")
NOTICE = Article("停水通知", f"{STOCK}松风路停水6小时，8:30开始。{STOCK}\n河西供水所", "2024-03-05T09:00:00+08:00")


def edited(old="", new="", **fields):
    return replace(NOTICE, **{"text": NOTICE.text.replace(old, new)} | fields)


@pytest.fixture
def ledger(make_project):
    [partition] = make_project({"sites/paper.yaml": "domain: news\nstart: [http://127.0.0.1:1/]"}).select()
    with open_ledger(partition) as opened:
        yield opened


def test_notices_that_differ_in_a_name_number_or_time_are_apart_and_their_copies_are_not(ledger):
    changes = [("", ""), ("松风", "白鹭"), ("6", "9"), ("8:30", "8:00"), ("河西", "河东")]
    notices = [*(edited(*change) for change in changes), edited(published_at="2024-03-05T18:00:00+08:00")]
    ids = [ledger.identify(f"page{number}", each).id for number, each in enumerate(notices)]
    assert len(set(ids)) == len(notices)
    printed = [replace(each, text=f"{each.text}\n打印本页") for each in notices]
    assert [ledger.identify(f"print{number}", each).id for number, each in enumerate(printed)] == ids


def test_an_address_keeps_its_id_until_headline_time_and_text_are_all_new(ledger):
    first = ledger.identify("page", NOTICE)
    later = "2024-03-06T10:00:00+08:00"
    corrected = edited(title="更正：检修改期", text=f"【更正】日期有误。\n{NOTICE.text}", published_at=later)
    rewritten = edited(title="检修取消", text="供水照常。", published_at=later)
    assert [ledger.identify("page", each) for each in (corrected, rewritten)] == [first, first]
    assert ledger.identify("page", Article("灯会开幕", "灯会今晚开幕。", "2024-03-07T10:00:00+08:00")).id != first.id
