"""A picture's tables as grids of cells, each with its text, its place in the picture and any doubt about it."""

import io
import warnings
from dataclasses import dataclass
from random import Random
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from gleanery.images.ink import FORMATS
from gleanery.images.ocr import NEEDS_OCR, has_ocr
from gleanery.images.tables.doubts import MIN_WORDS_CONFIDENCE, CellJudge
from gleanery.images.tables.layout import TableLayout, find_tables, phrases, text_lines
from gleanery.images.tables.recognition import BoxReader
from gleanery.images.tables.scan import TEXT_INK, Box, Scan, scan_picture
from gleanery.messages import Message
from gleanery.text.normal import Unreadable

MAX_PICTURE_PIXELS = 80_000_000  # a list of 1,000 rows has 40 million, and an A3 page at 600 dpi has 70 million
MAX_PICTURE_CELLS = 40_000  # about ten minutes of recognition
MAX_CAPTION_LINES = 4
SAMPLE_CELLS = 14
MIN_LEGIBLE_SHARE = 0.85  # in worse pictures, the cells that seem clear are often wrong too

_ILLEGIBLE = Unreadable("", Message("images.illegible"))


@dataclass(frozen=True)
class PictureCell:
    rows: range
    columns: range
    text: str
    """Empty if there is a doubt."""
    box: Box
    doubt: Unreadable | None = None
    """What was recognized, and why it is not believed."""


class Caption(NamedTuple):
    text: str
    box: Box


@dataclass(frozen=True)
class PictureTable:
    captions: list[Caption]
    """The lines above the table, such as its title and its units."""
    cells: list[PictureCell]


def open_picture(data: bytes) -> Image.Image | Unreadable:
    """Decode a picture as a browser shows it: upright, and on white. Its size is checked before it is decoded."""
    too_large = Unreadable("", Message("images.picture_pixels", limit=MAX_PICTURE_PIXELS))
    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
            if image.width * image.height > MAX_PICTURE_PIXELS:
                return too_large
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            return image if image.mode in ("L", "RGB") else image.convert("RGB")
    except Image.DecompressionBombError:
        return too_large
    except (OSError, ValueError, SyntaxError, EOFError):
        return Unreadable("", Message("images.picture_damaged", formats=FORMATS))


def read_picture_tables(image: Image.Image) -> list[PictureTable] | Unreadable:
    """The tables in an RGB or grey picture. A photograph has none, and telling so needs no `ocr` extra."""
    for turn_degrees in (0, 90, 270, 180):
        scan = scan_picture(image, turn_degrees)
        layouts = find_tables(scan) if scan else []
        if not scan or not layouts:
            if turn_degrees == 0:
                return []
            continue
        if not has_ocr():
            return Unreadable("", Message("images.tables_need", need=NEEDS_OCR))
        if sum(len(layout.cells) for layout in layouts) > MAX_PICTURE_CELLS:
            return Unreadable("", Message("images.picture_cells", limit=MAX_PICTURE_CELLS))
        reader = BoxReader(scan)
        if _is_upright(scan, reader, layouts) and (tables := _legible_tables(scan, reader, layouts)):
            return tables
    return _ILLEGIBLE


def _is_upright(scan: Scan, reader: BoxReader, layouts: list[TableLayout]) -> bool:
    """Whether a few cells, spread over the picture, hold text that runs across and can be read."""
    if any(scan.has_slanted_rules(layout.box) for layout in layouts):
        return False
    boxes = [cell.box for layout in layouts for cell in layout.cells if (scan.ink[cell.box.slices] > TEXT_INK).any()]
    boxes = Random(0).sample(boxes, min(len(boxes), SAMPLE_CELLS))
    height, width = np.sum([np.ptp((scan.ink[box.slices] > TEXT_INK).nonzero(), axis=1) for box in boxes], axis=0)
    # A long text nearly always has one uncertain mark, so it is held to less.
    clarity = (confidence ** min(8 / max(len(text), 1), 1) for text, confidence in map(reader.read, boxes))
    return bool(width > height) and median(clarity) >= 0.8


def _legible_tables(scan: Scan, reader: BoxReader, layouts: list[TableLayout]) -> list[PictureTable]:
    tables = []
    for layout in layouts:
        top = max((other.box.bottom for other in layouts if other.box.bottom <= layout.box.top), default=0)
        tables.append(PictureTable(_captions(scan, reader, top, layout.box.top), _read_cells(scan, reader, layout)))
    is_legible = [not cell.doubt for table in tables for cell in table.cells if cell.text or cell.doubt]
    return tables if sum(is_legible) >= MIN_LEGIBLE_SHARE * len(is_legible) else []


def _read_cells(scan: Scan, reader: BoxReader, layout: TableLayout) -> list[PictureCell]:
    cells = {(cell.rows.start, cell.columns.start): cell for cell in layout.cells}
    judge = CellJudge(
        {place: reader.read(cell.box) for place, cell in cells.items()},
        lambda place: reader.read(cells[place].box, is_second_look=True),
    )
    found = []
    for place, cell in cells.items():
        doubt = Unreadable(judge.texts[place], judge.doubts[place]) if place in judge.doubts else None
        text = "" if doubt else judge.texts[place]
        found.append(PictureCell(cell.rows, cell.columns, text, scan.original_box(cell.box), doubt))
    return found


def _captions(scan: Scan, reader: BoxReader, start: int, end: int) -> list[Caption]:
    text = scan.ink[start:end] > TEXT_INK
    boxes = [
        Box(left - 1, start + top - 1, right + 1, start + bottom + 1)
        for top, bottom in text_lines(text, scan.text_height)[-MAX_CAPTION_LINES:]
        for left, right in phrases(text[top:bottom], 2 * max(bottom - top, scan.text_height))
    ]
    return [
        Caption(text, scan.original_box(box))
        for box, (text, confidence) in zip(boxes, map(reader.read, boxes), strict=True)
        if text and confidence >= MIN_WORDS_CONFIDENCE
    ]
