import re
import threading
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from gleanery.alerts.outbox import past_alerts
from gleanery.alerts.watching.finds import WatchHits
from gleanery.alerts.watching.keywords import has_keywords
from gleanery.demo.news.wording import STORY
from gleanery.errors import InputError
from gleanery.project.decisions import save_decision
from gleanery.project.folder import load_project
from gleanery.project.proposals import pending_proposals
from gleanery.project.watch_conditions import TypedCondition
from gleanery.project.watch_files import add_watch, load_watches
from gleanery.project.watches import Watch
from gleanery.runs.catalog import MATCHED_PRODUCTS, STORIES, WAREHOUSE
from gleanery.runs.runner import run_step
from gleanery.runs.site_changes.planning import plan_removal
from gleanery.runs.site_changes.project_files import edited_watches
from gleanery.state.database import open_state
from gleanery.text.normal import fold_key


def sites(domain, *names):
    return {f"sites/{name}.yaml": f"domain: {domain}\nstart: http://{name}.example/" for name in names}


def permit(site, number, district="河西区"):
    return site.record("permit", number, permit_no=number, district=district)


def offer(shop, name, price, availability="InStock"):
    return shop.record("offer", name, name=name, price=Decimal(price), currency="CNY", availability=availability)


def article(site, title, text, days_old=0):
    published_at = datetime.now(UTC) - timedelta(days=days_old, hours=2)
    return site.record("article", title, title=title, text=text.replace("|", "\n"), published_at=published_at)


def prepare(project, *steps):
    assert [run_step(project, step, None, "test").error for step in steps] == [""] * len(steps)


@pytest.mark.parametrize(
    ("keywords", "without", "is_found"),
    [
        (["公交", "地铁 开通"], [], True),
        (["地铁 停运"], [], False),
        (["地铁"], ["招聘", "二号线"], False),
        ([], ["招聘"], True),
    ],
)
def test_any_keyword_is_enough_and_any_exclusion_refuses(keywords, without, is_found):
    assert has_keywords("二号線地鐵今日開通", keywords, without) is is_found


def test_first_crawl_new_watch_and_rebuild_tell_nothing(make_project, feed, told):
    project = make_project(sites("real_estate", "bureau", "portal"))
    bureau, portal = feed(project, "all/bureau"), feed(project, "all/portal")
    bureau.crawl(permit(bureau, "1"))
    bureau.crawl(permit(bureau, "1"), permit(bureau, "2"))
    assert told(project) == {}
    add_watch(project, "permits", {"record": {"entity": "permit", "where": {"district": "河西"}}})
    portal.crawl(permit(portal, "7"))
    bureau.crawl(permit(bureau, "1", "河西新区"), permit(bureau, "2"), permit(bureau, "3"), is_rebuild=True)
    assert told(project) == {}
    bureau.crawl(permit(bureau, "4"), permit(bureau, "5", "河东区"))
    portal.crawl(permit(portal, "7"), permit(portal, "4"))
    assert told(project) == {"permits": ["New permit 4: district 河西区 (bureau)"]}
    assert told(project) == {}


def test_a_watch_follows_its_groups_sites_as_they_come_and_go(make_project, feed, told):
    files = sites("real_estate", "a", "b", "c")
    project = make_project(files | {"sites/a.yaml": files["sites/a.yaml"] + "\ngroups: 华东/江苏"})
    add_watch(project, "east", {"record": {"entity": "permit"}, "groups": "华东"})
    add_watch(project, "more", {"record": {"entity": "permit"}, "groups": "华东", "sites": "b"})
    feeds = {name: feed(project, f"all/{name}") for name in "abc"}

    def sites_told(number):
        for name, site in feeds.items():
            site.crawl(permit(site, f"{name}{number}"))
        return {watch: sorted(text[-2] for text in texts) for watch, texts in told(load_project(project.root)).items()}

    assert (sites_told(1), sites_told(2)) == ({}, {"east": ["a"], "more": ["a", "b"]})
    assert edited_watches(project.root, plan_removal(project, "a", None))[1] == ["east"]
    make_project(files)  # the last good watches stay in force, and one without sites must not follow all
    with pytest.raises(InputError, match="no group `华东`"):
        sites_told(3)
    (project.root / "watches.yaml").unlink()
    assert told(project).keys() == {"more", "broken_file"}


