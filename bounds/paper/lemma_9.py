"""Lemma 9: the Rademacher complexity of the set that holds the iterates."""

from dataclasses import replace
from functools import reduce

from lemmacheck.bounds import notation
from lemmacheck.bounds.claim import Claim, Definition, Free, Hypothesis, Listed
from lemmacheck.bounds.proof import Apply, At, Line, Reason, Schwarz, Therefore, Use

definition_8 = Listed("definition-8", "Rademacher complexity", "definition")
eq_4_10 = Listed("eq-4.10", "The quantity C", "definition", part_of="lemma-9")
eq_4_11 = Listed("eq-4.11", "The function class", "definition", "Psi is read as Phi, here and in Lemma 27.", "lemma-9")
eq_4_12 = Listed(
    "eq-4.12", "The set of weights", "definition", "Its Euclidean ball is centred at W*, not W1.", "lemma-9"
)
event_2 = Listed("event-2", "The event E2", "definition", part_of="lemma-9")

_FIRST_TERM = "C*(m**(1/4)*sqrt(2*R2) + log(n/delta)**(1/4))/(sqrt(n)*m**(1/4))"
BOUND = f"{_FIRST_TERM} + sqrt(C)/sqrt(n)"

lemma = Claim(
    "lemma-9",
    "Rademacher complexity of the iterates' set",
    where=notation.OF_GENERALISATION,
    free=notation.FREE_OF_GENERALISATION,
    given=[notation.bounded_reference, *notation.event_2],
    show=f"rademacher_lower(C) <= {BOUND}",
    uses=["lemma-25"],
    note="The complexity is bracketed: this claim takes the lower end, which can refute, and eq-4.13 the upper end, "
    "which can confirm.",
)


root = Listed(
    "lemma-9-root",
    "The root in the denominator",
    "typo",
    "In (4.13), (4.14) and (5.25) it is transcribed as covering m too. The proof's last display has sqrt(n) m^(1/4).",
    "lemma-9",
    weight="transcription",
)

eq_5_15 = Claim(
    "eq-5.15",
    "Subtracting a fixed function leaves a Rademacher average unchanged",
    over="arrays",
    show="rademacher(f - c) == rademacher(f)",
    part_of="lemma-9",
    note="For any finite class f, and any fixed function c in the place of the network at W1.",
)

eq_5_16 = Listed(
    "eq-5.16",
    "The split into neurons near a kink and linear ones",
    "prose",
    "It is the split (4.15), followed by the identity lemma-9-linear. Each is checked by itself.",
    "lemma-9",
)

linear = Claim(
    "lemma-9-linear",
    "Away from its kink a neuron is linear",
    over="scalars",
    given=["abs(e) <= R < abs(z)"],
    show="max(z + e, 0) - max(z, 0) == step(z)*e",
    part_of="lemma-9",
    note="z is the pre-activation at W1 and e its change.",
)

eq_5_17 = Claim(
    "eq-5.17",
    "Cauchy-Schwarz and double counting",
    over="arrays",
    show="sum_j(sqrt(sum_i(step(f)))) <= sqrt(m*sum_j(sum_i(step(f)))) == sqrt(m*sum_i(sum_j(step(f))))",
    part_of="lemma-9",
    proof=[Therefore(Schwarz("sum_j", "sqrt(sum_i(step(f)))", "1"))],
)

eq_5_18 = Claim(
    "eq-5.18",
    "A signed sum of n unit vectors has mean norm at most sqrt(n)",
    over="arrays",
    where={"x": Definition("f/sqrt(sum_j(f**2))", "x_i", "column i, scaled to norm 1")},
    given=["sum_j(f**2) > 0"],
    show="signed_norm(x) <= sqrt(n)",
    part_of="lemma-9",
)

contraction = Claim(
    "lemma-9-contraction",
    "Contraction removes the ReLU of one neuron",
    over="arrays",
    show="rademacher(max(f, 0) - max(c, 0)) <= rademacher(f - c)",
    part_of="lemma-9",
    uses=["lemma-25"],
)

