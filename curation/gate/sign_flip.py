"""Telling a drop from noise: a one-sided paired sign-flip test, and what it could have found."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, pvariance

import numpy as np

LEVEL = 0.05
POWER = 0.8
# With fewer, even a fall in every case has a chance of 1 in 16 or more.
FEWEST_CASES = 5

# Every score of up to ten attempts is a whole number of these steps.
_STEPS = 2520
_MOST_EXACT_WORK = 200_000_000
_NORMAL = NormalDist()


def sign_flip_p_value(changes: Sequence[float]) -> float:
    """The chance of a sum this low, if each case's change was as likely up as down (Fisher, 1935).

    It is exact, by adding one case at a time to the distribution of the sum. Where hundreds of
    cases changed, that distribution is taken to be normal.
    """
    steps = [step for change in changes if (step := round(change * _STEPS))]
    if not steps:
        return 1.0
    unit = math.gcd(*steps)
    sizes = [abs(step) // unit for step in steps]
    risen = sum(step // unit for step in steps if step > 0)
    if len(sizes) * risen > _MOST_EXACT_WORK:
        spread = math.sqrt(sum(size * size for size in sizes)) / 2
        return _NORMAL.cdf((risen + 0.5 - sum(sizes) / 2) / spread)
    # chances[n] is the chance that the rises add up to n. Higher sums than ours are not needed.
    chances = np.zeros(risen + 1)
    chances[0] = 1
    for size in sizes:
        if size <= risen:
            chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(1.0, float(chances.sum()))


def detectable_drop(
    changes: Sequence[float], attempts: Sequence[int], tolerance: float, before: float
) -> float | None:
    """The smallest drop, spread evenly, that would be called a drop four times in five.

    A case's change varies as it did between these two runs, plus what the drop's own failures
    add. None if no drop from the pass rate `before` would do.
    """
    cases = len(changes)
    if cases < FEWEST_CASES:
        return None
    noise, share_of_one = pvariance(changes), fmean(1 / each for each in attempts)
    for_level, for_power = _NORMAL.inv_cdf(1 - LEVEL), _NORMAL.inv_cdf(POWER)
    for drop in (step / 1000 for step in range(1, int(before * 1000) + 1)):
        variance = noise + drop * (1 - drop) * share_of_one
        # Half an attempt is the continuity correction.
        significant = for_level * math.sqrt((variance + drop**2) / cases) + share_of_one / cases / 2
        if drop >= max(significant, tolerance) + for_power * math.sqrt(variance / cases):
            return drop
    return None
