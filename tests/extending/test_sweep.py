import csv
import json
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from lemmacheck.bounds.paper import lemma_21, theorem_18
from lemmacheck.network import Optimiser, relu, softplus, train
from lemmacheck.verification import Claim, Setting, measured, sweep
from lemmacheck.verification.extensions import test_momentum
from lemmacheck.verification.studies.cells import Experiment
from lemmacheck.verification.studies.separable import SeparableRun, limiting_margin

SMALL = {"m": [2, 64], "n": 16, "gamma": 0.2, "seeds": 2, "jobs": 1}
SHORT = Claim("short", "<b>$x^$", given="m >= 100*n", show={"=near": "drift <= 0.5"})


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr("lemmacheck.verification.studies.sweep_map.picture", lambda *arguments: b"")


def test_cells_agree_with_training_directly():
    cells = sweep(SHORT, **SMALL | {"m": [2, 64, 1e12]}).cells
    for cell in cells:
        example = SeparableRun.at({"m": cell.m, "n": 16, "gamma": 0.2}).example([cell.seed])
        drift = train(example.net, example.sample, step_size=1, steps=16).drift.max()
        assert (cell.held, cell.ratio) == (drift <= 0.5, pytest.approx(drift / 0.5))
        assert cell.network == ("gaussian" if cell.m <= 64 else "stratified")
        assert (bool(cell.unmet), cell.promised_from) == (cell.m < 1600, pytest.approx(1600, rel=1e-6))
    assert {cell.held for cell in cells} == {True, False}


@pytest.mark.parametrize("activation", [relu, softplus])
@pytest.mark.parametrize("gamma", [0.05, 0.2])
def test_the_data_has_the_stated_margin(activation, gamma):
    example = SeparableRun.at({"m": 2**18, "gamma": gamma}).example([0])
    inputs, rows = example.sample.inputs, example.net.weights
    margins = example.sample.labels * (activation.slope(rows @ inputs.T) * (example.direction @ inputs.T)).mean(0)
    limit = limiting_margin(example.sample, activation)
    np.testing.assert_allclose(margins, limit, atol=5 * 0.5 / np.sqrt(2**17))  # five standard errors
    assert (limit == pytest.approx(1.25 * gamma, rel=0.01)) == (activation is relu)


def test_the_promised_width_is_where_the_hypotheses_begin_to_be_met():
    options = SMALL | {"seeds": 1}
    promised = sweep(theorem_18.core, **options).cells[0].promised_from
    assert promised == pytest.approx(256 / np.pi * (12 + (2 * np.log(16) / 0.2) ** 2) ** 4, rel=1e-6)
    below, above = sweep(theorem_18.core, **options | {"m": [2 * int(0.29 * promised), 2 * int(0.51 * promised)]}).cells
    assert ("(4.25)" in below.unmet, above.unmet, above.held) == (True, [], True)


def test_a_setting_reaches_the_runs_and_a_broken_promise_is_reported():
    assert all(cell.held for cell in sweep(lemma_21.lemma, **SMALL).cells)
    assert "met every hypothesis and failed" in repr(sweep(lemma_21.lemma, **SMALL, setting=Setting(Optimiser(0.9))))


def test_a_hypothesis_that_no_width_helps_is_named():
    assert "promised width: risk <= 0" in repr(sweep(replace(SHORT, given="risk <= 0"), **SMALL))


def test_a_side_that_is_not_finite_never_counts_as_held():
    result = sweep(Claim("undefined", show="log(-risk) <= 1"), **SMALL)
    assert {cell.held for cell in result.cells} == {None}


