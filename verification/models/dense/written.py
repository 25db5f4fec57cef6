"""What a page says of a network: how it is built, its letters, and a small instance in numbers."""

from __future__ import annotations

from typing import cast

from lemmacheck.bounds import Hypothesis, Term, notation
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.written import written_out
from lemmacheck.verification.harness.result import Value
from lemmacheck.verification.models.basic.loss_family import written_loss
from lemmacheck.verification.models.dense.counting import COUNTS
from lemmacheck.verification.models.dense.layout import Layout, axes, twins
from lemmacheck.verification.models.dense.model import DenseModel
from lemmacheck.verification.models.shallow.written import MOST_STEPS, written_distribution, written_sample

_POINTS = {"star": ("reach", "W^*"), "first": ("first.reach", "W"), "prime": ("prime.reach", "W'")}


def about(layout: Layout) -> str:
    return layout.architecture.about or f"the architecture {layout.architecture.name}"


def _labels(layout: Layout) -> str:
    setting = layout.setting
    return f"one of {setting.classes} classes" if setting.classes else {"real": "real", "signs": "+-1"}[setting.labels]


def construction(layout: Layout) -> Hypothesis:
    paired = " and ".join(twins(layout.setting))
    start = f"The rows of {paired} start as twins, so the output at W1 is 0." if paired else "No neuron has a twin."
    return Hypothesis(
        "Network", words=f"It is {about(layout)}. {start} A label is {_labels(layout)}.", known="construction"
    )


def terms(layout: Layout) -> list[Term]:
    """The paper's, apart from those that describe its own network."""
    setting, architecture = layout.setting, layout.architecture
    trained = ", ".join(f"{name} ({' by '.join(axes(setting, name))})" for name in architecture.trained)
    scales = (f"{name} by {layer.scale}" for name, layer in architecture.layers.items() if str(layer.scale) != "1")
    formula = architecture.latex and rf"\Phi(W; x) = {architecture.latex}"
    scaled = f", which multiplies {listed}" if (listed := " and ".join(scales)) and not formula else ""
    own = [
        Term(r"\Phi", about(layout) + scaled, formula),
        Term("W", f"any weights: the rows of the trained layers, {trained}"),
        Term("W_1", f"the initial weights, any legal ones unless they are random, of {about(layout)}{scaled}", formula),
        Term("y_i", f"the label of example i, which is {_labels(layout)}"),
        Term(r"\nabla \Phi", "the tangent feature: the gradient of the output in the trained weights"),
    ]
    if setting.classes:
        own.append(Term("f", "the cross-entropy of the softmax of the outputs. Phi is the true class's output"))
    if setting.labels == "real":
        own.append(Term("f", "the squared loss", r"f(W; z) = (\Phi(W; x) - y)^2 / 2"))
    replaced = {term.latex: term for term in own}
    return [replaced.get(term.latex, term) for term in notation.OF_THE_NETWORK]


def write_out(scope: Scope) -> list[Value]:
    """Only the parts that the claim has read."""
    read = {*scope.parameters}
    if not any(name.startswith("net.") for name in read):
        return written_loss(scope)
    model = cast(DenseModel, scope.view)
    layout = model.layout
    found = [*written_loss(scope), *written_sample(model)]
    found += [written_out("m", model.m[0, 0])]
    if COUNTS in read:
        found.append(written_out("m_j", model.neurons[0, 0], "j", "how many equal neurons j stands for, in each layer"))

    def layer(name: str, weights: str, stored: Numbers) -> Value:
        entries = stored / model.factors[name].stored
        return written_out(rf"({weights})_{{\mathrm{{{name}}}}}", entries[0, 0], "jk")

    found += [layer(name, "W_1", matrix) for name, matrix in model.start.items()]
    placed = (point for point, (reach, _) in _POINTS.items() if {reach, f"{point}.{min(layout.rows)}"} <= read)
    moves = {_POINTS[point][1]: model.point(point).moves[0, 0] for point in placed}
    if "iterates" in vars(model) and len(path := model.iterates.moves[0]) <= MOST_STEPS + 1:
        moves |= {f"W_{t}": path[t - 1] for t in range(2, len(path) + 1)}
    for latex, stacked in moves.items():
        found += [layer(name, f"{latex} - W_1", layout.cut(stacked, name)[None, None]) for name in layout.rows]
    if "population.weights" in read:
        found += written_distribution(model.population)
    if "sample.batches" in read:
        found.append(written_out("B_t", model.batch_shares[0], "ti", "each example's share of the mini-batch"))
    return found
