"""The shallow network's domains with a random sample or random mini-batches, for Claim(random=[...]).

With a random sample, `sample.inputs` and `sample.labels` list the support of the distribution, and `sample.counts` says
how often each point was drawn. The networks see that as an ordinary instance of runs, which `_as_a_run` writes out.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lemmacheck.bounds.claim import Claim
from lemmacheck.verification.harness.arrays import Floats, Indices, Numbers
from lemmacheck.verification.harness.claims.confidence import LOG_INV_DELTA
from lemmacheck.verification.harness.claims.domain import Domain, Space
from lemmacheck.verification.harness.claims.draws import constant
from lemmacheck.verification.harness.claims.genes import Genes
from lemmacheck.verification.harness.claims.goal import Goal
from lemmacheck.verification.harness.claims.parameters import Parameter, Size, Sizes
from lemmacheck.verification.harness.claims.scope import Scope
from lemmacheck.verification.harness.claims.symbols import Symbol
from lemmacheck.verification.harness.claims.variant import Variant
from lemmacheck.verification.harness.search.shapes import DRAWS
from lemmacheck.verification.models.setting import Setting, as_setting, setting_in
from lemmacheck.verification.models.shallow.spectra import OF_THE_KERNEL
from lemmacheck.verification.models.shallow.state import Model, model_in

SOURCES = ("init", "sample", "batches")
SAMPLE_SIZE = Size("sample size", most=10**5, in_a_draw=False, is_free=True)
_WEIGHT, _UNIFORM_SHARE = (1e-3, 0.05, 0.3, 1, 1), 0.4  # of a point of the support; tuned for power alone
_RAREST = 0.03  # an example of a fixed sample, against the commonest; batches would hardly ever hold a rarer one
_DEAR, _FEW_DRAWS = 30, 4  # a draw that costs more gets so few: a large sample fails often or hardly ever
_LISTING_COST = 0.5  # of writing a draw out as a run, relative to the run


# What W1 and W* determine with no look at the sample, and what is known with no look at W1.
_OF_THE_WEIGHTS = (
    "population_risk",
    "loss_sup",
    "loss_variance",
    "distance",
    "drift",
    "move",
    "weight_norm",
    "row_norm",
)
_WITHOUT_THE_SAMPLE = {name + point for name in _OF_THE_WEIGHTS for point in ("_1", "_star")} | {"direction_inf"}
_OF_THE_SETTING = {"t", "ell", "dell"}


def _chances(scope: Scope) -> Floats:
    weights = scope["support.weights"]
    return weights / weights.sum(1, keepdims=True)


def _one_of(rng: np.random.Generator, chances: Floats) -> Indices:
    """An index along the last axis."""
    return rng.multinomial(1, chances).argmax(-1)


def _needs_neighbour(scope: Scope) -> bool:
    return any(goal.custom or "stability" in goal.symbols for goal in scope.goals)


def _example(rng: np.random.Generator, scope: Scope, chances: Floats) -> Indices:
    """A point of the support. Unless the neighbouring sample matters any will do, which spares outcomes."""
    return _one_of(rng, chances) if _needs_neighbour(scope) else chances.argmax(1)


_OF_THE_SAMPLE = {
    "support.weights": Parameter(axes=["inputs"], positive=True),
    "sample.counts": Parameter(
        axes=["inputs"], least=0, multiple_of=1, random=lambda rng, s: rng.multinomial(s.length("n"), _chances(s))
    ),
    # The example that the neighbouring sample lacks, and the one that it has instead.
    "sample.first": Parameter(random=lambda rng, s: _example(rng, s, s["sample.counts"] / s.length("n"))),
    "sample.fresh": Parameter(random=lambda rng, s: _example(rng, s, _chances(s))),
}


def _pointer(scope: Scope, name: str) -> Indices:
    return scope[name].astype(float).astype(int)[:, None]


def _listing(scope: Scope) -> tuple[Indices, Numbers]:
    """The points that were drawn, from the first example on, with their counts. Repeats of it fill a short list."""
    counts, first = scope["sample.counts"], _pointer(scope, "sample.first")
    drawn = counts.astype(float) > 0
    rank = np.where(np.arange(drawn.shape[1]) == first, 0, np.where(drawn, 1, 2))
    order = np.argsort(rank, axis=1, kind="stable")
    points = np.where(np.take_along_axis(drawn, order, 1), order, first)
    return points[:, : drawn.sum(1).max()], np.take_along_axis(counts, order, 1)


def _as_a_run(scope: Scope, model: Callable[[Scope], object] | None) -> Model:
    def at(points: Indices, entries: Numbers) -> Numbers:
        return entries[np.arange(scope.size)[:, None], points]

    def supply(name: str, run: Scope) -> Numbers:
        match name:
            case "sample.inputs" | "sample.labels":
                return at(points, scope[name])
            case "sample.counts":
                return counts[:, : points.shape[1]] * 1.0
            case "unseen.inputs" | "unseen.labels":  # a fresh example, then the whole support
                support = scope[name.replace("unseen", "sample")]
                return np.concatenate([at(_pointer(scope, "sample.fresh"), support), support], axis=1)
            case "population.weights":
                weights = scope["support.weights"]
                return np.concatenate([0 * weights[:, :1], weights, 0 * weights[:, : points.shape[1]]], axis=1)
        return scope[name]

    points, counts = _listing(scope)
    unconditional = replace(scope.goals[0], given=())  # the equalities are solved in `scope`
    return model_in(Scope([unconditional], supply, np.zeros(scope.size, int), scope.exact, model))


def _on_the_run(symbol: Symbol) -> Symbol:
    """For a symbol that reads the sample's parameters itself."""
    return replace(symbol, measure=lambda scope, *given: symbol.measure(model_in(scope).scope, *given))


