from lemmacheck.bounds.paper import example_2


def test_example(verify):
    verify(example_2.example)
