"""Values over time, as shares of a chart's width and height. The template draws them, so they fit any screen."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from gleanery.portal.formats import number

_STEPS = 4
_TIME_LABELS = 4  # what a phone has room for
_MAX_DOTS = 60
_WIDEST_BAR = 6.0


class Period(NamedTuple):
    start: datetime
    end: datetime
    value: float


class Dot(NamedTuple):
    x: float
    y: float
    at: str
    value: str


class ChartLine(NamedTuple):
    name: str
    path: str
    dots: list[Dot]


@dataclass(frozen=True)
class Chart:
    lines: list[ChartLine]
    levels: list[tuple[float, str]]
    times: list[tuple[float, str]]
    bar_width: float
    """Zero unless the dots are drawn as bars."""


def chart(series: Mapping[str, Sequence[Period]], *, from_zero: bool = False, has_bars: bool = False) -> Chart | None:
    """A value holds for its whole period, so lines move in steps. A line breaks where its periods do not meet."""
    periods = [period for line in series.values() for period in line]
    if not periods:
        return None
    start = min(period.start for period in periods)
    span = max(max(period.end for period in periods) - start, timedelta(minutes=_TIME_LABELS))
    values = [period.value for period in periods] + [0] * from_zero
    levels = _levels(min(values), max(values))
    is_daily = all(period.start.time() == datetime.min.time() for period in periods)
    pattern = "%Y-%m-%d" if is_daily else "%Y-%m-%d %H:%M"

    def x(at: datetime) -> float:
        return round(100 * ((at - start) / span), 2)

    def y(value: float) -> float:
        return round(100 * (levels[-1] - value) / (levels[-1] - levels[0]), 2)

    lines = []
    for name, line in series.items():
        dotted = line if has_bars or len(line) <= _MAX_DOTS else ()
        dots = [Dot(x(one.start), y(one.value), f"{one.start:{pattern}}", number(one.value)) for one in dotted]
        lines.append(ChartLine(name, "" if has_bars else _path(line, x, y), dots))
    bar_width = min(_WIDEST_BAR, 80 * (timedelta(days=1) / span)) if has_bars else 0
    times = [(x(at), text) for at, text in _times(start, span, is_daily)]
    return Chart(lines, [(y(level), number(level)) for level in levels], times, round(bar_width, 3))


def _path(line: Sequence[Period], x: Callable[[datetime], float], y: Callable[[float], float]) -> str:
    moves, reached = [], None
    for start, end, value in line:
        moves.append(f"V{y(value)}H{x(end)}" if start == reached else f"M{x(start)} {y(value)}H{x(end)}")
        reached = end
    return "".join(moves)


def _levels(low: float, high: float) -> list[float]:
    """Round axis values that enclose the data."""
    if low == high:
        low, high = (low - abs(low) / 10, high + abs(high) / 10) if low else (0, _STEPS)
    rough = max((high - low) / _STEPS, 1 if low == int(low) and high == int(high) else 0.01)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [round(step * count, 4) for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _times(start: datetime, span: timedelta, is_daily: bool) -> list[tuple[datetime, str]]:
    step = span / _TIME_LABELS
    if is_daily or span > timedelta(days=2):
        step = timedelta(days=math.ceil(step / timedelta(days=1)))
    pattern = "%H:%M" if step < timedelta(days=1) else "%m-%d" if span < timedelta(days=300) else "%Y-%m"
    times = (start + step * count for count in range(_TIME_LABELS + 1))
    return [(at, f"{at:{pattern}}") for at in times if at <= start + span]
