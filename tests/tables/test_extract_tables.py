import json

from tests.tables.markup import table

PROJECTS = "<h2>项目列表</h2>" + table("项目名称|开发商", "云杉苑|远岫置业有限公司", "青禾里|近水置业有限公司")
WEATHER = table("日期|气温|风力", "2024-01-05|3|2", "2024-01-06|5|4")


def test_json_has_the_entity_of_known_tables_and_keeps_the_others(cli, tmp_path):
    (page := tmp_path / "公示.html").write_bytes(f"{PROJECTS}<h2>天气</h2>{WEATHER}".encode("gbk"))
    line = json.loads(cli("extract", "tables", "--domain", "real_estate", "--json", page).stdout)
    known, other = line["tables"]
    assert (line["id"], known["name"], known["entity"]) == ("公示", "项目列表", "project")
    assert known["attributes"] == {"项目名称": "project_name", "开发商": "developer"}
    assert (other["fields"], "entity" in other) == (["日期", "气温", "风力"], False)


def test_an_unreadable_page_gives_its_reason_and_spares_the_rest(cli, tmp_path):
    (empty := tmp_path / "empty.html").touch()
    (page := tmp_path / "page.html").write_text(PROJECTS, encoding="utf-8")
    result = cli("extract", "tables", "--rows", 1, empty, page)
    assert (result.exit_code, result.stderr) == (1, f"{empty}: the page is empty\n")
    assert "云杉苑" in result.stdout
    assert "and 1 more" in result.stdout


def test_a_stylesheet_saved_with_the_page_explains_its_grid(cli, tmp_path):
    legend = "<i style=background:red></i>已售<i style=background:lime></i>可售"
    tiles = table("2F|<td class=a>201</td>|<td class=b>202</td>", "1F|<td class=b>101</td>|<td class=b>102</td>")
    (page := tmp_path / "grid.html").write_text(
        f"<link rel=stylesheet href=s.css?v=2>{legend}{tiles}", encoding="utf-8"
    )
    assert "'s.css?v=2' was not read" in cli("extract", "tables", page).stderr
    (tmp_path / "s.css").write_text(".a { background: #f00 } .b { background: #0f0 }")
    [grid] = json.loads(cli("extract", "tables", "--json", page).stdout)["tables"]
    assert grid["legend_words"] == ["已售", "可售", "可售", "可售"]
