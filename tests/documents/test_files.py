"""Invented price lists, as offices save them."""

import io
import random
import zipfile

import pytest
import xlsxwriter
import xlwt
from PIL import Image

import gleanery
from gleanery.demo.bureaus.office_files import PriceList, docx_of, pdf_file, pdf_of, xlsx_of
from gleanery.documents.formats import format_of
from gleanery.documents.grid import Place
from gleanery.documents.pdf import pdf_grids
from gleanery.documents.workbooks import workbook_grids
from gleanery.errors import InputError
from gleanery.omissions import collecting_omissions
from gleanery.project.domain_files import load_domain
from gleanery.tables.documents import read_document
from gleanery.tables.vocabulary import vocabulary_of

LABELS = ["楼层", "房号", "建筑面积", "总价"]
ROWS = [
    [str(floor), f"0{floor}0{door}", f"8{door}.5", f"9{floor}{door}000"] for floor in (1, 2, 3) for door in (1, 2, 3)
]
MERGED = [[row[0] if row[1].endswith("1") else None, *row[1:]] for row in ROWS]


def prices(name="1号楼", rows=MERGED):
    return PriceList(name, f"松园{name}一房一价表", LABELS, rows)


def workbook(sheets, merged=()):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merged:
                sheet.merge_range(cells, "")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def lists_in(body):
    tables = read_document("prices", body, vocabulary_of(load_domain("real_estate")))
    return [table for table in tables if table.kind != "detail"]


@pytest.mark.parametrize(
    ("write", "place"),
    [
        (xlsx_of, "sheet 2号楼, cell D11"),
        (docx_of, "table 2, row 10, column 4"),
        (lambda lists: pdf_of(lists, 4), "page 6"),
        (lambda lists: pdf_of(lists, 4, repeats_header=False), "page 6"),
    ],
)
def test_each_format_gives_the_same_tables_with_the_places_of_their_cells(write, place):
    tables = lists_in(write([prices(), prices("2号楼")]))
    assert [(one.name, one.labels, one.rows) for one in tables] == [
        (f"松园{name}一房一价表", LABELS, ROWS) for name in ("1号楼", "2号楼")
    ]
    assert str(Place.from_stored(tables[1].places[-1][-1])) == place


def test_a_pdf_table_is_the_same_wherever_its_pages_break():
    chance = random.Random(21)
    for _ in range(6):
        size, repeats, is_ruled = chance.randint(2, 8), chance.random() < 0.5, chance.random() < 0.5
        [table] = lists_in(pdf_of([prices(rows=MERGED if is_ruled else ROWS)], size, repeats, is_ruled))
        assert (table.labels, table.rows) == (LABELS, ROWS), (size, repeats, is_ruled)


def drawn_text(x, y, words):
    return f"BT /F 9 Tf {x} {y} Td <{words.encode('utf-16-be').hex()}> Tj ET"


def test_running_lines_and_a_row_cut_by_the_page_break_leave_one_table():
    def page(number, rows):
        drawn = [drawn_text(40, 800, "2024/3/5 松园1号楼"), drawn_text(40, 30, f"砚山置业 {number}/2")]
        for row, cells in enumerate(rows):
            drawn += [drawn_text(43 + 80 * column, 687 - 18 * row, cell) for column, cell in enumerate(cells)]
        ys = [700 - 18 * row for row in range(len(rows) + 1)]
        drawn += [f"{x} {ys[0]} m {x} {ys[-1]} l S" for x in range(40, 361, 80)]
        return "\n".join(drawn + [f"40 {y} m 360 {y} l S" for y in (ys[:-1] if number == 1 else ys[1:])])

    first = [["房号", "户型", "建筑面积", "总价"], ["0101", "两室", "81.5", "91"], ["0102", "三室", "99.5", "92"]]
    [table] = lists_in(pdf_file([page(1, first), page(2, [["", "两厅", "", ""], ["0103", "两室", "81.5", "93"]])]))
    assert [row[:2] for row in table.rows] == [["0101", "两室"], ["0102", "三室两厅"], ["0103", "两室"]]


