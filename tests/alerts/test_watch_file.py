import re
from pathlib import Path

import pytest

from gleanery.demo.watches.samples import WATCHES
from gleanery.errors import InputError
from gleanery.project.watch_files import add_watch, live_watches, load_watches, remove_watch
from gleanery.project.watches import Watch

SITE = {"sites/bureau.yaml": "domain: real_estate\ncities: {north: [http://bureau.example/]}"}
COMMENTED = """\
# ours
watches:   # all of them
    # floods first
    floods:
        news:
            keywords: [洪水]  # and no typhoons

    # phones next
    phones:
        price: {below: 1999}

# where to
channels: {}
"""


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        ("watches:\n  a:\n    news: {keyword: [x]}", 3, "Did you mean `keywords`?"),
        ("watches:\n  a:\n    digest: true", 2, "exactly one of"),
        ("watches:\n  - news: {}", 1, "under its name"),
        ("watches:\n  a:\n    price: {keywords: x}", 3, "Add `below`"),
        ("watches:\n  a:\n    news: {}\n    sites: [burea]", 4, "Did you mean `bureau`?"),
        ("watches:\n  a:\n    record:\n      entity: real_estate.permits", 4, "`real_estate.permit`"),
        ("watches:\n  a:\n    record:\n      entity: unit\n      where:\n        distrct: x", 6, "`district`"),
        ("watches:\n  a:\n    record:\n      entity: unit\n      where: {sale_status: sald}", 5, "`sold`"),
        ("watches:\n  a:\n    record:\n      entity: unit\n      where: {floor: {min: high}}", 5, "not a number"),
        ("channels: {team: '${HOOK}'}\nwatches:\n  a:\n    news: {}\n    notify: teem", 5, "Did you mean `team`?"),
        ("channels:\n  team: hunter2", 2, "is not an address"),
        ("channels:\n  mailto://me:hunter2@mail.example: {}", 2, "cannot be a name"),
        ("digest_at: 25:00", 1, "08:30"),
    ],
)
def test_mistake_names_its_line_and_likely_fix(make_project, text, line, hint):
    with pytest.raises(InputError) as caught:
        load_watches(make_project({**SITE, "watches.yaml": text}))
    assert caught.value.line == line
    assert hint in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_broken_edit_keeps_the_last_good_watches(make_project):
    project = make_project({"watches.yaml": WATCHES})
    good = live_watches(project)
    broken = live_watches(make_project({"watches.yaml": "watches: ["}))
    assert (good.mistake, len(good.watches.watches)) == (None, 5)
    assert broken.mistake and broken.watches == good.watches


def test_adding_and_removing_leave_every_other_line(make_project, tmp_path):
    project, path = make_project({**SITE, "watches.yaml": COMMENTED}), tmp_path / "watches.yaml"
    watch = Watch.model_validate({"news": {"keywords": ["a: b # c", "null", "x\nchannels: 1"]}, "notify": []})
    add_watch(project, "2026", watch)
    assert load_watches(project).watches["2026"] == watch
    remove_watch(project, "2026")
    assert path.read_text() == COMMENTED
    remove_watch(project, "floods")
    remove_watch(project, "phones")
    assert [line.strip() for line in path.read_text().split("\n") if "#" in line] == [
        *("# ours", "watches:   # all of them", "# floods first", "# phones next", "# where to")
    ]


@pytest.mark.parametrize("text", ["", "# nothing yet", "watches:", "watches: {}  # none\ndigest_at: 09:00"])
def test_first_watch_can_be_added(make_project, text):
    project = make_project({"watches.yaml": text})
    add_watch(project, "phones", {"price": {"drop_percent": "10%"}})
    assert load_watches(project).watches["phones"].price.drop_percent == 10


@pytest.mark.parametrize(
    ("text", "name", "watch"),
    [
        (COMMENTED, "floods", {"news": {}}),
        (COMMENTED, "a/b", {"news": {}}),
        (COMMENTED, "a", {"record": {"entity": "nothing"}}),
        ("watches: {a: {news: {}}}", "b", {"news": {}}),
    ],
)
def test_refused_watch_leaves_the_file_alone(make_project, tmp_path, text, name, watch):
    with pytest.raises(InputError):
        add_watch(make_project({"watches.yaml": text}), name, watch)
    assert (tmp_path / "watches.yaml").read_text() == text


def test_documented_examples_are_valid(make_project):
    manual = (Path(__file__).parents[2] / "docs/alerts.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert [len(load_watches(make_project({**SITE, "watches.yaml": text})).watches) for text in examples] == [
        3,
        1,
        1,
        0,
    ]


def test_chinese_commas_part_keywords_outside_a_phrase(make_project):
    project = make_project({"watches.yaml": "watches: {a: {news: {keywords: [洪水，台风、“你好，世界”]}}}"})
    assert load_watches(project).watches["a"].news.keywords == ("洪水", "台风", "“你好，世界”")
