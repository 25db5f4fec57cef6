"""The losses that the search chooses from: c phi(k (a - s)) for four shapes phi. Their parameters and symbols."""

from __future__ import annotations

from typing import Protocol, cast

from lemmacheck.network import linexp, logistic, polynomial_tail, quadratic
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.draws import spread
from lemmacheck.verification.harness.claims.parameters import Parameter
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol, on_axes

FAMILY = (logistic, linexp, quadratic, polynomial_tail)  # indexed by the parameter loss_kind
_KINDS = (2, 0, 0, 1, 3)  # the logistic loss twice as often as the others
_SCALE = (1e-3, 0.1, 1, 1, 1, 10, 1e3)
SHIFT = (-30, -1, 0, 0, 0, 0, 1, 10, 100, 3e3)
_STEEPNESS = (0.05, 0.5, 1, 1, 1, 1, 1, 1, 1, 1, 10)  # mostly 1, the most that Assumption 1 allows

LOSS_PARAMETERS = {
    "loss_kind": Parameter(
        "l(a) = c phi(k (a - s)); phi is 0 logistic, 1 linexp, 2 quadratic or 3 polynomial-tail",
        latex=r"\mathrm{kind}",
        least=0,
        draw=lambda genes, scope: genes.choice("loss", _KINDS),
        in_constants=True,
    ),
    "loss_scale": Parameter(
        "the loss's c", latex=r"c_\ell", positive=True, draw=spread("loss_scale", _SCALE), in_constants=True
    ),
    "loss_shift": Parameter("the loss's s", latex=r"s_\ell", draw=spread("loss_shift", SHIFT), in_constants=True),
    "loss_steepness": Parameter(
        "the loss's k", latex=r"k_\ell", positive=True, draw=spread("loss_steepness", _STEEPNESS), in_constants=True
    ),
}


class HasLoss(Protocol):
    """A view of instances that each have a loss. Its constants have shape (batch, 1)."""

    @property
    def smoothness(self) -> Numbers: ...

    @property
    def self_bound(self) -> Numbers: ...

    def loss(self, margins: Numbers) -> Numbers: ...

    def slope(self, margins: Numbers) -> Numbers: ...


def loss_in(scope: Scope) -> HasLoss:
    return cast(HasLoss, scope.view)


LOSS_SYMBOLS = {
    "L": Symbol("L", "smoothness of the loss", lambda scope: on_axes(loss_in(scope).smoothness, ""), before_draw=True),
    "L_tilde": Symbol(
        r"\tilde{L}",
        "the loss has |l'| <= L~ l",
        lambda scope: on_axes(loss_in(scope).self_bound, ""),
        before_draw=True,
    ),
    "ell": Symbol(
        r"\ell\left(#1\right)",
        "the loss at a margin",
        lambda scope, a: loss_in(scope).loss(a),
        arguments=1,
        passes_on_error=True,
    ),
    "dell": Symbol(
        r"\ell'\left(#1\right)",
        "its derivative",
        lambda scope, a: loss_in(scope).slope(a),
        arguments=1,
        passes_on_error=True,
    ),
}


def described_loss(scope: Scope) -> dict[str, str]:
    """The member of the family that an instance has, for a reader."""
    if "loss_kind" not in scope.parameters:
        return {}
    kind, c, s, k = (float(scope[name][0]) for name in LOSS_PARAMETERS)
    argument = f"a {'+' if s < 0 else '-'} {abs(s):.7g}" if s else "a"
    argument = argument if k == 1 else f"{k:.7g}*({argument})"
    factor = "" if c == 1 else f"{c:.7g}*"
    return {"l(a)": f"{factor}{FAMILY[int(kind)].name}({argument})"}
