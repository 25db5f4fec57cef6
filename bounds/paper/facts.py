"""The facts that proofs take for granted. Each is searched like any other claim, and none is proved."""

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Free

self_bounding = Claim(
    "fact-self-bounding",
    "The constant L~ bounds the slope by the loss",
    over="losses",
    without=[notation.assumption_1],
    show="abs(dell(a)) <= L_tilde*ell(a)",
    trusted=True,
    part_of="assumption-1",
)

co_coercivity = Claim(
    "fact-co-coercivity",
    "Co-coercivity of a convex, smooth loss",
    over="losses",
    without=[notation.assumption_1],
    show="ell(a) >= ell(b) + (a - b)*dell(b) + (dell(a) - dell(b))**2/(2*L)",
    trusted=True,
    part_of="assumption-1",
    note="The paper states it before (5.5).",
)

logistic = Claim(
    "fact-logistic",
    "The logistic loss, its slope and its smoothness",
    over="losses",
    given=[notation.logistic_loss],
    show={"loss": "ell(a) == log(1 + exp(-a))", "slope": "dell(a) == -1/(1 + exp(a))", "smoothness": "L == 1/4"},
    trusted=True,
    part_of="assumption-1",
)

twins_cancel = Claim(
    "fact-twins-cancel",
    "Twin neurons cancel, so the network at W1 is 0",
    over="pairs",
    without=[notation.assumption_1, notation.assumption_2],
    show={"on the sample": "output_1 == 0", "on the support": "loss_sup_1 == ell(0)"},
    trusted=True,
    part_of="definition-1",
)

twins_balance = Claim(
    "fact-twins-balance",
    "Of the neurons near a kink, half have each sign",
    over="pairs",
    without=[notation.assumption_1, notation.assumption_2],
    free={"R": Free("R1"), "shift": Free("R1")},
    show="sum_j(step(a_j)*step(R - shift - abs(preactivation_1))) == kink_count(R - shift)/2",
    note="The radius is a difference of two positive variables, so that it may be any real number.",
    trusted=True,
    part_of="definition-1",
    printed=False,
)

OF_THE_LOSS = (self_bounding, co_coercivity, logistic)
OF_TWINS = (twins_cancel, twins_balance)
