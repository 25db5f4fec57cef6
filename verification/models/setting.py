"""The algorithm, activation, loss and data that claims about networks are checked under."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from types import UnionType

import numpy as np

from lemmacheck.bounds import Hypothesis
from lemmacheck.bounds.formula import names, parse
from lemmacheck.network import Activation, Loss, Optimiser, Sample, leaky_relu, noisy_xor, relu, softplus
from lemmacheck.network.losses import LOSSES
from lemmacheck.verification.harness.arrays import Values
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant

MAX_DATA = 4096  # inputs times dimensions: a witness must still be confirmed in ball arithmetic
MAX_XOR = 8  # the largest dimension within that
MAX_BATCH = 64  # the search gives each place in each batch a gene
_GRID = np.linspace(-20, 20, 4001) + 1e-3  # where a user's curve is examined: off the usual kinks
_STEP, _RELATIVE, _ABSOLUTE = 1e-5, 1e-3, 1e-4  # of the finite difference that a slope is held against
_DECLARED = 1 + 1e-6  # a measured constant may pass the declared one by round-off
_OPTIONS = (
    "momentum=0.5, weight_decay=0.01, radius=2, batch_size=1, activation=relu|softplus|leaky-relu:0.1, "
    f"loss={'|'.join(LOSSES)}, data=xor:3"
)


@dataclass(frozen=True)
class Setting(Variant):
    """The paper's by default. With no `loss` or `data`, the search chooses them."""

    optimiser: Optimiser = field(default_factory=Optimiser)
    activation: Activation = relu
    loss: Loss | None = None
    data: Sample | None = None

    def __post_init__(self) -> None:
        kinds: dict[str, type | UnionType] = {
            "optimiser": Optimiser,
            "activation": Activation,
            "loss": Loss | None,
            "data": Sample | None,
        }
        for name, kind in kinds.items():
            if not isinstance(getattr(self, name), kind):
                raise ValueError(f"{name} is {getattr(self, name)!r:.60}; pass a value from lemmacheck.network.")
        if self.data is not None and self.data.inputs.size > MAX_DATA:
            raise ValueError(
                f"data has shape {self.data.inputs.shape}, and a search takes at most {MAX_DATA} numbers. "
                "Pass a subset, or use `lemmacheck applies`."
            )
        if (self.optimiser.batch_size or 0) > MAX_BATCH:
            raise ValueError(f"batch_size is {self.optimiser.batch_size}; a search takes at most {MAX_BATCH}.")
        if self.loss and "loss" in self.own:
            _require_declared_constants(self.loss)
        _require_declared_slope(self.activation)
        for part in self.own.values():
            if part.name in (*LOSSES, "relu", "softplus"):
                raise ValueError(
                    f"Your {_kind(part)} has the name of the shipped {part.name!r}. Give it one of its own."
                )

    @classmethod
    def parse(cls, options: Iterable[str], own: Iterable[Loss | Activation] = ()) -> Setting:
        """From texts such as "momentum=0.5". A loss or an activation among `own` goes by its name."""
        setting, own = cls(), list(own)
        for option in options:
            named = [part for part in own if option == f"{_kind(part)}={part.name}"]
            if any(part is not named[0] for part in named):
                raise ValueError(f"{option} fits {len(named)} of your values. Give each a name of its own.")
            setting = setting._with_part(named[0]) if named else setting._with_option(option)
        return setting

    def _with_part(self, part: Loss | Activation) -> Setting:
        return replace(self, loss=part) if isinstance(part, Loss) else replace(self, activation=part)

    def _with_option(self, option: str) -> Setting:
        optimiser = self.optimiser
        match re.split("[=:]", option.replace(" ", "")):
            case ["momentum", value] if _is_number(value):
                return replace(self, optimiser=replace(optimiser, momentum=float(value)))
            case ["weight_decay", value] if _is_number(value):
                return replace(self, optimiser=replace(optimiser, weight_decay=float(value)))
            case ["radius", value] if _is_number(value):
                return replace(self, optimiser=replace(optimiser, radius=float(value)))
            case ["batch_size", value] if value.isdecimal():
                return replace(self, optimiser=replace(optimiser, batch_size=int(value)))
            case ["activation", "relu" | "softplus" as name]:
                return self._with_part(relu if name == "relu" else softplus)
            case ["activation", "leaky-relu", leak] if _is_number(leak):
                return self._with_part(leaky_relu(float(leak)))
            case ["loss", name] if name in LOSSES:
                return self._with_part(LOSSES[name])
            case ["data", "xor", dim] if dim.isdecimal():
                if int(dim) > MAX_XOR:
                    raise ValueError(f"2-XOR in dimension {dim} is too large to search. Pass at most {MAX_XOR}.")
                points = noisy_xor(int(dim))
                return replace(self, data=Sample(points.inputs, points.labels))
        raise ValueError(f"Cannot read the setting {option!r}. Write one like: {_OPTIONS}.")

    @property
    def options(self) -> list[str]:
        """What `parse` takes to rebuild the algorithm, activation and loss, given those that are the user's `own`."""
        changed = [f"{key}={value}" for key, value in asdict(self.optimiser).items() if value]
        if self.activation is not relu:
            leak = self.activation.leak
            changed.append(f"activation={self.activation.name if leak is None else f'leaky-relu:{leak}'}")
        return changed + ([f"loss={self.loss.name}"] if self.loss else [])

    @property
    def own(self) -> dict[str, Loss | Activation]:
        """The parts that a user wrote."""
        parts: dict[str, Loss | Activation] = {}
        if self.loss and LOSSES.get(self.loss.name) is not self.loss:
            parts["loss"] = self.loss
        if self.activation.leak is None and self.activation is not softplus:
            parts["activation"] = self.activation
        return parts

    @property
    def fixed(self) -> Values:
        """The parameters of an instance that `data` sets."""
        if (data := self.data) is None:
            return {}
        counts = data.counts.astype(float)
        return {"sample.inputs": data.inputs, "sample.labels": data.labels.astype(int), "sample.counts": counts}

    def waives(self, hypothesis: Hypothesis) -> bool:
        """A loss takes the place of what the instances' own loss is built to meet."""
        used = names(*parse(hypothesis.formula)) if hypothesis.formula else []
        return bool(self.loss and hypothesis.known == "construction" and {"L_tilde", "loss_kind"} & {*used})

    def __str__(self) -> str:
        data = [] if self.data is None else ["data={} points in dimension {}".format(*self.data.inputs.shape)]
        return ", ".join(self.options + data) or "the paper's setting"