first_term = replace(
    lemma,
    id="lemma-9-first-term",
    title="When every neuron is near every kink, the first term alone is a bound",
    given=[*lemma.given, "kink_count(C/sqrt(m)) >= m"],
    show=f"rademacher_lower(C) <= {_FIRST_TERM}",
    part_of="lemma-9",
    uses=["lemma-9-contraction", "eq-5.17", "eq-5.18"],
    note="The linear term of (5.16) is empty here, so these instances test the first term and nothing else.",
    printed=False,
)

signs = Listed(
    "lemma-9-signs",
    "The law of eps_i a_j",
    "typo",
    "It is sqrt(m) eps_i a_j that has the law of eps_i. The displays carry the right factor.",
    "lemma-9",
    weight="slip",
)

ball_step = replace(
    lemma,
    id="lemma-9-ball-step",
    title="Every member of the set is within sqrt(C) of W1",
    show="member_distance(C) <= sqrt(C)",
    part_of="lemma-9",
    uses=[],
    note="",
    erratum="The ball is centred at W*, so a member can be 2 sqrt(C) from W1. Centring the linear term at W* instead "
    "gives the same bound, so this error does not affect Lemma 9.",
    weight="argument",
)

ball_step_repaired = replace(
    ball_step,
    id="lemma-9-ball-step-repaired",
    title="With the linear term centred at W*",
    show={"distance": "member_distance(C) <= 2*sqrt(C)", "centred bound": "rademacher_lower(C) <= rademacher_upper(C)"},
    erratum="",
    repairs="lemma-9-ball-step",
    uses=["eq-5.15"],
    weight="",
)

last_display = Claim(
    "lemma-9-last-display",
    "The last display of the proof implies (4.13)",
    over="scalars",
    given=["m > 0", "R2 >= 0", "lg >= 0"],
    show="sqrt(2*sqrt(m)*R2/sqrt(pi) + sqrt(lg)) <= m**(1/4)*sqrt(2*R2) + lg**(1/4)",
    part_of="lemma-9",
    note="lg is log(n/delta).",
)


_NEAR = "step(C/sqrt(m) - abs(preactivation_1))"  # 1 for the neurons in S_i
_LINEAR = f"(1 - {_NEAR})*active_1"  # xi_ij for the others
_LINEAR_SHARE, _KINKS = f"max_i(sum_j(abs(1 - {_NEAR})*active_1))", "max_i(kink_count(C/sqrt(m)))"
_MEMBER = "sum_k(member(C)*x)"  # the pre-activation of a member of the set
_KINKED = f"mean_i(signs*sqrt(m)*a_j*max({_NEAR}*{_MEMBER}, 0))"  # one neuron's part of the first term of (5.16)
_NEAR_SUM, _LINEAR_SUM = f"mean_i(signs*{_NEAR}*x)", f"mean_i(signs*a_j*{_LINEAR}*x)"  # signed sums of inputs
_NEAR_NORM, _LINEAR_NORM = f"sqrt(sum_k({_NEAR_SUM}**2))", f"sqrt(sum_j(sum_k({_LINEAR_SUM}**2)))"
_AT_W1, _AT_W_STAR = f"sum_k(w_1*{_NEAR_SUM})", f"sum_j(sum_k(w_star*{_LINEAR_SUM}))"
_IN_THE_SET = At("(4.12)", "C")


def _summed(reason: Reason, *totals: str) -> Reason:
    """With each of the totals on both sides, from the innermost."""
    return reduce(lambda inner, total: Apply(total, inner), totals, reason)


