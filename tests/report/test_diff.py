import json
from copy import deepcopy
from pathlib import Path

import pytest

from lemmacheck.verification import Claim, check
from lemmacheck.verification.commands.main import main
from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.report.document import Report, RunRecord, dumps


@pytest.fixture
def diff(tmp_path, capsys):
    def run(old, new):
        for name, report in {"old": old, "new": new}.items():
            (tmp_path / f"{name}.json").write_text(dumps(report if isinstance(report, Report) else Report(report)))
        code = main(["diff", str(tmp_path / "old.json"), str(tmp_path / "new.json")])
        return code, "".join(capsys.readouterr())

    return run


def bound(constant):
    claim = Claim("young", over="scalars", where={"c": constant}, show="a*b <= c*(a**2 + b**2)")
    return check(claim, effort="quick")


def test_a_looser_definition_changes_the_statement_and_the_tightness_and_no_verdict(diff):
    code, out = diff([bound("1/2")], [bound("2")])
    assert code == 0
    assert "young: - where c = 1/2\n  young: + where c = 2\n" in out
    before, after = map(float, out.partition("tightness:\n  young: ")[2].splitlines()[0].split(" -> "))
    assert (before, after) == pytest.approx((1, 1 / 4), rel=0.01)


def test_a_changed_verdict_exits_1(diff):
    code, out = diff([bound("1/2")], [bound("1/3")])
    assert (code, "young: proved (PASS) -> refuted (FAIL)" in out) == (1, True)


def test_noise_and_times_are_no_change(diff):
    new = deepcopy(old := bound("1/2"))
    new.seconds += 1
    new.conclusions[0].tightness *= 0.999
    assert diff([old], [new]) == (0, "Compared 1 result. Changed: 0 in verdict, 0 in statement, 0 in tightness.\n")


def test_only_a_full_report_can_lose_a_result(diff):
    both = [Result("a", "holds"), Result("b", "holds")]
    code, out = diff(both, both[:1])
    assert (code, "b: holds (PASS) -> absent" in out) == (1, True)
    code, out = diff(both, Report(both[:1], RunRecord(partial="a selection", seed=1)))
    assert (code, "partial: 1 result" in out, "seed: 0 -> 1" in out) == (0, True, True)
    assert diff(*(Report([result], RunRecord(partial="a selection")) for result in both))[0] == 2


def test_it_reads_the_first_release_and_names_a_bad_file(tmp_path, capsys):
    stored = Path(__file__).with_name("format-1.json")
    assert main(["diff", str(stored), str(stored)]) == 0
    (tmp_path / "results.json").write_text(json.dumps({"format": 2}))
    assert [main(["diff", str(stored), str(other)]) for other in (tmp_path, tmp_path / "none.json")] == [2, 2]
    assert "There is no" in capsys.readouterr().err
