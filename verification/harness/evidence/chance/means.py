"""Decides a claim about expectations at one set of fixed parameters: by an exact sum, or by bounds from draws.

No number of draws bounds a mean from above unless the variable is bounded above, since a huge value may be too rare to
be drawn. So draws refute only through the ends of a variable's range that are known.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from lemmacheck.bounds.formula import Call, Comparison, Expression, Name, Number, alternatives, negation
from lemmacheck.bounds.printing import text
from lemmacheck.verification.harness.arrays import Floats, Numbers, Values
from lemmacheck.verification.harness.balls.arrays import balls
from lemmacheck.verification.harness.balls.ball import Ball, Undecided
from lemmacheck.verification.harness.claims.expectation import E, expectations
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.rewriting import ONE, ZERO, lookahead, terms
from lemmacheck.verification.harness.claims.scope import Scope, Supply, without_last_steps
from lemmacheck.verification.harness.evidence.chance.intervals import Interval, declared_range, enclose
from lemmacheck.verification.harness.evidence.chance.sampling import LEVEL, plan, portion
from lemmacheck.verification.harness.search.chance import Fixed, before_the_draw, draw_all, given, redrawn, with_chance
from lemmacheck.verification.harness.search.generators import EveryOutcome, NotEnumerable
from lemmacheck.verification.harness.search.roundoff import roundoff
from lemmacheck.verification.harness.search.trial import TOLERANCE, Trial
from lemmacheck.verification.harness.witnesses.judge import STRICT, Ruling, Sampling, judge

EXACT, BOUNDED = "exact sum", "bounded means"  # the methods, as a witness names them
MOST_OUTCOMES = 4096
SECOND_LOOK = 128  # draws
_OUTCOMES_IN_BALLS = {False: 1100, True: 40}  # by whether the goal is a mutant
_CHANCE_ERROR = 1e-10  # a bound on the relative round-off of the probability of an outcome
_AGREEMENT = 1e-6  # of floats with balls, on one draw
_SMALL_NOISE = 1e-3  # of a value that is taken for zero; outputs and losses are about 1
_BLOCKS = 32  # the spread of so many blocks of draws gives a standard error
_CAPPING_SHARE = 8  # one in so many draws is spent on choosing where the others are capped
Mean = Callable[[Expression], Numbers]  # the expectation of a formula: (candidates, t, j, i)


class Averaging(Scope):
    """A scope in which E(...) has a value. Nothing outside an E depends on the one draw that it makes itself."""

    def __init__(self, goals: Sequence[Goal], supply: Supply, owners: ArrayLike, mean: Mean, exact: bool = False):
        super().__init__(goals, supply, owners, exact)
        self.mean = mean

    def value(self, node: Expression) -> Numbers:
        if isinstance(node, Call) and node.op == E:
            return self.remember(node, lambda: self.mean(node.args[0]))
        return super().value(node)


class Draws(NamedTuple):
    """The same number of draws for each candidate. `weights` is (candidates, draws), and each row adds up to 1."""

    scope: Scope
    weights: Floats
    is_exact: bool

    def _by_candidate(self, values: Floats) -> Floats:
        each = values.shape[1:]
        return np.broadcast_to(values, (self.weights.size, *each)).reshape(*self.weights.shape, *each)

    def of(self, node: Expression) -> Floats:
        """(candidates, draws, t, j, i). A value within its round-off is zero, or unknown if that may sway the mean."""
        values, noise = self.scope.value(node), roundoff(self.scope, Comparison("<=", node, ZERO))
        placeholders = values.shape[1] - noise.shape[1]  # the last steps under next(...)
        noise = np.pad(noise, [(0, 0), (0, placeholders), (0, 0), (0, 0)])
        values, noise = map(self._by_candidate, np.broadcast_arrays(values, noise))
        is_lost = abs(values) < noise
        usual = np.where(is_lost, 0, abs(values)).mean(1, keepdims=True)
        is_small = noise < np.maximum(_SMALL_NOISE, TOLERANCE * usual)
        return np.where(is_lost, np.where(is_small, 0, np.nan), values)

    def mean(self, node: Expression) -> Floats:
        """One that is only the round-off of terms that cancel is zero."""
        weighted = partial(np.einsum, "cd,cd...->c...", self.weights)
        mean, parts = weighted(self.of(node)), terms(Comparison("<=", node, ZERO))
        size = sum(weighted(abs(self._by_candidate(self.scope.value(part)))) for part in parts)
        return np.where(abs(mean) < TOLERANCE * size, 0, mean)

    def leaving_one_out(self) -> Scope:
        """Each candidate once for each of its sampled draws, at the means of its other draws."""

        def mean(node: Expression) -> Floats:
            values = self.of(node)
            others = (values.sum(1, keepdims=True) - values) / (values.shape[1] - 1)
            return others.reshape(-1, *values.shape[2:])

        return Averaging(self.scope.goals, lambda name, _: self.scope[name], self.scope.owners, mean)

    def standard_error(self, left_out: Floats) -> Floats:
        """The jackknife's, for something that was computed on `leaving_one_out`."""
        return np.asarray(self._by_candidate(left_out).std(1) * np.sqrt(self.weights.shape[1] - 1))


