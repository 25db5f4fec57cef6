"""Checks one claim, by the kind of evidence that its declaration calls for."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lemmacheck.bounds import Claim
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.reading import read
from lemmacheck.verification.harness.evidence.algebra import check_algebra
from lemmacheck.verification.harness.evidence.certain import check_certain
from lemmacheck.verification.harness.evidence.describe import restate
from lemmacheck.verification.harness.evidence.families import Family, check_family
from lemmacheck.verification.harness.evidence.halves import join_halves, require_implied
from lemmacheck.verification.harness.evidence.job import EFFORTS, Job
from lemmacheck.verification.harness.evidence.probability import check_probability
from lemmacheck.verification.harness.evidence.rates import Rate, check_rates
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.models.setting import PAPER, Setting
from lemmacheck.verification.models.shallow.examples import Examples
from lemmacheck.verification.models.shallow.probing import guarded

_recent: dict[tuple[Any, ...], tuple[Any, Result]] = {}


def check(
    claim: Claim,
    *,
    seed: int = 0,
    effort: str = "default",
    setting: Setting | None = None,
    witnesses: Sequence[Path] = (),
    on: Examples | None = None,
    rates: Callable[[int, str], Sequence[Rate]] | None = None,
    family: Family | None = None,
    certificate: str = "",
) -> Result:
    """The verdict on a claim. A declaration that cannot be checked raises ValueError with the remedy.

    `on(seed, effort)` gives full-size examples, and `witnesses` are files to try first. A claim with a hidden constant
    needs `rates(seed, effort)` or a `family`. A `certificate` is a sum of squares for a polynomial inequality.
    """
    if not isinstance(claim, Claim):
        raise ValueError(f"Got {claim!r}; pass a Claim(id, title, given=..., show=...).")
    if effort not in EFFORTS:
        raise ValueError(f"effort is {effort!r}; choose one of {', '.join(EFFORTS)}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed is {seed!r}; pass a whole number >= 0.")
    started, setting = time.perf_counter(), _setting(claim, setting)
    claim = guarded(claim, setting)
    goals = read(claim, setting)
    _require_used(claim, goals, on, rates, family, certificate)
    job, result = Job(claim, int(seed), effort, [Path(path) for path in witnesses]), restate(claim, goals)

    def half(part: Claim, examples: Examples | None) -> Result:
        """A core has an id of its own too, and is checked once for both."""
        known = _recent.get((id(part), seed, effort, id(setting), examples))
        return deepcopy(known[1]) if known else check(part, seed=seed, effort=effort, setting=setting, on=examples)

    # The last digits of a BLAS sum depend on its threads, and a seed must give the same numbers in any run.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        if claim.up_to and family:
            check_family(job, result, goals, family)
        elif claim.up_to:
            if rates is None:
                raise ValueError(f"{claim.id} hides a constant, so no instance decides it. Pass rates= or family=.")
            check_rates(job, result, goals, rates(job.seed, effort))
        elif claim.halves:
            core, *events = (read(part, _setting(part, setting)) for part in claim.halves)
            require_implied(goals, core, events)
            join_halves(result, [half(part, None if index else on) for index, part in enumerate(claim.halves)])
        elif claim.probability:
            check_probability(job, result, goals)
        elif claim.over == "scalars":
            check_algebra(job, result, goals, certificate)
        else:
            if goals[0].domain.spaces(setting)[0].draws > 1:
                raise ValueError(
                    f"A claim over {claim.over} needs probability='1 - delta'. For any W1, use over='runs'."
                )
            check_certain(job, result, goals, on)
    result.seconds = time.perf_counter() - started
    _recent[id(claim), seed, effort, id(setting), on] = ((claim, setting), replace(result))  # ids last while these do
    if len(_recent) > 4:
        del _recent[next(iter(_recent))]
    return result


def _setting(claim: Claim, asked: Setting | None) -> Setting:
    setting = Setting.parse(claim.under) if claim.under else asked or PAPER
    if not isinstance(setting, Setting):
        raise ValueError(f"setting is {setting!r:.60}; pass a Setting(optimiser, activation, loss, data).")
    return setting


def _require_used(claim: Claim, goals: Sequence[Goal], on: Any, rates: Any, family: Any, certificate: str) -> None:
    """Evidence that was passed over in silence would make a pass look as if it had survived it."""
    certain = not (claim.up_to or claim.probability or claim.halves)
    plain = "that has neither a `probability` nor `up_to`"
    on_runs = (certain and claim.over == "runs") or (claim.halves and not claim.up_to)
    takers = {
        "on=": (on, on_runs, f"a claim over runs {plain}"),
        "rates=": (rates, claim.up_to and not family, "a claim with `up_to` and no family="),
        "family=": (family, claim.up_to, "a claim with `up_to`"),
        "certificate=": (certificate, certain and claim.over == "scalars", f"a claim over scalars {plain}"),
        "`law`": (claim.law, claim.probability, "a claim with a `probability`"),
    }
    for name, (given, used, taker) in takers.items():
        if given and not used:
            raise ValueError(f"{claim.id} would not use {name}, which is for {taker}. Remove it.")
    if claim.up_to and any(goal.show.op in ("==", "!=") for goal in goals):
        raise ValueError(f"{claim.id} hides a constant, so its conclusion must be an inequality. State each direction.")
