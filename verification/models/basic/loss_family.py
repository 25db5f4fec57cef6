"""The losses that the search chooses from: c phi(k (a - s)) for a shape phi. Their parameters and symbols.

phi is one of four named shapes, or is convex and piecewise quadratic. Each has |phi'| <= phi, so that L~ = k, and each
but the quadratic is 1-Lipschitz.
"""

from __future__ import annotations

from typing import Protocol, cast

import numpy as np

from lemmacheck.bounds import Term
from lemmacheck.bounds.formula import parse_expression
from lemmacheck.bounds.printing import latex
from lemmacheck.network import linexp, logistic, polynomial_tail, quadratic
from lemmacheck.verification.harness.arrays import Floats, Numbers
from lemmacheck.verification.harness.claims.draws import spread
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.parameters import Parameter
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol, on_axes
from lemmacheck.verification.harness.result import Value
from lemmacheck.verification.models.basic.loss_pieces import piecewise

FAMILY = (logistic, linexp, quadratic, polynomial_tail)  # indexed by the parameter loss_kind
_FORMULAS = ("log(1 + exp(-@))", "exp(-max(@, 0)) - min(@, 0)", "1 + @**2", "1/(1 + max(@, 0)) - min(@, 0)")  # of each
SHAPE_TERMS = [
    Term(rf"\text{{{loss.name}}}", "a shape of the loss", latex(parse_expression(formula.replace("@", "a"))))
    for loss, formula in zip(FAMILY, _FORMULAS, strict=True)
]
QUADRATIC = FAMILY.index(quadratic)
FALLING, VALLEY = 4, 5  # the piecewise-quadratic kinds: one that never rises, and one that may
LOSS_NUMBERS = ("loss_kind", "loss_scale", "loss_shift", "loss_steepness")
_PIECES = 3  # on each side of the minimiser
HUBER = {"loss.widths": np.ones((2, _PIECES)), "loss.rises": np.ones((2, _PIECES))}  # where nothing searches them

_KINDS = (VALLEY, 2, 0, 0, 0, 1, 3, FALLING)  # the logistic loss three times as often as the others
_WIDTH = (1e-4, 0.03, 0.3, 1, 1, 3, 30)
_CURVATURE = (0, 0, 0, 1e-4, 0.2, 1, 1, 1, 1)  # over L; a worst case mostly bends as fast as it may, or not at all
_SCALE = (1e-3, 0.1, 1, 1, 1, 10, 1e3)
SHIFT = (-30, -1, 0, 0, 0, 0, 1, 10, 100, 3e3)
_STEEPNESS = (0.05, 0.5, 1, 1, 1, 1, 1, 1, 1, 1, 10)  # mostly 1, the most that Assumption 1 allows


def _kind(genes: Genes, scope: Scope) -> Numbers:
    for name in HUBER:
        scope[name]  # gives the pieces their genes, also where the first batch has no such loss
    return genes.choice("loss", _KINDS)


def _rises(genes: Genes, scope: Scope) -> Floats:
    rises = genes.spread("loss curvatures", _CURVATURE, 2, _PIECES) * scope["loss.widths"]
    rises[:, 0, -1] += ~rises[:, 0].any(-1)  # or a falling loss would be constant
    return rises


LOSS_PARAMETERS = {
    "loss_kind": Parameter(
        "l(a) = c phi(k (a - s)); phi is 0 logistic, 1 linexp, 2 quadratic, 3 polynomial-tail, "
        "4 piecewise quadratic and falling, or 5 piecewise quadratic",
        latex=r"\mathrm{kind}",
        least=0,
        draw=_kind,
        names_cases=True,
        in_constants=True,
    ),
    "loss_scale": Parameter(
        "the loss's c", latex=r"c_\ell", positive=True, draw=spread("loss_scale", _SCALE), in_constants=True
    ),
    "loss_shift": Parameter("the loss's s", latex=r"s_\ell", draw=spread("loss_shift", SHIFT), in_constants=True),
    "loss_steepness": Parameter(
        "the loss's k", latex=r"k_\ell", positive=True, draw=spread("loss_steepness", _STEEPNESS), in_constants=True
    ),
    "loss.widths": Parameter(
        axes=["2", f"{_PIECES}"], positive=True, draw=spread("loss widths", _WIDTH, 2, _PIECES), in_constants=True
    ),
    "loss.rises": Parameter(axes=["2", f"{_PIECES}"], least=0, draw=_rises, in_constants=True),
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
        "the derivative of the loss",
        lambda scope, a: loss_in(scope).slope(a),
        arguments=1,
        passes_on_error=True,
    ),
}


def described_loss(scope: Scope) -> dict[str, str]:
    """The member of the family that an instance has, for a reader."""
    if "loss_kind" not in scope.parameters:
        return {}
    kind, c, s, k = (float(scope[name][0]) for name in LOSS_NUMBERS)
    argument = f"a {'+' if s < 0 else '-'} {abs(s):.7g}" if s else "a"
    argument = argument if k == 1 else f"{k:.7g}*({argument})"
    factor = "" if c == 1 else f"{c:.7g}*"
    if kind < FALLING:
        return {"l(a)": f"{factor}{FAMILY[int(kind)].name}({argument})"}
    widths, rises = (np.asarray(scope[name]).astype(float) for name in HUBER)
    rises[:, 1] *= kind == VALLEY
    return {"l(a)": f"{factor}phi({argument}), where {_described_pieces(widths, rises)}"}


def written_loss(scope: Scope) -> list[Value]:
    """The same as a formula, for a counterexample that is checked by hand."""
    if "loss_kind" not in scope.parameters:
        return []
    kind, c, s, k = (float(scope[name][0]) for name in LOSS_NUMBERS)
    if kind >= FALLING:
        return [Value(r"\ell", [], meaning=f"l(a) = {described_loss(scope)['l(a)']}")]
    argument = f"(a {'+' if s < 0 else '-'} {abs(s)!r})" if s else "a"
    shape = _FORMULAS[int(kind)].replace("@", argument if k == 1 else f"({k!r}*{argument})")
    return [Value(r"\ell(a)", [], definition=latex(parse_expression(shape if c == 1 else f"{c!r}*({shape})")))]


def _described_pieces(widths: Floats, rises: Floats) -> str:
    """By phi(0) and the corners of the graph of phi'."""
    lengths, gains = (np.concatenate([part[0, 0, ::-1], part[0, 1]]) for part in (widths, rises))
    knots = np.concatenate([[0], lengths.cumsum()])
    slopes = np.concatenate([-rises[0, 0].cumsum()[::-1], [0], rises[0, 1].cumsum()]) / rises.sum(-1).max()
    bends = np.diff(gains / lengths, prepend=0, append=0) != 0
    corners = ", ".join(f"({a:.7g}, {slope + 0:.7g})" for a, slope in zip(knots[bends], slopes[bends], strict=True))
    at_zero = piecewise(widths, rises).value(np.zeros((1, 1))).item()
    return f"phi(0) = {at_zero:.7g} and phi' joins {corners} by straight lines and is constant beyond"
