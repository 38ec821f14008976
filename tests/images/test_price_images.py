"""Invented prices in Pillow's own typeface, which the classifier was not trained on, and in drawn segments."""

import io
import json
import struct
import zlib
from decimal import Decimal
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from gleanery.images.ink import ink_of
from gleanery.images.line import find_line
from gleanery.images.network import GLYPHS, forward, strip_of
from gleanery.images.ocr import has_ocr, read_image_text
from gleanery.images.read import ImagePrice, read_price_image
from gleanery.images.seven_segment import FIGURES, read_segments
from gleanery.images.sprites import read_sprite_price
from gleanery.text.normal import Unreadable
from tools.train_glyphs import descent
from tools.train_glyphs.__main__ import labelled

CLEAR = (0, 0, 0, 0)


def drawn(text, size=20, colour="#d00", background="white"):
    font = ImageFont.load_default(size)
    image = Image.new("RGBA", (int(font.getlength(text)) + 10, int(size * 1.5) * (text.count("\n") + 1)), background)
    ImageDraw.Draw(image).text((5, 2), text, colour, font)
    return image


def encoded(image, kind="PNG", **options):
    (image if kind in ("PNG", "WEBP") else image.convert("RGB")).save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def display(text, slant=0.0):
    strokes = [
        (3, 0, 17, 3),
        (17, 3, 20, 17),
        (17, 22, 20, 36),
        (3, 36, 17, 39),
        (0, 22, 3, 36),
        (0, 3, 3, 17),
        (3, 18, 17, 21),
    ]
    figures = {digit: lit for lit, digit in reversed(FIGURES.items())} | {"1": "0110000"}
    image, x = Image.new("RGBA", (32 * len(text) + 30, 52), "black"), 12
    draw = ImageDraw.Draw(image)
    for character in text:
        if character == ".":
            draw.rectangle((x - 8, 42, x - 5, 45), "lime")
            continue
        for (left, top, right, bottom), lit in zip(strokes, figures[character], strict=True):
            if lit == "1":
                draw.rectangle((x + left, 6 + top, x + right, 6 + bottom), "lime")
        x += 32
    return image.transform(image.size, Image.Transform.AFFINE, (1, slant, -26 * slant, 0, 1, 0), fillcolor="black")


@pytest.mark.parametrize(
    ("colour", "background", "kind", "options"),
    [
        ("#d00", "white", "GIF", {}),
        ("white", "#c00", "WEBP", {}),
        ("white", CLEAR, "PNG", {}),
        ("black", CLEAR, "PNG", {}),
        ("#f60", "white", "JPEG", {"quality": 40}),
    ],
)
def test_prices_are_read_on_any_background(colour, background, kind, options):
    price = read_price_image(encoded(drawn("$1,299.50", 20, colour, background), kind, **options))
    assert (price.text, price.amount, price.sign) == ("1,299.50", Decimal("1299.50"), "$")


def test_random_prices_are_mostly_read_and_never_misread():
    random = Random(1)
    texts = [f"{random.randrange(10 ** random.randint(3, 8)) / 100:,.2f}" for _ in range(60)]
    read = [(text, read_price_image(encoded(drawn(text, random.randint(12, 40))))) for text in texts]
    answers = [(text, price.text) for text, price in read if isinstance(price, ImagePrice)]
    assert all(text == answer for text, answer in answers) and len(answers) >= 57


def test_a_decimal_comma_is_understood():
    assert read_price_image(encoded(drawn("1.299,00", 28))).amount == Decimal("1299.00")


@pytest.mark.parametrize("frame", [(0, 0, -1, -1), (0, -2, -1, -1)])
def test_a_box_or_an_underline_is_not_a_digit(frame):
    image = drawn("486.20")
    ImageDraw.Draw(image).rectangle(
        [edge % size for edge, size in zip(frame, image.size * 2, strict=True)], outline="#d00"
    )
    assert read_price_image(encoded(image)).text == "486.20"


@pytest.mark.parametrize("slant", [0, 0.12])
@pytest.mark.parametrize("text", ["0123456789", "47.10"])
def test_seven_segment_figures_are_read_by_their_strokes(text, slant):
    assert read_segments(find_line(ink_of(display(text, slant)))) == text
    assert read_price_image(encoded(display(text, slant))).text == text


