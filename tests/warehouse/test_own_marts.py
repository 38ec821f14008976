"""Marts that a project keeps under `models/`."""

import dagster as dg
import pytest

from assets.published import published_assets
from gleanery.project.folder import load_project
from gleanery.runs.catalog import WAREHOUSE
from gleanery.runs.runner import run_step
from gleanery.steps.warehouse import publish
from gleanery.warehouse.receipt import load_receipt

NAMES = "-- One row per project.\n-- name: 项目名称\nselect project_name as name\nfrom {{ ref('project') }};\n"
BROKEN = {
    "real_estate/typo.sql": (
        "{% set a = 1 %}\nselect id,\n  project_nam\nfrom {{ ref('project') }}",
        ", line 3: Binder",
    ),
    "real_estate/after_typo.sql": ("from {{ ref('typo') }}", ": reads real_estate.typo, which could not be built"),
    "real_estate/no_table.sql": ("select *\nfrom {{ ref('projects') }}", ", line 2: there is no table"),
    "real_estate/jinja.sql": ("select 1\nfrom {{ ref('project' }}", ", line 2: TemplateSyntaxError"),
    "real_estate/undefined.sql": ("select\n\n{{ nothing }}", ", line 3: UndefinedError"),
    "real_estate/circle.sql": ("from {{ ref('circle') }}", ": reads itself"),
    "real_estate/two.sql": ("select 1; drop table real_estate.project", ": must hold one `select`"),
    "real_estate/empty.sql": ("", ": must hold one `select`"),
    "real_estate/no_file.sql": ("from read_csv('no such file.csv')", ""),
    "real_estate/unit.sql": ("select 1", ": the database has a table real_estate.unit already"),
    "real_estate/周报.sql": ("select 1", ": `周报` becomes a name in SQL"),
    "real_estate/notepad.sql.txt": ("select 1", ": is not used"),
    "real_estate/lost.is_right.sql": ("select 1", ": is named as a test of lost.sql"),
    "news/elsewhere.sql": ("select 1", ": is not in the folder of a domain"),
}


@pytest.fixture
def write(bureau):
    def write(name, text, encoding="utf-8"):
        path = bureau.root / "models" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding=encoding, newline="\r\n")

    return write


def test_an_own_mart_follows_its_tables_and_has_tests_and_lineage(bureau, query, write):
    write("real_estate/names.sql", NAMES, "gbk")
    write("real_estate/names.are_short.sql", "-- Names are short.\nfrom {{ ref('names') }} where length(name) > 1")
    write("real_estate/a_count.sql", "select count(*) as names from real_estate.names", "utf-8-sig")
    bureau.crawl(1, bureau.project("甲"))
    assert query("from real_estate.a_count") == [(1,)]
    assert query("select comment from duckdb_columns() where table_name = 'names'") == [("项目名称",)]

    bureau.crawl(2, bureau.project("甲"), bureau.project("乙园"))
    project = load_project(bureau.root)
    [failed] = [check for check in publish(project).checks if not check.is_passed]
    assert (failed.name, failed.rows) == ("names_are_short", [{"name": "乙园"}])
    assert load_receipt(project).tables["real_estate.a_count"].preview == [{"names": "2"}]
    lineage = published_assets(project.root, project.domains.values()).asset_deps
    assert lineage[dg.AssetKey(["real_estate", "a_count"])] == {dg.AssetKey(["real_estate", "names"])}


def test_a_broken_file_is_named_with_its_line_and_stops_no_other(bureau, write, cli):
    write("real_estate/names.sql", NAMES)
    write("real_estate/names.has_a_typo.sql", "select 1\nfrom {{ ref('names') }} where nam = 1")
    for name, (text, _) in BROKEN.items():
        write(name, text)
    bureau.crawl(1, bureau.project("甲"))
    project = load_project(bureau.root)
    checks = {check.name: check for check in run_step(project, WAREHOUSE, None, "").checks}
    status = cli("status", "--project", str(bureau.root)).stdout
    assert all(name in status for name in (*BROKEN, "names.has_a_typo.sql"))
    errors = [table.error for table in load_receipt(project).tables.values() if table.error]
    assert len(errors) == len(BROKEN)
    for name, (_, words) in BROKEN.items():
        assert f"models/{name}{words}" in checks["models_built"].description
    assert "names.has_a_typo.sql, line 2" in checks["names_has_a_typo"].description
    assert load_receipt(project).tables["real_estate.names"].preview == [{"name": "甲"}]
    assert dg.AssetKey(["real_estate", "circle"]) in published_assets(project.root, project.domains.values()).keys


def test_a_by_city_mart_stays_current_when_it_renames_cities_or_adds_a_total(feed, bureau, query, write):
    start, source = "-- Projects.\n-- materialized: by_city\nselect", "count(*) as n from {{ ref('project') }}"
    write("real_estate/named.sql", f"{start} upper(city) as city, {source} group by all")
    write("real_estate/total.sql", f"{start} city, {source} group by rollup (city)")
    south = feed("south/bureau")
    south.crawl(1, south.project("甲"))
    publish(load_project(bureau.root))
    bureau.crawl(1, bureau.project("乙"), bureau.project("丙"))
    both = "from real_estate.named union all from real_estate.total order by all"
    assert query(both) == [("NORTH", 2), ("SOUTH", 1), ("north", 2), ("south", 1), (None, 3)]
