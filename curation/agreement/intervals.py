"""Intervals from seeded posterior draws, so that one table always gives one answer."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from curation.model.statistic import Estimate

Numbers = NDArray[np.float64]

DRAWS = 4000
TAILS = (0.025, 0.975)


def seeded() -> np.random.Generator:
    """A fresh generator for each statistic, so none depends on what was computed before it."""
    return np.random.default_rng(1960)


def mass_draws(counts: Numbers, random: np.random.Generator) -> Numbers:
    """`DRAWS` arrays shaped like `counts`. Each, over its sum, is a Dirichlet(counts) draw."""
    return random.standard_gamma(counts, size=(DRAWS, *counts.shape))


def from_draws(value: float, draws: Numbers) -> Estimate:
    """The middle 95% of the draws. With two columns, each bound comes from its own."""
    for_low, for_high = draws.T if draws.ndim == 2 else (draws, draws)
    low = np.quantile(for_low[np.isfinite(for_low)], TAILS[0])
    high = np.quantile(for_high[np.isfinite(for_high)], TAILS[1])
    return around(value, low, high)


def leaning_priors(options: int) -> Numbers:
    """The imaginary items in a table of answers: for its lower bound, and for its upper.

    With thirty items a cell is often empty by luck, and a bootstrap takes it for impossible. Each
    bound imagines 1.2 more items, two thirds of them of the kind that would move it outwards.
    """
    agreeing = np.eye(options) / options
    disagreeing = (1 - np.eye(options)) / max(options * (options - 1), 1)
    return np.array([0.4 * agreeing + 0.8 * disagreeing, 0.8 * agreeing + 0.4 * disagreeing])


@cache
def imagined_draws(options: int) -> Numbers:
    """Draws of those items, to add to the draws of any table. Gamma variables add their shapes."""
    draws = mass_draws(leaning_priors(options), np.random.default_rng(1968))
    draws.flags.writeable = False
    return draws


def around(value: float, low: float, high: float) -> Estimate:
    """A prior pulls an interval off an extreme value such as 100%, so it is stretched back."""
    value, low, high = (round(float(each), 12) + 0.0 for each in (value, low, high))
    return Estimate(value=value, low=min(low, value), high=max(high, value))
