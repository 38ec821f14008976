"""Status words are read whole, and the unknown and doubtful ones are put to the user."""

import pytest

from gleanery.demo.bureaus import model
from gleanery.demo.bureaus.samples import bureau
from gleanery.demo.project import sample_project
from gleanery.domain.growth.review import decide, open_proposals
from gleanery.domain.values import read_value
from gleanery.errors import InputError
from gleanery.project.domain_files import load_domain
from gleanery.project.folder import load_project
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from gleanery.text.normal import Unreadable


def test_a_status_is_read_whole():
    status = load_domain("real_estate").entities["unit"].attributes["sale_status"]
    known = {
        "可签约": "for_sale",
        "可认购": "for_sale",
        "期房已签约": "sold",
        "已售(住宅)": "sold",
        "已备案房源": "sold",
    }
    assert {text: read_value(status, text) for text in known} == known
    for text in ("待签约", "可备案", "认购失效", "认购(已失效)", "拟签约", "备案中止", "to be signed"):
        assert isinstance(read_value(status, text), Unreadable), text


def test_open_words_hold_back_sell_through_until_they_are_settled(tmp_path, monkeypatch, query):
    monkeypatch.setitem(model.STATUS_WORDS, "for_sale", "期房待售")
    monkeypatch.setitem(model.STATUS_WORDS, "reserved", "待签约")
    city = model.invent_city("云岚市", projects=1)
    for (_, _, unit), status in zip(city.units(), ["reserved", "sold", "sold", *["for_sale"] * 20], strict=False):
        unit.status = status
    total = len(list(city.units()))
    with sample_project(tmp_path, [bureau(city, "get_pager")]):
        (tmp_path / "gold/yunlan/bureau/unit.csv").unlink()
        project = load_project(tmp_path)
        crawl_partition(project, project.partition("yunlan/bureau"))

    def figures():
        project = load_project(tmp_path)
        make_records(project, project.partition("yunlan/bureau"))
        return query("select for_sale, reserved, sell_through from real_estate.stock_by_city")

    assert figures() == [(0, 0, None)]
    asked = {one.subject["word"]: one.id for one in open_proposals(project) if one.kind == "word"}
    assert set(asked) == {"期房待售", "待签约"}
    with pytest.raises(InputError, match="value=VALUE"):
        decide(project, asked["待签约"], "accept")
    decide(project, asked["期房待售"], "accept")
    site = tmp_path / "sites/bureau.yaml"
    site.write_text(site.read_text() + "words: {sale_status: {待签约: reserved}}\n")
    assert figures() == [(total - 3, 1, round(2 / total, 4))]
    assert query("from real_estate.event") == []
    site.write_text(site.read_text().replace(": reserved", ": reserve"))
    with pytest.raises(InputError, match="has no value `reserve`"):
        load_project(tmp_path)
