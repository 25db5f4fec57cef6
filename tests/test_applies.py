"""`applies`, against widths and bounds worked out from the paper's text, and on files as people save them."""

import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy import sparse

from lemmacheck.bounds.paper import theorem_6, theorem_18
from lemmacheck.network import Network, Optimiser, Sample, logistic, train
from lemmacheck.network.margin import ntk_margin, tangent_kernel
from lemmacheck.verification import Claim, Setting, applies
from lemmacheck.verification.commands.data_files import read_table
from lemmacheck.verification.commands.main import main
from lemmacheck.verification.models.checking import read
from lemmacheck.verification.studies import applicability
from lemmacheck.verification.studies.observation import least_width_held

X = np.array([[9, 1, 0], [7, 2, 1], [8, 0, 3], [1, 8, 2], [0, 9, 1], [2, 7, 4]], dtype=float)
y = np.array([1, 1, 1, -1, -1, -1])
SAMPLE = Sample(X / np.linalg.norm(X, axis=1, keepdims=True), y)


def by_id(result):
    return {each.id: each for each in result.theorems}


@pytest.fixture(scope="module")
def clean():
    return applies(X, y)


@pytest.fixture
def command(tmp_path, capsys):
    def call(*options, **arrays):
        if arrays:
            np.savez(tmp_path / "data.npz", **arrays)
        status = main(["applies", str(tmp_path / "data.npz"), *options])
        return status, "".join(capsys.readouterr())

    return call


def test_digits_3_against_8():
    features, digits = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    chosen = np.isin(digits, [3, 8])
    result = applies(features[chosen], digits[chosen], effort=0.005)
    assert result.ntk_margin == pytest.approx([0.0659, 0.0659], abs=5e-5)
    theorems = by_id(result)
    assert theorems["theorem-18"].width == pytest.approx(1.4e19, abs=0.05e19)
    assert theorems["theorem-18"].binding.startswith("(4.25)")
    assert not theorems["theorem-18"].informative
    # Only Theorem 3 bounds the step by the reference model's slope, and so it needs more steps.
    assert theorems["theorem-3"].steps > theorems["theorem-18"].steps == math.ceil(357 / 3.2)


def test_each_width_and_bound_is_the_papers(clean):
    theorems, gamma, eta, T = by_id(clean), clean.ntk_margin[0], 6 / 16, 16
    alpha, C_S = 2 * math.log(T) / gamma, clean.reference.C_S
    assert pytest.approx(3 * 6 * clean.reference.risk + clean.reference.distance**2) == C_S
    fourth_roots = {"theorem-3": C_S, "theorem-12": C_S}
    fourth_roots |= dict.fromkeys(["corollary-7", "theorem-14", "corollary-15", "theorem-18"], 12 + alpha**2)
    for name, root in fourth_roots.items():
        assert (theorems[name].step_size, theorems[name].steps) == (eta, T)
        assert theorems[name].width == pytest.approx(256 / math.pi * root**4)
    for name, root in {"theorem-3-narrow": C_S, "theorem-18-narrow": 12 + alpha**2}.items():
        narrow = 4 * root**2 * (math.sqrt(2 / math.pi) * root + math.sqrt(math.log(6 / 0.1))) ** 2
        assert theorems[name].width == pytest.approx(narrow)
    # Theorem 6 has the true C_S, which lies between alpha^2 and its bound.
    assert alpha**8 < theorems["theorem-6"].width * math.pi / 256 < (3 * eta + alpha**2) ** 4
    assert theorems["lemma-16"].width == pytest.approx((8 * alpha * clean.beta**2 / gamma) ** 2 / math.pi)
    assert theorems["theorem-3"].bound == pytest.approx(C_S / 6)
    assert theorems["theorem-18"].bound == pytest.approx((3 * eta + alpha**2) / 6)
    assert theorems["lemma-16"].bound == pytest.approx(1 / T)
    assert [name for name, each in theorems.items() if each.informative] == ["lemma-16"]


