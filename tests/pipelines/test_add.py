import pytest

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.server import NOT_FOUND
from gleanery.errors import InputError
from gleanery.project.folder import load_project
from gleanery.project.site_files import set_settings
from gleanery.readers import preview

KEPT = """# The provincial register
domain: real_estate
start: http://fc.example/a  # slow at night
labels: {0101: ignore}
"""


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setattr(preview, "DELAY_S", 0)


@pytest.fixture
def add(cli, tmp_path):
    return lambda url, *more: cli("add", url, "--domain", "real_estate", "--project", tmp_path / "new", *more)


def test_add_shows_tables_labels_pager_and_links_and_writes_the_file(add, serve, tmp_path):
    city = invent_city("云岚市")
    for project in city.projects:
        project.extra["土地证号"] = "国用2020-8"
    url = serve(Bureau(city, "postback")) + "/"
    result = add(url, "--city", "云岚", "--name", "bureau")
    assert result.exit_code == 0
    for words in (
        "Entities: project, building, unit",
        "review`: 土地证号",
        "Pager: numbered links by postback",
        "3 query links",
    ):
        assert words in result.output
    assert load_project(tmp_path / "new").sites["bureau"].cities == {"云岚": (url,)}


def test_a_dry_run_and_an_unreachable_page_write_nothing(add, serve, tmp_path):
    shown = add(serve(Bureau(invent_city("云岚市"), "json")), "--dry-run")
    assert shown.exit_code == 0
    assert "(start: shell)" in shown.output
    assert "[browser]" in shown.output
    failed = add(serve(lambda asked: NOT_FOUND))
    assert failed.exit_code == 1
    assert "404" in failed.output
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_another_city_joins_the_site_of_its_host_and_comments_stay(add, tmp_path, encoding):
    path = tmp_path / "new/sites/省厅.yml"
    path.parent.mkdir(parents=True)
    path.write_bytes(KEPT.replace("\n", "\r\n").encode(encoding))
    for _ in range(2):
        assert add("http://www.fc.example/b?x=1#y", "--city", "010", "--no-preview").exit_code == 0
    [site] = load_project(tmp_path / "new").sites.values()
    assert site.cities == {"all": ("http://fc.example/a",), "010": ("http://www.fc.example/b?x=1#y",)}
    assert site.labels == {"0101": "ignore"}
    assert all(comment in path.read_text("utf-8") for comment in ("# The provincial register", "# slow at night"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fc.example"], "starting with http://"),
        (["http://fc.example/", "--city", "../x"], "cannot be a name"),
        (["http://fc.example/", "--name", "../x"], "cannot be a name"),
        (["http://fc.example/", "--domain", "realestate"], "Did you mean `real_estate`"),
    ],
)
def test_a_mistaken_argument_is_named(add, tmp_path, arguments, words):
    result = add(*arguments, "--no-preview")
    assert (result.exit_code, words in result.output) == (2, True)
    assert not list(tmp_path.rglob("*.yaml"))


def test_a_mistaken_setting_is_never_saved(make_project, tmp_path):
    make_project({"sites/fc.yaml": KEPT})
    with pytest.raises(InputError, match="delay_s"):
        set_settings(tmp_path, "fc", {"crawl.delay_s": -1})
    assert (tmp_path / "sites/fc.yaml").read_text("utf-8") == KEPT
    set_settings(tmp_path, "fc", {"crawl.delay_s": 3, "labels": None})
    site = load_project(tmp_path).sites["fc"]
    assert (site.crawl.delay_s, site.labels) == (3, {})