def test_a_watermark_stays_out_of_the_cells():
    def text(matrix, words):
        return f"BT /F 9 Tf {matrix} Tm <{words.encode('utf-16-be').hex()}> Tj ET"

    drawn = [text(".7 .7 -.7 .7 60 650", "仅供公示2024")]
    for row, cells in enumerate([LABELS, *ROWS]):
        for column, cell in enumerate(cells):
            x, y = 40 + 80 * column, 700 - 18 * row
            drawn += [f"{x} {y} 80 18 re S", text(f"1 0 0 1 {x + 3} {y + 5}", cell)]
    assert lists_in(pdf_file(["\n".join(drawn)]))[0].rows == ROWS


@pytest.mark.parametrize(("encoding", "delimiter"), [("gbk", ","), ("utf-8-sig", ";"), ("utf-16", "\t")])
def test_csv_is_read_as_excel_saves_it(encoding, delimiter):
    lines = [["松园1号楼一房一价表", "", "", ""], LABELS, *ROWS, ["合计", "9", "", ""]]
    [table] = lists_in("\r\n".join(map(delimiter.join, lines)).encode(encoding))
    assert (table.labels, table.rows, table.places[0][1]) == (LABELS, ROWS, "row=3&column=2")


@pytest.mark.parametrize("body", [b"<p>a,b\nc,d", b'{"a":1,\n"b":2,\n"c":3}', b"f(1,2);\nf(3,4);", b"Busy, try later"])
def test_other_text_is_not_taken_for_csv(body):
    assert format_of(body) is None


def test_titles_sections_totals_and_signatures_are_no_rows():
    rows = [
        ["松园1号楼一房一价表"],
        ["单位：万元"],
        ["房号", "面积", "", "总价"],
        ["", "建筑面积", "套内面积", ""],
        ["1单元"],
        ["0101", 81.5, 70, 91],
        ["0102"],
        ["1单元小计", 81.5, 70, 91],
        [],
        ["2单元"],
        ["0101", 82.5, 71, 92],
        ["合 计", 164, 141, 183],
        ["制表人：某某", "", "日期：2024-03-05"],
    ]
    [table] = read_document("prices", workbook({"Sheet1": rows}, ["A3:A4", "B3:C3", "D3:D4"]))
    assert table.labels == ["房号", "面积 / 建筑面积", "面积 / 套内面积", "总价"]
    assert table.rows == [["0101", "81.5", "70", "91"], ["0102", "", "", ""], ["0101", "82.5", "71", "92"]]
    assert (table.sections, table.notes) == (["1单元", "1单元", "2单元"], ["单位：万元"])


def test_a_header_of_two_rows_needs_no_merged_cells():
    rows = [
        ["房号", "面积", "", "总价"],
        ["", "建筑面积", "套内面积", ""],
        ["0101", 81.5, 70, 91],
        ["0102", 82, 71, 92],
    ]
    [table] = lists_in(workbook({"Sheet1": rows}))
    assert (table.labels, len(table.rows)) == (["房号", "面积 / 建筑面积", "面积 / 套内面积", "总价"], 2)


def test_labels_and_values_above_the_header_are_a_detail():
    rows = [["项目名称", "松园", "开发企业", "砚山置业"], ["楼栋名称", "1号楼", "总套数", 9], LABELS, *ROWS]
    detail, units = read_document("prices", workbook({"Sheet1": rows}), vocabulary_of(load_domain("real_estate")))
    assert (detail.rows, units.labels, units.rows) == ([["松园", "砚山置业", "1号楼", "9"]], LABELS, ROWS)


def test_a_title_outranks_the_name_of_a_copied_sheet():
    sheets = {"1号楼": [["松园一房一价表"], LABELS, *ROWS], "1号楼 (2)": [["松园2号楼一房一价表"], LABELS, *ROWS]}
    assert [one.name for one in lists_in(workbook(sheets))] == ["松园一房一价表 1号楼", "松园2号楼一房一价表"]


