"""A sweep as a picture, as text and as CSV."""

from __future__ import annotations

import csv
import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import asdict, fields
from typing import TYPE_CHECKING

from lemmacheck.verification.report.escaping import spreadsheet
from lemmacheck.verification.studies.cells import AXES, Cell

if TYPE_CHECKING:  # Matplotlib takes half a second to import, and only the picture needs it
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.lines import Line2D

_MARKERS = {"gaussian": ("o", "i.i.d. Gaussian W1"), "stratified": ("s", "stratified W1")}
_PROMISED = "#dbe6f3"
_FAILED_TO_HELD = ("#b2182b", "#fdb863", "#5fcfb0")

# The layout was chosen by eye. Lengths are in inches.
_PANEL_WIDTH, _COLOUR_BAR_WIDTH = 7, 1.5
_LEVEL_HEIGHT, _PANEL_LABELS_HEIGHT, _TITLE_AND_LEGEND_HEIGHT = 0.36, 0.9, 1.3
_BAND_HALF_HEIGHT = 0.42  # of a level
_SIDE_ROOM = 0.04  # beside the outermost widths, as a share of the logarithmic axis
_TITLE_CHARACTERS = 90  # that fit above a panel


def _grouped(cells: Iterable[Cell], *axes: str) -> dict[tuple[float, ...], list[Cell]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[tuple(getattr(cell, axis) for axis in axes)].append(cell)
    return dict(sorted(groups.items()))


def _by_network(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    groups = {kind: [cell for cell in cells if cell.network == kind] for kind in _MARKERS}
    return {kind: group for kind, group in groups.items() if group}


def _promised_from(cells: Sequence[Cell]) -> float:
    return max(cell.promised_from or math.inf for cell in cells)


def _least_width(cells: Sequence[Cell], good: Callable[[Cell], bool]) -> float:
    """The least width of the grid at and above which every cell is good."""
    bad = max((cell.m for cell in cells if not good(cell)), default=0)
    return min((cell.m for cell in cells if cell.m > bad), default=math.inf)


def summary(cells: Sequence[Cell]) -> str:
    rows: list[tuple[str, ...]] = [(*AXES[1:], "T", "held from m", "hypotheses met from m", "promised from m")]
    for place, group in _grouped(cells, *AXES[1:], "T").items():
        held = _least_width(group, lambda cell: bool(cell.held))
        met = _least_width(group, lambda cell: not cell.unmet)
        widths = (f"{m:.3g}" if m < math.inf else "none" for m in (held, met, _promised_from(group)))
        rows.append((*(f"{value:g}" for value in place), *widths))
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, sizes)) for row in rows]
    for kind, group in _by_network(cells).items():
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


def panel_axes(grid: Mapping[str, Sized]) -> tuple[str, list[str]]:
    """The axis with the most values runs up each panel, and there is a panel for each choice of the other two."""
    up = max(("gamma", "n", "eta"), key=lambda axis: len(grid[axis]))
    return up, [axis for axis in AXES[1:] if axis != up]


def picture(title: str, cells: Sequence[Cell], kind: str) -> bytes:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    up, others = panel_axes({axis: _grouped(cells, axis) for axis in AXES})
    panels, levels = _grouped(cells, *others), len(_grouped(cells, up))
    columns = 1 if len(panels) <= 2 else 2
    rows = math.ceil(len(panels) / columns)
    width = _COLOUR_BAR_WIDTH + _PANEL_WIDTH * columns
    height = _TITLE_AND_LEGEND_HEIGHT + rows * (_PANEL_LABELS_HEIGHT + _LEVEL_HEIGHT * levels)
    figure = Figure((width, height), layout="constrained")
    colours = ScalarMappable(Normalize(0, 1), LinearSegmentedColormap.from_list("held", _FAILED_TO_HELD))

    widths = [float(m) for cell in cells for m in (cell.m, cell.promised_from or cell.m)]
    room = max(2, (max(widths) / min(widths)) ** _SIDE_ROOM)
    for index, (place, group) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, index, xscale="log", xlabel="width m", ylabel=up)
        axes.set(xlim=(min(widths) / room, max(widths) * room), ylim=(-0.5, levels - 0.5))
        axes.set_title(", ".join(f"{axis} = {value:g}" for axis, value in zip(others, place, strict=True)), size=10)
        _draw(axes, _grouped(group, up), colours)

    figure.colorbar(colours, ax=figure.axes, label="share of seeds that held", fraction=0.04, pad=0.02)
    kinds = [_legend_dot(marker, label) for marker, label in _MARKERS.values()]
    ring = _legend_dot("o", "every hypothesis met")
    ring.set(markeredgecolor="black", markeredgewidth=2)
    promise = Patch(color=_PROMISED, label="widths that the claim promises")
    figure.legend(handles=[*kinds, ring, promise], loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    figure.suptitle(textwrap.fill(title, _TITLE_CHARACTERS * columns), parse_math=False)
    out = io.BytesIO()
    figure.savefig(out, format=kind, dpi=130)
    return out.getvalue()


def _legend_dot(marker: str, label: str) -> Line2D:
    from matplotlib.lines import Line2D

    return Line2D([], [], marker=marker, label=label, linestyle="", markersize=8, color="#bbb")


def _draw(axes: Axes, levels: Mapping[tuple[float, ...], list[Cell]], colours: ScalarMappable) -> None:
    """One panel: at each level a band over the promised widths, and a dot for all the seeds of each width."""
    axes.set_yticks(range(len(levels)), [f"{value:g}" for (value,) in levels])
    for height, level in enumerate(levels.values()):
        if (promised := _promised_from(level)) < math.inf:
            bottom, top = height - _BAND_HALF_HEIGHT, height + _BAND_HALF_HEIGHT
            axes.fill_between([promised, axes.get_xlim()[1]], bottom, top, color=_PROMISED, lw=0)
        for (m,), seeds in _grouped(level, "m").items():
            share = sum(bool(cell.held) for cell in seeds) / len(seeds)
            met = not any(cell.unmet for cell in seeds)
            axes.scatter(
                [float(m)],
                [height],
                s=80,
                marker=_MARKERS[seeds[0].network][0],
                color=colours.cmap(share),
                edgecolors="black" if met else "#777",
                linewidths=2 if met else 0.4,
            )
