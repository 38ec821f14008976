"""A shop's typeface, learned from its price images that were clear, to settle the glyphs of those that were not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from gleanery.images.glyphs import Glyph
from gleanery.images.ink import Matrix
from gleanery.images.line import INKED, InkLine, runs

MAX_SHAPES = 2_000
MAX_PIXEL_DIFFERENCE = 0.45  # of full ink. Another digit differs by a whole stroke somewhere, and JPEG noise by less
MAX_DIFFERENCE = 0.03  # squared, as a share of the ink


@dataclass
class Typeface:
    shapes: list[tuple[Matrix, tuple[Glyph, ...]]] = field(default_factory=list)
    """Each stretch of ink between blank columns, with the glyphs that it spells."""

    def learn(self, line: InkLine, glyphs: Sequence[Glyph]) -> None:
        """`glyphs` is a sure reading of the line."""
        pieces = _pieces(line)
        spelled = _by_piece(pieces, glyphs)
        for piece, own in zip(pieces, spelled, strict=True) if all(spelled) else ():
            if len(self.shapes) < MAX_SHAPES:
                self.shapes.append((_shape(line, piece), tuple(glyph._replace(confidence=1) for glyph in own)))

    def settled(self, line: InkLine, readings: Sequence[Sequence[Glyph]]) -> list[list[Glyph]]:
        """The readings with each known shape's glyphs in place of their own, less those that skip an unknown shape."""
        pieces = _pieces(line)
        alike = (self._alike(_shape(line, piece)) for piece in pieces)
        known = [each[0] if len(set(map(_text, each))) == 1 else () for each in alike]
        merged = ([sure or own for sure, own in zip(known, _by_piece(pieces, each), strict=True)] for each in readings)
        return [[glyph for part in parts for glyph in part] for parts in merged if all(parts)]

    def _alike(self, shape: Matrix) -> list[tuple[Glyph, ...]]:
        return [glyphs for known, glyphs in self.shapes if _is_same(known, shape)]


def _text(glyphs: Sequence[Glyph]) -> str:
    return "".join(glyph.character for glyph in glyphs)


def _pieces(line: InkLine) -> list[tuple[int, int]]:
    return runs((line.ink > INKED).any(axis=0))


def _by_piece(pieces: Sequence[tuple[int, int]], glyphs: Sequence[Glyph]) -> list[tuple[Glyph, ...]]:
    def nearest(glyph: Glyph) -> tuple[int, int]:
        return min(pieces, key=lambda piece: max(piece[0] - glyph.column, glyph.column - piece[1]))

    return [tuple(glyph for glyph in glyphs if nearest(glyph) == piece) for piece in pieces]


def _shape(line: InkLine, piece: tuple[int, int]) -> Matrix:
    """The piece's ink, with room for a comma's tail. It keeps its height on the line."""
    margin = line.height // 3
    return np.pad(line.ink, ((margin, margin), (0, 0)))[line.top : line.bottom + 2 * margin, slice(*piece)]


def _is_same(first: Matrix, second: Matrix) -> bool:
    """Whether two shapes are one glyph at one size, allowing for edges that were cut a pixel apart."""
    (rows, columns), (other_rows, other_columns) = first.shape, second.shape
    if abs(rows - other_rows) > 1 or abs(columns - other_columns) > 1:
        return False
    if abs(first.sum() - second.sum()) > first.sum() / 4:  # spares most of the comparisons below
        return False
    for down, right in product(range(3), repeat=2):
        difference = np.zeros((rows + 3, columns + 3), np.float32)
        difference[1 : rows + 1, 1 : columns + 1] = first
        difference[down : down + other_rows, right : right + other_columns] -= second
        is_close = np.square(difference).sum() < MAX_DIFFERENCE * np.square(first).sum()
        if is_close and np.abs(difference).max() < MAX_PIXEL_DIFFERENCE:
            return True
    return False
