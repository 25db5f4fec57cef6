"""A plot's geometry for the SVG template, and its CSV.

Drawn here because Matplotlib would take longer over a report's plots than all else that is rendered.
"""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterable
from dataclasses import dataclass

from lemmacheck.verification.harness.result import Plot
from lemmacheck.verification.report.escaping import spreadsheet
from lemmacheck.verification.report.wording import figure

LEFT, RIGHT, TOP, BOTTOM = 62, 440, 10, 230  # the frame, in a picture of 460 by 256
Point = tuple[float, float]


class Axis:
    def __init__(self, values: Iterable[float | None], log: bool, start: float, end: float) -> None:
        self.log, self.start, self.end = log, start, end
        scaled = [place for value in values if (place := self._scaled(value)) is not None] or [0.0]
        low, high = min(scaled), max(scaled)
        flat = high - low <= 1e-9 * max(abs(low), abs(high), 1 if log else 1e-290)
        margin = (0.5 if log else max(abs(high) / 2, 1e-300) if high else 1) if flat else (high - low) / 25
        self.low, self.high = low - margin, high + margin

    def _scaled(self, value: float | None) -> float | None:
        if value is None or not abs(value) < 1e306 or (self.log and value < 1e-300):
            return None
        return math.log10(value) if self.log else float(value)

    def _pixel(self, scaled: float) -> float:
        return round(self.start + (scaled - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    def place(self, value: float | None) -> float | None:
        return None if (scaled := self._scaled(value)) is None else self._pixel(scaled)

    def ticks(self) -> list[tuple[float, str]]:
        if self.log and self.high - self.low >= 2:
            return [(self._pixel(k), figure(f"1e{k:.0f}")) for k in _round_numbers(self.low, self.high, least=1)]
        if not self.log:
            values = _round_numbers(self.low, self.high)
        elif self.high - self.low < 0.8:
            values = _round_numbers(10**self.low, 10**self.high)
        else:
            decades = range(math.floor(self.low), math.ceil(self.high))
            values = [k * 10.0**e for e in decades for k in (1, 2, 5) if self.low <= e + math.log10(k) <= self.high]
        digits = next((d for d in range(4, 17) if len({f"{v:.{d}g}" for v in values}) == len(values)), 17)
        return [(place, figure(f"{value:.{digits}g}")) for value in values if (place := self.place(value)) is not None]


def _round_numbers(low: float, high: float, least: float = 1e-305) -> list[float]:
    """Up to six multiples of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / 6, least)
    step = next(step for k in (1, 2, 5, 10) if (step := k * 10.0 ** math.floor(math.log10(rough))) >= rough)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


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


def draw(plot: Plot) -> Drawing:
    x = Axis([*(value for line in plot.series for value in line.x), *plot.x_marks.values()], plot.log_x, LEFT, RIGHT)
    y = Axis((value for line in plot.series for value in line.y), plot.log_y, BOTTOM, TOP)
    traces, omitted = [], 0
    for line in plot.series:
        runs: list[list[Point]] = [[]]  # a missing value breaks the line
        for across, up in zip(map(x.place, line.x), map(y.place, line.y), strict=False):
            if across is None or up is None:
                runs.append([])
                omitted += 1
            elif (across, up) not in runs[-1][-1:]:
                runs[-1].append((across, up))
        marked = [point for run in runs for point in run if line.points or len(run) == 1 or len(line.x) <= 24]
        path = "".join("M" + " ".join(f"{a:g},{b:g}" for a, b in run) for run in runs if run and not line.points)
        traces.append(Trace(path, list(dict.fromkeys(marked))))
    marks = [(place, name) for name, value in plot.x_marks.items() if (place := x.place(value)) is not None]
    return Drawing(x, y, traces, marks, omitted)


def table(plot: Plot) -> str:
    """One row per point, and one without a y per vertical mark."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["series", spreadsheet(plot.x_label), spreadsheet(plot.y_label)])
    for line in plot.series:
        writer.writerows([spreadsheet(line.label), *point] for point in zip(line.x, line.y, strict=False))
    writer.writerows([spreadsheet(name), value, None] for name, value in plot.x_marks.items())
    return out.getvalue()
