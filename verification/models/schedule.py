"""A schedule: a formula in t and T, by which step t multiplies the step size."""

from __future__ import annotations

import numpy as np

from lemmacheck.bounds.formula import FUNCTIONS, Expression, Name, Number, names, parse_expression
from lemmacheck.verification.harness.arrays import Numbers
from lemmacheck.verification.harness.balls.arrays import balls, entrywise
from lemmacheck.verification.harness.balls.ball import OPERATIONS, pi
from lemmacheck.verification.harness.claims.parameters import MOST_STEPS
from lemmacheck.verification.harness.claims.scope import FLOATS

_PROBED_LENGTHS = (*range(1, 65), *range(100, 1000, 100), *range(1000, MOST_STEPS + 1, 1000))


def factors(schedule: str, steps: int, exact: bool = False) -> Numbers:
    """At t = 1..T+1."""

    def numbers(values: object) -> Numbers:
        return balls(values) if exact else np.asarray(values, float)

    def value(node: Expression, t: Numbers) -> Numbers:
        if isinstance(node, Number):
            return numbers([node.value])
        if isinstance(node, Name):
            return numbers({"t": t, "T": [steps], "pi": [pi() if exact else np.pi]}[node.name])
        arguments = [value(argument, t) for argument in node.args]
        return entrywise(OPERATIONS[node.op], *arguments) if exact else FLOATS[node.op](*arguments)

    t = np.arange(1, steps + 2)
    return value(parse_expression(schedule or "1"), t) + 0 * t


def require_schedule(schedule: str) -> None:
    if not isinstance(schedule, str) or not {*names(parse_expression(schedule or "1"))} <= {"t", "T", "pi", *FLOATS}:
        raise ValueError(
            f"schedule is {schedule!r:.60}; pass a formula in t and T, such as '1/sqrt(t)'. "
            f"Its functions may be {', '.join(FUNCTIONS)}."
        )
    for steps in _PROBED_LENGTHS if schedule else ():
        with np.errstate(all="ignore"):
            values = factors(schedule, steps)
        is_last = np.arange(steps + 1) == steps  # no step is taken there
        if len(wrong := np.flatnonzero(~(np.isfinite(values) & ((values >= 0) | is_last)))):
            raise ValueError(
                f"The schedule {schedule} is {values[wrong[0]]:g} at t = {wrong[0] + 1} with T = {steps}. "
                "It must be finite for t = 1..T+1, and not negative up to T."
            )
