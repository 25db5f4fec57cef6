"""The algorithm, activation, loss and data that claims about networks are checked under."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from lemmacheck.network import Activation, Loss, Optimiser, Sample, leaky_relu, noisy_xor, relu, softplus
from lemmacheck.network.losses import LOSSES

MAX_DATA = 256  # inputs times dimensions: a witness must still be confirmed in ball arithmetic
MAX_XOR = 5  # the largest dimension within that
MAX_BATCH = 64
_GRID = np.linspace(-20, 20, 4001) + 1e-3  # where a user's curve is examined: off the usual kinks
_OPTIONS = (
    "momentum=0.5, weight_decay=0.01, radius=2, batch_size=1, activation=relu|softplus|leaky-relu:0.1, "
    f"loss={'|'.join(LOSSES)}, data=xor:3"
)


@dataclass(frozen=True)
class Setting:
    """The paper's by default. With no `loss` or `data`, the search chooses them."""

    optimiser: Optimiser = field(default_factory=Optimiser)
    activation: Activation = relu
    loss: Loss | None = None
    data: Sample | None = None

    def __post_init__(self) -> None:
        kinds: dict[str, Any] = {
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
        for kind, part in self.own.items():
            if part.name in (*LOSSES, "relu", "softplus"):
                raise ValueError(f"Your {kind} has the name of the shipped {part.name!r}. Give it one of its own.")

    @classmethod
    def parse(cls, options: Iterable[str], own: Iterable[Loss | Activation] = ()) -> Setting:
        """From texts such as "momentum=0.5". A loss or an activation among `own` goes by its name."""
        optimiser: dict[str, Any] = {}
        chosen: dict[str, Any] = {}
        parts = [(f"{'loss' if isinstance(part, Loss) else 'activation'}={part.name}", part) for part in own]
        for option in options:
            if named := {id(part): part for text, part in parts if text == option}:
                if len(named) > 1:
                    raise ValueError(f"{option} fits {len(named)} of your values. Give each a name of its own.")
                (chosen[option.partition("=")[0]],) = named.values()
                continue
            match re.split("[=:]", option.replace(" ", "")):
                case ["momentum" | "weight_decay" | "radius" as key, value] if _is_number(value):
                    optimiser[key] = float(value)
                case ["batch_size", value] if value.isdecimal():
                    optimiser["batch_size"] = int(value)
                case ["activation", "relu" | "softplus" as name]:
                    chosen["activation"] = relu if name == "relu" else softplus
                case ["activation", "leaky-relu", leak] if _is_number(leak):
                    chosen["activation"] = leaky_relu(float(leak))
                case ["loss", name] if name in LOSSES:
                    chosen["loss"] = LOSSES[name]
                case ["data", "xor", dim] if dim.isdecimal():
                    if int(dim) > MAX_XOR:
                        raise ValueError(f"2-XOR in dimension {dim} is too large to search. Pass at most {MAX_XOR}.")
                    points = noisy_xor(int(dim))
                    chosen["data"] = Sample(points.inputs, points.labels)
                case _:
                    raise ValueError(f"Cannot read the setting {option!r}. Write one like: {_OPTIONS}.")
        return cls(Optimiser(**optimiser), **chosen)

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
    def fixed(self) -> dict[str, Any]:
        """The parameters of an instance that `data` sets."""
        if (data := self.data) is None:
            return {}
        counts = data.counts.astype(float)
        return {"sample.inputs": data.inputs, "sample.labels": data.labels.astype(int), "sample.counts": counts}

    def __str__(self) -> str:
        data = [] if self.data is None else ["data={} points in dimension {}".format(*self.data.inputs.shape)]
        return ", ".join(self.options + data) or "the paper's setting"


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text) is not None


def _require_derivative(curve: Loss | Activation) -> None:
    """A wrong slope would refute true claims."""
    h = 1e-5
    if not np.allclose((curve.value(_GRID + h) - curve.value(_GRID - h)) / (2 * h), curve.slope(_GRID), 1e-3, 1e-4):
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
        "self_bound": (np.abs(slope) / np.maximum(loss.value(a), 1e-300)).max(),
    }
    for name, value in measured.items():
        if value > getattr(loss, name) * (1 + 1e-6):
            raise ValueError(
                f"The loss {loss.name!r} declares {name} = {getattr(loss, name)}, but reaches {value:.6g}. Raise it."
            )


PAPER = Setting()
