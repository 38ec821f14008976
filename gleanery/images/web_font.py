"""Recognizing the digits that a font's glyphs draw, with the classifier that reads price images."""

import io
import logging
from collections import Counter
from functools import cached_property, lru_cache
from statistics import mode

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from gleanery.images.glyphs import read_glyphs
from gleanery.images.ink import Matrix, resized
from gleanery.images.line import InkLine
from gleanery.images.network import OTHER
from gleanery.messages import Message
from gleanery.text.glyph_codes import UNREAD_GLYPH, is_private, is_stand_in
from gleanery.text.normal import Unreadable

MAX_FONT_BYTES = 32_000_000  # packed or unpacked; a whole Chinese typeface is 5 to 20 MB
MIN_WHOLE_TYPEFACE = 3_000  # characters; the Han characters of such a font are what they say
EM_PX = 64
MAX_GLYPH_PX = 4 * EM_PX
LINE_PX = 32
MIN_CONFIDENCE = 0.7
MAX_DIGIT_WIDTH = 1.15  # in heights; most icons are square or wider
USUAL_DIGIT_WIDTH = 0.85
MAX_POINT_EM = 0.42
MAX_SMALL_FONT = 40  # glyphs with private or rare codes: the digits, perhaps several times, and a few signs
MAX_GLYPHS_READ = 400  # of one font, at about 3 ms each; a digit beyond them is marked as unread
MIN_DIGIT_KINDS = 8  # the icon fonts that were tried seem to draw at most 6
MIN_DIGIT_SHARE = 0.7
DIGITS = "0123456789"

logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # it remarks on every flaw of a generated font


class WebFont:
    def __init__(self, face: ImageFont.FreeTypeFont, codes: frozenset[int]) -> None:
        self._face, self._codes = face, codes
        self._readings: dict[str, str] = {}

    def has(self, character: str) -> bool:
        return ord(character) in self._codes

    def drawn_for(self, characters: frozenset[str]) -> dict[str, str]:
        """Those that draw something else than their codes say, each with what it draws or with `UNREAD_GLYPH`."""
        swapped = self._swapped_digits() if characters & set(DIGITS) else {}
        used = characters & self._stand_ins
        if not any(self._read(each).isdigit() or self._is_narrow(each) for each in used) or not self._hides_digits:
            return swapped  # icons, or rare characters that are themselves
        for character in used:
            drawn = self._read(character)
            if drawn != OTHER and (character in self._digits or not drawn.isdigit()):
                swapped[character] = drawn
            elif is_private(character) or self._is_narrow(character):
                swapped[character] = UNREAD_GLYPH  # it may be a digit too, or a word that changes the amount
        return swapped

    @cached_property
    def _stand_ins(self) -> frozenset[str]:
        test = is_private if len(self._codes) >= MIN_WHOLE_TYPEFACE else is_stand_in
        return frozenset(filter(test, map(chr, self._codes)))

    @cached_property
    def _digits(self) -> dict[str, str]:
        """The stand-ins that draw digits. O and Z pass for 0 and 2, but lack the width that a font's digits share."""
        is_small = len(self._stand_ins) <= MAX_SMALL_FONT
        candidates = sorted(each for each in self._stand_ins if is_small or self._is_narrow(each))[:MAX_GLYPHS_READ]
        digits = {each: drawn for each in candidates if (drawn := self._read(each)).isdigit()}
        if is_small or not digits:
            return digits
        widths = {each: self._face.getlength(each) for each in digits}
        usual = mode(widths.values())
        taken = {digits[each] for each in digits if widths[each] == usual}
        return {each: drawn for each, drawn in digits.items() if widths[each] == usual or drawn not in taken}

    @cached_property
    def _hides_digits(self) -> bool:
        """A round icon passes for 0. So a font must draw most of the ten digits, or have little else."""
        kinds, count = len(set(self._digits.values())), len(self._stand_ins)
        if kinds >= MIN_DIGIT_KINDS or (kinds > 1 and len(self._digits) >= MIN_DIGIT_SHARE * count):
            return True
        is_digit_count = len(DIGITS) <= count <= MAX_SMALL_FONT  # digits that the classifier cannot read, perhaps
        return is_digit_count and sum(map(self._is_narrow, self._stand_ins)) >= MIN_DIGIT_SHARE * count

    def _swapped_digits(self) -> dict[str, str]:
        """What the codes 0 to 9 draw, or nothing for an ordinary font, in which one odd digit may be misread."""
        drawn = {digit: self._read(digit) for digit in DIGITS if self.has(digit)}
        sure = {digit: seen for digit, seen in drawn.items() if seen.isdigit()}
        moved = sum(digit != seen for digit, seen in sure.items())
        if moved < (1 if len(drawn) < len(DIGITS) and moved == len(sure) else 2):
            return {}
        if len(drawn) == len(DIGITS):  # each digit is drawn once
            counts = Counter(sure.values())
            sure = {digit: seen for digit, seen in sure.items() if counts[seen] == 1}
            if len(unseen := set(DIGITS) - set(sure.values())) == 1:
                return dict.fromkeys(DIGITS, unseen.pop()) | sure
        return dict.fromkeys(drawn, UNREAD_GLYPH) | sure

    def _is_narrow(self, character: str) -> bool:
        """Whether a glyph's ink has the proportions of a digit, and not those of an icon or a Han character."""
        try:
            width, height = _ink_of(self._face, character)[0].shape[::-1]
        except (OSError, ValueError):
            return False
        return bool(height > MAX_POINT_EM * EM_PX and width <= USUAL_DIGIT_WIDTH * height)

    def _read(self, character: str) -> str:
        if character not in self._readings:
            try:
                self._readings[character] = _recognize(self._face, character)
            except (OSError, ValueError):  # a damaged outline
                self._readings[character] = OTHER
        return self._readings[character]


