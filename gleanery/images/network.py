"""A small convolutional network that slides along a line and says, at each step, which glyph is centred there.

It needs no cuts between glyphs, so touching and slanted type is no harder than any other.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gleanery.errors import refuse_newer_format
from gleanery.images.ink import Matrix, resized
from gleanery.images.line import InkLine

FORMAT = 1
WEIGHTS_PATH = Path(__file__).with_name("glyphs.npz")

BETWEEN, OTHER = " ", "?"
GLYPHS = f"{BETWEEN}0123456789.,¥$€£元万{OTHER}"
DIGIT_HEIGHT, ABOVE, BELOW = 16, 3, 5
ROWS = ABOVE + DIGIT_HEIGHT + BELOW
STEP = 2  # columns
MARGIN = 8  # blank columns at each end
# For each layer, the steps that it looks at and its width. Together they see two digits' breadth.
LAYERS = (((-1, 0, 1), 96), ((-1, 0, 1), 112), ((-3, 0, 3), 128), ((0,), 96), ((0,), len(GLYPHS)))


class Layer(NamedTuple):
    weights: Matrix
    bias: Matrix


class Strip(NamedTuple):
    """A line at the network's size, one row for each step. A column `x` of the image is at `x * scale + shift`."""

    steps: Matrix
    scale: float
    shift: float


def strip_of(line: InkLine, stretch: float = 1, nudge: int = 0) -> Strip:
    unit = line.height / DIGIT_HEIGHT
    pad = int(BELOW * unit) + 2
    width = max(round((line.right - line.left + 2) / unit * stretch), 1)
    box = (line.left + pad - 1, line.top + pad - ABOVE * unit, line.right + pad + 1, line.bottom + pad + BELOW * unit)
    pixels = resized(np.pad(line.ink, pad), width, ROWS, box)
    pixels = np.pad(pixels, ((0, 0), (MARGIN + nudge, MARGIN + (width + nudge) % STEP)))
    scale = width / (box[2] - box[0]) / STEP
    return Strip(pixels.T.reshape(-1, ROWS * STEP), scale, (MARGIN + nudge) / STEP - (line.left - 1) * scale)


def windows(values: Matrix, offsets: Sequence[int]) -> Matrix:
    """Each step's values beside its neighbours'. Strips end in blank margins, so wrapping around does no harm."""
    return np.hstack([np.roll(values, -offset, axis=0) for offset in offsets]) if len(offsets) > 1 else values


def forward(layers: Sequence[Layer], steps: Matrix) -> tuple[Matrix, list[Matrix]]:
    """Each step's probabilities over GLYPHS, and what each layer was given."""
    values, given = steps, []
    for layer, (offsets, _) in zip(layers, LAYERS, strict=True):
        given.append(windows(np.maximum(values, 0), offsets))
        values = given[-1] @ layer.weights + layer.bias
    odds = np.exp(values - values.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True), given


def save_layers(layers: Sequence[Layer], path: Path) -> None:
    """Weights are kept as bytes, with a scale for each unit."""
    arrays: dict[str, np.ndarray] = {"format": np.array(FORMAT)}
    for number, (weights, bias) in enumerate(layers):
        scale = np.abs(weights).max(axis=0) / 127
        arrays |= {f"w{number}": np.round(weights / scale).astype(np.int8), f"s{number}": scale, f"b{number}": bias}
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def shipped_layers() -> list[Layer]:
    with np.load(WEIGHTS_PATH) as stored:
        refuse_newer_format(WEIGHTS_PATH, int(stored["format"]), FORMAT)
        return [Layer(stored[f"w{n}"] * stored[f"s{n}"], stored[f"b{n}"]) for n in range(len(LAYERS))]
