import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from random import Random

import pytest

from gleanery.errors import GleaneryError
from gleanery.project.domain_files import load_domain
from gleanery.project.folder import load_project
from gleanery.steps.stories import group_stories
from gleanery.steps.warehouse import publish
from gleanery.stories.placements import placements_of, placements_since
from gleanery.stories.store import store_path
from gleanery.stories.topics.sections import SectionWords
from gleanery.warehouse.reading import connect

LIBRARY = {
    "title": "图书馆新馆周六开放",
    "text": "汀澜图书馆新馆周六开放，设计师保留了红砖外墙，屋顶改成花园。儿童阅览区占了整个二层，自习室通宵开放。",
    "day": 2,
}


def numbered(articles, prefix="a"):
    return {f"{prefix}{number}": article for number, article in enumerate(articles)}


def checks_of(outcome):
    return {check.name: check for check in outcome.checks}


def test_a_new_article_joins_its_story_and_no_story_is_renumbered(desk, bridge, invent):
    last = {"reopening1": bridge.pop("reopening1")}
    others = [each | {"section": ""} for each in invent(20, "体育", "财经", "科技")]
    desk.publish(bridge | {"library": LIBRARY} | numbered(others))
    before = desk.placements()
    version, _ = placements_since(desk.project, "")
    desk.publish(last, "gazette")
    after = desk.placements()
    assert all(after[key].story_id == each.story_id for key, each in before.items())
    assert all(after[key] == each for key, each in before.items() if key not in bridge)
    assert after["closure0"] == before["closure0"]
    assert after["reopening1"].event_id == after["reopening0"].event_id != after["closure0"].event_id
    assert after["reopening1"].story_id == after["closure0"].story_id != after["library"].story_id
    changed = {each.article_id for each in placements_since(desk.project, version)[1]}
    assert "reopening1" in changed and "library" not in changed


def test_events_that_ran_together_part_when_more_reports_come_and_the_story_stays(desk):
    common = [f"common{letter}word" for letter in "abcdefghijklmnopqrst"]

    def report(place, number):
        own = [f"{place}{letter}word" for letter in "abcdefghijklmnopqrstuvwxyz"]
        return {"title": "", "text": " ".join(Random(f"{place}{number}").sample(common + own, 42))}

    desk.publish({f"{place}0": report(place, 0) for place in ("north", "south")})
    before = desk.placements()
    assert before["north0"].event_id == before["south0"].event_id
    for number in range(1, 5):
        desk.publish({f"{place}{number}": report(place, number) for place in ("north", "south")})
    after = desk.placements()
    north, south = ({after[f"{place}{number}"].event_id for number in range(5)} for place in ("north", "south"))
    assert len(north) == len(south) == 1 and north != south and before["north0"].event_id in north | south
    assert {each.story_id for each in after.values()} == {before["north0"].story_id}
    assert all(check.is_passed for check in publish(desk.project).checks)


def test_an_earlier_copy_that_arrives_later_becomes_the_original(desk):
    desk.publish({"copy": LIBRARY | {"title": "新馆来了"}, "undated": {"title": "转", "text": LIBRARY["text"]}})
    desk.publish({"first": LIBRARY | {"day": 1}}, "gazette")
    placed = placements_of(desk.project, ["copy", "undated", "first", "unknown"])
    assert {key: each.original_id for key, each in placed.items()} == dict.fromkeys(
        ("copy", "undated", "first"), "first"
    )
    assert len({each.event_id for each in placed.values()}) == 1


def test_a_deleted_site_gives_up_its_originals_and_finds_its_stories_again(desk):
    desk.publish({"copy": LIBRARY})
    desk.publish({"first": LIBRARY | {"day": 1}}, "gazette")
    before = desk.placements()
    shutil.rmtree(desk.project.partition("all/gazette").folder)
    assert group_stories(desk.project).figures["articles"] == 1
    assert [each.is_reprint for each in desk.placements().values()] == [False]
    desk.publish({"first": LIBRARY | {"day": 1}}, "gazette")
    assert desk.placements() == before


def test_the_warehouse_shows_stories_reprints_and_related_articles(desk, bridge):
    desk.publish(bridge | {"library": LIBRARY, "bare": {"title": "！"}})
    desk.publish({"copy": bridge["repair0"] | {"day": 3}}, "gazette")
    shutil.rmtree(desk.project.data / "news" / "article")
    group_stories(desk.project)
    assert all(check.is_passed for check in publish(desk.project).checks)
    with connect(desk.project) as connection:
        rows = connection.execute(
            "select label, headline, articles, copies, sites from news.story order by copies desc"
        )
        (label, headline, *counts), *others = rows.fetchall()
        query = "select related_id from news.related_article where article_id = 'copy' order by rank"
        related = [key for (key,) in connection.execute(query).fetchall()]
    assert "大桥" in label and "雾岬大桥" in headline and counts == [6, 7, 2] and len(others) == 2
    assert related[0] == "repair1" and set(related) == set(bridge) - {"repair0"}


