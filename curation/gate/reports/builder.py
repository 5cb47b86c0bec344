"""Builds a run's report from its graded attempts: each case's result, then the run's figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from curation.agreement.intervals import around
from curation.agreement.rates.proportions import jeffreys_bounds
from curation.checks.base import Check
from curation.checks.kinds.criterion import advisory_lines
from curation.checks.kinds.judge import JudgeCheck
from curation.checks.registry import KIND_BY_TYPE
from curation.gate.comparison import with_baseline
from curation.gate.grading import GradedAttempt
from curation.gate.judges import grader_name
from curation.gate.outcome import Limits, decide
from curation.gate.selection import PlannedCase, Selection
from curation.golden.case import POLICY_TAG
from curation.golden.releases.loader import Release
from curation.model.grouping import grouped
from curation.model.plurals import counted
from curation.model.run_report import (
    CaseResult,
    CaseStatus,
    FailedCheck,
    JudgeUsed,
    Rate,
    RunReport,
    Tally,
    Usage,
)
from curation.model.statistic import Undefined

NO_LINE = "there is no output for this case"
_WORST_FIRST = {"fail": 0, "pass": 1, "error": 2}


class CaseRun(NamedTuple):
    planned: PlannedCase
    attempts: Sequence[GradedAttempt]
    result: CaseResult


def case_result(planned: PlannedCase, attempts: Sequence[GradedAttempt]) -> CaseResult:
    """Sum up a case's attempts. Retries are not scored, because only cases that fell get them."""
    usual = [each for each in attempts if not each.is_retry]
    retries = [each.outcome for each in attempts if each.is_retry]
    counts = _counts([each.outcome for each in usual] if planned.is_scored else [])
    # The attempt that is quoted comes first, so that the quote and the failures belong together.
    worst_first = sorted(
        attempts, key=lambda each: (_WORST_FIRST[each.outcome], each.quote is None)
    )
    status = _status(planned, counts["passes"], counts["fails"])
    partly_checked = (status == "failed" and all(each.cause for each in attempts)) or (
        status in ("passed", "failed") and any(each.is_critical_unchecked for each in attempts)
    )
    errored = (each for each in attempts if each.outcome == "error" or partly_checked)
    causes = (each.cause for each in sorted(errored, key=_unchecked_first) if each.cause)
    return CaseResult(
        id=planned.case.id,
        status=status,
        digest=planned.digest(),
        **counts,
        why=next(causes, NO_LINE if status == "errored" else ""),
        failures=_distinct(failure for each in worst_first for failure in each.failures),
        quote=worst_first[0].quote if worst_first else None,
        retried=Tally(digest=planned.digest(), **_counts(retries)) if retries else None,
        partly_checked=partly_checked,
        without_judges=_without_judges(planned, usual) if planned.trusted else None,
        advisory_criteria=sum(each != "proven" for each in planned.standings),
        conversation=planned.case.source.conversation,
        tokens=_mean([each.tokens for each in attempts if not each.cause]),
        cost_usd=_mean([each.cost_usd for each in attempts if not each.cause]),
        latencies_ms=tuple(round(ms, 3) for ms in _known(each.latency_ms for each in attempts)),
    )


def _unchecked_first(attempt: GradedAttempt) -> bool:
    return not attempt.is_critical_unchecked


def _counts(outcomes: Sequence[str]) -> dict[str, Any]:
    passes, fails = outcomes.count("pass"), outcomes.count("fail")
    return {"passes": passes, "fails": fails, "errors": len(outcomes) - passes - fails}


def _status(planned: PlannedCase, passes: int, fails: int) -> CaseStatus:
    if not planned.is_scored:
        return "unscored"
    return "failed" if fails else "passed" if passes else "errored"


def _without_judges(planned: PlannedCase, attempts: Sequence[GradedAttempt]) -> Tally:
    outcomes = [each.without_judges for each in attempts]
    return Tally(digest=planned.digest(with_judges=False), **_counts(outcomes))