def test_rest_of_an_incomplete_first_crawl_is_not_new(make_project, feed, told):
    project = make_project(
        {**sites("real_estate", "bureau"), "watches.yaml": "watches: {a: {record: {entity: permit}}}"}
    )
    bureau = feed(project, "all/bureau")
    for count, status, expected in [(1, "incomplete", 0), (100, "complete", 0), (400, "complete", 300)]:
        bureau.crawl(*(permit(bureau, str(number)) for number in range(count)), status=status)
        told(project)
        assert sum(len(past.alert.items) + past.alert.left_out for past in past_alerts(project)) == expected
    assert len(past_alerts(project)) == 1


def test_changed_unit_is_found_by_its_project_and_waits_for_the_digest(make_project, feed, told):
    project = make_project(sites("real_estate", "bureau"))
    where = {"district": "河西区", "sale_status": "已售", "gross_area": {"min": "90"}}
    add_watch(project, "sold", {"record": {"entity": "unit", "where": where, "when": "changed"}, "digest": True})
    bureau = feed(project, "all/bureau")
    estate = bureau.record("project", "p", project_name="云杉苑", district="河西区")
    tower = bureau.record("building", "b", estate, building_name="1号楼")
    for status in ("for_sale", "sold"):
        areas = {"101": Decimal(95), "102": Decimal(60)}
        units = [bureau.record("unit", no, tower, unit_no=no, gross_area=areas[no], sale_status=status) for no in areas]
        bureau.crawl(estate, tower, *units)
        assert told(project) == {}
    with open_state(project.data) as state:
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        assert [WatchHits(state).tell(project, load_watches(project), tomorrow) for _ in range(2)] == [1, 0]
    assert told(project) == {"sold": ["Changed unit 云杉苑 / 1号楼 / 101: sale_status for_sale → sold (bureau)"]}


def test_prices_are_told_when_they_cross_fall_or_return(make_project, feed, told):
    watches = """
watches:
  cheap: {price: {product: K1, below: 100}}
  falls: {price: {drop_percent: 20, without: 配件}}
  back: {price: {keywords: 台灯, back_in_stock: true}}"""
    catalog = "id,title,brand,model\nK1,澜牌 LK-200 电水壶,澜牌,LK-200\nT1,岬光 JD-31 台灯,岬光,JD-31\n"
    project = make_project({**sites("products", "shop"), "watches.yaml": watches, "catalog.csv": catalog})
    shop, kettle, lamp = feed(project, "all/shop"), "澜牌 LK-200 电水壶", "岬光 JD-31 台灯"
    shop.crawl(offer(shop, kettle, 110), offer(shop, lamp, 80, "OutOfStock"), offer(shop, "配件", 10))
    prepare(project, MATCHED_PRODUCTS, WAREHOUSE)
    assert told(project) == {}
    shop.crawl(offer(shop, kettle, 99), offer(shop, lamp, 60), offer(shop, "配件", 5))
    assert told(project) == {}, "the offers have not been matched yet"
    prepare(project, MATCHED_PRODUCTS)
    assert told(project) == {
        "cheap": [f"{kettle}: 99 CNY, was 110, below 100 (shop)"],
        "falls": [f"{lamp}: 60 CNY, was 80, down 25% (shop)"],
        "back": [f"{lamp}: 60 CNY, was 80, back in stock (shop)"],
    }
    shop.crawl(offer(shop, kettle, "99.5"), offer(shop, lamp, 10, "OutOfStock"), offer(shop, "配件", 5))
    prepare(project, MATCHED_PRODUCTS)
    assert told(project) == {}


def test_reprints_are_told_once_and_old_articles_never(make_project, feed, told):
    project = make_project({**sites("news", "wire", "daily"), "watches.yaml": "watches: {a: {news: {keywords: 大桥}}}"})
    wire, daily = feed(project, "all/wire"), feed(project, "all/daily")
    (*_, title, text), (*_, old_title, old_text) = STORY[0], STORY[-1]
    for site in (wire, daily):
        site.crawl(article(site, "开张", f"{site.partition.key} 今天开张。"))
    wire.crawl(article(wire, title, text), article(wire, old_title, old_text, 30), article(wire, "晴", "明天天晴。"))
    prepare(project, STORIES)
    assert told(project) == {"a": [f"{title} (wire)"]}
    daily.crawl(article(daily, f"快讯：{title}", f"{text}（完）", days_old=1))
    prepare(project, STORIES)
    assert told(project) == {}


