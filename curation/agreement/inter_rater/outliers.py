"""Finding a reviewer who disagrees with the others more than they do with one another.

For each reviewer, items give two scores: how often the others agree with them, and how often the
others agree with one another. Welch's test (Welch, 1947) compares the two means, at 5% divided by
the number of reviewers, since somebody always comes last.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from curation.agreement.inter_rater.ratings import Positions, Ratings
from curation.agreement.intervals import Numbers

_FEWEST_ITEMS = 10
_SMALLEST_GAP = 0.1
_FALSE_ALARMS = 0.05


@dataclass(frozen=True)
class Outlier:
    """Such a reviewer. `leaning` is their share of passes minus the others' on the same items."""

    reviewer: str
    with_others: float
    among_others: float
    leaning: float


def outliers(ratings: Ratings) -> list[Outlier]:
    """Find the outliers, with the widest gap first. It takes at least three reviewers."""
    chosen = ratings.shared
    often = np.flatnonzero(np.bincount(chosen[:, 1]) >= _FEWEST_ITEMS)
    enough = {ratings.reviewers[at]: chosen[chosen[:, 1] == at] for at in often}
    level = _FALSE_ALARMS / max(len(enough), 1)
    usual = _agreeing(ratings.votes)
    found = (_outlier(ratings, usual, who, each, level) for who, each in sorted(enough.items()))
    return sorted(filter(None, found), key=lambda each: each.with_others - each.among_others)


def _outlier(
    ratings: Ratings, usual: Numbers, reviewer: str, chosen: Positions, level: float
) -> Outlier | None:
    rows, _, options = chosen.T
    others = ratings.votes[rows] - np.eye(ratings.votes.shape[1])[options]
    present = others.sum(axis=1)
    with_others = others[np.arange(len(rows)), options] / present
    among = usual.copy()
    among[rows] = _agreeing(others)
    among = among[~np.isnan(among)]
    if len(among) < _FEWEST_ITEMS or among.mean() - with_others.mean() < _SMALLEST_GAP:
        return None
    if _chance_of_gap(with_others, among) > level:
        return None
    passes = np.isin(ratings.options.values, ratings.options.passing).astype(float)
    leaning = passes[options] - others @ passes / present
    return Outlier(reviewer, with_others.mean(), among.mean(), leaning.mean())


def _agreeing(votes: Numbers) -> Numbers:
    """Each item's share of agreeing pairs, or NaN where it has no pair."""
    present = votes.sum(axis=1)
    with np.errstate(invalid="ignore"):
        shares: Numbers = (votes * (votes - 1)).sum(axis=1) / (present * (present - 1))
    return shares


def _chance_of_gap(lower: Numbers, higher: Numbers) -> float:
    """The one-sided p-value of Welch's test. `scipy.stats` would take a second to import."""
    variances = np.array([each.var(ddof=1) / len(each) for each in (lower, higher)])
    if not variances.any():
        return 0.0
    freedom = variances.sum() ** 2 / (variances**2 / [len(lower) - 1, len(higher) - 1]).sum()
    return float(stdtr(freedom, (lower.mean() - higher.mean()) / np.sqrt(variances.sum())))
