import random
from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, fisher_exact

from benchmarks.gate_noise import (
    DROPS,
    Scene,
    evenly,
    in_one,
    said_to_be_detectable,
    share_not_passed,
)
from curation.gate.noise import Table, case_p_value, drop_p_value, flips_p_value
from tests.gate.scenes import gated

RUNS = st.tuples(st.integers(0, 2), st.integers(0, 2)).filter(any)
TABLES = st.builds(lambda before, after: Table(*before, *after), RUNS, RUNS)


@pytest.mark.parametrize(
    ("scene", "cases"),
    [
        (Scene(), 10),
        (Scene(), 60),
        (Scene(0.7), 20),
        (Scene(None, live=True), 30),
        (Scene(time_outs=0.1, live=True), 30),
    ],
)
def test_an_unchanged_application_passes_nineteen_times_in_twenty(scene, cases):
    assert share_not_passed(scene, cases, runs=1000) <= 0.05


@pytest.mark.parametrize("drop", DROPS)
def test_a_drop_of_fifteen_points_is_caught_nine_times_in_ten(drop):
    assert share_not_passed(Scene(0.9, DROPS[drop]), 60, runs=200) >= 0.9


@pytest.mark.parametrize("cases", [1, 10, 1000, 20_000])
def test_ten_passes_and_then_ten_fails_are_caught_in_a_set_of_any_size(cases):
    assert share_not_passed(Scene(0.5, in_one, attempts=10), cases, runs=2) == 1


def test_the_drop_said_to_be_detectable_is_detected_about_four_times_in_five():
    said = said_to_be_detectable(60)
    assert 0.72 <= share_not_passed(Scene(0.9, evenly(said)), 60, runs=300) <= 0.92


def shuffles(table):
    """The table, for every way in which its attempts could have fallen in the two runs."""
    results = [True] * (table.passed_before + table.passed)
    results += [False] * (table.failed_before + table.failed)
    for later in combinations(results, table.tried):
        earlier = sum(results) - sum(later)
        yield Table(earlier, table.tried_before - earlier, sum(later), table.tried - sum(later))


@given(st.lists(TABLES, max_size=2))
def test_the_p_values_are_those_of_trying_every_shuffle(tables):
    every = list(product(*map(shuffles, tables)))

    def share(measure):
        seen = sum(map(measure, tables))
        return float(Fraction(sum(sum(map(measure, each)) >= seen for each in every), len(every)))

    assert drop_p_value(tables) == pytest.approx(share(lambda table: table.failed))
    assert flips_p_value(tables) == pytest.approx(share(lambda table: table.is_flipped))


@given(st.builds(Table, *[st.integers(1, 30), st.integers(0, 30)] * 2))
def test_one_case_is_tested_as_scipy_s_fisher_test_has_it(table):
    expected = fisher_exact([table[:2], table[2:]], alternative="greater").pvalue
    assert case_p_value(table) == pytest.approx(expected)


def test_with_one_attempt_each_it_is_the_sign_test_however_many_cases_changed():
    tables = [Table(0, 1, 1, 0)] * 5_000 + [Table(1, 0, 0, 1)] * 5_200
    assert drop_p_value(tables) == pytest.approx(binom.cdf(5_000, 10_200, 0.5))


def attempts(random_, chances, count):
    return ["".join("PF"[random_.random() >= chance] for _ in range(count)) for chance in chances]


def damaged(random_, letters):
    """Some attempts lost, and some turned into errors."""
    lost, errored = random_.choice([(0.3, 0), (0, 0.2), (0.8, 0), (0.3, 0.1)])
    kept = (letter for letter in letters if random_.random() >= lost)
    return "".join("E" if random_.random() < errored else letter for letter in kept) or letters[0]


@pytest.mark.parametrize("seed", range(150))
def test_losing_outputs_never_makes_a_pass_of_a_case_that_failed_every_attempt(seed):
    random_ = random.Random(seed)
    count, others = random_.choice([1, 2, 3, 5, 10]), random_.choice([1, 5, 30])
    # Among flaky cases it takes ten attempts to show that one is broken.
    chances = [random_.choice([1, 1, 0, 0.8 if count == 10 else 1]) for _ in range(others)]
    baseline = gated(" ".join(["P" * count, *attempts(random_, chances, count)]))
    limits = random_.choice([{}, {"baseline": baseline}, {"baseline": baseline, "tolerance": 0.5}])
    run = ["F" * count, *attempts(random_, chances, count)]
    assert gated(" ".join(run), **limits).outcome != "pass"
    for _ in range(4):
        first = random_.choice([damaged(random_, run[0]), "-", "E" * count, "F"])
        rest = random_.choice([run[1:], [damaged(random_, each) for each in run[1:]]])
        assert gated(" ".join([first, *rest]), **limits).outcome != "pass", (first, rest)


@pytest.mark.parametrize("seed", range(60))
def test_hiding_the_fails_of_cases_that_never_passed_keeps_a_drop_from_passing(seed):
    random_ = random.Random(seed)
    baseline = gated(" ".join(attempts(random_, [0.9] * 30, 3)))
    run = ["FFF"] * 5 + attempts(random_, [0.9] * 25, 3)
    hidden = [damaged(random_, each) if "P" not in each else each for each in run]
    outcomes = [gated(" ".join(each), baseline=baseline).outcome for each in (run, hidden)]
    assert outcomes[0] == "pass" or outcomes[1] != "pass"
