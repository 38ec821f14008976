import re
from html import unescape

import pytest

from gleanery.crawl.recipe import Recipe, Route, save_recipe
from gleanery.crawl.store import open_store
from gleanery.demo.news import samples as news
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.demo.shops import samples as shops
from gleanery.portal.operator.routes import ROUTES
from gleanery.readers.preview import preview_site
from gleanery.state.backlog import Backlog, Work
from gleanery.state.database import open_state
from gleanery.storage.files import write_stored
from tests.portal.operator.conftest import alert, field

SITE = "/operator/sites/yunlan/bureau"


def test_every_page_opens_on_an_empty_project(desk_of, tmp_path):
    desk = desk_of(tmp_path)
    addresses = [route.path for route in ROUTES if "GET" in route.methods and "{" not in route.path]
    refused = [address for address in addresses if desk.get(address).status_code >= 400]
    assert refused == ["/operator/catalog/download"]
    assert desk.get(SITE).status_code == 404


def test_no_form_works_without_its_token(desk):
    addresses = [re.sub(r"\{\w+\}", "x", route.path) for route in ROUTES if "POST" in route.methods]
    assert {desk.client.post(address, data={"action": "pause"}).status_code for address in addresses} == {403}


def test_sites_show_health_accuracy_and_their_run(desk_of, own_copy):
    desk = desk_of(own_copy)
    write_stored(own_copy / "data/serving.json", {"dagster_url": "http://dagster.invalid"})
    row = next(row for row in desk.get("/operator/sites").text.split("<tr>") if SITE in row)
    assert all(text in row for text in ("Healthy", "100% / 100%", 'href="http://dagster.invalid/runs/test"'))
    assert "最近的抓取" in desk.get(f"{SITE}?lang=zh").text


def test_pausing_and_resuming_keep_the_comments(desk):
    desk.post(SITE, {"action": "pause"})
    assert desk.project.sites["bureau"].paused
    assert SITE in desk.get("/operator/sites?show=paused").text
    desk.write("sites/bureau.yaml", desk.read("sites/bureau.yaml") + "# The official source.\npriority: 2\n")
    desk.post(SITE, {"action": "resume"})
    assert not desk.project.sites["bureau"].paused
    assert desk.read("sites/bureau.yaml").count("#") == 3


def test_a_recrawl_goes_on_the_backlog(desk):
    assert "Waits for the scheduler" in desk.post(SITE, {"action": "recrawl"}).text
    with open_state(desk.project.data) as state:
        assert Backlog(state).entry("yunlan/bureau").wanted == Work.CRAWL


def test_an_edit_is_saved_as_typed(desk):
    text = desk.read("sites/bureau.yaml") + "priority: 3  # 官方\n"
    version = field(desk.get(f"{SITE}/edit"), "version")
    desk.post(f"{SITE}/edit", {"text": text.replace("\n", "\r\n"), "version": version})
    assert (desk.root / "sites/bureau.yaml").read_text("utf-8") == text


@pytest.mark.parametrize(("line", "hint"), [("pasued: true", "`paused`"), ("labels: {房间: unit_num}", "`unit_no`")])
def test_a_mistaken_edit_comes_back_with_its_line(desk, line, hint):
    before, version = desk.read("sites/bureau.yaml"), field(desk.get(f"{SITE}/edit"), "version")
    refused = desk.post(f"{SITE}/edit", {"text": before + line, "version": version})
    assert refused.status_code == 400 and line in refused.text
    assert "bureau.yaml, line 5" in alert(refused) and hint in alert(refused)
    assert desk.read("sites/bureau.yaml") == before


def test_a_concurrent_edit_is_shown_and_not_overwritten(desk):
    before, version = desk.read("sites/bureau.yaml"), field(desk.get(f"{SITE}/edit"), "version")
    desk.write("sites/bureau.yaml", before + "priority: 7\n")
    refused = desk.post(f"{SITE}/edit", {"text": before + "paused: true", "version": version})
    assert refused.status_code == 409 and "-priority: 7" in refused.text and "+paused: true" in refused.text
    assert desk.project.sites["bureau"].priority == 7
    desk.post(f"{SITE}/edit", {"text": before + "priority: 7\npaused: true", "version": field(refused, "version")})
    assert desk.project.sites["bureau"].paused


def test_a_site_that_is_down_can_be_added_without_a_preview(desk, serve):
    typed = {"url": serve(lambda asked: NOT_FOUND), "domain": "news", "name": "daily"}
    refused = desk.post("/operator/sites/add", typed)
    assert "404" in alert(refused) and "without a preview" in refused.text
    assert "daily" not in desk.project.sites
    assert "Not crawled yet" in desk.post("/operator/sites/add", typed | {"action": "add"}).text