def test_sections_give_topics_on_the_first_day(desk, invent):
    first = desk.publish({"library": LIBRARY})
    assert "No topics yet" in first.figures["note"] and not first.checks
    outcome = desk.publish(numbered(invent(6, "体育", "财经")))
    (match,) = invent(1, "体育")
    desk.publish({"match": match | {"section": "头条"}, "english": {"title": "Lorem", "text": "ipsum dolor"}})
    placed = desk.placements()
    assert (placed["match"].topics, placed["a7"].topics, placed["english"].topics) == (("体育",), ("财经",), ())
    rows = checks_of(outcome)["topics_recognised"].rows
    assert [(row["topic"], row["precision"], row["recall"]) for row in rows] == [("体育", 1, 1), ("财经", 1, 1)]


def test_sections_that_mean_the_same_are_one_topic(desk, invent):
    names = ["体育", "体育新闻", "體育頻道", "财经", "财经资讯", "经济"]
    articles = [each | {"section": names[number // 2]} for number, each in enumerate(invent(6, "体育", "财经"))]
    desk.publish(numbered(articles))
    assert [desk.placements()[f"a{number}"].topics for number in range(12)] == [("体育",)] * 6 + [("财经",)] * 6
    section_key = SectionWords.of(load_domain("news")).key
    assert section_key("Sports News") == section_key("sport") != section_key("Business")
    assert len(set(map(section_key, ["国内新闻", "国际新闻", "新闻", "出版", "要闻"]))) == 5


def test_a_project_adds_its_own_section_synonyms(desk, invent):
    names = ["体育", "Sport", "财经", "Business"]
    articles = [each | {"section": names[number // 5]} for number, each in enumerate(invent(10, "体育", "财经"))]
    desk.publish(numbered(articles))
    (desk.root / "domains").mkdir()
    (desk.root / "domains/news.yaml").write_text("words: {same_section: [体育 = Sports, 经济 = Business]}")
    group_stories(load_project(desk.root))
    assert [desk.placements()[f"a{number}"].topics for number in range(20)] == [("体育",)] * 10 + [("财经",)] * 10


def test_sections_that_mean_nothing_fail_the_check(desk, invent):
    articles = [each | {"section": f"第{number % 6}版"} for number, each in enumerate(invent(36, "体育"))]
    check = checks_of(desk.publish(numbered(articles)))["topics_recognised"]
    assert not check.is_passed and "topics.csv" in check.description


def test_a_training_file_replaces_the_sections_and_a_broken_one_spares_the_topics(desk, invent):
    desk.publish(numbered(invent(5, "体育", "财经")))
    names = {"体育": "Sport", "财经": "Money"}
    lines = [f"{names[each['section']]},{each['text'].replace(chr(10), '')}" for each in invent(4, *names)]
    path = desk.root / "topics.csv"
    path.write_text("\n".join(["类别,正文", *lines, "Sport,"]), encoding="gbk")
    check = checks_of(group_stories(desk.project))["training_file_readable"]
    assert not check.is_passed and "line 10: has an empty text" in check.description
    assert desk.placements()["a0"].topics == ("Sport",)
    path.write_text("类别,正文\nSport,足球", encoding="utf-8")
    assert "at least two classes" in checks_of(group_stories(desk.project))["training_file_readable"].description
    assert desk.placements()["a0"].topics == ("Sport",)
    path.unlink()
    assert "training_file_readable" not in checks_of(group_stories(desk.project))
    assert desk.placements()["a0"].topics == ("体育",)


def test_a_corrected_article_keeps_its_story_and_gets_new_topics(desk, invent):
    (match,), (results,) = invent(1, "体育"), invent(1, "财经")
    desk.publish(numbered(invent(5, "体育", "财经")) | {"x": match | {"section": "头条"}})
    before = desk.placements()["x"]
    desk.publish({"x": results | {"section": "头条"}})
    after = desk.placements()["x"]
    assert (before.topics, after.topics, after.story_id) == (("体育",), ("财经",), before.story_id)


def test_without_news_nothing_heavy_is_loaded_and_the_version_stays(desk):
    version = desk.publish({"library": LIBRARY}).version
    script = (
        "import sys, pathlib; from gleanery.project.folder import load_project;"
        "from gleanery.steps.stories import group_stories;"
        "print(group_stories(load_project(pathlib.Path(sys.argv[1]))).version, *{'numpy', 'duckdb'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script, desk.root], text=True).split() == [version]


def test_a_newer_store_is_refused(desk):
    group_stories(desk.project)
    with closing(sqlite3.connect(store_path(desk.project.data))) as connection:
        connection.execute("pragma user_version = 99")
    with pytest.raises(GleaneryError, match="format 99"):
        group_stories(desk.project)
