"""What `applies` answers, as data and as text (docs/own-data.md)."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Application:
    """One statement on this data."""

    id: str
    step_size: float
    steps: int
    width: float | None  # the least that its hypotheses allow; None if no width does
    binding: str  # the hypothesis that sets the width, or that rules out every width
    hidden_constant: bool  # if so, the remaining fields are about its training half
    bound: float | None = None  # on the mean training risk
    informative: bool = False  # whether that is below the risk at W1
    held_at: int | None = None  # the least power of two at which the conclusions held on every seed
    tried_up_to: int = 0
    observed: bool = False  # whether finite networks can decide its conclusions, or its training half, on this data
    left_out: list[str] = field(default_factory=list)  # the hypotheses that have no part in `width`


@dataclass(frozen=True)
class Reference:
    """The W* with the least C_S at infinite width."""

    risk: float
    distance: float
    C_S: float


@dataclass(frozen=True)
class Applicability:
    n: int
    d: int
    labels: list[object]  # the values that became -1 and +1
    rows_scaled: bool  # always: every row is scaled to norm 1
    delta: float
    seeds: int
    separable: bool
    ntk_margin: tuple[float, float]
    beta: float | None  # in units of 1/sqrt(m)
    reference: Reference
    theorems: list[Application]

    def __str__(self) -> str:
        (low, high), best = self.ntk_margin, self.reference
        margin = f"not separable (the margin is below {high:.1e})"
        if self.separable:
            margin = f"in [{low:.13g}, {high:.13g}], with beta <= {self.beta:.3g}/sqrt(m)"
        rows = [("", "eta", "T", "width demanded", "bound on mean F_S", f"held on {self.seeds} seeds at")]
        rows += map(_table_row, self.theorems)
        sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
        hidden = [each for each in self.theorems if each.hidden_constant]
        left_out = [f"{each.id:<{sizes[0]}}  {'; '.join(each.left_out)}" for each in self.theorems if each.left_out]
        footnote = "no finite run decides it"
        if any(each.observed for each in hidden):
            footnote = "the last two columns are about its bound on the training risk"
        return "\n".join(
            [
                f"{self.n} points in dimension {self.d}. Rows are scaled to the unit sphere; "
                f"label {self.labels[0]!r} is mapped to -1 and {self.labels[1]!r} to +1.",
                f"Logistic loss, delta = {self.delta:g}.",
                f"NTK margin at infinite width: {margin}.",
                f"Best reference model: F_S = {best.risk:.4g}, |W* - W1| = {best.distance:.4g}, C_S = {best.C_S:.4g}.",
                "",
                *("  ".join(map(str.ljust, row, sizes)).rstrip() for row in rows),
                *[f"* It hides a constant, so {footnote}."] * bool(hidden),
                "",
                "The hypothesis that binds:",
                *(f"{each.id:<{sizes[0]}}  {each.binding}" for each in self.theorems),
                *["", "The hypotheses that the width leaves out, since they need a finite network:"] * bool(left_out),
                *left_out,
            ]
        )


def _table_row(each: Application) -> tuple[str, str, str, str, str, str]:
    width = "none suffices" if each.observed else "-"
    bound = held = "-"
    if each.width is not None:
        width = f"{each.width:.2g}"
    if each.bound is not None:
        bound = f"{each.bound:.3g}, {'informative' if each.informative else 'uninformative'}"
    if each.observed:
        missing = f"none up to {each.tried_up_to}" if each.tried_up_to else "not run: raise the effort"
        held = f"m = {each.held_at}" if each.held_at else missing
    name = f"{each.id}*" if each.hidden_constant else each.id
    return name, f"{each.step_size:.3g}", str(each.steps), width, bound, held
