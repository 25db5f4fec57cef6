"""A domain: a family of instances that claims range over, and the words for it (docs/domains.md)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Protocol

from lemmacheck.bounds.claim import Binomial, Definition, Hypothesis, Term
from lemmacheck.bounds.formula import FUNCTIONS
from lemmacheck.bounds.printing import latex_name
from lemmacheck.verification.harness.arrays import Mask, Values
from lemmacheck.verification.harness.claims.axioms import Axioms
from lemmacheck.verification.harness.claims.confidence import CONFIDENCE, DELTA, LOG_INV_DELTA
from lemmacheck.verification.harness.claims.expectation import EXPECTATION, E
from lemmacheck.verification.harness.claims.parameters import (
    MOST_ENTRIES,
    MOST_STEPS,
    STEPS,
    Draw,
    Parameter,
    Size,
    Sizes,
    axis_names,
)
from lemmacheck.verification.harness.claims.reductions import in_time, over_index, step_names
from lemmacheck.verification.harness.claims.symbols import Symbol, length_symbol, parameter_symbol
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.result import Value

if TYPE_CHECKING:
    from lemmacheck.verification.harness.claims.goal import Goal
    from lemmacheck.verification.harness.claims.scope import Scope

TableCell = str | float | None


@dataclass(frozen=True)
class Space:
    """The instances of some fixed sizes. A parameter that `draw` leaves out is drawn as it is declared."""

    sizes: Sizes
    draw: Mapping[str, Draw] = field(default_factory=dict)
    kind: str = ""  # a word for such instances, by which a result counts them
    cost: float = 1.0  # of one evaluation, relative to a tiny instance
    run_cost: float = 0.0  # the part of that which only a claim about the run pays
    draws: int = 1  # for a probability claim, how many random instances stand behind one set of genes
    following: Sizes = field(default_factory=dict)  # the sizes that follow from these, or that a setting fixes
    overhead: float = 1.0  # of a step, whatever the batch, relative to a step of a few NumPy calls


class FullSize(Protocol):
    """One instance that a checker builds, of any size, for `on=`, a Rate or a Family."""

    @property
    def label(self) -> str: ...

    @property
    def kind(self) -> str:
        """As in Space."""

    def suits(self, goal: Goal) -> bool:
        """Whether it can be run under the goal's setting. Raises ValueError if it is no instance of the domain."""

    def scope(self, goal: Goal, seed: int = 0) -> Scope:
        """A batch of one. Anything random in it is drawn from the seed."""

    def columns(self, scope: Scope) -> Mapping[str, TableCell]:
        """What a table of such instances says about this one."""

    def confirmable(self, scope: Scope) -> Values | None:
        """Its parameters, or None if it is too large to confirm in ball arithmetic."""


Examples = Callable[[int, str], Sequence[FullSize]]  # of the seed and the effort


@dataclass(frozen=True)
class Laws:
    """What it takes to check a claim over a random domain by a declared law."""

    space: Callable[[Variant], Space]  # nothing is drawn there, so it may be of any size
    probes: Callable[[Goal], Mapping[str, Values]]  # small instances on which real draws must follow the law, by remedy
    assumed: Sequence[Hypothesis] = ()  # with the standing ones, the hypotheses that a law may rest on
    # The law on one input of what a goal bounds, if the domain knows it. More inputs can only fail more often.
    known: Callable[[Goal], Binomial | None] | None = None


