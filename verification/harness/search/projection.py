"""Moves each drawn instance onto hypotheses that chance would not meet, such as D == 2, by Broyden's method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lemmacheck.bounds.formula import Comparison, names
from lemmacheck.verification.harness.arrays import Floats, Indices, Values
from lemmacheck.verification.harness.claims.coordinates import Coordinates
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import BELOW, Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.trial import Trial

# Tuned on claims with equalities; they affect power, and never a verdict's truth.
_ITERATIONS, _SPARE_UNKNOWNS, _MOST_UNKNOWNS = 12, 1, 6
_SCALED_SHARE, _TURNS_IF_COUPLED = 0.4, 2
_LONGEST_RUN = 16  # each step costs NumPy's overhead at each iteration
_PROBE, _LONGEST_STEP = 1e-5, 3.0
_INSIDE = 1e-10  # how far inside an inequality an instance is taken, as a share of its sides
_RIDGE, _TINY = 1e-13, 1e-300


def _is_continuous(goal: Goal, hypothesis: Comparison) -> bool:
    """Whether it is a plain comparison that is not met by construction, and speaks of more than counts."""
    symbols = [goal.domain.symbols.get(name) for name in names(hypothesis) if name not in goal.whole]
    plain = not (hypothesis.is_logical or hypothesis.op == "!=" or hypothesis in goal.solved)
    return plain and not all(symbol and symbol.is_count for symbol in symbols)


def open_equalities(goal: Goal) -> list[Comparison]:
    """Those between real numbers that no parameter is solved for."""
    return [equality for equality in goal.equalities if _is_continuous(goal, equality)]


def needs_the_run(goal: Goal, hypothesis: Comparison) -> bool:
    return any("t" in goal.measured[name].per for name in names(hypothesis) if name in goal.measured)


def _targets(goal: Goal) -> list[Comparison]:
    """Beside an equality, the inequalities that are slow to measure are left to evolution."""
    every, equalities = [part for part in goal.comparisons if _is_continuous(goal, part)], open_equalities(goal)
    return [part for part in every if not equalities or part in equalities or not needs_the_run(goal, part)]


def _turns(goal: Goal) -> int:
    """Broyden's estimate of the Jacobian goes stale on coupled equations, so it then starts again from where it got."""
    equalities = open_equalities(goal)
    return _TURNS_IF_COUPLED if len(equalities) > 1 or any(map(goal.axes, equalities)) else 1


def is_quick(goal: Goal) -> bool:
    """Whether instances are moved without running them."""
    return not any(needs_the_run(goal, part) for part in _targets(goal))


def projected_spaces(goal: Goal, spaces: Sequence[Space]) -> list[Space]:
    """The spaces on which instances can be moved in good time, at what that costs."""
    short = [space for space in spaces if is_quick(goal) or space.sizes.get(STEPS, 0) <= _LONGEST_RUN]
    return [ProjectedTrial.priced(goal, space) for space in short or spaces[:1]]


def _sides(scope: Scope, hypothesis: Comparison) -> list[Floats]:
    sides = np.broadcast_arrays(*scope.aligned(hypothesis, *hypothesis.sides), np.zeros((scope.size, 1, 1, 1)))
    return [side.reshape(scope.size, -1) for side in sides[:2]]


def _residual(hypothesis: Comparison, start: Trial) -> Callable[[Scope], Floats]:
    """Sides that are far apart are compared in logarithms. An inequality counts only where it failed at the start."""
    sizes = np.abs(_sides(start.scope, hypothesis))
    unit = np.where(sizes.min(0) > 0, sizes.min(0), np.where(sizes.max(0) > 0, sizes.max(0), 1))
    failed = start.excess_of(hypothesis)[:, None] > 0

    def residual(scope: Scope) -> Floats:
        small, great = _sides(scope, hypothesis)
        gaps = np.arcsinh(great / unit) - np.arcsinh(small / unit)
        if hypothesis.op == "==":
            return gaps
        return np.where(failed, gaps.min(1, keepdims=True) - _INSIDE, 0)

    return residual


