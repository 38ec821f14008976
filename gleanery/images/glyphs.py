"""Decoding the classifier's output for a line into glyphs, each with a confidence."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from gleanery.images.ink import Matrix
from gleanery.images.line import InkLine, runs
from gleanery.images.network import GLYPHS, OTHER, Strip, forward, shipped_layers, strip_of

# The line is read at these widths and column offsets. A mistake seldom survives the change.
VIEWS = ((1.0, 0), (1.0, 1), (1.12, 0), (0.92, 1), (0.84, 0))
_POINT, _COMMA = GLYPHS.index("."), GLYPHS.index(",")
_SIGNS = [GLYPHS.index(sign) for sign in "¥$€£"]


class Glyph(NamedTuple):
    """A recognised character. Points and commas are both `.`, since their position says as much as their shape."""

    character: str
    confidence: float
    comma_chance: float
    column: float = 0
    """Where its centre stands in the image."""


def read_glyphs(line: InkLine) -> list[list[Glyph]]:
    """One reading for each view."""
    strips = [strip_of(line, stretch, nudge) for stretch, nudge in VIEWS]
    chances, _ = forward(shipped_layers(), np.concatenate([strip.steps for strip in strips]))
    parts = np.split(chances, np.cumsum([len(strip.steps) for strip in strips[:-1]]))
    return [_decode(part, strip) for part, strip in zip(parts, strips, strict=True)]


def _decode(chances: Matrix, strip: Strip) -> list[Glyph]:
    merged = chances.copy()
    merged[:, _POINT] += merged[:, _COMMA]
    merged[:, _COMMA] = 0
    best = merged[:, 1:].argmax(axis=1) + 1
    glyphs = []
    doubt = 0.0
    for start, end in runs(merged[:, 0] < 0.9):
        for number, group in groupby(range(start, end), key=lambda step: int(best[step])):
            steps = list(group)
            peak = steps[int(merged[steps, number].argmax())]
            # Taking one currency sign for another leaves the amount right.
            confidence = float(merged[peak, _SIGNS].sum() if number in _SIGNS else merged[peak, number])
            if 1 - merged[peak, 0] >= 0.5:
                comma_chance = float(chances[peak, _COMMA] / (merged[peak, _POINT] + 1e-9))
                glyphs.append(Glyph(GLYPHS[number], confidence, comma_chance, (peak + 0.5 - strip.shift) / strip.scale))
            elif GLYPHS[number] != OTHER:
                doubt = max(doubt, confidence)
    # A glyph that was nearly seen casts doubt on the whole line.
    return [glyph._replace(confidence=min(glyph.confidence, 1 - doubt)) for glyph in glyphs]
