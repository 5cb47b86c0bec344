"""Decides a run's outcome. A proven regression takes priority over "cannot tell"."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from curation.gate.comparison import MAX_MISSING, USUAL_TOLERANCE
from curation.model.plurals import counted
from curation.model.run_report import Amount, Comparison, GateOutcome, RunReport
from curation.model.statistic import Estimate

AMOUNT_NAMES: dict[Amount, str] = {
    "tokens": "token use",
    "cost_usd": "cost",
    "latency_ms": "p95 latency",
}


@dataclass(frozen=True)
class Limits:
    """The limits of a run. All are shares, so 0.02 means 2 points or 2%."""

    baseline: RunReport | None = None
    noisy: bool = False
    tolerance: float = USUAL_TOLERANCE
    min_pass_rate: float | None = None
    min_score: float | None = None
    max_growth: Mapping[Amount, float] = field(default_factory=dict)
    allow_erased: bool = False


def decide(
    run: RunReport, limits: Limits, untested_tags: Sequence[str]
) -> tuple[GateOutcome, tuple[str, ...]]:
    """The outcome, and every reason for it."""
    shown = tuple(_regressions(run, limits))
    untested = (f"No case with the tag {tag} was tested." for tag in untested_tags)
    doubts = (*_doubts(run, limits), *untested)
    return "regression" if shown else "cannot_tell" if doubts else "pass", (*shown, *doubts)


def _regressions(run: RunReport, limits: Limits) -> Iterator[str]:
    if critical := sum(each.is_critical for each in run.cases):
        yield f"A critical check failed in {counted(critical, 'case')}."
    if run.failed and limits.baseline is None and limits.min_pass_rate is None:
        yield f"{counted(run.failed, 'case')} failed."
    if isinstance(run.pass_rate, Estimate) and run.pass_rate.value < (limits.min_pass_rate or 0):
        rate, least = _apart(100 * run.pass_rate.value, 100 * (limits.min_pass_rate or 0), 1)
        yield f"The pass rate is {rate}%, under the minimum of {least}%."
    for score in (each for each in run.scores if not each.advisory):
        if isinstance(score.rate, Estimate) and score.rate.value < (limits.min_score or 0):
            mean, least = _apart(score.rate.value, limits.min_score or 0, 2)
            yield f"The mean score of {score.name} is {mean}, under the minimum of {least}."
    if run.baseline:
        yield from _falls(run.baseline, limits)
        yield from _failing_cases(run)


def _apart(value: float, limit: float, decimals: int) -> tuple[str, str]:
    """Format a value and its limit with enough decimals to tell them apart."""
    while decimals < 9 and round(value, decimals) == round(limit, decimals):
        decimals += 1
    return f"{value:.{decimals}f}", f"{limit:.{decimals}f}"


def _falls(found: Comparison, limits: Limits) -> Iterator[str]:
    if found.dropped and found.noisy:
        yield "The pass rate dropped from the baseline by more than noise explains."
    elif found.dropped:
        newly = counted(found.changes["newly_failing"], "case")
        yield f"{newly} passed in the baseline and failed now."
    for amount, most in limits.max_growth.items():
        if (growth := found.growth.get(amount, 0)) > most:
            grown, limit = _apart(100 * growth, 100 * most, 0)
            yield f"The {AMOUNT_NAMES[amount]} grew by {grown}%, over the limit of {limit}%."


def _failing_cases(run: RunReport) -> Iterator[str]:
    if broken := sum(each.fall == "broken" for each in run.cases):
        if run.baseline and run.baseline.noisy:
            yield f"{counted(broken, 'case')} broke, by more than noise explains."
        else:
            yield f"{counted(broken, 'known failure')} failed a check that passed in the baseline."
    if uncompared := sum(each.is_uncompared_failure for each in run.cases):
        yield (
            f"{counted(uncompared, 'case')} failed with no result in the baseline to compare with. "
            "To accept a known failure, use this run's --report as the baseline."
        )


def _doubts(run: RunReport, limits: Limits) -> Iterator[str]:
    yield from _gaps(run)
    if run.erased and not limits.allow_erased:
        yield (
            f"The release lacks {counted(run.erased, 'erased case')}. "
            "Release the set again. Or pass --allow-erased."
        )
    if limits.min_score is not None and all(each.advisory for each in run.scores):
        yield "No graded check that counts gave a score. So --min-score has nothing to go by."
    if run.baseline:
        yield from _doubts_of_comparison(run, run.baseline, limits)


def has_too_many_errors(run: RunReport) -> bool:
    errors, attempts = _errors_and_attempts(run)
    return errors > MAX_MISSING * attempts


def _errors_and_attempts(run: RunReport) -> tuple[int, int]:
    return sum(each.errors for each in run.cases), sum(each.attempts for each in run.cases)


def _gaps(run: RunReport) -> Iterator[str]:
    if run.errored:
        yield f"{counted(run.errored, 'case')} had only errors or no output."
    elif not run.passed and not run.failed:
        yield "Nothing was run: no active case with a check that counts was selected."
    elif has_too_many_errors(run):
        errors, attempts = _errors_and_attempts(run)
        yield f"{errors:,} of {attempts:,} attempts errored, over the limit of {MAX_MISSING:.0%}."
    partly = [each for each in run.cases if each.partly_checked]
    if failing := sum(each.status == "failed" for each in partly):
        yield f"In {counted(failing, 'failing case')}, a check could not run."
    if passing := len(partly) - failing:
        yield f"In {counted(passing, 'case')}, a critical check could not run on every reply."
    if run.unscored and not run.deterministic:
        yield (
            f"No check counts for {counted(run.unscored, 'case')} with only advisory checks. "
            "Release the set with a trusted judge, a proven criterion or another check. "
            "Or pass --deterministic."
        )


def _doubts_of_comparison(run: RunReport, found: Comparison, limits: Limits) -> Iterator[str]:
    if found.before == 0 and not any(each.passes for each in run.cases):
        yield "No attempt passed, here or in the baseline, so nothing was shown to work."
    if not found.compared:
        yield "No case can be compared with the baseline: none is unchanged and scored in both."
        return
    unsettled = sum(each.fall == "unsettled" for each in run.cases)
    if unsettled and not found.dropped:
        yield (
            f"{counted(unsettled, 'case')} may be broken, with too few attempts to tell. "
            "Ten attempts each, in the baseline and in this run, would settle it."
        )
    if found.drop_in_doubt:
        yield "The pass rate fell, with too few attempts to tell it from noise. Add repeats."
    for amount in (each for each in limits.max_growth if each not in found.growth):
        yield (
            f"The growth in {AMOUNT_NAMES[amount]} is unknown: "
            f"too few cases report {amount} in both runs."
        )
