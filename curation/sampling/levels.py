"""The level at which a share has settled, and whether it has left it.

A history is cut into levels by optimal partitioning (Jackson and others, 2005): the cuts that fit
best, at a fixed price for each. A climb becomes a staircase, whose first step is kept apart from
the rest for as long as the climb lasts. The recent periods are then compared with the lowest level
before them by Fisher's exact test.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy
from scipy.stats import hypergeom

Counts = NDArray[np.int64]

# With fewer, hardly any change could be told from chance.
FEWEST_COMPARED = 20
# A quiet weekend is no level that the weekdays should be held to.
_PERIODS_TO_SETTLE = 3


@dataclass(frozen=True)
class Shift:
    """Two stretches of periods, and the one-sided chance of shares so far apart."""

    before: range
    after: range
    p_value: float


class History:
    """For each of two or more periods, how many conversations had something, out of how many.

    The more `histories` are searched at once, the more a cut costs, so that chance makes few.
    """

    def __init__(self, hits: Counts, totals: Counts, histories: int) -> None:
        self._hits, self._totals = (np.append(0, np.cumsum(each)) for each in (hits, totals))
        self._end = len(hits)
        self._price = log(self._end * histories) + 2

    def counts(self, periods: range) -> tuple[int, int]:
        hits, totals = self._hits, self._totals
        start, stop = periods.start, periods.stop
        return int(hits[stop] - hits[start]), int(totals[stop] - totals[start])

    def share(self, periods: range) -> float:
        hits, total = self.counts(periods)
        return hits / total

    def settled_before(self, end: int) -> range:
        """The lowest level that held for some periods. The first counts however short it was."""
        levels = self._levels(end)
        held = min(_PERIODS_TO_SETTLE, max(map(len, levels)))
        fit = [
            each
            for each in levels
            if (len(each) >= held or each.start == 0) and self.counts(each)[1] >= FEWEST_COMPARED
        ]
        return min(fit, key=self.share, default=range(end))

    def rise(self) -> Shift:
        """The best evidence that the present level lies above the settled one.

        It may have begun in any of its periods. Each start is a test, and they share the chance
        of a false alarm, with most of it going to the shortest stretches, which have least data.
        """
        harmonic = sum(1 / length for length in range(1, self._end))
        tried = [
            (self.settled_before(start), range(start, self._end))
            for start in range(max(self._last_cut[self._end], 1), self._end)
        ]
        before, after = max(tried, key=lambda pair: self._evidence(*pair) - log(len(pair[1])))
        return Shift(before, after, self._chance_above(after, before) * len(after) * harmonic)

    def fall(self) -> Shift:
        """The last period against the level that it follows."""
        last = range(self._end - 1, self._end)
        before = self._levels(last.start)[-1]
        return Shift(before, last, self._chance_above(before, last))

    @cached_property
    def _fit(self) -> NDArray[np.float64]:
        """The log-likelihood of periods `start` to `stop` as one level, at `[stop, start]`."""
        hits, totals = (
            np.abs(np.subtract.outer(each, each)) for each in (self._hits, self._totals)
        )
        return _log_likelihood(hits, totals)

    @cached_property
    def _last_cut(self) -> list[int]:
        """Where the last level begins, for the history up to each period."""
        best, cuts = np.zeros(self._end + 1), [0]
        for stop in range(1, self._end + 1):
            fits = best[:stop] + self._fit[stop, :stop]
            cuts.append(int(fits.argmax()))
            best[stop] = fits[cuts[-1]] - self._price
        return cuts

    def _levels(self, end: int) -> list[range]:
        start = self._last_cut[end]
        return [*(self._levels(start) if start else ()), range(start, end)]

    def _evidence(self, before: range, after: range) -> float:
        """The log-likelihood ratio, which ranks as the exact test does and is far quicker."""
        (hits, total), (more_hits, more) = self.counts(before), self.counts(after)
        apart = self._fit[before.stop, before.start] + self._fit[after.stop, after.start]
        gain = float(apart - _log_likelihood(np.array(hits + more_hits), np.array(total + more)))
        return gain if more_hits * total > hits * more else -gain

    def _chance_above(self, higher: range, lower: range) -> float:
        (hits, total), (other_hits, others) = self.counts(higher), self.counts(lower)
        if hits * others <= other_hits * total:
            return 1.0
        return float(hypergeom.sf(hits - 1, total + others, hits + other_hits, total))


def _log_likelihood(hits: Counts, totals: Counts) -> NDArray[np.float64]:
    misses = totals - hits
    fit: NDArray[np.float64] = xlogy(hits, hits) + xlogy(misses, misses) - xlogy(totals, totals)
    return fit