def sampled(goals: Sequence[Goal], owners: ArrayLike, fixed: Fixed, draws: int, seed: int | Sequence[int]) -> Draws:
    return Draws(redrawn(goals, owners, fixed, draws, seed), np.full((np.size(owners), draws), 1 / draws), False)


def every_outcome(goals: Sequence[Goal], owners: ArrayLike, fixed: Fixed, most: int) -> Draws | None:
    """None if there are more than `most`."""

    def numbered(count: int) -> tuple[Scope, EveryOutcome]:
        source = EveryOutcome(np.tile(np.arange(count), np.size(owners)), most)
        scope = redrawn(goals, owners, fixed, count, source)
        draw_all(scope)
        return scope, source

    try:
        count = numbered(1)[1].count
        scope, source = numbered(count)
    except (NotEnumerable, TypeError):  # the second for an argument that only a real Generator takes
        return None
    return Draws(scope, source.chances.reshape(-1, count), True) if source.count == count else None


def at_means(goal: Goal, values: Values, mean: Mean) -> Trial:
    """How the candidates stand if these are their expectations."""
    goals, owners, fixed = given(goal, values)
    return Trial(Averaging(goals, with_chance(lambda name, _: fixed(name), np.random.default_rng(0)), owners, mean))


def is_random(node: Expression, goal: Goal, values: Values) -> bool:
    """Outside any E(...). A symbol that is not declared to be known beforehand is random if it reads a draw."""
    if isinstance(node, Number) or (isinstance(node, Call) and node.op == E):
        return False
    name, args = (node.name, ()) if isinstance(node, Name) else (node.op, node.args)
    if any(is_random(arg, goal, values) for arg in args):
        return True
    symbol = goal.domain.symbols.get(name)
    if not symbol or symbol.before_draw or symbol.reduces:
        return False
    scope = redrawn(*given(goal, values), 1, 0)
    scope.value(Call(name, (ONE,) * len(args)) if args else node)
    return any(goal.parameters[read].random for read in scope.parameters)


def require_meaning(goal: Goal, values: Values) -> None:
    for call in expectations(goal.conclusion, *goal.comparisons):
        if (index := goal.domain.chance.unordered) and index in goal.axes(call):
            raise ValueError(
                f"{text(call)} is for each {index}, but those differ from draw to draw. "
                f"Write mean_{index}(...) or max_{index}(...) inside E."
            )
    for statement in (goal.conclusion, *goal.comparisons):
        drawn = [part for part in _outside(statement.left, statement.right) if is_random(part, goal, values)]
        if drawn:
            raise ValueError(
                f"{text(drawn[-1])} is random, and stands outside E(...) in {text(statement)}. Put it inside, "
                "as in E(x - y) <= 0, or as in E(step(c - y)*x) for the draws with y <= c."
            )


def _outside(*nodes: Expression) -> Iterator[Expression]:
    """Their parts that are within no E(...), parents first."""
    for node in nodes:
        yield node
        if isinstance(node, Call) and node not in expectations(node):
            yield from _outside(*node.args)


def _nodes(goal: Goal) -> list[Expression]:
    return [call.args[0] for call in expectations(goal.conclusion, *goal.comparisons)]


