import csv
import io
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from gleanery.errors import InputError
from gleanery.project.sheets import read_sheet

COLUMNS = {"unit_no": ["房号"], "gross_area": ["建筑面积", "面积"]}
CLEAN = "unit_no,gross_area,备注\n0101,89.5,朝南\n0102,70,\n"
RECORDS = [
    {"unit_no": "0101", "gross_area": "89.5", "备注": "朝南"},
    {"unit_no": "0102", "gross_area": "70", "备注": ""},
]


def read(folder, content, **options):
    path = folder / "unit.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(path, COLUMNS, **options)


def workbook(*sheets):
    with xlsxwriter.Workbook(saved := io.BytesIO(), {"default_date_format": "yyyy-mm-dd", "in_memory": True}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in rows.items():
                sheet.write_row(number - 1, 0, row)
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "gbk", "utf-16")),
        *(CLEAN.replace(",", mark) for mark in (";", "\t", ", ", "，")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",,\n,,,,\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "青禾苑, 一期\n导出: 2024\n\n" + CLEAN.replace(",", ";"),
        "房号\n" + CLEAN,
        CLEAN.replace("unit_no,gross_area", "房 号,建筑面积（㎡）"),
        CLEAN.replace("unit_no,gross_area", "Unit No,GROSS_AREA"),
        CLEAN.replace("0101", '="0101"').replace("0102", "'0102"),
        CLEAN.replace("0102", "unit_no,gross_area,备注\n0102") + "合计,159.5,\n",
        workbook(
            {1: ["说明"]}, {1: ["青禾苑"], 3: ["房号", "面积", "备注"], 4: ["0101", 89.5, "朝南"], 6: ["0102", 70]}
        ),
    ],
    ids=lambda content: "",
)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, content):
    assert [row.cells for row in read(tmp_path, content).rows] == RECORDS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["濮阳"]),
        ("utf-8", ["Café"]),
        ("utf-8", ["★爆款★"]),
        ("utf-8", ["5°C ±2 ½ lb"]),
        ("big5", ["藍牙耳機 黑色", "不鏽鋼保溫杯", "無線滑鼠"]),
        ("cp1252", ["Café Crème", "Müller Mixer", "Kettle – black"]),
    ],
)
def test_a_few_characters_are_enough_to_tell_the_encoding(tmp_path, encoding, names):
    content = "name,price\r\n" + "".join(f"{name},12\r\n" for name in names)
    assert [row.cells["name"] for row in read(tmp_path, content.encode(encoding)).rows] == names


def test_rows_keep_their_numbers_and_columns_their_headers(tmp_path):
    sheet = read(tmp_path, '标题\n\n房号,面积(万㎡)\n"1\n2",3\n\n4,5\n')
    assert [row.place.number for row in sheet.rows] == [4, 7]
    assert sheet.rows[0].labels["gross_area"] == "面积(万㎡)"


def test_the_rest_of_a_file_settles_ambiguous_numbers_and_dates(tmp_path):
    sheet = read(tmp_path, "房号;面积;总价;日期\n0101;89,5;980.000;02/11/2023\n0102;70,125;75;25/11/2023")
    assert [list(row.cells.values()) for row in sheet.rows] == [
        ["0101", "89,5", "980000", "2023-11-02"],
        ["0102", "70.125", "75", "2023-11-25"],
    ]


def test_workbook_cells_read_as_they_are_shown(tmp_path):
    sheet = read(tmp_path, workbook({1: ["a", "b", "c"], 2: [6901234567892, 0.1 + 0.2, date(2024, 3, 5)]}))
    assert sheet.rows[0].cells == {"a": "6901234567892", "b": "0.3", "c": "2024-03-05"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("名称,面积\n甲,1", "line 1: has no column `unit_no`. Call one: unit_no, 房号"),
        ("房号,面积,房号\n1,2,3", "line 1: columns 1 and 3 are both"),
        (CLEAN + "0103,1,200,朝北", "line 4: has 4 cells"),
        (CLEAN + '"0103,1\n0104,2\n', "line 4: a quote"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06", "is not text"),
        ("<html><table></table></html>", "neither CSV"),
        (workbook({1: ["房号"], 1_000_000: [None] * 999 + ["x"]}), "stray cells"),
    ],
    ids=lambda content: "",
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(InputError) as raised:
        read(tmp_path, content, required=["unit_no"])
    assert message in str(raised.value)


CELLS = st.text('a中,;\t"\n0', min_size=1, max_size=5).filter(lambda text: text == text.strip())


@given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "gbk"]))
def test_written_rows_come_back(tmp_path_factory, rows, delimiter, encoding):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("房号", "面积"), *rows])
    sheet = read(tmp_path_factory.getbasetemp(), text.getvalue().encode(encoding))
    assert [tuple(row.cells.values()) for row in sheet.rows] == rows
