"""Compares a run with a baseline, over the cases that are unchanged in both."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from curation.gate.noise import CaseAttempts, compare_attempts
from curation.model.run_report import (
    Amount,
    CaseResult,
    Change,
    Difference,
    RunReport,
    RunSummary,
    Tally,
)

USUAL_TOLERANCE = 0.02
# With a larger share of attempts or figures missing, the rest may not stand for the whole.
MAX_MISSING = 0.25
_RUN = ("passed", "failed", "errored")


class Pair(NamedTuple):
    """One case in both runs, and the attempts by which it is compared."""

    earlier: CaseResult
    later: CaseResult
    evidence: CaseAttempts


def with_baseline(
    baseline: RunReport, run: RunReport, *, noisy: bool = False, tolerance: float = USUAL_TOLERANCE
) -> RunReport:
    """The run, with its comparison and each case's change. Its outcome is not decided again."""
    changes, pairs = paired(baseline, run)
    found, falls = compare_attempts(
        [pair.evidence for pair in pairs], noisy=noisy, tolerance=tolerance
    )
    more = {
        "changes": dict(Counter(changes.values())),
        "growth": dict(_growth(pairs, unknown=[*changes.values()].count("unknown"))),
        "differences": tuple([*differences_over([baseline, run])][-1]),
    }
    fallen = {pairs[place].later.id: fall for place, fall in falls.items()}
    cases = tuple(
        each.model_copy(update={"change": changes.get(each.id), "fall": fallen.get(each.id)})
        for each in run.cases
    )
    return run.model_copy(update={"baseline": found.model_copy(update=more), "cases": cases})


def paired(baseline: RunReport, run: RunReport) -> tuple[dict[str, Change], list[Pair]]:
    """How each case of `run` changed, and the pairs of results that can be compared."""
    known = {each.id: each for each in baseline.cases if each.status in _RUN}
    changes: dict[str, Change] = {}
    pairs = []
    for later in (each for each in run.cases if each.status in _RUN):
        if (earlier := known.get(later.id)) is None:
            changes[later.id] = "new"
            continue
        before: Tally = earlier
        after: Tally = later
        # If one run left out the judges, compare only the checks that both ran.
        if baseline.deterministic or run.deterministic:
            before, after = earlier.without_judges or earlier, later.without_judges or later
        change = _change(before.score, after.score) if before.digest == after.digest else "changed"
        if change not in ("changed", "unknown"):
            is_same_checks = later.retried is not None and later.retried.digest == before.digest
            retried = later.retried if is_same_checks else None
            evidence = CaseAttempts(before, after, retried, _fails_more(earlier, later))
            pairs.append(Pair(earlier, later, evidence))
        # A baseline that ran no judges cannot excuse a judge's fail as a known failure.
        changes[later.id] = "changed" if later.fails > after.fails else change
    return changes, pairs


def _fails_more(earlier: CaseResult, later: CaseResult) -> bool:
    """Whether a failing case now fails more checks. Counts go by type, as wording may change."""
    if earlier.passes or later.passes or earlier.digest != later.digest:
        return False
    before, after = (
        Counter(each.check for each in case.failures if not each.advisory)
        for case in (earlier, later)
    )
    return bool(after - before)


def _change(before: Fraction | None, after: Fraction | None) -> Change:
    if before is None or after is None:
        return "unknown"
    if before == after:
        return "same"
    if after < before:
        return "newly_failing" if before == 1 else "worse"
    return "fixed" if after == 1 else "better"


def _growth(pairs: Sequence[Pair], unknown: int) -> Iterator[tuple[Amount, float]]:
    """The growth in tokens, cost and latency, if most unchanged cases report it in both runs.

    `unknown` is the number of unchanged cases that only errored in one of the runs.
    """
    fewest = max(1, (len(pairs) + unknown) * (1 - MAX_MISSING))
    amounts: tuple[Amount, ...] = ("tokens", "cost_usd")
    for amount in amounts:
        given = ((getattr(each.earlier, amount), getattr(each.later, amount)) for each in pairs)
        both = [each for each in given if None not in each]
        if len(both) >= fewest:
            yield from _grown(amount, *np.sum(both, axis=0))
    timed = [each for each in pairs if each.earlier.latencies_ms and each.later.latencies_ms]
    if len(timed) >= fewest:
        before = np.percentile([ms for each in timed for ms in each.earlier.latencies_ms], 95)
        after = np.percentile([ms for each in timed for ms in each.later.latencies_ms], 95)
        yield from _grown("latency_ms", float(before), float(after))


def _grown(amount: Amount, before: float, after: float) -> Iterator[tuple[Amount, float]]:
    if before or not after:
        yield amount, round(float(after / before - 1), 9) if before else 0.0


def differences_over(runs: Iterable[RunSummary]) -> Iterator[list[Difference]]:
    """For each run, what changed (model, commit and so on) since the last run that knew it."""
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
