"""The leaky ReLU: a flip changes the slope by 1 - leak, so Lemma 22 survives and its error term shrinks by that."""

from dataclasses import replace

from lemmacheck.bounds.paper import lemma_22
from lemmacheck.bounds.proof import Apply, Line

as_printed = replace(
    lemma_22.lemma,
    id="leaky-relu-lemma-22",
    title="Lemma 22, unchanged, for the leaky ReLU of left slope 0.25",
    part_of="lemma-22",
    note="",
    printed=False,
    under=["activation=leaky-relu:0.25"],
)

ERROR = f"(1 - leak)*{as_printed.error}"

_SHARE = f"(1 - leak)*{lemma_22.NEAR}*row_gap/sqrt(m)"
_KINK = "(1 - leak)*sqrt(C_R)*gap/sqrt(m)"

corrected = replace(
    as_printed,
    id="leaky-relu-lemma-22-corrected",
    title="Weak convexity for the leaky ReLU of left slope 0.25",
    show=as_printed.show.replace(as_printed.error, ERROR),
    error=ERROR,
    proof=[
        Line("summand", f"-{_SHARE} <= a_j*(active - active_prime)*preactivation <= {_SHARE}", lemma_22.one_neuron),
        lemma_22.NEAR_THE_KINK,
        Line("kink", f"abs(cross_kink_prime) <= {_KINK}", Apply("sum_j", "summand"), "near the kink", "cross_kink"),
        *lemma_22.from_the_kink_term(_KINK),
    ],
)


def test_as_printed(verify):
    verify(as_printed)


def test_corrected(verify):
    verify(corrected)
