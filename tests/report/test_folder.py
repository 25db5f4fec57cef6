import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lemmacheck.verification.commands.main import main
from lemmacheck.verification.report.folder import LOCK, MANIFEST, publish
from lemmacheck.verification.report.loading import load
from lemmacheck.verification.report.site import write

NESTED = '{{"format": 1, "results": [{{"id": "a", "verdict": "refuted", "witnesses": [{{"values": {}}}]}}]}}'


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != LOCK]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_stale_files_of_ours_go_and_the_users_stay(tmp_path, report):
    write(report, tmp_path)
    theirs = {"notes.html": b"a", "witnesses/kept.json": b"b", "copy.html": (tmp_path / "hostile.html").read_bytes()}
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    report.results = [result for result in report.results if result.status == "PASS"]
    write(report, tmp_path, tidy=True)
    assert theirs.items() <= contents(tmp_path).items()
    assert not [name for name in contents(tmp_path) if "hostile" in name]


def test_a_users_file_in_the_way_stops_everything(tmp_path, report):
    (tmp_path / "summary.md").write_text("mine")
    with pytest.raises(FileExistsError, match=r"summary\.md is in the way"):
        write(report, tmp_path)
    assert contents(tmp_path) == {"summary.md": b"mine"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "thesis.tex").touch()
    (tmp_path / "out" / MANIFEST).write_text(f"../thesis.tex\n{tmp_path / 'thesis.tex'}")
    publish(tmp_path / "out", {})
    assert (tmp_path / "thesis.tex").exists()


def test_a_write_that_breaks_off_leaves_whole_files(tmp_path, monkeypatch):
    publish(tmp_path, {"a": b"old"})
    real = Path.write_bytes

    def disk_full(path, content):
        if content != b"new":
            return real(path, content)
        real(path, content[:1])
        raise OSError("No space left")

    monkeypatch.setattr(Path, "write_bytes", disk_full)
    with pytest.raises(OSError, match="No space"):
        publish(tmp_path, {"a": b"new"})
    assert contents(tmp_path) == {"a": b"old", MANIFEST: b"a"}


def test_results_json_alone_rebuilds_every_file(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("reports").mkdir()
    shutil.copy(site / "results.json", "reports")
    assert main(["report", "reports/results.json"]) == 0
    rebuilt, original = contents(tmp_path / "reports"), contents(site)
    assert rebuilt == {**original, MANIFEST: rebuilt[MANIFEST]}


def test_keys_of_a_later_release_are_skipped(tmp_path):
    path = tmp_path / "results.json"
    path.write_text(json.dumps({"format": 1, "new": 1, "results": [{"id": "a", "verdict": "holds", "new": 1}]}))
    assert load(path).results[0].status == "PASS"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "Expecting"),
        ("[]", "format is None"),
        ({"format": 2}, "format is 2"),
        ({"format": 1, "results": [{"id": "a"}]}, "`verdict` - at `$.results[0]`"),
        ({"format": 1, "results": [{"id": "../a", "verdict": "holds"}]}, "cannot name a page"),
        ({"format": 1, "results": [{"id": "a", "verdict": "fine"}]}, "unknown verdict"),
        ({"format": 1, "results": [{"id": "a", "verdict": "holds", "tightness": "high"}]}, "$.results[0].tightness"),
        ("[" * 100_000, "nested more than"),
        (NESTED.format("[" * 600 + "]" * 600), "nested more than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, capsys, content, cause):
    (tmp_path / "results.json").write_text(content if isinstance(content, str) else json.dumps(content))
    assert main(["report", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err
    assert list(contents(tmp_path)) == ["results.json"]


def test_a_stored_format_1_file_still_opens(tmp_path):
    """Written by the first release. Never regenerate it."""
    stored = Path(__file__).with_name("format-1.json")
    assert main(["report", str(stored), "--out", str(tmp_path)]) == 0
    assert "2 statements pass; 1 is false as printed." in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert {"witnesses/eq-5.26.json", "data/lemma-21@1.csv", "lemma-28.html"} <= contents(tmp_path).keys()


def test_two_writers_take_turns(tmp_path):
    def writer(letter):
        for _ in range(20):
            publish(tmp_path, {f"{letter}{number}": letter.encode() * 1000 for number in range(10)})

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(writer, "ab"))
    files = contents(tmp_path)
    assert sorted(files.pop(MANIFEST).decode().split()) == sorted(files)
    assert len(files) == 10
    assert len(set(files.values())) == 1
