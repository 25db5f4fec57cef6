"""Prints the engine's tables in docs/speed.md."""

import os
import statistics
from collections import defaultdict
from itertools import pairwise

import pytest

PEERS = ["JAX", "PyTorch", "NumPy"]
WIDTHS = [8, 10, 12, 16, 20, 22]  # the powers of two between which drawn shapes are grouped
SIZES = ["as given", "10 m", "10 T"]
TABLES = defaultdict(lambda: defaultdict(dict))
LOAD = os.getloadavg()[0]


@pytest.fixture(autouse=True)
def tabulate(benchmark):
    yield
    info = benchmark.extra_info
    if benchmark.stats and "table" in info:
        seconds = benchmark.stats.stats.min * info.get("scale", 1)
        TABLES[info["table"]][info["row"]][info["column"]] = info | {"seconds": seconds}


def markdown(head, rows):
    return ["", *(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *rows])]


def compared(table):
    times = {row: {who: cell["seconds"] for who, cell in cells.items()} for row, cells in table.items()}
    times = {row: each for row, each in times.items() if "lemmacheck" in each and len(each) > 1}
    return times, {
        row: min(each[who] for who in PEERS if who in each) / each["lemmacheck"] for row, each in times.items()
    }


def drawn(table):
    _, gains = compared(table)
    rows = []
    for low, high in [*pairwise(WIDTHS), (WIDTHS[0], WIDTHS[-1])]:
        if band := {shape: gain for shape, gain in gains.items() if 2**low <= shape[0] < 2**high}:
            mean, worst = statistics.geometric_mean(band.values()), min(band, key=band.get)
            counts = [len(band), f"{mean:.2f}x", sum(gain < 0.8 for gain in band.values())]
            rows.append([f"2^{low} to 2^{high}", *map(str, counts), f"{band[worst]:.2f}x at {worst}"])
    return markdown(["m", "shapes", "geometric mean", "under 0.8x", "least"], rows)


def peers(table):
    times, gains = compared(table)
    names = ["lemmacheck", *PEERS]
    rows = [
        [str(row), *(f"{each[who]:.3g} s" if who in each else "" for who in names), f"{gains[row]:.2f}x"]
        for row, each in times.items()
    ]
    mean = [["geometric mean", *[""] * len(names), f"{statistics.geometric_mean(gains.values()):.2f}x"]] if rows else []
    return markdown(["(m, n, d, T)", *names, "over the fastest peer"], rows + mean)


def growth(table):
    def text(cell):
        return f"{cell['seconds']:.3g} s, {cell['peak'] / 1e6:.0f} of {cell['limit'] / 1e6:.0f} MB" if cell else ""

    return markdown(["(m, n, d, T)", *SIZES], [[row, *map(text, map(each.get, SIZES))] for row, each in table.items()])


def stratified(table):
    rows = [[row, f"{each['seconds']['seconds']:.3g} s"] for row, each in table.items()]
    return markdown(["data", "m", "rows", "distinct sample points", "population", "T", "time"], rows)


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    terminalreporter.section(f"engine: {os.cpu_count()} cores, load {LOAD:.2f} at the start")
    for form in (peers, drawn, growth, stratified):
        if form.__name__ in TABLES:
            terminalreporter.write_line("\n".join(form(TABLES[form.__name__])))
