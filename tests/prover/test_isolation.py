import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from lemmacheck.bounds.formula import parse
from lemmacheck.verification.harness.prover import prove
from lemmacheck.verification.harness.prover.isolation import isolated

TOO_LARGE = parse("(a + b + c + d)**20*(e + f + g + h)**20*(i + j + k)**20 >= 1")  # to multiply out


def test_stops_native_code_that_never_yields():
    with pytest.raises(TimeoutError):
        isolated("builtins:sum", (range(10**15),), 0.1)
    assert isolated("builtins:sum", (range(4),), 20) == 6


def test_running_out_of_time_is_inconclusive():
    proof = prove(TOO_LARGE, parse("a > 0"), seconds=0.01)
    assert proof.verdict == "inconclusive"
    assert "time limit ran out" in proof.reason


def test_the_memory_limit_covers_more_than_z3(monkeypatch):
    monkeypatch.setattr("lemmacheck.verification.harness.prover.isolation.MAX_BYTES", 2**27)
    proof = prove(TOO_LARGE, parse("a > 0"))
    assert (proof.verdict, proof.reason) == ("inconclusive", "The memory limit was reached. Try a smaller statement.")


def test_keeps_its_child_after_an_exception():
    child = isolated("os:getpid", (), 20)
    with pytest.raises(ZeroDivisionError):
        isolated("operator:truediv", (1, 0), 20)
    assert isolated("os:getpid", (), 20) == child != os.getpid()


def test_reports_a_death():
    with pytest.raises(ChildProcessError, match="exit status 7"):
        isolated("os:_exit", (7,), 20)


def test_printing_does_not_garble_the_reply():
    assert isolated("os:write", (1, b"noise"), 20) == 5


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(3) as pool:
        witnesses = pool.map(lambda k: prove((), parse(f"x != {k}")).witness, range(20))
    assert list(witnesses) == [{"x": str(k)} for k in range(20)]
