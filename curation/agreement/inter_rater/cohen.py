"""Cohen's kappa, plain (Cohen, 1960) and weighted (Cohen, 1968).

    kappa = 1 - sum(w * observed) / sum(w * expected)

`observed` is two raters' table of answers, `expected` the product of its margins, and `w` the
cost of each disagreement. The table has a row and a column for every option, used or not.
"""

from typing import Literal

import numpy as np

from curation.agreement.intervals import Numbers, from_draws, imagined_draws, mass_draws, seeded
from curation.model.statistic import Statistic, Undefined

Weighting = Literal["plain", "linear", "quadratic"]

NO_SHARED_ITEMS = "These raters have no items in common."
ALL_THE_SAME = "Every answer was the same, so chance explains all agreement."


def cohen_kappa(
    table: Numbers, weighting: Weighting = "plain", draws: Numbers | None = None
) -> Statistic:
    """Compute kappa, which is 0.70 for [[40, 9], [6, 45]]. Statistics may share `draws`."""
    if not table.any():
        return Undefined(why=NO_SHARED_ITEMS)
    if np.count_nonzero(table.sum(axis=0) + table.sum(axis=1)) == 1:
        return Undefined(why=ALL_THE_SAME)
    costs = disagreement_costs(len(table), weighting)
    draws = table_draws(table) if draws is None else draws
    return from_draws(float(kappa_of(table, costs)), kappa_of(draws, costs))


def table_draws(table: Numbers) -> Numbers:
    """Make Dirichlet draws of the table, in pairs: one for each bound of the interval."""
    return mass_draws(table, seeded())[:, None] + imagined_draws(len(table))


def disagreement_costs(options: int, weighting: Weighting) -> Numbers:
    steps: Numbers = np.abs(np.subtract.outer(np.arange(options), np.arange(options))).astype(float)
    if weighting == "plain":
        return np.sign(steps)
    return steps if weighting == "linear" else steps**2


def kappa_of(tables: Numbers, costs: Numbers) -> Numbers:
    """Compute kappa for a stack of tables. scikit-learn takes one, and an interval needs 4,000."""
    rows, columns = np.einsum("...ij->...i", tables), np.einsum("...ij->...j", tables)
    observed = np.einsum("...ij,ij->...", tables, costs)
    expected = np.einsum("...j,...j->...", rows @ costs, columns) / np.einsum("...i->...", rows)
    with np.errstate(divide="ignore", invalid="ignore"):
        kappas: Numbers = 1 - observed / expected
    return kappas