_FIRST_TERM_LINES = (
    Line("centred at W1", f"mean_s(signs)*w_1*{_NEAR}*x == 0", "Subsample"),
    Line(
        "one row",
        f"mean_i(signs*{_NEAR}*{_MEMBER}) <= C*{_NEAR_NORM}/sqrt(m) + {_AT_W1}",
        Schwarz("sum_k", "member(C) - w_1", _NEAR_SUM),
        _IN_THE_SET,
    ),
    Line(
        "contraction",
        f"mean_s(max_v({_KINKED})) <= C*mean_s({_NEAR_NORM})/sqrt(m)",
        At("Lemma 25", f"{_NEAR}*{_MEMBER}"),
        _summed("one row", "max_v", "mean_s"),
        _summed("centred at W1", "mean_i", "sum_k"),
    ),
    Line("near input", f"repeats*{_NEAR}**2*sum_k(x**2) == repeats*{_NEAR}", "Inputs"),
    Line("near count", f"repeats*kink_count(C/sqrt(m)) <= repeats*{_KINKS}"),
    Line(
        "(5.18), near",
        f"sum_j(mean_s({_NEAR_NORM}**2)) <= {_KINKS}/n",
        _summed(At("Independent signs", f"{_NEAR}*x"), "sum_k", "sum_j"),
        _summed("near input", "mean_i", "sum_j"),
        Apply("mean_i", "near count"),
        *("Subsample", "kink_count"),
    ),
    Line(
        "(5.17)",
        f"sum_j(mean_s({_NEAR_NORM})) <= m*sqrt({_KINKS}/(m*n))",
        Schwarz("mean_s sum_j", _NEAR_NORM, "1"),
        "(5.18), near",
    ),
    Line(
        "first term",
        f"sum_j(mean_s(max_v({_KINKED})))/sqrt(m) <= C*sqrt({_KINKS}/(m*n))",
        Apply("sum_j", "contraction"),
        "(5.17)",
    ),
)

_SECOND_TERM_LINES = (
    Line("centred at W*", f"mean_s(signs)*w_star*a_j*{_LINEAR}*x == 0", "Subsample"),
    Line(
        "all rows",
        f"sum_j(mean_i(signs*a_j*{_LINEAR}*{_MEMBER})) <= sqrt(C)*{_LINEAR_NORM} + {_AT_W_STAR}",
        Schwarz("sum_k sum_j", "member(C) - w_star", _LINEAR_SUM),
        _IN_THE_SET,
        "W1 is in the set",
    ),
    Line("linear input", f"repeats*(a_j*{_LINEAR})**2*sum_k(x**2) == repeats*abs(1 - {_NEAR})*active_1/m", "Inputs"),
    Line("linear count", f"repeats*sum_j(abs(1 - {_NEAR})*active_1) <= repeats*{_LINEAR_SHARE}"),
    Line(
        "(5.18), linear",
        f"mean_s({_LINEAR_NORM}**2) <= {_LINEAR_SHARE}/(m*n)",
        _summed(At("Independent signs", f"a_j*{_LINEAR}*x"), "sum_k", "sum_j"),
        _summed("linear input", "mean_i", "sum_j"),
        Apply("mean_i", "linear count"),
        "Subsample",
    ),
    Line(
        "second term",
        f"mean_s(sqrt(C)*{_LINEAR_NORM} + {_AT_W_STAR}) <= sqrt(C*{_LINEAR_SHARE}/(m*n))",
        Schwarz("mean_s", _LINEAR_NORM, "1"),
        "(5.18), linear",
        _summed("centred at W*", "mean_i", "sum_k", "sum_j"),
    ),
)

