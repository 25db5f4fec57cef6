"""The words of papers on the neural tangent kernel: operator norms, and the kernel's least eigenvalue and margin."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from flint import arb

from lemmacheck.verification.harness.arrays import Floats, Numbers, spectrum
from lemmacheck.verification.harness.balls.arrays import balls, entrywise
from lemmacheck.verification.harness.balls.ball import Ball
from lemmacheck.verification.harness.claims.symbols import UNIT, Symbol, on_axes
from lemmacheck.verification.models.shallow import cancelling
from lemmacheck.verification.models.shallow.state import Model, Quantity, State, model_in

_SPECTRUM_COST, _MARGIN_COST = 3, 6  # fitted to timings of batches
_NNLS_ROUNDS = 30  # for each example; SciPy's own 3 are too few where inputs nearly coincide


def _norm_on_the_sample(model: Model, matrix: Numbers) -> Numbers:
    """The operator norm of the n x n matrix in which each example has as many rows and columns as it has repeats."""
    roots = np.sqrt(model.repeats)
    return abs(spectrum(np.linalg.eigvalsh, roots[..., None] * matrix * roots[..., None, :])).max(-1)


def _operator_norm(s: State) -> Numbers:
    return spectrum(np.linalg.svdvals, np.sqrt(s.counts)[..., None] * s.weights)[..., 0]


def _in_gram_norm(s: State) -> Numbers:
    return (cancelling.in_gram(s) + cancelling.in_gram(s.initial)) * s.model.repeats.sum(-1)


def _of_gram(latex: str, meaning: str, matrix: Callable[[State], Numbers]) -> Quantity:
    return Quantity(
        latex, meaning, lambda s: _norm_on_the_sample(s.model, matrix(s)), cancelled=_in_gram_norm, cost=_SPECTRUM_COST
    )


SPECTRA = {
    "gram_norm": _of_gram(r"\|K(@)\|_{\mathrm{op}}", "operator norm of the n x n Gram matrix", lambda s: s.gram),
    "gram_change": _of_gram(
        r"\|K(@) - K(W_1)\|_{\mathrm{op}}", "how far the Gram matrix has moved", lambda s: s.gram - s.initial.gram
    ),
    "kernel_gap": _of_gram(
        r"\|K(@) - K^\infty\|_{\mathrm{op}}",
        "distance of the Gram matrix from the kernel at infinite width",
        lambda s: s.gram - s.model.kernel,
    ),
    "op_norm": Quantity(
        r"\|@\|_{\mathrm{op}}",
        "largest singular value of the weights",
        _operator_norm,
        cancelled=cancelling.in_weights,
        cost=_SPECTRUM_COST,
    ),
}


def _nearest_mixture(signed: Floats) -> Floats:
    """The point q of the simplex with the least q.Gq, for each matrix G: (batch, n, n) -> (batch, n)."""
    from scipy.optimize import nnls

    values, vectors = np.linalg.eigh(np.nan_to_num(signed / signed[:, :1, :1]))
    roots = np.sqrt(values.clip(0))[..., None] * vectors.mT
    tables = np.concatenate([roots, np.ones_like(roots[:, :1])], axis=1)
    target = np.eye(tables.shape[1])[-1]
    mixtures = np.array([nnls(table, target, maxiter=_NNLS_ROUNDS * len(table))[0] for table in tables])
    return mixtures / mixtures.sum(1, keepdims=True)


def _kernel_margin(model: Model) -> Numbers:
    """By duality it is the least |sum_i q_i y_i phi(x_i)| over the simplex, and any q bounds it on both sides."""
    signed = (model.labels[..., None] * model.kernel * model.labels[..., None, :])[:, 0]
    mixture = _nearest_mixture(signed.astype(float))
    if model.scope.exact:
        mixture = balls(mixture) / balls(mixture).sum()
    margins = (signed @ mixture[..., None])[..., 0]
    upper = np.sqrt(abs((mixture * margins).sum(-1, keepdims=True)))
    return entrywise(_enclosed, margins.min(-1, keepdims=True), upper) if model.scope.exact else upper


def _enclosed(least_margin: Ball, upper: Ball) -> Ball:
    lower = least_margin.enclosure / upper.enclosure if least_margin.enclosure > 0 else arb(0)
    return Ball(upper.enclosure.union(lower))


def _in_kernel(model: Model) -> Numbers:
    return model.kernel[..., 0, 0] * model.repeats.shape[-1]


def _in_kernel_margin(model: Model) -> Numbers:
    """It is the root of a sum that cancels."""
    return np.sqrt(_in_kernel(model) / UNIT) / (1 + _kernel_margin(model) / np.sqrt(UNIT * _in_kernel(model)))


def _of_kernel(
    latex: str,
    meaning: str,
    function: Callable[[Model], Numbers],
    cancelled: Callable[[Model], Numbers] = _in_kernel,
    cost: float = _SPECTRUM_COST,
) -> Symbol:
    return Symbol(
        latex,
        meaning,
        lambda scope: on_axes(function(model_in(scope)), ""),
        cancelled=lambda scope: on_axes(cancelled(model_in(scope)), ""),
        cost=cost,
        before_draw=True,
    )


OF_THE_KERNEL = {
    "kernel_min": _of_kernel(
        r"\lambda_{\min}(K^\infty)",
        "least eigenvalue of the kernel at infinite width, on the distinct examples",
        lambda model: spectrum(np.linalg.eigvalsh, model.distinct(model.kernel))[..., 0],
    ),
    "kernel_norm": _of_kernel(
        r"\|K^\infty\|_{\mathrm{op}}",
        "operator norm of the n x n kernel at infinite width",
        lambda model: _norm_on_the_sample(model, model.kernel),
    ),
    "kernel_margin": _of_kernel(
        r"\gamma^\infty",
        "the largest margin of a unit function in that kernel's space",
        _kernel_margin,
        _in_kernel_margin,
        _MARGIN_COST,
    ),
}