def _broyden(residuals: Callable[[Floats], Floats], first: Floats, unknowns: int) -> Floats:
    """For each row, the point with the least residuals that it comes by, from 0 where they are `first`."""
    point = np.zeros((len(first), unknowns))
    best, least, current = point, abs(first).max(1), first
    jacobian = np.stack([(residuals(point + _PROBE * unit) - first) / _PROBE for unit in np.eye(unknowns)], axis=-1)
    ridge = _RIDGE * first.shape[1] * np.eye(unknowns)  # so that a sum over many residuals does not round it away
    for _ in range(_ITERATIONS if jacobian.any() else 0):
        jacobian = np.nan_to_num(jacobian, posinf=0, neginf=0)
        size = abs(jacobian).max((1, 2), keepdims=True) + _TINY
        scaled = jacobian / size
        step = -np.linalg.solve(scaled.mT @ scaled + ridge, scaled.mT @ current[..., None]) / size
        step = np.nan_to_num(step[..., 0], posinf=0, neginf=0)
        step /= np.maximum(abs(step).max(1, keepdims=True) / _LONGEST_STEP, 1)
        point, before = point + step, current
        current = residuals(point)
        surprise = (current - before)[..., None] - jacobian @ step[..., None]
        jacobian = jacobian + surprise * (step / ((step * step).sum(1, keepdims=True) + _TINY))[:, None]
        better = abs(current).max(1) < least
        best, least = np.where(better[:, None], point, best), np.where(better, abs(current).max(1), least)
    return best


def _mover(coordinates: Coordinates, usable: Sequence[str], genes: Genes, count: int) -> Callable[[Floats], Values]:
    """For each unknown, genes choose a parameter, and either one entry of it to shift or the whole of it to scale."""
    lengths = np.array(coordinates.lengths)
    chosen = genes.choice("moved parameters", [coordinates.names.index(name) for name in usable], count)
    within = genes.uniform("moved entries", count) * BELOW * lengths[chosen]
    entries = (lengths.cumsum() - lengths)[chosen] + within.astype(int)
    scaled = (genes.uniform("moved as a whole", count) < _SCALED_SHARE) & (lengths[chosen] > 1)
    rows = np.arange(len(chosen))[:, None]

    def moved(point: Floats) -> Values:
        steps, logarithms = np.zeros(coordinates.start.shape), np.zeros((len(point), len(lengths)))
        np.add.at(steps, (rows, entries), point * ~scaled)
        np.add.at(logarithms, (rows, chosen), point * scaled)
        return coordinates.at(steps, np.exp(logarithms)[:, coordinates.owners])

    return moved


def _projected(goal: Goal, start: Trial, genes: Genes) -> Values:
    parts = [_residual(hypothesis, start) for hypothesis in _targets(goal)]
    read = set(start.scope.parameters)
    for each in start.scope.goals:
        start.outcome(each)  # which reads the other parameters
    coordinates = Coordinates(goal, dict(start.scope.parameters))
    usable = [
        name for name, length in zip(coordinates.names, coordinates.lengths, strict=True) if length and name in read
    ]
    if not (parts and usable):
        return coordinates.values
    first = np.hstack([part(start.scope) for part in parts])
    unknowns = min(first.shape[1] + _SPARE_UNKNOWNS, _MOST_UNKNOWNS)
    moved = _mover(coordinates, usable, genes, unknowns)

    def residuals(origin: Floats, point: Floats) -> Floats:
        scope = Scope.of(goal, moved(origin + point))
        found = np.hstack([part(scope) for part in parts])
        scope.release()
        return found

    reached = np.zeros((len(first), unknowns))
    for turn in range(_turns(goal)):
        from_there = partial(residuals, reached)
        reached = reached + _broyden(from_there, from_there(0 * reached) if turn else first, unknowns)
    return moved(reached)


class ProjectedTrial(Trial):
    """For goals that share their hypotheses."""

    @classmethod
    def drawn(cls, goals: Sequence[Goal], owners: Indices, space: Space, genes: Genes, seed: int) -> Trial:
        start = Trial.drawn(goals, owners, space, genes, seed)
        values = _projected(goals[0], start, genes)
        start.release()
        return cls(Scope(goals, Scope.of(goals[0], values).supply, owners), lenient=False)

    @classmethod
    def priced(cls, goal: Goal, space: Space) -> Space:
        repeated = space.cost - space.run_cost if is_quick(goal) else space.cost
        return replace(space, cost=space.cost + _turns(goal) * _ITERATIONS * repeated)
