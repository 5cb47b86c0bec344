"""Intervals from seeded posterior draws, so that one table always gives one answer."""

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
    """The middle 95% of the draws."""
    low, high = np.quantile(draws[np.isfinite(draws)], TAILS)
    return around(value, low, high)


def around(value: float, low: float, high: float) -> Estimate:
    """A prior pulls an interval off an extreme value such as 100%, so it is stretched back."""
    value, low, high = (round(float(each), 12) + 0.0 for each in (value, low, high))
    return Estimate(value=value, low=min(low, value), high=max(high, value))


def labels_worth(draws: Numbers) -> float:
    """How many random labels would pin a share down as tightly as these draws of it.

    After n random labels the Jeffreys posterior has the variance m(1 - m) / (n + 2).
    """
    draws = draws[np.isfinite(draws)]
    mean = float(draws.mean())
    return max(mean * (1 - mean) / float(draws.var()) - 2, 0.0)
