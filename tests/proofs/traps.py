"""False claims, each with a proof that a careless kernel would accept. The id says what it would overlook."""

from dataclasses import replace

from lemmacheck.bounds import Claim, Hypothesis, assumption_1, assumption_2
from lemmacheck.bounds.paper import facts, lemma_9, lemma_21, lemma_22, theorem_3, theorem_12
from lemmacheck.bounds.proof import Apply, At, Induction, Line, Schwarz, Therefore, Use


def trap(name, show, *proof, **fields):
    return Claim(name, show=show, proof=proof or [Therefore()], **fields)


def false_line(name, formula, *reasons):
    return trap(name, "0 <= 1", Line("false", formula, *reasons))


# True claims that the traps misuse.
constant_factor = trap("constant-factor", "sum_j(c*move) == c*sum_j(move)", over="pairs", free={"c": "1"})
bounded_run = trap(
    "bounded-run", "first(risk) <= c", Therefore(Apply("first", "risk <= c")), given=["risk <= c"], free={"c": "1"}
)
no_move_at_the_end = trap(
    "no-move-at-the-end", "last(distance) <= 0", Therefore(Apply("last", "distance <= 0")), given=["distance <= 0"]
)
at_most_one = trap("at-most-one", "a <= 1", over="scalars", given=["a <= 1"])
positive = trap("positive", "c > 0", over="pairs", free={"c": "1"})
in_words = Claim("in-words", show="risk <= 1", given=[Hypothesis("Small risk", words="The risk is at most 1.")])
nonnegative_square = trap("nonnegative-square", "a**2 >= 0", over="scalars")
singular_at_rest = Claim("singular-at-rest", over="pairs", given=["gram_min <= 0"], show="distance <= 0")
whole = Claim("whole", over="scalars", integers=["k"], given=["k > 0"], show="k >= 1")
AT_REST = {"first": ["distance", "move"]}