def _distinct(failures: Iterable[FailedCheck]) -> tuple[FailedCheck, ...]:
    first: dict[tuple[str, bool], FailedCheck] = {}
    for each in failures:
        first.setdefault((each.expected, each.critical), each)
    return tuple(first.values())


def _known(values: Iterable[float | None]) -> list[float]:
    return [each for each in values if each is not None]


def _mean(values: Iterable[float | None]) -> float | None:
    known = _known(values)
    return math.fsum(known) / len(known) if known else None


def rate(scores: Sequence[float], name: str = "", if_empty: str = "No case has a score.") -> Rate:
    """The mean of the cases' scores, with a Jeffreys confidence interval.

    Attempts at one case are not independent, so repeats do not narrow it.
    """
    if not scores:
        return Rate(name=name, cases=0, rate=Undefined(why=if_empty))
    total, cases = math.fsum(scores), len(scores)
    return Rate(name=name, cases=cases, rate=around(total / cases, *jeffreys_bounds(total, cases)))


def figures(ran: Sequence[CaseRun]) -> dict[str, Any]:
    """The fields of a run's summary that come from its attempts."""
    attempts = [attempt for each in ran for attempt in each.attempts]
    scored = [each for each in ran if each.result.status in ("passed", "failed")]
    by_tag = _by_tag(scored)
    return {
        "attempts": len(attempts),
        "errored_attempts": sum(
            each.result.errors + (each.result.retried or Tally()).errors for each in ran
        ),
        "cached_attempts": sum(each.cached for each in attempts),
        "pass_rate": rate([each.result.pass_share for each in scored]).rate,
        "critical_failures": _failing(scored, "critical", _is_critical),
        "schema_failures": _failing(scored, "schema", _is_about_schema),
        "scores": _mean_scores(ran),
        "by_tag": [rate(s, tag) for tag, s in by_tag if not tag.startswith(POLICY_TAG)],
        "by_policy_rule": [
            rate(s, tag.removeprefix(POLICY_TAG)) for tag, s in by_tag if tag.startswith(POLICY_TAG)
        ],
        "usage": _usage(attempts),
        "models": sorted({each.model for each in attempts if each.model}),
        "fingerprints": sorted({each.fingerprint for each in attempts if each.fingerprint}),
    }


def _by_tag(scored: Sequence[CaseRun]) -> list[tuple[str, list[float]]]:
    scores = grouped((tag, x.result.pass_share) for x in scored for tag in set(x.planned.case.tags))
    return sorted(scores.items())


def _is_critical(check: Check | FailedCheck) -> bool:
    return check.critical


def _is_about_schema(check: Check | FailedCheck) -> bool:
    kind = KIND_BY_TYPE[check.check] if isinstance(check, FailedCheck) else check
    return kind.counts_as_schema_check


def _failing(
    scored: Sequence[CaseRun], kind: str, is_meant: Callable[[Check | FailedCheck], bool]
) -> Rate:
    """The share of cases that failed such a check in any attempt, among those that have one."""
    having = (each for each in scored if any(map(is_meant, each.planned.plain)))
    failed = [any(map(is_meant, each.result.failures)) for each in having]
    return rate(failed, if_empty=f"No case with a score has a {kind} check.")


def _mean_scores(ran: Sequence[CaseRun]) -> list[Rate]:
    means = defaultdict(list)
    for each in ran:
        own = defaultdict(list)
        usual = (attempt for attempt in each.attempts if not attempt.is_retry)
        for name, advisory, score in (s for attempt in usual for s in attempt.scores):
            own[name, advisory].append(score)
        for measure, scores in own.items():
            means[measure].append(math.fsum(scores) / len(scores))
    return [
        rate(scores, name).model_copy(update={"advisory": advisory})
        for (name, advisory), scores in sorted(means.items())
    ]


