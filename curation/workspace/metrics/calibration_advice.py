"""What to do next about a judge: which threshold to choose, and which queue to sample."""

from collections import Counter

from curation.agreement.calibration.accuracy import judge_figures
from curation.agreement.calibration.reports import NextQueue, ThresholdAdvice
from curation.agreement.calibration.threshold import best_threshold
from curation.agreement.options import FAIL, PASS
from curation.agreement.reports import JudgeAgreement
from curation.sampling.strategies.allocation import allocate_by_verdict
from curation.workspace.metrics.calibration_evidence import CalibrationEvidence, QueueQuestion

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
