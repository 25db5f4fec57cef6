"""Theorem 3 and the core of Theorem 18 at less than a twentieth of the paper's width (docs/narrow-width.md).

The paper asks for m >= 4 C_R C_S, and gives half of that to each of the two terms of C_R. With the sharper Lemma 22,
m >= 2 C_R C_S is enough, and the sharper Lemma 2 makes C_R smaller.
"""

from dataclasses import replace

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Hypothesis
from lemmacheck.bounds.paper import lemma_16, lemma_21, lemma_24, theorem_3, theorem_18
from lemmacheck.bounds.proof import Apply, Line, Therefore
from lemmacheck.verification.extensions import sharper_constants

_COUNT = {"C_R": sharper_constants.C_R}

weak_convexity = replace(
    sharper_constants.weak_convexity,
    id="theorem-3-narrow-convexity",
    title="The sharper Lemma 22, with the count of the sharper Lemma 2",
    where=_COUNT,
    part_of="theorem-3",
)

_KINK = "sqrt(C_R/2)*gap/sqrt(m)"
_ERROR = f"2*eta*{_KINK}*risk + 5*eta**2*C_tilde**2"

one_step = replace(
    lemma_24.lemma,
    id="theorem-3-narrow-step",
    title="Lemma 24 with C_R/2 for C_R, and that count",
    where={**lemma_24.lemma.where, **_COUNT},
    show=f"gap_after**2 <= gap**2 - 2*eta*(risk - risk_prime) + {_ERROR}",
    error=_ERROR,
    proof=lemma_24.from_weak_convexity(weak_convexity, _KINK),
    part_of="theorem-3",
    printed=False,
)

WINDOW = replace(
    notation.radius_window,
    formula="max(C_S/sqrt(m), D_inf) <= R1 <= sqrt(pi/2)*(1/(2*C_S) - sqrt(log(n/delta)/m))",
    words="The upper end is the paper's, widened: it says that m >= 2 C_R C_S.",
)
HYPOTHESES = (notation.few_near_kink, WINDOW, theorem_3.STEP_SIZE)

invariant = replace(
    theorem_3.invariant,
    id="theorem-3-narrow-invariant",
    where=_COUNT,
    given=HYPOTHESES,
    proof=[
        Line("width", "m >= 2*C_R*C_S", WINDOW.name, "C_R"),
        *theorem_3.by_induction(one_step, Line("kink term", "2*sqrt(C_R/2)*gap <= sqrt(m)", "so far", "width")),
    ],
    part_of="theorem-3",
    printed=False,
)

theorem = replace(
    theorem_3.theorem,
    id="theorem-3-narrow",
    title="Theorem 3 at less than a twentieth of its width",
    where=_COUNT,
    given=HYPOTHESES,
    proof=[Therefore(invariant, lemma_21.lemma, "C_S")],
    part_of="theorem-3",
    uses=[sharper_constants.few_near_kink.id],
    printed=False,
    note="Where D_inf <= C_S/sqrt(m), some R1 fits as soon as m >= 4 C_S^2 (sqrt(2/pi) C_S + sqrt(log(n/delta)))^2. "
    "The count (4.1) is with sqrt(2/pi), and lemma-2-sharper gives it the same probability 1 - delta.",
)

WIDTH = Hypothesis("Width", "m >= 4*K**2*(sqrt(2/pi)*max(K, alpha*beta*sqrt(m)) + sqrt(log(n/delta)))**2")

separable = replace(
    theorem_18.core,
    id="theorem-18-narrow",
    title="The training half of Theorem 18 at less than a twentieth of its width",
    where={**theorem_18.core.where, **_COUNT},
    given=[*lemma_16.HYPOTHESES, WIDTH, *theorem_18.SCHEDULE, *theorem_18.EVENTS],
    proof=[
        *theorem_18.OF_THE_MODEL,
        theorem_3.REFERENCE_SLOPES,
        Line("second step size", "5*eta*C_tilde <= 1", "slopes of W*", "Lemma 16", "steps", "Step size"),
        Line("root", "2*K*(sqrt(2/pi)*R1*sqrt(m) + sqrt(log(n/delta))) <= sqrt(m)", WIDTH.name, "Choice of R1"),
        Line("window", WINDOW.formula, "root", "(4.22)", "norms", "Choice of R1"),
        Line(
            "Theorem 3",
            "gap**2 <= C_S and eta*risk_sum <= C_S and drift <= C_S/sqrt(m)",
            *("steps", "second step size", "window", theorem),
        ),
        Line("whole run", "eta*T*mean_t(risk) <= C_S", Apply("last", "Theorem 3"), "risk_sum"),
        Therefore("Lemma 16", "Theorem 3", "whole run", "(4.22)"),
    ],
    note="One condition on the width takes the place of (4.24) and (4.25). The count (4.1) is with sqrt(2/pi).",
)
