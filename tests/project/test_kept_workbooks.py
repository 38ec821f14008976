"""Invented catalogues, gold and history, laid out as people keep them."""

from datetime import UTC, datetime

import pytest
import xlsxwriter

from gleanery.errors import InputError
from gleanery.importing.sheet import read_history
from gleanery.matching.catalog import read_catalog
from gleanery.project.domain_files import load_domain
from gleanery.quality.gold import load_gold
from gleanery.stories.article_files import read_entries

HEADER = ["货号", "品名", "品牌", "单价"]
LAMP, FAN, POT = ["A1", "台灯", "松间", 80], ["A2", "风扇", "松间", 120], ["A3", "砂锅", "陶然", 60]
PRODUCTS = [tuple(row) for row in (LAMP, FAN, POT)]


def save(path, sheets, merges=(), hidden=()):
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merges:
                sheet.merge_range(cells, "")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return path


def save_csv(path, rows):
    path.write_text("".join(",".join(map(str, [*row, "", "", "", ""][:4])) + "\n" for row in rows), encoding="utf-8")
    return path


def products(catalog):
    return [(item.id, item.title, item.brand, item.price) for item in catalog.items]


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ([HEADER, ["电器"], LAMP, FAN, ["", "二、厨具"], POT], "line 2 (电器), line 5 (二、厨具)"),
        ([HEADER, LAMP, FAN, ["电器", "小计", "", 200], POT, ["合计", "共3件", "-", 260]], "line 4 (电器), line 6"),
        ([HEADER, LAMP, FAN, POT, [], ["制表：", "小周", "审核：", ""]], "a footer, line 6"),
        ([HEADER, LAMP, FAN, POT, ["", "说明：含运费"], ["", "偏远地区除外"]], "line 5 (说明：含运费), line 6"),
        ([["价目表"], ["货号", "基本信息", "", "单价"], ["", "品名", "品牌", ""], LAMP, FAN, POT], ""),
        ([["基本信息", "", "", "销售"], HEADER, LAMP, FAN, HEADER, POT], ""),
        ([HEADER, ["", "", "", "（元）"], LAMP, FAN, POT], ""),
        ([HEADER, ["-", "", "-", "元"], LAMP, FAN, POT], ""),
    ],
)
def test_only_the_products_are_read_and_the_rest_is_named(tmp_path, rows, named):
    for path in (save(tmp_path / "c.xlsx", {"表": rows}), save_csv(tmp_path / "c.csv", rows)):
        catalog = read_catalog(path)
        assert products(catalog) == PRODUCTS
        assert named in " ".join(catalog.notes) if named else not catalog.notes


def test_merged_cells_count_for_each_of_their_rows(tmp_path):
    rows = [["货号", "商品", "", "单价"], ["", "品名", "品牌"], ["", "电器"], LAMP, ["A2", "风扇", "", 120], POT]
    path = save(tmp_path / "c.xlsx", {"表": rows}, ["A1:A2", "B1:C1", "D1:D2", "B3:D3", "C4:C5"])
    assert products(read_catalog(path)) == PRODUCTS


def test_products_that_resemble_totals_or_headings_stay(tmp_path):
    rows = [["name", "brand", "price", "note"], ["Quartz oil", "Total", 30], ["Mop"], ["Star: Part 2", "Nova", 9]]
    catalog = read_catalog(save_csv(tmp_path / "c.csv", rows))
    assert ([item.title for item in catalog.items], catalog.notes) == (["Quartz oil", "Mop", "Star: Part 2"], [])


