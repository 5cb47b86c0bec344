"""The level at which a share has settled, and whether it has left it.

A history is cut into levels by optimal partitioning (Jackson and others, 2005): the cuts that fit
best, with a fixed penalty for each. A gradual climb becomes several levels, and the first stays
separate while the climb lasts. Fisher's exact test then compares a rise with the lowest level, and
a fall with the preceding one. The test takes conversations to be independent, but a whole day can
be slow, so a move must also stand out from the variation between periods.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, log, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, xlogy
from scipy.stats import hypergeom

Counts = NDArray[np.int64]

# With fewer, hardly any change could be told from chance.
FEWEST_COMPARED = 20
# A level must last this long, so that weekdays are not compared with a quiet weekend.
_PERIODS_TO_SETTLE = 3
# A brief level counts after all once the last period is this many times as high.
_RELAPSE = 3
# How much a measure is taken to vary between periods, and how many periods that guess is worth.
_USUAL_VARIATION, _GUESS_WORTH = 0.1, 4


@dataclass(frozen=True)
class Shift:
    """Two stretches of periods, and the one-sided p-value of the difference in their shares."""

    before: range
    after: range
    p_value: float


class History:
    """For each of two or more periods, how many conversations had something, out of how many.

    A cut's penalty grows with the number of `histories` searched, so that few cuts arise by chance.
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
        """Find the lowest level that lasted for some periods. The first level always counts.

        So does a brief one far below the present, or a relapse would pass for the old level.
        """
        levels = self._levels(end)
        held = min(_PERIODS_TO_SETTLE, max(map(len, levels)))
        fit = [
            each
            for each in levels
            if self._is_enough(each)
            and (len(each) >= held or each.start == 0 or self.share(each) < self._far_below)
        ]
        return min(fit, key=self.share, default=range(end))

    def _is_enough(self, periods: range) -> bool:
        return self.counts(periods)[1] >= FEWEST_COMPARED

    @cached_property
    def _far_below(self) -> float:
        last = range(self._end - 1, self._end)
        return self.share(last) / _RELAPSE if self.counts(last)[1] else 0.0

    def beyond_variation(self, shift: Shift) -> Shift:
        """Repeat the test with the counts divided by the design effect of variation by period."""
        stretches = sorted((shift.before, shift.after), key=self.share, reverse=True)
        hits, totals = np.array([self.counts(each) for each in stretches]).T
        share = hits.sum() / totals.sum()
        sizes = totals / [len(each) for each in stretches]
        effect = 1 + _USUAL_VARIATION**2 * share * (1 - share) * sizes
        hits, totals = (np.rint(each / effect).astype(int) for each in (hits, totals))
        chance = hypergeom.sf(hits[0] - 1, totals.sum(), hits.sum(), totals[0])
        return replace(shift, p_value=float(chance) * self._tests(shift.after))

    def _tests(self, after: range) -> float:
        return len(after) * sum(1 / length for length in range(1, self._end))

    def rise(self) -> Shift:
        """Find the best evidence that the present level is above the settled one.

        The level may have begun in any of its periods, so each start is tested. The tests share the
        chance of a false alarm, and most of it goes to the shortest stretches, which have least
        data.
        """
        tried = [
            (self.settled_before(start), range(start, self._end))
            for start in range(max(self._last_cut[self._end], 1), self._end)
        ]
        before, after = max(tried, key=lambda pair: self._evidence(*pair) - log(len(pair[1])))
        return Shift(before, after, self._chance_above(after, before) * self._tests(after))

    def fall(self) -> Shift:
        """Compare the last period with the level before it."""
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
        """Return the log-likelihood ratio, which ranks like the exact test and is far quicker."""
        (hits, total), (more_hits, more) = self.counts(before), self.counts(after)
        apart = self._fit[before.stop, before.start] + self._fit[after.stop, after.start]
        gain = float(apart - _log_likelihood(np.array(hits + more_hits), np.array(total + more)))
        return gain if more_hits * total > hits * more else -gain

    def _chance_above(self, higher: range, lower: range) -> float:
        (hits, total), (other_hits, others) = self.counts(higher), self.counts(lower)
        if hits * others <= other_hits * total:
            return 1.0
        return float(hypergeom.sf(hits - 1, total + others, hits + other_hits, total))


class AmountHistory(History):
    """A quantile in each period, on a log scale, with the variation that its history shows.

    A period with few conversations has a weight below 1.
    """

    def __init__(self, logs: NDArray[np.float64], weights: NDArray[np.float64]) -> None:
        self._sums, self._weights = (np.append(0, np.cumsum(x)) for x in (logs * weights, weights))
        self._end = len(logs)
        self._price = log(self._end) + 4
        steps = np.abs(np.diff(logs)) / np.sqrt(1 / weights[1:] + 1 / weights[:-1])
        guess = np.full(_GUESS_WORTH, _USUAL_VARIATION)
        # Leave out the step under test, and any step so large that it marks a new level.
        far = np.clip(4 * np.median([*steps[:-1], *guess]), 2 * _USUAL_VARIATION, log(2) / sqrt(2))
        steps = steps[:-1][steps[:-1] < far]
        self._freedom = len(steps) + _GUESS_WORTH
        self._variance = float(steps @ steps + guess @ guess) / self._freedom

    def share(self, periods: range) -> float:
        return exp((self._sums[periods.stop] - self._sums[periods.start]) / self._weight(periods))

    def _weight(self, periods: range) -> float:
        return float(self._weights[periods.stop] - self._weights[periods.start])

    def _is_enough(self, periods: range) -> bool:
        return self._weight(periods) > 0.99

    @cached_property
    def _far_below(self) -> float:
        return self.share(range(self._end - 1, self._end)) / _RELAPSE

    @cached_property
    def _fit(self) -> NDArray[np.float64]:
        sums, weights = (np.subtract.outer(each, each) for each in (self._sums, self._weights))
        fit: NDArray[np.float64] = sums**2 / np.maximum(weights, 1e-9) / (2 * self._variance)
        return fit

    def _standard_errors(self, higher: range, lower: range) -> float:
        variance = self._variance * (1 / self._weight(higher) + 1 / self._weight(lower))
        return log(self.share(higher) / self.share(lower)) / sqrt(variance)

    def _evidence(self, before: range, after: range) -> float:
        apart = self._standard_errors(after, before)
        return apart * abs(apart) / 2

    def _chance_above(self, higher: range, lower: range) -> float:
        return float(stdtr(self._freedom, -self._standard_errors(higher, lower)))


def _log_likelihood(hits: Counts, totals: Counts) -> NDArray[np.float64]:
    misses = totals - hits
    fit: NDArray[np.float64] = xlogy(hits, hits) + xlogy(misses, misses) - xlogy(totals, totals)
    return fit
