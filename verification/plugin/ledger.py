"""The results that a run owes and has. A row starts as not-run, and only its own checker can change that."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from lemmacheck.verification.harness.result import Result
from lemmacheck.verification.plugin.plan import Plan, Task
from lemmacheck.verification.report.document import is_valid_id


class Ledger:
    def __init__(self, plan: Plan) -> None:
        self.tasks = {task.nodeid: task for task in [*plan.tasks, *plan.broken]}
        self.rows: dict[str, list[Result]] = {nodeid: [] for nodeid in self.tasks}
        self.owners: dict[str, str] = {}  # by lower-case id, since some file systems ignore case
        claims = [(task, row) for task in plan.tasks for row in task.claims if is_valid_id(row.id)]
        for task, row in sorted(claims, key=lambda pair: not pair[1].source):
            if row.id.lower() not in self.owners:
                self.owners[row.id.lower()] = task.nodeid
                self.rows[task.nodeid].append(row)
        self.stand_ins = {nodeid: task.stand_in for nodeid, task in self.tasks.items() if not self.rows[nodeid]}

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

    def record(self, task: Task, results: list[Result], returned: bool) -> list[str]:
        """Take what a checker found, and return the reasons, if any, for which it must fail after all.

        `returned` says that its body ran to the end, so a claim that it has not verified will not come.
        """
        complaints, unusable, accepted = [], [], dict[str, Result]()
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
        if results or returned:
            self.stand_ins.pop(task.nodeid, None)
        if unusable or complaints:
            self.stand_ins[task.nodeid] = replace(task.stand_in, verdict="error", summary=(unusable + complaints)[0])
        if returned:
            waiting = [replace(row, summary="Its checker ended without verifying it.") for row in waiting if row.source]
            complaints += [f"{row.id} is in CHECKLIST.md, but its checker did not verify it." for row in waiting]
        self.rows[task.nodeid] = [*done, *accepted.values(), *waiting]
        return complaints

    def withdraw(self, task: Task, verdict: str, summary: str, passes: bool) -> None:
        """The checker did not end normally. Its missing results get `verdict`, and with `passes` its passing ones."""

        def revised(row: Result) -> Result:
            hit = row.verdict == "not-run" or (passes and row.status != "FAIL")
            return replace(row, verdict=verdict, summary=summary) if hit else row

        self.rows[task.nodeid] = [revised(row) for row in self.rows[task.nodeid]]
        if row := self.stand_ins.get(task.nodeid, None if self.rows[task.nodeid] else task.stand_in):
            self.stand_ins[task.nodeid] = revised(row)
