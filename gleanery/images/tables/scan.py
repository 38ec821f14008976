"""A picture made ready for finding tables: level, without seals, and split into text and rules."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageChops
from scipy import ndimage

from gleanery.images.ink import Mask

Gray = NDArray[np.uint8]

TEXT_INK = 70  # of 255: above JPEG's ringing, and below grey text
RULE_INK = 18  # a spreadsheet's pale grid lines have about 40
MIN_PLAIN_SHARE = 0.45  # of a document's pixels are like their neighbours; most photographs have texture all over
MAX_SKEW_DEGREES = 6
MIN_TEXT_HEIGHT = 5  # pixels
MIN_SLANTED_PIECES = 5  # a black seal or a signature leaves fewer
SAMPLE_ROWS = 1500  # what holds for a whole picture is measured on a strip of this height


class Box(NamedTuple):
    """A rectangle of pixels, without its right and bottom edges."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(max(self.top, 0), self.bottom), slice(max(self.left, 0), self.right)


@dataclass(frozen=True)
class Scan:
    """A levelled picture. `ink` is 0 for any background and high for text of any colour, and has no rules in it."""

    ink: Gray
    horizontal_rules: Mask
    vertical_rules: Mask
    text_height: int
    skew_degrees: float
    original_size: tuple[int, int]

    def has_slanted_rules(self, box: Box) -> bool:
        """Whether long lines run down the box too slanted to be rules, as in a photograph taken at an angle."""
        labels, _ = ndimage.label(self.ink[box.slices][:SAMPLE_ROWS] > TEXT_INK // 2, np.ones((3, 3)))
        sizes = (labels[area].shape for area in ndimage.find_objects(labels))
        return sum(height > max(1.6 * self.text_height, 4 * width) for height, width in sizes) >= MIN_SLANTED_PIECES

    def original_box(self, box: Box) -> Box:
        """Where a box of the levelled picture is in the picture as published."""
        (height, width), (full_width, full_height) = self.ink.shape, self.original_size
        sin, cos = math.sin(math.radians(self.skew_degrees)), math.cos(math.radians(self.skew_degrees))
        corners = [(x - width / 2, y - height / 2) for x in (box.left, box.right) for y in (box.top, box.bottom)]
        xs = [round(x * cos - y * sin + full_width / 2) for x, y in corners]
        ys = [round(x * sin + y * cos + full_height / 2) for x, y in corners]
        return Box(max(min(xs), 0), max(min(ys), 0), min(max(xs), full_width), min(max(ys), full_height))


def scan_picture(image: Image.Image, turn_degrees: int = 0) -> Scan | None:
    """Prepare an RGB or grey picture, turned anticlockwise. None if it is a photograph or has no text."""
    top = max(image.height - SAMPLE_ROWS, 0) // 2
    if not _is_plain(image.crop((0, top, image.width, min(top + SAMPLE_ROWS, image.height)))):
        return None
    ink = _darkened(_ink(_without_seals(image)))
    skew = _skew_degrees(ink) + turn_degrees
    if skew:
        ink = np.array(Image.fromarray(ink).rotate(skew, Image.Resampling.BICUBIC, expand=True))
    height = _text_height(ink)
    if height < MIN_TEXT_HEIGHT:
        return None
    horizontal, vertical = _rules(ink, height)
    ink[ndimage.maximum_filter(horizontal | vertical, 3)] = 0
    return Scan(ink, horizontal, vertical, height, skew, image.size)


def runs(flags: ArrayLike, max_gap: float = 0) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values, bridging gaps of up to `max_gap`."""
    places = np.flatnonzero(flags)
    if not places.size:
        return []
    breaks = np.flatnonzero(np.diff(places) > max_gap + 1)
    starts, ends = [places[0], *places[breaks + 1]], [*places[breaks], places[-1]]
    return [(int(start), int(end) + 1) for start, end in zip(starts, ends, strict=True)]


def _is_plain(strip: Image.Image) -> bool:
    gray = np.asarray(strip.convert("L").reduce(max(strip.width // 600, 1)))
    return bool((ndimage.morphological_gradient(gray, 3) < 20).mean() >= MIN_PLAIN_SHARE)


def _without_seals(image: Image.Image) -> Gray:
    """The picture in grey. Within a round red seal, red is made white, which leaves the black text under it."""
    gray = np.array(image.convert("L"))
    if image.mode == "L":
        return gray
    step = 4
    red, green, blue = image.reduce(step).split()
    is_red = np.asarray(ImageChops.subtract(red, ImageChops.lighter(green, blue))) > 25
    labels, _ = ndimage.label(ndimage.maximum_filter(is_red, 3))
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        shape = labels[rows, columns] == number
        side = min(shape.shape)
        if side < 20 or max(shape.shape) > 1.7 * side:
            continue
        edge = side // 12
        ends = (slice(edge), slice(-edge, None))
        if sum(shape[y, x].any() for y in ends for x in ends) <= 1:  # red cells and red rules have corners
            box = Box(columns.start * step, rows.start * step, columns.stop * step, rows.stop * step)
            under = gray[box.slices]
            colours = np.asarray(image.crop(box), np.int16)[: under.shape[0], : under.shape[1]]
            redness = (colours[..., 0] - colours[..., 1]).clip(0)
            under[:] = (under + 1.2 * redness).clip(0, np.percentile(under, 90))
    return gray


def _ink(gray: Gray) -> Gray:
    """How much darker each pixel is than its background, or how much lighter on a dark fill with light text."""
    window = max(11, gray.shape[1] // 120) | 1  # wider than any stroke
    if np.median(gray[::8, ::8]) < 100:
        gray = 255 - gray
    ink: Gray = ndimage.black_tophat(gray, window)
    step = 2
    is_dark = ndimage.uniform_filter((gray[::step, ::step] < 160) * np.uint8(255), (window // 2 | 1, window)) > 120
    is_dark = ndimage.grey_opening(
        ndimage.grey_closing(is_dark, (window // 2 | 1, 1)), (window // 2 | 1, 2 * window + 1)
    )
    fills, _ = ndimage.label(ndimage.grey_closing(is_dark, (1, 4 * window + 1)))
    for number, (rows, columns) in enumerate(ndimage.find_objects(fills), 1):
        area = Box(columns.start * step, rows.start * step, columns.stop * step, rows.stop * step).slices
        part = gray[area]
        inside = (fills[rows, columns] == number).repeat(step, 0).repeat(step, 1)[: part.shape[0], : part.shape[1]]
        is_core = ndimage.minimum_filter(inside, 5, mode="constant")
        shades = part[is_core]
        if shades.size and shades.mean() > np.median(shades) + 3:
            ink[area][inside] = ndimage.white_tophat(part, window)[inside] * is_core[inside]
    return ink


def _darkened(ink: Gray) -> Gray:
    """A faint or blurred picture with its ink made as strong as print."""
    marks = (sample := ink[::3, ::3])[sample > TEXT_INK // 2]
    gain = min(150 / np.percentile(marks, 90), 2.5) if marks.size else 1
    return (np.arange(256) * gain).clip(0, 255).astype(np.uint8)[ink] if gain > 1 else ink


def _skew_degrees(ink: Gray) -> float:
    """The turn that makes the ink's rows and columns sharpest; 0 if that would move no pixel."""
    ys, xs = (ink[: 4 * SAMPLE_ROWS] > TEXT_INK).nonzero()
    if not ys.size:
        return 0
    chosen = np.random.default_rng(0).integers(ys.size, size=30_000)
    ys, xs = ys[chosen], xs[chosen]

    def sharpness(degrees: float) -> float:
        slope = math.tan(math.radians(degrees))
        profiles = (np.rint(ys - xs * slope).astype(int), np.rint(xs + ys * slope).astype(int))
        return float(sum((np.bincount(profile - profile.min()) ** 2).sum() for profile in profiles))

    best = 0.0
    for reach, count in ((MAX_SKEW_DEGREES, 49), (0.25, 21)):
        best = float(max(sorted(best + np.linspace(-reach, reach, count), key=abs), key=sharpness))
    return best if abs(math.radians(best)) * max(np.ptp(xs), np.ptp(ys)) > 1.5 else 0


def _text_height(ink: Gray) -> int:
    """The height of the taller characters, in pixels."""
    first = int((ink.max(axis=1) > TEXT_INK).argmax())
    labels, _ = ndimage.label(ink[first : first + 2 * SAMPLE_ROWS] > TEXT_INK, np.ones((3, 3)))
    sizes = [(rows.stop - rows.start, columns.stop - columns.start) for rows, columns in ndimage.find_objects(labels)]
    heights = [height for height, width in sizes if height >= 4 and height / 8 < width < 8 * height]
    return round(np.percentile(heights, 85)) if len(heights) >= 6 else 0


def _rules(ink: Gray, text_height: int) -> tuple[Mask, Mask]:
    """Thin straight lines. A short one counts only when joined to others, since characters have such strokes too."""
    thickness = max(text_height // 2, 7) | 1

    def lines(axis: int, length: float) -> Mask:
        along = ndimage.grey_opening(ink, int(length) | 1, axes=axis, mode="constant")
        strength = along - ndimage.grey_opening(along, thickness, axes=1 - axis, mode="constant")
        # JPEG's ringing draws pale lines beside text, but only short ones.
        is_long = ndimage.grey_opening(strength > RULE_INK, 4 * text_height + 1, axes=axis, mode="constant")
        found: Mask = is_long | (strength > 2 * RULE_INK)
        return found

    horizontal, vertical = lines(1, 2 * text_height), lines(0, 1.6 * text_height)
    labels, _ = ndimage.label(ndimage.maximum_filter(horizontal | vertical, thickness))  # a seal leaves gaps
    for number, area in enumerate(ndimage.find_objects(labels), 1):
        height, width = labels[area].shape
        if max(height, width) < 10 * text_height:
            strokes = labels[area] == number
            horizontal[area][strokes] = vertical[area][strokes] = False
    return horizontal, vertical