@dataclass(frozen=True)
class Chance:
    """What a domain knows about its random parameters, beyond how to draw them."""

    sources: Sequence[str] = ()  # the words for them in Claim(random=...)
    unordered: str = ""  # an index, j or i, whose entries are different ones in each draw
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # that no draw takes a symbol out of
    # The width is made of independent, identical groups of so many entries, and these symbols see one entry each.
    group: int = 1
    of_one_entry: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Domain:
    """The witness schema, legality, redrawing and shrinking all follow from `parameters` and `sizes`.

    `in_floats(values)` builds the view that quantities are functions of; without it they get the values themselves.
    `in_balls` does the same for the confirmer, and defaults to the same code.
    """

    name: str
    about: str
    _: KW_ONLY
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    sizes: Mapping[str, Size] = field(default_factory=dict)
    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    in_floats: Callable[[Scope], object] | None = None
    in_balls: Callable[[Scope], object] | None = None
    standing: Sequence[Hypothesis] = ()
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    first_step: int = 1
    open: bool = False  # any other name is a real variable

    # What a domain may add to steer the search and the report.
    instances: Callable[[Sizes, Variant], Space] | None = None
    ordinary: Examples | None = None  # full-size instances for a checker that passes none
    describe: Callable[[Scope], Mapping[str, str]] | None = None  # what a witness shows beside the claim's own symbols
    write_out: Callable[[Scope], Sequence[Value]] | None = None  # a small instance, for a reader
    terms: Sequence[Term] = ()  # the letters that its symbols are typeset in
    kinds: Mapping[str, str] = field(default_factory=dict)  # of Space, to their meanings. The realistic one is first.
    too_narrow: Callable[[Scope], Mask] | None = None  # where the width is too small for the parameters that were read
    laws: Laws | None = None
    chance: Chance = Chance()
    lacking: Mapping[str, str] = field(
        default_factory=dict
    )  # words of a kindred domain, to the reason that it has none
    within: str = ""  # the name of a domain that has every instance of this one
    axioms: Callable[[Variant], Axioms] | None = None  # what proofs may use, under a setting
    takes_settings: bool = False
    custom: bool = True  # a witness needs the file that defines it

    def __post_init__(self) -> None:
        if isinstance(self.sizes, Mapping) and all(isinstance(size, Size) for size in self.sizes.values()):
            usual = {name: MOST_STEPS if name == STEPS else MOST_ENTRIES for name in self.sizes}
            sizes = {
                name: replace(size, most=size.most or max(usual[name], size.least)) for name, size in self.sizes.items()
            }
            object.__setattr__(self, "sizes", sizes)
        if problem := next(self._problems(), None):
            raise ValueError(f"The domain {self.name!r} {problem}")
        object.__setattr__(self, "parameters", self._implied_parameters() | dict(self.parameters))
        own = {name: s if s.latex else replace(s, latex=latex_name(name)) for name, s in self.symbols.items()}
        object.__setattr__(self, "symbols", self._implied_symbols() | own)

    def __repr__(self) -> str:
        return f"Domain({self.name!r})"

    @property
    def is_random(self) -> bool:
        return any(parameter.random for parameter in self.parameters.values())

    @property
    def is_algebra(self) -> bool:
        """Whether its instances are real variables and nothing else, so that the prover can decide a claim."""
        return self.open and not self.parameters

    @property
    def width(self) -> str | None:
        return next((name for name, parameter in self.parameters.items() if parameter.is_width), None)

    @property
    def steps(self) -> str:
        return f"t = {self.first_step}..{step_names(self.first_step)[1]}"

    def size_along(self, index: str) -> str | None:
        """The name of the size that the index j or i runs along."""
        return next((name for name, size in self.sizes.items() if size.index == index), None)

    def holders(self, size: str) -> dict[str, int]:
        """The parameters that are not random and have an axis of this size, each with that axis's place."""
        fixed = ((name, entry.axes) for name, entry in self.parameters.items() if not entry.random)
        return {name: list(axes).index(size) for name, axes in fixed if size in axes}

    def costs(self, size: str, is_drawn: bool) -> bool:
        """Whether the work on an instance grows with this size. One by an exact law draws nothing along its width."""
        return not self.sizes[size].is_free and (is_drawn or size != self.width or self.laws is None)

    def sizes_of(self, values: Values) -> dict[str, int]:
        """Those of its sizes that the parameters of an instance show."""
        found = {name: int(float(values[name][0])) for name in self.sizes if name in values}
        for name, entries in values.items():
            axes = self.parameters[name].axes if name in self.parameters else ()
            found |= {axis: length for axis, length in zip(axes, entries.shape[1:], strict=False) if axis in self.sizes}
        return {name: found[name] for name in self.sizes if name in found}

    def _implied_parameters(self) -> dict[str, Parameter]:
        """A size that no array shows is stored as a number. A domain with anything random has a delta."""
        implied = {
            name: Parameter(size.meaning, least=size.least, multiple_of=size.multiple_of)
            for name, size in self.sizes.items()
            if not (self.holders(name) or size.counted)
        }
        return implied | ({LOG_INV_DELTA: CONFIDENCE} if self.is_random else {})

    def _implied_symbols(self) -> dict[str, Symbol]:
        implied = {}
        for name, size in self.sizes.items():
            if not size.counted:
                implied[name] = length_symbol(name, size.meaning)
                implied |= over_index(size.index, f"every {size.each}") if size.index else {}
        for name, entry in self.parameters.items():
            if entry.meaning:
                per = "".join(self.sizes[axis].index for axis in entry.axes)
                symbol = parameter_symbol(name, entry.latex, entry.meaning, per)
                is_count = name in self.sizes or entry.is_width
                implied[name] = replace(symbol, before_draw=not entry.random, is_count=is_count)
        implied |= {E: EXPECTATION} if self.is_random else {}
        implied |= {"delta": DELTA} if LOG_INV_DELTA in self.parameters else {}
        return implied | (in_time(self.first_step) if STEPS in self.sizes else {})

    def _problems(self) -> Iterator[str]:
        kinds = {"parameters": Parameter, "sizes": Size, "symbols": Symbol, "definitions": Definition}
        for part, kind in kinds.items():
            entries = getattr(self, part)
            if not isinstance(entries, Mapping) or not all(isinstance(entry, kind) for entry in entries.values()):
                maker = "quantity(function)" if kind is Symbol else f"{kind.__name__}(...)"
                yield f"needs as `{part}` a dictionary from names to {maker}."
        if not all(isinstance(entry, Hypothesis) for entry in self.standing):
            yield "needs as `standing` a list of Hypothesis(name, formula)."
        if not all(isinstance(entry, Term) for entry in self.terms):
            yield "needs as `terms` a list of Term(latex, meaning)."
        if self.first_step not in (0, 1):
            yield f"has first_step={self.first_step!r}; pass 0 or 1."
        named = [*self.sizes, *self.symbols, *(name for name, entry in self.parameters.items() if entry.meaning)]
        for name in named:
            if not name.isidentifier() or name in (*FUNCTIONS, "pi"):
                yield f"cannot use {name!r} in formulas. Choose another name."
        yield from (f"gives the name {name!r} two meanings. Rename one." for name in self._clashes())
        yield from self._problems_of_sizes()
        yield from self._problems_of_parameters()

    def _clashes(self) -> list[str]:
        brought = [*(in_time(self.first_step) if STEPS in self.sizes else ()), *(["delta"] if self.is_random else ())]
        brought += [name for size in self.sizes.values() if size.index for name in over_index(size.index, "")]
        parameters = [
            name
            for name, entry in self.parameters.items()
            if entry.meaning and entry != self._implied_parameters().get(name)
        ]
        quantities = [name for name, symbol in self.symbols.items() if symbol.custom]
        named = Counter([*brought, *self.sizes, *parameters, *quantities, *self.definitions] if self.custom else ())
        return [name for name, count in named.items() if count > 1]

    def _problems_of_sizes(self) -> Iterator[str]:
        for name, size in self.sizes.items():
            if size.least < 1 or not size.choices:
                yield f"leaves the size {name} no value. Pass 1 <= least <= most."
            if size.index not in ("", "j", "i") or (size.index and self.size_along(size.index) != name):
                yield f"gives the size {name} the index {size.index!r}. One size may have 'j', and one 'i'."
        for name, symbol in self.symbols.items():
            for axis in symbol.per if symbol.custom else "":
                if not (STEPS in self.sizes if axis == "t" else self.size_along(axis)):
                    needed = f"a size named {STEPS}" if axis == "t" else f"a Size with index={axis!r}"
                    yield f"has {name} vary along {axis}, which needs {needed}."

    def _problems_of_parameters(self) -> Iterator[str]:
        for name, entry in self.parameters.items():
            if isinstance(entry.axes, str):
                yield f"gives {name} axes={entry.axes!r}. Write a list: [{entry.axes!r}]."
            unknown = [size for axis in entry.axes for size in axis_names(axis) if size not in self.sizes]
            if unknown and not self.instances:
                yield f"gives {name} the axis {unknown[0]!r}, which is none of its sizes."
            indices = "".join(self.sizes[axis].index or "?" if axis in self.sizes else "?" for axis in entry.axes)
            if entry.meaning and indices not in ("", "j", "i", "ji"):
                yield (
                    f"gives {name} a meaning, which makes it a symbol, and so its axes must be the sizes with the "
                    "indices j and i, in this order. Give the sizes an index, or leave the meaning out and name what "
                    "you need of it with a quantity."
                )
            if not all(way is None or callable(way) for way in (entry.random, entry.draw)):
                yield f"needs a function as `random` or `draw` of {name}."
            if entry.least is not None and entry.most is not None and entry.least > entry.most:
                yield f"leaves {name} no value. Pass least <= most."
