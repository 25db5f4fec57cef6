"""The confidence parameter delta. An instance stores log(1/delta), since delta can be below the smallest float."""

from __future__ import annotations

import numpy as np

from lemmacheck.bounds.formula import Call, Expression, Name
from lemmacheck.verification.harness.claims.parameters import Parameter
from lemmacheck.verification.harness.claims.symbols import Symbol

LOG_INV_DELTA = "log_inv_delta"
_SAMPLED = (0.01, 0.3, 0.7, 1.4, 2.3, 4.6, 34.5)  # mostly delta >= 0.01, since a few draws tell nothing of less

CONFIDENCE = Parameter(
    "log(1/delta)",
    latex=r"\log(1/\delta)",
    positive=True,
    draw=lambda genes, scope: genes.spread(LOG_INV_DELTA, _SAMPLED),
)
DELTA = Symbol(
    r"\delta", "confidence parameter, in (0, 1)", lambda scope: np.exp(-scope.number(LOG_INV_DELTA)), before_draw=True
)


def without_underflow(node: Expression) -> Expression:
    """Rewrite delta in terms of log(1/delta), and log(n/delta) as log(n) + log(1/delta)."""
    log_delta = Call("neg", (Name(LOG_INV_DELTA),))
    match node:
        case Name("delta"):
            return Call("exp", (log_delta,))
        case Call("log", (Name("delta"),)):
            return log_delta
        case Call("log", (Call("/", (top, Name("delta"))),)):
            return Call("+", (without_underflow(Call("log", (top,))), Name(LOG_INV_DELTA)))
        case Call(op, args):
            return Call(op, tuple(map(without_underflow, args)))
    return node
