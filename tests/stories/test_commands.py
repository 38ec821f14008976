import json
from random import Random

import numpy as np
import pytest

from gleanery.stories.linkage import ClusterNode, link

QUAKE = (
    "A strong earthquake shook {0} on Monday, and officials in {0} said that houses collapsed near {1}. "
    "Rescue teams {2} as aftershocks followed."
)


@pytest.fixture
def write(tmp_path):
    def written(name, lines):
        path = tmp_path / name
        path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines), "utf-8")
        return path

    return written


@pytest.fixture
def examples(invent):
    return [each | {"category": each["section"]} for each in invent(8, "体育", "财经", "科技")]


def printed(result):
    return {line["id"]: line for line in map(json.loads, result.stdout.splitlines())}


def groups(result):
    lines = printed(result)
    return {frozenset(key for key in lines if lines[key]["story"] == line["story"]) for line in lines.values()}


@pytest.mark.parametrize("method", ["knn", "linear", "blend"])
def test_classify_gives_one_topic_or_none_and_always_a_category(cli, write, invent, examples, method):
    articles = [invent(1, "财经")[0] | {"id": "money"}, {"id": "other", "text": "lorem ipsum"}]
    result = cli("classify", "--json", "--method", method, "--train", write("t.jsonl", examples), write("i", articles))
    money, other = printed(result).values()
    assert (money["category"], list(money["topics"])) == ("财经", ["财经"])
    assert other["category"] in ("体育", "财经", "科技") and other["topics"] == {}


def test_an_article_may_have_several_topics(cli, write, invent, examples):
    for example in examples[:16]:
        example["category"] = [example["category"], "本地"]
    result = cli("classify", "--json", "--train", write("t.jsonl", examples), write("i.jsonl", invent(1, "体育")))
    assert set(printed(result)[1]["topics"]) == {"体育", "本地"}


def test_bad_lines_are_named_and_the_rest_is_classified(cli, write, invent, examples):
    bad = ['{"text": "断', {"text": " ", "category": "体育"}, {"text": "晴", "category": "天气"}, {"text": "无类别"}]
    result = cli("classify", "--train", write("t.jsonl", bad + examples), write("i.jsonl", ["[]", *invent(1, "科技")]))
    causes = ["line 1: is not a JSON", "line 2: has an empty text", "line 3: the class `天气`", "line 4: has no `cat"]
    assert all(cause in result.stderr for cause in [*causes, "i.jsonl, line 1"])
    assert result.exit_code == 1 and "科技" in result.stdout.splitlines()[2] and "precision" in result.stdout


def test_one_class_is_refused(cli, write, examples):
    result = cli("classify", "--train", write("t.jsonl", examples[:8]), write("i.jsonl", examples))
    assert result.exit_code == 2 and "at least two classes" in result.stderr


def test_the_smallest_training_set_works_even_without_words(cli, write):
    examples = [{"text": "……", "category": name} for name in "aabb"]
    result = cli("classify", "--json", "--train", write("t.jsonl", examples), write("i.jsonl", [{"text": "好"}]))
    assert result.exit_code == 0 and printed(result)[1]["topics"] == {}


def test_a_story_has_several_events(cli, write, bridge, invent):
    lines = [each | {"id": key, "published": f"2024-03-0{int(each['day']) + 1}"} for key, each in bridge.items()]
    path = write("a.jsonl", lines + invent(20, "体育", "财经", "科技"))
    events = {frozenset([f"{name}0", f"{name}1"]) for name in ("closure", "repair", "reopening")}
    assert groups(cli("stories", "--json", path)) > events
    assert groups(cli("stories", "--json", "--level", "story", path)) > {frozenset(bridge)}


def test_names_keep_events_of_one_kind_apart(cli, write):
    places = {"v": ("Varnholm", "Lake Ostrel"), "k": ("Kesmara", "Mount Tiruvel")}
    endings = ("dug through rubble all night", "flew in with tents and doctors")
    lines = [{"id": f"{key}{n}", "text": QUAKE.format(*places[key], endings[n])} for key in places for n in (0, 1)]
    assert groups(cli("stories", "--json", write("a.jsonl", lines))) == {
        frozenset(["v0", "v1"]),
        frozenset(["k0", "k1"]),
    }


def test_a_bad_date_is_named_and_its_article_kept(cli, write, bridge):
    result = cli("stories", "--json", write("a.jsonl", [bridge["repair0"] | {"published": "昨天"}, {"text": ""}]))
    assert list(printed(result)) == [1] and result.exit_code == 1
    assert "line 1: `昨天` is not a date" in result.stderr and "line 2: has an empty text" in result.stderr


def test_an_empty_file_has_no_stories(cli, write):
    result = cli("stories", "--json", write("a.jsonl", []))
    assert (result.exit_code, result.stdout) == (0, "")


@pytest.mark.parametrize("seed", range(20))
def test_linkage_equals_merging_the_closest_pair_again_and_again(seed):
    random = Random(seed)
    count, settled = random.randint(1, 12), random.randint(0, 3)
    points = np.random.default_rng(seed).random((count, count), np.float32)
    similarity = (points + points.T) / 2
    expected = [[index] for index in range(count)]
    while pairs := [
        (similarity[np.ix_(one, other)].mean(), one, other)
        for one in expected
        for other in expected
        if one < other and other[0] >= settled and similarity[np.ix_(one, other)].mean() >= 0.5
    ]:
        _, one, other = max(pairs)
        expected = sorted([*(group for group in expected if group not in (one, other)), sorted(one + other)])
    assert link(similarity, [ClusterNode([index], 1, 0) for index in range(count)], settled, 0.5, 0) == expected
