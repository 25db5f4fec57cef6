"""Remark 5: comparison with the bounds for smooth activations."""

from lemmacheck.bounds.claim import Claim, Definition, Listed
from lemmacheck.bounds.paper import lemma_21, model
from lemmacheck.bounds.proof import Apply, Induction, Line, Therefore

remark = Claim(
    "remark-5",
    "C_S is comparable to the squared distance",
    over="scalars",
    where={"C_S": Definition("3*eta*T*F_star + D**2", r"\mathfrak{C}_S", "(4.2)")},
    given=["eta > 0", "T >= 1", "F_star >= 0", "D**2 >= eta*T*F_star"],
    show="C_S <= 4*D**2 <= 4*C_S",
)

drift = Claim(
    "remark-5-drift",
    "The chain that bounds a neuron's movement",
    show="move <= eta*sum_before(mean_i(abs(slope)))/sqrt(m) <= eta*risk_sum/sqrt(m)",
    part_of="remark-5",
    note="With G = 1, which covers ReLU and, under --lemma-setting activation=softplus, a smooth activation.",
    proof=[
        lemma_21.TRIANGLE,
        Line("self-bounding", "mean_i(abs(slope)) <= risk", Apply("mean_i", model.SELF_BOUNDING), "risk"),
        Induction(
            "slopes",
            "move <= eta*sum_before(mean_i(abs(slope)))/sqrt(m)",
            first=["move"],
            step=[Therefore("slopes", "triangle", model.row_gradient)],
        ),
        Therefore("slopes", Apply("sum_before", "self-bounding"), "risk_sum"),
    ],
)

eq_4_6 = Listed("eq-4.6", "Bounds for smooth activations", "cited", "Taheri and Thrampoulidis (2024).", "remark-5")
table_1 = Listed("table-1", "Comparison of convergence bounds", "cited", "Its second row is Theorem 3.", "remark-5")
