"""Fleiss' kappa (Fleiss, 1971).

    kappa = (observed - chance) / (1 - chance),   chance = sum(p ** 2)

`observed` is the share of agreeing pairs within items, and `p` each option's share of all answers.
That is Cohen's formula on the table of coincidences, whose two margins are the same.
"""

import numpy as np

from curation.agreement.inter_rater.cohen import cohen_kappa
from curation.agreement.inter_rater.coincidences import (
    NOTHING_SHARED,
    coincidence_draws,
    coincidences,
)
from curation.agreement.intervals import Numbers
from curation.model.statistic import Statistic, Undefined


def fleiss_kappa(votes: Numbers) -> Statistic:
    if not len(votes):
        return Undefined(why=NOTHING_SHARED)
    votes = equally_rated(votes)
    return cohen_kappa(coincidences(votes), draws=coincidence_draws(votes))


def equally_rated(votes: Numbers) -> Numbers:
    """Keep the items with the most common number of ratings. On a tie, the larger number wins."""
    ratings = votes.sum(axis=1).astype(int)
    items_with = np.bincount(ratings, minlength=1)
    kept: Numbers = votes[ratings == np.flatnonzero(items_with == items_with.max())[-1]]
    return kept
