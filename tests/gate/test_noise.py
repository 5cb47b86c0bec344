import random
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from curation.gate.comparison import weigh
from curation.gate.sign_flip import detectable_drop, sign_flip_p_value
from curation.model.run_report import Tally

STEADY = [0.9] * 60


def tally(chance, random_, time_outs):
    scored = sum(random_.random() >= time_outs for _ in range(3))
    passes = sum(random_.random() < chance for _ in range(scored))
    return Tally(passes=passes, fails=scored - passes, errors=3 - scored)


def comparisons(chances, time_outs=0.0, runs=300):
    random_ = random.Random(8)
    for _ in range(runs):
        pairs = [[tally(p, random_, time_outs) for p in (0.9, chance)] for chance in chances]
        scored = [pair for pair in pairs if all(each.errors < 3 for each in pair)]
        yield weigh(scored, noisy=False, tolerance=0.02)


def alarms(*arguments):
    found = [each.dropped for each in comparisons(*arguments)]
    return sum(found) / len(found)


@pytest.mark.parametrize("time_outs", [0, 0.1])
def test_noise_raises_at_most_one_false_alarm_in_twenty(time_outs):
    assert alarms(STEADY, time_outs, 1000) <= 0.05


@pytest.mark.parametrize("chances", [[0.75] * 60, [0.0] * 10 + [0.9] * 50], ids=["even", "in ten"])
def test_a_drop_of_fifteen_points_is_caught_nine_times_in_ten(chances):
    assert alarms(chances) >= 0.9


def test_the_drop_said_to_be_detectable_is_detected_about_four_times_in_five():
    said = [each.detectable_drop for each in comparisons(STEADY, runs=50)]
    assert 0.75 <= alarms([0.9 - sum(said) / len(said)] * 60) <= 0.92


def test_four_cases_can_detect_nothing():
    assert detectable_drop([0.0] * 4, [3] * 4, 0.02, before=1) is None


@given(st.lists(st.fractions(-1, 1, max_denominator=9), max_size=8))
def test_the_p_value_is_that_of_trying_every_flip(changes):
    flips = product((1, -1), repeat=len(changes))
    sums = [sum(sign * each for sign, each in zip(signs, changes, strict=True)) for signs in flips]
    exact = Fraction(sum(each <= sum(changes) for each in sums), len(sums))
    assert sign_flip_p_value([float(each) for each in changes]) == pytest.approx(float(exact))


def test_with_very_many_changes_it_is_still_the_sign_test():
    p_value = sign_flip_p_value([1.0] * 15_000 + [-1.0] * 15_300)
    assert p_value == pytest.approx(binom.cdf(15_000, 30_300, 0.5), abs=1e-4)
