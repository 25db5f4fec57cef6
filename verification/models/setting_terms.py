"""What the paper's letters mean under a changed setting."""

from __future__ import annotations

from collections.abc import Iterator

from lemmacheck.bounds import Term
from lemmacheck.network import Activation, Loss, Optimiser, relu


def changed_terms(optimiser: Optimiser, schedule: str, activation: Activation, loss: Loss | None) -> Iterator[Term]:
    if changes := [*_changes_to_the_step(optimiser, schedule)]:
        yield Term("W_t", f"the weights at step t. Unlike in (3.1), {'; '.join(changes)}")
    if activation is not relu:
        yield Term(r"\sigma", f"the activation {activation.name}")
        yield Term(r"\nabla \Phi", "the tangent feature: the gradient of the network in its weights")
    if loss:
        yield Term(r"\ell", f"the {loss.name} loss")


def _changes_to_the_step(optimiser: Optimiser, schedule: str) -> Iterator[str]:
    """In the order in which a step makes them."""
    if optimiser.batch_size:
        yield f"the gradient is that of a mini-batch of size {optimiser.batch_size}"
    if optimiser.weight_decay:
        yield f"{optimiser.weight_decay:g} W_t is added to the gradient"
    if optimiser.momentum:
        yield f"the direction v_t is the gradient plus {optimiser.momentum:g} times the direction before"
    if optimiser.update:
        yield f"the rule {optimiser.update.name} turns the gradient into a direction"
    if schedule:
        yield f"the step size is eta times {schedule}"
    if optimiser.radius is not None:
        yield f"each iterate is projected on the ball of radius {optimiser.radius} around W1"
