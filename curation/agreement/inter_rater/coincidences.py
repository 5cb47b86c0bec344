"""The table that Fleiss' kappa and Krippendorff's alpha share (Krippendorff, 2011).

Each ordered pair among an item's m ratings adds 1 / (m - 1) to the cell of its two answers.
`votes` has a row for each item, counting the reviewers who chose each option.
"""

import numpy as np

from curation.agreement.intervals import Numbers, from_draws, imagined_draws, mass_draws, seeded
from curation.model.statistic import Statistic, Undefined

NOTHING_SHARED = "No item has answers from two reviewers."
_PATTERNS_AT_ONCE = 500


def coincidences(votes: Numbers) -> Numbers:
    patterns, repeats = distinct_rows(votes)
    return np.tensordot(repeats, _of_each(patterns), axes=1)


def coincidence_draws(votes: Numbers) -> Numbers:
    """A Bayesian bootstrap over items (Rubin, 1981), in pairs: one for each bound.

    Items with the same votes are drawn together, so the cost does not grow with their number.
    """
    patterns, repeats = distinct_rows(votes)
    random = seeded()
    imagined = imagined_draws(votes.shape[1])
    draws: Numbers = (imagined + imagined.swapaxes(-1, -2)) * (votes.sum() / len(votes) / 2)
    for start in range(0, len(patterns), _PATTERNS_AT_ONCE):
        some = slice(start, start + _PATTERNS_AT_ONCE)
        weights = mass_draws(repeats[some], random)
        draws += np.tensordot(weights, _of_each(patterns[some]), axes=1)[:, None]
    return draws


def raw_agreement(votes: Numbers) -> Statistic:
    """The chance that two reviewers of one item gave the same answer."""
    if not len(votes):
        return Undefined(why=NOTHING_SHARED)
    value = diagonal_share(coincidences(votes))
    return from_draws(float(value), diagonal_share(coincidence_draws(votes)))


def diagonal_share(tables: Numbers) -> Numbers:
    shares: Numbers = np.einsum("...ii->...", tables) / np.einsum("...ij->...", tables)
    return shares


def distinct_rows(votes: Numbers) -> tuple[Numbers, Numbers]:
    """The distinct rows in order, and how often each occurs. `np.unique` is far slower."""
    rows = votes[np.lexsort(votes.T[::-1])]
    starts = np.flatnonzero(np.diff(rows, axis=0, prepend=np.nan).any(axis=1))
    return rows[starts], np.diff(starts, append=len(rows)).astype(float)


def _of_each(patterns: Numbers) -> Numbers:
    pairs = patterns[:, :, None] * (patterns[:, None, :] - np.eye(patterns.shape[1]))
    tables: Numbers = pairs / (patterns.sum(axis=1) - 1)[:, None, None]
    return tables
