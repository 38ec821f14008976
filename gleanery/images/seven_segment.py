"""Reading seven-segment digits by which strokes are lit. Other typefaces give no reading."""

import numpy as np

from gleanery.images.ink import Mask
from gleanery.images.line import InkLine, run_lengths, runs

# Lit strokes, in the order: top, upper right, lower right, bottom, lower left, upper left, middle.
FIGURES = {
    "1111110": "0", "1101101": "2", "1111001": "3", "0110011": "4", "1011011": "5", "1011111": "6", "0011111": "6",
    "1110000": "7", "1110010": "7", "1111111": "8", "1111011": "9", "1110011": "9",
}  # fmt: skip
SLANTS = np.linspace(0, 0.24, 9)
MIN_HEIGHT_PX = 12  # under this, a stroke and the gap beside it share a pixel
LIT, DARK = 0.75, 0.3  # share of a stroke's length that is inked; between them, the figure is not read
MAX_STRAY = 0.12  # share of a figure's two counters that may be inked; diagonals and curves cross them


def read_segments(line: InkLine) -> str | None:
    """Digits and points, or None unless every glyph is plainly one of them."""
    if line.height < MIN_HEIGHT_PX:
        return None
    mask = _upright(line.ink[line.top : line.bottom, line.left : line.right] > 0.5)
    lengths = run_lengths(mask)[line.height / 4 < run_lengths(mask.T).T]
    if not lengths.size:
        return None
    stroke = int(np.median(lengths))
    # A point may touch the figure before it, so figures are cut by what stands above the foot of the line.
    foot = len(mask) - max(stroke + 1, len(mask) // 5)
    figures: list[tuple[int, int]] = []
    for start, end in runs(mask[:foot].sum(axis=0) > stroke / 3):
        if figures and start - figures[-1][1] <= stroke / 2 and end - figures[-1][0] < 0.7 * len(mask):
            start = figures.pop()[0]
        figures.append((start, end))
    text = ""
    for (start, end), (following, _) in zip(figures, [*figures[1:], (0, 0)], strict=False):
        if (digit := _figure(mask[:, start:end], stroke)) is None:
            return None
        text += digit + "." * _has_point(mask[foot:, end:following], stroke)
    return text if text.strip("1.") else None  # upright bars alone could be anything


def _upright(mask: Mask) -> Mask:
    """Undo the slant that leaves the columns most sharply inked or blank."""
    height, width = mask.shape
    rows, columns = np.nonzero(mask)
    shifted = [columns + np.round(slant * rows).astype(int) for slant in SLANTS]
    best = max(shifted, key=lambda moved: int((np.bincount(moved) ** 2).sum()))
    upright = np.zeros((height, width + height), bool)
    upright[rows, best] = True
    return upright


def _figure(glyph: Mask, stroke: int) -> str | None:
    height, width = glyph.shape

    def rows(start: float, end: float) -> Mask:
        return glyph[round(start * height) : round(end * height)]

    halves = (rows(0.22, 0.38), rows(0.62, 0.78))
    if width <= 1.8 * stroke:
        return "1" if all(half.any(axis=1).mean() >= LIT for half in halves) else None
    if not 0.3 * height <= width <= 0.8 * height or width < 2.6 * stroke:
        return None
    side = round(0.36 * width)
    if np.mean([half[:, side + 1 : -side - 1].mean() for half in halves if width > 2 * side + 2] or [1]) > MAX_STRAY:
        return None
    top, middle, bottom = (rows(*band)[:, side:-side].any(axis=0).mean() for band in ((0, 0.16), (0.4, 0.6), (0.84, 1)))
    left, right = ([half[:, part].any(axis=1).mean() for half in halves] for part in (slice(side), slice(-side, None)))
    strokes = (top, *right, bottom, *left[::-1], middle)
    return FIGURES.get("".join("1" if share >= LIT else "0" if share <= DARK else "?" for share in strokes))


def _has_point(gap: Mask, stroke: int) -> bool:
    return bool(gap.sum() >= max(stroke * stroke / 2, 1))
