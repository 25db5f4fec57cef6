"""A Jacobian that moves little keeps its singular values. The reference point z is the lecture's a."""

from dataclasses import replace

from lemmacheck.bounds.claim import Claim, Hypothesis, Listed

lemma = Claim(
    "lecture-singular-values",
    "Singular values near the initialisation",
    over="maps",
    given=[
        Hypothesis("One output", "n == 1", "Then sigma_n(H) is |H|."),
        Hypothesis(
            "The Jacobian moves little",
            "curvature*distance_z <= output_norm_0/2",
            "The left side bounds its shift on the whole ball that reaches z.",
        ),
    ],
    show={"largest": "sigma_max_z >= 3/2*sigma_max_0", "smallest": "sigma_min_z >= output_norm_0/2"},
    erratum="False as transcribed: the first inequality is reversed, as its own proof shows, and H stands where its "
    "Jacobian should. With both slips mended the lemma holds.",
    weight="transcription",
)

repaired = replace(
    lemma,
    id="lecture-singular-values-repaired",
    title="Singular values of a Jacobian that moves little",
    given=[Hypothesis("The Jacobian moves little", "shift_z <= sigma_min_0/2")],
    show={"largest": "sigma_max_z <= 3/2*sigma_max_0", "smallest": "sigma_min_z >= sigma_min_0/2"},
    erratum="",
    repairs=lemma.id,
    uses=["lecture-singular-values-triangle", "lecture-singular-values-chain"],
    weight="",
)

triangle = Claim(
    "lecture-singular-values-triangle",
    "The triangle inequality moves each singular value by at most the shift",
    over="maps",
    show={
        "largest": "sigma_max_z <= sigma_max_0 + shift_z",
        "smallest": "sigma_min_0 <= sigma_min_z + shift_z",
        "smooth map": "shift_z <= sqrt(n)*curvature*distance_z",
    },
    part_of=lemma.id,
    note="The last gives the lecture's radius: the hypothesis holds within sigma_n/(2 beta_H) of w_0.",
)

chain = Claim(
    "lecture-singular-values-chain",
    "The two chains of the proof",
    over="scalars",
    given=["0 <= b <= sigma_n/2", "sigma_n <= a <= sigma_1", "abs(c) <= a*b"],
    show={
        "upper": "sigma_1 + b <= 3/2*sigma_1",
        "lower": "a**2 + 2*c + b**2 >= (a - b)**2 >= (sigma_n/2)**2",
    },
    part_of=lemma.id,
    note="For a unit vector v, a and b are the norms of J_0^T v and (J - J_0)^T v, and c is their inner product.",
)

brace = Listed(
    "lecture-singular-values-brace",
    "The bound under the first brace",
    "typo",
    "As transcribed it is sigma_n/2, which would leave 0. The chain needs sigma_n, which is true by definition.",
    lemma.id,
    weight="transcription",
)
transpose = Listed(
    "lecture-singular-values-transpose",
    "The easier version",
    "typo",
    "It minimises |J v|, which is 0 when p > n. With J^T it is the triangle inequality that is checked here.",
    lemma.id,
    weight="transcription",
)