def _with_random_sample(domain: Domain) -> Domain:
    unordered = ("n", "rademacher_lower")  # one is a size here, and the other picks examples by their place
    symbols = {name: symbol for name, symbol in domain.symbols.items() if name not in unordered}
    return replace(
        domain,
        about=f"{domain.about}; the sample is drawn i.i.d. from a finite distribution",
        sizes={**domain.sizes, "n": SAMPLE_SIZE},
        parameters={name: entry for name, entry in domain.parameters.items() if name != "n"} | _OF_THE_SAMPLE,
        symbols=symbols | {"multiplicity": _on_the_run(symbols["multiplicity"])},
        in_floats=partial(_as_a_run, model=domain.in_floats),
        in_balls=partial(_as_a_run, model=domain.in_balls),
        chance=replace(domain.chance, unordered="i"),
    )


def _batches(rng: np.random.Generator, scope: Scope) -> Numbers:
    """Places in the sample, drawn with replacement. Equal examples are not told apart, except the first."""
    counts = _listing(scope)[1] if "sample" in scope.domain.chance.sources else scope["sample.counts"]
    if _needs_neighbour(scope):
        counts = np.hstack([np.ones((scope.size, 1)), counts[:, :1] - 1, counts[:, 1:]])
    shape = (scope.size, scope.length("T") + 1, setting_in(scope).optimiser.batch_size or 0, counts.shape[1])
    chosen = _one_of(rng, np.broadcast_to((counts / counts.sum(1, keepdims=True))[:, None, None], shape))
    return (counts.cumsum(1) - counts)[np.arange(scope.size)[:, None, None], chosen]


def _with_random_batches(domain: Domain) -> Domain:
    batches = replace(domain.parameters["sample.batches"], random=_batches)
    return replace(
        domain,
        about=f"{domain.about}; the mini-batches are drawn with replacement",
        parameters={**domain.parameters, "sample.batches": batches},
    )


def _space(plain: Callable[[Sizes, Variant], Space], sizes: Sizes, variant: Variant) -> Space:
    space, data = plain(sizes, variant), as_setting(variant).data

    def weights(genes: Genes, scope: Scope) -> Floats:
        uneven = genes.spread("weights", _WEIGHT, scope["sample.labels"].shape[1])
        return np.where(genes.uniform("uniform", 1) < _UNIFORM_SHARE, 1.0, uneven)

    def counts(genes: Genes, scope: Scope) -> Floats:
        drawn = space.draw["sample.counts"](genes, scope)
        return np.maximum(drawn, np.ceil(_RAREST * drawn.max(1, keepdims=True)))

    # The plain space's delta is mostly too small to sample, and its n is no size.
    draw = {name: way for name, way in space.draw.items() if name != LOG_INV_DELTA}
    draw |= {"n": constant(sizes["n"])} if "n" in sizes else {}
    draw |= (
        {"support.weights": constant(data.counts.astype(float))}
        if data
        else {"support.weights": weights, "sample.counts": counts}
    )
    draws = DRAWS if space.cost / space.draws < _DEAR else _FEW_DRAWS
    times = draws / space.draws * (1 + _LISTING_COST)
    return replace(
        space,
        draw=draw,
        cost=times * space.cost,
        run_cost=times * space.run_cost,
        draws=draws,
    )


def _known_before(domain: Domain, sources: Collection[str]) -> Mapping[str, Symbol]:
    """Its symbols, marked by whether the draws leave them as they are."""

    def is_known(name: str, symbol: Symbol) -> bool:
        if name in _OF_THE_SETTING:
            return True
        if "sample" in sources and ("i" in symbol.per or name in OF_THE_KERNEL):
            return False
        if symbol.before_draw or "init" in sources:
            return symbol.before_draw
        return name in _WITHOUT_THE_SAMPLE if "sample" in sources else "t" not in symbol.per

    return {name: replace(symbol, before_draw=is_known(name, symbol)) for name, symbol in domain.symbols.items()}


def with_sources(domain: Domain, added: Collection[str]) -> Domain:
    """A domain of runs in which also the "sample" or the "batches" are random. Its name ends in those words."""
    assert domain.instances is not None
    sources = [source for source in SOURCES if source in (*added, *domain.chance.sources)]
    plain = replace(
        domain,
        name="+".join([domain.name, *(source for source in SOURCES if source in added)]),
        symbols=_known_before(domain, sources),
        instances=partial(_space, domain.instances),
        chance=replace(domain.chance, sources=sources),
        within=domain.within or domain.name,
        ordinary=None,
        laws=None,
    )
    sampled = _with_random_sample(plain) if "sample" in added else plain
    return _with_random_batches(sampled) if "batches" in added else sampled


def require_batches(domain: Domain, setting: Setting) -> None:
    sources, batch_size = domain.chance.sources, setting.optimiser.batch_size
    if "batches" in sources and not batch_size:
        raise ValueError("`random` holds 'batches', but every step uses the whole sample. Add under=['batch_size=1'].")
    if "sample" in sources and batch_size and "batches" not in sources:
        raise ValueError("Fixed mini-batches of a random sample cannot be checked. Add 'batches' to `random`.")


def require_stated_sources(claim: Claim, goals: Sequence[Goal]) -> None:
    """Read over W1 alone, a generalisation bound is about the worst sample, and even Hoeffding's is false."""
    about_population = any(name.startswith("population_risk") for goal in goals for name in goal.measured)
    if claim.probability and about_population and not (claim.random or claim.up_to or goals[0].domain.custom):
        raise ValueError(
            f"{claim.id} speaks of the population risk with a probability, but does not say over what. Pass "
            "random=['sample'] or random=['init', 'sample'], or random=['init'] if it holds for every sample."
        )
