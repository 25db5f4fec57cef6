"""Lemma 25: contraction."""

from lemmacheck.bounds.claim import Claim

lemma = Claim(
    "lemma-25",
    "Contraction of Rademacher averages",
    over="arrays",
    given=["Lip <= 1"],
    show="rademacher(phi(f)) <= rademacher(f)",
    note="Cited from Bartlett and Mendelson (2002). Checked on finite classes, over every sign pattern. "
    "The proof of Lemma 9 takes it for granted.",
)
