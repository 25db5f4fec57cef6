"""The prover's entry points: they check the call, then do the work in a child process under a hard time limit."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from typing import cast

from lemmacheck.bounds.euler import require_one_reading, with_euler
from lemmacheck.bounds.formula import (
    CONNECTIVES,
    FUNCTIONS,
    OPERATORS,
    RELATIONS,
    Call,
    Comparison,
    Expression,
    names,
    parse_expression,
    walk,
)
from lemmacheck.verification.harness.prover.integers import whole_number
from lemmacheck.verification.harness.prover.isolation import isolated
from lemmacheck.verification.harness.prover.proof import Proof

SECONDS = 20.0
CLASH_SECONDS = 3.0
MAX_SECONDS = 1e6


def prove(
    given: Sequence[Comparison], show: Sequence[Comparison], *, integers: Collection[str] = (), seconds: float = SECONDS
) -> Proof:
    """Whether all of `show` is defined and true for all real values at which all of `given` is.

    The names in `integers` range over the whole numbers. A refutation that rests on `e` being a variable, and not
    Euler's number, raises FormulaError.
    """
    deadline = time.monotonic() + seconds
    proof = attempt(given, show, integers=integers, seconds=seconds)
    if proof.verdict == "refuted":
        require_refuted_with_euler(with_integers(given, show, integers), show, deadline)
    return proof


def require_refuted_with_euler(given: Sequence[Comparison], show: Sequence[Comparison], deadline: float) -> None:
    """For a refuted statement that a user typed. `deadline` is on the clock time.monotonic."""

    def verdict() -> str:
        left = deadline - time.monotonic()
        return attempt(with_euler(given), with_euler(show), seconds=left).verdict if left > 0 else "inconclusive"

    require_one_reading(given, show, verdict)


def attempt(
    given: Sequence[Comparison], show: Sequence[Comparison], *, integers: Collection[str] = (), seconds: float = SECONDS
) -> Proof:
    """As `prove`, for a caller that knows every name to be a variable."""
    if not show:
        raise ValueError("There is nothing to prove. Give at least one conclusion.")
    _check_functions(*given, *show)
    given = with_integers(given, show, integers)
    deadline = time.monotonic() + seconds
    proof = _limited("decision:decide", (tuple(given), tuple(show)), seconds)
    if proof.verdict == "vacuous" and (left := deadline - time.monotonic()) > 0:
        # A call of its own, so that running out of time here costs only the shorter message.
        shorter = _limited("decision:smallest_clash", (tuple(given),), min(left, CLASH_SECONDS))
        return shorter if shorter.verdict == "vacuous" else proof
    return proof


def certify(
    given: Sequence[Comparison],
    show: Comparison,
    certificate: str,
    *,
    integers: Collection[str] = (),
    seconds: float = SECONDS,
) -> Proof:
    """Prove a polynomial inequality from a formula that is identically its greater side less its smaller side.

    The formula is a sum of products of squares, nonnegative numbers and the slacks of hypotheses.
    """
    formula = parse_expression(certificate)
    _check_functions(*given, show, formula)
    given = with_integers(given, [show], integers)
    return _limited("certificate:check", (tuple(given), show, formula), seconds)


def with_integers(
    given: Sequence[Comparison], show: Sequence[Comparison], integers: Collection[str]
) -> list[Comparison]:
    """The hypotheses, and one for each name that is a whole number."""
    if isinstance(integers, str):
        raise ValueError(f"Give the whole numbers as a list of names, as in integers=[{integers!r}].")
    symbols = names(*given, *show) if integers else []
    for name in integers:
        if name not in symbols:
            raise ValueError(
                f"{name!r} is to be a whole number, but is no variable of the statement. "
                f"Its variables are: {', '.join(symbols) or 'none'}."
            )
    return [*given, *(whole_number(name) for name in symbols if name in integers)]


def _check_functions(*nodes: Comparison | Expression) -> None:
    for part in (part for node in nodes for part in walk(node)):
        if isinstance(part, Call) and part.op not in (*OPERATORS, *FUNCTIONS, *RELATIONS, *CONNECTIVES):
            raise ValueError(
                f"The prover does not know the function {part.op}. "
                f"Write it out with {', '.join(FUNCTIONS)}, or put * before the bracket if it is a product."
            )


def _limited(function: str, arguments: tuple[object, ...], seconds: float) -> Proof:
    if not 0 < seconds <= MAX_SECONDS:
        raise ValueError(f"Give a time limit above 0 and of at most {MAX_SECONDS:.0f} seconds.")
    try:
        return cast(Proof, isolated(f"{__package__}.{function}", arguments, seconds))
    except TimeoutError:
        return Proof("inconclusive", "The time limit ran out. Raise it, or split the step in two.")
    except MemoryError:
        return Proof("inconclusive", "The memory limit was reached. Try a smaller statement.")
    except (ChildProcessError, RecursionError) as error:
        return Proof("inconclusive", f"The prover gave up with {error!r}. Try a smaller statement.")
