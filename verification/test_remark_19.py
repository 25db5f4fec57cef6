from lemmacheck.bounds.paper import remark_19


def test_remark(verify):
    verify(remark_19.remark)
