"""The one counterexample search. It minimises a conclusion's slack subject to the hypotheses, for any claim.

A batch of candidates is measured once, and judged against the claim and its open mutants. The shares below were tuned
with `make measure`; they affect power, and never a verdict's truth.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import cycle
from typing import NamedTuple, TypeVar

import numpy as np

from lemmacheck.bounds.formula import Expression
from lemmacheck.verification.harness.arrays import Floats, Indices
from lemmacheck.verification.harness.claims.domain import Space
from lemmacheck.verification.harness.claims.genes import MAX_GENES, Genes, tiled
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.search.evolution import PATIENCE, Islands, crept
from lemmacheck.verification.harness.search.finding import Finding
from lemmacheck.verification.harness.search.trial import INFEASIBLE, UNSCORED, Trial, divisors, is_a_sign

Option = TypeVar("Option")

# The budget goes in turn to every space alike, to the spaces that lead, and to climbing from the records.
_SURVEY_SHARE, _LEADERS_SHARE, _TIGHTNESS_SHARE, _OTHER_AIMS_SHARE = 0.3, 0.37, 0.25, 0.08
_LEADER_ROUNDS, _MOST_TRIES = 12, 3
_LEADER_CHANCE = 0.7  # that a round goes to a space that holds a record, and not to any
_ALREADY_TIGHT = 1e-3  # a tightness this near to 1 is not climbed from
_MUTANT_CHANCE_IN_SURVEY, _MUTANT_CHANCE = 0.25, 0.5  # that a new island aims at a mutant
_TIGHTNESS_CHANCE = 0.4  # that it aims at the tightness, and not at the gap over one term
_INHERIT_CHANCE = 0.4  # that it starts from the record, or failing that from the best of the batch
_MOST_FORGOTTEN = 1 / 3  # of a record's genes, by one of its heirs
_MUTANTS_EVERY = 6  # generations, after which every open mutant is tried on the batch
_NEAR_QUANTILE, _NEAR_EXCESS = 0.01, 0.3  # a space is promising if this share of it comes this near the hypotheses
_CLEARED_BEFORE_DISTRUST = 2  # suspects that came to nothing, after which it takes the worst view of round-off


class Aim(NamedTuple):
    """What an island minimises."""

    goal: Goal
    divisor: Expression | None  # what the gap is divided by; None aims at the tightness


class Record(NamedTuple):
    """The best that is known for an aim."""

    score: float
    home: SpaceSearch
    genes: Floats


def _layout(budget: float, cost: float) -> tuple[int, int]:
    """How many islands, and how many children on each.

    Large batches spread NumPy's overhead, but leave a small budget few generations. So a batch has 500 to 1,600 tiny
    instances, or fewer costly ones, on about twelve islands.
    """
    batch = np.clip(budget / 60, 500, 1600) / cost ** (0.3 if cost < 10 else 0.8)
    children = int(np.clip(batch / 12, 12, 96))
    return int(np.clip(batch / children, 2, 16)), children


def _jump_weights(columns: dict[str, slice]) -> Floats:
    """A lone switch jumps more often than one entry of a table. One spare gene keeps the table from being empty."""
    lengths = np.array([part.stop - part.start for part in columns.values()] + [1])
    weights = np.repeat(np.maximum(lengths, 1) ** -0.7, lengths)
    return weights / weights.sum()


class SpaceSearch:
    """The islands on one space, each with its own aim. Its first two generations are random."""

    def __init__(self, search: Search, space: Space, layout: tuple[int, int], probe_space: Space | None = None) -> None:
        """`probe_space` is a cheaper one with the same genes."""
        self.search, self.space = search, space
        self.columns, self.shapes = dict[str, slice](), dict[str, tuple[int, ...]]()
        rng, goals = search.rng, search.open_goals()
        self.seed = int(rng.integers(2**63))
        probe = self.trial(goals, np.arange(len(goals)), rng.random((len(goals), MAX_GENES)), probe_space or space)
        for goal in goals:
            probe.outcome(goal)  # which gives each gene that matters its columns
        search.sizes_read.update(probe.scope.domain.sizes_of(probe.scope.parameters))
        self.islands = Islands(*layout, _jump_weights(self.columns), rng)
        self.aims = [search.aim() for _ in self.islands.idle]
        self.promising = True  # some random members meet the hypotheses, or nearly
        self.feasible = False  # some member has met them
        self.generations = 0
        self.arrivals: dict[int, Floats] = {}  # island -> the children that it gets in place of its own
        self.records: dict[Aim, Record] = {}  # on this space alone
        search.visited.append(self)

    @property
    def batch_cost(self) -> float:
        return len(self.aims) * self.islands.children * self.space.cost

    def trial(self, goals: Sequence[Goal], owners: Indices, table: Floats, space: Space, redraw: int = 0) -> Trial:
        """Every generation has the same random draws. Each value of `redraw` gives others."""
        search, genes = self.search, Genes(table, self.columns, self.shapes)
        trial = search.kind.drawn(goals, owners, space, genes, self.seed + redraw)
        trial.distrustful = any(finding.cleared.total() > _CLEARED_BEFORE_DISTRUST for finding in search.own_findings)
        return trial

    def step(self) -> None:
        """One generation."""
        search, islands = self.search, self.islands
        children = islands.offspring()
        while self.arrivals:
            island, children[island] = self.arrivals.popitem()
        table, goals = children.reshape(-1, children.shape[2]), [search.goals[0], *(aim.goal for aim in self.aims)]
        trial = self.trial(goals, 1 + np.repeat(np.arange(len(self.aims)), islands.children), table, self.space)
        self.examine(trial, table)
        self.feasible = self.feasible or any((trial.excess(goal) == 0).any() for goal in search.goals)
        if search.open_goals():
            self.select(trial, children, table)
        self.generations += 1
        trial.release()

    def examine(self, trial: Trial, table: Floats) -> None:
        search, aimed_at = self.search, [aim.goal for aim in self.aims]
        for goal in search.open_goals():
            if not goal.change:
                search.findings[goal].record(trial, self.space.kind)
            elif search.refuted:
                break
            if not goal.change or goal in aimed_at or self.generations % _MUTANTS_EVERY == 1:
                search.findings[goal].examine(trial, self.space.kind, search.rng)
            if goal.change and search.findings[goal].violation and goal.given == search.goals[0].given:
                search.near_misses[goal] = Record(0, self, table[trial.outcome(goal).violated.argmax()].copy())

    def select(self, trial: Trial, children: Floats, table: Floats) -> None:
        islands, still_open = self.islands, set(self.search.open_goals())
        if not self.generations:
            excess = trial.excess(self.search.goals[0])
            self.promising = bool(np.quantile(excess, _NEAR_QUANTILE) < _NEAR_EXCESS)
            islands.admitted = table[excess == 0]
            return
        for island, aim in enumerate(self.aims):
            if aim.goal in still_open and islands.idle[island] < PATIENCE and self.generations > 1:
                rows = slice(island * islands.children, (island + 1) * islands.children)
                self.choose(island, aim, trial, children[island], rows)
            else:
                self.restart(island, trial, table)

    def choose(self, island: int, aim: Aim, trial: Trial, candidates: Floats, rows: slice) -> None:
        """The island's next parents, from its present ones and these rows of the batch."""
        islands = self.islands
        islands.select(island, candidates, _scores(trial, aim, rows))
        best = Record(islands.scores[island, 0], self, islands.genes[island, 0].copy())
        for records in (self.records, self.search.records):
            if best.score != UNSCORED and (aim not in records or best.score < records[aim].score):
                records[aim] = best

    def restart(self, island: int, trial: Trial, table: Floats) -> None:
        """With a new aim: from the best instance known for it in any space, from this batch's best, or from nothing."""
        search = self.search
        aim = self.aims[island] = search.aim()
        self.islands.clear(island)
        if aim in search.records and search.rng.random() < _INHERIT_CHANCE:
            self.arrivals[island] = self.heirs(search.records[aim])
        elif self.generations == 1 or search.rng.random() < _INHERIT_CHANCE:
            self.islands.select(island, table, _scores(trial, aim, slice(None)))

    def settle(self, island: int, aim: Aim, record: Record) -> None:
        """Turn an island to this aim, from this record."""
        self.aims[island], self.arrivals[island] = aim, self.heirs(record)
        self.islands.clear(island)

    def turn_to(self, aims: Sequence[Aim]) -> None:
        """Turn every island to these aims, from their records."""
        for island, aim in zip(range(len(self.aims)), cycle(aims)):
            self.settle(island, aim, self.search.records[aim])

    def heirs(self, record: Record) -> Floats:
        """Children that inherit a record's genes by name, from any shape.

        The first has them all. The others by turns have them slightly changed, and have most of them.
        """
        rng = self.search.rng
        heirs = rng.random((self.islands.children, self.islands.genes.shape[2]))
        kept = rng.random((len(heirs), len(self.columns))) > _MOST_FORGOTTEN * rng.random((len(heirs), 1)) ** 2
        kept[0] = kept[1::2] = True
        for rows, (name, part) in zip(kept.T, self.columns.items(), strict=True):
            inherited = record.genes[record.home.columns.get(name, slice(0))]
            if len(inherited):
                heirs[rows, part] = tiled(inherited[None], record.home.shapes[name], self.shapes[name]).ravel()
        heirs[1::2] = crept(heirs[1::2], rng)
        return heirs


