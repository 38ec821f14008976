from dataclasses import replace
from datetime import UTC, datetime
from random import Random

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
