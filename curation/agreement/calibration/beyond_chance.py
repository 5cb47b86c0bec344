"""A judge's agreement with people beyond chance, for a question that no answer passes.

    kappa = 1 - mean distance(people, judge) / the same if their answers were paired by chance

This is Cohen's weighted kappa (1968), with the distance that suits the question. A judge that
ignores what it reads gets 0, whichever answers it likes to give.

A miss is as far from people's answer as their other answers are on average, which is 1 for options
without an order. It adds nothing to the chance term, so a judge cannot gain by declining to answer.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curation.agreement.inter_rater.cohen import disagreement_costs
from curation.agreement.inter_rater.unlisted import Space
from curation.agreement.intervals import Numbers, from_draws, mass_draws, seeded
from curation.agreement.options import Options
from curation.agreement.reports import BeyondChance, Measure
from curation.model.statistic import Statistic, Undefined

ONE_ANSWER = "People gave the same answer to all of these, so no judge can do better than chance."
# For the lower and the upper bound: imaginary items that agree, and that disagree.
_IMAGINED = np.array([[0.4, 0.8], [0.8, 0.4]])
_MOST_ROWS = 1000


class Answered(NamedTuple):
    """One item. It is a miss if people or the judge gave no answer."""

    people: str | None
    judge: str | None
    weight: float


def measure_for(options: Options) -> Measure:
    if options.ordered:
        return "quadratic kappa"
    return "Jaccard kappa" if options.unlisted else "kappa"


def beyond_chance(
    options: Options, answered: Sequence[Answered], at_worst: Sequence[Answered]
) -> BeyondChance:
    """Measure a judge on the items that both `answered`, and with the misses among them."""
    kappa = worst = _kappa(options, answered)
    if kappa.value is not None and len(at_worst) > len(answered):
        worst = _kappa(options, at_worst)
    return BeyondChance(measure=measure_for(options), kappa=kappa, at_worst=worst)


def kappa_change(options: Options, old: Sequence[Answered], new: Sequence[Answered]) -> Statistic:
    """The new version's kappa minus the old one's. Each draw weights both versions' items alike."""
    if len({each.people for each in new}) < 2:
        return Undefined(why=ONE_ANSWER)
    scale = _Scale(options, [*old, *new])
    rows = np.hstack([scale.rows(old), scale.rows(new)])
    agrees, differs = scale.imagined()
    # So that a version is not called better for an item or two, each may have mended one.
    imagined = np.array([[*agrees, *differs], [*differs, *agrees]])
    random = seeded()
    drawn = _resampled(rows, new, random) + mass_draws(np.full(2, 0.5), random) @ imagined

    def change(totals: Numbers) -> Numbers:
        before, after = np.split(totals, 2, axis=-1)
        return scale.kappa(after) - scale.kappa(before)

    return from_draws(float(change(_weights(new) @ rows)), change(drawn))


def _kappa(options: Options, items: Sequence[Answered]) -> Statistic:
    if len({each.people for each in items} - {None}) < 2:
        return Undefined(why=ONE_ANSWER)
    scale, random = _Scale(options, items), seeded()
    rows = scale.rows(items)
    drawn = _resampled(rows, items, random)[:, None]
    drawn = drawn + mass_draws(_IMAGINED, random) @ scale.imagined()
    return from_draws(float(scale.kappa(_weights(items) @ rows)), scale.kappa(drawn))


class _Scale:
    """Reduces each item to a row, so that kappa follows from any weighted sum of the rows.

    A row holds 1, the distance, whether each party answered, and the features of both answers.
    """

    def __init__(self, options: Options, items: Sequence[Answered]) -> None:
        options = options.among(filter(None, (said for each in items for said in each[:2])))
        size = len(options.values)
        self._at: dict[str | None, int] = {each: at for at, each in enumerate(options.values)}
        self._at[None] = size
        if options.unlisted:
            self._space = Space.of(options, np.arange(size))
        else:
            costs = disagreement_costs(size, "quadratic" if options.ordered else "plain")
            self._space = Space(np.eye(size), costs)

    def rows(self, items: Sequence[Answered]) -> Numbers:
        form, nothing = self._space.form, self._at[None]
        features = np.vstack([self._space.features, np.zeros(len(form))])
        people, judge = np.array([[self._at[said] for said in each[:2]] for each in items]).T
        known, given = people != nothing, judge != nothing
        masses = np.bincount(people[known], _weights(items)[known], nothing + 1)
        shares = masses / masses.sum()
        misses = features @ form @ (shares @ features) / (1 - shares)
        misses[nothing] = shares @ misses
        distances = np.einsum("ij,ij->i", features[people] @ form, features[judge])
        distances = np.where(known & given, distances, misses[people])
        ones = np.ones(len(items))
        return np.column_stack([ones, distances, known, given, features[people], features[judge]])

    def imagined(self) -> Numbers:
        """The rows of an item that agrees and of one that does not, with any of the answers.

        A few large gaps make up most of a squared distance, and a small sample often lacks them.
        So the imaginary gap is drawn from all gaps in proportion to their size.
        """
        features = self._space.features
        some = features[np.unique(np.linspace(0, len(features) - 1, _MOST_ROWS).astype(int))]
        gaps, mean = some @ self._space.form @ some.T, features.mean(axis=0)
        apart = np.square(gaps).sum() / gaps.sum()
        return np.array([[1, distance, 1, 1, *mean, *mean] for distance in (0, apart)])

    def kappa(self, totals: Numbers) -> Numbers:
        items, distance, known, given = np.moveaxis(totals[..., :4], -1, 0)
        people, judge = np.split(totals[..., 4:], 2, axis=-1)
        by_chance = np.einsum("...i,...i->...", people @ self._space.form, judge) / (known * given)
        kappas: Numbers = 1 - distance / items / by_chance
        return kappas


def _weights(items: Sequence[Answered]) -> Numbers:
    return np.array([each.weight for each in items])


def _resampled(rows: Numbers, items: Sequence[Answered], random: np.random.Generator) -> Numbers:
    """A Bayesian bootstrap of the weighted sum. Very many different rows are dealt into blocks."""
    patterns, repeats = np.unique(rows * _weights(items)[:, None], axis=0, return_counts=True)
    if len(patterns) > _MOST_ROWS:
        dealt = random.permutation(np.repeat(patterns, repeats, axis=0))
        patterns = np.array([dealt[at::_MOST_ROWS].sum(axis=0) for at in range(_MOST_ROWS)])
        repeats = np.ones(_MOST_ROWS, dtype=int)
    return mass_draws(repeats.astype(float), random) @ patterns
