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
MAX_BATCH = 64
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
                raise ValueError(f"{name} is {getattr(self, name)!r}; pass a value from lemmacheck.network.")
        if self.data is not None and self.data.inputs.size > MAX_DATA:
            raise ValueError(
                f"data has shape {self.data.inputs.shape}, and a search takes at most {MAX_DATA} numbers. "
                "Pass a subset, or use `lemmacheck applies`."
            )
        if (self.optimiser.batch_size or 0) > MAX_BATCH:
            raise ValueError(f"batch_size is {self.optimiser.batch_size}; a search takes at most {MAX_BATCH}.")
        if self.loss is not None and not self._shipped_loss:
            _require_declared_constants(self.loss)

    @classmethod
    def parse(cls, options: Iterable[str]) -> Setting:
        """From texts such as "momentum=0.5"."""
        optimiser: dict[str, Any] = {}
        chosen: dict[str, Any] = {}
        for option in options:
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
                    points = noisy_xor(int(dim))
                    chosen["data"] = Sample(points.inputs, points.labels)
                case _:
                    raise ValueError(f"Cannot read the setting {option!r}. Write one like: {_OPTIONS}.")
        return cls(Optimiser(**optimiser), **chosen)

    @property
    def options(self) -> list[str]:
        """What `parse` takes to rebuild the algorithm, activation and loss, unless they are `custom`."""
        changed = [f"{key}={value}" for key, value in asdict(self.optimiser).items() if value]
        if self.activation is not relu:
            leak = self.activation.leak
            changed.append(f"activation={self.activation.name if leak is None else f'leaky-relu:{leak}'}")
        return changed + ([f"loss={self.loss.name}"] if self.loss else [])

    @property
    def custom(self) -> bool:
        """Whether it holds functions that a user wrote."""
        own_activation = self.activation.leak is None and self.activation is not softplus
        return own_activation or not (self.loss is None or self._shipped_loss)

    @property
    def _shipped_loss(self) -> bool:
        return any(self.loss is loss for loss in LOSSES.values())

    def __str__(self) -> str:
        data = [] if self.data is None else ["data={} points in dimension {}".format(*self.data.inputs.shape)]
        return ", ".join(self.options + data) or "the paper's setting"


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text) is not None


def _require_declared_constants(loss: Loss) -> None:
    """A wrong slope or L would refute true claims."""
    a, h = np.linspace(-20, 20, 4001) + 1e-3, 1e-5
    slope = loss.slope(a)
    if not np.allclose((loss.value(a + h) - loss.value(a - h)) / (2 * h), slope, rtol=1e-3, atol=1e-4):
        raise ValueError(f"The slope of the loss {loss.name!r} is not the derivative of its value. Correct it.")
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
