from random import Random

import pytest

from gleanery.stories.intake import IncomingArticle, take_in
from gleanery.stories.reprint_sketch import Sketch, likeness, sketch_of
from gleanery.stories.reprints import credits_another
from gleanery.stories.store import open_store
from gleanery.stories.terms import read_wording
from gleanery.text.segments import segment

REPORT = (
    "雾岬市图书馆新馆周六开放，藏书达到120万册，阅览座位有1800个。\n"
    "新馆建在旧码头仓库的原址上，设计师保留了红砖外墙和两台吊车，屋顶改成了可以看江的花园。\n"
    "馆长介绍，儿童阅览区占了整个二层，古籍修复室装着玻璃墙，读者可以观看修复师工作。\n"
    "开馆第一个月，夜间自习室将试行通宵开放，市民凭身份证就能借书，不再收取押金。"
)
MARKET = (
    "沪深两市今日收盘，沪指报{}点，涨幅{}%，深成指报{}点。银行、保险板块走势平稳，煤炭、有色板块午后活跃，"
    "两市成交额与上一交易日基本持平。分析人士认为，市场仍将维持震荡格局，投资者应当控制仓位，留意政策变化和外围市场的波动。"
)


def sketch(text):
    return Sketch.from_bytes(sketch_of(read_wording("", text)).to_bytes())


@pytest.mark.parametrize(
    "copy",
    [
        REPORT[: len(REPORT) // 2],
        f"据雾岬日报3月5日报道，{REPORT}\n（责任编辑：周岚）\n本文转载自其他媒体，如有侵权请联系删除。",
        REPORT.replace("图书馆", "圖書館").replace("120", "１２０"),
    ],
    ids=["cut", "credited", "traditional"],
)
def test_an_edited_copy_is_a_reprint(copy):
    assert likeness(sketch(REPORT), sketch(copy)) > 0.8


def test_another_days_market_report_is_no_reprint():
    today = sketch(MARKET.format("3021.45", "0.52", "9410.10"))
    assert likeness(today, sketch(MARKET.format("3021.45", "0.52", "9410.10") + "（完）"))
    assert not likeness(today, sketch(MARKET.format("3005.82", "0.31", "9388.73")))


def test_a_digest_is_no_reprint_of_a_brief_that_it_quotes(bridge):
    assert not likeness(sketch(REPORT), sketch(f"{bridge['repair0']['text']}\n{MARKET}\n{REPORT}"))


@pytest.mark.parametrize("text", ["", "。。。", "点击观看视频", "12", "\ud83d 好"])
def test_texts_that_say_next_to_nothing_are_not_copies_of_each_other(text):
    assert not likeness(sketch(text), sketch(text))


def test_long_texts_are_compared_by_a_sample_of_their_phrases():
    random = Random(3)
    words = ["".join(random.choices("abcdefgh", k=5)) for _ in range(3000)]
    whole = sketch(" ".join(words))
    assert likeness(whole, sketch(" ".join(words[:1000]))) == 1
    assert not likeness(whole, sketch(" ".join(random.sample(words, len(words)))))


def test_segmentation_folds_and_keeps_numbers_whole():
    assert segment("圖書館的ＭＸ500 涨了3.5%, isn't it?") == ["图书馆", "的", "mx500", "涨", "了", "3.5", "isn't", "it"]


@pytest.mark.parametrize(
    ("copy_h", "signs", "original"),
    [
        (0, {"is_day_only": True}, "paper"),
        (8, {"credits_another": True}, "paper"),
        (8, {}, "copy"),
        (-24, {"is_day_only": True}, "copy"),
        (-72, {"credits_another": True}, "copy"),
    ],
)
def test_the_original_has_a_time_and_credits_nobody_unless_it_is_far_later(copy_h, signs, original):
    paper = IncomingArticle("paper", "新馆开放", REPORT, 9 * 3600)
    with open_store(None) as store:
        take_in(store, [IncomingArticle("copy", "新馆开放", REPORT, copy_h * 3600, **signs), paper])
        assert set(store.execute("select original from article")) == {(original,)}


def test_a_sites_own_name_or_staff_is_no_other_source():
    sources = ["", "本报讯", "雾岬网", "雾岬日报", "青禾晚报"]
    assert [source for source in sources if credits_another(source, ["雾岬网", "cape"])] == ["青禾晚报"]