def test_a_long_run_makes_the_bound_informative():
    theorem = by_id(applies(X, y, step_size=1, steps=2000, effort=1e-4))["theorem-3"]
    assert theorem.informative
    assert theorem.bound < math.log(2)


def test_the_width_follows_the_declaration(clean, monkeypatch):
    stricter = replace(theorem_18.theorem, given=[*theorem_18.theorem.given, "m >= 10**30/gamma"])
    monkeypatch.setattr(applicability, "STATEMENTS", {"stricter": (stricter, theorem_18.core)})
    (found,) = applies(X, y).theorems
    assert found.width == pytest.approx(1e30 / clean.ntk_margin[0])


def test_a_step_that_is_too_long_rules_out_every_width():
    theorem = by_id(applies(X, y, step_size=4, steps=20))["theorem-6"]
    assert theorem.width is None
    assert theorem.binding.startswith("Step size")


def test_lemma_16_first_holds_where_it_is_said_to(clean):
    gamma, _, separator = ntk_margin(SAMPLE)

    def holds(width, seed):
        net = Network.gaussian(width, 3, seed)
        direction = separator.moves(net)
        W = net.weights + 2 * math.log(16) / gamma * direction / np.linalg.norm(direction)
        margins = y * (net.signs @ np.maximum(W @ SAMPLE.inputs.T, 0)) / math.sqrt(width)
        return logistic.value(margins).max() <= 1 / 16

    expected = next(2**k for k in range(1, 20) if all(holds(2**k, seed) for seed in range(3)))
    assert by_id(clean)["lemma-16"].held_at == expected > 2


@pytest.mark.parametrize(("factor", "held"), [(1 + 1e-6, 2), (1 - 1e-6, None)])
@pytest.mark.parametrize("name", ["risk", "drift", "gap"])
def test_conclusions_are_read_from_real_training(name, factor, held):
    separator, net = ntk_margin(SAMPLE)[2], Network.gaussian(2, 3, 0)
    run, star = train(net, SAMPLE, step_size=1, steps=16), separator.moves(net)
    gap = np.linalg.norm(run.weights - net.weights - 5 * star / np.linalg.norm(star))
    value = {"risk": run.risk[-1], "drift": run.drift[-1], "gap": gap}[name]
    claim = replace(theorem_6.theorem, show=f"last({name}) <= {factor * value:.12f}")
    found, tried = least_width_held(read(claim), SAMPLE, {"T": 16, "eta": 1}, separator, 5, seeds=1, effort=4.1e-7)
    assert (found, tried) == (held, 2)


def test_not_separable(command):
    status, text = command(X=np.vstack([X, 2 * X[0]]), y=np.append(y, -1))
    assert status == 0
    assert "NTK margin at infinite width: not separable" in text
    result = json.loads(command("--json")[1])
    assert (result["separable"], result["ntk_margin"][0], result["beta"]) == (False, 0, None)
    assert [each["id"] for each in result["theorems"] if each["width"]] == [
        "theorem-3",
        "theorem-12",
        "theorem-3-narrow",
    ]


def test_the_text_says_what_was_done_to_the_data(command):
    text = command(X=X, y=np.where(y > 0, "spam", "ham"))[1]
    assert "scaled to the unit sphere" in text
    assert "'ham' is mapped to -1 and 'spam' to +1" in text