def test_the_files_keep_text_as_text(project):
    result = sweep(SHORT, **SMALL, eta=[1, 2], out="map")
    with open("map/sweep.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["ratio"]) for row in rows] == [cell.ratio for cell in result.cells]
    assert {row["failed"] for row in rows} == {"", "'=near"}
    assert Path("map/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_a_killed_sweep_resumes_with_the_same_numbers(project, computed, no_pictures):
    words = [
        "sweep",
        "lemma-21",
        "--m",
        "2",
        "64",
        "8192",
        "--gamma",
        "0.2",
        "--n",
        "16",
        "--seeds",
        "30",
        "--jobs",
        "1",
    ]
    process = subprocess.Popen(project.command("lemmacheck.verification.commands.main", *words))
    journal = Path("sweeps/lemma-21/cells.jsonl")
    while process.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") > 5):
        time.sleep(0.002)
    process.kill()
    process.wait()
    saved = journal.read_bytes()
    journal.write_bytes(saved + b'{"m": 64, "n"')

    assert project.lemmacheck(*words)[0] == 0
    assert len(computed) == 90 - (saved.count(b"\n") - 1) < 90
    resumed = journal.read_bytes()
    assert project.lemmacheck(*words, "--out", "fresh")[0] == 0
    assert resumed == Path("fresh/cells.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("claim", "changes", "cause"),
    [
        (replace(SHORT, id="other"), {}, "another claim"),
        (replace(SHORT, show="drift <= 2"), {}, "another statement"),
        (SHORT, {"m": [2, 32]}, "another m"),
        (SHORT, {"T": 5}, "another T"),
        (SHORT, {"setting": Setting(Optimiser(0.5))}, "another setting"),
    ],
)
def test_cells_of_another_sweep_are_not_mixed_in(project, no_pictures, claim, changes, cause):
    sweep(SHORT, **SMALL, out="map")
    before = Path("map/cells.jsonl").read_bytes()
    with pytest.raises(ValueError, match=cause):
        sweep(claim, **SMALL | changes, out="map")
    assert Path("map/cells.jsonl").read_bytes() == before


def test_cells_of_an_edited_function_are_not_mixed_in(project, no_pictures):
    factor = 1

    @measured
    def mine(s):
        return factor * s.risk

    claim = Claim("mine", show="mine <= 1")
    assert [sweep(claim, **SMALL, out="map").resumed for _ in range(2)] == [0, 4]
    factor = 2
    with pytest.raises(ValueError, match="no longer give the numbers"):
        sweep(claim, **SMALL, out="map")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", "mine", "holds other files"),
        ("cells.jsonl", "mine", "Cannot read"),
        ("cells.jsonl", '{"format": 2}\n', "format 2"),
    ],
)
def test_a_folder_that_holds_something_else_is_left_alone(project, name, content, cause):
    project.write(name, content)
    with pytest.raises(ValueError, match=cause):
        sweep(SHORT, **SMALL, out=".")
    assert [(path.name, path.read_text()) for path in project.root.iterdir()] == [(name, content)]


def test_a_stored_journal_of_format_1_is_resumed(project, no_pictures):
    stored = (Path(__file__).parent / "cells.jsonl").read_text()
    project.write("cells.jsonl", stored)
    result = sweep(SHORT, **SMALL, out=".")
    assert (result.resumed, result.cells[0].ratio) == (4, json.loads(stored.splitlines()[1])["ratio"])


def stored_journal(project, cells, **changes):
    """The first cells of a sweep by an earlier release, with changes to the last of them."""
    header, *rows = map(json.loads, (Path(__file__).parent / "cells.jsonl").read_text().splitlines())
    rows[cells - 1] |= changes
    return project.write("cells.jsonl", "".join(json.dumps(row) + "\n" for row in [header, *rows[:cells]]))


@pytest.fixture
def computed(monkeypatch):
    """The cells that this process computes."""
    tasks, compute = [], Experiment.cell
    monkeypatch.setattr(Experiment, "cell", lambda *task: tasks.append(task) or compute(*task))
    return tasks


@pytest.mark.parametrize(
    "changes",
    [{"ratio": 0.7}, {"held": False}, {"promised_from": None}, {"unmet": []}, {"ratio": 0.7, "release": "another"}],
)
def test_cells_that_another_release_computed_differently_are_not_mixed_in(project, no_pictures, changes):
    journal = stored_journal(project, 3, **changes)
    before = journal.read_bytes()
    with pytest.raises(ValueError, match=f"{next(iter(changes))} differs at m = 64"):
        sweep(SHORT, **SMALL, out=".")
    assert journal.read_bytes() == before


def test_cells_that_another_release_computed_alike_are_checked_once_and_kept(project, no_pictures, computed):
    journal = stored_journal(project, 3)
    assert (sweep(SHORT, **SMALL, out=".").resumed, len(computed)) == (3, 4)
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    assert (sweep(SHORT, **SMALL, out=".").resumed, len(computed)) == (3, 5)