def test_a_recipe_is_shown_and_written_to_the_site_file(desk, serve):
    url = serve(lambda asked: Response('<div id="app"></div><script src="/app.js"></script>'))
    assert "Install Chromium" in desk.post("/operator/sites/add", {"url": url, "domain": "real_estate"}).text
    desk.write("sites/bureau.yaml", f"# Ours.\ndomain: real_estate\ncities: {{yunlan: [{url}]}}\ncrawl: {{delay_s: 0}}")
    desk.crawl("yunlan/bureau")
    endpoint = {"url": "/a", "labels": {"zt": "<b>状态"}, "values": {"zt": {"01": "可售"}}, "factors": {"zj": "0.01"}}
    recipe = Recipe(endpoints={"unit": endpoint}, routes={"unit": Route(entry=url, url=url)})
    with open_store(desk.project.partition("yunlan/bureau")) as store:
        save_recipe(store, recipe)
        store.commit()
    assert all(text in desk.get(SITE).text for text in ("&lt;b&gt;状态", "write_recipe"))
    assert "write_recipe" not in desk.post(SITE, {"action": "write_recipe"}).text
    assert desk.project.sites["bureau"].endpoints == recipe.endpoints
    assert desk.read("sites/bureau.yaml").startswith("# Ours.")


@pytest.mark.parametrize("mistake", [{"url": "file:///tmp/x"}, {"name": "../x"}, {"city": "a/b"}, {"domain": "cars"}])
def test_a_mistaken_site_is_not_added(desk, mistake):
    typed = {"url": "https://daily.invalid/", "domain": "news", "action": "add"}
    assert desk.post("/operator/sites/add", typed | mistake).status_code == 400
    assert list(desk.project.sites) == ["bureau"]


@pytest.mark.parametrize(
    ("sample", "wanted"),
    [(shops.samples()[2], {"name", "price"}), (news.samples()[0], {"title", "text", "published_at"})],
    ids=["shop", "news"],
)
def test_a_preview_shows_an_offer_or_an_article_without_workings(tmp_path, serve, sample, wanted):
    preview = preview_site(tmp_path, serve(sample.app) + sample.start_path, sample.domain)
    records = [record for page in preview.pages for record in page.records]
    assert records and all(wanted <= record.keys() for record in records)
    assert not any({"price_text", "published_text"} & record.keys() for record in records)


def test_the_editor_hides_typed_secrets_and_keeps_them(desk):
    text = (
        "domain: real_estate\ncities:\n  yunlan: ['https://bureau.invalid/?access_token=hush1']\n"
        "# was https://bureau.invalid/?token=hush2\ncrawl:\n  proxy: http://me:hush/3@proxy.invalid\n"
        "  headers: {Authorization: Bearer hush4, X-Api-Key: '${KEY}', Accept: text/html}\n  cookies: {sid: hush5555}\n"
    )
    desk.write("sites/bureau.yaml", text)
    page = desk.get(f"{SITE}/edit")
    assert "hush" not in page.text + desk.get(SITE).text
    shown = unescape(re.search("<textarea.*?>\n?(.*?)</textarea>", page.text, re.DOTALL)[1])
    assert "${KEY}" in shown and "text/html" in shown
    desk.post(f"{SITE}/edit", {"text": shown + "priority: 3", "version": field(page, "version")})
    assert desk.read("sites/bureau.yaml") == text + "priority: 3\n"


def test_a_city_is_renamed_and_a_site_is_removed_after_a_question(desk):
    assert "already" in alert(desk.post(f"{SITE}/change", {"action": "rename", "scope": "site", "name": "bureau"}))
    desk.post(f"{SITE}/change", {"action": "rename", "scope": "city", "name": "云岚"})
    assert "云岚: [https://bureau.invalid/]" in desk.read("sites/bureau.yaml")
    assert "# the list of projects" in desk.read("sites/bureau.yaml")
    address, removal = "/operator/sites/云岚/bureau/change", {"action": "remove", "scope": "site"}
    assert "sites/bureau.yaml" in desk.post(address, removal).text
    assert list(desk.project.sites) == ["bureau"]
    assert "Removed bureau" in desk.post(address, removal | {"confirmed": "yes"}).text
    assert not desk.project.sites
    desk.write("data/sites/north/old/notes.txt", "")
    address = "/operator/sites/north/old/change"
    assert address in desk.get("/operator/sites").text and "The site old" in desk.get(address).text
    assert "north/old" in desk.post(address, removal).text
    assert address not in desk.post(address, removal | {"confirmed": "yes"}).text
    assert desk.get(address).status_code == 404
