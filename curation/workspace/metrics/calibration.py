"""How far a judge can be trusted, on all the evidence in the workspace."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from curation.agreement.calibration.accuracy import LabelledSample, judge_figures
from curation.agreement.calibration.reports import (
    Calibration,
    NextQueue,
    QueueCalibration,
    ThresholdAdvice,
    TrustOnDay,
)
from curation.agreement.calibration.threshold import best_threshold
from curation.agreement.calibration.trust_status import (
    BAR,
    MANY_VARIANTS,
    assess,
    judge_agreement,
    without_trust,
)
from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.inter_rater.reviewers import group_agreement
from curation.agreement.options import FAIL, PASS
from curation.agreement.reports import GroupAgreement, JudgeAgreement, JudgeFigures, TrustStatus
from curation.errors import BadInput, NotFound
from curation.model.plurals import counted
from curation.sampling.strategies.allocation import allocate_by_verdict
from curation.store.judges.versions import judge_history
from curation.store.review.rubrics import comparable_digests
from curation.workspace.core.context import Context, needs
from curation.workspace.judges.versions import version_asked, why_code_unseen
from curation.workspace.metrics.calibration_evidence import (
    CalibrationEvidence,
    QueueQuestion,
    calibration_evidence,
    question_asked,
    questions_answered,
)
from curation.workspace.metrics.test_split import record_evaluation, variants_with

STALE_AFTER = timedelta(days=90)
_MAX_DAYS_SHOWN = 12
_COUNTED_ELSEWHERE = "Its conversations count under another queue, or too few are left to weight."


@needs("curator")
def calibrate(
    context: Context,
    judge: str,
    *,
    question: str | None = None,
    version: int | None = None,
    threshold: float | None = None,
    bar: float = BAR,
    newest: int | None = None,
    with_dev: bool = True,
) -> Calibration:
    """Measure a judge on all queues. This is recorded as a test-split evaluation.

    Only the `newest` queues, and any that is left out of the total, get figures of their own.
    """
    evidence = evidence_for(context, judge, question, version)
    if threshold is not None and evidence.judge.verdicts and not evidence.judge.scores:
        raise BadInput(f"'{judge}' gives no scores, so it needs no threshold.")
    evidence = evidence.at_threshold(threshold)
    own, samples = evidence.judge, evidence.samples("test")
    figures = _figures(evidence, samples)
    looks = record_evaluation(context, own, figures)
    variants = len({look.variant for look in looks})
    ties = {each for source, _ in samples for each in source.team.tied - source.evidence.dev}
    tied, verdicts = len(ties & own.sides.keys()), own.sides.values()
    report = judge_agreement(
        own.version.judge, figures, verdicts, ties=tied, bar=bar, variants=variants
    )
    doubt = own.why_no_trust or (why_code_unseen(context, judge) if version is None else None)
    report = without_trust(report, doubt)
    times = _label_times(evidence, samples)
    return Calibration(
        **report.model_dump(exclude={"version", "threshold", "dev"}),
        version=own.version.version,
        threshold=own.scoring.threshold,
        dev=_figures(evidence, evidence.samples("dev")) if with_dev else None,
        question=own.scoring.question.key,
        prompt=own.scoring.question.prompt,
        digest=own.version.digest,
        model=own.model,
        numeric=own.scoring.numeric,
        simulated=evidence.simulated,
        reviewers=_ceiling(evidence, [source for source, _ in samples]),
        queues=list(_queues(evidence, samples, newest)),
        history=list(_history(evidence, times, figures, bar, variants))[::-1],
        newest_label=max(times.values(), default=None),
        suggested=threshold_advice(evidence),
        next_queue=next_queue(evidence, report),
        looks=len(looks),
        variants_tested=variants,
        warnings=list(_warnings(evidence, times, variants, context.now())),
    )


@needs("curator")
def judge_trust_status(
    context: Context, judge: str, digest: str, wording: str | None = None
) -> TrustStatus:
    """Today's trust status of a version. If it answers several questions, the lowest counts.

    There is not enough evidence for an unknown version, for one whose question is gone, or for a
    `wording` (a question's digest) other than the one that the trust status is based on.
    """
    standings = set()
    with context.database.reading() as tx:
        for version in (each for each in judge_history(tx, judge) if each.digest == digest):
            for key in questions_answered(tx, version):
                try:
                    evidence = calibration_evidence(context, tx, version, key)
                except NotFound:
                    return "not_enough_evidence"
                today = evidence.judge.scoring.question
                if wording and wording not in comparable_digests(tx, today.digest()):
                    return "not_enough_evidence"
                figures = _figures(evidence, evidence.samples("test"))
                standings.add(assess(figures, variants=variants_with(tx, evidence.judge)).standing)
    if standings == {"trusted"}:
        return "trusted"
    return "not_trusted" if "not_trusted" in standings else "not_enough_evidence"


@needs("curator")
def questions_of(context: Context, judge: str, version: int | None = None) -> list[str]:
    asked = version_asked(context, judge, version)
    with context.database.reading() as tx:
        return questions_answered(tx, asked)


def evidence_for(
    context: Context, judge: str, question: str | None, version: int | None
) -> CalibrationEvidence:
    asked = version_asked(context, judge, version)
    with context.database.reading() as tx:
        return calibration_evidence(context, tx, asked, question_asked(tx, asked, question))


def _figures(
    evidence: CalibrationEvidence, samples: Sequence[tuple[QueueQuestion, LabelledSample]]
) -> JudgeFigures:
    sides = evidence.judge.options.sides
    return judge_figures([sample for _, sample in samples], sides, blocked=evidence.blocked)


def _queues(
    evidence: CalibrationEvidence,
    used: Sequence[tuple[QueueQuestion, LabelledSample]],
    newest: int | None,
) -> Iterator[QueueCalibration]:
    judge, sides = evidence.judge, evidence.judge.options.sides
    in_total = {source.evidence.queue.name for source, sample in used if sample.compared(sides)}
    alone = ((each, judge.best_of(evidence.weighings(each, "test"))) for each in evidence.sources)
    compared = [(source, sample) for source, sample in alone if sample.compared(sides)]
    for at, (source, sample) in enumerate(compared):
        name, why = source.evidence.queue.name, evidence.why_left_out(source) or sample.gap(sides)
        if newest is None or at >= len(compared) - newest or name not in in_total:
            yield QueueCalibration(
                queue=name,
                figures=_figures(evidence, [(source, sample)]),
                reviewers=_ceiling(evidence, [source]),
                left_out=None if name in in_total else why or _COUNTED_ELSEWHERE,
            )


def _ceiling(evidence: CalibrationEvidence, sources: Sequence[QueueQuestion]) -> GroupAgreement:
    """Measure inter-rater agreement on pass or fail, which limits what a judge can reach."""
    answers: dict[str, Mapping[str, str]] = {}
    for source in reversed(sources):
        answers |= source.shared_answers
    return group_agreement(Ratings(evidence.judge.options, answers).side_votes)


def _label_times(
    evidence: CalibrationEvidence, samples: Sequence[tuple[QueueQuestion, LabelledSample]]
) -> dict[str, datetime]:
    """When each conversation behind the trust status got its newest label."""
    return {
        each: max(label.created_at for label in labels)
        for source, sample in samples
        for each in sample.compared(evidence.judge.options.sides)
        if (labels := source.evidence.current.get(each))
    }


def _history(
    evidence: CalibrationEvidence,
    times: dict[str, datetime],
    today: JudgeFigures,
    bar: float,
    variants: int,
) -> Iterator[TrustOnDay]:
    """Yield the trust status on earlier days, newest first."""
    days = sorted({time.date() for time in times.values()})
    step = -(-len(days) // _MAX_DAYS_SHOWN) or 1
    labelled_on = defaultdict(list)
    for source in evidence.sources:
        for each, labels in source.evidence.current.items():
            labelled_on[times.get(each, labels[0].created_at).date()].append(each)
    later = set[str]()
    for day in days[::-step]:
        for on in [each for each in labelled_on if each > day]:
            later.update(labelled_on.pop(on))
        figures = today if day == days[-1] else _figures(evidence, evidence.samples("test", later))
        found = assess(figures, bar, variants=variants)
        standing = without_trust(found, evidence.judge.why_no_trust).standing
        yield TrustOnDay(day=day, n=figures.n, tpr=figures.tpr, tnr=figures.tnr, standing=standing)


def _warnings(
    evidence: CalibrationEvidence, times: dict[str, datetime], variants: int, now: datetime
) -> Iterator[str]:
    judge = evidence.judge
    if times and (age := now - max(times.values())) > STALE_AFTER:
        yield (
            f"The newest label behind this standing is {age.days} days old. "
            "Traffic drifts, so review a fresh queue."
        )
    if judge.other_models:
        yield (
            f"The model has changed: replies now come from {judge.model}. "
            f"{counted(judge.other_models, 'verdict')} by another model no longer count, and "
            "are misses in a queue that both have judged. To start afresh, make a new version."
        )
    if variants >= MANY_VARIANTS:
        yield (
            f"{variants} versions or thresholds have been tried on the test split, so the best of "
            "them looks better than it is, and trust takes a wider margin. Tune on the dev split."
        )


_TEST_SHARE = 2 / 3
_SMALLEST_QUEUE, _LARGEST_QUEUE = 20, 500


def threshold_advice(evidence: CalibrationEvidence) -> ThresholdAdvice | None:
    """Suggest a threshold from the dev split alone, so that the test split can still check it."""
    judge = evidence.judge
    if not judge.scoring.numeric or not judge.options.passing:
        return None
    # Any threshold makes the scores comparable, and the samples' weights hold for all of them.
    readable = evidence.at_threshold(0.0) if judge.blocked else evidence
    threshold = best_threshold([sample for _, sample in readable.samples("dev")], judge.scores)
    if threshold is None:
        return None
    samples = [sample for _, sample in evidence.at_threshold(threshold).samples("dev")]
    figures = judge_figures(samples, judge.options.sides)
    return ThresholdAdvice(threshold=threshold, n=figures.n, tpr=figures.tpr, tnr=figures.tnr)


def next_queue(evidence: CalibrationEvidence, report: JudgeAgreement) -> NextQueue | None:
    """Suggest the smallest sample by verdict that finds the missing failures, or most of them."""
    pools = [s for s in evidence.sources if not (s.evidence.why_no_rate or s.evidence.drawn_by)]
    if not report.more_failures or not pools:
        return None
    read = {each for source in evidence.sources for each in source.team.read}
    offers = [_offer(evidence, report, pool, read) for pool in reversed(pools)]
    wanted = report.more_failures
    return max(filter(None, offers), key=lambda each: min(each.failures, wanted), default=None)


def _offer(
    evidence: CalibrationEvidence, report: JudgeAgreement, pool: QueueQuestion, read: set[str]
) -> NextQueue | None:
    sides = {each: evidence.judge.sides.get(each) for each in pool.evidence.items}
    sizes = Counter(side for side in sides.values() if side in (PASS, FAIL))
    unread = Counter(side for each, side in sides.items() if each not in read)
    # Of the items with each verdict, the share that would be a new failure in the test split.
    yields = {
        side: _failing_share(report, side) * _TEST_SHARE * unread[side] / size
        for side, size in sizes.items()
    }
    offer = None
    for size in range(_SMALLEST_QUEUE, min(sizes.total(), _LARGEST_QUEUE) + 1, 10):
        found = sum(yields[side] * n for side, n in allocate_by_verdict(sizes, size).items())
        offer = NextQueue(pool=pool.evidence.queue.name, size=size, failures=int(found))
        if found >= (report.more_failures or 0):
            break
    return offer if offer and offer.failures else None


def _failing_share(report: JudgeAgreement, verdict: str) -> float:
    """The share of a verdict that people fail, smoothed so that it exists without labels."""
    passed, failed = (row[report.sides.index(verdict)] for row in report.table)
    return (failed + 0.5) / (passed + failed + 1)
