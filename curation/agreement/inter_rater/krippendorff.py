"""Krippendorff's alpha (Krippendorff, 2011), which allows missing ratings.

    alpha = 1 - (n - 1) * sum(d * coincidences) / sum(d * outer(margins, margins))

`n` counts the ratings of shared items. The distance `d` between two answers is 0 or 1 (nominal),
or the squared difference of their mid-ranks (ordinal) or of their positions (interval).
"""

from typing import Literal

import krippendorff
import numpy as np

from curation.agreement.inter_rater.cohen import ALL_THE_SAME, disagreement_costs
from curation.agreement.inter_rater.coincidences import NOTHING_SHARED, coincidence_draws
from curation.agreement.intervals import Numbers, from_draws
from curation.model.statistic import Statistic, Undefined

Level = Literal["nominal", "ordinal", "interval"]


def krippendorff_alpha(votes: Numbers, level: Level = "nominal") -> Statistic:
    """Compute alpha. `votes` has a row for each shared item, with a count for each option."""
    if not len(votes):
        return Undefined(why=NOTHING_SHARED)
    if np.count_nonzero(votes.sum(axis=0)) == 1:
        return Undefined(why=ALL_THE_SAME)
    value = krippendorff.alpha(value_counts=votes.astype(int), level_of_measurement=level)
    return from_draws(value, _alphas_of(coincidence_draws(votes), level, votes.sum()))


def _alphas_of(tables: Numbers, level: Level, ratings: float) -> Numbers:
    margins = np.einsum("...ij->...i", tables)
    distances = _distances(margins, level)
    observed = np.einsum("...ij,...ij->...", distances, tables) * margins.sum(axis=-1)
    expected = np.einsum("...ij,...i,...j->...", distances, margins, margins)
    with np.errstate(divide="ignore", invalid="ignore"):
        alphas: Numbers = 1 - (1 - 1 / ratings) * observed / expected
    return alphas


def _distances(margins: Numbers, level: Level) -> Numbers:
    if level != "ordinal":
        return disagreement_costs(margins.shape[-1], "plain" if level == "nominal" else "quadratic")
    ranks: Numbers = margins.cumsum(axis=-1) - margins / 2
    return np.square(ranks[..., :, None] - ranks[..., None, :])
