"""Invented price images in type so small that the classifier alone is unsure of some."""

import io
from random import Random

from PIL import Image, ImageDraw, ImageFont

from gleanery.images.read import ImagePrice, learn_price_image, read_price_image
from gleanery.images.typeface import Typeface


def small_price(price, size=11):
    font = ImageFont.load_default(size)
    image = Image.new("RGB", (int(font.getlength(f"${price}")) + 10, 2 * size), "white")
    ImageDraw.Draw(image).text((5, 2), f"${price}", "#d00", font)
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def clear_and_unclear_prices():
    """Prices that are read alone, and one that is read only with their typeface."""
    random, typeface = Random(2), Typeface()
    prices = [f"{random.randrange(100, 999_999) / 100:.2f}" for _ in range(25)]
    clear = [each for each in prices if isinstance(learn_price_image(small_price(each), typeface), ImagePrice)]
    settled = (each for each in prices if isinstance(read_price_image(small_price(each), typeface), ImagePrice))
    return clear, next(each for each in settled if each not in clear)
