"""Corollary 7: Theorem 6 with high probability, at an explicit width."""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Hypothesis, Listed
from lemmacheck.bounds.paper import lemma_2, theorem_6
from lemmacheck.bounds.proof import Line, Therefore

eq_4_9 = Listed("eq-4.9", "The reference model's rows are short", "definition", "A hypothesis.", "corollary-7")

HYPOTHESES = (
    notation.realisable,
    notation.enough_steps,
    notation.small_step,
    notation.polylog_width,
    Hypothesis("(4.9)", "D_inf <= sqrt(pi)/(16*K)"),
)

radius = Claim(
    "corollary-7-radius",
    "The chosen R1 lies in the window (4.3)",
    over="scalars",
    where={"R1": "sqrt(pi)/(16*K)"},
    given=["0 < C_S <= K", "m >= 256/pi*K**4"],
    show="C_S/sqrt(m) <= R1 <= sqrt(pi)/(16*C_S)",
    part_of="corollary-7-core",
)

core = Claim(
    "corollary-7-core",
    "Corollary 7 on any W1 inside the event (4.1)",
    where=notation.OF_REALISABILITY,
    free=notation.FREE_G,
    given=[*HYPOTHESES, Hypothesis("Choice of R1", "R1 == sqrt(pi)/(16*K)"), notation.few_near_kink],
    show=theorem_6.CONCLUSIONS,
    trivial={"mean risk": "ell(0)"},
    printed=False,
    proof=[
        theorem_6.BUDGET,
        Line("window", "max(C_S/sqrt(m), D_inf) <= R1 <= sqrt(pi)/(16*C_S)", "(5.14)", radius, "Choice of R1", "(4.9)"),
        Therefore("window", theorem_6.theorem),
    ],
)

corollary = replace(
    core,
    id="corollary-7",
    title="Optimisation with high probability",
    given=HYPOTHESES,
    proof=(),
    probability="1 - delta",
    halves=[core, replace(lemma_2.lemma, part_of="corollary-7")],  # a step here, since its own checker searches in full
    uses=["corollary-7-core", "lemma-2"],
    note="Read as: the hypotheses hold and a conclusion fails with probability at most delta.",
    printed=True,
)


polylog = Claim(
    "corollary-7-polylog",
    "A polylogarithmic width suffices when g is logarithmic",
    over="scalars",
    where={"K": "3/L + g**2", "c": "3/L + k**2"},
    given=[
        "L > 0",
        "k > 0",
        "lg > 0",
        "log(T) >= 1",
        "0 <= g <= k*log(T)",
        "m >= 256/pi*c**4*log(T)**8",
        "m >= 64*lg*c**2*log(T)**4",
    ],
    show="m >= 256/pi*K**4 and m >= 64*lg*K**2",
    part_of="corollary-7",
    note="lg is log(n/delta). The prose says m >~ log^8 T and leaves out the second term.",
    printed=False,
)
