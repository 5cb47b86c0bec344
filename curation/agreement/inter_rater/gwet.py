"""Gwet's AC1 (Gwet, 2008), which stays high where one answer is rare and kappa collapses.

    AC1 = (observed - chance) / (1 - chance),   chance = sum(p * (1 - p)) / (k - 1)

`p` is each option's share of both raters' answers, and `k` the number of options.
"""

import numpy as np

from curation.agreement.inter_rater.cohen import NO_SHARED_ITEMS, table_draws
from curation.agreement.intervals import Numbers, from_draws
from curation.model.statistic import Statistic, Undefined


def gwet_ac1(table: Numbers, draws: Numbers | None = None) -> Statistic:
    """Compute AC1. For [[118, 5], [2, 0]] it is 0.94, while kappa is -0.02."""
    if not table.any():
        return Undefined(why=NO_SHARED_ITEMS)
    if len(table) == 1:
        return Undefined(why="Only one option is known, so nobody could have disagreed.")
    draws = table_draws(table) if draws is None else draws
    return from_draws(float(_ac1_of(table)), _ac1_of(draws))


def _ac1_of(tables: Numbers) -> Numbers:
    total = np.einsum("...ij->...", tables)
    margins = np.einsum("...ij->...i", tables) + np.einsum("...ij->...j", tables)
    shares = margins / (2 * total[..., None])
    chance = np.einsum("...i,...i->...", shares, 1 - shares) / (tables.shape[-1] - 1)
    coefficients: Numbers = (np.einsum("...ii->...", tables) / total - chance) / (1 - chance)
    return coefficients
