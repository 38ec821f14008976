import pytest
from click.testing import CliRunner

from gleanery.errors import InputError
from gleanery.project.folder import load_project
from gleanery.project.site_files import written_sites
from gleanery.project.site_lists import add_sites, read_site_list
from pipelines.commands.add import command

SHEET = """各市网站
城市;网站名称;网址;领域;负责人;分组
东川;省平台;http://fc.example/dc;房地产;小周;华东， 重点 / 一线
西岭;省平台;http://fc.example/xl;;;重点/一线
南湾;;fc.example/nw;;;
;;http://www.daily.example/;News;;
北原;../up;http://up.example/;;;
"""
OPML = """<?xml version="1.0" encoding="GBK"?>
<opml version="2.0"><body><outline text="本地">
<outline text="江城 日报" xmlUrl="http://feeds.example/a?x=1&amp;y=2" htmlUrl="http://jiang.example/"/>
<outline text="江城 日报" xmlUrl="http://other.example/rss" category="/财经"/>
<outline text="区、县"><outline text="空"/>
<outline text="江城 日报" xmlUrl="http://feeds.example/a?x=1&amp;y=2"/></outline>
</outline></body></opml>"""


def test_each_row_is_reported_and_a_repeat_adds_nothing(tmp_path):
    (path := tmp_path / "sites.csv").write_bytes(SHEET.encode("gbk"))

    def add(*options):
        arguments = ["--from", str(path), "--domain", "real_estate", "--project", str(tmp_path), *options]
        return CliRunner().invoke(command, arguments)

    assert "3 would be added" in add("--dry-run").output
    assert not written_sites(tmp_path)
    first = add()
    assert first.exit_code == 1
    for said in ("3 added, 0 already there, 2 refused", "line 5: 'fc.example/nw' is not", "line 7: '../up'", "负责人"):
        assert said in first.output
    assert "0 added, 3 already there" in add().output
    assert "already in daily.example, which has a new group (今年)" in add("--group", "今年").output
    assert [site.groups for site in written_sites(tmp_path).values()] == [("今年",), ("华东", "重点/一线", "今年")]
    assert {name: (site.domain, site.start_urls) for name, site in written_sites(tmp_path).items()} == {
        "省平台": ("real_estate", {"东川": ("http://fc.example/dc",), "西岭": ("http://fc.example/xl",)}),
        "daily.example": ("news", {"all": ("http://www.daily.example/",)}),
    }


def test_feeds_become_news_sites_named_by_their_titles(tmp_path):
    (path := tmp_path / "feeds.xml").write_bytes(OPML.encode("gbk"))
    listed = read_site_list(path)
    assert listed.notes == ["These entries hold no feed: 空."]
    for is_dry in (True, False):
        outcomes = [one.outcome for one in add_sites(tmp_path, listed.sites * 2, is_dry)]
        assert outcomes == ["added", "added", "grouped", "known", "known", "known"]
    assert load_project(tmp_path).groups == {
        "本地": ["other.example", "江城-日报"],
        "本地/区 县": ["江城-日报"],
        "财经": ["other.example"],
    }
    assert {name: (site.domain, site.start, site.hosts) for name, site in written_sites(tmp_path).items()} == {
        "江城-日报": ("news", ("http://feeds.example/a?x=1&y=2",), ("jiang.example",)),
        "other.example": ("news", ("http://other.example/rss",), ()),
    }


def test_a_name_is_the_same_however_its_accents_and_spaces_were_saved(tmp_path):
    (path := tmp_path / "sites.csv").write_text('url,name,domain\nhttp://a.example/,"Cafe\u0301\nNews",news', "utf-8")
    assert [one.site for one in add_sites(tmp_path, read_site_list(path).sites)] == ["Café News"]


def test_broken_opml_names_its_line(tmp_path):
    (path := tmp_path / "feeds.opml").write_bytes(OPML.replace("&amp;", "&").encode("gbk"))
    with pytest.raises(InputError, match="line 3: is not valid OPML"):
        read_site_list(path)
