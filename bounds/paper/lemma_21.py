"""Lemma 21: a neuron moves no farther than the summed training risk allows."""

from lemmacheck.bounds.claim import Claim
from lemmacheck.bounds.paper import model
from lemmacheck.bounds.proof import Apply, Induction, Line, Schwarz, Therefore

ROW = Line("row", "row_grad_norm <= risk/sqrt(m)", model.row_gradient, Apply("mean_i", model.SELF_BOUNDING), "risk")
TRIANGLE = Line(
    "triangle",
    "next(move) <= move + eta*row_grad_norm",
    Schwarz("sum_k", "w - w_1", "gradient"),
    "move",
    "row_grad_norm",
)

lemma = Claim(
    "lemma-21",
    "Each neuron moves little",
    show="drift <= eta*risk_sum/sqrt(m)",
    proof=[
        ROW,
        TRIANGLE,
        Induction(
            "each neuron",
            "move <= eta*risk_sum/sqrt(m)",
            first=["move", "risk_sum"],
            step=[Therefore("each neuron", "triangle", "row", "risk_sum")],
        ),
        Therefore(Apply("max_j", "each neuron"), "drift"),
    ],
)
