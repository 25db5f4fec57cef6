import json

import pytest

from lemmacheck.verification.commands.main import main
from lemmacheck.verification.harness.prover import Proof


@pytest.mark.parametrize(
    ("words", "verdict", "code"),
    [
        (["--given", "a >= 0", "--given", "b >= 0", "--show", "sqrt(a*b) <= (a + b)/2"], "proved", 0),
        (["--given", "-1<x<1", "--show", "-x**2>-1", "--show", "-log(1+x)>=-x"], "proved", 0),
        (["--given", "-h>=0", "--show=--h<=0"], "proved", 0),
        (["--show", "x**2 >= 0", "--show", "x**2 >= x"], "refuted", 1),
        (["--integer", "t", "--given", "t > 0", "--show", "t >= 1"], "proved", 0),
        (["--integer", "t", "--given", "t >= 1", "--show", "t**2 <= 2**t"], "refuted", 1),
        (["--given", "p + q > 5", "--show", "p > 2 or q > 3"], "proved", 0),
        (["--given", "0 > x > 1", "--show", "x > 0"], "vacuous", 3),
        (["--show", "sqrt(x) >= 0", "--timeout", "0.2"], "inconclusive", 3),
    ],
)
def test_verdict_and_exit_code(words, verdict, code, capsys):
    assert main(["prove", *words]) == code
    assert capsys.readouterr().out.startswith(f"{verdict}: ")
    assert main(["prove", *words, "--json"]) == code
    answer = json.loads(capsys.readouterr().out)
    assert answer["verdict"] == verdict
    assert (answer["witness"] is not None) == (verdict == "refuted")


@pytest.mark.parametrize(
    "words",
    [
        ["--show", "x > 0", "--integer", "t"],
        ["--show", "x +"],
        ["--show", "x + 1"],
        ["--show", "f(x) > 0"],
        ["--show", "x > 0", "--timeout", "-1"],
    ],
)
def test_a_wrong_call_gets_one_line(words, capsys):
    assert main(["prove", *words]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_text_is_never_run(tmp_path):
    trace = tmp_path / "trace"
    assert main(["prove", "--show", f"open({str(trace)!r}, 'w') == 1"]) == 2
    assert not trace.exists()


def test_the_search_refutes_what_the_prover_leaves_open(monkeypatch, capsys):
    undecided = Proof("inconclusive", "Left open.")
    monkeypatch.setattr("lemmacheck.verification.commands.prove.attempt", lambda *_, **__: undecided)
    assert main(["prove", "--given", "3*x == 1", "--show", "x**2 >= x", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["witness"] == {"x": "1/3"}