@pytest.mark.parametrize(
    "text", ["", "Sold out", "Call us", "SOS", "12-15", "$5K", "1.299", "3 for 20", "30%", "120\n99"]
)
def test_anything_but_one_plain_price_is_left_unread(text):
    assert isinstance(read_price_image(encoded(drawn(text, 24))), Unreadable)


def test_noise_is_left_unread():
    random = np.random.default_rng(0)
    for size in ((20, 80), (60, 200), (1, 1), (2, 900), (900, 2)):
        assert isinstance(
            read_price_image(encoded(Image.fromarray(random.integers(0, 255, size, np.uint8)))), Unreadable
        )


@pytest.mark.parametrize("side", [3_000, 60_000])
def test_an_enormous_image_is_refused_from_its_header(side):
    data = encoded(drawn("1"))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    assert "pixels" in read_price_image(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]).reason


@given(
    st.sampled_from(["PNG", "GIF", "JPEG", "BMP", "WEBP"]), st.integers(0, 400), st.binary(max_size=4), st.booleans()
)
def test_a_damaged_image_never_raises(kind, at, junk, is_cut):
    data = encoded(drawn("42"), kind)
    damaged = data[:at] + junk + (b"" if is_cut else data[at + len(junk) :])
    assert isinstance(read_price_image(damaged), ImagePrice | Unreadable)


def sheet(is_upright=False):
    image = Image.new("RGBA", (30, 330) if is_upright else (330, 30), CLEAR)
    for number, digit in enumerate("4780169253."):
        place = (6, 30 * number) if is_upright else (30 * number + 6, 0)
        ImageDraw.Draw(image).text(place, digit, "#f90", ImageFont.load_default(26))
    return encoded(image)


@pytest.mark.parametrize(
    ("is_upright", "style"),
    [
        (False, lambda n: {"background-position": f"-{30 * n}px 0", "width": "30px", "height": "30px"}),
        (False, lambda n: {"background-position": f"-{30 * n}px"}),
        (False, lambda n: {"background": f"url(a/1.png) -{15 * n}px 0 / auto 15px no-repeat", "width": "15px"}),
        (False, lambda n: {"background-position-x": f"{10 * n}%", "width": "30px", "height": "30px"}),
        (True, lambda n: {"background-position": f"0 -{30 * n}px", "width": "30px", "height": "30px"}),
    ],
)
def test_sprite_digits_are_read_through_their_windows(is_upright, style):
    price = read_sprite_price(sheet(is_upright), ["￥", style(4), style(3), style(9), style(10), style(8), "0"])
    assert (price.amount, price.sign) == (Decimal("103.50"), "¥")


@pytest.mark.parametrize(
    "style",
    [
        {"background-position": "-2em 0"},
        {"background-position": "-14px 0", "width": "30px", "height": "30px"},
        {"width": "60px", "height": "30px"},
    ],
)
def test_a_sprite_that_shows_no_single_digit_is_left_unread(style):
    assert isinstance(read_sprite_price(sheet(), [style]), Unreadable)


def test_the_command_abstains_on_words_and_fails_on_damage(cli, tmp_path):
    for name, data in {"a.png": encoded(drawn("$12.50")), "b.png": b"oops", "c.png": encoded(drawn("Call"))}.items():
        (tmp_path / name).write_bytes(data)
    result = cli("extract", "price", "--json", *sorted(tmp_path.iterdir()))
    assert [(line["id"], line["text"]) for line in map(json.loads, result.stdout.splitlines())] == [
        ("a", "12.50"),
        ("c", None),
    ]
    assert result.exit_code == 1 and "b.png: the image is damaged" in result.stderr


def test_training_learns_where_a_glyph_is(monkeypatch):
    monkeypatch.setattr(descent, "WARM_UP_BATCHES", 5)
    steps = strip_of(find_line(ink_of(drawn("7")))).steps
    chances, _ = forward(descent.train([labelled(steps, [("7", 7.5)])], epochs=60), steps)
    assert GLYPHS[chances[7].argmax()] == "7" and chances[0].argmax() == 0


@pytest.mark.skipif(not has_ocr(), reason="needs the `ocr` extra")
def test_a_title_is_read_from_its_image():
    assert read_image_text(encoded(drawn("Buildings", 22, "white", "navy"))) == "Buildings"
    assert isinstance(read_image_text(encoded(drawn("", 22))), Unreadable)
