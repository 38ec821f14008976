"""The text in one box of a picture, line by line, with how sure the recognizer is of it."""

import re
from typing import NamedTuple

import numpy as np
from PIL import Image

from gleanery.images.ocr import LINE_HEIGHT, recognize_line
from gleanery.images.tables.layout import text_lines
from gleanery.images.tables.scan import TEXT_INK, Box, Gray, Scan, runs

_SPACE_BESIDE_HAN = re.compile(r"(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])")
# The recognizer drops the small 2 of ㎡. Only the label of an area or of a price is certain to have had one.
_SQUARE_METRE = re.compile(r"(?:(?<=元/)|(?<=面积[(（])|(?<=面积 [(（]))m2?(?![a-z²])")


class Recognized(NamedTuple):
    text: str
    confidence: float
    """The probability of the least certain character."""


class BoxReader:
    """Reads the boxes of one picture at their own resolution. Lines with the very same pixels are recognized once."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._known: dict[tuple[bytes, tuple[int, ...], bool], tuple[str, float]] = {}

    def read(self, box: Box, *, is_second_look: bool = False) -> Recognized:
        """A second look draws the text wider and with more margin, so that it does not repeat a chance error."""
        ink = self._scan.ink[box.slices]
        is_text = ink > min(TEXT_INK, max(int(ink.max(initial=0)) // 2, TEXT_INK // 2))  # pale text is text too
        parts = []
        for top, bottom in text_lines(is_text, self._scan.text_height):
            line = self._closed_up(ink[max(top - 1, 0) : bottom + 1], runs(is_text[top:bottom].any(axis=0)))
            key = (line.tobytes(), line.shape, is_second_look)
            if key not in self._known:
                self._known[key] = recognize_line(self._drawn(line, is_second_look))
            parts.append(self._known[key])
        text = _SPACE_BESIDE_HAN.sub("", " ".join(text for text, _ in parts if text))
        text = _SQUARE_METRE.sub("㎡", text)
        return Recognized(text, min((confidence for _, confidence in parts), default=1))

    def _closed_up(self, line: Gray, marks: list[tuple[int, int]]) -> Gray:
        """The line without its margins, and with no gap wider than a character."""
        kept = np.zeros(line.shape[1], bool)
        reach = self._scan.text_height // 2
        for left, right in marks:
            kept[max(left - reach, marks[0][0] - 1, 0) : min(right + reach, marks[-1][1] + 1)] = True
        return line[:, kept]

    def _drawn(self, line: Gray, is_second_look: bool) -> Gray:
        """The line in black on white, at the recognizer's height."""
        margin, stretch = (0.3, 1.3) if is_second_look else (0.18, 1.0)
        height = max(line.shape[0], self._scan.text_height)
        above, beside = round((height * (1 + 2 * margin) - line.shape[0]) / 2), round(height * (margin + 0.15))
        padded = np.pad(line * (255 / max(int(line.max()), 1)), ((above, above), (beside, beside)))
        width = max(round(padded.shape[1] * stretch * LINE_HEIGHT / padded.shape[0]), LINE_HEIGHT)
        image = Image.fromarray((255 - padded).astype(np.uint8))
        return np.asarray(image.resize((width, LINE_HEIGHT), Image.Resampling.BICUBIC))