def _kind(part: Loss | Activation) -> str:
    return "loss" if isinstance(part, Loss) else "activation"


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text) is not None


def _require_derivative(curve: Loss | Activation) -> None:
    """A wrong slope would refute true claims."""
    difference = (curve.value(_GRID + _STEP) - curve.value(_GRID - _STEP)) / (2 * _STEP)
    if not np.allclose(difference, curve.slope(_GRID), _RELATIVE, _ABSOLUTE):
        raise ValueError(f"The slope of {curve.name!r} is not the derivative of its value. Correct it.")


def _require_declared_slope(activation: Activation) -> None:
    _require_derivative(activation)
    leak = activation.leak
    if leak is not None and not np.allclose(activation.value(_GRID), leaky_relu(leak).value(_GRID)):
        raise ValueError(f"{activation.name!r} declares a leak, but is no leaky ReLU. Leave `leak` out.")


def _require_declared_constants(loss: Loss) -> None:
    _require_derivative(loss)
    a, slope = _GRID, loss.slope(_GRID)
    measured = {
        "smoothness": np.abs(np.diff(slope) / np.diff(a)).max(),
        "self_bound": (np.abs(slope) / np.maximum(loss.value(a), np.finfo(float).tiny)).max(),
    }
    for name, value in measured.items():
        if value > getattr(loss, name) * _DECLARED:
            raise ValueError(
                f"The loss {loss.name!r} declares {name} = {getattr(loss, name)}, but reaches {value:.6g}. Raise it."
            )


PAPER = Setting()


def as_setting(variant: Variant) -> Setting:
    return variant if isinstance(variant, Setting) else PAPER


def setting_in(scope: Scope) -> Setting:
    return as_setting(scope.setting)
