"""One verdict on a site's health, in the portal, `status` and the alerts."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest

from gleanery.demo.server import NOT_FOUND, Response
from gleanery.observations.log import log_folder, writing
from gleanery.observations.manifest import Manifest
from gleanery.outcome import Check, Outcome
from gleanery.quality.health import judge_health, site_health
from gleanery.readers.preview import preview_site
from gleanery.state.database import open_state
from gleanery.state.polls import Poll, Polls
from gleanery.state.step_results import StepResult, last_results, save_result
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from pipelines.summaries import health_line
from tests.alerts.test_operations import raised, run
from tests.portal.conftest import crawl
from tests.portal.operator.conftest import field

KEY = "yunlan/bureau"
SITE = f"/operator/sites/{KEY}"
JUMP = Check("price_jumps", False, "1 of the prices jumped.", rows=[{"name": "Kettle", "url": "http://a.invalid/1"}])


def site(desk):
    return site_health(desk.project, [desk.project.partition(KEY)])[0]


def dismiss(desk):
    page = desk.get(SITE)
    return desk.post(SITE, {"action": "dismiss", "kind": field(page, "kind"), "stamp": field(page, "stamp")})


def record_links(page):
    return [unescape(link) for link in re.findall(r'href="(/(?:records|tables)/.*?)"', page.text)]


def test_wrong_records_are_not_healthy_even_when_dismissed(desk_of, own_copy):
    desk = desk_of(own_copy)
    desk.write(f"gold/{KEY}/project.csv", "project_name\n不存在的楼盘\n")
    crawl(own_copy, "bureau")
    line, page = health_line(site(desk)), desk.get(SITE)
    assert (line["state"], line["health"], line["crawl"]["status"]) == ("ok", "inaccurate", "complete")
    assert all(text in page.text for text in ("Inaccurate", "不存在的楼盘", "Correct a field"))
    [link] = record_links(page)
    assert desk.rows("select project_name from real_estate.project")[0][0] in desk.get(link).text
    assert SITE in desk.get("/operator/sites?show=troubled").text
    assert "Inaccurate" in dismiss(desk).text
    assert SITE not in desk.get("/operator/sites?show=troubled").text


def test_a_warning_links_to_the_records_that_it_names(desk_of, own_copy):
    desk = desk_of(own_copy)
    [(name, url, shop)] = desk.rows("select name, source_url, site from products.offer order by id limit 1")
    [partition] = desk.project.select(site=shop)
    checks = [replace(JUMP, rows=[{"name": name, "url": url}]), Check("valid_values", False, "Many are rejected.")]
    result = last_results(desk.project, partition)[-1]
    save_result(desk.project, StepResult(result.step, partition.key, result.started_at, 0, Outcome("v", checks=checks)))
    offer, rejected = record_links(desk.get(f"/operator/sites/{partition.key}"))
    assert name in unescape(desk.get(offer).text)
    assert desk.get(rejected).status_code == 200


def test_a_dismissed_warning_returns_when_it_changes_or_recurs(desk):
    def verdict_after(*checks):
        run(desk.project, KEY, checks=checks)
        raised(desk.project)
        return judge_health(site(desk)).verdict

    assert verdict_after(JUMP) == "warning"
    assert "nothing was done" in desk.post(SITE, {"action": "dismiss", "kind": JUMP.name, "stamp": "old"}).text
    dismiss(desk)
    assert (verdict_after(JUMP), site(desk).problems) == ("ok", [])
    assert verdict_after(replace(JUMP, rows=[{"name": "Toaster"}])) == "warning"
    verdict_after(JUMP)
    dismiss(desk)
    assert (verdict_after(), verdict_after(JUMP)) == ("ok", "warning")


def test_a_blocked_crawl_confirms_nothing(desk):
    crawled_at, probed_at = (datetime.now(UTC).replace(microsecond=0) - timedelta(hours=n) for n in (5, 2))
    run(desk.project, KEY, now=crawled_at)
    run(desk.project, KEY, status="blocked")
    with writing(log_folder(desk.project.partition(KEY)), Manifest("yunlan", "bureau", "real_estate")) as log:
        log.manifest.seen_at = datetime.now(UTC).isoformat()  # as a rebuild of its pages does
        log.save()
    assert site(desk).confirmed_at == crawled_at
    with open_state(desk.project.data) as state:
        Polls(state).save(KEY, Poll(answered_at=probed_at.timestamp()))
    assert site(desk).confirmed_at == probed_at
    page = desk.get(f"{SITE}?lang=zh").text
    assert "拒绝抓取" in page and "暂停该站点" in page and 'value="dismiss"' not in page


@pytest.mark.parametrize(("number", "is_found"), [("10{}", True), ("--", False)])
def test_the_preview_finds_data_only_where_a_crawl_gives_records(make_project, serve, number, is_found):
    rows = "".join(f"<tr><td>{number.format(n)}<td>9{n}.5<td>住宅<td>可售" for n in range(1, 7))
    page = f"<title>查询</title><table><tr><th>房号<th>建筑面积<th>房屋用途<th>销售状态{rows}</table>"
    url = serve(lambda asked: Response(page) if asked.path == "/" else NOT_FOUND)
    project = make_project({"sites/a.yaml": f"domain: real_estate\ncities: {{c: {url}/}}\ncrawl: {{delay_s: 0}}"})
    preview, partition = preview_site(project.root, f"{url}/", "real_estate", "c", "a"), project.partition("c/a")
    crawl_partition(project, partition)
    assert preview.entities == ["unit"]
    assert preview.has_data == bool(make_records(project, partition).figures["records"]) == is_found


@pytest.mark.parametrize(("domain", "is_found"), [("news", False), ("products", False), ("real_estate", True)])
def test_a_list_whose_pages_are_dead_is_found_only_if_its_rows_are_records(tmp_path, serve, domain, is_found):
    rows = "".join(
        f"<tr><td><a href='/2025/03/0{n}/{n}0001.html'>翠湖花园第{n}期今日开盘</a><td>中山路{n}号<td>2025-03-0{n}"
        for n in range(1, 9)
    )
    page = f"<title>列表</title><table><tr><th>项目名称<th>项目地址<th>日期{rows}</table>"
    url = serve(lambda asked: Response(page) if asked.path == "/" else NOT_FOUND)
    assert preview_site(tmp_path, f"{url}/", domain).has_data == is_found
