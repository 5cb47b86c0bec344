"""How often the 95% intervals hold the true value, in seeded simulations.

    python benchmarks/interval_coverage.py [--repeats 1000] [--only kappa alpha trust]

Exits with 1 unless Cohen's kappa covers 93 to 97% on average, with no setting under 90%, and the
win rate of a random sample covers 93 to 97% in every setting. The win rate's is not simulated, but
added up over all possible samples.
A sample whose statistic is undefined has no interval, and is left out.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from scipy.stats import multinomial

from curation.agreement.calibration.accuracy import LabelledSample, judge_figures
from curation.agreement.calibration.trust_status import assess
from curation.agreement.inter_rater.cohen import (
    Weighting,
    cohen_kappa,
    disagreement_costs,
    kappa_of,
)
from curation.agreement.inter_rater.fleiss import fleiss_kappa
from curation.agreement.inter_rater.gwet import gwet_ac1
from curation.agreement.inter_rater.krippendorff import krippendorff_alpha
from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.inter_rater.unlisted import unlisted_alpha
from curation.agreement.intervals import Numbers
from curation.agreement.majority import TeamAnswers
from curation.agreement.options import FAIL, PASS, Options
from curation.agreement.rates.distribution import mean_of
from curation.agreement.rates.proportions import StratumCount, weighted_proportion
from curation.agreement.rates.sample_design import Design
from curation.agreement.rates.weighted_items import WeightedItems
from curation.agreement.rates.win_rate import Outcomes, win_rate
from curation.model.question_kinds.number import number_text
from curation.model.rubric import Question
from curation.model.statistic import Estimate, Statistic

ITEMS = (30, 50, 100, 200)
FAILURE_RATES = (0.1, 0.2, 0.3, 0.5)
KAPPAS = (0.2, 0.4, 0.6, 0.8)
SCALES = {"even": (0.2,) * 5, "skewed": (0.05, 0.1, 0.15, 0.3, 0.4)}
TO_TEN = {"even": (1 / 11,) * 11, "skewed": tuple(np.arange(1, 12) / 66)}

Random = np.random.Generator


class Setting(NamedTuple):
    name: str
    truth: float
    trial: Callable[[Random], Statistic]


def copying_raters(shares: Numbers, kappa: float) -> Numbers:
    """Two raters agree outright with the chance `kappa`, and otherwise answer independently."""
    return kappa * np.diag(shares) + (1 - kappa) * np.outer(shares, shares)


def slipping_raters(shares: Numbers, slip: float) -> Numbers:
    """Each rater misses the true grade by d steps with a chance that falls as `slip` ** d."""
    answers = slip ** disagreement_costs(len(shares), "linear")
    answers /= answers.sum(axis=1, keepdims=True)
    return answers.T @ np.diag(shares) @ answers


def on_tables(
    name: str, cells: Numbers, items: int, truth: float, method: Callable[[Numbers], Statistic]
) -> Setting:
    # Small tables repeat, and one table always gives one interval.
    once = cache(lambda counts: method(np.reshape(counts, cells.shape).astype(float)))
    return Setting(
        f"{items} items, {name}",
        truth,
        lambda random: once(tuple(random.multinomial(items, cells.ravel()))),
    )


def yes_no_settings(method: str) -> Iterator[Setting]:
    for items, failing, kappa in product(ITEMS, FAILURE_RATES, KAPPAS):
        cells = copying_raters(np.array([1 - failing, failing]), kappa)
        name, chance = f"{failing:.0%} failures, kappa {kappa}", 2 * failing * (1 - failing)
        if method == "kappa":
            yield on_tables(name, cells, items, kappa, cohen_kappa)
        else:
            yield on_tables(name, cells, items, (cells.trace() - chance) / (1 - chance), gwet_ac1)


def scale_settings(
    weighting: Weighting, scales: dict[str, tuple[float, ...]] = SCALES
) -> Iterator[Setting]:
    for items, (shape, shares) in product(ITEMS, scales.items()):
        models = {f"kappa {k}": copying_raters(np.array(shares), k) for k in (0.2, 0.5, 0.8)}
        models |= {f"slip {s}": slipping_raters(np.array(shares), s) for s in (0.1, 0.3)}
        for name, cells in models.items():
            truth = float(kappa_of(cells, disagreement_costs(len(shares), weighting)))
            method = partial(cohen_kappa, weighting=weighting)
            yield on_tables(f"{shape}, {name}", cells, items, truth, method)


def group_settings(
    method: Callable[[Numbers], Statistic], scales: list[tuple[float, ...]], missing: float
) -> Iterator[Setting]:
    """Three raters, who each give the true answer with the chance root(kappa), or else guess."""

    def trial(items: int, shares: Numbers, kappa: float, random: Random) -> Statistic:
        truths = random.choice(len(shares), (items, 1), p=shares)
        guesses = random.choice(len(shares), (items, 3), p=shares)
        answers = np.where(random.random((items, 3)) < np.sqrt(kappa), truths, guesses)
        given = random.random((items, 3, 1)) >= missing
        votes = (np.eye(len(shares))[answers] * given).sum(axis=1)
        return method(votes[votes.sum(axis=1) > 1])

    for items, shares, kappa in product((30, 100), scales, (0.2, 0.5, 0.8)):
        name = f"{items} items, shares {shares}, kappa {kappa}"
        yield Setting(name, kappa, partial(trial, items, np.array(shares), kappa))


def judged_sample(
    labels: int, failing: float, tpr: float, tnr: float, random: Random
) -> LabelledSample:
    """A pool of 1,000, with 30% of the labels drawn from the judge's fails."""
    fails = random.random(1000) < failing
    flagged = random.random(1000) < np.where(fails, tnr, 1 - tpr)
    wanted = min(round(0.3 * labels), int(flagged.sum()))
    read = [*np.flatnonzero(flagged)[:wanted], *np.flatnonzero(~flagged)[: labels - wanted]]
    verdicts = {str(each): FAIL if flagged[each] else PASS for each in read}
    people = {str(each): FAIL if fails[each] else PASS for each in read}
    design = Design({FAIL: int(flagged.sum()), PASS: int((~flagged).sum())}, verdicts, "judge")
    return LabelledSample(design, people, verdicts, own_strata=True)