def test_corrections_and_withdrawals_are_told_and_marked_articles_only_on_request(make_project, feed, told):
    watches = "watches: {a: {news: {keywords: 大桥}}, b: {news: {keywords: 门票, include: advertisement}}}"
    project = make_project({**sites("news", "wire"), "watches.yaml": watches})
    wire = feed(project, "all/wire")
    old = {name: {"title": f"大桥{name}", "text": f"{name}的消息。"} for name in ("封闭", "检修", "通车", "亮灯")}
    changes = {
        "封闭": {"title": "隧道封闭"},
        "检修": {"text": "检修的消息。\n【更正】工期是三天。"},
        "通车": {"is_withdrawn": True},
        "亮灯": {"text": "亮灯的新消息。"},
        "ad": {"title": "大桥门票", "is_advertisement": True},
        "stub": {"title": "大桥门票的账", "is_paywalled": True},
    }
    wire.crawl(*(wire.record("article", key, **values) for key, values in old.items()))
    wire.crawl(*(wire.record("article", key, **old.get(key, {}) | values) for key, values in changes.items()))
    assert {name: sorted(lines) for name, lines in told(project).items()} == {
        "a": [
            "Corrected: 大桥检修 (wire) 【更正】工期是三天。",
            "Corrected: 隧道封闭, was “大桥封闭” (wire)",
            "Withdrawn: 大桥通车 (wire)",
        ],
        "b": ["大桥门票 (wire)"],
    }


def test_a_digest_has_one_item_for_each_story_and_counts_reprinting_outlets(make_project, feed, told):
    project = make_project({**sites("news", "wire", "daily"), "watches.yaml": "watches: {a: {news: {}, digest: true}}"})
    wire, daily = feed(project, "all/wire"), feed(project, "all/daily")
    first, second = (report[-2:] for report in STORY[:2])
    for site in (wire, daily):
        site.crawl(article(site, "开张", f"{site.partition.key} 今天开张。"))
    for site, reports in ((wire, [("晴", "明天天晴。")]), (wire, [first, second]), (daily, [first])):
        site.crawl(*(article(site, *report) for report in reports))
        prepare(project, STORIES)
        assert told(project) == {}
    with open_state(project.data) as state:
        WatchHits(state).tell(project, load_watches(project), datetime.now(UTC) + timedelta(days=1))
    bridge, weather = told(project)["a"]
    assert re.match(rf"{first[0]} \(2 outlets: daily, wire; [-\d]+ [:\d]+; 2 reports\) {first[1][:10]}", bridge)
    assert re.fullmatch(r"晴 \(wire; [-\d]+ [:\d]+\) 明天天晴。", weather)


def test_article_from_the_weeks_since_the_last_run_is_news(make_project, feed, told):
    project = make_project({**sites("news", "wire"), "watches.yaml": "watches: {a: {news: {}}}"})
    wire = feed(project, "all/wire")
    wire.crawl(article(wire, "上月", "上月的消息。", days_old=30))
    wire.crawl(article(wire, "上周", "上周的消息。", days_old=9), article(wire, "去年", "去年的消息。", days_old=400))
    assert told(project) == {"a": ["上周 (wire)"]}


@pytest.mark.parametrize(
    ("wanted", "held", "others"),
    [
        ("1号楼", ["1号楼", "东区１号楼", "11号楼、1号楼", "Phase 2 1号楼"], ["11号楼", "B1号楼", "2.1号楼"]),
        ("一号楼", ["一号楼", "天一一号楼"], ["十一号楼"]),
        ("Tower 1", ["tower 1 east", "TOWER1"], ["Tower 12", "Tower 1.5"]),
    ],
)
def test_a_text_condition_does_not_match_part_of_a_number(wanted, held, others):
    condition = TypedCondition((fold_key(wanted),), None, None, is_text=True)
    assert list(filter(condition.holds, held + others)) == held


@pytest.mark.parametrize("typed", ["[河西，河东]", "[河西、河东]", "河西， 河东", "河西, 河东"])
def test_a_list_may_be_typed_with_chinese_commas(make_project, typed):
    where = f"      where:\n        district: {typed}\n        project_name: “1、2期”"
    watches = f"watches:\n  a:\n    sites: a、b\n    record:\n      entity: permit\n      when: new，gone\n{where}"
    watch = load_watches(make_project({**sites("real_estate", "a", "b"), "watches.yaml": watches})).watches["a"]
    assert [condition.any_of for condition in watch.record.where.values()] == [("河西", "河东"), ("1、2期",)]
    assert (watch.sites, watch.record.when) == (("a", "b"), ("new", "gone"))
    assert Watch.model_validate(watch.model_dump(mode="json")) == watch


