"""Read the price in an image, or abstain: a wrong price is worse than none."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import prod

from PIL import Image

from gleanery.images.glyphs import VIEWS, Glyph, read_glyphs
from gleanery.images.ink import ink_of, open_image
from gleanery.images.line import InkLine, find_line
from gleanery.images.seven_segment import read_segments
from gleanery.images.typeface import Typeface
from gleanery.messages import Message
from gleanery.text.normal import Unreadable

MIN_CONFIDENCE = 0.6  # on lines in typefaces left out of training, about 1 in 200 readings above it is wrong
MIN_TEACHING_CONFIDENCE = 0.9
SEGMENTS_CONFIDENCE = 0.9
MAX_HEIGHT_PX = 120  # taller images are shrunk
MAX_WIDTH_IN_DIGITS = 40  # in heights of a digit; no price is longer

# Words may stand before the number and after its unit. Anything else beside it may change its meaning (K, 亿, a range).
_PRICE = re.compile(r"[?.元万]*?(?P<sign>[¥$€£]?)(?P<number>\d+(?:\.\d+)*)\.?(?P<wan>万?)(?:(?P<unit>[元€])[?元]*)?")
# Ways to write a number's separators, and how usual each is on Chinese and English pages.
_NOTATIONS = (
    (re.compile(r"\d+(\.\d{1,2})?|[1-9]\d{0,2}(,\d{3})+(\.\d{1,2})?|(0|\d{4,})\.\d+"), ".", 1.0),
    (re.compile(r"(\d+|[1-9]\d{0,2}(\.\d{3})+),\d{1,2}|[1-9]\d{0,2}(\.\d{3}){2,}"), ",", 0.002),
    (re.compile(r"[1-9]\d{0,2}\.\d{3}"), "", 0.03),  # a thousand times more in one country than in another
)


@dataclass(frozen=True)
class ImagePrice:
    text: str
    """The number as it is shown, with any 万 but without a currency sign."""
    amount: Decimal
    sign: str = ""
    confidence: float = 1


def read_price_image(data: bytes, typeface: Typeface | None = None) -> ImagePrice | Unreadable:
    """Read a PNG, GIF, JPEG, WebP or BMP image that shows one price on one line."""
    image = open_image(data)
    return image if isinstance(image, Unreadable) else read_price(image, typeface)


def learn_price_image(data: bytes, typeface: Typeface) -> ImagePrice | Unreadable:
    """Read an image and, if it is clear, add its glyphs to `typeface`."""
    line = image if isinstance(image := open_image(data), Unreadable) else _line_of(image)
    if isinstance(line, Unreadable):
        return line
    readings = read_glyphs(line)
    price = _judged(line, readings)
    if isinstance(price, ImagePrice) and price.confidence >= MIN_TEACHING_CONFIDENCE:
        read = _price_of(readings[0])
        if read and read.text == price.text and read.confidence >= MIN_TEACHING_CONFIDENCE:
            typeface.learn(line, readings[0])
    return price


def read_price(image: Image.Image, typeface: Typeface | None = None) -> ImagePrice | Unreadable:
    """Read a decoded RGBA image. If it is unclear, the glyphs that `typeface` knows are taken from there."""
    if isinstance(line := _line_of(image), Unreadable):
        return line
    readings = read_glyphs(line)
    price = _judged(line, readings)
    return _judged(line, typeface.settled(line, readings)) if typeface and isinstance(price, Unreadable) else price


def _line_of(image: Image.Image) -> InkLine | Unreadable:
    if image.height > MAX_HEIGHT_PX:
        image = image.reduce(-(-image.height // MAX_HEIGHT_PX))
    ink = ink_of(image)
    line = None if ink is None else find_line(ink)
    if line is None or line.right - line.left > MAX_WIDTH_IN_DIGITS * line.height:
        return Unreadable("", Message("images.no_short_line"))
    return line


def _judged(line: InkLine, readings: Sequence[Sequence[Glyph]]) -> ImagePrice | Unreadable:
    lit = _price_of([Glyph(character, SEGMENTS_CONFIDENCE, 0) for character in read_segments(line) or ""])
    seen = _agreed([price for glyphs in readings if (price := _price_of(glyphs))])
    if lit and seen and lit.amount == seen.amount:
        return replace(seen, confidence=max(lit.confidence, seen.confidence))
    if lit and seen and seen.confidence >= MIN_CONFIDENCE:
        return Unreadable(lit.text, Message("images.either", one=lit.text, other=seen.text))
    price = lit or seen
    if price is None:
        return Unreadable("", Message("images.no_price"))
    return price if price.confidence >= MIN_CONFIDENCE else Unreadable(price.text, Message("images.unclear_digits"))


def _agreed(readings: Sequence[ImagePrice]) -> ImagePrice | None:
    """The best supported reading. Its confidence is its lead over the others, as a share of all the views."""
    support: dict[str, float] = defaultdict(float)
    for reading in readings:
        support[reading.text] += reading.confidence / len(VIEWS)
    best = max(readings, key=lambda reading: (support[reading.text], reading.confidence), default=None)
    return best and replace(best, confidence=round(max(2 * support[best.text] - sum(support.values()), 0), 3))


def _price_of(glyphs: Sequence[Glyph]) -> ImagePrice | None:
    found = _PRICE.fullmatch("".join(glyph.character for glyph in glyphs))
    if found is None or found.string[0] == ".":
        return None
    # With no sign between them, one unknown glyph before a number may be a digit, and a digit or two may be letters.
    if not found["sign"] and found.start("number") and (found.start("number") == 1 or len(found["number"]) < 3):
        return None
    commas = [glyph.comma_chance for glyph in glyphs[slice(*found.span("number"))] if glyph.character == "."]
    groups = found["number"].split(".")
    choices = []
    for marks in {inner * (len(commas) - 1) + last if commas else "" for inner in ".," for last in ".,"}:
        text = groups[0] + "".join(mark + group for mark, group in zip(marks, groups[1:], strict=True))
        look = prod(
            max(chance if mark == "," else 1 - chance, 1e-4) for mark, chance in zip(marks, commas, strict=True)
        )
        choices += [(usual * look, text, point) for pattern, point, usual in _NOTATIONS if pattern.fullmatch(text)]
    if not choices or not max(choices)[2]:
        return None
    weight, text, point = max(choices)
    amount = Decimal(re.sub(rf"[^\d{point}]", "", text).replace(",", ".")) * (10_000 if found["wan"] else 1)
    clearness = min(glyph.confidence for glyph in glyphs[found.start("sign") : found.end("wan")])
    share = weight / (weight + sum(other for other, _, mark in choices if not mark))
    sign = found["sign"] or {"元": "¥", "€": "€"}.get(found["unit"], "")
    return ImagePrice(text + found["wan"], amount, sign, clearness * share)