FORMS = {
    "uint8": (X.astype(np.uint8), (y > 0).astype(np.uint8)),
    "float32, column": (X.astype(np.float32), y[:, None].astype(np.float32)),
    "booleans": (np.asfortranarray(X), y > 0),
    "strings, the other way round": (X, np.where(y > 0, "cat", "dog")),
    "images": (X.reshape(6, 3, 1), y),
    "bytes, huge": (X * 2.0**900, np.where(y > 0, b"b", b"a")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(form, clean, command):
    status, text = command("--json", X=FORMS[form][0], y=FORMS[form][1])
    assert status == 0
    assert json.loads(text) | {"labels": [-1, 1]} == json.loads(json.dumps(asdict(clean)))


BAD = {
    "Row 5 of X is all zeros": {"X": X * (np.arange(6) < 5)[:, None], "y": y},
    "X has shape (0, 3)": {"X": X[:0], "y": y[:0]},
    "X has shape (6,)": {"X": X[:, 0], "y": y},
    "X[0, 2] is nan": {"X": np.where(X, X, np.nan), "y": y},
    "X[0, 0] is '9.0'": {"X": X.astype(str), "y": y},
    "y[3] is nan": {"X": X, "y": np.where(y > 0, 1, np.nan)},
    "y has 3 classes (0, 1, 2)": {"X": X, "y": np.arange(6) % 3},
    "y has 1 class (1)": {"X": X, "y": y * y},
    "y has shape (5,)": {"X": X, "y": y[:5]},
    "has no array y, only [X, labels]": {"X": X, "labels": y},
    "save it as np.asarray(y, dtype=str)": {"X": X, "y": y.astype(object)},
    "at most 5000": {"X": np.tile(X, (1000, 1)), "y": np.tile(y, 1000)},
}


@pytest.mark.parametrize("message", BAD)
def test_bad_arrays(message, command):
    status, text = command(**BAD[message])
    assert status == 2
    assert message in text


@pytest.mark.parametrize("delta", ["0", "1", "nan"])
def test_delta_outside_the_unit_interval(delta, command):
    status, text = command("--delta", delta, X=X, y=y)
    assert status == 2
    assert "between 0 and 1" in text


def test_files_that_are_no_npz(command, tmp_path):
    path = tmp_path / "data.npz"
    assert "No such file" in command()[1]
    np.savez(path, X=X, y=y)
    whole = path.read_bytes()
    for content, message in [
        (b"1,2,3\n", "not an npz"),
        (b"", "not an npz"),
        (whole[:200], "not an npz"),
        (whole[:220] + b"????" + whole[224:], "damaged"),
    ]:
        path.write_bytes(content)
        status, text = command()
        assert status == 2
        assert message in text


def test_sparse_matrices_and_data_frames(clean):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(X, columns=list("abc")).astype({"a": "Int64", "b": "uint8"})
    assert applies(sparse.coo_matrix(X), y) == clean
    assert applies(frame, pandas.Series(y, dtype="category")) == clean
    with pytest.raises(ValueError, match="in the column 'name', is 'x'"):
        applies(frame.assign(name="x"), y)
    with pytest.raises(ValueError, match=r"y\[5\] is"):
        applies(frame, pandas.Series([*"aaabb", None], dtype="string"))


def test_each_remedy_for_an_array_of_objects_works(command):
    pandas = pytest.importorskip("pandas")
    features, labels = sparse.csr_matrix(X), pandas.Series(np.where(y > 0, "b", "a"))
    assert "X.toarray()" in command(X=features, y=labels)[1]
    assert "np.asarray(y, dtype=str)" in command(X=features.toarray(), y=labels)[1]
    assert command(X=features.toarray(), y=np.asarray(labels, dtype=str))[0] == 0


def test_more_features_than_points_are_measured_in_their_span():
    wide = np.hstack([X, np.zeros((6, 1)), X**2, X[::-1]])
    # One step of size 1 moves W by the gradient at W1, whose squared length is y K y / (4 n^2) at infinite width.
    inputs = wide / np.linalg.norm(wide, axis=1, keepdims=True)
    limit = math.sqrt(y @ tangent_kernel(inputs) @ y) / 12 / math.log(2)
    near = Claim("first-step", show=f"{0.99 * limit:.6f}*ell(0) <= last(distance) <= {1.01 * limit:.6f}*ell(0)")
    (found,) = applies(wide, y, claims=[near], steps=1, step_size=1).theorems
    assert found.held_at > 64


ROWS = [["a", "b", "c", "class"], *([*map(str, row), f"{label:+d}"] for row, label in zip(X, y, strict=True))]


def written(rows=ROWS, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


TABLES = {
    "commas": written(),
    "tabs": written(separator="\t"),
    "a spreadsheet's": "\ufeff" + written(separator=";", end="\r\n") + ";;;\r\n",
    "quoted, with blank lines": "\n" + written([[f'"{cell}"' for cell in row] for row in ROWS], ", ", "\n\n"),
    "a frame's index": written([[f"r{k}" if k else "", *row] for k, row in enumerate(ROWS)]),
    "numbered rows": written([[*row, str(k or "id")] for k, row in enumerate(ROWS)]),
    "typeset minus": written().replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("form", TABLES)
def test_every_table_gives_the_same_data(form, tmp_path):
    (tmp_path / "data.csv").write_bytes(TABLES[form].encode())
    data = read_table(tmp_path / "data.csv", "class")
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), y.tolist())


@pytest.fixture
def on_a_table(tmp_path, capsys):
    def call(content, *options):
        (tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["applies", str(tmp_path / "data.csv"), "--label", "class", *options])
        return status, *capsys.readouterr()

    return call


BAD_TABLES = {
    "delete any title": "My data\n" + written(),
    "has no column 'class', only 'My data'": "My data,,,\n" + written(),
    "'9,0' in the column 'a'": written(separator=";").replace(".", ","),
    "Line 8 of": written() + "1,2,3\n",
    "has no label": written() + "1,2,3,\n",
    "not UTF-8": written().encode("utf-16"),
    "no line of data": written(ROWS[:1]),
    "choose two with --classes": written() + "1,2,3,0\n",
}


@pytest.mark.parametrize("message", BAD_TABLES)
def test_bad_tables(message, on_a_table):
    status, _, error = on_a_table(BAD_TABLES[message])
    assert status == 2
    assert message in error


def test_other_columns_and_classes_can_be_left_out(clean, on_a_table):
    content = written([[*row, "note"] for row in [*ROWS, ["0", "0", "0", "7"]]])
    status, output, _ = on_a_table(content, "--ignore", "note", "--classes", "1", "-1", "--json")
    assert status == 0
    assert json.loads(output) == json.loads(json.dumps(asdict(clean)))


CHECKER = """
from lemmacheck.network import Optimiser, softplus
from lemmacheck.verification import Claim, Setting

def test_mine(verify):
    verify(Claim("wide", given=["m >= 100*n**2", "flips <= 1"], show="mean_t(risk) <= ell(0)/4"))
    verify(Claim("never", show="grad_norm <= 0"), setting=Setting(Optimiser(momentum=0.5)))
    verify(Claim("smooth", show="risk <= 1"), setting=Setting(activation=softplus))
    verify(Claim("algebra", over="scalars", show="x**2 >= 0"))
"""


def test_a_checker_has_its_own_claims_answered(on_a_table, tmp_path):
    (tmp_path / "mine.py").write_text(CHECKER)
    status, output, error = on_a_table(written(), "--checker", str(tmp_path / "mine.py"), "--json", "--effort", "1e-4")
    wide, never = json.loads(output)["theorems"]
    assert status == 0
    assert (wide["width"], wide["bound"]) == pytest.approx((3600, math.log(2) / 4))
    assert wide["left_out"] == ["flips <= 1"]
    assert (never["id"], never["held_at"]) == ("never (momentum=0.5)", None)
    assert never["tried_up_to"] >= 2
    assert "smooth is left out" in error and "algebra is left out" in error


@pytest.mark.parametrize(("factor", "held"), [(1 + 1e-6, True), (1 - 1e-6, False)])
def test_an_own_claim_is_trained_under_its_setting(factor, held):
    optimiser = Optimiser(momentum=0.5)
    risk = train(Network.gaussian(2, 3, 0), SAMPLE, step_size=1, steps=16, optimiser=optimiser).risk[-1]
    claim = Claim("mine", show=f"last(risk) <= {factor * risk:.12f}")
    (found,) = applies(X, y, claims=[(claim, Setting(optimiser))], steps=16, step_size=1, seeds=1, effort=1e-4).theorems
    assert (found.held_at == 2) == held