def test_a_finished_sweep_of_another_release_opens_as_it_is(project, no_pictures, computed, capsys):
    journal = stored_journal(project, 4, ratio=0.5)
    before = journal.read_bytes()
    assert sweep(SHORT, **SMALL, out=".").cells[-1].ratio == 0.5
    assert (journal.read_bytes(), computed) == (before, [])
    assert "another release" in capsys.readouterr().err


def test_a_worker_of_another_release_is_refused(monkeypatch):
    monkeypatch.setattr("lemmacheck.verification.studies.sweeping.fingerprint", lambda: "another")
    with pytest.raises(ValueError, match="A worker has another release"):
        sweep(SHORT, **SMALL)


def test_a_killed_sweep_leaves_no_worker_running(project):
    words = ["sweep", "lemma-21", "--m", "64", "--gamma", "0.2", "--seeds", "20000", "--jobs", "2"]
    process = subprocess.Popen(project.command("lemmacheck.verification.commands.main", *words))
    journal = Path("sweeps/lemma-21/cells.jsonl")
    while process.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") > 2):
        time.sleep(0.01)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()

    def running(child):
        with suppress(psutil.NoSuchProcess):
            return child.is_running() and child.status() != psutil.STATUS_ZOMBIE

    give_up = time.monotonic() + 60
    while (left := list(filter(running, children))) and time.monotonic() < give_up:
        time.sleep(0.05)
    for child in left:
        child.kill()
    assert len(children) >= 2
    assert not left


def test_a_claim_is_swept_under_its_own_setting():
    claim, heavy = replace(lemma_21.lemma, under=["momentum=0.9"]), Setting(Optimiser(0.9))
    result = sweep(claim, **SMALL)
    assert result.cells == sweep(lemma_21.lemma, **SMALL, setting=heavy).cells
    assert result.cells == sweep(claim, **SMALL, setting=heavy).cells
    assert result.cells == sweep(replace(claim, under="momentum=0.9"), **SMALL).cells
    assert not all(cell.held for cell in result.cells)
    assert result.title.endswith("(momentum=0.9)")
    with pytest.raises(ValueError, match=r"is stated under momentum=0\.9, and not momentum=0\.5"):
        sweep(claim, **SMALL, setting=Setting(Optimiser(0.5)))


GRID = ("--m", 2, 64, "--n", 16, "--gamma", 0.2, "--seeds", 2, "--jobs", 1)
CHECKER = """
import pytest
from lemmacheck.network import Optimiser
from lemmacheck.verification import Claim, Setting, check
claim = Claim("mine", show="drift <= 1")
def heavy(momentum=0.5):
    return Setting(Optimiser(momentum))
"""


def test_a_claim_is_swept_under_the_setting_of_its_checker(project, no_pictures):
    status, output = project.lemmacheck("sweep", "momentum-lemma-21", "--checker", test_momentum.__file__, *GRID)
    assert (status, "(momentum=0.5)" in output) == (0, True), output
    saved = sweep(test_momentum.as_printed, **SMALL, setting=test_momentum.MOMENTUM, out="sweeps/momentum-lemma-21")
    assert saved.resumed == 4
    assert saved.cells == sweep(test_momentum.as_printed, **SMALL, setting=test_momentum.MOMENTUM).cells
    assert saved.cells != sweep(test_momentum.as_printed, **SMALL).cells
    assert [path.name for path in project.root.iterdir()] == ["sweeps"]


