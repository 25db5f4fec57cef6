"""A small network with its data, written out in the paper's letters."""

from __future__ import annotations

import numpy as np

from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.written import written_out
from lemmacheck.verification.harness.result import Value
from lemmacheck.verification.models.basic.loss_family import written_loss
from lemmacheck.verification.models.shallow.state import Model, model_in

_POINTS = {"star": "w^*_j", "first": "w_j", "prime": "w'_j"}
MOST_STEPS = 6  # of a longer run no iterate is printed


def write_out(scope: Scope) -> list[Value]:
    """Only the parts that the claim has read."""
    read = {*scope.parameters}
    if "net.rows" not in read:
        return written_loss(scope)
    model = model_in(scope)
    found = [*written_loss(scope), *written_sample(model), *_network(model)]
    for point, row in _POINTS.items():
        if f"{point}.direction" in read and {"reach", f"{point}.reach"} & {*scope.parameters}:
            found.append(written_out(f"{row} - w_{{1,j}}", model.point(point).moves[0, 0], "jk"))
    if {"star.direction", "reach"} <= {*scope.parameters}:
        found.append(written_out("r", scope["reach"][0], meaning="W* = W1 + r W_*"))
    if "star.direction" in read:
        found.append(
            written_out("w_{*,j}", model.direction("star").moves[0, 0], "jk", "the rows of the unit vector W_*")
        )
    if "population.weights" in read:
        found += written_distribution(model.population)
    if "sample.batches" in read:
        found.append(written_out("B_t", model.batch_shares[0], "ti", "each example's share of the mini-batch"))
    if "iterates" in vars(model) and len(path := model.iterates.moves[0]) <= MOST_STEPS + 1:
        found += [written_out(f"w_{{{t},j}} - w_{{1,j}}", path[t - 1], "jk") for t in range(2, len(path) + 1)]
    return found


def written_sample(model: Model) -> list[Value]:
    counts = model.scope["sample.counts"][0]
    return [
        written_out("x_i", model.inputs[0, 0], "ik"),
        written_out("y_i", model.labels[0, 0], "i"),
        written_out("n_i", counts, "i", "how often the example occurs in the sample"),
    ]


def _network(model: Model) -> list[Value]:
    return [
        written_out("m", model.m[0, 0]),
        written_out("m_j", model.counts[0, 0], "j", "how many equal neurons row j stands for, in any sum over j"),
        written_out("a_j", model.signs / np.sqrt(model.m)[0, 0], "j"),
        written_out("w_{1,j}", model.origin[0, 0], "jk"),
    ]


def written_distribution(population: Model) -> list[Value]:
    return [
        written_out("x_z", population.inputs[0, 0], "zk", "the inputs of the distribution"),
        written_out("y_z", population.labels[0, 0], "z", "their labels"),
        written_out(r"\rho(z)", population.shares[0, 0], "z", "their probabilities"),
    ]
