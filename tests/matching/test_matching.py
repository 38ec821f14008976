"""The matcher on invented titles."""

import random

import pytest

from gleanery.errors import InputError
from gleanery.matching.items import MatchItem, MatchLabel
from gleanery.matching.labels import decided_answers
from gleanery.matching.matcher import match_offers
from gleanery.matching.vocabulary import built_in_vocabulary, load_vocabulary
from gleanery.project.decisions import Decision

CATALOG = [
    MatchItem("c6", "诺基亚 C6-00", "诺基亚"),
    MatchItem("c601", "诺基亚 C6-01", "诺基亚"),
    MatchItem("k20", "云鹊 K20", "云鹊（Yunque）"),
    MatchItem("k20p", "云鹊 K20 Pro", "云鹊（Yunque）"),
    MatchItem("k20pm", "云鹊 K20 Pro Max", "云鹊（Yunque）"),
    MatchItem("k20y", "云鹊 K20 青春版", "云鹊（Yunque）"),
    MatchItem("k30", "云鹊 K30 / 云鹊 K30t", "云鹊（Yunque）"),
    MatchItem("y12", "云鹊 12", "云鹊（Yunque）"),
    MatchItem("lk20", "岚汐 K20", "岚汐 Lanxi"),
    MatchItem("n128", "岚汐 Note 8 128GB 手机", "岚汐 Lanxi"),
    MatchItem("n256", "岚汐 Note 8 256GB 手机", "岚汐 Lanxi"),
    MatchItem("n1t", "岚汐 Note 8 1TB 手机", "岚汐 Lanxi"),
    MatchItem("s9", "Lanxi S9", "岚汐 Lanxi"),
    MatchItem("s9+", "Lanxi S9+", "岚汐 Lanxi"),
    MatchItem("buds", "云鹊 Buds 3 耳机", "云鹊（Yunque）"),
    MatchItem("case", "岚汐 S9 硅胶保护壳", "岚汐 Lanxi"),
    MatchItem("fridge", "Norvik RF-4520KX Stainless Steel", "Norvik"),
    MatchItem("fridge2", "Norvik RF-4530KX Stainless Steel", "Norvik"),
    MatchItem("tv55", "石暮 V5 55英寸 电视", "石暮"),
    MatchItem("tv65", "石暮 V5 65英寸 电视", "石暮"),
    MatchItem("cam", "Optira Vista 80D", "Optira"),
    MatchItem("cam2", "Optira Vista 5D Mark II", "Optira"),
    MatchItem("cam3", "Optira Vista 5D Mark III", "Optira"),
    MatchItem("washer", "澄川 XQG100-B14 10公斤 滚筒洗衣机", "澄川"),
    MatchItem("milk", "青禾 纯牛奶 250ml 24盒", "青禾"),
]

CASES = {
    "Nokia c600 智能手机 黑色": "c6",
    "諾基亞 Ｃ６－０１ 手機": "c601",
    "yunque k20 5G 8+128G 骁龙888 Plus": "k20",
    "云鹊（Yunque）K20pro 12GB+256GB 手机": "k20p",
    "云鹊k20promax 全网通": "k20pm",
    "云鹊 K20青春版 手机": "k20y",
    "云鹊 K20 Pro+ 手机": "",
    "云鹊 K20 Ultra 手机": "",
    "云鹊 K20s 手机": "",
    "云鹊 K21 手机": "",
    "云鹊 K30t 手机": "k30",
    "云鹊 K30 手机 K20升级版": "k30",
    "云鹊 K20 K20 Pro 全网通 手机 官方正品 现货速发 曜石黑 K20 Pro": "k20p",
    "云鹊12 5G手机": "y12",
    "云鹊13 5G手机 12期免息": "",
    "Lanxi K20 smartphone": "lk20",
    "华为 K20 手机": "",
    "岚汐note8 8+256 手机": "n256",
    "Lanxi Note 8 8GB/128GB": "n128",
    "岚汐 Note8 16G+1T": "n1t",
    "岚汐 Note 8 512G 手机": "",
    "岚汐 Note 8 手机": "",
    "岚汐 Note 9 256G 手机": "",
    "Lanxi S9 Plus 64GB": "s9+",
    "Lanxi S9 64GB with leather case and charger": "s9",
    "云鹊 K20 手机 送钢化膜+手机壳": "k20",
    "云鹊 K20 手机（无充电器和数据线）": "k20",
    "云鹊 K20 手机 5000mAh电池 高清屏幕": "k20",
    "云鹊 K20 手机壳 送钢化膜": "",
    "【送钢化膜】云鹊 K20 带支架手机壳": "",
    "云鹊 K20 无线充电器": "",
    "适用于云鹊 K20 Pro 电池": "",
    "Stylish wallet for Yunque K20": "",
    "Yunque K20 SIM free clear case": "",
    "云鹊 Buds 3 保护套": "",
    "云鹊 Buds 3 真无线蓝牙耳机 with charging case": "buds",
    "岚汐 S9 硅胶保护壳 蓝色": "case",
    "云鹊 K20 手机 + 云鹊 Buds 3 耳机 套装": "buds k20",
    "norvik rf4520kxuk frost free fridge freezer": "fridge",
    "norvik rf 4540 kx fridge freezer": "",
    "石暮电视 V5 65寸 4K 超高清": "tv65",
    "石暮电视 V5 75英寸 4K 超高清": "",
    "optira vista 80d digital slr camera body": "cam",
    "optira vista 5d mark 3 body": "cam3",
    "optira vista 5d mark iv body": "",
    "澄川洗衣机 全自动 10KG 变频 XQG100B14": "washer",
    "青禾纯牛奶250mL*24盒 整箱": "milk",
    "青禾 酸奶 200ml 12盒": "",
    "": "",
    "!!!": "",
}


