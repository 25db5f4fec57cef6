"""What is measured on a network: one small function of a State each."""

from __future__ import annotations

import numpy as np

from lemmacheck.network.layer import lengths
from lemmacheck.verification.harness.arrays import Numbers, spectrum
from lemmacheck.verification.models.shallow import cancelling
from lemmacheck.verification.models.shallow.state import Quantity, State


def flipped(s: State) -> Numbers:
    crossed = (s.preactivations >= 0) != (s.initial.preactivations >= 0)
    return np.where(crossed, 1, 0) + 0 * s.activations  # in floats or in balls, as they are


def _feature_norm(s: State) -> Numbers:
    return np.sqrt(s.readout(s.signs[:, None] * s.activations**2) / np.sqrt(s.model.m)[..., None]) * lengths(s.inputs)


def _applied(s: State, other: State) -> Numbers:
    """<grad Phi(W; x_i), W'>. The part that twins cancel in W1 is left out, or at large m it would swamp the rest."""
    return s.tangent(other.moves) + s.readout((s.activations - s.initial.activations) * s.initial.preactivations)


def _kink_term(s: State, other: State) -> Numbers:
    return s.readout((other.activations - s.activations) * other.preactivations)


def _gap_after(s: State, other: State) -> Numbers:
    return s.norm(s.moves - s.model.scope.number("eta") * s.gradients - other.moves)


def _batch_risk(s: State) -> Numbers:
    shares = s.model.batch_shares
    return ((shares if shares.shape[1] == 1 else shares[:, s.steps]) * s.losses).sum(-1)


AT_A_POINT = {
    "risk": Quantity("F_S(@)", "training risk", lambda s: s.risk, cancelled=cancelling.in_losses, recorded="risk"),
    "population_risk": Quantity(
        "F(@)",
        "population risk, an exact sum",
        lambda s: s.population.risk,
        cancelled=cancelling.in_population_losses,
        recorded="population_risk",
    ),
    "error_rate": Quantity(
        r"\mathrm{err}(@)", "share of the sample with margin <= 0", lambda s: s.mean(s.margins <= 0)
    ),
    "loss_sup": Quantity(
        r"\sup_z f(@; z)",
        "largest loss on the support",
        lambda s: s.population.losses.max(-1),
        cancelled=cancelling.in_population_losses,
    ),
    "loss_variance": Quantity(
        r"\operatorname{Var} f(@; z)",
        "variance of the loss over the distribution",
        lambda s: s.population.variance,
        cancelled=cancelling.in_variance,
    ),
    "output": Quantity(
        r"\Phi(@; x_i)", "the network's output", lambda s: s.outputs, "i", cancelled=cancelling.in_outputs
    ),
    "margin": Quantity(
        r"y_i \Phi(@; x_i)", "margin of an example", lambda s: s.margins, "i", cancelled=cancelling.in_outputs
    ),
    "loss": Quantity("f(@; z_i)", "loss of an example", lambda s: s.losses, "i", cancelled=cancelling.in_losses),
    "slope": Quantity(
        r"\ell'(y_i \Phi(@; x_i))",
        "slope of the loss at an example",
        lambda s: s.slopes,
        "i",
        cancelled=cancelling.in_slopes,
    ),
    "grad_norm": Quantity(
        r"\|\nabla F_S(@)\|_2", "norm of the gradient", lambda s: s.norm(s.gradients), cancelled=cancelling.in_gradient
    ),
    "row_grad_norm": Quantity(
        r"\|\nabla_j F_S(@)\|_2",
        "one neuron's gradient",
        lambda s: lengths(s.gradients),
        "j",
        cancelled=cancelling.in_row_gradient,
    ),
    "feature_norm": Quantity(r"\|\nabla \Phi(@; x_i)\|_2", "norm of the tangent feature (3.3)", _feature_norm, "i"),
    "gram_min": Quantity(
        r"\lambda_{\min}(K(@))",
        "least eigenvalue of the Gram matrix of the distinct examples; 0 if an input has both labels",
        lambda s: spectrum(np.linalg.eigvalsh, s.distinct_gram)[..., 0],
        cancelled=cancelling.in_gram,
    ),
    "distance": Quantity(
        r"\|@ - W_1\|_2", "distance from the initialisation", lambda s: s.norm(s.moves), recorded="distance"
    ),
    "drift": Quantity(
        r"\|@ - W_1\|_{2,\infty}",
        "the largest distance of a row from the same row of W1",
        lambda s: lengths(s.moves).max(-1),
        recorded="drift",
    ),
    "move": Quantity(
        r"\|(@ - W_1)_j\|_2", "the distance of a row from the same row of W1", lambda s: lengths(s.moves), "j"
    ),
    "weight_norm": Quantity(
        r"\|@\|_2", "norm of the weights", lambda s: s.norm(s.weights), cancelled=cancelling.in_weights
    ),
    "row_norm": Quantity(
        r"\|(@)_j\|_2", "norm of one neuron", lambda s: lengths(s.weights), "j", cancelled=cancelling.in_rows
    ),
    "preactivation": Quantity(
        r"x_i^\top (@)_j", "input to a neuron", lambda s: s.preactivations, "ji", cancelled=cancelling.in_preactivation
    ),
    "active": Quantity(
        r"\sigma'(x_i^\top (@)_j)",
        "slope of the activation; for the ReLU, 1 if active and else 0",
        lambda s: s.activations,
        "ji",
    ),
    "flipped": Quantity(r"\mathrm{flip}_{ij}(@)", "1 if its input has changed sign since W1", flipped, "ji"),
    "flips": Quantity(
        r"\mathrm{flips}_i(@)",
        "how many neurons have flipped on an input since W1",
        lambda s: (s.counts[..., None] * flipped(s)).sum(-2),
        "i",
    ),
    "linearised": Quantity(
        r"y_i \langle \nabla \Phi(W_1; x_i), @ - W_1 \rangle",
        "margin of the network linearised at W1",
        lambda s: s.labels * s.initial.tangent(s.moves),
        "i",
        cancelled=cancelling.in_outputs,
    ),
    "kink_term": Quantity(
        r"\langle \nabla \Phi(@; x_i) - \nabla \Phi(W_1; x_i), @ \rangle",
        "what flips since W1 add to the output",
        lambda s: _kink_term(s.initial, s),
        "i",
        cancelled=cancelling.in_outputs,
    ),
    "euler": Quantity(
        r"\langle @, \nabla \Phi(@; x_i) \rangle",
        "weights times tangent feature",
        lambda s: _applied(s, s),
        "i",
        cancelled=cancelling.in_outputs,
    ),
}