def test_below_is_not_compared_across_currencies(make_project, feed, told):
    watches = """
watches:
  plain: {price: {below: 199}}
  dollars: {price: {below: 199, currency: usd}}
  abroad: {price: {below: 199}, sites: away}"""
    project = make_project({**sites("products", "home", "away"), "watches.yaml": watches})
    home, away = feed(project, "all/home"), feed(project, "all/away")
    for price in (250, 150):
        home.crawl(offer(home, "水壶", price))
        away.crawl(away.record("offer", "kettle", name="kettle", price=Decimal(price), currency="USD"))
        found = told(project)
    in_dollars = ["kettle: 150 USD, was 250, below 199 (away)"]
    assert found == {"plain": ["水壶: 150 CNY, was 250, below 199 (home)"], "dollars": in_dollars, "abroad": in_dollars}


def test_a_products_lowest_price_is_followed_and_a_jump_waits_for_a_person(make_project, feed, told, hook):
    watches = f"""
operations: {{notify: []}}
channels: {{hook: "{hook.url}"}}
watches:
  lowest: {{price: {{brand: lanpai, lowest: true, drop_percent: 10, rise_percent: 10, back_in_stock: true}}}}
  by_sum: {{price: {{lowest: true, drop_amount: 20}}, notify: []}}
  each_by_sum: {{price: {{drop_amount: 20}}, notify: []}}
  other: {{price: {{category: 台灯, lowest: true, drop_percent: 1}}}}
  any: {{price: {{below: 50}}, notify: []}}"""
    catalog = "id,title,brand,category\nK1,澜牌 LK-200 电水壶,澜牌（Lanpai）,水壶\n"
    project = make_project({**sites("products", "shop"), "watches.yaml": watches, "catalog.csv": catalog})
    shop, kettle = feed(project, "all/shop"), "澜牌 LK-200 电水壶"

    has_posted = threading.Event()
    hook.answer = lambda request: (has_posted.set(), (200, {}))[1]

    def news(*price):
        if price:
            shop.crawl(offer(shop, kettle, *price))
        prepare(current := load_project(project.root), MATCHED_PRODUCTS, WAREHOUSE)
        return {name: lines[0].removeprefix(f"{kettle}: ") for name, lines in told(current).items()}

    assert news(200) == news(188) == {}
    assert news(176) == {
        "lowest": "lowest 176 CNY, was 200, down 12% (shop)",
        "by_sum": "lowest 176 CNY, was 200, down 24 (shop)",
    }
    assert has_posted.wait(60)
    (find,) = hook.requests[0].json["finds"]
    assert (find["product_id"], find["price"], find["previous_price"], find["reasons"]) == ("K1", 176, 200, ["drop"])
    assert news(200, "OutOfStock") == {}
    assert news(200) == {"lowest": "lowest 200 CNY, was 176, up 14%, back in stock (shop)"}
    assert news(20) == {}
    (question,) = pending_proposals(project)
    save_decision(project.root, question.decide("accept"))
    assert news() == {
        "lowest": "lowest 20 CNY, was 200, down 90% (shop)",
        "by_sum": "lowest 20 CNY, was 176, down 156 (shop)",
        "each_by_sum": "20 CNY, was 200, down 180 (shop)",
        "any": "20 CNY, was 200, below 50 (shop)",
    }


def test_a_watch_on_events_tells_a_sale_once_and_no_seizure(make_project, feed, told):
    watches = "watches: {a: {record: {entity: unit, events: [sold, returned]}}}"
    project = make_project({**sites("real_estate", "bureau", "portal"), "watches.yaml": watches})
    bureau, portal = feed(project, "all/bureau"), feed(project, "all/portal")

    def show(site, *statuses):
        estate = site.record("project", "青竹园", project_name="青竹园")
        building = site.record("building", "1", estate, building_name="1号楼")
        units = (
            site.record("unit", n, building, unit_no=n, sale_status=s) for n, s in zip("12", statuses, strict=True)
        )
        site.crawl(estate, building, *units)

    for site in (bureau, portal):
        show(site, "for_sale", "sold")
    assert told(project) == {}
    for site in (bureau, portal):
        show(site, "sold", "not_for_sale")
    prepare(project, WAREHOUSE)
    assert told(project) == {"a": ["Sold unit 青竹园 / 1号楼 / 1: sale_status for_sale → sold (bureau)"]}