def fresh(goal: Goal, values: Values, sampling: Sampling) -> dict[Expression, Floats]:
    """What is inside each E(...), on so many draws: (candidates, draws, t, j, i)."""
    goals, owners, fixed = given(goal, values)
    draws, seed = max(sampling["draws"], _BLOCKS), sampling["seed"]
    at_once = max(1, portion(goal, values, sampling) // np.size(owners))
    parts: dict[Expression, list[Floats]] = {node: [] for node in _nodes(goal)}
    for done in range(0, draws, at_once):
        some = sampled(goals, owners, fixed, min(at_once, draws - done), [seed, done])
        for node, found in parts.items():
            found.append(some.of(node))
        some.scope.release()
    return {node: np.concatenate(found, axis=1) for node, found in parts.items()}


def _pooled(values: Floats) -> Floats:
    """The average over the later steps and all indices. A bound on each entry holds for that too, with less noise."""
    return values[:, values.shape[1] // 2 :].mean((1, 2, 3), keepdims=True)


def _least_score(goal: Goal, differences: Floats, by_block: Floats, size: Floats) -> tuple[Floats, float]:
    """Each candidate's least room in standard errors, and how far out the worst of so many entries is by chance."""
    error = by_block.reshape(-1, _BLOCKS, *by_block.shape[1:]).std(1) / np.sqrt(_BLOCKS - 1)
    scores = differences / (error + TOLERANCE * size)
    scores = -abs(scores) if goal.bound.op == "==" else abs(scores) if goal.bound.op == "!=" else scores
    least = np.fmin.reduce(scores.reshape(len(scores), -1), axis=1, initial=np.inf)
    return least, float(np.sqrt(2 * np.log(max(scores[0].size, 1))))


def standing(goal: Goal, values: Values, drawn: Mapping[Expression, Floats]) -> tuple[Trial, Floats]:
    """The candidates at their sample means, and by how many standard errors each holds there: negative if it fails."""

    def difference(trial: Trial) -> Floats:
        small, great = trial.scope.aligned(goal.conclusion, *goal.bound.sides)
        return (great - small) * np.ones((trial.scope.size, 1, 1, 1))

    def by_block(node: Expression) -> Floats:
        blocks = [block.mean(1) for block in np.array_split(drawn[node], _BLOCKS, axis=1)]
        return np.stack(blocks, axis=1).reshape(-1, *blocks[0].shape[1:])

    whole = at_means(goal, values, lambda node: drawn[node].mean(1))
    rows = np.arange(whole.scope.size).repeat(_BLOCKS)
    blocks = difference(at_means(goal, before_the_draw(goal, values, rows), by_block))
    size = sum(abs(side) for side in whole.scope.aligned(goal.conclusion, *goal.bound.sides))
    parts = [difference(whole), blocks, size * np.ones((1, 1, 1, 1))]
    least, by_chance = _least_score(goal, *parts)
    failing = least + by_chance
    if parts[0][0].size > 1 and goal.excuse is None and goal.bound.op != "!=":
        failing = np.minimum(failing, _least_score(goal, *map(_pooled, parts))[0])
    least = np.where(whole.outcome(goal).violated, np.minimum(failing, -TOLERANCE), np.maximum(least, 0))
    return whole, np.where(whole.excess(goal) == 0, least, np.inf)


def second_look(goal: Goal, values: Values, seed: int) -> tuple[Trial, Floats]:
    """Their `standing` on more draws than the search makes."""
    return standing(goal, values, fresh(goal, values, plan(goal, values, seed, SECOND_LOOK)))


def _least_mean(draws: Floats, least: Floats, level: float) -> Floats:
    """A lower confidence bound for a variable that is never below `least`, whatever its upper tail.

    Capping it only lowers its mean, and lets the empirical Bernstein bound of Maurer and Pontil apply.
    """
    spent = len(draws) // _CAPPING_SHARE
    cap = draws[:spent].max(0, keepdims=True)
    capped, log = np.minimum(draws[spent:], cap), np.log(2 / level)
    deviation = np.sqrt(2 * capped.var(0, ddof=1) * log / len(capped)) + 7 * (cap - least) * log / (3 * len(capped) - 3)
    return np.fmax(capped.mean(0) - deviation, least)


def _surely_violated(goal: Goal, values: Values, drawn: Mapping[Expression, Floats], scope: Scope) -> bool:
    """Whether the hypotheses hold and the conclusion fails for all expectations within their confidence bounds."""
    level = LEVEL / (2 * sum(draws[0, 0].size for draws in drawn.values()))

    def known(node: Expression) -> Interval | None:
        if isinstance(node, Call) and node.op == E:
            draws, (least, most) = drawn[node.args[0]][0], enclose(node.args[0], scope, known)
            least, most = np.minimum(least, draws.min(0)), np.maximum(most, draws.max(0))
            return Interval(_least_mean(draws, least, level), -_least_mean(-draws, -most, level))
        if expectations(node):
            return None
        return declared_range(node, scope) if is_random(node, goal, values) else Interval(*[scope.value(node)] * 2)

    def surely(statement: Comparison, whole: Comparison) -> Numbers:
        if statement.is_logical:
            ways = [[surely(part, whole) for part in way] for way in alternatives(statement)]
            return reduce(np.logical_or, (reduce(np.logical_and, way) for way in ways))
        small, great = (enclose(side, scope, known) for side in statement.sides)
        above, below = small.high < great.low, small.low > great.high
        match statement.op:
            case "==":
                holds = (small.low == great.high) & (small.high == great.low)
            case "!=":
                holds = above | below
            case _:
                holds = above if statement.op in STRICT else small.high <= great.low
        return without_last_steps(holds, lookahead(whole))

    uncertain = [part for part in goal.comparisons if expectations(part)]
    fails = surely(negation(goal.conclusion), goal.conclusion).any()
    return bool(fails and all(surely(part, part).all() for part in uncertain))


def _judged(goal: Goal, trial: Trial, mean: Mean) -> Ruling:
    """In balls, with these expectations."""

    def averaging(plain: Scope) -> Scope:
        return Averaging(plain.goals, plain.supply, plain.owners, mean, exact=True)

    for node in _nodes(goal):
        trial.scope.value(node)  # which reads the parameters that a ruling describes
    return judge(goal, trial.values(0), seen_through=averaging)


def _in_balls(goal: Goal, draws: Draws, outcome: int) -> Scope:
    return Scope.of(goal, Trial(draws.scope).values(outcome), exact=True)


def _at_rounded_means(goal: Goal, trial: Trial, draws: Draws) -> Ruling:
    """The expectations stay those of the floats, once balls agree with these on one draw."""
    outcome = int(draws.weights.argmax())

    def mean(node: Expression) -> Numbers:
        in_floats = draws.of(node)[0, outcome]
        exact = _in_balls(goal, draws, outcome).value(node)[0].astype(float)
        if not np.allclose(in_floats, exact, rtol=_AGREEMENT, atol=_AGREEMENT * abs(exact).max()):
            raise Undecided
        return balls(trial.scope.value(Call(E, (node,))))

    return _judged(goal, trial, mean)


def _summed_in_balls(goal: Goal, trial: Trial, draws: Draws) -> Ruling:
    chances = {outcome: chance for outcome, chance in enumerate(draws.weights[0].tolist()) if chance}

    def mean(node: Expression) -> Numbers:
        if len(chances) == 1:
            return _in_balls(goal, draws, *chances).value(node)
        parts = (_in_balls(goal, draws, k).value(node) * Ball(arb(p, p * _CHANCE_ERROR)) for k, p in chances.items())
        return reduce(np.add, parts)

    return _judged(goal, trial, mean)


def _finished(ruling: Ruling, goal: Goal, values: Values, trial: Trial, how: str, sampling: Sampling) -> Ruling:
    read = [name for name in values if name not in goal.solutions]
    named = [name for name in ruling.values if name in goal.symbols or name in goal.where]
    for name in (name for name in named if is_random(goal.expand(Name(name)), goal, values)):
        del ruling.values[name]  # which is that of a single draw
    reason = how if ruling.outcome == "violated" else ruling.reason
    return replace(ruling, reason=reason, read=read, sampling=sampling, quantile=float(trial.tightness(goal)[0]))


def exact_test(goal: Goal, values: Values, sampling: Sampling) -> Ruling | None:
    """None unless the outcomes fit in one portion of draws, and a violation has few enough to confirm."""
    draws = every_outcome(*given(goal, values), min(MOST_OUTCOMES, portion(goal, values, sampling)))
    if draws is None:
        return None
    trial, count = at_means(goal, values, draws.mean), int(np.count_nonzero(draws.weights))
    if trial.excess(goal)[0]:
        ruling = Ruling("outside", "it does not meet the hypotheses")
    elif trial.outcome(goal).passed[0]:
        ruling = Ruling("satisfied", f"it holds for exact sums over {count:,} draws")
    elif count <= _OUTCOMES_IN_BALLS[bool(goal.change)]:
        ruling = _summed_in_balls(goal, trial, draws)
    else:
        return None
    how = f"The expectations are exact sums over the {count:,} possible draws, confirmed in ball arithmetic."
    return _finished(ruling, goal, values, trial, how, {**sampling, "draws": count, "method": EXACT})


def sampled_test(goal: Goal, values: Values, sampling: Sampling) -> tuple[Ruling, float]:
    """Violated if confidence bounds at LEVEL show it. Also gives the standard errors by which the means hold."""
    drawn, draws = fresh(goal, values, sampling), sampling["draws"]
    trial, errors = standing(goal, values, drawn)
    room = f"{'holds' if errors[0] >= 0 else 'fails'} by {abs(errors[0]):.2g} standard errors"
    ruling = Ruling("satisfied", f"at the means of {draws:,} draws {text(goal.show)} {room}")
    if trial.outcome(goal).broken[0]:
        ruling = Ruling("undecided", f"a mean of {draws:,} draws is not finite")
    elif errors[0] < 0 and _surely_violated(goal, values, drawn, trial.scope):
        ruling = _at_rounded_means(goal, trial, sampled(*given(goal, values), 1, sampling["seed"]))
    how = (
        f"The sides are at the means of {draws:,} fresh draws. Confidence bounds at level {LEVEL:.0e}, which allow for "
        "tails of any weight, show that it fails for the expectations too."
    )
    return _finished(ruling, goal, values, trial, how, {**sampling, "method": BOUNDED}), float(errors[0])


def replayed(goal: Goal, values: Values, sampling: Sampling) -> Ruling:
    require_meaning(goal, values)
    return exact_test(goal, values, sampling) or sampled_test(goal, values, sampling)[0]