TRAPS = [
    # Captured indices
    trap("a-factor-is-pulled-out-of-its-sum", "sum_j(move*move_star) == move*sum_j(move_star)"),
    trap(
        "two-sums-over-one-index-are-merged", "sum_j(mean_i(active)*mean_i(active_1)) == sum_j(mean_i(active*active_1))"
    ),
    trap("a-nested-sum-captures-an-index", "sum_j(loss*mean_i(active)) == sum_j(mean_i(loss*active))"),
    trap("a-merged-sum-captures-an-index", "sum_j(active*mean_i(active_1)) == sum_j(mean_i(active*active_1))"),
    trap("a-sum-of-a-constant-is-that-constant", "sum_j(risk) == risk"),
    trap("a-mean-is-above-each-entry", "loss <= mean_i(loss)"),
    trap("a-signed-sum-is-above-each-entry", "a_j <= sum_j(a_j)"),
    trap("a-maximum-is-its-entry", "max_j(move) <= move"),
    trap("a-minimum-is-above-each-entry", "min_j(move) >= move"),
    trap(
        "a-cited-variable-varies-inside-a-sum",
        "sum_j((1 + move)*move) == sum_j(move)*(1 + move)",
        Therefore(Use(constant_factor, c="1 + move")),
    ),
    trap("a-cited-variable-varies-along-the-run", "first(risk) <= risk", Therefore(Use(bounded_run, c="risk"))),
    # Empty sums, and the ends of the run
    trap("an-empty-sum-is-positive", "sum_before(risk) > 0"),
    trap(
        "an-empty-sum-keeps-strictness",
        "sum_before(-risk) < sum_before(0*t)",
        Line("a", "-risk < 0*t"),
        Therefore(Apply("sum_before", "a")),
    ),
    trap("an-empty-maximum-beats-an-entry", "next(max_before(-risk)) >= max_before(-risk)"),
    trap("a-line-with-next-is-used-at-the-last-step", "t <= T", Line("a", "next(t) <= T + 1"), Therefore("a")),
    trap("next-of-a-constant-covers-the-last-step", "t <= T", Line("a", "t <= next(T)"), Therefore("a")),
    trap("a-hypothesis-with-next-is-used-at-the-last-step", "risk <= 1", given=["risk <= next(1)"]),
    trap("last-is-taken-of-a-line-with-next", "T + 1 <= T", Line("a", "t <= next(T)"), Therefore(Apply("last", "a"))),
    trap("next-is-taken-twice", "next(t) <= T", Line("a", "t <= next(T)"), Therefore(Apply("next", "a"))),
    trap("next-of-a-line-covers-the-last-step", "t <= T", Line("a", "t <= T + 1"), Therefore(Apply("next", "a"))),
    trap(
        "a-cited-claim-takes-a-line-with-next-to-the-last-step",
        "t/T <= 1",
        Line("a", "t <= next(T)"),
        Therefore("a", Use(at_most_one, a="t/T")),
    ),
    trap("the-mean-over-steps-includes-the-last", "last(sum_before(risk)) == (T + 1)*mean_t(risk)"),
    trap("an-unknown-quantity-stays-put", "next(gram_min) == gram_min"),
    trap(
        "a-sum-keeps-an-inequality-of-values",
        "sum_j(a_j) != sum_j(0)",
        Line("a", "a_j != 0", "Output weights"),
        Therefore(Apply("sum_j", "a")),
    ),
    # Undefined terms
    trap("a-root-of-a-negative-number", "sum_j(sqrt(preactivation)**2) >= 0"),
    trap(
        "a-square-cancels-a-root", "sum_j(preactivation) >= 0", Therefore(Schwarz("sum_j", "sqrt(preactivation)", "1"))
    ),
    trap("a-quotient-by-zero", "sum_j(1/move) >= 0"),
    trap("a-logarithm-of-zero", "mean_i(log(distance*loss)**2) >= 0"),
    trap("a-negative-power-of-zero", "sum_j(move**(-1)) >= 0"),
    trap(
        "a-cited-variable-is-undefined",
        "margin >= 0",
        Therefore(Use(facts.self_bounding, a="sqrt(margin)"), "Labels", Use(nonnegative_square, a="sqrt(margin)")),
    ),
    trap("a-whole-power-shows-a-positive-base", "log(delta) > 0", given=["log(delta)**(-2) <= 5"]),
    trap("a-root-at-the-first-step-is-defined-at-all", "margin >= 0", given=["first(sqrt(margin)) >= 0"]),
    trap("a-root-before-the-last-step-is-defined-at-it", "T - t >= 0", given=["sum_before(sqrt(T - t)) >= 0"]),
    trap("an-odd-power-is-nonnegative", "mean_i(margin**3) >= 0"),
    trap("a-difference-is-nonnegative", "sum_j(move - move_star) >= 0"),
    # Induction
    trap(
        "the-hypothesis-is-used-a-step-later",
        "distance <= 0",
        Induction("rest", "distance <= 0", **AT_REST, step=[Therefore(Apply("next", "rest"))]),
    ),
    trap(
        "a-line-drawn-from-the-hypothesis-is-used-at-all-steps",
        "distance <= 0",
        Induction(
            "rest", "distance <= 0", **AT_REST, step=[Line("a", "distance <= 0", "rest"), Therefore(Apply("next", "a"))]
        ),
    ),
    trap(
        "a-claim-cited-under-the-hypothesis-is-used-at-all-steps",
        "distance + 1 <= 1",
        Line("rest", "first(distance) <= 0", "distance", "move"),
        Induction(
            "b",
            "distance <= 0",
            first=["rest"],
            step=[Therefore("b", Apply("next", Use(at_most_one, a="distance + 1")))],
        ),
    ),
    trap(
        "the-hypothesis-meets-a-hypothesis-about-all-steps",
        "distance <= 0",
        Induction(
            "rest",
            "distance <= 0",
            **AT_REST,
            step=[
                Line("a", "last(distance) <= 0", "rest", no_move_at_the_end),
                Line("b", "next(distance) <= last(distance)", "next(distance) <= last(distance)"),
                Therefore("a", "b"),
            ],
        ),
        given=["next(distance) <= last(distance)"],
    ),
    trap("the-first-step-is-skipped", "t >= 2", Induction("late", "t >= 2", step=[Therefore("late")])),
    trap("the-step-is-skipped", "t <= 1", Induction("early", "t <= 1", step=[Therefore("early")])),
    trap(
        "an-inner-induction-ends-the-outer-one",
        "t <= 1",
        Induction("early", "t <= 1", step=[Induction("inner", "t >= 1", step=[]), Therefore(Apply("next", "early"))]),
    ),
    # Cited claims
    trap("a-cited-hypothesis-is-not-shown", "gap**2 <= C_S", Therefore(theorem_3.theorem)),
    trap("a-cited-variable-is-not-positive", "-risk > 0", Therefore(Use(positive, c="-risk"))),
    trap("a-hypothesis-in-words-is-dropped", "risk <= 1", Therefore(in_words)),
    trap(
        "a-quantity-changes-its-point",
        "distance_prime <= 0",
        Therefore(Use(singular_at_rest, w="w_prime")),
        over="pairs",
        given=["gram_min <= 0"],
    ),
    trap(
        "a-likely-claim-is-certain", "risk <= 1", Therefore(Claim("likely", show="risk <= 1", probability="1 - delta"))
    ),
    trap("a-whole-number-is-any-number", "eta >= 1", Therefore(Use(whole, k="eta"))),
    trap("an-erratum-is-cited", "0 <= 1", Therefore(theorem_12.last_step)),
    trap(
        "a-claim-calls-itself-trusted",
        "risk <= 1",
        Therefore(Claim("fact-twins-cancel", show="risk <= 1", trusted=True)),
    ),
    trap("a-cited-proof-has-a-gap", "risk <= 1", Therefore(trap("wrong", "risk <= 1"))),
    trap(
        "two-claims-share-an-id",
        "risk <= 0",
        Line("a", "0 <= 1", Use(at_most_one, a="0")),
        Therefore(trap("at-most-one", "risk <= 0")),
    ),
    trap(
        "a-cited-claim-is-under-another-setting",
        "drift <= eta*risk_sum/sqrt(m)",
        Therefore(replace(lemma_21.lemma, under=["momentum=0"])),
        under=["momentum=0.5"],
    ),
    trap(
        "a-cited-definition-is-replaced",
        "gap**2 <= C_S",
        Therefore(theorem_3.theorem),
        where={"C_S": "D**2"},
        given=theorem_3.HYPOTHESES,
    ),
    trap(
        "a-variable-has-the-name-of-a-coordinate",
        "sum_j(move**2) == m*d*(w - w_1)**2",
        Therefore("move"),
        free={"w": "1", "w_1": "1"},
    ),
    trap(
        "two-unknowns-are-spelt-alike",
        "risk_sum == 0",
        Therefore(trap("zero", "risk_sum == 0", Therefore("risk_sum"), where={"risk_sum": "0"})),
    ),
    # Facts that take a term. Only a line can speak of the signs and the members.
    false_line(
        "the-term-of-a-fact-varies-with-the-signs",
        "mean_s(mean_i(signs**2)**2) == mean_i(repeats*signs**2)/n",
        At("Independent signs", "signs"),
    ),
    false_line(
        "the-radius-of-the-set-varies-with-the-neuron",
        "sqrt(sum_j(sum_k((member(move) - w_star)**2))) <= max(sqrt(move), D)",
        At("(4.12)", "move"),
    ),
    false_line("the-sets-of-two-radii-are-one", "sqrt(sum_k((member(2) - w_1)**2)) <= 1/sqrt(m)", At("(4.12)", "1")),
    trap("a-fact-is-used-where-it-is-undefined", "risk_star - 1 >= 0", Therefore(At("(4.12)", "risk_star - 1"))),
    trap("a-radius-is-negative", "rademacher_lower(1 - 2*step(n - 1e30))**2 >= 0"),
    trap("a-radius-is-zero", "rademacher_lower(step(1e30 - n))**2 >= 0"),
    trap("the-radius-of-the-upper-end-is-negative", "rademacher_upper(1 - 2*step(n - 1e30))**2 >= 0"),
    trap("the-radius-of-a-count-is-undefined", "kink_count(sqrt(1e30 - n)) >= 0"),
    trap("a-margin-is-undefined", "ell(log(1e30 - n)) + dell(1)**2 >= 0"),
    false_line("the-radius-of-a-member-is-negative", "member(-1)**2 >= 0"),
    # These claims are true, but each proof supposes that one subsample attains the complexity at several radii.
    trap("one-subsample-suits-two-radii", "0 <= 1", Therefore(At("Definition 8", "1"), At("Definition 8", "2"))),
    trap(
        "one-subsample-suits-the-radii-of-two-lines",
        "0 <= 1",
        Induction("a", "t >= 1", first=[At("Definition 8", "1")], step=[Therefore("a")]),
        Therefore(At("Definition 8", "2")),
    ),
    trap("one-subsample-suits-every-step", "0 <= 1", Therefore(At("Definition 8", "t"))),
    trap("one-subsample-suits-every-point", "0 <= 1", Therefore(At("Definition 8", "1 + abs(y_z)"))),
    trap("the-radius-depends-on-the-subsample", "0 <= 1", Therefore(At("Definition 8", "1 + max_i(repeats)"))),
    replace(lemma_9.bracket, id="reused-under-the-leaky-relu", under=["activation=leaky-relu:0.5"]),
    # Another setting, or fewer hypotheses
    *(
        replace(lemma_21.lemma, id=f"reused-under-{option.partition('=')[0]}", under=[option])
        for option in ("momentum=0.5", "batch_size=1", "weight_decay=0.1", "loss=squared")
    ),
    replace(lemma_22.eq_5_3, id="reused-under-softplus", under=["activation=softplus"]),
    replace(lemma_21.lemma, id="reused-without-assumption-1", without=[assumption_1]),
    replace(lemma_21.lemma, id="reused-without-assumption-2", without=[assumption_2]),
    trap("the-leak-is-zero", "leak <= 0", under=["activation=leaky-relu:0.5"]),
]
