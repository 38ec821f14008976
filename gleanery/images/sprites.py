"""Prices made of CSS sprites: each digit is an element that shows one window of a shared image."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import numpy as np
from PIL import Image

from gleanery.images.glyphs import read_glyphs
from gleanery.images.ink import Matrix, ink_of, open_image
from gleanery.images.line import INKED, InkLine, runs
from gleanery.images.read import MIN_CONFIDENCE, ImagePrice
from gleanery.messages import Message
from gleanery.text.normal import Unreadable

MAX_PARTS = 24
MIN_SHOWN = 0.8  # share of a glyph's box that a window must show

_LENGTH = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))(px|%|[a-z]*)")
_KEYWORDS = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}
_NUMBER = re.compile(r"([¥$€£]?)((?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?)")

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class _Sheet:
    ink: Matrix
    glyphs: list[tuple[InkLine, Box]]
    """Each glyph, as a line of its own with its row's height, and the box around its ink."""


def read_sprite_price(data: bytes, parts: Sequence[Mapping[str, str] | str]) -> ImagePrice | Unreadable:
    """`parts` are, in the page's order, each digit element's CSS declarations and any plain text between them."""
    sheet = _open_sheet(data)
    if isinstance(sheet, Unreadable):
        return sheet
    if len(parts) > MAX_PARTS:
        return Unreadable("", Message("images.many_parts", limit=MAX_PARTS))
    text, confidence = "", 1.0
    for part in parts:
        character, sureness = ("".join(part.split()), 1.0) if isinstance(part, str) else _read_window(sheet, part)
        text, confidence = text + character.replace("￥", "¥"), min(confidence, sureness)
    found = _NUMBER.fullmatch(text.removesuffix("元"))
    if found is None or confidence < MIN_CONFIDENCE:
        return Unreadable(text, Message("images.unclear_sprites"))
    return ImagePrice(found[2], Decimal(found[2].replace(",", "")), found[1], round(confidence, 3))


@lru_cache(maxsize=8)
def _open_sheet(data: bytes) -> _Sheet | Unreadable:
    image: Image.Image | Unreadable = open_image(data)
    if isinstance(image, Unreadable):
        return image
    ink = ink_of(image)
    if ink is None:
        return Unreadable("", Message("images.blank_sprites"))
    glyphs = []
    rows = runs((ink > INKED).any(axis=1))[: MAX_PARTS * 4]
    usual_height = int(np.median([bottom - top for top, bottom in rows]))
    for top, bottom in rows:
        boxes = []
        for left, right in runs((ink[top:bottom] > INKED).any(axis=0))[: MAX_PARTS * 4]:
            inked = np.flatnonzero((ink[top:bottom, left:right] > INKED).any(axis=1))
            boxes.append((left, top + int(inked[0]), right, top + int(inked[-1]) + 1))
        upper, lower = (int(np.median([box[side] for box in boxes])) for side in (1, 3))
        height = lower - upper if 2 * (lower - upper) > usual_height else usual_height  # a point on a row of its own
        for box in boxes:
            start = max(box[0] - 1, 0)
            alone = np.pad(ink[top:bottom, start : box[2] + 1], ((height, 0), (0, 0)))
            foot = lower - top + height
            glyphs.append((InkLine(alone, foot - height, foot, box[0] - start, box[2] - start), box))
    return _Sheet(ink, glyphs)  # type: ignore[arg-type]


def _read_window(sheet: _Sheet, style: Mapping[str, str]) -> tuple[str, float]:
    window = _window(style, sheet.ink.shape[1], sheet.ink.shape[0])
    shown = [(line, box) for line, box in sheet.glyphs if window and _share_inside(box, window) >= MIN_SHOWN]
    if not shown or (len(shown) > 1 and "width" in style and "height" in style):
        return "?", 0
    # An element of unknown size is taken to show the first glyph from its corner.
    readings = read_glyphs(shown[0][0])
    votes: dict[str, float] = {}
    for glyph in (glyphs[0] for glyphs in readings if len(glyphs) == 1):
        character = "," if glyph.character == "." and glyph.comma_chance > 0.5 else glyph.character
        votes[character] = votes.get(character, 0) + glyph.confidence / len(readings)
    return max(votes.items(), key=lambda vote: vote[1], default=("?", 0))


def _share_inside(box: Box, window: Box) -> float:
    width, height = (max(min(box[n + 2], window[n + 2]) - max(box[n], window[n]), 0) for n in (0, 1))
    return width * height / ((box[2] - box[0]) * (box[3] - box[1]))


def _window(style: Mapping[str, str], sheet_width: int, sheet_height: int) -> Box | None:
    """The part of the sheet that an element shows, or None if its style cannot be worked out without a browser."""
    shorthand, _, short_size = re.sub(r"\w+\([^)]*\)|#\w+", " ", style.get("background", "")).partition("/")
    position, size = (
        _words(style.get("background-position") or shorthand),
        _words(style.get("background-size") or short_size),
    )
    if position[:1] in (["top"], ["bottom"]):
        position = [*position, "center"][1::-1]
    position = [*position, "center"][:2] if position else ["0", "0"]
    position = [style.get(f"background-position-{axis}", word) for axis, word in zip("xy", position, strict=True)]
    sheet, element = (sheet_width, sheet_height), [_pixels(style.get(side, ""), None) for side in ("width", "height")]
    scales = [drawn / sheet[n] for n, word in enumerate(size[:2]) if (drawn := _pixels(word, element[n]))]
    if (not scales and set(size) - {"auto"}) or any(scale <= 0 for scale in scales):
        return None
    corners = []
    for n, (word, scale) in enumerate(zip(position, (scales[0], scales[-1]) if scales else (1, 1), strict=True)):
        length = element[n]
        offset = _pixels(word, length - sheet[n] * scale if length else 0 if word == "center" else None)
        if offset is None:
            return None
        # A background repeats, so an offset beyond the sheet comes round again.
        start = -offset / scale if -sheet[n] < offset / scale <= sheet[n] / 4 else -offset / scale % sheet[n]
        corners.append((start, start + (length / scale if length else sheet[n])))
    return corners[0][0], corners[1][0], corners[0][1], corners[1][1]


def _words(value: str) -> list[str]:
    known = (*_KEYWORDS, "auto", "cover", "contain")
    return [word for word in value.lower().split() if word in known or _LENGTH.fullmatch(word)]


def _pixels(word: str, whole: float | None) -> float | None:
    found = _LENGTH.fullmatch(_KEYWORDS.get(word := word.strip(), word))
    if found is None or len(word) > 20:
        return None
    number = float(found[1])
    if found[2] == "%":
        return None if whole is None else number * whole / 100
    return number if found[2] in ("px", "") or not number else None