def match(catalog, *offers, vocabulary=None, **answers):
    items = [offer if isinstance(offer, MatchItem) else MatchItem(f"o{at}", offer) for at, offer in enumerate(offers)]
    return match_offers(catalog, items, vocabulary or built_in_vocabulary(), answers)


def linked(one):
    return " ".join(sorted(link.product_id for link in one.links))


@pytest.fixture(scope="module")
def matches():
    return dict(zip(CASES, match(CATALOG, *CASES), strict=True))


@pytest.mark.parametrize("title", CASES)
def test_a_title_links_to_its_products_and_no_others(matches, title):
    assert linked(matches[title]) == CASES[title], matches[title]


def test_a_link_and_a_near_miss_explain_themselves(matches):
    (link,) = matches["岚汐note8 8+256 手机"].links
    assert {"same brand", "names the model", "same capacity"} <= set(link.evidence)
    assert link.confidence > 0.9
    assert "sells an accessory (保护套)" in matches["云鹊 Buds 3 保护套"].nearest.evidence


def test_an_unknown_accessory_is_given_away_by_its_price_but_another_currency_is_not():
    offers = [
        MatchItem("a", "云鹊 K20", price=2499, currency="CNY"),
        MatchItem("b", "云鹊 K20 黑色", price=2399, currency="CNY"),
        MatchItem("c", "云鹊 K20 小熊挂件", price=19, currency="CNY"),
        MatchItem("d", "Yunque K20", price=299, currency="EUR"),
    ]
    assert list(map(linked, match(CATALOG, *offers))) == ["k20", "k20", "", "k20"]


def test_an_unknown_accessory_that_every_shop_sells_is_not_linked_either():
    titles = {"云鹊 K20 黑色": 2499, "云鹊 K20 晶盾 高清": 39}
    offers = [
        MatchItem(f"{n}{price}", name, price=price + n, currency="CNY")
        for name, price in titles.items()
        for n in (1, 2)
    ]
    assert list(map(linked, match(CATALOG, *offers))) == ["k20", "k20", "", ""]


@pytest.mark.parametrize("title", ["云鹊 K20 和 云鹊 Buds 3 耳机 套装", "Yunque K20 with Yunque Buds 3 bundle"])
def test_a_bundle_may_be_joined_by_a_word(title):
    (found,) = match(CATALOG, MatchItem("a", title))
    assert found.is_bundle
    assert {link.product_id for link in found.links} == {"k20", "buds"}


@pytest.mark.parametrize(
    ("verdict", "product", "parts"), [("accept", "k20p", "buds k20p"), ("accept", "", "buds"), ("reject", "", "buds")]
)
def test_changing_one_part_of_a_bundle_keeps_the_others(verdict, product, parts):
    subject = {"offer": "a", "product": "k20"}
    decision = Decision(kind="match", subject=subject, verdict=verdict, choice={"product": product})
    answers = decided_answers([decision], {item.id for item in CATALOG})
    offer = MatchItem("a", "云鹊 K20 + 云鹊 Buds 3 耳机")
    (found,) = match_offers(CATALOG, [offer], built_in_vocabulary(), answers)
    assert found.is_bundle and linked(found) == parts


