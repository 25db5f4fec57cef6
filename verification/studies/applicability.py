"""What the paper's theorems say about one data set, read from their own declarations (docs/own-data.md)."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lemmacheck.bounds import Claim
from lemmacheck.bounds.formula import Expression, Name, names, parse_expression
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
from lemmacheck.bounds.printing import text
from lemmacheck.network import Optimiser, Sample, logistic
from lemmacheck.network.cleaning import Features, clean
from lemmacheck.network.margin import Margin, TangentModel, best_reference, ntk_margin
from lemmacheck.network.validation import positive, whole
from lemmacheck.verification.extensions import narrow_width
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.evidence.demands import Demand, demands
from lemmacheck.verification.models.checking import read, setting_of
from lemmacheck.verification.models.setting import PAPER, Setting
from lemmacheck.verification.studies import infinite_width
from lemmacheck.verification.studies.application import Applicability, Application, Reference
from lemmacheck.verification.studies.infinite_width import Symbols, numbers
from lemmacheck.verification.studies.observation import Observed, least_width_held, scope_with

MOST_ROWS = 5000  # the margin takes time n^3, and several arrays of n^2 floats
STEPS_PER_POINT = 16  # how far T is raised to meet a hypothesis: with eta T = n, down to a step of about 1/16
LEAST_DELTA = 1e-300  # so that n / delta stays within float64
NARROWEST = 2.0  # one pair of neurons
NETWORKS = ("runs", "initialisations")  # the domains whose instances are a run of the network on a sample
OF_A_SEPARATOR = {"gamma", "beta", "g", "ntk_margin"}  # a claim that uses one of these speaks of separable data
RISKS = ("risk", "last(risk)", "mean_t(risk)", "risk_star", "loss_star")  # each is l(0) at W1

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
    "theorem-3-narrow": (narrow_width.theorem, theorem_3.theorem),
    "theorem-18-narrow": (narrow_width.separable, theorem_18.core),
}


def applies(
    X: Features,
    y: ArrayLike,
    *,
    classes: Sequence[object] | None = None,
    claims: Sequence[Claim | tuple[Claim, Setting]] = (),
    delta: float = 0.1,
    step_size: float | None = None,
    steps: int | None = None,
    seeds: int = 3,
    effort: float = 1.0,
) -> Applicability:
    """Features X (n, d) and two classes y (n,), under the logistic loss. Print the result, or read its fields.

    By default eta T = n, with the fewest steps that each statement allows. `effort` scales the finite runs' budget.
    `classes` keeps the rows with these two labels, and `claims` are asked about in place of the paper's statements.
    """
    if not LEAST_DELTA <= delta < 1:
        raise ValueError(f"delta is {delta}; pass a probability strictly between 0 and 1, and at least {LEAST_DELTA}.")
    seeds, effort = whole("seeds", seeds), positive("effort", effort)
    steps = None if steps is None else whole("steps", steps)
    step_size = None if step_size is None else positive("step_size", step_size)
    own = [_own(each) for each in ([claims] if isinstance(claims, Claim) else claims)]
    sample, labels = clean(X, y, classes, MOST_ROWS)

    with threadpool_limits(1):  # on these many small products, BLAS threads mostly wait for each other
        study = _Study(sample, delta, step_size, steps, seeds, effort)
        theorems = [study.apply(_title(claim, setting), claim, claim, setting) for claim, setting in own]
        theorems = theorems or [study.apply(name, *pair) for name, pair in STATEMENTS.items()]
        of_theorem_3 = read(theorem_3.theorem)[0]
        best = numbers(study.symbols(of_theorem_3, study.best, study.usual_steps))
        low, high, separator = study.margin
    C_S = _evaluate(of_theorem_3, Name("C_S"), best)
    return Applicability(
        n=sample.size,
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


def out_of_scope(claim: Claim, setting: Setting | None = None) -> str:
    """Why a sample says nothing about this claim, or an empty string."""
    goal, setting = read(claim, setting)[0], setting_of(claim, setting)
    if setting.loss not in (None, logistic) or replace(setting, optimiser=Optimiser(), loss=None) != PAPER:
        return f"it is checked under {setting}, and W* is fitted for the paper's network and the logistic loss"
    if goal.domain.name not in NETWORKS or (claim.random and not claim.probability):
        return f"it is over {goal.domain.name}, and not about one run of the network"
    return ""


def _title(claim: Claim, setting: Setting | None) -> str:
    """One claim may be asked about under several settings."""
    return claim.id if claim.under or not setting or setting.is_default else f"{claim.id} ({setting})"


def _own(entry: Claim | tuple[Claim, Setting]) -> tuple[Claim, Setting | None]:
    claim, setting = entry if isinstance(entry, tuple) else (entry, None)
    if not isinstance(claim, Claim):
        raise ValueError(f"claims holds {claim!r:.60}; pass a list of Claims, or of pairs (Claim, Setting).")
    if reason := out_of_scope(claim, setting):
        raise ValueError(f"A sample says nothing about {claim.id}: {reason}. Leave it out.")
    return claim, setting


@dataclass(frozen=True)
class _Study:
    """Gives the claims' symbols their values on one sample, at infinite width."""

    sample: Sample
    delta: float
    step_size: float | None  # this and the next are None where the caller left them open
    steps: int | None
    seeds: int
    effort: float
    observed: dict[tuple[str, int], Observed] = field(
        default_factory=dict
    )  # by training half and T, which statements share

    @cached_property
    def margin(self) -> Margin:
        return ntk_margin(self.sample)

    @cached_property
    def usual_steps(self) -> int:
        """The fewest that Theorem 18 allows."""
        return self.fewest_steps(read(theorem_18.theorem)[0], self.schedule, 1)

    @cached_property
    def best(self) -> TangentModel:
        return best_reference(self.sample, self.eta(self.usual_steps) * self.usual_steps)

    def eta(self, T: int) -> float:
        return self.step_size or self.sample.size / T

    def schedule(self, T: int) -> Symbols:
        return infinite_width.of_run(self.sample.size, self.sample.inputs.shape[1], T, self.eta(T), self.delta)

    def fewest_steps(self, goal: Goal, symbols: Callable[[int], Symbols], least: int) -> int:
        """The caller's T, or the first from `least` on at which some width meets the hypotheses, or else `least`."""
        if self.steps:
            return self.steps
        if self.step_size:
            return math.ceil(self.sample.size / self.step_size)
        counts = range(least, least + STEPS_PER_POINT * self.sample.size)

        def allowed(T: int) -> bool:
            return _greatest(demands(goal, symbols(T))).width < math.inf

        if allowed(least) or not allowed(counts[-1]):
            return least
        return counts[bisect_left(counts, True, key=allowed)]

    def symbols(self, goal: Goal, model: TangentModel, T: int) -> Symbols:
        """W* is W1 plus the model. Along the separator it is at the distance g that the claim gives for `reach`.

        If the claim gives none, it is the W^eps of Lemma 16, at distance g = alpha.
        """
        symbols, scale = self.schedule(T), 1.0
        if model is self.margin.separator:
            symbols |= infinite_width.of_separator(self.margin.low, model.longest_row)
            reach = goal.solutions.get("reach")
            if not reach or not {*names(reach)} <= {*numbers(symbols), "pi"}:
                goal, reach = read(lemma_16.repaired)[0], Name("alpha")
            symbols["g"] = scale = _evaluate(goal, reach, numbers(symbols))
        shares = self.sample.shares
        return symbols | infinite_width.of_reference(scale, model.norm, model.longest_row, model.margins, shares)

    def apply(self, name: str, claim: Claim, half: Claim, setting: Setting | None = None) -> Application:
        """`half` is the claim's training half: a claim, with explicit constants, about the training set alone."""
        goal, goals, hidden = read(claim, setting)[0], read(half, setting), bool(claim.up_to)
        needs_separator = any(OF_A_SEPARATOR & {*each.symbols} for each in goals)
        model = self.margin.separator if needs_separator else self.best
        if model is None:
            reason = "the data is not separable, so no model is known to meet Assumption 3 or 4"
            return Application(name, self.eta(self.usual_steps), self.usual_steps, None, reason, hidden)
        T = self.fewest_steps(goal, partial(self.symbols, goal, model), self.usual_steps)
        symbols = self.symbols(goal, model, T)
        asked, values = demands(goal, symbols), numbers(symbols)
        demand, ratio = _greatest(asked), None if half.up_to else _over_trivial(half, goals, values)
        key = (f"{half.id} under {goals[0].setting}", T)
        if key not in self.observed and not half.up_to:
            radius = values.get("g")
            self.observed[key] = least_width_held(goals, self.sample, values, model, radius, self.seeds, self.effort)
        held_at, tried_up_to = self.observed.get(key, Observed(None, 0))
        return Application(
            name,
            step_size=self.eta(T),
            steps=T,
            width=demand.width if demand.width < math.inf else None,
            binding=demand.text if demand.hypothesis == demand.text else f"{demand.hypothesis}: {demand.text}",
            hidden_constant=hidden,
            bound=None if ratio is None else ratio * math.log(2),  # the risk at W1
            informative=ratio is not None and ratio < 1,
            held_at=held_at,
            tried_up_to=tried_up_to,
            observed=key in self.observed,
            left_out=_left_out(goal, asked),
        )


