import ast
import copy
import pickle
import re
import tomllib
from pathlib import Path
from string import Formatter

import orjson

import gleanery
from gleanery.errors import GleaneryError, InputError
from gleanery.messages import (
    Message,
    area_files,
    from_column,
    is_known,
    packed,
    say,
    sentences,
    term,
    to_column,
    unpacked,
    worded,
    wording,
)
from gleanery.outcome import Check
from gleanery.storage.files import read_stored, write_stored
from gleanery.text.credentials import deeply_masked

LIBRARY = Path(gleanery.__file__).parent
FILES = list(LIBRARY.glob("**/messages/*.toml"))
WORDINGS = {
    f"{path.stem}.{key}": texts for path in FILES for key, texts in tomllib.loads(path.read_text("utf-8")).items()
}
COMMAND = re.compile(r"gleanery [a-z]+|(?<![\w-])--[a-z]{3}|pip install")
NESTED = Message("general.at_line", source="价目.csv", line=3, cause=term("price", "价格"))


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def words(text):
    return "".join(literal for literal, *_ in Formatter().parse(text))


def test_every_message_has_both_languages_with_the_same_fields():
    assert sorted(FILES) == sorted(area_files().values())
    for key, (english, chinese, *advice) in WORDINGS.items():
        assert english and chinese and len(advice) <= 1, key
        is_wordless = not re.search("[a-z]{2}", words(english))
        assert re.search("[\u4e00-\u9fff]", chinese) or is_wordless or key.startswith("names."), key
        assert fields(english) == fields(chinese) or key == "general.term", key


def test_only_the_advice_for_terminals_names_a_command():
    assert not [key for key, texts in WORDINGS.items() if COMMAND.search(" ".join(texts[:2]))]


def test_every_message_that_is_asked_for_exists():
    asked = re.compile(r"""(?:\bt\(|\bMessage\(\s*|RequestError\(\d+, )["'](\w+\.\w+)["'][,)]""")
    sources = [path for path in LIBRARY.rglob("*") if path.suffix in (".py", ".html")]
    keys = {key for path in sources for key in asked.findall(path.read_text("utf-8"))}
    assert keys
    assert not [key for key in keys if not is_known(key)]


def test_every_message_is_given_its_values():
    sources = {path: text for path in LIBRARY.rglob("*.py") if "Message(" in (text := path.read_text("utf-8"))}
    for path, text in sources.items():
        for call in ast.walk(ast.parse(text)):
            match call:
                case ast.Call(ast.Name("Message"), [ast.Constant(key)], values) if all(one.arg for one in values):
                    assert fields(" ".join(wording(key))) <= {one.arg for one in values}, f"{path}: {key}"


def test_english_has_plurals():
    assert [say("en", "common.days", count=count) for count in (1, 2)] == ["1 day", "2 days"]


def test_a_message_is_english_until_it_is_worded():
    both = sentences([NESTED, "", Message("general.in_file", source="a", cause=["b", term("c", "丙")])])
    assert both == "价目.csv, line 3: price a: b, c"
    assert worded(both, "zh") == "价目.csv 第 3 行：价格a：b、丙"
    assert worded(str(GleaneryError(NESTED)), "zh") == "价目.csv 第 3 行：价格"
    assert worded(str(InputError("a.csv", term("price", "价格"), 2)), "zh") == "a.csv 第 2 行：价格"


def test_a_message_keeps_its_chinese_through_every_store():
    in_json = unpacked(orjson.loads(orjson.dumps(packed({"reasons": (NESTED,)}))))["reasons"][0]
    for kept in (in_json, from_column(to_column(NESTED)), pickle.loads(pickle.dumps(NESTED)), copy.deepcopy(NESTED)):
        assert (kept, worded(kept, "zh")) == (NESTED, "价目.csv 第 3 行：价格")


def test_a_stored_file_keeps_the_messages_in_its_dataclasses(tmp_path):
    write_stored(tmp_path / "checks.json", [Check("coverage", False, NESTED)])
    assert worded(read_stored(tmp_path / "checks.json")[0]["description"], "zh") == "价目.csv 第 3 行：价格"


def test_plain_and_outdated_reasons_still_show():
    assert worded(from_column(to_column("expected an area")), "zh") == "expected an area"
    for outdated in (to_column(NESTED).replace("at_line", "gone"), to_column(NESTED).replace('"line"', '"row"')):
        assert worded(from_column(outdated), "zh") == NESTED


def test_secrets_are_masked_in_every_language():
    [hidden] = deeply_masked(
        [sentences([NESTED, term("http://a.example/?token=abc123", "http://a.example/?pwd=abc123")])]
    )
    assert "abc123" not in hidden + worded(hidden, "zh") + to_column(hidden)