def test_the_only_offer_is_not_linked_at_a_fraction_of_the_catalogues_price():
    catalog = [MatchItem("k20", "云鹊 K20", "云鹊", price=2499)]
    assert linked(*match(catalog, MatchItem("c", "云鹊 K20 小熊挂件", price=19, currency="CNY"))) == ""


def test_specifications_and_the_model_field_settle_what_a_title_leaves_open():
    catalog = [
        MatchItem(size, "岚汐 Note 8", "岚汐", model="LX-8800", specifications={"容量": size})
        for size in ("128GB", "256GB")
    ]
    by_page = MatchItem("a", "岚汐 新款手机", model="LX8800", specifications={"机身存储": "256G"})
    by_title = MatchItem("b", "岚汐 Note 8 128G", specifications={"机身存储": "256G"})
    assert list(map(linked, match(catalog, by_page, by_title))) == ["256GB", "128GB"]


def test_a_product_that_is_listed_twice_gets_the_offer_twice():
    assert linked(*match([*CATALOG, MatchItem("again", "云鹊 K20", "云鹊")], "云鹊 K20 手机")) == "again k20"


def test_answers_stand_whatever_the_titles_say():
    answers = {
        "o0": MatchLabel(frozenset({"fridge"})),
        "o1": MatchLabel(rejected=frozenset({"k20"})),
        "o2": MatchLabel(frozenset()),
    }
    found = match(CATALOG, "云鹊 K20", "云鹊 K20 手机", "云鹊 K30", **answers)
    assert list(map(linked, found)) == ["fridge", "", ""]
    assert found[0].links[0].is_decided


def test_many_answers_teach_what_no_rule_knows():
    """Here an offer marked `nfr` is never the product."""
    catalog = [MatchItem(f"p{at}", f"Norvik RF{4000 + at}", "Norvik") for at in range(360)]
    marks = random.Random(1).choices(("new", "nfr"), k=360)
    offers = [MatchItem(f"o{at}", f"norvik rf{4000 + at} {mark}") for at, mark in enumerate(marks)]
    right = [f"p{at}" * (mark == "new") for at, mark in enumerate(marks)]
    answers = {offer.id: MatchLabel(frozenset(ids.split())) for offer, ids in zip(offers[:320], right, strict=False)}
    assert list(map(linked, match(catalog, *offers)))[320:] != right[320:]
    assert list(map(linked, match(catalog, *offers, **answers)))[320:] == right[320:]


def test_a_category_file_adds_aliases_variants_accessories_and_units(tmp_path):
    (tmp_path / "bicycles.yaml").write_text(
        "names: 自行车\nbrands: {Velora: [维洛拉]}\nvariants: [竞赛款]\naccessories: [挡泥板]\nunits: {速: [speed]}\n",
        encoding="utf-8",
    )
    catalog = [MatchItem("21", "Velora R3 21速", "Velora"), MatchItem("27", "Velora R3 27速", "Velora")]
    titles = ("维洛拉 R3 27 speed 自行车", "Velora R3 21速 挡泥板", "Velora R3 竞赛款 21速")
    assert list(map(linked, match(catalog, *titles)))[1:] == ["21", "21"]
    assert list(map(linked, match(catalog, *titles, vocabulary=load_vocabulary(tmp_path)))) == ["27", "", ""]


def test_a_mistake_in_a_category_file_names_its_line(tmp_path):
    (tmp_path / "bicycles.yaml").write_text("names: [bike]\nacessories: [bell]\n")
    with pytest.raises(InputError, match=r"bicycles.yaml, line 2: .*Did you mean `accessories`"):
        load_vocabulary(tmp_path)


def test_any_text_gives_a_match_for_each_offer_and_only_the_catalogues_products():
    dice = random.Random(5)
    bits = [
        "云鹊",
        "K20",
        "pro",
        "+",
        " / ",
        "-",
        ".",
        "0",
        "128g",
        " ",
        " ",
        "壳",
        "送",
        "for ",
        "(",
        '"',
        "é",
        "😀",
        "٣",
        "版",
        "\n",
    ]

    def items(count):
        texts = ("".join(dice.choices(bits, k=dice.randint(0, 8))) for _ in range(count * 3))
        return [MatchItem(str(at), next(texts), next(texts), next(texts)) for at in range(count)]

    for size in (0, 1, 2, 60):
        catalog, offers = items(size), items(80)
        found = match(catalog, *offers, **{"3": MatchLabel(frozenset())})
        assert [one.offer_id for one in found] == [offer.id for offer in offers]
        assert all(int(link.product_id) < size and 0 < link.confidence <= 1 for one in found for link in one.links)
