"""Following a trouble's advice in the form of a site's settings."""

import re

import pytest
from lxml import html

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.messages import is_known, keys_of, say, wording
from gleanery.portal.operator.site_health import _CURES
from gleanery.portal.operator.site_settings import LISTS, NUMBERS, SWITCHES
from tests.portal.chinese import english_on
from tests.portal.operator.conftest import alert

SITE = "/operator/sites/yunlan/bureau"


def filled(desk, site=SITE):
    return dict(html.fromstring(desk.get(f"{site}/settings").text).forms[-1].form_values())


def save(desk, changes, site=SITE):
    return desk.post(f"{site}/settings", filled(desk, site) | changes)


def test_a_spent_budget_leads_to_the_form_that_lifts_it(desk, serve):
    url = serve(Bureau(invent_city("云岚市", projects=1), "get_pager"))
    desk.write("sites/bureau.yaml", f"domain: real_estate\ncities: {{yunlan: {url}/}}\ncrawl: {{max_pages: 2}}\n")
    desk.crawl("yunlan/bureau")
    [card] = html.fromstring(desk.get(f"{SITE}?lang=zh").text).find_class("trouble")
    assert "“页数上限”" in card.text_content()
    page = desk.get(card.find_class("primary")[0].get("href")).text
    assert "页数上限" in page and not english_on(page)
    save(desk, {"crawl.max_pages": ""})
    desk.crawl("yunlan/bureau")
    assert not html.fromstring(desk.get(SITE).text).find_class("trouble")


def test_only_what_changed_is_written(desk):
    before = desk.read("sites/bureau.yaml")
    save(desk, {})
    assert desk.read("sites/bureau.yaml") == before
    save(desk, {"crawl.delay_s": "2.5", "crawl.legacy_tls": "yes", "links.ignore": "*打印*\r\n\r\n2024\r\n"})
    site, text = desk.project.sites["bureau"], desk.read("sites/bureau.yaml")
    assert (site.crawl.delay_s, site.crawl.legacy_tls, site.links.ignore) == (2.5, True, ("*打印*", "2024"))
    assert "# the list of projects" in text and "timeout_s" not in text


def test_a_citys_start_urls_keep_their_secret_and_the_other_cities(desk):
    secret = "https://a.invalid/?token=abcdef123456"
    desk.write("sites/bureau.yaml", f"domain: real_estate\ncities:\n  3301: {secret}\n  b: https://b.invalid/\n")
    site = "/operator/sites/3301/bureau"
    assert "abcdef123456" not in desk.get(f"{site}/settings").text
    save(desk, {"start": filled(desk, site)["start"] + "\nhttps://a.invalid/2"}, site)
    assert desk.project.sites["bureau"].cities == {
        "3301": (secret, "https://a.invalid/2"),
        "b": ("https://b.invalid/",),
    }


@pytest.mark.parametrize("changes", [{"start": ""}, {"start": "待补"}, {"crawl.timeout_s": "0"}, {"version": "old"}])
def test_a_mistake_changes_nothing(desk, changes):
    before = desk.read("sites/bureau.yaml")
    desk.get(f"{SITE}?lang=zh")
    refused = save(desk, changes | {"hosts": "c.invalid"})
    assert alert(refused) and not english_on(refused.text) and desk.read("sites/bureau.yaml") == before


def test_chinese_advice_calls_a_setting_by_its_label():
    names = "|".join(map(re.escape, LISTS + NUMBERS + SWITCHES))
    areas = ("crawl", "fetch", "scout", "quality", "markup", "alerts")
    advice = "\n".join(wording(f"{area}.{key}")[1] for area in areas for key in keys_of(area))
    labels = "".join(say("zh", f"site_settings.{name.rpartition('.')[2]}") for name in LISTS + NUMBERS + SWITCHES)
    assert not re.findall(f"`(?:{names})\\b", advice)
    assert (named := re.findall("站点设置[^“。\n]*“(.*?)”", advice)) and all(label in labels for label in named)
    assert all(map(is_known, _CURES))
