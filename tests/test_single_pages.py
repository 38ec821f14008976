"""The Python calls that read one invented page without a project."""

import asyncio
import subprocess
import sys
from decimal import Decimal

import pytest

import gleanery
from gleanery.demo.server import Response
from gleanery.errors import GleaneryError

TABLE = "<h2>房屋列表</h2><table><tr><th>房号<th>建筑面积<tr><td>0101<td>80.50<tr><td>0102<td>91.00</table>"
PRODUCT = "<h1>云鹊 K20 手机</h1><p>售价：<b>¥1,299.00</b></p><p>有货</p><button>加入购物车</button>"
BODY = "<p>雾岬大桥今天上午正式通车，两岸的车程由一小时缩短到十分钟，沿线的居民一早就来到桥头等候。</p>" * 5
ARTICLE = f"<title>雾岬大桥通车</title><h1>雾岬大桥通车</h1><p>2025-03-05 10:30 来源：云岚日报</p><div>{BODY}</div>"


def test_a_path_a_url_and_bytes_give_the_same_text_cells_even_inside_an_event_loop(tmp_path, serve):
    (path := tmp_path / "units.html").write_bytes(TABLE.encode("gbk"))

    async def in_a_notebook(source):
        return gleanery.read_tables(source)

    for source in (path, str(path), TABLE.encode(), serve(lambda asked: Response(TABLE))):
        [frame] = asyncio.run(in_a_notebook(source))
        assert frame.to_dict("list") == {"房号": ["0101", "0102"], "建筑面积": ["80.50", "91.00"]}
        assert frame.attrs == {"name": "房屋列表", "kind": "list"}


def test_offers_and_articles_are_typed_and_another_page_is_refused():
    offer, article = gleanery.read_offer(PRODUCT.encode()), gleanery.read_article(ARTICLE.encode())
    assert (offer.name, offer.price, offer.currency) == ("云鹊 K20 手机", Decimal(1299), "CNY")
    assert (article.title, article.published_at) == ("雾岬大桥通车", "2025-03-05T10:30:00+08:00")
    for read, source, words in (
        (gleanery.read_offer, ARTICLE.encode(), "not about one product"),
        (gleanery.read_article, TABLE.encode(), "not an article"),
        (gleanery.read_tables, TABLE, "is markup"),
    ):
        with pytest.raises(GleaneryError, match=words):
            read(source)


def test_dagster_is_not_imported():
    code = "import gleanery, sys; gleanery.read_tables(b'<p>'); print('dagster' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
