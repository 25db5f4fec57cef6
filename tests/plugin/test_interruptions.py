import os
import signal
import time

import pytest


def stop_when_hanging(project, process, how):
    while not (project.root / "hanging").exists():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.02)
    os.killpg(process.pid, how)
    process.communicate(timeout=60)
    assert process.returncode != 0


@pytest.fixture
def passed(paper):
    paper.claims("verification/test_a.py", a="holds", b="holds", c="holds")
    assert paper.run("verification", "-n0") == 0
    return paper


@pytest.mark.parametrize(
    ("how", "workers", "first"),
    [(signal.SIGINT, "0", "proved"), (signal.SIGINT, "1", None), (signal.SIGKILL, "1", None)],
)
def test_a_stopped_run_shows_no_earlier_pass(passed, how, workers, first):
    passed.claims("verification/test_a.py", a="proved", b="hang", c="proved")
    stop_when_hanging(passed, passed.start("verification", "-n", workers), how)
    verdicts = passed.verdicts()
    assert verdicts.pop("a") in ([first] if first else ["proved", "not-run"])
    assert verdicts == {"b": "not-run", "c": "not-run"}
    assert not passed.report()["run"]["finished"]
    assert "Summary of c" not in (passed.root / "reports/c.html").read_text()


def test_a_run_killed_while_collecting_shows_no_earlier_pass(passed):
    passed.write("verification/test_slow.py", "import time\nopen('hanging', 'w').close()\ntime.sleep(60)")
    stop_when_hanging(passed, passed.start("verification", "-n0"), signal.SIGKILL)
    assert passed.verdicts() == dict.fromkeys("abc", "not-run")


def test_a_dead_worker_costs_one_result(paper):
    paper.claims("verification/test_a.py", a="holds", b="die", c="holds")
    assert paper.run("verification", "-n1") == 1
    assert paper.verdicts() == {"a": "holds", "b": "not-run", "c": "holds"}
    assert paper.output.count("replacing crashed worker") == 1
