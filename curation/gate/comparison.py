"""One run against another, over the cases that are unchanged in both."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from curation.gate.sign_flip import LEVEL, detectable_drop, sign_flip_p_value
from curation.model.run_report import (
    Amount,
    CaseResult,
    Change,
    Comparison,
    Difference,
    RunReport,
    RunSummary,
    Tally,
)

USUAL_TOLERANCE = 0.02
_RUN = ("passed", "failed", "errored")


class Pair(NamedTuple):
    """One case in both runs, and the tallies by which it is compared."""

    earlier: CaseResult
    later: CaseResult
    before: Tally
    after: Tally


def compare(
    baseline: RunReport, run: RunReport, *, noisy: bool = False, tolerance: float = USUAL_TOLERANCE
) -> tuple[Comparison, dict[str, Change]]:
    """The comparison, and what became of each case that `run` ran."""
    changes, pairs = _paired(baseline, run)
    found = weigh([(pair.before, pair.after) for pair in pairs], noisy=noisy, tolerance=tolerance)
    more = {
        "changes": dict(Counter(changes.values())),
        "growth": dict(_growth(pairs)),
        "differences": tuple([*differences_over([baseline, run])][-1]),
    }
    return found.model_copy(update=more), changes


def weigh(pairs: Sequence[tuple[Tally, Tally]], *, noisy: bool, tolerance: float) -> Comparison:
    """Whether the pass rate dropped. Every tally has a score."""
    noisy = noisy or any(tally.attempts > 1 for pair in pairs for tally in pair)
    if not pairs:
        return Comparison(compared=0, noisy=noisy)
    scores = [(before.pass_share, after.pass_share) for before, after in pairs]
    before, after = (float(mean) for mean in np.mean(scores, axis=0))
    changes = [later - earlier for earlier, later in scores]
    found = Comparison(compared=len(pairs), noisy=noisy, before=before, after=after)
    if not noisy:
        strict = {"dropped": min(changes) < 0, "detectable_drop": 1 / len(pairs)}
        return found.model_copy(update=strict)
    p_value = sign_flip_p_value(changes)
    attempts = [later.passes + later.fails for _, later in pairs]
    tested = {
        "dropped": round(before - after - tolerance, 9) > 0 and p_value <= LEVEL,
        "tolerance": tolerance,
        "p_value": p_value,
        "detectable_drop": detectable_drop(changes, attempts, tolerance, before),
    }
    return found.model_copy(update=tested)


def _paired(baseline: RunReport, run: RunReport) -> tuple[dict[str, Change], list[Pair]]:
    known = {each.id: each for each in baseline.cases if each.status in _RUN}
    changes: dict[str, Change] = {}
    pairs = []
    for later in (each for each in run.cases if each.status in _RUN):
        if (earlier := known.get(later.id)) is None:
            changes[later.id] = "new"
            continue
        pair = Pair(earlier, later, earlier, later)
        # A quick run is compared with a full one on the checks that both ran.
        if baseline.deterministic or run.deterministic:
            plain = (earlier.without_judges or earlier, later.without_judges or later)
            pair = Pair(earlier, later, *plain)
        is_same_test = pair.before.digest == pair.after.digest
        change = _change(pair.before.score, pair.after.score) if is_same_test else "changed"
        changes[later.id] = change
        if change not in ("changed", "unknown"):
            pairs.append(pair)
    return changes, pairs


def _change(before: Fraction | None, after: Fraction | None) -> Change:
    if before is None or after is None:
        return "unknown"
    if before == after:
        return "same"
    if after < before:
        return "newly_failing" if before == 1 else "worse"
    return "fixed" if after == 1 else "better"


def _growth(pairs: Sequence[Pair]) -> Iterator[tuple[Amount, float]]:
    """Over the cases that report the amount in both runs, so that the mix of cases is the same."""
    amounts: tuple[Amount, ...] = ("tokens", "cost_usd")
    for amount in amounts:
        given = ((getattr(each.earlier, amount), getattr(each.later, amount)) for each in pairs)
        both = [each for each in given if None not in each]
        if both:
            yield from _grown(amount, *np.sum(both, axis=0))
    timed = [each for each in pairs if each.earlier.latencies_ms and each.later.latencies_ms]
    if timed:
        before = np.percentile([ms for each in timed for ms in each.earlier.latencies_ms], 95)
        after = np.percentile([ms for each in timed for ms in each.later.latencies_ms], 95)
        yield from _grown("latency_ms", float(before), float(after))


def _grown(amount: Amount, before: float, after: float) -> Iterator[tuple[Amount, float]]:
    if before or not after:
        yield amount, round(float(after / before - 1), 9) if before else 0.0


def differences_over(runs: Iterable[RunSummary]) -> Iterator[list[Difference]]:
    """For each run, what else is not as it was when last known. An outage knows no model."""
    known: dict[tuple[str, bool], str] = {}
    for run in runs:
        now = {key: value for key, value in _circumstances(run).items() if value}
        yield [
            Difference(what=what, before=was, after=value, ours=ours)
            for (what, ours), value in now.items()
            if (was := known.get((what, ours), value)) != value
        ]
        known |= now


def _circumstances(run: RunSummary) -> dict[tuple[str, bool], str]:
    found = {
        ("model", False): ", ".join(run.models),
        ("fingerprint", False): ", ".join(run.fingerprints),
        ("commit", True): (run.commit or "")[:12],
        ("release", True): f"{run.set} v{run.version}",
    }
    for name in dict.fromkeys(judge.name for judge in run.judges):
        used = [judge for judge in run.judges if judge.name == name]
        versions = (j.version[:8] + ("" if j.trusted else " (advisory)") for j in used)
        found[f"judge {name}", True] = ", ".join(versions)
        found[f"model of the judge {name}", False] = ", ".join(used[0].models)
    return found | {(f"tag {name}", True): value for name, value in run.run_tags.items()}
