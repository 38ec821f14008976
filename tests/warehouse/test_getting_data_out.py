import csv
import json
from datetime import date
from decimal import Decimal

import duckdb
import pytest
from python_calamine import CalamineWorkbook

import gleanery
from gleanery.errors import GleaneryError
from gleanery.project.folder import load_project
from gleanery.steps.warehouse import publish
from gleanery.warehouse import export

TEXTS = ["=1+1", "@SUM(A1)", "<r>&<t>x</t></r>", "两室,\n一厅"]


@pytest.fixture
def run(cli, published):
    return lambda *arguments: cli(*arguments, "--project", published)


@pytest.fixture(scope="module")
def published(module_feed):
    bureau, portal = module_feed("north/bureau"), module_feed("north/portal")
    estate = bureau.project("青竹园", total_units=88, issue_date=date(2024, 2, 29))
    building = bureau.building(estate, "1号楼")
    units = [
        bureau.unit(building, f"010{number}", floor=-1, gross_area=Decimal("89.5"), layout=text)
        for number, text in enumerate(TEXTS, 1)
    ]
    bureau.crawl(1, estate, building, *units, bureau.project("白鹭湾"))
    bureau.crawl(2, estate, building, *units)
    portal.crawl(2, portal.project("青竹园", total_units=90))
    publish(load_project(bureau.root))
    return bureau.root


def test_sql_prints_a_table_json_or_the_list_of_tables(run):
    query = "select unit_no, gross_area from real_estate.unit order by 1 limit 1;"
    assert run("sql", query).stdout.split()[-2:] == ["0101", "89.5"]
    assert run("sql", query, "--json").stdout == '{"unit_no":"0101","gross_area":89.5}\n'
    assert "real_estate.stock_by_city" in run("sql").stdout
    assert "first 1,000 rows" in run("sql", "from range(1001)").stderr


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("delete from real_estate.unit", "only reads"),
        ("select 1; select 2", "one statement"),
        ("", "one statement"),
        ("explain analyze delete from real_estate.unit", "read-only"),
        ("from read_text('{root}/sites/bureau.yaml')", "disabled"),
        ("select nope from real_estate.unit", "nope"),
        ("select '\udcff'", "UTF-8"),
        ("selec 1", "syntax error"),
    ],
)
def test_sql_refuses_what_is_not_a_plain_read(run, published, query, message):
    result = run("sql", query.format(root=published))
    assert result.exit_code == 2
    assert message in result.stderr


def test_sql_without_a_warehouse_says_what_to_do(cli, tmp_path):
    assert "gleanery run" in cli("sql", "select 1", "--project", tmp_path).stderr


def test_explain_shows_winning_and_losing_values_by_any_of_a_records_ids(run, module_feed):
    alias = module_feed("north/portal").project("青竹园").id
    origins = json.loads(run("explain", alias, "--json").stdout)["origins"]
    assert [(o["site"], o["value"], o["is_overruled"]) for o in origins if o["attribute"] == "total_units"] == [
        ("bureau", 88, False),
        ("portal", "90", True),
    ]
    shown = run("explain", alias).stdout
    assert all(
        part in shown for part in ("http://portal.example/list", "snapshot-list", "total_units标签", "overruled")
    )
    assert "gone since 2024-03-02" in run("explain", module_feed("north/bureau").project("白鹭湾").id).stderr
    assert run("explain", "x' or true --").exit_code == 2


def test_xlsx_keeps_text_as_text_and_splits_long_tables(run, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 3)
    assert "4 rows on 2 sheets" in run("export", "real_estate.unit", tmp_path / "单元.XLSX").stdout
    book = CalamineWorkbook.from_path(tmp_path / "单元.XLSX")
    sheets = [book.get_sheet_by_name(name).to_python() for name in book.sheet_names]
    rows = [dict(zip(header, row, strict=True)) for header, *rows in sheets for row in rows]
    assert sorted((row["unit_no"], row["layout"], row["gross_area"]) for row in rows) == [
        (f"010{number}", text, 89.5) for number, text in enumerate(TEXTS, 1)
    ]
    assert rows[0]["first_seen_at"].isoformat() == "2024-03-01T12:00:00"  # the site's own time
    assert "had more" in run("export", "select repeat('长;', 20000); -- 注", tmp_path / "long.xlsx").stderr


def test_csv_opens_in_excel_without_running_anything(run, tmp_path):
    run("export", "unit", tmp_path / "units.csv", "--city", "north")
    assert (tmp_path / "units.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    with (tmp_path / "units.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["unit_no"])
    assert [row["layout"] for row in rows] == ["'=1+1", "'@SUM(A1)", *TEXTS[2:]]
    assert (rows[0]["floor"], rows[0]["gross_area"]) == ("-1", "89.5")


@pytest.mark.parametrize("name", ["units.parquet", "units.jsonl"])
def test_parquet_and_json_lines_hold_the_values_unchanged(run, tmp_path, name):
    assert "1 row " in run("export", "real_estate.unit", tmp_path / name, "--where", "unit_no = '0101'").stdout
    with duckdb.connect() as connection:
        rows = connection.execute(f"select unit_no, layout, gross_area from '{tmp_path / name}'").fetchall()
    assert rows == [("0101", "=1+1", 89.5)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["real_estate.units", "out.csv"], "real_estate.unit"),
        (["unit", "out.xls"], ".xlsx"),
        (["unit", "out.csv", "--where", "nope > 1"], "nope"),
        (["unit", "out.csv", "--city", "nort"], "north"),
        (["unit", "out.csv/under-a-file.csv"], "cannot be written"),
    ],
)
def test_a_failed_export_says_why_and_keeps_the_earlier_file(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.csv").write_text("earlier")
    result = run("export", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_python_gets_data_frames(published, tmp_path):
    project = gleanery.open_project(published)
    assert "real_estate.unit" in set(project.tables()["table"])
    units = project.table("real_estate.unit", city="north", where="unit_no < '0103'")
    assert sorted(units["unit_no"]) == ["0101", "0102"]
    assert project.sql("select count(*) as n from real_estate.unit where floor = ?", [-1])["n"][0] == 4
    assert "floor" in set(project.explain(units["id"][0])["attribute"])
    assert project.export("real_estate.project", tmp_path / "projects.xlsx") == 1
    with pytest.raises(GleaneryError, match="nope"):
        project.sql("select nope")
