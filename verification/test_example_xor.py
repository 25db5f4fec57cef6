from lemmacheck.bounds.paper import example_xor
from lemmacheck.verification.plugin.cases import each_claim


@each_claim(example_xor)
def test_claim(verify, claim):
    verify(claim)
