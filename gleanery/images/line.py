"""Finding the one line of text in a matrix of ink, without the frames, glare and specks around it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gleanery.images.ink import Mask, Matrix

INKED = 0.4
MIN_HEIGHT_PX = 7  # of a digit; most misreadings were of smaller type, whose points vanish
MIN_PHOTO_HEIGHT_PX = 56  # photographs of displays are larger than this, and nearly all rendered prices smaller
MAX_FRAME_PX = 3
MAX_OTHER_INK = 0.3  # as a share of the line's ink; more is a second line, and perhaps a second price


@dataclass(frozen=True)
class InkLine:
    """A line of text in an image. `top` and `bottom` bound the digits; commas and currency signs reach beyond."""

    ink: Matrix
    top: int
    bottom: int
    left: int
    right: int

    @property
    def height(self) -> int:
        return self.bottom - self.top


def find_line(ink: Matrix) -> InkLine | None:
    ink = _without_frame(ink)
    mask = ink > INKED
    if len(ink) >= MIN_PHOTO_HEIGHT_PX and _is_cluttered(mask):
        ink = ink * _digits_in_clutter(mask)
        mask = ink > INKED
    if not mask.any():
        return None
    profile = (ink * (ink > INKED / 2)).sum(axis=1)
    top, bottom = _band(profile, 0.25)
    margin = (bottom - top) // 3
    inside = profile[max(top - margin, 0) : bottom + margin].sum()
    columns = np.flatnonzero(mask[top:bottom].any(axis=0))
    if bottom - top < MIN_HEIGHT_PX or not len(columns) or profile.sum() - inside > MAX_OTHER_INK * inside:
        return None
    return InkLine(ink, top, bottom, int(columns[0]), int(columns[-1]) + 1)


def runs(flags: ArrayLike) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def run_lengths(mask: Mask) -> NDArray[np.int64]:
    """For each inked pixel, the length of the horizontal stroke that it is in."""
    flat = np.pad(mask, ((0, 0), (0, 1))).ravel()
    numbers = np.cumsum(~flat)
    lengths: NDArray[np.int64] = np.bincount(numbers, flat).astype(np.int64)[numbers] * flat
    return lengths.reshape(len(mask), -1)[:, :-1]


def _band(profile: Matrix, share: float) -> tuple[int, int]:
    """The heaviest stretch of rows that hold `share` of the usual row's ink, across the gaps between segments."""
    stretches = runs(profile >= share * np.median(profile[profile >= 0.15 * profile.max()]))
    gap = max(end - start for start, end in stretches) / 4 + 1
    merged = [stretches[0]]
    for start, end in stretches[1:]:
        merged[-1:] = [(merged[-1][0], end)] if start - merged[-1][1] <= gap else [merged[-1], (start, end)]
    return max(merged, key=lambda band: float(profile[band[0] : band[1]].sum()))


def _without_frame(ink: Matrix) -> Matrix:
    """Blank a ruled box or an underline: full rows near the edge, and the full columns that join them."""
    mask = ink > INKED
    rows = mask.mean(axis=1) > 0.92
    rows[len(rows) // 5 : -(len(rows) // 5) or None] = False
    if ink.shape[1] < 1.5 * len(ink) or not rows.any():
        return ink
    columns = mask.mean(axis=0) > 0.92
    columns[MAX_FRAME_PX:-MAX_FRAME_PX] = False
    return np.asarray(ink * ~rows[:, None] * ~columns, np.float32)


def _is_cluttered(mask: Mask) -> bool:
    """Whether there is clutter around the digits: ink at the edges, with a wide gap or a long horizontal line."""
    rim = len(mask) // 16
    has_rim = mask[:rim].any() or mask[-rim:].any() or mask[:, :rim].any() or mask[:, -rim:].any()
    strokes = (run_lengths(mask.T) >= len(mask) // 5).any(axis=1)
    widest_gap = max((end - start for start, end in runs(~strokes)), default=0)
    return bool(has_rim and (widest_gap > len(mask) / 3 or (run_lengths(mask) > len(mask)).any()))


def _digits_in_clutter(mask: Mask) -> Mask:
    """Keep the rows in which upright strokes stand, and in them the shapes that are large enough to be segments."""
    height = len(mask)
    mask = _without_specks(mask & (run_lengths(mask) < 0.6 * height), height // 20)
    upright = height // 5 <= run_lengths(mask.T).T
    strokes = runs(upright[height // 3 : -height // 3].sum(axis=0) >= height // 10)
    # Shade at the left edge stands apart from the digits, which a display aligns to the right.
    if len(strokes) > 1 and strokes[0][0] < height / 4 and strokes[1][0] - strokes[0][1] > 0.6 * height:
        del strokes[0]
    if not strokes:
        return np.zeros_like(mask)
    left = max(strokes[0][0] - int(0.4 * height), 0)  # the bars of a 3 or a 7 reach left of its upright strokes
    top, bottom = _band(upright[:, left:].sum(axis=1).astype(np.float32), 0.4)
    slack = (bottom - top) // 24
    mask[: max(top - slack, 0)] = mask[bottom + slack :] = mask[:, :left] = False
    bars = (run_lengths(mask) >= height // 7) & (height // 14 <= run_lengths(mask.T).T)
    seeds = upright | bars
    seeds[:, : max(strokes[0][0] - height // 8, 0)] = False
    kept = _touching(mask, seeds)
    foot = (slice(bottom - (bottom - top) // 5, None), slice(strokes[0][1], None))  # where decimal points are
    kept[foot] = mask[foot]
    return kept


def _touching(mask: Mask, seeds: Mask) -> Mask:
    """The ink that is connected to the seeds by a horizontal run and then a vertical one."""
    kept = mask & seeds
    for _ in range(2):
        numbers = np.cumsum(~mask).reshape(mask.shape)
        kept, mask = (mask & np.isin(numbers, numbers[kept])).T, mask.T
    return kept


def _without_specks(mask: Mask, size: int) -> Mask:
    """The mask without ink that is under about `size` pixels wide or high. Three rounds also remove ragged edges."""
    for _ in range(3):
        mask = (run_lengths(mask) >= size - 1) & (size <= run_lengths(mask.T).T)
    return mask