@lru_cache(maxsize=8)  # a site repeats its fonts on every page
def open_font(body: bytes) -> WebFont | Unreadable:
    """Open a TrueType, OpenType, WOFF or WOFF2 file. The reason for a refusal continues "the font …"."""
    unpacked = int.from_bytes(body[16:20]) if body.startswith((b"wOFF", b"wOF2")) else 0
    if max(len(body), unpacked) > MAX_FONT_BYTES:
        return Unreadable("", Message("images.font_bytes", limit=MAX_FONT_BYTES))
    try:
        face = ImageFont.truetype(io.BytesIO(body), EM_PX, layout_engine=ImageFont.Layout.BASIC)
        font = TTFont(io.BytesIO(body), lazy=True, fontNumber=0)
        font.setGlyphOrder([str(number) for number in range(font["maxp"].numGlyphs)])  # names are slow, or damaged
        codes = frozenset(code for code, glyph in font.getBestCmap().items() if glyph != "0")
    except Exception:  # fontTools raises errors of every kind on a damaged file
        return Unreadable("", Message("images.font_damaged"))
    return WebFont(face, codes)


def _ink_of(face: ImageFont.FreeTypeFont, character: str) -> tuple[Matrix, int]:
    """A glyph's ink, and how far below the baseline it ends. Raises ValueError for a blank or a huge one."""
    left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
    if max(right - left, bottom - top) > MAX_GLYPH_PX:
        raise ValueError("the glyph is too large")
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), character, 255, face, anchor="ls")
    if (box := image.getbbox()) is None:
        raise ValueError("the glyph is blank")
    return np.asarray(image.crop(box), np.float32) / np.float32(255), top + box[3]


def _recognize(face: ImageFont.FreeTypeFont, character: str) -> str:
    """The digit, separator, currency sign or unit that a glyph draws, or `OTHER`."""
    ink, descent = _ink_of(face, character)
    height, width = ink.shape
    if max(height, width) <= MAX_POINT_EM * EM_PX and descent >= -2:
        return OTHER if width > 1.4 * height else "," if descent > 0.06 * EM_PX else "."
    return _classify(ink) if width <= MAX_DIGIT_WIDTH * height else OTHER


def _classify(ink: Matrix) -> str:
    """The classifier reads lines, so the glyph is set three times in a row, and every view of the row votes."""
    glyph = resized(ink, round(ink.shape[1] * LINE_PX / ink.shape[0]), LINE_PX)
    margin = LINE_PX // 8
    row = np.pad(np.hstack([np.pad(glyph, ((0, 0), (margin, margin)))] * 3), LINE_PX)
    views = read_glyphs(InkLine(row, LINE_PX, 2 * LINE_PX, LINE_PX, row.shape[1] - LINE_PX))
    votes: dict[str, float] = {}
    for view in views:
        for seen in view if len(view) == 3 else ():
            votes[seen.character] = votes.get(seen.character, 0) + seen.confidence / (3 * len(views))
    best = max(votes, key=votes.__getitem__, default=OTHER)
    return best if votes.get(best, 0) >= MIN_CONFIDENCE and best != "." else OTHER
