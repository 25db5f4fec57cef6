"""Lays out the dependency graph: a box per named result with its steps beneath, and arrows from left to right."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.outline import Outline, Row

WIDTH, COLUMN, HEAD, CHIP, CHIPS_PER_ROW, GAP = 128, 158, 26, 17, 7, 12
Edge = tuple[int, int]


@dataclass
class Box:
    row: Row
    steps: list[Result]
    x: float = 0
    y: float = 0

    @property
    def height(self) -> float:
        return HEAD + (CHIP * math.ceil(len(self.steps) / CHIPS_PER_ROW) + 3 if self.steps else 0)

    def chips(self) -> list[tuple[Result, float, float]]:
        return [(s, 5 + i % CHIPS_PER_ROW * CHIP, HEAD + i // CHIPS_PER_ROW * CHIP) for i, s in enumerate(self.steps)]


@dataclass
class Graph:
    boxes: list[Box]
    arrows: list[tuple[Row, Row, str]] = field(default_factory=list)  # used, user, SVG path
    width: float = 0
    height: float = 0


def _edges(outline: Outline, index: dict[str, int]) -> list[Edge]:
    """What a step uses, its result uses. An arrow that a longer path implies is left out."""
    after: defaultdict[int, set[int]] = defaultdict(set)
    for result in outline.results:
        for name in filter(outline.rows.__contains__, result.uses):
            used, user = index.get(outline.top(outline.rows[name]).id), index[outline.top(result).id]
            if used is not None and used != user:
                after[used].add(user)

    def reaches(start: int, goal: int) -> bool:
        queue = [start]
        for node in queue:
            queue += after[node].difference(queue)
        return goal in queue

    for used, user in sorted((a, b) for a in after for b in after[a]):
        after[used].remove(user)
        if not reaches(used, user):
            after[used].add(user)
    return sorted((used, user) for used in after for user in after[used])


def layout(outline: Outline) -> Graph:
    from fast_sugiyama import from_edges

    boxes = [Box(row, [s for s in outline.steps.get(row.id, ()) if isinstance(s, Result)]) for row in outline.named]
    graph = Graph([box for box in boxes if box.steps or isinstance(box.row, Result)])
    boxes, placed = graph.boxes, set[int]()
    edges = _edges(outline, {box.row.id: i for i, box in enumerate(boxes)})
    linked = sorted({node for edge in edges for node in edge})
    numbered = [(linked.index(a), linked.index(b)) for a, b in edges]  # the library numbers bends after the nodes
    parts = from_edges(numbered, vertex_spacing=100, dummy_vertices=True, dummy_size=0.05) if edges else []
    for positions, _, _, links in sorted(parts, key=lambda part: min(node for node, _ in part[0])):
        real = {int(node): boxes[linked[int(node)]] for node, _ in positions if int(node) < len(linked)}
        top, first = min(x for _, (x, _) in positions), max(y for _, (_, y) in positions)
        spots: dict[int, tuple[float, float]] = {}
        floors: defaultdict[float, float] = defaultdict(lambda: graph.height)  # each column's first free height
        for node, (across, layer) in sorted(positions, key=lambda position: position[1]):
            x = round((first - layer) / 100) * COLUMN
            spots[int(node)] = x, (y := max(floors[x], graph.height + (across - top) / 100 * (HEAD + GAP)))
            floors[x] = y + (real[int(node)].height + GAP if node in real else HEAD)
        onward = {int(a): int(b) for a, b in links or () if a not in real}
        for start, following in links or ():
            if start in real:
                route = [int(start), int(following)]
                while route[-1] not in real:
                    route.append(onward[route[-1]])
                graph.arrows.append((real[route[0]].row, real[route[-1]].row, _curve([spots[n] for n in route])))
        for node, box in real.items():
            box.x, box.y = spots[node]
            placed.add(linked[node])
        graph.height = max(floors.values()) + GAP
    columns = max([6, *(round(box.x / COLUMN) + 1 for box in boxes)])
    loose = [box for i, box in enumerate(boxes) if i not in placed]
    for start in range(0, len(loose), columns):
        for i, box in enumerate(line := loose[start : start + columns]):
            box.x, box.y = i * COLUMN, graph.height
        graph.height += max(box.height for box in line) + GAP
    graph.width = max((box.x + WIDTH for box in boxes), default=0)
    return graph


def _curve(corners: list[tuple[float, float]]) -> str:
    """Level within a column, and bending only in the gaps between columns."""
    path = f"M{corners[0][0] + WIDTH},{corners[0][1] + HEAD / 2:.1f}"
    for (x0, y0), (x1, y1) in pairwise(corners):
        middle, y0, y1 = (x0 + WIDTH + x1) / 2, y0 + HEAD / 2, y1 + HEAD / 2
        path += f"H{x0 + WIDTH}C{middle},{y0:.1f} {middle - 6},{y1:.1f} {x1 - 6},{y1:.1f}H{x1 - 1}"
    return path