def _greatest(asked: Sequence[Demand]) -> Demand:
    """Where every width will do, no hypothesis binds."""
    return asked[0] if asked and asked[0].width > NARROWEST else Demand("none", "none", NARROWEST)


def _left_out(goal: Goal, asked: Sequence[Demand]) -> list[str]:
    """The hypotheses that need a finite network or a run, and so have no part in the width demanded."""
    evaluated = {demand.hypothesis for demand in asked}
    measured = [part.hypothesis for part in goal.given if part.hypothesis.known != "construction"]
    return list(dict.fromkeys(each.name for each in measured if each.name not in evaluated))


def _evaluate(goal: Goal, node: Expression, values: dict[str, float]) -> float:
    goal, scope = scope_with(goal, values)
    return float(scope.value(goal.expand(node)).item())


def _over_trivial(claim: Claim, goals: Sequence[Goal], values: dict[str, float]) -> float | None:
    """The claim's bound on the training risk, over the bound that needs no theorem. None if it has no such number."""
    for goal in sorted(goals, key=lambda goal: goal.name not in claim.trivial):
        small, great = goal.show.sides
        trivial = claim.trivial.get(goal.name, "ell(0)" if text(small) in RISKS else "")
        if "ell(0)" in trivial and not goal.excuse and {*names(goal.expand(great))} <= {*values, "pi", "ell"}:
            return _evaluate(goal, great, values) / _evaluate(goal, parse_expression(trivial), values)
    return None
