"""What the paper's theorems say about one data set, read from their own declarations (docs/own-data.md)."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from numpy.typing import ArrayLike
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
from lemmacheck.network import Sample
from lemmacheck.network.cleaning import clean
from lemmacheck.network.margin import Margin, TangentModel, best_reference, ntk_margin
from lemmacheck.network.validation import positive, whole
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.demands import demands
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.studies import infinite_width
from lemmacheck.verification.studies.application import Applicability, Application, Reference
from lemmacheck.verification.studies.infinite_width import Symbols, numbers
from lemmacheck.verification.studies.observation import Observed, least_width_held, scope_with

MOST_ROWS = 5000  # the margin takes time n^3, and several arrays of n^2 floats
STEPS_PER_POINT = 16  # how far T is raised to meet a hypothesis: with eta T = n, down to a step of about 1/16
LEAST_DELTA = 1e-300  # so that n / delta stays within float64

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
    X: ArrayLike,
    y: ArrayLike,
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
    if not LEAST_DELTA <= delta < 1:
        raise ValueError(f"delta is {delta}; pass a probability strictly between 0 and 1, and at least {LEAST_DELTA}.")
    seeds, effort = whole("seeds", seeds), positive("effort", effort)
    steps = None if steps is None else whole("steps", steps)
    step_size = None if step_size is None else positive("step_size", step_size)
    sample, labels = clean(X, y)
    if (n := sample.size) > MOST_ROWS:
        raise ValueError(f"X has {n} rows, and the margin takes time n^3; pass a subset of at most {MOST_ROWS}.")

    with threadpool_limits(1):  # on these many small products, BLAS threads mostly wait for each other
        study = _Study(sample, delta, step_size, steps, seeds, effort)
        theorems = [study.apply(name, *claims) for name, claims in STATEMENTS.items()]
        best = numbers(study.symbols(study.best, study.usual_steps))
        low, high, separator = study.margin
    C_S = _evaluate(read(theorem_3.theorem)[0], Name("C_S"), best)
    return Applicability(
        n=n,
        d=sample.inputs.shape[1],
        labels=labels,
        rows_scaled=True,
        delta=delta,
        seeds=seeds,
        separable=separator is not None,
        ntk_margin=(low, high),
        beta=separator.longest_row if separator else None,
        reference=Reference(best["risk_star"], best["distance_star"], C_S),
        theorems=theorems,
    )


@dataclass(frozen=True)
class _Study:
    """Gives the claims' symbols their values on one sample, at infinite width."""

    sample: Sample
    delta: float
    step_size: float | None  # this and the next are None where the caller left them open
    steps: int | None
    seeds: int
    effort: float
    observed: dict[tuple[str, int], Observed] = field(default_factory=dict)  # by id and T: statements share a half

    @cached_property
    def margin(self) -> Margin:
        return ntk_margin(self.sample)

    @cached_property
    def usual_steps(self) -> int:
        """The fewest that Theorem 18 allows."""
        return self.fewest_steps(theorem_18.theorem, self.schedule, 1)

    @cached_property
    def best(self) -> TangentModel:
        return best_reference(self.sample, self.eta(self.usual_steps) * self.usual_steps)

    def eta(self, T: int) -> float:
        return self.step_size or self.sample.size / T

    def schedule(self, T: int) -> Symbols:
        return infinite_width.of_run(self.sample.size, self.sample.inputs.shape[1], T, self.eta(T), self.delta)

    def fewest_steps(self, claim: Claim, symbols: Callable[[int], Symbols], least: int) -> int:
        """The caller's T, or the first from `least` on at which some width meets the hypotheses, or else `least`."""
        if self.steps:
            return self.steps
        if self.step_size:
            return math.ceil(self.sample.size / self.step_size)
        goal = read(claim)[0]
        counts = range(least, least + STEPS_PER_POINT * self.sample.size)

        def allowed(T: int) -> bool:
            return demands(goal, symbols(T))[0].width < math.inf

        if allowed(least) or not allowed(counts[-1]):
            return least
        return counts[bisect_left(counts, True, key=allowed)]

    def symbols(self, model: TangentModel, T: int) -> Symbols:
        """W* is W1 plus the model. Along the separator it is the W^eps of Lemma 16, at distance g = alpha."""
        symbols, scale = self.schedule(T), 1.0
        if model is self.margin.separator:
            symbols |= infinite_width.of_separator(self.margin.low, model.longest_row)
            symbols["g"] = scale = _evaluate(read(lemma_16.repaired)[0], Name("alpha"), numbers(symbols))
        shares = self.sample.shares
        return symbols | infinite_width.of_reference(scale, model.norm, model.longest_row, model.margins, shares)

    def apply(self, name: str, claim: Claim, half: Claim) -> Application:
        """`half` stands for the claim's conclusions on the training set."""
        model = self.best if half is theorem_3.theorem else self.margin.separator
        hidden = bool(claim.up_to)
        if model is None:
            reason = "the data is not separable, so no model is known to meet Assumption 3 or 4"
            return Application(name, self.eta(self.usual_steps), self.usual_steps, None, reason, hidden)
        T = self.fewest_steps(claim, partial(self.symbols, model), self.usual_steps)
        symbols = self.symbols(model, T)
        demand = demands(read(claim)[0], symbols)[0]
        values = numbers(symbols)
        ratio = _over_trivial(half, values)
        if (key := (half.id, T)) not in self.observed:
            self.observed[key] = least_width_held(read(half), values, model, values.get("g"), self.seeds, self.effort)
        return Application(
            name,
            step_size=self.eta(T),
            steps=T,
            width=demand.width if demand.width < math.inf else None,
            binding=demand.text if demand.hypothesis == demand.text else f"{demand.hypothesis}: {demand.text}",
            hidden_constant=hidden,
            bound=ratio * math.log(2),  # the risk at W1
            informative=ratio < 1,
            held_at=self.observed[key].held_at,
            tried_up_to=self.observed[key].tried_up_to,
        )


def _evaluate(goal: Goal, node: Expression, values: dict[str, float]) -> float:
    goal, scope = scope_with(goal, values)
    return float(scope.value(goal.expand(node)).item())


def _over_trivial(claim: Claim, values: dict[str, float]) -> float:
    """The claim's bound on the training risk, over the bound that needs no theorem."""
    name, trivial = next(iter(claim.trivial.items()), ("", "ell(0)"))
    goal = next(goal for goal in read(claim) if goal.name == name)
    return _evaluate(goal, goal.show.sides[1], values) / _evaluate(goal, parse_expression(trivial), values)
