import random
import shutil
import subprocess
import sys
from dataclasses import replace

import duckdb
import pytest

from gleanery.domain.sighting import Rejected
from gleanery.observations.log import log_folder
from gleanery.observations.parquet import write_rows
from gleanery.project.decisions import undo_decision
from gleanery.project.folder import load_project
from gleanery.quality.accuracy_store import Accuracy, save_accuracy
from gleanery.steps import warehouse as steps
from gleanery.steps.warehouse import compact, publish
from gleanery.warehouse.merging import merge_records, split_records
from gleanery.warehouse.models import list_models
from gleanery.warehouse.reading import connect, table_names

SEED = 1
NAMES = "select project_name from real_estate.project order by 1"


def everything(project):
    with connect(project) as connection:
        return {name: connection.execute(f"from {name} order by all").fetchall() for name in table_names(connection)}


@pytest.mark.long
def test_a_rebuild_equals_the_warehouse_that_was_updated_step_by_step(feed, monkeypatch):
    chance = random.Random(5)
    feeds = [feed(key) for key in ("north/bureau", "north/portal", "south/bureau")]
    project = load_project(feeds[0].root)
    for day in range(1, 10):
        site, sightings = feeds[day % 3], []
        for name in chance.sample(["青竹园", "白鹭湾", "听松苑"], 2):
            estate = site.project(name, district=chance.choice(["河西", "河西区"]), total_units=chance.randint(1, 2))
            building = site.building(estate, chance.choice(["1号楼", "1栋"]))
            units = [site.unit(building, n, sale_status=chance.choice(["sold", "for_sale"])) for n in "123"]
            sightings += [estate, building, *units]
        own = site.building(site.project(site.key), "1号楼")
        sightings += [site.project(site.key), own, site.unit(own, "1", floor=day)]
        site.crawl(day, *sightings, status=chance.choice(["complete", "complete", "incomplete"]))
        if day in (3, 7, 9):
            outcome = publish(project)
    shutil.rmtree(feeds[2].partition.folder)
    feeds[1].crawl(10, feeds[1].project("望江台"), status="incomplete")
    outcome = publish(project)
    assert (outcome.figures["action"], outcome.figures["scopes_rewritten"]) == ("updated", 2)
    assert all(check.is_passed for check in outcome.checks)
    updated = everything(project)
    assert updated["quality.conflict"]
    assert updated["real_estate.sales_per_day"]

    monkeypatch.setattr(steps, "MIN_FILES_TO_MERGE", 2)
    project.warehouse_path.unlink()
    assert compact(project).version == outcome.version
    assert everything(project) == updated


def some_records(site, chance, day):
    """Two estates that the other site shows too, and one that it does not. Little differs from one call to the next."""
    for name in ("青竹园", "白鹭湾", site.key):
        yield (estate := site.project(name))
        for number in "12":
            yield (building := site.building(estate, f"{number}号楼"))
            for unit_no in ("101", "102") if chance.random() < 0.9 else ("101",):
                status = "sold" if chance.random() < 0.1 else "for_sale"
                yield site.unit(building, unit_no, sale_status=status, floor=site.partition.site.priority)
    if site.key == "north/bureau":
        unit = site.unit(building, "901", sale_status="sold" if day > 2 else "for_sale")
        yield replace(unit, parent_id=None) if day < 3 else unit


@pytest.mark.long
def test_updating_only_changed_buildings_equals_a_rebuild_through_merges_and_a_lost_site(
    feed, bureau, portal, tmp_path_factory
):
    chance, root = random.Random(SEED), bureau.root
    south, copy = feed("south/bureau"), tmp_path_factory.mktemp("rebuilt")

    def crawl(day, *sites, **how):
        for site in sites:
            site.crawl(day, *some_records(site, chance, day), **how)

    def assert_equals_a_rebuild():
        assert publish(load_project(root)).figures["action"] == "updated"
        shutil.rmtree(copy)
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns("warehouse.*"))
        publish(load_project(copy))
        assert everything(load_project(root)) == everything(load_project(copy))

    def unit_id(site, estate, building):
        return site.unit(site.building(site.project(estate), building), "101").id

    crawl(1, bureau, south)
    publish(load_project(root))
    crawl(2, portal, bureau)
    publish(load_project(root))
    across_parents = merge_records(
        load_project(root), unit_id(bureau, bureau.key, "1号楼"), unit_id(portal, portal.key, "2号楼")
    )
    split_records(load_project(root), portal.project("白鹭湾").id)
    publish(load_project(root))
    crawl(3, bureau, portal)
    crawl(4, bureau, status="incomplete")
    assert_equals_a_rebuild()

    undo_decision(root, across_parents.id)
    shutil.rmtree(portal.partition.folder)
    crawl(5, south)
    assert_equals_a_rebuild()


def test_an_open_reader_keeps_its_data_while_a_new_one_sees_the_update(bureau, query):
    bureau.crawl(1, bureau.project("甲"))
    project = load_project(bureau.root)
    first = publish(project)
    stamp = project.warehouse_path.stat().st_mtime_ns
    assert publish(project).version == first.version
    assert project.warehouse_path.stat().st_mtime_ns == stamp
    with connect(project) as reader:
        bureau.crawl(2, bureau.project("乙"))
        assert query(NAMES) == [("乙",)]
        assert reader.execute(NAMES).fetchall() == [("甲",)]


