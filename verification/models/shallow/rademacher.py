"""A bracket on the Rademacher complexity R_{S,n} of the set (4.12), as functions of its squared radius C."""

from __future__ import annotations

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import AXES, Symbol
from lemmacheck.verification.models.basic.arrays import sign_patterns
from lemmacheck.verification.models.shallow.state import Model, State, model_in

MAX_POINTS = 4  # the lower bound enumerates every sign pattern on this many points
_INSIDE = 1 - 1e-9  # keeps a member within the set's two balls, whatever the round-off
_NOT_ZERO = 1e-30


def _require_fixed(name: str, C: Numbers, along: str) -> None:
    for index in along:
        if C.shape[1 + AXES.index(index)] > 1:
            raise ValueError(
                f"The radius of {name} varies with {index}, and must be the same for every {index}. "
                f"Take its greatest value, with max_{index}(...)."
            )


def _member(model: Model, direction: Numbers, C: Numbers) -> tuple[State, Numbers]:
    """From W* along `direction` to one ball's edge, then row by row into the other; and whether that is in both."""
    star = model.point("star")
    moves = star.moves + direction * (_INSIDE * np.sqrt(C) / (star.norm(direction)[..., None, None] + _NOT_ZERO))
    moves = moves / np.maximum(lengths(moves)[..., None] * np.sqrt(model.m)[..., None, None] / (_INSIDE * C), 1)
    return model.at(moves), star.norm(moves - star.moves) ** 2 <= C[..., 0, 0]


def _near(model: Model, C: Numbers) -> Numbers:
    return abs(model.initial.preactivations) <= C / np.sqrt(model.m)[..., None, None]


def patterns_of(model: Model) -> Numbers:
    """Every pattern of signs on the first few inputs, and 0 on the others: (patterns, n)."""
    points = min(model.labels.shape[-1], MAX_POINTS)
    patterns = np.zeros((2**points, model.labels.shape[-1]), int)
    patterns[:, :points] = sign_patterns(points)
    return patterns


def candidates(model: Model, C: Numbers) -> list[tuple[State, Numbers]]:
    """Two tries at the best member for each sign pattern, on the axis t, and whether they are in the set."""
    wanted = patterns_of(model)[:, None, :] * model.signs[:, None]
    fixed = model.point("star").activations
    # The second switches a neuron near a kink on exactly where that helps.
    switched = np.where(_near(model, C), wanted > 0, fixed)
    return [_member(model, (wanted * gates) @ model.inputs, C) for gates in (fixed, switched)]


def _lower(scope: Scope, C: Numbers) -> Numbers:
    """Real members of the set, one per sign pattern, for a subsample that repeats a few points evenly.

    r repeats of a point weigh E|e_1 + ... + e_r| >= max(1, sqrt(r/2)), by Khintchine's inequality.
    """
    _require_fixed("rademacher_lower", C, "tji")  # the axis t holds the sign patterns
    model = model_in(scope)
    points, patterns = min(model.labels.shape[-1], MAX_POINTS), patterns_of(model)
    values = [(patterns * member.outputs).sum(-1).mean(1) * inside.all(1) for member, inside in candidates(model, C)]
    n = scope["sample.counts"].sum(1)
    weight = np.maximum(np.sqrt((n - points + 1) / (2 * points)), 1) / n
    return (weight * np.maximum(*values)).reshape(-1, 1, 1, 1)


def _upper(scope: Scope, C: Numbers) -> Numbers:
    """Sound for every subsample: Cauchy-Schwarz on the neurons that cannot flip, and Lemma 25 on the others."""
    _require_fixed("rademacher_upper", C, "ji")
    model = model_in(scope)
    near, shares = _near(model, C), (model.counts / model.m[..., None])[..., None]
    linear, kinked = ((shares * rows).sum(-2).max(-1) for rows in (~near * model.initial.activations, near))
    n = scope["sample.counts"].sum(1).reshape(-1, 1, 1, 1)
    reach = lengths(model.inputs).max(-1)[..., None, None]
    return reach * (np.sqrt(C * linear[..., None, None] / n) + C * np.sqrt(kinked[..., None, None] / n))


def _farthest(scope: Scope, C: Numbers) -> Numbers:
    _require_fixed("member_distance", C, "ji")
    member, inside = _member(model_in(scope), model_in(scope).direction("star").moves, C)
    return (member.norm(member.moves) * inside)[..., None, None]


RADEMACHER = {
    "rademacher_lower": Symbol(
        r"\mathfrak{R}^{\mathrm{lower}}_{S,n}(#1)",
        "a lower bound on the Rademacher complexity of the set (4.12), attained by members of it",
        _lower,
        arguments=1,
        cost=2**MAX_POINTS / 2,
    ),
    "rademacher_upper": Symbol(
        r"\mathfrak{R}^{\mathrm{upper}}_{S,n}(#1)",
        "an upper bound on the Rademacher complexity of the set (4.12)",
        _upper,
        arguments=1,
    ),
    "member_distance": Symbol(
        r"\|W_{\mathcal{W}(#1)} - W_1\|_2",
        "distance from W1 of the member of the set (4.12) that lies straight beyond W*",
        _farthest,
        arguments=1,
    ),
}
