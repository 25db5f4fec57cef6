"""What the paper's theorems say about one data set, read from their own declarations (docs/own-data.md)."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Expression, Name, parse_expression
from lemmacheck.bounds.paper import (
    corollary_7,
    corollary_15,
    lemma_16,
    theorem_3,
    theorem_6,
    theorem_12,
    theorem_14,
    theorem_18,
)
from lemmacheck.network import Sample, logistic
from lemmacheck.network.cleaning import clean
from lemmacheck.network.margin import TangentModel, best_reference, ntk_margin
from lemmacheck.network.validation import positive, whole
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.demands import demands
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.studies.application import Applicability, Application, Reference
from lemmacheck.verification.studies.observation import least_width_held, scope_with

MOST_ROWS = 5000

# Each statement, and the claim with explicit constants that stands for its conclusions on the training set.
STATEMENTS = {
    "theorem-3": (theorem_3.theorem, theorem_3.theorem),
    "theorem-6": (theorem_6.theorem, theorem_6.theorem),
    "corollary-7": (corollary_7.corollary, theorem_6.theorem),
    "theorem-12": (theorem_12.repaired, theorem_3.theorem),
    "theorem-14": (theorem_14.theorem, theorem_6.theorem),
    "corollary-15": (corollary_15.corollary, theorem_6.theorem),
    "lemma-16": (lemma_16.repaired, lemma_16.repaired),
    "theorem-18": (theorem_18.theorem, theorem_18.core),
}


def applies(
    X: Any,
    y: Any,
    *,
    delta: float = 0.1,
    step_size: float | None = None,
    steps: int | None = None,
    seeds: int = 3,
    effort: float = 1.0,
) -> Applicability:
    """Features X (n, d) and two classes y (n,), under the logistic loss. Print the result, or read its fields.

    By default eta T = n, with the fewest steps that each statement allows. `effort` scales the finite runs' budget.
    """
    if not 1e-300 <= delta < 1:
        raise ValueError(f"delta is {delta}; pass a probability strictly between 0 and 1, and at least 1e-300.")
    seeds, effort = whole("seeds", seeds), positive("effort", effort)
    steps = None if steps is None else whole("steps", steps)
    step_size = None if step_size is None else positive("step_size", step_size)
    sample, labels = clean(X, y)
    if (n := sample.size) > MOST_ROWS:
        raise ValueError(f"X has {n} rows, and the margin takes time n^3; pass a subset of at most {MOST_ROWS}.")

    with threadpool_limits(1):  # on these many small products, BLAS threads mostly wait for each other
        study = _Study(sample, delta, step_size, steps, seeds, effort)
        theorems = [study.apply(name, *claims) for name, claims in STATEMENTS.items()]
    values, separator = study.numbers(study.best, study.usual), study.separator
    return Applicability(
        n=n,
        d=sample.inputs.shape[1],
        labels=labels,
        rows_scaled=True,
        delta=delta,
        seeds=seeds,
        separable=separator is not None,
        ntk_margin=(study.low, study.high),
        beta=separator.reach if separator else None,
        reference=Reference(
            values["risk_star"], values["distance_star"], _evaluate(read(theorem_3.theorem)[0], Name("C_S"), values)
        ),
        theorems=theorems,
    )


class _Study:
    """Gives the claims' symbols their values on one sample, at infinite width."""

    def __init__(
        self, sample: Sample, delta: float, step_size: float | None, steps: int | None, seeds: int, effort: float
    ) -> None:
        self.sample, self.delta, self.step_size, self.seeds, self.effort = sample, delta, step_size, seeds, effort
        self.steps = steps or (step_size and math.ceil(sample.size / step_size))
        self.usual = self.fewest_steps(theorem_18.theorem, self.schedule, 1)
        self.low, self.high, self.separator = ntk_margin(sample)
        self.best = best_reference(sample, self.schedule(self.usual)["eta"] * self.usual)
        self.observed: dict[tuple[str, int], tuple[int | None, int]] = {}

    def schedule(self, T: int) -> dict[str, float]:
        n = self.sample.size
        eta = self.step_size or n / T
        return {"n": n, "T": T, "eta": eta, "eps": 1 / T, "delta": self.delta, "L": logistic.smoothness}

    def fewest_steps(self, claim: Claim, values: Callable[[int], Any], least: int) -> int:
        """The caller's T, or the first from `least` on at which some width meets the hypotheses, or else `least`."""
        if self.steps:
            return int(self.steps)
        goal, counts = read(claim)[0], range(least, least + 16 * self.sample.size)

        def allowed(T: int) -> bool:
            return demands(goal, values(T))[0].width < math.inf

        return least if allowed(least) or not allowed(counts[-1]) else counts[bisect_left(counts, True, key=allowed)]

    def numbers(self, model: TangentModel, T: int) -> dict[str, float]:
        """Along the separator, W* is the W^eps of Lemma 16."""
        values, scale = self.schedule(T), 1.0
        if model is self.separator:
            values["gamma"] = self.low
            values["g"] = scale = _evaluate(read(lemma_16.repaired)[0], Name("alpha"), values)
        return values | {
            "risk_star": float(self.sample.shares @ logistic.value(scale * model.margins)),
            "C_tilde": float(self.sample.shares @ np.abs(logistic.slope(scale * model.margins))),
            "distance_star": scale * model.norm,
        }

    def symbols(self, model: TangentModel, T: int) -> dict[str, Any]:
        """`numbers`, and the symbols that shrink with the width."""
        row = f"{model.reach!r}/sqrt(m)"
        rows = {"beta": row, "drift_star": "g*beta"} if model is self.separator else {"drift_star": row}
        return {**self.numbers(model, T), **rows}

    def apply(self, name: str, claim: Claim, half: Claim) -> Application:
        model, hidden = self.best if half is theorem_3.theorem else self.separator, bool(claim.up_to)
        if model is None:
            reason = "the data is not separable, so no model is known to meet Assumption 3 or 4"
            return Application(name, self.schedule(self.usual)["eta"], self.usual, None, reason, hidden)
        T = self.fewest_steps(claim, partial(self.symbols, model), self.usual)
        demand, values = demands(read(claim)[0], self.symbols(model, T))[0], self.numbers(model, T)
        width = demand.width if demand.width < math.inf else None
        binding = demand.text if demand.hypothesis == demand.text else f"{demand.hypothesis}: {demand.text}"
        ratio = _over_trivial(half, values)
        if (key := (half.id, T)) not in self.observed:
            self.observed[key] = least_width_held(read(half), values, model, values.get("g"), self.seeds, self.effort)
        bound = ratio * float(logistic.value(0.0))
        return Application(name, values["eta"], T, width, binding, hidden, bound, ratio < 1, *self.observed[key])


def _evaluate(goal: Goal, node: Expression, values: dict[str, float]) -> float:
    goal, scope = scope_with(goal, values)
    return float(scope.value(goal.expand(node)).item())


def _over_trivial(claim: Claim, values: dict[str, float]) -> float:
    """The claim's bound on the training risk, over the bound that needs no theorem."""
    name, trivial = next(iter(claim.trivial.items()), ("", "ell(0)"))
    goal = next(goal for goal in read(claim) if goal.name == name)
    return _evaluate(goal, goal.show.sides[1], values) / _evaluate(goal, parse_expression(trivial), values)