def test_every_sheet_with_the_columns_is_read_in_its_own_order_and_units(tmp_path):
    sheets = {
        "须知": [["说明"], ["每周更新"]],
        "电器": [HEADER, LAMP, FAN],
        "厨具": [["单价(万元)", "品牌", "品名", "货号"], [0.006, "陶然", "砂锅", "A3"]],
        "供货": [["编号", "名称", "电话"], ["S1", "南街商行", "123"]],
        "旧": [HEADER, LAMP],
    }
    catalog = read_catalog(save(tmp_path / "c.xlsx", sheets, hidden=["旧"]))
    assert products(catalog) == PRODUCTS
    assert [name for name in sheets if f"sheet {name}" in " ".join(catalog.notes)] == ["须知", "供货", "旧"]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"甲": [HEADER, LAMP], "乙": [HEADER, LAMP]}, "in sheet 乙, row 2 repeats the id `A1` of line 2 of sheet 甲"),
        ({"甲": [HEADER, LAMP, [], HEADER[::-1], FAN[::-1]]}, "line 4: another table begins"),
        ({"甲": [HEADER, ["6.9E+12", *LAMP[1:]]]}, "Excel has cut the id"),
        ({"甲": [HEADER, *[[]] * 99_999, [None] * 40 + ["x"]]}, "stray cells"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(tmp_path, sheets, message):
    with pytest.raises(InputError, match=message):
        read_catalog(save(tmp_path / "c.xlsx", sheets))


def test_barcodes_that_excel_cut_are_named_and_not_compared(tmp_path):
    rows = [["货号", "品名", "条码"], ["A1", "台灯", "6.91234E+12"], ["A2", "风扇", "6912345678901"]]
    catalog = read_catalog(save_csv(tmp_path / "c.csv", rows))
    assert [item.specifications for item in catalog.items] == [{}, {"条码": "6912345678901"}]
    assert "6.91234E+12 (line 2)" in catalog.not_compared[0]


@pytest.mark.parametrize("barcode", ["6 912345 678901", "6912345678901.0", '"6,912,345,678,901"'])
def test_a_formatted_barcode_is_its_digits(tmp_path, barcode):
    [item] = read_catalog(save_csv(tmp_path / "c.csv", [["品名", "条码"], ["台灯", barcode]])).items
    assert item.specifications == {"条码": "6912345678901"}


def test_gold_takes_both_header_rows_and_every_sheet(tmp_path):
    header = [["项目名称", "房屋", "", "预售许可证号"], ["", "房号", "建筑面积"]]
    sheets = {name: [*header, [name, "101", 90, "2.02401E+11"]] for name in ("东苑", "西苑")}
    save(tmp_path / "unit.xlsx", sheets | {"草稿": [["房号", "建筑面积"], ["102", 70]]})
    gold = load_gold(tmp_path, load_domain("real_estate", tmp_path, ()), "http://a.example/", UTC)["unit"]
    assert [cells[:2] for _, cells in gold.rows] == [("东苑", "101"), ("西苑", "101")]
    assert len(gold.columns) == 3
    assert "sheet 草稿" in gold.notes[0]
    assert "2.02401E+11" in gold.notes[1]


def test_an_import_names_the_sheet_of_a_bad_row(tmp_path):
    header = ["采集日期", "房号", "建筑面积"]
    sheets = {"三月": [header, ["2024-03-05", "101", 90], ["合计", "", 90]], "四月": [header, ["某日", "101", 90]]}
    domain = load_domain("real_estate", tmp_path, ())
    history = read_history(save(tmp_path / "h.xlsx", sheets), domain, "unit", datetime(2025, 1, 1, tzinfo=UTC))
    assert [str(row.place) for row in history.rows] == ["line 2 of sheet 三月"]
    assert list(map(str, history.bad_rows)) == ["line 2 of sheet 四月"]
    assert "a total, line 3 of sheet 三月" in history.left_out[0]


def test_a_file_of_articles_names_the_sheet_that_it_leaves_out(tmp_path):
    sheets = {"稿件": [["标题", "正文"], ["新桥通车", "今日通车。"]], "须知": [["每周更新"]]}
    article, left_out = read_entries(save(tmp_path / "a.xlsx", sheets))
    assert article.title == "新桥通车"
    assert "sheet 须知" in str(left_out)
