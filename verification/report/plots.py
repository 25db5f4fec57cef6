"""A plot's geometry for the SVG template, and its CSV.

Drawn here because Matplotlib would take longer over a report's plots than all else that is rendered.
"""

from __future__ import annotations

import csv
import io
import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from lemmacheck.verification.harness.result import Plot, Series
from lemmacheck.verification.report.escaping import spreadsheet
from lemmacheck.verification.report.wording import DIGITS, figure

LEFT, RIGHT, TOP, BOTTOM = 62, 440, 10, 230  # the frame, in a picture of 460 by 256
MARGIN = 1 / 25  # of the range of the values, left free at each end
MOST_TICKS = 6
MOST_MARKERS = 24  # a line with more points gets none
# Values are drawn only between these sizes, so that margins and powers of ten around them stay inside float64.
SMALLEST, LARGEST = 1e-300, 1e306
FLAT = 1e-9  # a range below this share of its values is round-off, and is drawn as one value
FEW_DECADES, PART_OF_A_DECADE = 2, 0.8  # a shorter log axis gets ticks at 1, 2 and 5, or else evenly spaced ones
FLOAT_DIGITS = 17  # tell any two floats apart
Point = tuple[float, float]


class Axis:
    def __init__(self, values: Iterable[float | None], log: bool, start: float, end: float) -> None:
        self.log, self.start, self.end = log, start, end
        scaled = [place for value in values if (place := self._scaled(value)) is not None] or [0.0]
        low, high = min(scaled), max(scaled)
        margin = self._margin(low, high)
        self.low, self.high = low - margin, high + margin

    def _margin(self, low: float, high: float) -> float:
        size = max(abs(low), abs(high), 1 if self.log else SMALLEST / FLAT)
        if high - low > FLAT * size:
            return (high - low) * MARGIN
        if self.log:
            return 0.5
        return max(abs(high) / 2, SMALLEST) if high else 1

    def _scaled(self, value: float | None) -> float | None:
        if value is None or not abs(value) < LARGEST or (self.log and value < SMALLEST):
            return None
        return math.log10(value) if self.log else float(value)

    def _pixel(self, scaled: float) -> float:
        share = (scaled - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def place(self, value: float | None) -> float | None:
        scaled = self._scaled(value)
        return None if scaled is None else self._pixel(scaled)

    def ticks(self) -> list[tuple[float, str]]:
        if self.log and self.high - self.low >= FEW_DECADES:
            powers = _round_numbers(self.low, self.high, least_step=1)
            return [(self._pixel(power), figure(f"1e{power:.0f}")) for power in powers]
        values = self._tick_values()
        digits = _digits_to_tell_apart(values)
        places = {value: self.place(value) for value in values}
        return [(place, figure(f"{value:.{digits}g}")) for value, place in places.items() if place is not None]

    def _tick_values(self) -> list[float]:
        if not self.log:
            return _round_numbers(self.low, self.high)
        if self.high - self.low < PART_OF_A_DECADE:
            return _round_numbers(10**self.low, 10**self.high)
        candidates = product(range(math.floor(self.low), math.ceil(self.high)), (1, 2, 5))
        return [
            digit * 10.0**power for power, digit in candidates if self.low <= power + math.log10(digit) <= self.high
        ]


def _digits_to_tell_apart(values: list[float]) -> int:
    for digits in range(DIGITS, FLOAT_DIGITS):
        if len({f"{value:.{digits}g}" for value in values}) == len(values):
            return digits
    return FLOAT_DIGITS


def _round_numbers(low: float, high: float, least_step: float = 10 * sys.float_info.min) -> list[float]:
    """A few multiples of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / MOST_TICKS, least_step)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(digit * unit for digit in (1, 2, 5, 10) if digit * unit >= rough)
    return [multiple * step for multiple in range(math.ceil(low / step), math.floor(high / step) + 1)]


@dataclass
class Trace:
    path: str
    markers: list[Point]


@dataclass
class Drawing:
    x: Axis
    y: Axis
    traces: list[Trace]
    marks: list[tuple[float, str]]
    omitted: int  # points that the axes cannot show

    @property
    def is_empty(self) -> bool:
        """The first series is what a plot is about, and the others are there to compare it with."""
        return not (self.traces and (self.traces[0].path or self.traces[0].markers))


def draw(plot: Plot) -> Drawing:
    x = Axis([*(value for line in plot.series for value in line.x), *plot.x_marks.values()], plot.log_x, LEFT, RIGHT)
    y = Axis((value for line in plot.series for value in line.y), plot.log_y, BOTTOM, TOP)
    traces, omitted = [], 0
    for line in plot.series:
        pieces = _pieces(line, x, y)
        omitted += len(pieces) - 1
        traces.append(_trace(line, [piece for piece in pieces if piece]))
    marks = [(place, name) for name, value in plot.x_marks.items() if (place := x.place(value)) is not None]
    return Drawing(x, y, traces, marks, omitted)


def _pieces(line: Series, x: Axis, y: Axis) -> list[list[Point]]:
    """Each point that the axes cannot show ends a piece."""
    pieces: list[list[Point]] = [[]]
    for across, up in zip(map(x.place, line.x), map(y.place, line.y), strict=False):
        if across is None or up is None:
            pieces.append([])
        elif pieces[-1][-1:] != [(across, up)]:
            pieces[-1].append((across, up))
    return pieces


def _trace(line: Series, pieces: list[list[Point]]) -> Trace:
    mark_all = line.points or len(line.x) <= MOST_MARKERS
    marked = [point for piece in pieces if mark_all or len(piece) == 1 for point in piece]
    strokes = ["M" + " ".join(f"{across:g},{up:g}" for across, up in piece) for piece in pieces]
    return Trace("" if line.points else "".join(strokes), list(dict.fromkeys(marked)))


def table(plot: Plot) -> str:
    """One row per point, and one without a y per vertical mark."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["series", spreadsheet(plot.x_label), spreadsheet(plot.y_label)])
    for line in plot.series:
        writer.writerows([spreadsheet(line.label), *point] for point in zip(line.x, line.y, strict=False))
    writer.writerows([spreadsheet(name), value, None] for name, value in plot.x_marks.items())
    return out.getvalue()
