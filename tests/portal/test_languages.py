from gleanery.portal.names import Names
from gleanery.portal.view import preferred_language
from gleanery.project.domain_files import load_domain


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
