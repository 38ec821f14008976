"""Contradictions, conditions, kinds and doubtful prices, on invented offers."""

import pytest

from gleanery.matching.items import MatchItem, MatchLabel, ShopOffer
from gleanery.matching.matcher import match_offers
from gleanery.matching.past_prices import PastPrice
from gleanery.matching.price_doubts import judge_prices
from gleanery.matching.vocabulary import built_in_vocabulary

CATALOG = [
    MatchItem("phone", "云鹊 K50 8GB+256GB", "云鹊", "K50"),
    MatchItem("book", "岚图格 Book 15 Pro 笔记本电脑", "岚图格", "Book 15 Pro"),
    MatchItem("d1", "Norvik Stride 1000 GB external drive"),
    MatchItem("d2", "Norvik Stride 2000 GB external drive"),
    MatchItem("water", "Fernwell Still Water 500 ml 24 pack"),
    MatchItem("rice", "青禾 稻花香大米 5kg", "青禾"),
    MatchItem("tea", "青禾 茉莉花茶 500g", "青禾"),
    MatchItem("twelve", "云鹊 12 Pro", "云鹊"),
    MatchItem("note", "云鹊 Note", "云鹊"),
    MatchItem("note9", "云鹊 Note 9", "云鹊"),
    MatchItem("old", "石暮 V5 电视 翻新", "石暮"),
]


def match(offer, **answers):
    item = offer if isinstance(offer, MatchItem) else MatchItem("o", offer)
    return match_offers(CATALOG, [item], built_in_vocabulary(), answers)[0]


def matches(titles):
    offers = [MatchItem(title, title) for title in titles]
    return {one.offer_id: one for one in match_offers(CATALOG, offers, built_in_vocabulary())}


def test_a_contradiction_forbids_a_link_and_another_unit_does_not():
    wanted = {
        "云鹊 Book 15 Pro 笔记本电脑": "",
        "墨川Book 15 Pro 笔记本电脑": "",
        "新款Book 15 Pro 笔记本电脑": "book",
        "云鹊 K50 竞技版 8GB+256GB": "",
        "云鹊 K50 全网通版 8GB+256GB": "phone",
        "云鹊 K50 8GB+128GB": "",
        "云鹊 Note 12 Pro 手机": "",
        "云鹊 Note 11 手机": "",
        "云鹊 Note 12期免息": "note",
        "云鹊 青禾 K50 8GB+256GB": "",
        "Norvik Stride 2TB external drive": "d2",
        "Norvik Stride 1024GB external drive": "d1",
        "Fernwell Still Water 500 ml 32 pack": "",
        "Fernwell Still Water 12 x 500ml": "",
        "Fernwell Still Water 0.5L x24": "water",
        "青禾 稻花香大米 10斤": "rice",
        "青禾 稻花香大米 5000g": "rice",
        "青禾 稻花香大米 2.5kg": "",
        "青禾 茉莉花茶 0.5千克": "tea",
        "青禾 茉莉花茶 250克": "",
    }
    assert {title: " ".join(x.product_id for x in one.links) for title, one in matches(wanted).items()} == wanted


def test_titles_tell_the_condition_and_kind_unless_the_word_is_denied_or_the_catalogues_own():
    wanted = {
        "【95新】云鹊 K50 256GB": "used product",
        "云鹊 K50 256GB 官翻": "refurbished product",
        "云鹊 K50 256GB 定金": "new deposit",
        "云鹊 K50 256GB 合约机": "new contract",
        "云鹊 K50 256GB 二手 出租": "used rental",
        "云鹊 K50 256GB 上门回收": "new buy_back",
        "云鹊 K50 256GB 延保": "new service",
        "云鹊 K50 手机壳": "new accessory",
        "云鹊 K50 256GB + 保温杯 套装": "new bundle",
        "云鹊 K50 256GB 非合约机 送一年延保 非二手翻新": "new product",
        "石暮 V5 电视 官翻": "new product",
    }
    assert {title: f"{one.sold.condition} {one.sold.kind}" for title, one in matches(wanted).items()} == wanted


def test_specifications_and_categories_tell_them_too_and_a_person_overrules():
    title = "云鹊 K50 256GB"
    assert match(MatchItem("o", title, specifications={"成色": "9成新"})).sold.condition == "used"
    assert match(MatchItem("o", title, category="手机 > 合约机")).sold.reason == "the category says 合约"
    assert match(MatchItem("o", title, category="手机/合约机", specifications={"售后": "延保"})).sold.is_new_product
    assert match(f"{title} 样机", o=MatchLabel(frozenset({"phone"}), condition="new")).sold.is_new_product


@pytest.mark.parametrize(
    ("words", "prices", "doubt"),
    [
        ("256GB", [3000, 2000], None),
        ("256GB", [3000, 1200], "jump"),
        ("256GB", [3000, 1200, 1190], "jump"),
        ("256GB", [3000, 30000], "jump"),
        ("256GB", [30000, 3000], None),
        ("256GB", [3000, "1200 listed", 1190], None),
        ("256GB", [3000, "30 listed"], "jump"),
        ("256GB", [3000, 999, 990], None),  # a person accepted 999
        ("256GB", [900], "far_below"),
        ("黑色", [2900], "size_unstated"),
        ("黑色", [3100], None),
        ("256GB 小花机", [2200], "unusual_words"),
        ("256GB 小花机", [2900], None),
        ("256GB 旗舰影像", [2200], None),
    ],
)
def test_a_price_is_judged_by_its_history_its_title_and_the_other_shops(words, prices, doubt):
    history = [PastPrice(float(str(one).split()[0]), "CNY", "listed" in str(one)) for one in prices]
    items = [
        MatchItem("a", f"云鹊 K50 {words}", price=history[-1].price, currency="CNY"),
        *(MatchItem(key, "云鹊 K50 256GB 旗舰影像", price=3000, currency="CNY") for key in "bc"),
    ]
    found = match_offers(CATALOG, [MatchItem(item.id, item.title) for item in items], built_in_vocabulary())
    offers = [ShopOffer(item, item.id, "", "") for item in items]
    by_id, products = {one.offer_id: one for one in found}, {one.id: one for one in CATALOG}
    judged = judge_prices(offers, by_id, products, {"a": history}, {("a", "999.00")})
    assert [one.doubt for one in judged if one.is_current] == [doubt]