@pytest.mark.parametrize(
    ("tests", "options", "setting"),
    [
        ("", [], []),
        ("def test(verify): verify(claim)", [], []),
        ("def test(verify): verify(claim, setting=heavy())", [], ["momentum=0.5"]),
        ("def test(verify): assert verify(claim, setting=heavy()).verdict == 'holds'", [], ["momentum=0.5"]),
        ("def test(verify): verify(Claim('mine', show='risk <= 9'), setting=heavy())", [], ["momentum=0.5"]),
        ("def test(verify): verify(claim); verify(Claim('other', show='risk <= 9'), setting=heavy())", [], []),
        (
            "@pytest.fixture\ndef s(): return heavy()\ndef test(verify, s): verify(claim, setting=s)",
            [],
            ["momentum=0.5"],
        ),
        (
            "pytestmark = pytest.mark.parametrize('mu', [0.5, 0.9])\n"
            "def test(verify, mu): verify(claim, setting=heavy(mu))",
            ["momentum=0.9"],
            ["momentum=0.9"],
        ),
        (
            "def test(verify): verify(claim, setting=heavy())",
            ["momentum=0.5", "radius=1"],
            ["momentum=0.5", "radius=1.0"],
        ),
        ("def test(verify): pytest.skip()", ["momentum=0"], []),
        ("def test_other(): open('ran', 'w')", [], []),
    ],
)
def test_however_the_checker_passes_its_setting(project, no_pictures, tests, options, setting):
    project.write("test_mine.py", CHECKER + tests)
    words = [word for option in options for word in ("--setting", option)]
    status, output = project.lemmacheck("sweep", "mine", "--checker", "test_mine.py", *GRID, *words)
    assert status == 0, output
    assert json.loads(Path("sweeps/mine/cells.jsonl").read_text().splitlines()[0])["sweep"]["setting"] == setting
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("tests", "options", "cause"),
    [
        ("def test(verify): verify(claim); verify(claim, setting=heavy())", [], "and under momentum=0.5"),
        ("def test(verify): verify(claim, setting=heavy())", ["--setting", "radius=1"], "which --setting leaves out"),
        ("def test(verify): pytest.skip(); verify(claim, setting=heavy())", [], "test stopped early"),
        ("def test(verify, missing): verify(claim, setting=heavy())", [], "test stopped early"),
        ("HEAVY = heavy()\ndef test(): check(claim, setting=HEAVY)", [], "the file has a setting, momentum=0.5"),
    ],
)
def test_a_setting_that_is_in_doubt_is_asked_for(project, tests, options, cause):
    project.write("test_mine.py", CHECKER + tests)
    status, output = project.lemmacheck("sweep", "mine", "--checker", "test_mine.py", *GRID, *options)
    assert (status, cause in output, Path("sweeps").exists()) == (2, True, False), output


@pytest.mark.parametrize("name", ["../x", "a/b", "..", "a\\b"])
def test_an_id_that_is_a_path_names_no_folder(project, name):
    project.write("mine.py", f"from lemmacheck.verification import Claim\nclaim = Claim({name!r}, show='risk <= 1')")
    status, output = project.lemmacheck("sweep", name, "--checker", "mine.py", *GRID)
    assert (status, "cannot name a folder" in output) == (2, True), output
    assert [path.name for path in project.root.iterdir()] == ["mine.py"]


def test_processes_and_a_dask_cluster_give_the_same_numbers():
    distributed = pytest.importorskip("distributed")

    @measured
    def worst(s):
        return s.losses.max(-1)

    claim, options = Claim("worst", show="worst <= 1"), SMALL | {"m": [2, 64, 1e12]}
    alone = sweep(claim, **options).cells
    assert sweep(claim, **options | {"jobs": 2}).cells == alone
    local = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**local) as cluster, cluster.get_client() as client:
        assert sweep(claim, **options, scheduler=cluster.scheduler_address).cells == alone
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= len(alone)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("theorem-3 --m 7", "pass an even one"),
        ("theorem-3 --m 1e50", "m is over 1e+40"),
        ("theorem-3 --n 2.5", "n is 2.5"),
        ("theorem-3 --gamma 0.9", "gamma is over 0.2"),
        ("theorem-3 --eta 0", "eta is 0"),
        ("theorem-3 --eta inf", "eta is inf"),
        ("theorem-3 --eta 1e-9", "T is n / eta"),
        ("theorem-3 --seeds 0", "seeds is 0"),
        ("theorem-3 --seeds 1e9", "Split it"),
        ("theorem-3 --delta 1", "delta is 1"),
        ("theorem-3 --m 1e13 --gaussian-up-to 1e14", "lower gaussian_up_to"),
        ("theorem-3 --setting data=xor:3", "draws its own data"),
        ("theorem-18", "Sweep theorem-18-core"),
        ("theorem-18-core --T 5", "Leave T out"),
        ("lemma-28", "is over scalars"),
        ("theorem3", "Did you mean theorem-3?"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(project, words, cause):
    status, output = project.lemmacheck("sweep", *words.split())
    assert (status, cause in output, list(project.root.iterdir())) == (2, True, []), output


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("lemmacheck.verification.studies.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as silent, pytest.raises(ValueError, match="No Dask scheduler answers"):
        silent.bind(("127.0.0.1", 0))
        sweep(SHORT, **SMALL, scheduler="tcp://{}:{}".format(*silent.getsockname()))
