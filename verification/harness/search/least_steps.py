"""Finds how long a run must be under hypotheses that tie T to other numbers, as eta*T >= 200 does beside eta <= 1."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lemmacheck.bounds.formula import Comparison, Expression, Name, names
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import STEPS, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.search.chance import any_candidates
from lemmacheck.verification.harness.search.trial import Trial

_CANDIDATES, _FEW = 4096, 64  # that are tried at one length, and that tell whether a symbol is constant
_COMMON = 0.01  # of the candidates
FAR_SHORT = 0.5  # of the length at which the hypotheses are commonly met: a run so short is not searched


def _first(choices: Sequence[int], suits: Callable[[int], bool]) -> int | None:
    """Doubles before it bisects, since an upper bound on T may rule out the last choices too."""
    for power in range(len(choices).bit_length() + 1):
        some = choices[: 2**power]
        if suits(some[-1]):
            return some[bisect_left(some, True, key=suits)]
    return None


@dataclass
class StepProbe:
    """Tries the hypotheses on plain numbers alone. They need no run, and no other size can help to meet them."""

    goal: Goal
    space_at: Callable[[Sizes], Space]
    smallest: Sizes
    larger: Sizes  # in every size

    def least(self, choices: Sequence[int]) -> int:
        """The first of the choices at which they are commonly met, if no run far short of it meets them. Else 0."""
        inequalities = [part for part in self.goal.comparisons if part.op != "=="]
        if not any({*names(part)} > {STEPS} and self._is_on_numbers(part) for part in inequalities):
            return 0
        share = partial(self._share_meeting, list(filter(self._is_on_numbers, inequalities)))
        if share(choices[0]) > 0:
            return 0
        common = _first(choices, lambda steps: share(steps) >= _COMMON)
        if common is None:
            return 0
        far_short = max(int(FAR_SHORT * common), choices[0])
        return 0 if share(far_short) > 0 else common

    def _share_meeting(self, hypotheses: Sequence[Comparison], steps: int) -> float:
        met = []

        def measure(scope: Scope) -> None:
            met.append(sum(map(Trial(scope).excess_of, hypotheses)) == 0)

        self._draw({**self.smallest, STEPS: steps}, _CANDIDATES, measure)
        return float(np.mean(met[-1]))

    def _is_on_numbers(self, node: Expression | Comparison) -> bool:
        return all(map(self._is_a_number, names(node)))

    def _is_a_number(self, name: str) -> bool:
        goal = self.goal
        if source := goal.solutions.get(name) or goal.free.get(name):
            return self._is_on_numbers(goal.expand(source))
        if name in goal.free or name in goal.domain.sizes:
            return name in goal.free or name == STEPS
        if parameter := goal.parameters.get(name):
            return not (parameter.axes or parameter.random or parameter.auxiliary)
        symbol = goal.domain.symbols[name]
        return symbol.before_draw and not (symbol.per or symbol.arguments or symbol.reduces) and self._is_constant(name)

    def _is_constant(self, name: str) -> bool:
        """As L is under the logistic loss."""
        seen: set[float] = set()
        for sizes in (self.smallest, self.larger):
            self._draw(sizes, _FEW, lambda scope: seen.update(scope.value(Name(name)).ravel().tolist()))
        return len(seen) == 1

    def _draw(self, sizes: Sizes, count: int, measure: Callable[[Scope], None]) -> None:
        with np.errstate(all="ignore"):
            any_candidates(self.goal, self.space_at(sizes), count, np.random.default_rng(0), measure)
