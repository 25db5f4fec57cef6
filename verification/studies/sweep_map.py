"""A sweep as a picture, as text and as CSV."""

from __future__ import annotations

import csv
import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from lemmacheck.verification.report.escaping import spreadsheet
from lemmacheck.verification.studies.cells import AXES, Cell

_MARKERS = {"gaussian": ("o", "i.i.d. Gaussian W1"), "stratified": ("s", "stratified W1")}
_PROMISED = "#dbe6f3"
_FAILED_TO_HELD = ("#b2182b", "#fdb863", "#5fcfb0")


def _grouped(cells: Iterable[Cell], *axes: str) -> dict[tuple[Any, ...], list[Cell]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[tuple(getattr(cell, axis) for axis in axes)].append(cell)
    return dict(sorted(groups.items()))


def _promised_from(cells: Sequence[Cell]) -> float:
    return max(cell.promised_from or math.inf for cell in cells)


def _held_from(cells: Sequence[Cell]) -> float:
    """The least width of the grid at and above which the conclusions held on every seed."""
    failing = max((cell.m for cell in cells if not cell.held), default=0)
    return min((cell.m for cell in cells if cell.m > failing), default=math.inf)


def summary(cells: Sequence[Cell]) -> str:
    rows: list[tuple[str, ...]] = [(*AXES[1:], "T", "held from m", "hypotheses met from m", "promised from m")]
    for place, group in _grouped(cells, *AXES[1:], "T").items():
        unmet = max((cell.m for cell in group if cell.unmet), default=0)
        met = min((cell.m for cell in group if cell.m > unmet), default=math.inf)
        widths = (f"{m:.3g}" if m < math.inf else "none" for m in (_held_from(group), met, _promised_from(group)))
        rows.append((*(f"{value:g}" for value in place), *widths))
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, sizes)) for row in rows]
    for (kind,), group in _grouped(cells, "network").items():
        lines.append(f"{_MARKERS[kind][1]}: m = {min(c.m for c in group):g} to {max(c.m for c in group):g}")
    if missed := sorted({name for cell in cells if cell.m >= _promised_from([cell]) for name in cell.unmet}):
        lines.append(f"Not met by some runs of a promised width: {'; '.join(missed)}")
    if undecided := sum(cell.held is None for cell in cells):
        lines.append(f"{undecided} runs overflowed or gave NaN. They do not count as held.")
    if inside := sum(cell.held is False and not cell.unmet for cell in cells):
        lines.append(f"{inside} runs met every hypothesis and failed, in float64. Run the claim's checker.")
    return "\n".join(lines)


def table(cells: Sequence[Cell]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(field.name for field in fields(Cell))
    for cell in cells:
        values = asdict(cell).values()
        writer.writerow(spreadsheet("; ".join(value)) if isinstance(value, list) else value for value in values)
    return out.getvalue()


def panel_axes(grid: Mapping[str, Sequence[Any]]) -> tuple[str, list[str]]:
    """The axis with the most values runs up each panel, and there is a panel for each choice of the other two."""
    up = max(("gamma", "n", "eta"), key=lambda axis: len(grid[axis]))
    return up, [axis for axis in AXES[1:] if axis != up]


def picture(title: str, cells: Sequence[Cell], kind: str) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    up, others = panel_axes({axis: list(_grouped(cells, axis)) for axis in AXES})
    panels, levels = _grouped(cells, *others), len(_grouped(cells, up))
    columns = 1 if len(panels) <= 2 else 2
    rows = math.ceil(len(panels) / columns)
    figure = Figure((1.5 + 7 * columns, 1.3 + rows * (0.9 + 0.36 * levels)), layout="constrained")
    widths = [float(m) for cell in cells for m in (cell.m, cell.promised_from or cell.m)]
    margin = max(2, (max(widths) / min(widths)) ** 0.04)
    for index, (place, group) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, index, xscale="log", xlabel="width m", ylabel=up)
        axes.set(xlim=(min(widths) / margin, max(widths) * margin), ylim=(-0.5, levels - 0.5))
        axes.set_title(", ".join(f"{axis} = {value:g}" for axis, value in zip(others, place, strict=True)), size=10)
        dots = _draw(axes, _grouped(group, up))
    figure.colorbar(dots, ax=figure.axes, label="share of seeds that held", fraction=0.04, pad=0.02)
    style: dict[str, Any] = {"linestyle": "", "markersize": 8, "color": "#bbb"}
    legend = [Line2D([], [], marker=marker, label=label, **style) for marker, label in _MARKERS.values()]
    ring = Line2D([], [], marker="o", markeredgecolor="black", markeredgewidth=2, label="every hypothesis met", **style)
    promise = Patch(color=_PROMISED, label="widths that the claim promises")
    figure.legend(handles=[*legend, ring, promise], loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    figure.suptitle(textwrap.fill(title, 90 * columns), parse_math=False)
    out = io.BytesIO()
    figure.savefig(out, format=kind, dpi=130)
    return out.getvalue()


def _draw(axes: Any, levels: dict[tuple[Any, ...], list[Cell]]) -> Any:
    from matplotlib.colors import LinearSegmentedColormap

    colours = LinearSegmentedColormap.from_list("held", _FAILED_TO_HELD)
    axes.set_yticks(range(len(levels)), [f"{value:g}" for (value,) in levels])
    for height, level in enumerate(levels.values()):
        if (promised := _promised_from(level)) < math.inf:
            axes.fill_between([promised, axes.get_xlim()[1]], height - 0.42, height + 0.42, color=_PROMISED, lw=0)
        for (m, network), seeds in _grouped(level, "m", "network").items():
            share, met = sum(bool(cell.held) for cell in seeds) / len(seeds), not any(cell.unmet for cell in seeds)
            edge = {"edgecolors": "black" if met else "#777", "linewidths": 2 if met else 0.4}
            colour = {"c": [share], "cmap": colours, "vmin": 0, "vmax": 1}
            dots = axes.scatter([float(m)], [height], 80, marker=_MARKERS[network][0], **colour, **edge)
    return dots
