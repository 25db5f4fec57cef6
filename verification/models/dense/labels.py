"""How outputs (..., k, n) meet their labels (..., n): as signs, as real numbers, or as classes."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.models.setting import setting_in
from lemmacheck.verification.models.shallow.state import Model


class Signs:
    """The loss of the margin y Phi. Each property has shape (..., n), except `derivatives`."""

    def __init__(self, model: Model, scores: Numbers) -> None:
        self.model, self.scores = model, scores

    @property
    def outputs(self) -> Numbers:
        return self.scores[..., 0, :]

    @cached_property
    def margins(self) -> Numbers:
        return self.model.labels * self.outputs

    @property
    def losses(self) -> Numbers:
        return self.model.loss(self.margins)

    @property
    def slopes(self) -> Numbers:
        return self.model.slope(self.margins)

    @property
    def derivatives(self) -> Numbers:
        """Of each example's loss in its outputs: (..., k, n)."""
        return (self.model.labels * self.slopes)[..., None, :]


class Reals(Signs):
    """(Phi - y)^2 / 2."""

    @property
    def losses(self) -> Numbers:
        return self.slopes**2 / 2

    @property
    def slopes(self) -> Numbers:
        return self.outputs - self.model.labels

    @property
    def derivatives(self) -> Numbers:
        return self.slopes[..., None, :]


class Classes(Signs):
    """Cross-entropy, which is the logistic loss of the true class's output minus the log-sum-exp of the others."""

    @cached_property
    def _true_first(self) -> Numbers:
        classes = self.scores.shape[-2]
        return np.take_along_axis(self.scores, (np.arange(classes)[:, None] + class_of(self.model)) % classes, -2)

    @property
    def outputs(self) -> Numbers:
        return self._true_first[..., 0, :]

    @cached_property
    def margins(self) -> Numbers:
        return self.outputs - self._true_first[..., 1:, :].max(-2)

    @cached_property
    def _odds(self) -> Numbers:
        """Of each other class against the best of them."""
        others = self._true_first[..., 1:, :]
        return np.exp(others - others.max(-2, keepdims=True))

    @cached_property
    def _soft_margins(self) -> Numbers:
        return self.margins - np.log(self._odds.sum(-2))

    @property
    def losses(self) -> Numbers:
        return self.model.loss(self._soft_margins)

    @property
    def slopes(self) -> Numbers:
        return self.model.slope(self._soft_margins)

    @property
    def derivatives(self) -> Numbers:
        slopes, classes = self.slopes[..., None, :], self.scores.shape[-2]
        true_first = np.concatenate([slopes, -slopes * self._odds / self._odds.sum(-2, keepdims=True)], axis=-2)
        return np.take_along_axis(true_first, (np.arange(classes)[:, None] - class_of(self.model)) % classes, -2)


def class_of(model: Model) -> Numbers:
    """Which output is each example's own: (batch, 1, 1, n)."""
    labels = np.asarray(model.labels.astype(float), int)[..., None, :]
    return labels if setting_in(model.scope).classes else 0 * labels


def fit(model: Model, scores: Numbers) -> Signs:
    setting = setting_in(model.scope)
    return (Classes if setting.classes else Reals if setting.labels == "real" else Signs)(model, scores)
