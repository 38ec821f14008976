"""Writing an invented price list as the xlsx, docx and PDF files that an office would save."""

import io
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

_CREATED = datetime(2024, 1, 8, tzinfo=UTC)
_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN, _ROW_HEIGHT, _FONT_SIZE = 595, 842, 40, 18, 9
# One of the fonts that every reader of Chinese PDF files has, so none is embedded.
_FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>"
    "/W[1 95 500]/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6/FontBBox[0 -200 1000 900]"
    "/ItalicAngle 0/Ascent 880/Descent -120/CapHeight 880/StemV 90>>>>]>>"
)


class PriceList(NamedTuple):
    """A cell that is None is merged with the one above it."""

    name: str
    title: str
    labels: Sequence[str]
    rows: Sequence[Sequence[str | None]]

    def height_at(self, row: int, column: int) -> int:
        below = (at for at in range(row + 1, len(self.rows)) if self.rows[at][column] is not None)
        return next(below, len(self.rows)) - row


def xlsx_of(lists: Sequence[PriceList]) -> bytes:
    """A sheet of notes, and then a sheet for each list, in which 0101 is the number 101 with a format."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        book.add_worksheet("说明").write_column(0, 0, ["填表说明", "本表为示例，所有内容均为虚构。"])
        padded = book.add_format({"num_format": "0000"})
        for one in lists:
            sheet = book.add_worksheet(one.name)
            sheet.merge_range(0, 0, 0, len(one.labels) - 1, one.title)
            sheet.write_row(1, 0, one.labels)
            for row, cells in enumerate(one.rows):
                for column, text in ((column, text) for column, text in enumerate(cells) if text is not None):
                    if (height := one.height_at(row, column)) > 1:
                        sheet.merge_range(row + 2, column, row + 1 + height, column, "")
                    value = float(text) if text.replace(".", "", 1).isdecimal() else text
                    sheet.write(row + 2, column, value, padded if text.startswith("0") else None)
            sheet.write_row(len(one.rows) + 2, 0, ["合计", f"{len(one.rows)}套"])
            sheet.write_row(len(one.rows) + 4, 0, ["制表人：示例", "", "审核人：示例"])
    return file.getvalue()


def docx_of(lists: Sequence[PriceList]) -> bytes:
    import docx

    document, file = docx.Document(), io.BytesIO()
    for one in lists:
        document.add_paragraph(one.title)
        table = document.add_table(len(one.rows) + 1, len(one.labels))
        cells = [row.cells for row in table.rows]
        for row, texts in enumerate((one.labels, *one.rows)):
            for column, text in ((column, text) for column, text in enumerate(texts) if text is not None):
                cells[row][column].text = text
                if row and (height := one.height_at(row - 1, column)) > 1:
                    cells[row][column].merge(cells[row + height - 1][column])
        document.add_paragraph("注：本表为示例，所有内容均为虚构。")
    document.save(file)
    return file.getvalue()


def pdf_of(
    lists: Sequence[PriceList], rows_per_page: int = 38, repeats_header: bool = True, is_ruled: bool = True
) -> bytes:
    """Each list begins a page. A merged cell that runs over pages has its text on the first one only."""
    pages: list[str] = []
    for one in lists:
        width = (_PAGE_WIDTH - 2 * _MARGIN) // len(one.labels)
        for start in range(0, len(one.rows), rows_per_page):
            top = _PAGE_HEIGHT - 2 * _MARGIN
            drawn = [] if start else [_pdf_text(200, top + 12, one.title)]
            header = [one.labels] if repeats_header or not start else []
            part = one._replace(rows=[*header, *one.rows[start : start + rows_per_page]])
            for row, cells in enumerate(part.rows):
                for column, text in enumerate(cells):
                    if text is not None or row == len(header):
                        x, y, height = _MARGIN + column * width, top - row * _ROW_HEIGHT, part.height_at(row, column)
                        drawn += [f"{x} {y} {width} {-height * _ROW_HEIGHT} re S"] if is_ruled else []
                        drawn.append(_pdf_text(x + 3, y - 13, text or ""))
            pages.append("\n".join([*drawn, _pdf_text(280, _MARGIN, f"第 {len(pages) + 1} 页")]))
    return pdf_file(pages)


def _pdf_text(x: int, y: int, text: str) -> str:
    return f"BT /F {_FONT_SIZE} Tf {x} {y} Td <{text.encode('utf-16-be').hex()}> Tj ET"


def pdf_file(pages: Sequence[str]) -> bytes:
    """A PDF file with these drawing commands on its pages, in which the font is /F."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    shared = f"/MediaBox[0 0 {_PAGE_WIDTH} {_PAGE_HEIGHT}]/Resources<</Font<</F 3 0 R>>>>"
    tree = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}{shared}>>"
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", tree.encode(), _FONT.encode()]
    for commands in pages:
        packed = zlib.compress(commands.encode())
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(b"<</Length %d/Filter/FlateDecode>>\nstream\n%b\nendstream" % (len(packed), packed))
    file, index = bytearray(b"%PDF-1.4\n"), bytearray(b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1))
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(file))
    return bytes(file + index + trailer)
