"""Finding and judging the cells of invented pictures. Only the tests that use the `ocr` fixture recognize text."""

import io
import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.pictures import chinese_font, picture_of, price_list_picture
from gleanery.errors import InputError
from gleanery.images.tables import read
from gleanery.images.tables.doubts import CellJudge
from gleanery.images.tables.layout import find_tables
from gleanery.images.tables.recognition import Recognized
from gleanery.images.tables.scan import scan_picture
from gleanery.tables.documents import read_document

pytestmark = pytest.mark.skipif(chinese_font() is None, reason="no Chinese font is installed")

LABELS = ["楼层", "房号", "总价"]
ROWS = [["1", "0101", "910000"], [None, "0102", "927500"], ["2", "0201", "883100"]]
FILLED = [["1", "0101", "910000"], ["1", "0102", "927500"], ["2", "0201", "883100"]]


@pytest.fixture
def ocr():
    pytest.importorskip("rapidocr", reason="the ocr extra is not installed")


def picture(rows=ROWS, **looks):
    return Image.open(io.BytesIO(picture_of("一房一价表", LABELS, rows, **looks)))


def saved(image, kind="PNG", **options):
    image.save(packed := io.BytesIO(), kind, **options)
    return packed.getvalue()


@pytest.mark.parametrize("seed", range(6))
def test_cells_and_spans_are_found_at_any_slight_skew(seed):
    chance, is_ruled = random.Random(seed), seed % 3 > 0
    rows = [[None if is_ruled and at and chance.random() < 0.5 else "12", "0101", "910000"] for at in range(7)]
    [table] = find_tables(scan_picture(picture(rows, skew=chance.uniform(-4, 4), is_ruled=is_ruled)))
    wanted = [(at, column) for at, row in enumerate([LABELS, *rows]) for column, text in enumerate(row) if text]
    assert [(cell.rows.start, cell.columns.start) for cell in table.cells] == wanted


def test_jpeg_noise_beside_a_label_is_no_rule():
    for _, building in invent_city("云岚市", projects=5).buildings():
        [table] = find_tables(scan_picture(Image.open(io.BytesIO(price_list_picture(building)))))
        assert table.cells[-1].columns.stop == 8


def test_a_photograph_prose_and_a_facade_are_no_tables_and_a_table_needs_the_extra(monkeypatch):
    monkeypatch.setattr(read, "has_ocr", lambda: False)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (90, 120, 3), np.uint8))
    photograph = noise.resize((480, 360), Image.Resampling.BICUBIC)
    prose, facade = Image.new("RGB", (480, 360), "white"), Image.new("RGB", (480, 360), "white")
    ImageDraw.Draw(prose).text((20, 20), "本项目已取得预售许可，现将有关事项公示如下。\n" * 8, "black", chinese_font())
    for x, y in np.ndindex(8, 6):
        ImageDraw.Draw(facade).rectangle((40 + 50 * x, 30 + 50 * y, 90 + 50 * x, 80 + 50 * y), "skyblue", "black")
    assert [read_document("a.png", saved(image)) for image in (photograph, prose, facade)] == [[], [], []]
    with pytest.raises(InputError, match="`ocr` extra"):
        read_document("a.png", saved(picture()))


def test_a_damaged_or_oversized_picture_is_refused_with_the_cause():
    with pytest.raises(InputError, match="damaged"):
        read_document("a.png", saved(picture())[:900])
    with pytest.raises(InputError, match="more than 80,000,000 pixels"):
        read_document("a.png", saved(Image.new("1", (9000, 9000))))


def test_a_sealed_picture_on_its_side_is_read_and_its_boxes_are_in_the_original(ocr):
    image = picture().convert("RGB")
    ImageDraw.Draw(image).ellipse((290, 25, 470, 205), outline=(220, 40, 40), width=3)
    [table] = read.read_picture_tables(image.rotate(90, expand=True))
    assert [cell.text for cell in table.cells] == [text for row in (LABELS, *ROWS) for text in row if text]
    assert table.cells[-1].box == pytest.approx((190, 70, 230, 200), abs=3)


def test_a_blurred_table_is_refused_and_not_guessed(ocr):
    with pytest.raises(InputError, match="blurred"):
        read_document("a.png", saved(picture().filter(ImageFilter.GaussianBlur(2.4))))


def test_a_table_photographed_at_an_angle_is_refused_and_its_columns_are_not_run_together(ocr):
    image = picture(FILLED * 2)
    corners = (-70, 0, 0, image.height, image.width, image.height, image.width + 70, 0)
    slanted = image.transform(image.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor="white")
    with pytest.raises(InputError, match="slanted"):
        read_document("a.png", saved(slanted))


def test_scanned_pages_join_into_one_table(ocr):
    first, second = picture(skew=1), picture(FILLED[:2])
    body = saved(first, "PDF", save_all=True, append_images=[second], resolution=150)
    [table] = read_document("scan.pdf", body)
    assert (table.labels, table.rows) == (LABELS, FILLED + FILLED[:2])
    assert table.places[-1][0].startswith("page=2&box=")


def judged(first, second):
    """A last row of area, unit price and total below clear ones, with what each of two looks gives for it."""
    rows = [[(f"8{at}.50", 1), ("10000", 1), (f"8{at}5000", 1)] for at in range(6)] + [first]
    looks = {(at, column): Recognized(*look) for at, row in enumerate(rows) for column, look in enumerate(row)}
    judge = CellJudge(looks, lambda place: Recognized(*second[place[1]]) if place[0] == 6 else looks[place])
    return ["" if (6, column) in judge.doubts else judge.texts[6, column] for column in range(3)]


AREA, PRICE = ("90.25", 1), ("10000", 1)


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        (("9O25OO", 0.95), ("9O25OO", 0.95), "902500"),  # letters in a column of numbers
        (("902500", 0.4), ("902800", 0.4), "902500"),  # unclear, but the product confirms it
        (("902800", 0.95), ("902500", 0.8), "902500"),  # the second look multiplies out
        (("902800", 0.95), ("902600", 0.9), ""),
        (("880000", 0.999), ("880000", 0.999), "880000"),  # a discount, plainly printed
        (("90.25.00", 0.95), ("90.25.00", 0.95), ""),
    ],
)
def test_a_columns_type_and_a_rows_product_settle_a_cell(first, second, total):
    assert judged([AREA, PRICE, first], [AREA, PRICE, second]) == ["90.25", "10000", total]
