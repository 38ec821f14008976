"""Importing earlier history into invented records. The first crawl is on 1 March 2024."""

from decimal import Decimal

import pytest

from gleanery.errors import InputError
from gleanery.importing.history import import_history, imported_files, undo_import
from gleanery.observations.log import log_folder
from gleanery.project.folder import load_project
from gleanery.runs.backup import back_up, restore_project
from gleanery.warehouse.reading import connect
from tests.warehouse.conftest import Feed

HEADER = "项目名称,楼栋名称,房号,销售状态,observed_at\n"
SHEET = HEADER + (
    "甲苑,1栋,101,可售,2024-01-05\n甲苑,1栋,102,可售,2024-01-05\n"
    "甲苑,1栋,101,已售,2024-02-05\n甲苑,1栋,102,可售,2024-02-05\n"
    "旧府,1栋,101,已售,2024-02-05\n甲苑,1栋,102,已售,2024-03-09\n"
)
HISTORY = """
    select unit_no, sale_status, gross_area, strftime(valid_from + interval 8 hour, '%m-%d'), valid_to is null
    from real_estate.unit_history order by all"""
EVERYTHING = "from real_estate.unit_history order by all"


def crawl(feed, number, *buildings):
    project, seen = feed.project("甲苑", district="河西区"), []
    for building in (feed.building(project, name) for name in buildings or ["1号楼"]):
        seen += [
            building,
            *(feed.unit(building, no, sale_status="sold", gross_area=Decimal(90)) for no in ("0101", "0102")),
        ]
    return feed.crawl(number, project, *seen)


def bring(feed, text, name="old.csv"):
    (feed.root / name).write_text(text, encoding="gbk")
    return import_history(load_project(feed.root), feed.partition, "unit", feed.root / name)


def test_history_joins_by_key_and_can_be_repeated_and_undone(bureau, query, tmp_path_factory):
    crawl(bureau, 1)
    before, units = query(EVERYTHING), query("from real_estate.unit order by all")
    report = bring(bureau, SHEET)
    assert (report.rows, report.unjoined_lines, report.late_lines) == (5, [("", 6)], [("", 7)])
    assert query(HISTORY) == [
        ("0101", "for_sale", 90, "01-05", False),
        ("0101", "sold", 90, "02-05", True),
        ("0102", "for_sale", 90, "01-05", False),
        ("0102", "sold", 90, "03-01", True),
        ("101", "sold", None, "02-05", False),
    ]
    assert query("from real_estate.unit order by all") == units
    assert query("select event, day::varchar, source_url, gross_area from real_estate.event order by day") == [
        ("sold", "2024-02-05", "old.csv", 90),
        ("sold", "2024-03-01", "http://bureau.example/list", 90),
    ]
    once = query(EVERYTHING)
    assert bring(bureau, SHEET).is_repeated
    assert crawl(bureau, 2).figures["new"] == 0
    for manifest in log_folder(bureau.partition).glob("manifest*.json"):
        manifest.unlink()
    back_up(load_project(bureau.root), backup := tmp_path_factory.mktemp("backup") / "project.zip")
    restore_project(backup, backup.parent / "restored")
    restored = load_project(backup.parent / "restored").partition("north/bureau")
    assert [(file.name, file.records) for file in imported_files(restored)] == [("old.csv", 3)]
    assert query(EVERYTHING) == once
    bring(bureau, HEADER + "甲苑,1号楼,0102,已售,2024-02-20\n", "later.csv")
    undo_import(load_project(bureau.root), bureau.partition, "old.csv")
    assert query(HISTORY) == [("0101", "sold", 90, "03-01", True), ("0102", "sold", 90, "02-20", True)]
    undo_import(load_project(bureau.root), bureau.partition, "later.csv")
    assert query(EVERYTHING) == before


def test_every_bad_row_is_named_and_nothing_is_imported(bureau):
    crawl(bureau, 1, "1号楼", "2号楼")
    rows = {
        "甲苑,1栋,101,可售,2024-01-05": None,
        "甲苑,1栋,101,已售,2024-01-05": "line 2 says for_sale",
        "甲苑,1栋,102,发呆,2024-01-05": "发呆",
        "甲苑,1栋,102,可售,昨天": "observed_at",
        "甲苑,1栋,102,可售,2099-01-01": "future",
        "甲苑,1栋,,可售,2024-01-05": "Fill in unit_no",
        "甲苑,,102,可售,2024-01-05": "building_name",
    }
    with pytest.raises(InputError) as refusal:
        bring(bureau, HEADER + "\n".join(rows))
    lines = str(refusal.value).splitlines()[1:]
    for number, (line, cause) in enumerate(zip(lines, filter(None, rows.values()), strict=True), 3):
        assert f"line {number}: " in line
        assert cause in line
    assert imported_files(bureau.partition) == []


def test_the_command_imports_prices_in_the_shops_currency(make_project, cli):
    sheet = "name,price,observed_at,remark\n青禾 电热水壶,129,2024/1/5,\n"
    project = make_project({"sites/shop.yaml": "domain: products\nstart: http://shop.example/", "old.csv": sheet})
    shop = Feed(project.root, "all/shop")
    shop.crawl(1, shop.record("offer", "K1", sku="K1", name="青禾 电热水壶", price=Decimal(99), currency="CNY"))
    done = cli("import", project.root / "old.csv", "--site", "shop", "--entity", "offer", "--project", project.root)
    assert (done.exit_code, "not used: remark" in done.output) == (0, True)
    with connect(project) as connection:
        assert connection.execute("select previous_price, price from products.price_change").fetchall() == [(129, 99)]