bracket = Claim(
    "lemma-9-bracket",
    "The lower end of the bracket is below the upper end",
    free={"C": Free("1 + D**2", r"\mathfrak{C}", "the squared radius of the set (4.12)")},
    given=[Hypothesis("W1 is in the set", "D**2 <= C", "The C of (4.10) is at least D^2.")],
    show="rademacher_lower(C) <= rademacher_upper(C)",
    part_of="lemma-9",
    uses=["lemma-25"],
    printed=False,
    note="The upper end is what the proof reaches from Lemma 25 and Cauchy-Schwarz, before it counts the neurons near "
    "a kink. The proof is for any subsample and any finitely many members of the set, so it bounds the complexity "
    "itself. The index v runs over those members. The subsample has the example i r_i times, and epsilon_i is the sum "
    "of the signs of those draws. The linear term is centred at W*.",
    proof=[
        Line(
            "one input",
            f"abs({_MEMBER} - preactivation_1) <= C/sqrt(m)",
            Schwarz("sum_k", "member(C) - w_1", "x"),
            _IN_THE_SET,
            *("Inputs", "preactivation"),
        ),
        Line(
            "(5.16)",
            f"signs*a_j*max({_MEMBER}, 0) == signs*a_j*(max({_NEAR}*{_MEMBER}, 0) + {_LINEAR}*{_MEMBER})",
            "one input",
        ),
        *_FIRST_TERM_LINES,
        *_SECOND_TERM_LINES,
        Line("each neuron", f"{_KINKED} <= max_v({_KINKED})"),
        Line(
            "each member",
            f"mean_i(signs*sum_j(a_j*max({_MEMBER}, 0))) "
            f"<= sum_j(max_v({_KINKED}))/sqrt(m) + sqrt(C)*{_LINEAR_NORM} + {_AT_W_STAR}",
            _summed("(5.16)", "mean_i", "sum_j"),
            Apply("sum_j", "each neuron"),
            "all rows",
        ),
        Therefore(
            At("Definition 8", "C"),
            _summed("each member", "max_v", "mean_s"),
            *("first term", "second term", "rademacher_upper"),
        ),
    ],
)

POSITIVE = Line("positive", "C > 0", "C")
HOLDS_W1 = Line("holds W1", "D**2 <= C", "C")
# The two terms of the upper end, for Remark 11 too.
TWO_TERMS = (
    POSITIVE,
    Line("linear neuron", f"abs(1 - {_NEAR})*active_1 <= 1"),
    Line(
        "linear term",
        f"sqrt(C*{_LINEAR_SHARE}/(m*n)) <= sqrt(C)/sqrt(n)",
        "positive",
        Apply("max_i", Apply("sum_j", "linear neuron")),
    ),
    Line("smaller radius", f"{_NEAR} <= step(R2 - abs(preactivation_1))", "Radius"),
    Line("count", "kink_count(C/sqrt(m)) <= C_R2", Apply("sum_j", "smaller radius"), "E2", "kink_count"),
    Line("kinked term", f"sqrt({_KINKS}/(m*n)) <= sqrt(C_R2/m)/sqrt(n)", Apply("max_i", "count")),
    Line(
        "two terms",
        "rademacher_upper(C) <= C*sqrt(C_R2/m)/sqrt(n) + sqrt(C)/sqrt(n)",
        "positive",
        "linear term",
        "kinked term",
        "rademacher_upper",
    ),
)

eq_4_13 = replace(
    lemma,
    id="eq-4.13",
    title="Even the upper end of the bracket is within the bound",
    show=f"rademacher_upper(C) <= {BOUND}",
    part_of="lemma-9",
    note="",
    proof=[
        *TWO_TERMS,
        Line("last display", "sqrt(C_R2/m) == sqrt(2*sqrt(m)*R2/sqrt(pi) + sqrt(log(n/delta)))/m**(1/4)", "C_R2"),
        Line(
            "simplified",
            "sqrt(C_R2/m) <= (m**(1/4)*sqrt(2*R2) + log(n/delta)**(1/4))/m**(1/4)",
            "last display",
            Use(last_display, lg="log(n/delta)"),
        ),
        Therefore("positive", "two terms", "simplified"),
    ],
    uses=(),
)

lemma = replace(lemma, proof=[POSITIVE, HOLDS_W1, Therefore("positive", "holds W1", bracket, eq_4_13)])
