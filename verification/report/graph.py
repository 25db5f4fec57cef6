"""Lays out the dependency graph: a box per named result with its steps beneath, and arrows that run downwards."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.outline import Outline, Row

WIDTH, HEAD, CHIP, CHIPS_PER_ROW = 128, 26, 17, 7
COLUMN, GAP, SPREAD = WIDTH + 14, 38, 850  # across, between layers, and the width to aim for
Edge = tuple[int, int]


@dataclass
class Box:
    row: Row
    variants: list[Result] = field(default_factory=list)  # its repair and its core, a line each
    steps: list[Result] = field(default_factory=list)
    x: float = 0
    y: float = 0

    @property
    def height(self) -> float:
        lines = len(self.variants) + math.ceil(len(self.steps) / CHIPS_PER_ROW)
        return HEAD + (CHIP * lines + 3 if lines else 0)

    def chips(self) -> list[tuple[Result, str, int, int, int]]:
        """What sits under the name, each with its caption, x, y and width."""
        top = HEAD + CHIP * len(self.variants)
        return [
            (row, "repaired" if row.repairs else "core", 5, HEAD + i * CHIP, CHIPS_PER_ROW * CHIP - 2)
            for i, row in enumerate(self.variants)
        ] + [
            (row, "", 5 + i % CHIPS_PER_ROW * CHIP, top + i // CHIPS_PER_ROW * CHIP, CHIP - 2)
            for i, row in enumerate(self.steps)
        ]


class Slot(NamedTuple):
    """Where a box, or an arrow passing by, crosses its layer."""

    x: float
    top: float
    bottom: float


@dataclass
class Graph:
    boxes: list[Box]
    arrows: list[tuple[Row, Row, str]] = field(default_factory=list)  # used, user, SVG path
    width: float = 0
    height: float = 0


def _boxes(outline: Outline, named: list[Row]) -> list[Box]:
    originals = {row.id for row in named if not getattr(row, "repairs", "") and not row.id.endswith("-core")}
    boxes: dict[str, Box] = {}
    for row in sorted(named, key=lambda row: row.id not in originals):
        home = getattr(row, "repairs", "") or row.id.removesuffix("-core")
        if isinstance(row, Result) and home != row.id and home in originals:
            boxes[home].variants.append(row)
        else:
            boxes[home := row.id] = Box(row)
        boxes[home].steps += [step for step in outline.steps.get(row.id, ()) if isinstance(step, Result)]
    return [box for box in boxes.values() if box.chips() or isinstance(box.row, Result)]


def _edges(outline: Outline, index: dict[str, int]) -> list[Edge]:
    """What a step uses, its result uses. An arrow that closes a cycle, or that a longer path implies, is left out."""
    after: defaultdict[int, set[int]] = defaultdict(set)

    def reaches(start: int, goal: int) -> bool:
        queue = [start]
        for node in queue:
            queue += after[node].difference(queue)
        return goal in queue

    for result in sorted(outline.results, key=lambda result: result.id not in index):
        for name in filter(outline.rows.__contains__, result.uses):
            used, user = index.get(outline.top(outline.rows[name]).id), index.get(outline.top(result).id)
            if used is not None and user is not None and not reaches(user, used):
                after[used].add(user)
    for used, user in sorted((a, b) for a in after for b in after[a]):
        after[used].remove(user)
        if not reaches(used, user):
            after[used].add(user)
    return sorted((used, user) for used in after for user in after[used])


def layout(outline: Outline, named: list[Row]) -> list[Graph]:
    """The connected parts among `named`, the largest first."""
    from fast_sugiyama import from_edges

    boxes = _boxes(outline, named)
    edges = _edges(outline, {row.id: i for i, box in enumerate(boxes) for row in (box.row, *box.variants)})
    linked = sorted({node for edge in edges for node in edge})
    numbered = [(linked.index(a), linked.index(b)) for a, b in edges]  # the library numbers bends after the nodes
    parts = from_edges(numbered, vertex_spacing=100, dummy_vertices=True, dummy_size=0.05) if edges else []
    graphs = [_part(positions, links, [boxes[i] for i in linked]) for positions, _, _, links in parts]
    graphs += [Graph([box], width=WIDTH, height=box.height) for i, box in enumerate(boxes) if i not in linked]
    return sorted(graphs, key=lambda graph: (-len(graph.boxes), named.index(graph.boxes[0].row)))


def _part(positions: Any, links: Any, boxes: list[Box]) -> Graph:
    """Keeps the library's layers and its order within each, and makes room for boxes of our sizes."""
    real = {node: boxes[node] for node, _ in sorted(positions) if node < len(boxes)}
    graph, slots, top = Graph(list(real.values())), dict[int, Slot](), 0.0
    left = min(x for _, (x, _) in positions)
    squeeze = min(COLUMN / 100, SPREAD / max(1, *(x - left for _, (x, _) in positions)))
    for _, group in groupby(sorted(positions, key=lambda at: (-at[1][1], at[1][0])), key=lambda at: at[1][1]):
        layer, free = [(node, (x - left) * squeeze) for node, (x, _) in group], 0.0
        graph.height = top + max((real[node].height for node, _ in layer if node in real), default=0)
        for node, wished in layer:
            width = WIDTH if node in real else 0
            x = max(free, wished + (WIDTH - width) / 2)
            slots[node], free = Slot(x + width / 2, top, graph.height), x + width + COLUMN - WIDTH
            graph.width = max(graph.width, x + width)
            if node in real:
                real[node].x, real[node].y = x, top
        top = graph.height + GAP
    onward = {a: b for a, b in links if a not in real}
    for route in sorted([a, b] for a, b in links if a in real):
        while route[-1] not in real:
            route.append(onward[route[-1]])
        used, user = real[route[0]], real[route[-1]]
        graph.arrows.append((used.row, user.row, _curve(used, [slots[node] for node in route])))
    return graph


def _curve(used: Box, slots: list[Slot]) -> str:
    """Straight through a layer, and bending only between layers."""
    path = f"M{slots[0].x:.1f},{used.y + used.height}"
    for one, other in pairwise(slots):
        x = other.x + max(-45, min(45, (one.x - other.x) / 6)) * (other is slots[-1])  # arrowheads fan out
        middle = (one.bottom + other.top - 6) / 2
        path += f"V{one.bottom}C{one.x:.1f},{middle} {x:.1f},{middle} {x:.1f},{other.top - 6}v6"
    return path