def packed(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def xls_of(far=(1, 3)):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet, padded = book.add_sheet("一号楼"), xlwt.easyxf(num_format_str="0000")
    for column, style in enumerate((padded, padded, xlwt.XFStyle())):
        sheet.write(1, column, 101, style)
    sheet.write(*far, "住宅")
    book.save(file)
    return file.getvalue()


def ods_of(far=(1, 3)):
    def number(text, count):
        kind = f'office:value-type="float" office:value="101" table:number-columns-repeated="{count}"'
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    def blank_rows(count):
        return f'<table:table-row table:number-rows-repeated="{count}"><table:table-cell/></table:table-row>'

    text = '<table:table-cell office:value-type="string"><text:p>住宅</text:p></table:table-cell>'
    if far != (1, 3):
        gap = f'<table:table-cell table:number-columns-repeated="{far[1]}"/>'
        text = f"</table:table-row>{blank_rows(far[0] - 2)}<table:table-row>{gap}{text}"
    rows = f"{blank_rows(1)}<table:table-row>{number('0101', 2)}{number('101', 1)}{text}</table:table-row>"
    spaces = (f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in ("office", "table", "text"))
    table = f'<table:table table:name="一号楼">{rows}{blank_rows(1_000_000)}</table:table>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content {' '.join(spaces)}>{table}</office:document-content>"
        )
    return file.getvalue()


@pytest.mark.parametrize("write", [xls_of, ods_of])
def test_older_and_open_workbooks_keep_shown_zeros_and_refuse_a_stray_cell(write):
    [grid] = workbook_grids("units", write())
    assert [cell.text for cell in grid.cells] == ["0101", "0101", "101", "住宅"]
    with pytest.raises(InputError, match="column IV and row 60001"):
        list(workbook_grids("units", write(far=(60_000, 255))))


def locked_pdf():
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%b>/U<%b>>>/ID[<00><00>]/Root" % (b"11" * 32, b"22" * 32)
    return pdf_of([prices()]).replace(b"/Root", lock)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda: xlsx_of([prices()])[:-300], "damaged"),
        (lambda: docx_of([prices()])[:-300], "damaged Word"),
        (lambda: pdf_of([prices()])[:-300], "cut off"),
        (lambda: b"%PDF-1.4 nothing %%EOF", "damaged PDF"),
        (locked_pdf, "password"),
        (lambda: packed("prices.txt", "1"), "archive"),
        (lambda: b"{\\rtf1 0101}", "does not read"),
        (lambda: workbook({"far": [*[[]] * 9_999, [*[None] * 9_999, 1]]}), "stray cells"),
        (lambda: pdf_file([""] * 2_001), "limit is 2,000"),
    ],
)
def test_a_file_that_is_not_read_says_why(write, cause):
    with pytest.raises(InputError, match=f"^prices: .*{cause}"):
        read_document("prices", write())


def test_a_file_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr("gleanery.documents.limits.MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacks to more than 10,000 bytes"):
        read_document("prices", packed("word/document.xml", " " * 10_001))


def test_a_scanned_page_is_reported_when_nothing_can_read_it():
    Image.new("L", (200, 300), 255).save(file := io.BytesIO(), "PDF")
    with collecting_omissions() as omissions:
        pdf_grids("scan.pdf", file.getvalue())
    assert omissions == ["its scanned pages (1) were not read, which needs the `ocr` extra"]


def test_python_and_the_command_take_files(tmp_path, cli):
    (tmp_path / "good.bin").write_bytes(pdf_of([prices()]))
    (tmp_path / "bad.xlsx").write_bytes(xlsx_of([prices()])[:-300])
    assert gleanery.read_tables(tmp_path / "good.bin")[0].to_numpy().tolist() == ROWS
    result = cli("extract", "tables", "--domain", "real_estate", "--json", tmp_path / "bad.xlsx", tmp_path / "good.bin")
    assert (result.exit_code, "bad.xlsx: is a damaged" in result.stderr) == (1, True)
    assert '"entity":"unit"' in result.stdout.replace(" ", "")
