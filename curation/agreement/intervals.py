"""Confidence intervals from seeded posterior draws, so that the same data gives the same result."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from curation.model.statistic import Estimate

Numbers = NDArray[np.float64]

DRAWS = 4000
TAILS = (0.025, 0.975)


def seeded() -> np.random.Generator:
    """Make a generator for one statistic, so that it does not depend on earlier ones."""
    return np.random.default_rng(1960)


def mass_draws(counts: Numbers, random: np.random.Generator) -> Numbers:
    """Draw `DRAWS` arrays shaped like `counts`. Normalised, each is a Dirichlet(counts) draw."""
    return random.standard_gamma(counts, size=(DRAWS, *counts.shape))


def from_draws(value: float, draws: Numbers) -> Estimate:
    """Take the middle 95% of the draws. With two columns, each bound uses its own column."""
    for_low, for_high = draws.T if draws.ndim == 2 else (draws, draws)
    low = np.quantile(for_low[np.isfinite(for_low)], TAILS[0])
    high = np.quantile(for_high[np.isfinite(for_high)], TAILS[1])
    return around(value, low, high)


def leaning_priors(options: int) -> Numbers:
    """The pseudo-counts to add to a table of answers, for its lower and its upper bound.

    With thirty items a cell is often empty by luck, and a bootstrap would treat it as impossible.
    Each bound adds 1.2 items, two thirds of them in the cells that move that bound outwards.
    """
    agreeing = np.eye(options) / options
    disagreeing = (1 - np.eye(options)) / max(options * (options - 1), 1)
    return np.array([0.4 * agreeing + 0.8 * disagreeing, 0.8 * agreeing + 0.4 * disagreeing])


@cache
def imagined_draws(options: int) -> Numbers:
    """Draws of those pseudo-counts. They can be added to any table's, as Gamma shapes add up."""
    draws = mass_draws(leaning_priors(options), np.random.default_rng(1968))
    draws.flags.writeable = False
    return draws


def around(value: float, low: float, high: float) -> Estimate:
    """Make an estimate, widening the interval if a prior has pulled it off a value like 100%."""
    value, low, high = (round(float(each), 12) + 0.0 for each in (value, low, high))
    return Estimate(value=value, low=min(low, value), high=max(high, value))
