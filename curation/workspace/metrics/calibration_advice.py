"""What would improve a judge's evidence: a threshold, and the next queue to review."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from curation.agreement.calibration.accuracy import judge_figures
from curation.agreement.calibration.reports import NextQueue, ThresholdAdvice
from curation.agreement.calibration.threshold import best_threshold
from curation.agreement.options import FAIL, PASS
from curation.agreement.reports import JudgeAgreement
from curation.sampling.strategies.allocation import allocate_by_verdict
from curation.workspace.metrics.calibration_evidence import CalibrationEvidence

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


class Pool(NamedTuple):
    """A random queue's items by the judge's side, and those of them that nobody has read."""

    name: str
    sizes: Counter[str]
    unread: Counter[str]


def pools_in(evidence: CalibrationEvidence) -> list[Pool]:
    read = {each for source in evidence.sources for each in source.team.read}
    sides, pools = evidence.judge.sides, []
    for queue in (source.evidence for source in evidence.sources):
        if not (queue.why_no_rate or queue.drawn_by):
            judged = [each for each in queue.items if sides.get(each) in (PASS, FAIL)]
            unread = Counter(sides[each] for each in judged if each not in read)
            pools.append(Pool(queue.queue.name, Counter(sides[each] for each in judged), unread))
    return pools


def next_queue(pools: Sequence[Pool], report: JudgeAgreement) -> NextQueue | None:
    """Suggest the smallest sample by verdict that finds the missing failures, or most of them."""
    if not (wanted := report.more_failures):
        return None
    offers = [_offer(report, pool) for pool in reversed(pools)]
    return max(filter(None, offers), key=lambda each: min(each.failures, wanted), default=None)


def _offer(report: JudgeAgreement, pool: Pool) -> NextQueue | None:
    name, sizes, unread = pool
    # Of the items with each verdict, the share that would be a new failure in the test split.
    yields = {
        side: _failing_share(report, side) * _TEST_SHARE * unread[side] / size
        for side, size in sizes.items()
    }
    offer = None
    for size in range(_SMALLEST_QUEUE, min(sizes.total(), _LARGEST_QUEUE) + 1, 10):
        found = sum(yields[side] * n for side, n in allocate_by_verdict(sizes, size).items())
        offer = NextQueue(pool=name, size=size, failures=int(found))
        if found >= (report.more_failures or 0):
            break
    return offer if offer and offer.failures else None


def _failing_share(report: JudgeAgreement, verdict: str) -> float:
    """The share of a verdict that people fail, smoothed so that it exists without labels."""
    passed, failed = (row[report.sides.index(verdict)] for row in report.table)
    return (failed + 0.5) / (passed + failed + 1)
