"""The results of a run. A row starts as not-run, and only its own checker can change that."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from pathlib import Path

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.outcome import Outcome
from lemmacheck.verification.plugin.plan import Plan, Task
from lemmacheck.verification.plugin.references import References
from lemmacheck.verification.report.document import is_valid_id

NOTHING_VERIFIED = "Its checker ended without calling verify. Call it, or leave the checker out with pytest.skip."


class Ledger:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.tasks = {task.nodeid: task for task in plan.tasks}
        self.rows: dict[str, list[Result]] = {nodeid: [] for nodeid in self.tasks}
        self.owners: dict[str, str] = {}  # by lower-case id, since some file systems ignore case
        declared = [(task.nodeid, task.declared) for task in self.tasks.values() if task.declared]
        for nodeid, row in sorted(declared, key=lambda pair: not pair[1].source):
            if is_valid_id(row.id) and row.id.lower() not in self.owners:
                self.owners[row.id.lower()] = nodeid
                self.rows[nodeid].append(row)
        self.stand_ins = {nodeid: task.stand_in for nodeid, task in self.tasks.items() if not self.rows[nodeid]}

        self.named = [task.declared for task in plan.checkers if task.declared]  # claims that exist, checked or not
        self.heard: set[str] = set()  # the checkers that have named all their claims
        self.witnesses: set[Path] = set()  # the stored ones that a check was given
        self.broken_off: set[str] = set()  # the files of the checkers that raised or died
        self.unasked: dict[str, str] = {}  # checker -> what it raised before it came to an id of --lemma

    def results(self) -> list[Result]:
        found, taken = [], set(self.owners)
        for nodeid, rows in self.rows.items():
            found += rows
            if row := self.stand_ins.get(nodeid):
                names = (row.id if copy == 1 else f"{row.id}-{copy}" for copy in count(1))
                name = next(name for name in names if name.lower() not in taken)
                taken.add(name.lower())
                found.append(replace(row, id=name))
        return found

    def enter(self, task: Task, outcome: Outcome, phase: str | None) -> list[str]:
        """Take one phase of a checker, and return the reasons, if any, for which it must fail after all."""
        self.named += outcome.named
        self.witnesses.update(map(Path, outcome.witnesses))
        returned = phase == "call" and not outcome.stopped
        if returned or (outcome.skipped and task.declared):
            self.heard.add(task.nodeid)
        if outcome.passed_over:
            self.stand_ins.pop(task.nodeid, None)
            if outcome.stopped:
                self.unasked[task.nodeid] = outcome.stopped
            return []

        complaints = self._record(task, outcome.results, returned) if phase == "call" else []
        if outcome.skipped:
            self._withdraw(task, "not-run", f"The checker was skipped: {outcome.stopped}", passes=False)
        elif outcome.stopped:
            self._withdraw(task, "error", f"The checker raised {outcome.stopped}", passes=True)
        elif phase not in ("setup", "call", "teardown"):  # xdist's report of a worker that died
            self._withdraw(task, "not-run", "Its process died during the check.", passes=True)
        return complaints

    def _record(self, task: Task, results: list[Result], returned: bool) -> list[str]:
        """`returned` says that its body ran to the end, so a claim that it has not verified will not come."""
        complaints: list[str] = []
        unusable: list[str] = []
        accepted: dict[str, Result] = {}
        for result in results:
            key = result.id.lower()
            if not is_valid_id(result.id):
                unusable.append(result.summary)
            elif self.owners.setdefault(key, task.nodeid) != task.nodeid or key in accepted:
                complaints.append(
                    f"The id {result.id!r} is already verified by {self.owners[key]}. "
                    "Give this claim an id of its own, as in dataclasses.replace(claim, id=...)."
                )
            else:
                accepted[key] = result
        others = [row for row in self.rows[task.nodeid] if row.id.lower() not in accepted]
        waiting = [row for row in others if row.verdict == "not-run"]
        done = [row for row in others if row.verdict != "not-run"]  # two tests can share a node id
        if returned:
            waiting = [replace(row, summary="Its checker ended without verifying it.") for row in waiting if row.source]
            if not results and not waiting:
                complaints.append(NOTHING_VERIFIED)
        if results or returned:
            self.stand_ins.pop(task.nodeid, None)
        if unusable or complaints:
            self.stand_ins[task.nodeid] = replace(task.stand_in, verdict="error", summary=(unusable + complaints)[0])
        self.rows[task.nodeid] = [*done, *accepted.values(), *waiting]
        if returned and waiting:
            self.broken_off.add(task.stand_in.checker)
            complaints += [f"{row.id} is the `claim` of this checker, which did not verify it." for row in waiting]
        return complaints

    def _withdraw(self, task: Task, verdict: str, summary: str, passes: bool) -> None:
        """The checker did not end normally. Its missing results get `verdict`, and with `passes` its passing ones."""

        def revised(row: Result) -> Result:
            hit = row.verdict == "not-run" or (passes and row.status != "FAIL")
            return replace(row, verdict=verdict, summary=summary) if hit else row

        rows = self.rows[task.nodeid] = [revised(row) for row in self.rows[task.nodeid]]
        if task.nodeid in self.stand_ins or not rows:
            self.stand_ins[task.nodeid] = revised(self.stand_ins.get(task.nodeid, task.stand_in))
        if passes:
            self.broken_off.add(task.stand_in.checker)

    def check_references(self, all_files_collected: bool) -> dict[str, list[str]]:
        """Fail each result that cites in a circle or cites nothing. Returns the causes by checker."""
        plan = self.plan
        complete = (
            all_files_collected
            and not (plan.broken or plan.uncollected)
            and self.heard >= {task.nodeid for task in plan.checkers}
        )
        results = [row for rows in self.rows.values() for row in rows]
        references = References([*plan.contents.entries, *plan.claims, *self.named, *results], complete)
        causes: dict[str, list[str]] = {}
        for nodeid, rows in self.rows.items():
            for row in (row for row in rows if row.verdict != "not-run"):
                if faults := " ".join(references.faults(row)):
                    causes.setdefault(nodeid, []).append(f"{row.id}: {faults}")
                    if row.status == "FAIL":
                        row.summary = f"{row.summary} {faults}"
                    else:
                        row.verdict, row.summary = "error", faults
        return causes