def judge_settings(figure: str) -> Iterator[Setting]:
    def trial(labels: int, failing: float, skill: float, random: Random) -> Statistic:
        sample = judged_sample(labels, failing, skill, skill, random)
        found: Statistic = getattr(judge_figures([sample], (PASS, FAIL)), figure)
        return found

    for labels, failing, skill in product((30, 100), (0.1, 0.3), (0.7, 0.9)):
        name = f"{labels} labels, {failing:.0%} failures, TPR and TNR {skill}"
        yield Setting(name, skill, partial(trial, labels, failing, skill))


def strata_settings() -> Iterator[Setting]:
    def trial(rates: Numbers, labels: int, random: Random) -> Statistic:
        hits = random.binomial(labels, rates)
        counts = [StratumCount(str(at), 100 * (at + 1), labels, n) for at, n in enumerate(hits)]
        return weighted_proportion(counts)

    for strata, labels, rate in product((2, 5, 20), (40, 100), (0.6, 0.9)):
        rates = np.linspace(rate - 0.08, rate + 0.08, strata)
        truth = float(np.average(rates, weights=np.arange(1, strata + 1)))
        name = f"{labels} labels, {strata} strata, about {rate:.0%} pass"
        yield Setting(name, truth, partial(trial, rates, labels // strata))


def win_chances() -> Iterator[tuple[str, float, Numbers]]:
    """Win rates from 10 to 90% with up to half ties, where either side wins at least 2%."""
    for percent, ties in product(range(10, 91, 5), (0, 5, 10, 20, 30, 50)):
        chances = np.array([percent - ties / 2, ties, 100 - percent - ties / 2])
        if min(chances[::2]) >= 2:
            yield f"win rate {percent}%, {ties}% ties", percent / 100, chances / 100


def exact_win_coverage() -> dict[str, float]:
    """Weigh every possible sample by its chance, so that no figure is owed to luck."""
    found = {}
    for items in (30, 40, 50, 60, 75, 100, 200):
        counts = [(w, t, items - w - t) for w in range(items + 1) for t in range(items + 1 - w)]
        estimates = (Outcomes(*each).estimate() for each in counts)
        low, high = np.array([(each.low, each.high) for each in estimates]).T
        for name, truth, chances in win_chances():
            held = (low <= truth) & (truth <= high)
            found[f"{items} items, {name}"] = float(multinomial.pmf(counts, items, chances) @ held)
    return found


def weighted_win_settings() -> Iterator[Setting]:
    """Strata of unequal sizes with equally many labels, and win rates up to 20 points apart."""

    def trial(rates: Numbers, ties: float, labels: int, random: Random) -> Statistic:
        sides, strata = {}, {}
        for at, rate in enumerate(rates):
            chances = (rate - ties / 2, ties, 1 - rate - ties / 2)
            for item, side in enumerate(random.choice(("a", "tie", "b"), labels, p=chances)):
                sides[f"{at}.{item}"], strata[f"{at}.{item}"] = str(side), str(at)
        design = Design({str(at): 100 * (at + 1) for at in range(len(rates))}, strata)
        return win_rate(WeightedItems.of(design, TeamAnswers(sides)), sides, sides)

    for strata, labels, rate, ties in product((2, 5), (30, 100), (0.5, 0.7), (0, 0.1, 0.3)):
        rates = np.linspace(rate - 0.1, rate + 0.1, strata)
        truth = float(np.average(rates, weights=np.arange(1, strata + 1)))
        name = f"{labels} labels, {strata} strata, about {rate:.0%} wins, {ties:.0%} ties"
        yield Setting(name, truth, partial(trial, rates, ties, labels // strata))


Draw = Callable[[Random, tuple[int, int]], Numbers]
# Each has the variance 1.
NUMBERS: dict[str, Draw] = {
    "normal": lambda random, shape: random.normal(size=shape),
    "counts": lambda random, shape: random.poisson(1, shape).astype(float),
    "skewed": lambda random, shape: random.exponential(size=shape),
}


def alpha_of(question: Question, rows: list[list[str]]) -> Statistic:
    answers = {str(at): dict(zip("xyz", row, strict=False)) for at, row in enumerate(rows)}
    options = Options.of(question).among(each for row in rows for each in row)
    return unlisted_alpha(options, Ratings(options, answers).shared)


def number_settings() -> Iterator[Setting]:
    """Each rater gives the true number plus a normal error."""
    question = Question(key="k", prompt="?", kind="number")

    def trial(items: int, raters: int, draw: Draw, alpha: float, random: Random) -> Statistic:
        errors = random.normal(0, np.sqrt(1 / alpha - 1), (items, raters))
        numbers = (draw(random, (items, 1)) + errors).round(3)
        return alpha_of(question, [[number_text(each) for each in row] for row in numbers.tolist()])

    for items, raters, shape, alpha in product((30, 100), (2, 3), NUMBERS, (0.2, 0.5, 0.8)):
        name = f"{items} items, {raters} raters, {shape}, alpha {alpha}"
        yield Setting(name, alpha, partial(trial, items, raters, NUMBERS[shape], alpha))


def set_settings() -> Iterator[Setting]:
    """Each rater gives the true set of four options with the chance root(alpha), or another."""
    question = Question(key="k", prompt="?", kind="multi", options=("p", "q", "r", "s"))

    def trial(items: int, raters: int, rate: float, alpha: float, random: Random) -> Statistic:
        truths, guesses = (random.random((items, each, 4)) < rate for each in (1, raters))
        ticks = np.where(random.random((items, raters, 1)) < np.sqrt(alpha), truths, guesses)
        rows = [[";".join(compress("pqrs", each)) or "none" for each in row] for row in ticks]
        return alpha_of(question, rows)

    for items, raters, rate, alpha in product((30, 100), (2, 3), (0.1, 0.4), (0.2, 0.5, 0.8)):
        name = f"{items} items, {raters} raters, each option {rate:.0%}, alpha {alpha}"
        yield Setting(name, alpha, partial(trial, items, raters, rate, alpha))


def mean_settings() -> Iterator[Setting]:
    def trial(items: int, draw: Draw, random: Random) -> Statistic:
        scores = {str(at): x for at, x in enumerate(draw(random, (items, 1)).ravel())}
        equal = dict.fromkeys(scores, 1.0)
        return mean_of(scores, WeightedItems(equal, equal), (-np.inf, np.inf))

    for items, (shape, draw) in product((30, 100), NUMBERS.items()):
        yield Setting(f"{items} items, {shape}", shape != "normal", partial(trial, items, draw))


_TWO_OPTIONS: list[tuple[float, ...]] = [(0.9, 0.1), (0.7, 0.3), (0.5, 0.5)]
FAMILIES: dict[str, Callable[[], Iterator[Setting]]] = {
    "kappa, yes or no": partial(yes_no_settings, "kappa"),
    "kappa, five points, plain": partial(scale_settings, "plain"),
    "kappa, five points, linear": partial(scale_settings, "linear"),
    "kappa, five points, quadratic": partial(scale_settings, "quadratic"),
    "kappa, 0 to 10, quadratic": partial(scale_settings, "quadratic", TO_TEN),
    "AC1, yes or no": partial(yes_no_settings, "ac1"),
    "Fleiss, three raters": partial(group_settings, fleiss_kappa, _TWO_OPTIONS, 0),
    "alpha, nominal, 20% missing": partial(group_settings, krippendorff_alpha, _TWO_OPTIONS, 0.2),
    "alpha, ordinal, 20% missing": partial(
        group_settings, partial(krippendorff_alpha, level="ordinal"), list(SCALES.values()), 0.2
    ),
    "alpha, numbers": number_settings,
    "alpha, several choices": set_settings,
    "TPR, drawn by verdict": partial(judge_settings, "tpr"),
    "TNR, drawn by verdict": partial(judge_settings, "tnr"),
    "pass rate, stratified": strata_settings,
    "win rate, stratified": weighted_win_settings,
    "mean": mean_settings,
}


def coverage(setting: Setting, repeats: int, random: Random) -> float:
    found = [setting.trial(random) for _ in range(repeats)]
    held = [each.low <= setting.truth <= each.high for each in found if isinstance(each, Estimate)]
    return float(np.mean(held))


def times_trusted(tpr: float, tnr: float, repeats: int) -> float:
    random = np.random.default_rng(0)
    samples = (
        judged_sample(labels, failing, tpr, tnr, random)
        for labels, failing in product(ITEMS, FAILURE_RATES)
        for _ in range(max(repeats // 16, 1))
    )
    standings = [assess(judge_figures([each], (PASS, FAIL))).standing for each in samples]
    return standings.count("trusted") / len(standings)


def summarise(family: str, found: dict[str, float]) -> tuple[float, float, float]:
    """Print and return the lowest, the mean and the highest coverage."""
    worst, mean = min(found, key=found.__getitem__), float(np.mean(list(found.values())))
    lowest, highest = found[worst], max(found.values())
    figures = f"mean {mean:.1%}, highest {highest:.1%}, lowest {lowest:.1%}"
    print(f"{family}: {len(found)} settings, {figures}\n    at {worst}", flush=True)
    return lowest, mean, highest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    parser.add_argument("--only", nargs="+", default=[""], help="Families whose name starts so.")
    arguments, missed = parser.parse_args(), False
    for family, settings in FAMILIES.items():
        if family.startswith(tuple(arguments.only)):
            random = np.random.default_rng(0)
            found = {each.name: coverage(each, arguments.repeats, random) for each in settings()}
            lowest, mean, _ = summarise(family, found)
            missed |= family.startswith("kappa") and not (0.93 <= mean <= 0.97 and lowest >= 0.9)
    if (family := "win rate, random sample").startswith(tuple(arguments.only)):
        found = exact_win_coverage()
        for tied in (True, False):
            some = {name: x for name, x in found.items() if name.endswith(" 0% ties") != tied}
            lowest, _, highest = summarise(f"{family}, {'some' if tied else 'no'} ties", some)
            missed |= lowest < 0.93 or highest > 0.97
    if "trust".startswith(tuple(arguments.only)):
        always_yes = times_trusted(1, 0, arguments.repeats)
        print(f"An always-yes judge is trusted {always_yes:.1%} of the time.")
        print(f"One with TPR 95% and TNR 69%: {times_trusted(0.95, 0.69, arguments.repeats):.1%}.")
        missed |= always_yes > 0
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
