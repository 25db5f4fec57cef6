"""Prints the tables of docs/search.md."""

import argparse
import time
from collections import defaultdict

import baselines
import corpus
import limits
import tightness
from joblib import Parallel, delayed

from lemmacheck.verification.models.checking import check

EQUAL_SECONDS = 2.0  # about what the search spends on a claim that it does not refute


def over_seeds(function, items):
    outcomes = Parallel(n_jobs=-1)(delayed(function)(item, seed) for item in items for seed in range(ARGS.seeds))
    return [outcomes[start : start + ARGS.seeds] for start in range(0, len(outcomes), ARGS.seeds)]


def checked(claim, seed):
    return check(claim, seed=seed, effort=ARGS.effort)


def power():
    for name in ARGS.only:
        expected = "holds" if name == "FACTS" else "refuted"
        claims, by_domain = getattr(corpus, name), defaultdict(list)
        for claim, results in zip(claims, over_seeds(checked, claims), strict=True):
            verdicts = [result.verdict for result in results]
            by_domain[claim.over] += verdicts
            if set(verdicts) != {expected}:
                print(f"  {claim.id}: {', '.join(verdicts)}")
        for domain, verdicts in by_domain.items():
            print(f"{name} over {domain}: {verdicts.count(expected)} of {len(verdicts)} {expected}", flush=True)


def at_the_limits():
    for claims, right in (limits.SLIPS, {"refuted"}), (limits.SOUND, {"proved", "holds", "consistent"}):
        for claim, results in zip(
            claims, over_seeds(checked_at_the_limits, [claim.id for claim in claims]), strict=True
        ):
            verdicts = [f"{verdict} ({seconds:.1f} s)" for verdict, seconds in results]
            print("right" if {verdict for verdict, _ in results} <= right else "MISS ", claim.id, *verdicts, flush=True)


def checked_at_the_limits(name, seed):
    import limits  # in a worker, this declares its quantities

    started, claim = time.process_time(), limits.CLAIMS[name]
    verdict = check(claim, seed=seed, effort=ARGS.effort, **limits.EVIDENCE.get(name, {})).verdict
    return verdict, time.process_time() - started


def compare():
    for method in (baselines.gaussian, baselines.hypothesis):
        found = over_seeds(lambda claim, seed, method=method: method(claim, seed, EQUAL_SECONDS), corpus.CONJECTURES)
        print(f"{method.__name__}: {sum(map(sum, found))} of {len(found) * ARGS.seeds} refuted", flush=True)


def tight():
    claims = [claim for claim, _ in tightness.KNOWN]
    for (claim, known), results in zip(tightness.KNOWN, over_seeds(checked, claims), strict=True):
        for name, ratio in known.items():
            found = sorted(tightness.ratios(result)[name] or 0 for result in results)
            print(
                f"| {claim.id} {name} | {ratio:.4g} | {found[0]:.4g} | {found[-1]:.4g} |",
                "SHORT" * (found[0] < 0.95 * ratio),
            )


if __name__ == "__main__":
    tables = {"power": power, "limits": at_the_limits, "baselines": compare, "tightness": tight}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--effort", default="default")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", nargs="+", default=["VARIANTS", "CONJECTURES", "FACTS"], help="groups of the corpus")
    ARGS = parser.parse_args()
    tables[ARGS.table]()
