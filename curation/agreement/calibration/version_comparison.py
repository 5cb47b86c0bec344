"""Comparing two versions of a judge on the same items.

The three-way table of people, old verdict and new verdict is drawn as a whole, and each figure's
difference is taken within a draw. As in McNemar's test (1947), only the items on which the two
versions differ move it, so the interval is much tighter than two separate ones suggest.
"""

from collections.abc import Callable, Sequence

import numpy as np

from curation.agreement.calibration.accuracy import (
    MATCHES,
    NO_PASSING_SIDE,
    LabelledSample,
    as_matches,
    matched_share,
    options_in,
)
from curation.agreement.calibration.beyond_chance import kappa_change
from curation.agreement.calibration.reports import Differences
from curation.agreement.inter_rater.coincidences import diagonal_share
from curation.agreement.intervals import Numbers, from_draws
from curation.agreement.options import FAIL, PASS
from curation.agreement.rates.weighting import Tally, WeightedTable, tally
from curation.agreement.wording import decimal, points
from curation.model.plurals import counted
from curation.model.statistic import Estimate, Statistic, Undefined

_CHANCE = "On {}, the difference may be chance."


def differences(
    pairs: Sequence[tuple[LabelledSample, LabelledSample]], sides: Sequence[str]
) -> Differences:
    """Compare two versions. Each pair is one sample, with the old and with the new verdicts."""
    if tuple(sides) == (PASS, FAIL):
        return _in_shares(pairs, sides)
    counted_as = pairs if sides else [(as_matches(old), as_matches(new)) for old, new in pairs]
    found = _in_shares(counted_as, sides or MATCHES)
    if not found.n:
        return found
    old, new = ([item for each in pairs for item in each[at].answered(sides)] for at in (0, 1))
    kappa = kappa_change(options_in([each for _, each in pairs], sides), old, new)
    conclusion = _CHANCE.format(counted(found.n, "conversation"))
    if isinstance(kappa, Estimate) and (kappa.low > 0 or kappa.high < 0):
        conclusion = (
            f"The new version agrees {'better' if kappa.low > 0 else 'worse'} with people: "
            f"its kappa changes by {decimal(kappa)}."
        )
    return found.model_copy(update={"kappa": kappa, "conclusion": conclusion})


def _in_shares(
    pairs: Sequence[tuple[LabelledSample, LabelledSample]], sides: Sequence[str]
) -> Differences:
    shape = (len(sides),) * 3
    table = WeightedTable([_tally(old, new, sides) for old, new in pairs], shape)
    draws = table.draws(2 / table.counts.size)

    def change(figure: Callable[[Numbers], Numbers], items: float, why: str) -> Statistic:
        if not items:
            return Undefined(why=why)
        value, drawn = (
            figure(t.sum(axis=-2)) - figure(t.sum(axis=-1)) for t in (table.masses, draws)
        )
        return from_draws(float(value), drawn)

    def on_side(side: int, verb: str) -> Statistic:
        if tuple(sides) != (PASS, FAIL):
            return Undefined(why=NO_PASSING_SIDE)
        why = f"People {verb} none of these items."
        return change(lambda each: matched_share(each, side), table.counts[side].sum(), why)

    n, both_right = int(table.counts.sum()), np.einsum("iii", table.counts)
    accuracy = change(diagonal_share, n, "The two versions have judged no labelled item in common.")
    tpr, tnr = on_side(0, "passed"), on_side(1, "failed")
    return Differences(
        n=n,
        accuracy=accuracy,
        tpr=tpr,
        tnr=tnr,
        mended=int(np.einsum("iji->", table.counts) - both_right),
        broken=int(np.einsum("iij->", table.counts) - both_right),
        conclusion=_conclusion(n, accuracy, tpr, tnr),
    )


def _tally(old: LabelledSample, new: LabelledSample, sides: Sequence[str]) -> Tally:
    at = {side: index for index, side in enumerate(sides)}
    cells = {
        item: (at[old.people[item]], at[old.verdicts[item]], at[new.verdicts[item]])
        for item in set(old.compared(sides)) & set(new.compared(sides))
    }
    return tally(old.design, cells, (len(sides),) * 3)


def _conclusion(n: int, accuracy: Statistic, tpr: Statistic, tnr: Statistic) -> str:
    if isinstance(accuracy, Undefined):
        return accuracy.why
    figures = (("catching failures", tnr), ("passing good replies", tpr), ("agreeing", accuracy))
    shown = [
        f"{'better' if change.low > 0 else 'worse'} at {skill}: {points(change)}"
        for skill, change in figures
        if isinstance(change, Estimate) and (change.low > 0 or change.high < 0)
    ]
    if not shown:
        return _CHANCE.format(counted(n, "conversation"))
    return f"The new version is {'; and '.join(shown[:2])}."
