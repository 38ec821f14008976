"""The manual says what the product does."""

import re
import shlex
from pathlib import Path

import pytest

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.news.samples import news_sites
from gleanery.demo.shops.samples import shops
from gleanery.project.folder import load_project
from gleanery.project.site import Site
from gleanery.project.watch_files import load_watches

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *(ROOT / "docs").glob("*.md")]


def sample_apps():
    shop, news = list(shops().values()), list(news_sites().values())
    return {
        "bureau-one": Bureau(invent_city("云岚市", projects=2), "get_pager"),
        "bureau-two": Bureau(invent_city("晴渚市", projects=2), "frames"),
        "shop-one": shop[1],
        "shop-two": shop[2],
        "news-one": news[0],
        "news-two": news[1],
    }


@pytest.mark.parametrize(
    ("heading", "shown", "exported"),
    [
        ("Housing", r"(?s)qingzhu +杉湖区 +\d+.*2024-12-02 +翠微花园 +sold.*homes", "sold.xlsx"),
        ("Prices", r"云鹊 K20 Pro 手机 +CNY +\d+", "prices.xlsx"),
        ("News", r"雾岬大桥.*通车", "articles.jsonl"),
    ],
)
def test_a_walk_through_works_as_written(heading, shown, exported, cli, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GLEANERY_PROJECT", raising=False)
    sections = (ROOT / "docs/walkthroughs.md").read_text(encoding="utf-8").split("\n## ")
    [section], apps = [text for text in sections if text.startswith(heading)], sample_apps()
    section = re.sub(r"http://([\w-]+)\.example", lambda found: serve(apps[found[1]]), section)
    printed = ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
        if language != "sh":
            name, _, text = block.lstrip("#- ").partition("\n")
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
            continue
        for line in block.splitlines():
            result = cli(*(printed.split()[-1] if word == "ID" else word for word in shlex.split(line)[1:]))
            assert result.exit_code == 0, f"{line}\n{result.output}"
            printed += result.stdout * line.startswith(("gleanery sql", "gleanery search"))
    assert re.search(shown, printed), printed
    assert (tmp_path / exported).stat().st_size > 1000
    assert load_watches(load_project(tmp_path)).watches


def test_every_key_of_a_site_file_is_documented():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/projects.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(Site.model_fields) - {"name"} <= set(re.findall(r"`(\w+)`", " ".join(rows)))


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text(encoding="utf-8")))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings_that_exist(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
