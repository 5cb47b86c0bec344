"""Krippendorff's alpha for numbers and for sets of options, which have too many values for a table.

The distance of two numbers is their squared difference. That of two sets is Jaccard's: one minus
the share of their options that both have. Each item is reduced to a row of sums, from which alpha
follows for any weighting of the items.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, stdtrit

from curation.agreement.inter_rater.cohen import ALL_THE_SAME
from curation.agreement.inter_rater.coincidences import NOTHING_SHARED, distinct_rows
from curation.agreement.inter_rater.ratings import Positions
from curation.agreement.intervals import TAILS, Numbers, around, from_draws, mass_draws, seeded
from curation.agreement.options import Options
from curation.agreement.rates.proportions import jeffreys_bounds
from curation.model.question_kinds.multi import chosen_in
from curation.model.statistic import Estimate, Statistic, Undefined

_MOST_ROWS = 500
# For the lower and the upper bound: imaginary items that agree, and that disagree.
_IMAGINED = np.array([[0.4, 0.8], [0.8, 0.4]])


@dataclass(frozen=True)
class Space:
    """`features[i] @ form @ features[j]` is the distance of two answers."""

    features: Numbers
    form: Numbers

    @classmethod
    def of(cls, options: Options, used: Positions) -> Self:
        values = [options.values[at] for at in used]
        if options.ordered:
            numbers = np.array(values, dtype=float)
            # Squares of large numbers would swallow their differences.
            scaled = (numbers - numbers.mean()) / np.ptp(numbers)
            return cls(np.vander(scaled, 3), np.array([[0, 0, 1.0], [0, -2, 0], [1, 0, 0]]))
        sets = [set(chosen_in(each)) for each in values]
        apart = [[len(x ^ y) / max(len(x | y), 1) for y in sets] for x in sets]
        return cls(np.eye(len(sets)), np.array(apart))

    def spread(self, sums: Numbers) -> Numbers:
        """The total distance over all ordered pairs of the ratings whose features were summed."""
        totals: Numbers = np.einsum("...i,...i->...", sums @ self.form, sums)
        return totals


def unlisted_alpha(options: Options, shared: Positions) -> Statistic:
    """Compute alpha from rows like those of `Ratings.shared`."""
    if not len(shared):
        return Undefined(why=NOTHING_SHARED)
    used, answers = np.unique(shared[:, 2], return_inverse=True)
    if len(used) == 1:
        return Undefined(why=ALL_THE_SAME)
    space, items = Space.of(options, used), shared[:, 0]
    ratings, order = np.bincount(items), np.lexsort((answers, items))
    sums = np.add.reduceat(space.features[answers[order]], np.cumsum(ratings) - ratings)
    rows = np.column_stack([ratings, space.spread(sums) / (ratings - 1), sums])

    def alpha(totals: Numbers) -> Numbers:
        observed = totals[..., 1] * totals[..., 0] * (1 - 1 / len(shared))
        return 1 - observed / space.spread(totals[..., 2:])

    random = seeded()
    drawn = _resampled(rows, random)[:, None]
    drawn = drawn + mass_draws(_IMAGINED, random) @ _imagined(space) * ratings.mean()
    estimate = from_draws(float(alpha(rows.sum(axis=0))), alpha(drawn))
    if not options.ordered:
        return estimate
    with np.errstate(divide="ignore", invalid="ignore"):
        return _with_jackknife(estimate, alpha(rows.sum(axis=0) - rows), ratings.mean())


def same_answer(shared: Positions) -> Statistic:
    """The chance that two reviewers of one item gave the very same answer."""
    if not len(shared):
        return Undefined(why=NOTHING_SHARED)
    given, repeats = np.unique(shared[:, ::2], axis=0, return_counts=True)
    ratings = np.bincount(given[:, 0], repeats)
    agreeing = np.bincount(given[:, 0], repeats * (repeats - 1)) / (ratings - 1)
    share = agreeing.sum() / ratings.sum()
    return around(share, *jeffreys_bounds(share * len(ratings), len(ratings)))


def _with_jackknife(estimate: Estimate, without_each: Numbers, ratings: float) -> Estimate:
    """Widen the interval to the jackknife's on Fisher's z. A bootstrap of squares is too narrow."""
    alphas, items = np.append(without_each, estimate.value), len(without_each)
    scores = np.log((1 + (ratings - 1) * alphas) / (1 - alphas))
    reach = stdtrit(items - 1, TAILS[1]) * np.sqrt((items - 1) * scores[:-1].var())
    if not np.isfinite(reach + scores[-1]):
        return estimate
    low, high = 1 - ratings * expit(np.log(ratings - 1) - scores[-1] + [reach, -reach]) / (
        ratings - 1
    )
    return around(estimate.value, min(estimate.low, low), max(estimate.high, high))


def _imagined(space: Space) -> Numbers:
    """One rating's row in an item that agrees and in one that does not, with any answer seen."""
    count, features = len(space.features), space.features.mean(axis=0)
    apart = float(space.spread(features)) * count / (count - 1)
    return np.array([[1, 0, *features], [1, apart, *features]])


def _resampled(rows: Numbers, random: np.random.Generator) -> Numbers:
    """A Bayesian bootstrap of the rows' sum. Very many different rows are dealt into blocks."""
    patterns, repeats = distinct_rows(rows)
    if len(patterns) > _MOST_ROWS:
        dealt = random.permutation(np.repeat(patterns, repeats.astype(int), axis=0))
        patterns = np.array([dealt[at::_MOST_ROWS].sum(axis=0) for at in range(_MOST_ROWS)])
        repeats = np.ones(_MOST_ROWS)
    return mass_draws(repeats, random) @ patterns