def _scores(trial: Trial, aim: Aim, rows: slice) -> Floats:
    """A suspect that is still here came to nothing, and must not draw the island after it."""
    outcome = trial.outcome(aim.goal)
    useless = outcome.broken | (outcome.violated & trial.exact)
    return np.where(useless[rows], 10 * INFEASIBLE, trial.score(aim.goal, aim.divisor, rows))


class Search:
    """`mutants` are groups of goals; a group closes when one of its goals is refuted, and all do when the claim is."""

    def __init__(
        self,
        goals: Sequence[Goal],
        mutants: Sequence[Sequence[Goal]],
        seed: Sequence[int] | np.random.Generator,
        kind: type[Trial] = Trial,
    ) -> None:
        self.goals, self.mutants, self.kind = goals, mutants, kind
        self.rng = np.random.default_rng(seed)
        self.findings = {goal: Finding(goal) for group in (goals, *mutants) for goal in group}
        self.own_findings = [self.findings[goal] for goal in goals]
        self.records: dict[Aim, Record] = {}
        self.near_misses: dict[Goal, Record] = {}  # what refuted each stronger conclusion, in the order of finding
        self.homes: list[SpaceSearch] = []  # the small spaces that suit the hypotheses
        self.visited: list[SpaceSearch] = []  # every space so far, of any size
        self.sizes_read: set[str] = set()
        self._divisors: dict[Goal, list[Expression]] = {}
        self._mutant_chance = _MUTANT_CHANCE_IN_SURVEY

    @property
    def refuted(self) -> bool:
        return any(finding.violation for finding in self.own_findings)

    def only(self, goals: Sequence[Goal]) -> Search:
        """For some of its own goals and no mutant. It shares the findings, the records and the random numbers."""
        alone = copy(self)
        alone.goals, alone.mutants, alone.own_findings = goals, [], [self.findings[goal] for goal in goals]
        alone.records = {aim: record for aim, record in self.records.items() if aim.goal in goals}
        return alone

    def tries(self) -> Iterator[int]:
        """For a stage that depends on luck: one, and more while the claim is near its bound."""
        for count in range(_MOST_TRIES):
            if not self.refuted and (not count or any(finding.is_near for finding in self.own_findings)):
                yield count

    def _open_mutants(self) -> list[Sequence[Goal]]:
        if self.refuted:
            return []
        return [group for group in self.mutants if not any(self.findings[goal].violation for goal in group)]

    def _open_own(self) -> list[Goal]:
        return [finding.goal for finding in self.own_findings if not finding.violation]

    def open_goals(self) -> list[Goal]:
        return self._open_own() + [goal for group in self._open_mutants() for goal in group]

    def pick(self, options: Sequence[Option]) -> Option:
        return options[int(self.rng.integers(len(options)))]

    def aim(self) -> Aim:
        rng, mutants = self.rng, self._open_mutants()
        at_a_mutant = mutants and rng.random() < self._mutant_chance
        group = self.pick(mutants) if at_a_mutant else self._open_own()
        goal = self.pick(group)
        if goal not in self._divisors:
            self._divisors[goal] = divisors(goal)
        options = self._divisors[goal]
        if not options or (rng.random() < _TIGHTNESS_CHANCE and not is_a_sign(goal)):
            return Aim(goal, None)
        return Aim(goal, self.pick(options))

    def run(self, spaces: Sequence[Space], budget: float) -> None:
        with np.errstate(all="ignore"):
            homes = self.homes = self._survey(spaces, budget)
            self._mutant_chance = _MUTANT_CHANCE
            self._follow_leaders(homes, _LEADERS_SHARE * budget)
            own = [aim for aim, record in self.records.items() if not aim.goal.change and record.score < UNSCORED]
            loose = [aim for aim in own if not aim.divisor and self.records[aim].score > _ALREADY_TIGHT]
            self._climb(loose, homes[-1:], _TIGHTNESS_SHARE * budget)  # the last has the longest runs
            others = [aim for aim in own if aim.divisor]
            two = [others[index] for index in self.rng.permutation(len(others))[:2]]
            self._climb(two, [], _OTHER_AIMS_SHARE * budget)

    def _survey(self, spaces: Sequence[Space], budget: float) -> list[SpaceSearch]:
        """Looks at each space once, gives the promising ones like shares, and returns those."""
        homes = []
        for space in spaces:
            if self.open_goals():
                homes.append(SpaceSearch(self, space, _layout(budget / len(spaces) ** 0.3, space.cost)))
                self.spend(homes[-1], 1)
        homes = [home for home in homes if home.promising] or homes
        for home in homes:
            self.spend(home, _SURVEY_SHARE * budget / len(homes))
        return homes

    def _follow_leaders(self, homes: Sequence[SpaceSearch], budget: float) -> None:
        left = budget
        while left > 0 and (still_open := set(self.open_goals())):
            leaders = [record.home for aim, record in self.records.items() if aim.goal in still_open]
            pool = leaders if len(leaders) > 2 and self.rng.random() < _LEADER_CHANCE else homes
            left -= self.spend(self.pick(pool), budget / _LEADER_ROUNDS)

    def _climb(self, aims: Sequence[Aim], also_in: Sequence[SpaceSearch], budget: float) -> None:
        """From these aims' records, each in the space that holds it."""
        aims = [aim for aim in aims if not self.findings[aim.goal].violation]
        residents = {home: list(aims) for home in also_in if aims}
        for aim in aims:
            if aim not in (neighbours := residents.setdefault(self.records[aim].home, [])):
                neighbours.append(aim)
        total_cost = sum(home.space.cost for home in residents)
        for home, its_aims in reversed(residents.items()):
            home.turn_to(its_aims)
            self.spend(home, budget * home.space.cost / total_cost)

    def spend(self, home: SpaceSearch, budget: float) -> float:
        spent = 0.0
        while spent < budget and self.open_goals():
            home.step()
            spent += home.batch_cost
        return spent
