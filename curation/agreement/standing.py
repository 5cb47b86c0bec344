"""Whether a judge may stand in for people.

Trusted: the lower bounds of both TPR and TNR reach the bar. Not trusted: either upper bound is
under it. Accuracy plays no part, because a judge that passes everything has plenty.
"""

from bisect import bisect_left
from collections.abc import Collection

from curation.agreement.proportions import jeffreys_bounds, labels_worth
from curation.agreement.wording import percent, roughly
from curation.model.agreement import Assessment, JudgeAgreement, JudgeFigures
from curation.model.answers import ERROR, RESERVED_ANSWERS
from curation.model.plurals import counted
from curation.model.statistic import Estimate, Statistic, Undefined

BAR = 0.7
# What is assumed of a judge until a few labels say more.
_GOOD_JUDGE, _FEW_LABELS = 0.9, 5
_MOST_LABELS_WORTH_ASKING_FOR = 2000
_NARROW = 0.2


def assess(figures: JudgeFigures, bar: float = BAR) -> Assessment:
    tpr, tnr = figures.tpr, figures.tnr
    record = _record(tpr, tnr)
    if any(isinstance(each, Estimate) and each.high < bar for each in (tpr, tnr)):
        return Assessment(standing="not_trusted", why=f"{record} Both must reach {bar:.0%}.")
    if _reaches(tpr, bar) and _reaches(tnr, bar):
        return Assessment(standing="trusted", why=f"{record} Both intervals clear {bar:.0%}.")
    if isinstance(tpr, Undefined) and isinstance(tnr, Undefined):
        return Assessment(standing="not_enough_evidence", why=tnr.why)
    passes, fails = map(sum, figures.table)
    more_failures, more_passes = _more_labels(tnr, fails, bar), _more_labels(tpr, passes, bar)
    return Assessment(
        standing="not_enough_evidence",
        why=f"{record} {_what_would_settle(more_failures, more_passes, bar)}",
        more_failures=more_failures,
        more_passes=more_passes,
    )


def judge_agreement(
    judge: str, figures: JudgeFigures, verdicts: Collection[str], *, ties: int, bar: float = BAR
) -> JudgeAgreement:
    errored = sum(verdict == ERROR for verdict in verdicts)
    return JudgeAgreement(
        **dict(figures),
        **dict(assess(figures, bar)),
        judge=judge,
        errored=errored,
        abstained=sum(verdict in RESERVED_ANSWERS for verdict in verdicts) - errored,
        ties=ties,
    )


def _reaches(rate: Statistic, bar: float) -> bool:
    return isinstance(rate, Estimate) and rate.low >= bar


def _record(tpr: Statistic, tnr: Statistic) -> str:
    return " ".join(
        f"It {verb} {percent(rate)} of what people {side}."
        if isinstance(rate, Estimate)
        else rate.why
        for rate, verb, side in ((tpr, "passes", "pass"), (tnr, "fails", "fail"))
    )


def _more_labels(rate: Statistic, labels: int, bar: float) -> int | None:
    """How many more until the interval clears the bar, should the rate stay. 0 once it has."""
    if _reaches(rate, bar):
        return 0
    known = _to_plan_on(rate, bar) if isinstance(rate, Estimate) and labels >= _FEW_LABELS else None
    share = max(_GOOD_JUDGE, (1 + bar) / 2) if known is None else known

    def settles(total: int) -> bool:
        low, high = jeffreys_bounds(share * total, total)
        return low >= bar or high < bar

    needed = bisect_left(range(_MOST_LABELS_WORTH_ASKING_FOR), True, lo=1, key=settles)
    if needed == _MOST_LABELS_WORTH_ASKING_FOR:
        return None
    if known is None or not isinstance(rate, Estimate):
        return roughly(needed - labels)
    return roughly(labels * (needed / labels_worth(rate) - 1))


def _to_plan_on(rate: Estimate, bar: float) -> float:
    """Nine of thirteen is on the bar by luck, and is no reason to stop labelling."""
    width = rate.high - rate.low
    least_gap = width / 5 if width > _NARROW else 0
    if abs(rate.value - bar) >= least_gap:
        return rate.value
    return min(bar + least_gap, (1 + bar) / 2) if rate.value >= bar else bar - least_gap


def _what_would_settle(failures: int | None, passes: int | None, bar: float) -> str:
    if failures is None or passes is None:
        return f"That is so close to the {bar:.0%} needed that more labels would hardly settle it."
    needs = [
        f"{counted(number, 'more conversation')} that people {side}"
        for number, side in ((failures, "fail"), (passes, "pass"))
        if number
    ]
    return (
        f"About {' and '.join(needs)} would settle whether both reach {bar:.0%}, "
        "unless one lies close to that."
    )