def test_a_removed_site_keeps_its_data_through_a_damaged_warehouse(bureau, query):
    bureau.crawl(1, bureau.project("甲"))
    path = load_project(bureau.root).warehouse_path
    path.write_bytes(b"not a database")
    path.with_suffix(".json").write_text("{")
    for site in (bureau.root / "sites").iterdir():
        site.unlink()
    assert query(NAMES) == [("甲",)]
    assert query("select site, is_removed from quality.partition") == [("bureau", True)]


def test_a_changed_domain_keeps_the_rows_that_it_had(feed, make_project, query):
    def define(attributes):
        text = f"entities: {{order: {{key: group, attributes: {{group: {{}}, {attributes}}}}}}}"
        make_project({"domains/works.yaml": text, "sites/works.yaml": "domain: works\nstart: http://works.example/"})

    define("value: {}")
    site = feed("all/works")
    site.crawl(1, site.record("order", "a", group="a", value="12"), site.record("order", "b", group="b", value="many"))
    assert query('select "group", value from works."order" order by 1') == [("a", "12"), ("b", "many")]
    define("value: {type: integer}, entity: {type: date}")
    assert query('select "group", value, entity from works."order" order by 1') == [("a", 12, None), ("b", None, None)]


def test_quality_holds_what_did_not_fit_and_a_broken_source_spares_the_rest(bureau, query):
    estate = bureau.project("甲")
    estate.rejected.append(Rejected("total_units", "套数", "很多", "not a number"))
    estate.unmapped.append(("车位配比", "1:1"))
    bureau.crawl(1, estate)
    save_accuracy(bureau.partition, [Accuracy("project", "gold", 1, 2.0, f1=0.5)])
    cells = bureau.partition.folder / "unknown_tables.parquet"
    columns = ["table_name", "table_no", "row_no", "label", "text", "parent_entity", "parent_id", "url", "snapshot"]
    write_rows(cells, dict.fromkeys(columns, "varchar"), [{"label": "学校", "text": "一小"}])
    assert query("select city, site, label, text from quality.unknown_table") == [("north", "bureau", "学校", "一小")]
    assert query("select id, text, reason, url from quality.rejected_value") == [
        (estate.id, "很多", "not a number", estate.url)
    ]
    assert query("select label, text, snapshot from quality.unmapped_value") == [("车位配比", "1:1", estate.snapshot)]
    assert query("select site, entity, f1 from quality.accuracy") == [("bureau", "project", 0.5)]
    assert query("select status, records, is_promoted from quality.crawl") == [("complete", 1, True)]

    cells.write_text("damaged")
    orphan = bureau.building(bureau.project("乙"), "1号楼")
    bureau.crawl(2, orphan)
    failed = {check.name: check for check in publish(load_project(bureau.root)).checks if not check.is_passed}
    assert f"{cells} is damaged" in failed["models_built"].description
    assert failed["entity_parents_exist"].rows[0]["id"] == orphan.id


def test_an_empty_project_gives_a_commented_file_that_older_duckdb_reads(bureau):
    project = load_project(bureau.root)
    publish(project)
    with duckdb.connect(project.warehouse_path, read_only=True) as connection:
        comments = dict(
            connection.execute("select column_name, comment from duckdb_columns() where table_name = 'unit'").fetchall()
        )
        [(tags,)] = connection.execute("select tags from duckdb_databases() where path is not null").fetchall()
    assert all(comments.values())
    assert "square metres" in comments["gross_area"]
    assert tags["storage_version"].startswith("v1.0")


def test_folders_with_glob_characters_and_quotes_work(bureau, tmp_path_factory):
    root = tmp_path_factory.mktemp("odd") / "it's [2024] 数据 city=x"
    bureau.root.rename(root)
    moved = type(bureau)(root, bureau.key)
    moved.crawl(1, moved.project("甲"))
    assert publish(load_project(root)).figures["real_estate.project"] == 1


@pytest.mark.parametrize("model", list_models(), ids=lambda model: model.name)
def test_each_model_says_what_a_row_is(model):
    assert model.description.startswith("One row")


def test_lineage_needs_no_heavy_import():
    code = "import sys, gleanery.warehouse.models as m; m.list_models(); print({'duckdb', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    refs = {model.name: model.refs for model in list_models()}
    assert "real_estate.unit" in refs["real_estate.stock_by_project"]
    assert refs["news.event"] == ("news.article_story", "news.article")  # read in a macro
    assert refs["real_estate.stock_by_city"] == ("real_estate.stock_change", "real_estate.stock_by_project")


def test_a_damaged_log_keeps_its_rows_and_stops_no_other_site(feed, bureau, portal, query):
    south = feed("south/bureau")
    bureau.crawl(1, bureau.project("甲"))
    portal.crawl(1, portal.project("乙"))
    query("select 1")
    [path] = log_folder(bureau.partition).glob("records-*.parquet")
    sound = path.read_bytes()
    path.write_bytes(sound[:50])

    def published():
        project = load_project(bureau.root)
        [failed] = [check for check in publish(project).checks if not check.is_passed]
        assert f"{path} is damaged" in failed.description
        with connect(project) as connection:
            return {name for (name,) in connection.execute("select project_name from real_estate.project").fetchall()}

    south.crawl(1, south.project("丙"))
    assert published() == set("甲乙丙")
    portal.crawl(2, portal.project("丁"))
    assert published() == set("丙丁")
    path.write_bytes(sound)
    assert {name for (name,) in query("select project_name from real_estate.project")} == set("甲丙丁")
