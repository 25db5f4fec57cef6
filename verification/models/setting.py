"""The network, algorithm, loss and data that claims about networks are checked under."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from types import UnionType
from typing import Any, get_args

import numpy as np

from lemmacheck.bounds import Hypothesis, Term
from lemmacheck.bounds.formula import names, parse
from lemmacheck.network import (
    Activation,
    Loss,
    Optimiser,
    Sample,
    Update,
    leaky_relu,
    logistic,
    noisy_xor,
    relu,
    softplus,
    squared,
)
from lemmacheck.network.losses import LOSSES
from lemmacheck.network.updates import UPDATES
from lemmacheck.network.validation import positive
from lemmacheck.verification.harness.arrays import Floats, Numbers, Values
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.models.architecture import Architecture
from lemmacheck.verification.models.own_parts import (
    require_declared_constants,
    require_declared_slope,
    require_entrywise,
)
from lemmacheck.verification.models.schedule import factors, require_schedule
from lemmacheck.verification.models.setting_terms import changed_terms

MAX_DATA = 4096  # inputs times dimensions: a witness must still be confirmed in ball arithmetic
MAX_XOR = 8  # the largest dimension within that
MAX_BATCH = 64  # the search gives each place in each batch a gene
_OPTIONS = (
    "momentum=0.5, weight_decay=0.01, radius=2, batch_size=1, schedule=1/sqrt(t), "
    f"update={'|'.join(UPDATES)}, activation=relu|softplus|leaky-relu:0.1, loss={'|'.join(LOSSES)}, data=xor:3, "
    "init=independent, init_scale=0.1, depth=2, biases=yes, head=trained, filter_size=2, labels=real, classes=3"
)
MAX_DEPTH, MAX_FILTER, MAX_CLASSES = 8, 16, 16  # beyond these, ball arithmetic takes minutes on the least instance
_RANGES = {"depth": (1, MAX_DEPTH), "filter_size": (1, MAX_FILTER), "classes": (2, MAX_CLASSES)}
_WORDS = {"init": ("symmetric", "independent"), "head": ("fixed", "trained"), "labels": ("signs", "real")}
_SIGNS = (-1, 1)
_OF_THE_NETWORK = ("depth", "biases", "head", "filter_size")  # what an architecture takes the place of
_OF_THE_DOMAIN = (*_OF_THE_NETWORK, "init", "labels", "classes")  # these change what an instance is made of

Part = Loss | Activation | Update | Architecture  # what a user may write, and a witness names


@dataclass(frozen=True)
class Setting(Variant):
    """The paper's by default. With no `loss` or `data`, the search chooses them. docs/models.md describes the rest."""

    optimiser: Optimiser = field(default_factory=Optimiser)
    activation: Activation = relu
    loss: Loss | None = None
    data: Sample | None = None
    _: KW_ONLY
    schedule: str = ""  # a formula in t and T, by which step t multiplies eta
    init: str = "symmetric"
    init_scale: float = 1.0
    depth: int = 1
    biases: bool = False
    head: str = "fixed"
    filter_size: int | None = None
    labels: str = "signs"
    classes: int | None = None
    architecture: Architecture | None = None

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
        self._require_a_network()
        self._take_the_loss_of_the_labels()
        if self.data is not None:
            self.require_labels(self.data.y, "data")
        require_schedule(self.schedule)
        if self.loss and "loss" in self.own:
            require_declared_constants(self.loss)
        require_declared_slope(self.activation)
        for kind_of_part, part in self.own.items():
            if part.name in (*LOSSES, *UPDATES, "relu", "softplus"):
                raise ValueError(
                    f"Your {kind_of_part} has the name of the shipped {part.name!r}. Give it one of its own."
                )
            if isinstance(part, Update):
                require_entrywise(part)

    def _require_a_network(self) -> None:
        for name, words in _WORDS.items():
            if getattr(self, name) not in words:
                raise ValueError(f"{name} is {getattr(self, name)!r:.60}; choose {' or '.join(words)}.")
        for name, (least, most) in _RANGES.items():
            if (value := getattr(self, name)) is not None and value not in range(least, most + 1):
                raise ValueError(f"{name} is {value!r:.60}; pass a whole number from {least} to {most}.")
        positive("init_scale", self.init_scale)
        if not isinstance(self.architecture, Architecture | None):
            raise ValueError(f"architecture is {self.architecture!r:.60}; pass an Architecture(name, layers, output).")
        if self.architecture and (changed := self._changed(_OF_THE_NETWORK)):
            raise ValueError(f"{changed[0]} describes the built-in network, and not {self.architecture.name}.")
        if self.filter_size and self.depth > 1:
            raise ValueError("The convolutional network has one layer. Remove depth, or write an Architecture.")

    def _take_the_loss_of_the_labels(self) -> None:
        if not (changed := self._changed(("labels", "classes"))):
            return
        loss = logistic if self.classes else squared
        if len(changed) > 1 or self.loss not in (None, loss):
            raise ValueError(f"{changed[0]} brings its own kind of label and the {loss.name} loss. Remove any other.")
        object.__setattr__(self, "loss", loss)

    @property
    def label_values(self) -> tuple[int, ...]:
        """All that a label may be. Empty if it may be any real number."""
        if self.classes:
            return tuple(range(self.classes))
        return () if self.labels == "real" else _SIGNS

    def require_labels(self, y: Floats, whose: str) -> None:
        if not self.label_values or not (wrong := np.flatnonzero(~np.isin(y, self.label_values))).size:
            return
        allowed = (
            f"Under classes={self.classes} a label is a whole number from 0 to {self.classes - 1}"
            if self.classes
            else "A label is +1 or -1, unless the setting has labels=real or classes=K"
        )
        raise ValueError(f"{whose} has the label y[{wrong[0]}] = {y[wrong[0]]:.12g}. {allowed}.")

    @classmethod
    def parse(cls, options: Iterable[object], own: Iterable[Part] = ()) -> Setting:
        """From texts such as "momentum=0.5", and from parts or a Sample. A part among `own` also goes by its name."""
        setting, own = cls(), list(own)
        for option in sorted(options, key=lambda each: isinstance(each, Sample)):  # the rest say what its labels are
            named = [part for part in own if option == f"{_kind(part)}={part.name}"]
            if any(part is not named[0] for part in named):
                raise ValueError(f"{option} fits {len(named)} of your values. Give each a name of its own.")
            setting = setting._with(named[0] if named else option)
        return setting

    def _with(self, option: object) -> Setting:
        match option:
            case str():
                return self._with_text(option)
            case Update():
                return replace(self, optimiser=replace(self.optimiser, update=option))
            case Sample():
                return replace(self, data=option)
            case Loss() | Activation() | Architecture():
                return self._with_field(_kind(option), option)
        raise ValueError(
            f"`under` holds {option!r:.60}. Write a list such as under=['momentum=0.5']. "
            "It may also hold an Architecture, Update, Loss, Activation or Sample."
        )

    def _with_field(self, name: str, value: Any) -> Setting:
        if name in (entry.name for entry in fields(Optimiser)):
            return replace(self, optimiser=replace(self.optimiser, **{name: value}))
        return replace(self, **{name: value})

    def _with_text(self, option: str) -> Setting:
        match re.split("[=:]", option.replace(" ", "")):
            case ["momentum" | "weight_decay" | "radius" | "init_scale" as name, value] if _is_number(value):
                return self._with_field(name, float(value))
            case ["batch_size" | "depth" | "filter_size" | "classes" as name, value] if value.isdecimal():
                return self._with_field(name, int(value))
            case ["init" | "head" | "labels" | "schedule" as name, value] if value:
                return self._with_field(name, value)
            case ["biases", "yes" | "no" as value]:
                return replace(self, biases=value == "yes")
            case ["update", name] if name in UPDATES:
                return self._with(UPDATES[name])
            case ["activation", "relu" | "softplus" as name]:
                return self._with(relu if name == "relu" else softplus)
            case ["activation", "leaky-relu", leak] if _is_number(leak):
                return self._with(leaky_relu(float(leak)))
            case ["loss", name] if name in LOSSES:
                return self._with(LOSSES[name])
            case ["data", "xor", dim] if dim.isdecimal():
                if int(dim) > MAX_XOR:
                    raise ValueError(f"2-XOR in dimension {dim} is too large to search. Pass at most {MAX_XOR}.")
                points = noisy_xor(int(dim))
                return replace(self, data=Sample(points.inputs, points.labels))
        raise ValueError(f"Cannot read the setting {option!r}. Write one like: {_OPTIONS}.")

    def _changed(self, wanted: Iterable[str]) -> list[str]:
        """The options for those of these fields that are not the paper's."""
        values = {name: getattr(self, name) for name in wanted if getattr(self, name) != getattr(Setting, name)}
        return [f"{name}={'yes' if value is True else value}" for name, value in values.items()]

    @property
    def terms(self) -> list[Term]:
        return [*changed_terms(self.optimiser, self.schedule, self.activation, self.loss)]

    @property
    def structure(self) -> list[str]:
        """The options that change what an instance is made of. With none, it is the paper's network."""
        return ([f"architecture={self.architecture.name}"] if self.architecture else []) + self._changed(_OF_THE_DOMAIN)

    @property
    def options(self) -> list[str]:
        """What `parse` takes to rebuild all but the data, given the parts that are the user's `own`."""
        numbers = {**vars(self.optimiser), "update": self.optimiser.update and self.optimiser.update.name}
        changed = [f"{key}={value}" for key, value in numbers.items() if value]
        if self.activation is not relu:
            leak = self.activation.leak
            changed.append(f"activation={self.activation.name if leak is None else f'leaky-relu:{leak}'}")
        changed += [f"loss={self.loss.name}"] if self.loss else []
        return self.structure + self._changed(("init_scale", "schedule")) + changed

    @property
    def own(self) -> dict[str, Part]:
        """The parts that a user wrote."""
        parts: dict[str, Part] = {"architecture": self.architecture} if self.architecture else {}
        if self.loss and LOSSES.get(self.loss.name) is not self.loss:
            parts["loss"] = self.loss
        if self.activation.leak is None and self.activation is not softplus:
            parts["activation"] = self.activation
        if (update := self.optimiser.update) and UPDATES.get(update.name) is not update:
            parts["update"] = update
        return parts

    @property
    def moves_twins_together(self) -> bool:
        """Then both may move far and their sum hardly at all, which costs digits."""
        return bool(self.optimiser.weight_decay or "update" in self.own)

    @property
    def fixed(self) -> Values:
        """The parameters of an instance that `data` sets."""
        if (data := self.data) is None:
            return {}
        labels = data.y.astype(int) if self.label_values else data.y
        return {"sample.inputs": data.inputs, "sample.labels": labels, "sample.counts": data.counts.astype(float)}

    def waives(self, hypothesis: Hypothesis) -> bool:
        """A loss takes the place of what the instances' own loss is built to meet."""
        used = names(*parse(hypothesis.formula)) if hypothesis.formula else []
        return bool(self.loss and hypothesis.known == "construction" and {"L_tilde", "loss_kind"} & {*used})

    def __str__(self) -> str:
        data = [] if self.data is None else ["data={} points in dimension {}".format(*self.data.inputs.shape)]
        return ", ".join(self.options + data) or "the paper's setting"


def _kind(part: Part) -> str:
    return next(kind.__name__.lower() for kind in get_args(Part) if isinstance(part, kind))


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text) is not None


PAPER = Setting()


def as_setting(variant: Variant) -> Setting:
    return variant if isinstance(variant, Setting) else PAPER


def setting_in(scope: Scope) -> Setting:
    return as_setting(scope.setting)


def schedule_in(scope: Scope) -> list[Numbers]:
    """The factor on the step size at t = 1..T+1; empty without a schedule."""
    schedule = setting_in(scope).schedule
    return list(factors(schedule, int(float(scope["T"][0])), scope.exact)) if schedule else []
