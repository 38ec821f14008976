"""The catalogue as people save it, and `gleanery match`."""

import json

import pytest
import xlsxwriter

from gleanery.errors import InputError
from gleanery.matching.catalog import load_catalog
from gleanery.matching.items import MatchItem


def catalog(tmp_path, text, encoding="utf-8"):
    (tmp_path / "catalog.csv").write_text(text, encoding=encoding)
    return load_catalog(tmp_path).items


def test_chinese_headers_units_and_other_columns_are_understood(tmp_path):
    text = "产品目录\n\n序号;编号;商品名称;品牌;型号;参考价（万元）;容量\n"
    text += "1;007;云鹊 K20;云鹊;K20;1.2;256GB\n2;008;云鹊 K30;-;;面议;\n"
    assert catalog(tmp_path, text, "gbk") == [
        MatchItem("007", "云鹊 K20", "云鹊", "K20", price=12000, currency="CNY", specifications={"容量": "256GB"}),
        MatchItem("008", "云鹊 K30"),
    ]


def test_a_workbook_with_only_brand_and_model_is_a_catalogue(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "catalog.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["品牌", "型号", "容量"], ["云鹊", 12, "128GB"], ["云鹊", 12, "256GB"]]):
            sheet.write_row(number, 0, row)
    assert [(item.id, item.title) for item in load_catalog(tmp_path).items] == [
        ("云鹊 12 128GB", "云鹊 12"),
        ("云鹊 12 256GB", "云鹊 12"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,title\n1,a\n2,b\n1,c\n", r"line 4: row 4 repeats the id `1` of row 2"),
        ("编号,价格\n1,3\n", r"line 1: has no column `title`.*Found: 编号, 价格"),
        ("id,title,price\n1,a,3\n2,,4\n", r"line 3: row 3 has no title"),
        ("编号,名称\n1,a\n,b\n", r"line 3: row 3 has no id. Fill in `编号`"),
        ("", "is empty"),
    ],
)
def test_a_mistake_is_named_with_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        catalog(tmp_path, text)


def test_a_price_that_may_be_thousands_or_decimals_is_not_guessed(tmp_path):
    assert [item.price for item in catalog(tmp_path, "id;title;price\n1;a;2.499\n2;b;799\n")] == [None, 799]


def test_two_catalogues_are_refused(tmp_path):
    (tmp_path / "catalog.xlsx").touch()
    with pytest.raises(InputError, match="Keep one"):
        catalog(tmp_path, "id,title\n1,a\n")


@pytest.fixture
def files(tmp_path):
    catalog(tmp_path, "id,title,brand\np1,诺基亚 C6-00,诺基亚\np2,诺基亚 C7,诺基亚\n")
    (tmp_path / "offers.csv").write_text("id,title\na,Nokia c600\nb,Nokia C7 case\n", encoding="utf-8")
    return tmp_path / "catalog.csv", tmp_path / "offers.csv"


def test_the_command_prints_a_line_for_each_offer(cli, files):
    lines = [json.loads(line) for line in cli("match", "--json", *files).stdout.splitlines()]
    assert [(line["id"], line["products"]) for line in lines] == [("a", ["p1"]), ("b", [])]
    assert "not p2: same brand" in cli("match", *files).stdout


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"id": "b", "products": ["p2"]}', "decided by a person"),
        ('{"id": "b", "products": ["p9"]}', "line 2: the catalogue has no product `p9`"),
        ('{"id": "b"}', "line 2: a line is"),
        ("b,p2", "line 2: is not JSON"),
        ('{"id": "z", "products": []}', "answers none of these offers"),
    ],
)
def test_a_training_file_is_used_or_its_mistake_is_named(cli, files, tmp_path, line, said):
    (tmp_path / "train.jsonl").write_text(f"\n{line}\n")
    assert said in cli("match", *files, "--train", tmp_path / "train.jsonl").output
