"""From observed offers to the price marts. The shops are invented, and fed straight to the observation store."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.demo.project import csv_text
from gleanery.demo.shops.samples import project_files, shops
from gleanery.domain.sighting import Fact, Sighting
from gleanery.errors import InputError
from gleanery.matching import incremental, matcher
from gleanery.observations.observe import observe
from gleanery.project.decisions import Decision, save_decision
from gleanery.project.folder import load_project
from gleanery.project.proposals import pending_proposals
from gleanery.steps.matched_products import match_products
from gleanery.steps.warehouse import publish
from gleanery.warehouse.reading import connect

SITE = "domain: products\nstart: [http://shop.example/]\n"
CATALOG = "编号,商品名称,品牌\nA,云鹊 K20 128GB,云鹊\nB,云鹊 K20 256GB,云鹊\nC,云鹊 Buds 3,云鹊\n"
OFFERS = {
    "dear": ("云鹊 K20 128G 手机", 2499, "CNY", "InStock"),
    "cheap": ("云鹊K20 8+128GB 黑色", 2399, "CNY", "InStock"),
    "gone": ("云鹊 K20 128GB 白色", 1999, "CNY", "OutOfStock"),
    "euro": ("云鹊 K20 128GB smartphone", 330, "EUR", "InStock"),
    "case": ("云鹊 K20 128GB 手机壳", 29, "CNY", "InStock"),
    "vague": ("云鹊 K20 手机", 2299, "CNY", "InStock"),
    "both": ("云鹊 K20 256GB + 云鹊 Buds 3 套装", 2999, "CNY", "InStock"),
}


def crawl(root, offers, number=1, site="shop"):
    at, project = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(days=number), load_project(root)
    sightings = []
    for sku, (name, price, currency, stock, *more) in offers.items():
        values = {"sku": sku, "name": name, "price": Decimal(price), "currency": currency, "availability": stock}
        values |= dict(*more)
        facts = {label: Fact(value, label, str(value)) for label, value in values.items()}
        sightings.append(Sighting("offer", sku, None, "snapshot", f"http://shop.example/{sku}", at, facts))
    summary = CrawlSummary(number, CrawlMode("full"), CrawlStatus("complete"), at, at, version=f"v{number}")
    observe(project, project.partition(f"all/{site}"), summary, iter(sightings), "1", lambda connection: [])


def matched(root):
    return match_products(load_project(root))


def rows(root, *queries):
    project = load_project(root)
    assert [check for check in publish(project).checks if not check.is_passed] == []
    with connect(project) as connection:
        return [connection.execute(query).fetchall() for query in queries]


@pytest.fixture
def root(make_project):
    folder = make_project({"sites/shop.yaml": SITE, "catalog.csv": CATALOG}).root
    crawl(folder, OFFERS)
    return folder


def test_the_marts_compare_prices_in_stock_and_follow_them_without_matching_again(root, monkeypatch):
    first = matched(root)
    monkeypatch.delattr(matcher, "match_offers")
    assert matched(root) == first
    crawl(root, OFFERS | {"dear": ("云鹊 K20 128G 手机", 2199, "CNY", "InStock")}, number=2)
    assert matched(root) == first
    lowest, unmatched, changes, history = rows(
        root,
        "select product_id, currency, lowest_price, offer_id from products.lowest_price",
        "select offer_id, evidence like '%accessory (手机壳)%' from products.unmatched_offer order by 1",
        "select product_id, offer_id, previous_price, price from products.price_change",
        "select price, valid_to is null from products.price_history where offer_id = 'dear'",
    )
    assert lowest == [
        ("A", "CNY", 2199, "dear"),
        ("A", "EUR", 330, "euro"),
        ("B", "CNY", None, None),
        ("C", "CNY", None, None),
    ]
    assert unmatched == [("case", True), ("vague", False)]
    assert changes == [("A", "dear", 2499, 2199)]
    assert history == [(2499, False), (2199, True)]


def test_decisions_settle_doubtful_links_and_outlast_a_new_crawl(root):
    matched(root)
    (vague,) = [one for one in pending_proposals(load_project(root)) if one.subject["offer"] == "vague"]
    assert not vague.is_applied
    save_decision(root, vague.decide("accept", {"product": "B"}))
    save_decision(root, Decision(kind="match", subject={"offer": "cheap", "product": "A"}, verdict="reject"))
    save_decision(root, Decision(kind="match", subject={"offer": "euro", "product": "Z"}, verdict="accept"))
    crawl(root, OFFERS | {"vague": ("云鹊 K20 128GB 手机", 2299, "CNY", "InStock")}, number=2)
    (check,) = matched(root).checks
    assert not check.is_passed and "no product `Z`" in check.description
    query = "select offer_id, product_id, is_decided from products.offer_match where not is_bundle order by 1"
    assert rows(root, query) == [[("dear", "A", False), ("gone", "A", False), ("vague", "B", True)]]


def test_a_broken_catalogue_keeps_the_last_matches_and_a_removed_one_keeps_the_offers(root):
    matched(root)
    counts = "select count(*) from products.offer_match", "select count(*) from products.offer"
    (root / "catalog.csv").write_text(CATALOG + "A,again,云鹊\n", encoding="utf-8")
    with pytest.raises(InputError, match="row 5 repeats the id `A` of row 2"):
        matched(root)
    assert rows(root, *counts) == [[(6,)], [(7,)]]
    (root / "catalog.csv").unlink()
    assert "catalog.csv" in matched(root).figures["note"]
    assert rows(root, *counts) == [[(0,)], [(7,)]]
    assert pending_proposals(load_project(root)) == []


@pytest.mark.parametrize(
    ("gold", "said"),
    [
        ("sku,products\ndear,A\ncheap,B\nvague,A\ncase,\nlost,A\n", "Precision 50.0% and recall 33.3% on the 4 offers"),
        ("sku,products\ndear,Z\n", "line 2: the catalogue has no product `Z`"),
        ("sku,products\nlost,A\n", "names no current offer"),
    ],
)
def test_gold_measures_the_links_and_its_mistakes_stop_nothing(root, gold, said):
    (root / "gold").mkdir()
    (root / "gold" / "offer_match.csv").write_text(gold)
    outcome = matched(root)
    assert said in outcome.checks[0].description
    assert not outcome.checks[0].is_passed
    assert outcome.figures["matched"] == 5


def test_the_demos_offers_are_linked_as_its_gold_says(make_project):
    files = {name: csv_text(content) for name, content in project_files().items()}
    folder = make_project(files | {f"sites/{site}.yaml": SITE for site in shops()}).root
    for site, shop in shops().items():
        currency = "HKD" if site == "maple_gadgets" else "CNY"
        crawl(folder, {item.sku: (item.name, item.price, currency, "InStock") for item in shop.items}, site=site)
    [check] = (outcome := matched(folder)).checks
    assert check.figures == {"precision": 1, "recall": 1, "f1": 1, "offers": 60, "not_found": 0}
    assert outcome.figures["f1"] == 1


def test_cheap_things_that_outnumber_the_product_are_not_its_lowest_price(make_project):
    root = make_project({"sites/shop.yaml": SITE, "catalog.csv": CATALOG}).root
    extras = {colour: (f"云鹊 K20 128GB {colour}", 39, "CNY", "InStock") for colour in ("蓝色", "白色")}
    crawl(root, {"dear": OFFERS["dear"], **extras})
    matched(root)
    query = "select lowest_price, offers from products.lowest_price where product_id = 'A'"
    assert rows(root, query) == [[(2499, 3)]]


def test_only_new_offers_are_matched_and_a_withdrawn_one_keeps_its_history(root, monkeypatch):
    matched(root)
    asked, plain = [], matcher.match_offers
    monkeypatch.setattr(incremental, "CONTEXT_OFFERS", 1)
    monkeypatch.setattr(matcher, "match_offers", lambda *given: asked.extend(given[1]) or plain(*given))
    used = ("云鹊 K20 128GB 手机", 1500, "CNY", "InStock", {"condition": "used"})
    crawl(root, {sku: offer for sku, offer in OFFERS.items() if sku != "cheap"} | {"used": used}, number=3)
    assert matched(root).figures["offers"] == 7
    assert [offer.id for offer in asked] == ["used", "both"]
    listed, daily = rows(
        root,
        "select offer_id, condition, is_lowest from products.product_offer where product_id = 'A' and price > 1000",
        "select day(day), lowest_price from products.daily_lowest_price where (product_id, currency) = ('A', 'CNY')",
    )
    assert listed == [("dear", "new", True), ("used", "used", False), ("gone", "new", False)]
    assert daily == [(2, 2399), (3, 2399), (4, 2399)]


def test_barcodes_that_excel_cut_give_a_warning_and_stop_nothing(root):
    (root / "catalog.csv").write_text("编号,商品名称,条码\nA,云鹊 K20 128GB,6.9E+12\n合计,,\n", encoding="utf-8")
    outcome = matched(root)
    [check] = outcome.checks
    assert (check.name, check.is_passed, outcome.blockers) == ("catalog_readable", False, [])
    assert "6.9E+12 (line 2)" in check.description
    assert "a total, line 3" in check.description
