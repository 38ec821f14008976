import re
from pathlib import Path
from string import Formatter

import gleanery.portal
from gleanery.portal.names import Names
from gleanery.portal.translations import catalogue, preferred_language, say
from gleanery.project.domain_files import load_domain


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_message_has_both_languages_with_the_same_fields():
    for key, texts in catalogue().items():
        assert isinstance(texts, list) and len(texts) == 2 and all(texts), key
        english, chinese = texts
        assert re.search("[\u4e00-\u9fff]", chinese) or chinese == english, key
        assert fields(english) == fields(chinese), key


def test_every_message_that_a_page_asks_for_exists():
    asked = re.compile(r"""(?:\bt\(|Refusal\(\d+, )["'](\w+\.\w+)["'][,)]""")
    sources = [path for path in Path(gleanery.portal.__file__).parent.rglob("*") if path.suffix in (".py", ".html")]
    keys = {key for path in sources for key in asked.findall(path.read_text("utf-8"))}
    assert keys
    assert not keys - set(catalogue())


def test_english_has_plurals():
    assert [say("en", "common.days", count=count) for count in (1, 2)] == ["1 day", "2 days"]


def test_the_first_language_that_we_speak_is_chosen():
    headers = ("zh-CN,zh;q=0.9,en;q=0.8", "fr, en-GB;q=0.8, zh;q=0.5", "de,ZH-tw", "")
    assert list(map(preferred_language, headers)) == ["zh", "en", "zh", "en"]


def test_names_come_from_the_domain_file(tmp_path):
    domain = load_domain("real_estate", tmp_path, ())
    status = domain.entities["unit"].attributes["sale_status"]
    said = [
        (names.entity(domain, "building"), names.attribute(domain, "unit", "gross_area"), names.value(status, "sold"))
        for names in (Names("zh"), Names("en"))
    ]
    assert said == [("楼栋", "建筑面积", "已售"), ("Building", "Gross area", "Sold")]