ALONG_A_RUN = {
    "step_length": Quantity(
        r"\|W_t - W_{t-1}\|_2",
        "length of the step just taken; 0 at t = 1",
        lambda s: s.norm(s.moves - s.previous.moves),
        cancelled=cancelling.in_moves,
    ),
    "stability": Quantity(
        r"\|W_t - W_t^{S'}\|_2",
        "distance to the run on a sample in which one copy of the first example is replaced by any other",
        lambda s: s.norm(s.moves - s.neighbour.moves),
        cancelled=cancelling.in_moves,
    ),
    "batch_risk": Quantity(
        "F_{B_t}(W_t)",
        "risk on the mini-batch of step t",
        _batch_risk,
        cancelled=cancelling.in_losses,
    ),
}

BETWEEN_POINTS = {
    "gap": Quantity(
        r"\|@ - &\|_2",
        "distance between the two",
        lambda s, o: s.norm(s.moves - o.moves),
        cancelled=cancelling.in_moves,
    ),
    "gap_inf": Quantity(
        r"\|@ - &\|_{2,\infty}",
        "their distance in the (2, inf) norm",
        lambda s, o: lengths(s.moves - o.moves).max(-1),
        cancelled=cancelling.in_rows,
    ),
    "row_gap": Quantity(
        r"\|(@ - &)_j\|_2",
        "their distance in one neuron",
        lambda s, o: lengths(s.moves - o.moves),
        "j",
        cancelled=cancelling.in_rows,
    ),
    "gap_after": Quantity(
        r"\|@ - \eta \nabla F_S(@) - &\|_2",
        "their distance after the first alone takes a gradient step",
        _gap_after,
        cancelled=cancelling.in_moves,
    ),
    "alignment": Quantity(
        r"\langle @ - &, \nabla F_S(@) \rangle",
        "gradient along the line between them",
        lambda s, o: s.inner(s.moves - o.moves, s.gradients),
        cancelled=cancelling.in_alignment,
    ),
    "tangent": Quantity(
        r"\langle @ - &, \nabla \Phi(@; x_i) \rangle",
        "tangent feature along the line between them",
        lambda s, o: s.tangent(s.moves - o.moves),
        "i",
        cancelled=cancelling.in_outputs,
    ),
    "cross_kink": Quantity(
        r"\langle \nabla \Phi(&; x_i) - \nabla \Phi(@; x_i), & \rangle",
        "what flips between them add to the output",
        lambda s, o: _applied(o, o) - _applied(s, o),
        "i",
        cancelled=cancelling.in_outputs,
    ),
}
