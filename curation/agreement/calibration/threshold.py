"""Choosing the score from which a numeric judge passes.

Trust needs both TPR and TNR, so the best threshold is where the lower of the two is highest on the
ROC curve. On a tie, it is the one with the highest sum (Youden, 1950).
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from curation.agreement.calibration.accuracy import LabelledSample
from curation.agreement.options import PASS
from curation.agreement.rates.weighting import item_weights

FEWEST_ON_EACH_SIDE = 3


def best_threshold(samples: Sequence[LabelledSample], scores: Mapping[str, float]) -> float | None:
    """Find the best threshold. None until people have passed and failed a few scored items."""
    rows = sorted(
        (scores[item], sample.people[item] == PASS, weight)
        for sample in samples
        for item, weight in item_weights(sample.design, sample.people.keys() & scores).items()
    )
    passes = sum(passed for _, passed, _ in rows)
    if min(passes, len(rows) - passes) < FEWEST_ON_EACH_SIDE:
        return None
    from sklearn.metrics import roc_curve  # Slow to import, and only numeric judges need it.

    given, passed, weights = np.array(rows).T
    missed, tpr, cuts = roc_curve(passed, given, sample_weight=weights, drop_intermediate=False)
    # The curve starts at an infinite threshold, which passes nothing.
    merits = zip(np.minimum(tpr, 1 - missed).round(9), (tpr - missed).round(9), cuts, strict=True)
    lowest_pass = float(max(list(merits)[1:])[2])
    return _roundest(max(given[given < lowest_pass], default=-math.inf), lowest_pass)


def _roundest(above: float, at_most: float) -> float:
    """Take the shortest number between two neighbouring scores, since all of them cut alike."""
    shortened = (math.floor(at_most * 10**digits) / 10**digits for digits in range(7))
    return next((each for each in shortened if above < each <= at_most), at_most)
