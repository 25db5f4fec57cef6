"""Lays out the dependency graph: a box per named result with its steps beneath, and arrows that run downwards."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, cast

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.outline import CORE, Outline
from lemmacheck.verification.report.tally import Row, is_added

# Sizes in pixels, chosen by eye for the index at its full width.
WIDTH = 128  # of a box
HEAD = 26  # the height of its name
CHIP = 17  # from one square of a step to the next
CHIPS_PER_ROW = 7
MARGIN = 5  # from the left of a box to its squares
COLUMN = WIDTH + 14  # from one box to the next in a layer
GAP = 38  # between layers
SPREAD = 850  # the width to aim for
TIP = 6  # the length of an arrowhead
FAN = 45  # how far from the middle of a box an arrow may end

SPACING = 100  # between nodes, in the units of the layout library
Edge = tuple[int, int]
Position = tuple[int, tuple[float, float]]  # a node, and its x and y
Part = tuple[list[Position], float, float, list[Edge]]  # a connected part: nodes, width, height and links


class Chip(NamedTuple):
    """What sits under a box's name."""

    result: Result
    caption: str
    x: int
    y: int
    width: int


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

    def chips(self) -> list[Chip]:
        chips = []
        for line, variant in enumerate(self.variants):
            caption = "repaired" if variant.repairs else "core"
            chips.append(Chip(variant, caption, MARGIN, HEAD + line * CHIP, CHIPS_PER_ROW * CHIP - 2))
        for place, step in enumerate(self.steps):
            line, column = divmod(place, CHIPS_PER_ROW)
            chips.append(Chip(step, "", MARGIN + column * CHIP, HEAD + (len(self.variants) + line) * CHIP, CHIP - 2))
        return chips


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


def _original(row: Row) -> str:
    """The id of the result that `row` is a repair or the core of. For any other it is its own."""
    return (isinstance(row, Result) and row.repairs) or row.id.removesuffix(CORE)


def _boxes(outline: Outline, named: list[Row]) -> list[Box]:
    boxes = {row.id: Box(row) for row in named if _original(row) == row.id}
    originals = set(boxes)
    for row in sorted(named, key=lambda row: row.id not in originals):
        if row.id in originals:
            box = boxes[row.id]
        elif isinstance(row, Result) and _original(row) in originals:
            box = boxes[_original(row)]
            box.variants.append(row)
        else:
            box = boxes[row.id] = Box(row)
        box.steps += [step for step in outline.steps.get(row.id, ()) if isinstance(step, Result)]
    return [box for box in boxes.values() if box.chips() or isinstance(box.row, Result)]


def _argument(outline: Outline, box: Box) -> list[Result]:
    """The results in the box whose `uses` are those of its head. An added one counts only where these use it."""
    inside = [row for row in (box.row, *box.variants, *box.steps) if isinstance(row, Result)]
    if is_added(box.row):
        return inside
    argument = [row for row in inside if not is_added(row) and not is_added(outline.top(row))]
    for user in argument:  # grows as it is read
        argument += [row for row in inside if row.id in user.uses and row not in argument]
    return argument


def _edges(outline: Outline, boxes: list[Box]) -> list[Edge]:
    """What a step uses, its result uses. An arrow that closes a circle, or that a longer path implies, is left out."""
    box_of = {row.id: place for place, box in enumerate(boxes) for row in (box.row, *box.variants)}
    after: defaultdict[int, set[int]] = defaultdict(set)

    def reaches(start: int, goal: int) -> bool:
        queue = [start]
        for node in queue:
            queue += after[node].difference(queue)
        return goal in queue

    users = [(place, result) for place, box in enumerate(boxes) for result in _argument(outline, box)]
    users.sort(key=lambda pair: pair[1].id not in box_of)  # in a circle, the arrow of a step gives way
    for user, result in users:
        for name in result.uses:
            used = box_of.get(outline.top(outline.rows[name]).id) if name in outline.rows else None
            if used is not None and not reaches(user, used):
                after[used].add(user)
    direct = sorted((used, user) for used in after for user in after[used])
    for used, user in direct:
        after[used].remove(user)
        if not reaches(used, user):
            after[used].add(user)
    return [(used, user) for used, user in direct if user in after[used]]


def layout(outline: Outline, named: list[Row]) -> list[Graph]:
    """The connected parts among `named`, the largest first."""
    from fast_sugiyama import from_edges

    boxes = _boxes(outline, named)
    edges = _edges(outline, boxes)
    linked = sorted({node for edge in edges for node in edge})
    numbered = [(linked.index(a), linked.index(b)) for a, b in edges]  # the library numbers bends after the nodes
    laid_out = from_edges(numbered, vertex_spacing=SPACING, dummy_vertices=True, dummy_size=0.05) if edges else []
    parts = cast("list[Part]", laid_out)  # its nodes are numbers, since ours are
    graphs = [_part(positions, links, [boxes[node] for node in linked]) for positions, _, _, links in parts]
    graphs += [Graph([box], width=WIDTH, height=box.height) for node, box in enumerate(boxes) if node not in linked]
    return sorted(graphs, key=lambda graph: (-len(graph.boxes), named.index(graph.boxes[0].row)))


def _layers(positions: Sequence[Position]) -> list[list[tuple[int, float]]]:
    """From the top down, each with its nodes from the left and the x in pixels that they would like."""
    left = min(x for _, (x, _) in positions)
    extent = max(x - left for _, (x, _) in positions)
    scale = min(COLUMN / SPACING, SPREAD / max(1, extent))
    layers = defaultdict(list)
    for node, (x, y) in sorted(positions, key=lambda position: position[1]):
        layers[y].append((node, (x - left) * scale))
    return [layers[y] for y in sorted(layers, reverse=True)]


def _part(positions: Sequence[Position], links: Sequence[Edge], boxes: list[Box]) -> Graph:
    """Keeps the library's layers and its order within each, and makes room for boxes of our sizes."""
    real = {node: boxes[node] for node, _ in sorted(positions) if node < len(boxes)}  # the others are bends
    graph = Graph(list(real.values()))
    slots: dict[int, Slot] = {}
    top = 0.0
    for layer in _layers(positions):
        graph.height = top + max((real[node].height for node, _ in layer if node in real), default=0)
        first_free = 0.0
        for node, wished in layer:
            width = WIDTH if node in real else 0
            x = max(first_free, wished + (WIDTH - width) / 2)
            slots[node] = Slot(x + width / 2, top, graph.height)
            first_free = x + width + COLUMN - WIDTH
            graph.width = max(graph.width, x + width)
            if node in real:
                real[node].x, real[node].y = x, top
        top = graph.height + GAP
    onward = {bend: end for bend, end in links if bend not in real}
    for route in sorted([start, end] for start, end in links if start in real):
        while route[-1] not in real:
            route.append(onward[route[-1]])
        used, user = real[route[0]], real[route[-1]]
        graph.arrows.append((used.row, user.row, _curve(used, [slots[node] for node in route])))
    return graph


def _curve(used: Box, slots: list[Slot]) -> str:
    """Straight through a layer, and bending only between layers."""
    path = f"M{slots[0].x:.1f},{used.y + used.height}"
    for one, other in pairwise(slots):
        x = other.x
        if other is slots[-1]:  # arrowheads fan out towards where they come from
            x += max(-FAN, min(FAN, (one.x - other.x) / 6))
        middle = (one.bottom + other.top - TIP) / 2
        path += f"V{one.bottom}C{one.x:.1f},{middle} {x:.1f},{middle} {x:.1f},{other.top - TIP}v{TIP}"
    return path
