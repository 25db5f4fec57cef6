"""Remark 13: Theorem 12 when eta T is of order n."""

from dataclasses import replace

from lemmacheck.bounds.claim import Claim, Definition, Listed
from lemmacheck.bounds.paper import theorem_12

remark = replace(
    theorem_12.repaired,
    id="remark-13",
    title="An excess risk bound",
    given=[*theorem_12.HYPOTHESES, "eta*T == n", "m >= b_star**4", "R2 <= 2*C/sqrt(m)"],
    show="mean_t(population_risk) <= population_risk_star + (D**2 + b_star*log(2/delta))/(eta*T)",
    up_to="log(2*n)**4*log(2/delta)**2",
    repairs="",
    uses=["theorem-12"],
    note="The row hidden-constants says how O~ is read.",
)

first_display = Claim(
    "remark-13-first-display",
    "C from C_S",
    over="scalars",
    given=[theorem_12.BERNSTEIN, "eta > 0", "T >= 1"],
    show="3*eta*T*(2*F + 7*b_star*lg/(6*n)) + D**2 <= 3*eta*T*(4*F_S + 8*b_star*lg/n) + D**2 <= 4*(3*eta*T*F_S + D**2) "
    "+ 24*eta*T*b_star*lg/n",
    part_of="remark-13",
    uses=["eq-5.27"],
)

eq_4_16 = Listed(
    "eq-4.16",
    "The excess risk bound",
    "prose",
    "Its outer sides are remark-13, and its second equality is remark-13-two-forms.",
    "remark-13",
)

two_forms = Claim(
    "remark-13-two-forms",
    "The two forms of the bound agree",
    over="scalars",
    where={
        "C": Definition("3*eta*T*(2*F + 7*b_star*lg/(6*n)) + D**2", r"\mathfrak{C}", "(4.10), where lg is log(2/delta)")
    },
    given=["eta > 0", "T >= 1", "eta*T == n", "F >= 0", "b_star > 0", "lg > 0"],
    show="C/n + b_star*lg/n <= 6*(F + (D**2 + b_star*lg)/(eta*T))",
    part_of="remark-13",
    note="The hidden constant is 6.",
    printed=False,
)
