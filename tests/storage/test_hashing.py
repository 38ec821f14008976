"""Stored data holds these values, which release 0.1.0 computed."""

from gleanery.alerts.alert import key_of
from gleanery.crawl.change import hash_of
from gleanery.crawl.request import Request
from gleanery.domain.sighting import source_id
from gleanery.page.fingerprint import data_fingerprint
from gleanery.project.decisions import subject_id
from gleanery.storage.hashing import hex_hash, stream_hash


def test_ids_keys_and_file_names_are_those_of_the_first_release(make_project):
    project = make_project({"sites/bureau.yaml": "domain: real_estate\ncities: {yunlan: [http://fc.example/]}"})
    assert source_id(project.partition("yunlan/bureau"), "unit", "abc", ["1号楼", "0101"]) == "b3e5db370b07c23c7f0a"
    assert subject_id("label", {"site": "bureau", "label": "房号"}) == "label-779d0077f2"
    assert Request("http://fc.example/列表?b=2&a=1").key == "d783dbe3d74481475226badcf093f73e"
    posted = Request("http://fc.example/list", method="POST", form=(("区", "和平"), ("__VIEWSTATE", "x")))
    assert posted.key == "918a623fa2a5098cc565a995e2afb3ef"
    assert hash_of("云岚".encode()) == "97426c25a0db28499487d161a4a276f7"
    assert key_of("watch", "云岚", 3) == "b2b162dfc60c268647d37796"
    assert data_fingerprint("云岚", [1]) == "15168bbf4a87d21a"


def test_chunks_hash_as_their_whole():
    assert stream_hash(["云", "岚".encode(), "\ud800"], 8) == hex_hash("云岚?", 8)