def _usage(attempts: Sequence[GradedAttempt]) -> Usage:
    tokens, costs = _known(e.tokens for e in attempts), _known(e.cost_usd for e in attempts)
    latencies = _known(each.latency_ms for each in attempts)
    p50, p95 = np.percentile(latencies, (50, 95)).round(3).tolist() if latencies else (None, None)
    return Usage(
        tokens=math.fsum(tokens) if tokens else None,
        cost_usd=math.fsum(costs) if costs else None,
        latency_p50_ms=p50,
        latency_p95_ms=p95,
    )


_COUNTED = ("passed", "failed", "errored", "quarantined", "unscored", "erased")


class RunFacts(NamedTuple):
    at: datetime
    commit: str | None
    run_tags: Mapping[str, str]
    quoted: bool
    judge_models: Mapping[str, Collection[str]]
    notes: list[str]


def build_report(
    release: Release,
    planned: Sequence[PlannedCase],
    attempts: Mapping[str, Sequence[GradedAttempt]],
    selection: Selection,
    limits: Limits,
    facts: RunFacts,
) -> RunReport:
    tried = ((each, attempts.get(each.case.id, ())) for each in planned)
    ran = [CaseRun(each, graded, case_result(each, graded)) for each, graded in tried]
    cases = (*(each.result for each in ran), *_set_aside(release, selection))
    counts = Counter(each.status for each in cases)
    run = RunReport.model_validate(
        {status: counts[status] for status in _COUNTED}  # type: ignore[index]
        | figures(ran)
        | {
            "outcome": "cannot_tell",
            "flaky": sum(each.is_flaky for each in cases),
            "notes": (*facts.notes, *_notes(release, selection, ran)),
            "set": release.name,
            "version": release.version,
            "release_digest": release.manifest.digest,
            "ran_at": facts.at,
            "commit": facts.commit,
            "run_tags": facts.run_tags,
            "deterministic": selection.deterministic,
            "quoted": facts.quoted,
            "judges": _judges(release, planned, facts.judge_models),
            "cases": cases,
        }
    )
    if limits.baseline:
        run = with_baseline(limits.baseline, run, noisy=limits.noisy, tolerance=limits.tolerance)
    outcome, reasons = decide(run, limits, selection.untested_tags(planned))
    return run.model_copy(update={"outcome": outcome, "reasons": reasons})


def _set_aside(release: Release, selection: Selection) -> Iterator[CaseResult]:
    for case in filter(selection.takes, release.quarantined):
        why, origin = case.quarantine_reason, case.source.conversation
        yield CaseResult(id=case.id, status="quarantined", why=why, conversation=origin)
    # A tombstone has no tags, so no selection can rule out that it was meant.
    yield from (CaseResult(id=each.id, status="erased") for each in release.erased)


def _judges(
    release: Release, planned: Sequence[PlannedCase], models: Mapping[str, Collection[str]]
) -> list[JudgeUsed]:
    used = {
        (check.judge, check.version, trusted)
        for each in planned
        for trusted, checks in ((True, each.trusted), (False, each.advisory))
        for check in checks
        if isinstance(check, JudgeCheck)
    }
    if any(each.grader for each in planned) and (grader := release.manifest.grader):
        decides = any("proven" in each.standings for each in planned)
        used.add((grader_name(grader.name), grader.version, decides))
    return [
        JudgeUsed(name=name, version=version, trusted=trusted, models=sorted(models.get(name, ())))
        for name, version, trusted in sorted(used)
    ]


def _notes(release: Release, selection: Selection, ran: Sequence[CaseRun]) -> Iterator[str]:
    for tag in selection.skipped_tags:
        if not any(tag in case.tags for case in (*release.cases, *release.quarantined)):
            yield f"No case has the tag {tag}."
    yield from advisory_lines(Counter(one for each in ran for one in each.planned.standings))
    causes = Counter(attempt.advisory_cause for each in ran for attempt in each.attempts)
    for cause, count in causes.most_common():
        if cause:
            yield f"Advisory, in {counted(count, 'attempt')}: {cause}."
    unscored = sum(each.result.status == "unscored" for each in ran)
    if unscored and selection.deterministic:
        cases = counted(unscored, "case")
        yield f"Left out by --deterministic: {cases} with only judge checks or criteria."
