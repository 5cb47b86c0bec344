"""A proportion and its confidence interval, from a random or a stratified sample."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from curation.agreement.intervals import (
    DRAWS,
    TAILS,
    Numbers,
    around,
    from_draws,
    mass_draws,
    seeded,
)
from curation.model.plurals import some_of
from curation.model.statistic import Estimate, Statistic, Undefined

JEFFREYS = 0.5
_THIN = 5
NOTHING_LABELLED = "Nothing has been labelled yet."


def proportion(hits: int, total: int, *, if_empty: str = NOTHING_LABELLED) -> Statistic:
    """hits / total, with the middle 95% of Beta(hits + 1/2, misses + 1/2).

    This is the Jeffreys interval (Brown, Cai and DasGupta, 2001).
    """
    if total == 0:
        return Undefined(why=if_empty)
    return around(hits / total, *jeffreys_bounds(hits, total))


def jeffreys_bounds(hits: float, total: float) -> tuple[float, float]:
    low, high = betaincinv(hits + JEFFREYS, total - hits + JEFFREYS, TAILS)
    return float(low), float(high)


@dataclass(frozen=True)
class StratumCount:
    """A stratum of `size` conversations, of which `labelled` have an answer and `hits` count.

    `left_out` more were read and found not applicable. The share is then among the conversations
    to which the question applies. A stratum that is not `counted` got its size from its share of
    the labels.
    """

    name: str
    size: float
    labelled: int
    hits: int
    left_out: int = 0
    counted: bool = True

    @property
    def is_unread(self) -> bool:
        return self.counted and self.labelled == 0 and self.left_out < self.size

    @property
    def answerable_size(self) -> float:
        return self.size * self.labelled / (self.labelled + self.left_out)


def weighted_proportion(
    strata: Sequence[StratumCount], *, sizes_sampled: bool = False
) -> Statistic:
    """The sum of each stratum's share times its part of the population (Cochran, 1977, ch. 5).

    `sizes_sampled` says that the sizes are counts in a random pool, and so uncertain themselves.
    """
    read = [each for each in strata if each.labelled]
    if not read:
        return Undefined(why=NOTHING_LABELLED)
    if unread := sorted(each.name for each in strata if each.is_unread):
        return Undefined(why=why_unread(unread))
    if len(read) == 1:
        return proportion(read[0].hits, read[0].labelled)
    shares = [each.hits / each.labelled for each in read]
    value = float(np.average(shares, weights=[each.answerable_size for each in read]))
    counted = [each for each in read if each.counted]
    draws = _weighted_draws(counted, sizes_sampled=sizes_sampled)
    for other in (each for each in read if not each.counted):
        draws = _mixed_with(other, draws, sum(each.labelled for each in counted))
    return from_draws(value, draws)


def _mixed_with(stratum: StratumCount, rest: Numbers, other_labels: int) -> Numbers:
    """Mix in a stratum whose size is uncertain, because it was estimated from the labels."""
    misses = stratum.labelled - stratum.hits
    counts = np.array([stratum.hits + JEFFREYS, misses + JEFFREYS, other_labels])
    # The draws of the rest came from the same seed, which these must not follow.
    hit, missed, others = mass_draws(counts, seeded().spawn(1)[0]).T
    draws: Numbers = (hit + others * rest) / (hit + missed + others)
    return draws


def _weighted_draws(strata: Sequence[StratumCount], *, sizes_sampled: bool) -> Numbers:
    """Posterior draws of the weighted share, from a Beta draw in each stratum."""
    sizes, labelled, shares = np.array(_collapsed(strata)).T
    # Jeffreys' half a label on each side, in each of twenty strata, would drag the share towards
    # 50%. So more than two strata divide among them the prior that two would get.
    prior = min(JEFFREYS, 1 / len(sizes))
    # Without a prior a Beta's variance is pq / (n + 1), where pq / (n - 1) would be unbiased.
    labelled = np.maximum(labelled - 2 * (1 - 2 * prior), labelled / 2)
    random, shape = seeded(), (DRAWS, len(sizes))
    drawn = random.beta(labelled * shares + prior, labelled * (1 - shares) + prior, shape)
    weights = random.standard_gamma(sizes, shape) if sizes_sampled else sizes
    draws: Numbers = (drawn * weights).sum(axis=-1) / weights.sum(axis=-1)
    return draws


def _collapsed(strata: Sequence[StratumCount]) -> list[tuple[float, float, float]]:
    """List each stratum's size, count and share. Those with few labels are merged into one.

    That one has the effective count of Kish (1965).
    """
    rows = sorted((s.answerable_size, float(s.labelled), s.hits / s.labelled) for s in strata)
    thick, thin = ([row for row in rows if (row[1] < _THIN) == each] for each in (False, True))
    if not thin:
        return thick
    sizes, labelled, shares = np.array(thin).T
    effective = sizes.sum() ** 2 / (sizes**2 / labelled).sum()
    return [*thick, (sizes.sum(), effective, min(sizes @ shares / sizes.sum(), 1.0))]


def effective_sample_size(share: Estimate) -> int:
    """The number of random labels whose interval around this share would be as narrow."""

    def as_narrow(total: int) -> bool:
        low, high = jeffreys_bounds(share.value * total, total)
        return max(high, share.value) - min(low, share.value) <= share.high - share.low + 1e-9

    return bisect_left(range(10**8), True, lo=1, key=as_narrow)


def why_unread(names: Sequence[str]) -> str:
    listed = some_of([f"'{name}'" for name in names], 3)
    strata = "stratum" if len(names) == 1 else "strata"
    return f"There is no usable label yet in the {strata} {listed}. Each needs at least one."
