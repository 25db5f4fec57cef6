"""A Python block that starts with `# name.py` is that file. A console block's output must appear; ... is any text."""

import json
import re
import runpy
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from lemmacheck.verification import Claim, Parameter, Size, check, measured
from lemmacheck.verification.harness.result import VERDICTS
from lemmacheck.verification.models.built_in import DOMAINS
from lemmacheck.verification.studies.cells import Cell

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def execute(project, line):
    match shlex.split(line):
        case ["lemmacheck", *words]:
            return project.lemmacheck(*words)[1]
        case ["pytest"]:
            return project.pytest("--lemma-effort", "default")[1]
        case ["mkdir", folder]:
            return Path(folder).mkdir()
        case ["cp", source, target]:
            return shutil.copy(source, target)
    pytest.fail(f"The test cannot run {line!r}.")


def follow(project, name):
    for language, block in re.findall(r"```(python|console)\n(.*?)```", page(name), re.DOTALL):
        if language == "python":
            project.write(block.split()[1], block)
            continue
        for line in block.splitlines():
            if line.startswith("$ "):
                output = execute(project, line[2:])
            else:
                assert re.search(".*".join(re.escape(part.strip()) for part in line.split("...")), output), output


def results(folder="reports"):
    return {result["id"]: result for result in json.loads(Path(folder, "results.json").read_text())["results"]}


def test_the_tutorial(project):
    follow(project, "tutorial.md")
    repaired = results()["descent-repaired"]
    assert {"eta <= 1/L", "flips <= 0"} <= {row["text"] for row in repaired["hypotheses"] if row["needed"]}
    assert sum(mutant["verdict"] == "refuted" for mutant in repaired["mutants"]) > 2
    kept = json.loads(Path("witnesses/descent.json").read_text())
    project.pytest("--lemma", "descent", "--lemma-seed", "1")
    assert results("reports/partial")["descent"]["witnesses"][0]["instance"] == kept["instance"]


def test_the_recipes_for_a_domain(project):
    follow(project, "domains.md")
    status, output = project.pytest()
    assert status == 0, output
    verdicts = {name: result["verdict"] for name, result in results().items()}
    assert verdicts == {"descent": "holds", "too-bold": "refuted", "hoeffding": "holds", "rate": "consistent"}


def test_the_page_on_proofs(project):
    follow(project, "proofs.md")


def test_the_how_to_guides(project):
    follow(project, "how-to.md")
    runpy.run_path("notebook.py")
    status, output = project.pytest()
    assert status == 0, output
    assert len(results()) == page("how-to.md").count("    verify(")

    # The page's own loss, in a claim that is false.
    project.write("test_setting.py", Path("test_setting.py").read_text().replace("(1 - momentum)*", ""))
    assert project.pytest("test_setting.py")[0] == 1
    witness = "reports/partial/witnesses/lipschitz-drift.json"
    assert project.lemmacheck("replay", witness)[0] == 2
    assert project.lemmacheck("replay", witness, "--checker", "test_setting.py")[0] == 0


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("reference.md", [*(field.name for field in fields(Claim)), *DOMAINS, *VERDICTS]),
        ("domains.md", [field.name for kind in (Parameter, Size) for field in fields(kind) if field.name != "_"]),
        ("sweep.md", [field.name for field in fields(Cell)]),
        ("witnesses.md", json.loads((Path(__file__).parent / "witnesses/certain.json").read_text())),
    ],
)
def test_a_page_leaves_nothing_out(name, terms):
    assert [term for term in terms if f"`{term}`" not in page(name)] == []


def test_the_listed_numpy_functions_work_in_balls():
    listed = re.search(r"Elementwise \| `np\.(.*?)`", page("reference.md"))[1].split()
    extra = {"logaddexp": [1], "maximum": [0.5], "minimum": [0.5], "clip": [0.5, 2]}

    @measured
    def every(s):
        x, gram = 1 / (1 + s.risk), s.gram
        parts = [getattr(np, name)(x, *extra.get(name, ())) for name in listed if name != "where"]
        parts += [np.where(x > 0.3, x, 0), np.sort(s.losses)[..., 0], np.trace(gram, axis1=-1, axis2=-2)]
        return sum(parts) + np.linalg.svdvals(gram)[..., 0] + np.linalg.norm(gram @ gram.mT, axis=-1).mean(-1)

    assert check(Claim("every", show="every <= 0"), effort="quick").verdict == "refuted"


def test_the_page_on_other_networks(project):
    follow(project, "models.md")
    verdicts = {name: result["verdict"] for name, result in results().items()}
    assert (verdicts["euler-at-depth-2"], verdicts["adam-step"]) == ("holds", "refuted")


def test_sharpening(project):
    follow(project, "sharpen.md")
