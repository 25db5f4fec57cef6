"""A witness of format 1 may have variables that a formula can no longer spell, such as `inf`, or `e` under a power."""

from __future__ import annotations

import re

from lemmacheck.bounds.spelling import accepted_name
from lemmacheck.verification.harness.result import Witness

_VARIABLE = re.compile(r"[^\s+\-*/^(),<>=!]++(?!\()")
_POWER_OF_E = re.compile(r"\be(?=\*\*)")


def respelt(witness: Witness) -> Witness:
    """The same statement and instance, in today's spelling. A variable is known by its value or its definition."""
    variables = [name for name in (*witness["instance"], *witness["where"]) if name.isidentifier()]
    new_names = {name: accepted_name(name) for name in variables}

    def renamed(name: str) -> str:
        return new_names.get(name, name)

    def rewritten(formula: str) -> str:
        formula = _VARIABLE.sub(lambda found: renamed(found[0]), formula)
        return _POWER_OF_E.sub("(e)", formula) if "e" in variables else formula

    current = witness | {
        "given": [rewritten(formula) for formula in witness["given"]],
        "show": rewritten(witness["show"]),
        "where": {renamed(name): rewritten(formula) for name, formula in witness["where"].items()},
        "instance": {renamed(name): values for name, values in witness["instance"].items()},
    }
    if "positive" in witness:
        current["positive"] = [renamed(name) for name in witness["positive"]]
    if witness.get("failure_probability"):
        current["failure_probability"] = rewritten(witness["failure_probability"])
    return current
