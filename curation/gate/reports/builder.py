"""Putting a run's report together."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from curation.gate.comparison import against
from curation.gate.grading import Graded
from curation.gate.outcome import Limits, decide
from curation.gate.selection import Planned, Selection
from curation.gate.tallies import Ran, case_result, figures
from curation.golden.releases.loader import Release
from curation.model.plurals import counted
from curation.model.run_report import CaseResult, JudgeUsed, RunReport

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
    planned: Sequence[Planned],
    attempts: Mapping[str, Sequence[Graded]],
    selection: Selection,
    limits: Limits,
    facts: RunFacts,
) -> RunReport:
    tried = ((each, attempts.get(each.case.id, ())) for each in planned)
    ran = [Ran(each, graded, case_result(each, graded)) for each, graded in tried]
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
            "judges": _judges(planned, facts.judge_models),
            "cases": cases,
        }
    )
    if limits.baseline:
        run = against(limits.baseline, run, noisy=limits.noisy, tolerance=limits.tolerance)
    outcome, reasons = decide(run, limits, selection.untested_tags(planned))
    return run.model_copy(update={"outcome": outcome, "reasons": reasons})


def _set_aside(release: Release, selection: Selection) -> Iterator[CaseResult]:
    for case in filter(selection.takes, release.quarantined):
        why, origin = case.quarantine_reason, case.source.conversation
        yield CaseResult(id=case.id, status="quarantined", why=why, conversation=origin)
    # A tombstone has no tags, so no selection can rule out that it was meant.
    yield from (CaseResult(id=each.id, status="erased") for each in release.erased)


def _judges(planned: Sequence[Planned], models: Mapping[str, Collection[str]]) -> list[JudgeUsed]:
    used = {
        (check.judge, check.version, trusted)
        for each in planned
        for trusted, checks in ((True, each.trusted), (False, each.advisory))
        for check in checks
    }
    return [
        JudgeUsed(name=name, version=version, trusted=trusted, models=sorted(models.get(name, ())))
        for name, version, trusted in sorted(used)
    ]


def _notes(release: Release, selection: Selection, ran: Sequence[Ran]) -> Iterator[str]:
    for tag in selection.skipped_tags:
        if not any(tag in case.tags for case in (*release.cases, *release.quarantined)):
            yield f"No case has the tag {tag}."
    causes = Counter(attempt.advisory_cause for each in ran for attempt in each.attempts)
    for cause, count in causes.most_common():
        if cause:
            yield f"Advisory, in {counted(count, 'attempt')}: {cause}."
    unscored = sum(each.result.status == "unscored" for each in ran)
    if unscored and selection.deterministic:
        yield f"Left out by --deterministic: {counted(unscored, 'case')} with only judge checks."
