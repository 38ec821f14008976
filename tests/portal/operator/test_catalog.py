import io

import pytest
import xlsxwriter

from gleanery.matching.catalog import catalog_paths, load_catalog
from gleanery.matching.vocabulary import load_vocabulary
from tests.portal.operator.conftest import alert, field

CATALOG = "/operator/catalog"
OLD = "id,title\nA1,Kettle\nA2,Toaster\n"


def workbook(*rows):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def test_a_workbook_replaces_a_csv_file_which_can_come_back(desk):
    desk.write("catalog.csv", OLD)
    content = workbook(["编号", "商品名称"], ["A1", "水壶"], ["007", "风扇"], ["008", "台灯"])
    assert "2 added, 1 removed" in desk.post(CATALOG, files={"file": ("../商品.XLSX", content)}).text
    assert [path.name for path in catalog_paths(desk.root)] == ["catalog.xlsx"]
    assert desk.get(f"{CATALOG}/download").content == content
    desk.post(f"{CATALOG}/restore")
    assert [item.id for item in load_catalog(desk.root).items] == ["A1", "A2"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("mine.csv", b"id,title\nA1,Kettle\nA1,Fan\n", "mine.csv, line 3"),
        ("mine.csv", b"id,title\n", "no products"),
        ("mine.csv", b"", "mine.csv"),
        ("mine.xlsx", b"PK\x03\x04 cut off", "mine.xlsx"),
        ("mine.pdf", b"%PDF", ".xlsx"),
    ],
)
def test_a_mistaken_upload_replaces_nothing(desk, name, content, said):
    desk.write("catalog.csv", OLD)
    refused = desk.post(CATALOG, files={"file": (name, content)})
    assert refused.status_code == 400 and said in alert(refused)
    assert [path.read_text() for path in catalog_paths(desk.root)] == [OLD]


def test_a_category_is_added_once_and_then_edited(desk):
    typed = {"name": "自行车", "names": "单车，bike, 007", "brands": "Velora, 维洛拉\r\nNo", "accessories": "挡泥板"}
    desk.post(f"{CATALOG}/categories", typed)
    words = load_vocabulary(desk.root / "categories")
    assert (words.kinds["自行车"], words.brands["Velora"]) == (("单车", "bike", "007"), ("维洛拉",))
    assert "No" in words.brands and "挡泥板" in words.accessories
    assert "already" in alert(desk.post(f"{CATALOG}/categories", typed))
    assert desk.post(f"{CATALOG}/categories", {"name": "../out"}).status_code == 400

    address = f"{CATALOG}/categories/自行车"
    version = field(desk.get(address), "version")
    assert "`brands`" in alert(desk.post(address, {"text": "brand: {}", "version": version}))
    desk.post(address, {"text": "names: [脚踏车]  # 台湾", "version": version})
    assert desk.read("categories/自行车.yaml") == "names: [脚踏车]  # 台湾\n"


def test_the_page_names_what_was_left_out(desk):
    desk.write("catalog.csv", "编号,商品名称\nA1,水壶\n制表：<b>小周,\n")
    assert "a footer, line 3 (制表：&lt;b&gt;小周)" in desk.get(CATALOG).text
