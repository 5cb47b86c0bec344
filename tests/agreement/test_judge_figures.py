import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from curation.agreement.calibration.accuracy import LabelledSample, judge_figures
from curation.agreement.calibration.threshold import best_threshold
from curation.agreement.calibration.trust_status import assess
from curation.agreement.calibration.version_comparison import differences
from curation.agreement.rates.sample_design import Design

SIDES = ("pass", "fail")


def sample(tp, fn, fp, tn, sizes=None, prefix=""):
    kinds = [("pass", "pass")] * tp + [("pass", "fail")] * fn
    kinds += [("fail", "pass")] * fp + [("fail", "fail")] * tn
    people, verdicts = ({f"{prefix}{n}": kind[at] for n, kind in enumerate(kinds)} for at in (0, 1))
    design = Design(sizes, verdicts, "judge") if sizes else Design.random(people)
    return LabelledSample(design, people, verdicts, own_strata=bool(sizes))


def standing(*counts, **options):
    return assess(judge_figures([sample(*counts, **options)], SIDES))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((80, 2, 1, 19), "trusted"),
        ((80, 2, 15, 5), "not_trusted"),
        ((40, 40, 0, 20), "not_trusted"),
        ((27, 0, 0, 3), "not_enough_evidence"),
        ((100, 0, 0, 0), "not_enough_evidence"),
        ((5, 45, 0, 0), "not_trusted"),
    ],
)
def test_standing_needs_both_lower_bounds(counts, expected):
    assert standing(*counts).standing == expected


@given(st.integers(1, 300), st.integers(0, 100), st.sampled_from([None, {"pass": 5000}]))
def test_an_always_yes_judge_is_never_trusted(passes, fails, sizes):
    assert standing(passes, 0, fails, 0, sizes=sizes).standing != "trusted"


@pytest.mark.parametrize(
    ("missed", "caught", "settled"), [(1, 9, "trusted"), (5, 5, "not_trusted")]
)
def test_the_failures_asked_for_do_settle_it(missed, caught, settled):
    more = standing(100, 0, missed, caught).more_failures
    times = -(-(10 + more) // 10)
    assert standing(100, 0, missed * times, caught * times).standing == settled
    assert standing(100, 0, missed * (times - 2), caught * (times - 2)).standing != settled


def test_a_judge_right_on_the_bar_is_not_promised_an_answer():
    found = standing(100, 0, 30, 70)
    assert found.more_failures is None
    assert "hardly settle" in found.why


def test_a_judge_on_the_bar_after_few_labels_is_still_worth_more_labels():
    assert 20 <= standing(100, 0, 4, 9).more_failures <= 150


def test_labels_drawn_by_verdict_are_weighted_back():
    figures = judge_figures([sample(45, 10, 5, 40, sizes={"pass": 900, "fail": 100})], SIDES)
    # Of 1,000: 810 and 20 that people pass, 90 and 80 that they fail. As counted, TNR is 89%.
    assert figures.tnr.value == pytest.approx(80 / 170)
    assert figures.tpr.value == pytest.approx(810 / 830)
    assert figures.accuracy.value == pytest.approx(0.89)
    assert (figures.weighted, figures.table) == (True, [[45, 10], [5, 40]])


def test_weights_close_to_equal_give_the_jeffreys_interval():
    figures = judge_figures([sample(90, 5, 4, 16, sizes={"pass": 95, "fail": 21})], SIDES)
    assert figures.weighted
    expected = beta.ppf([0.025, 0.975], 16.5, 4.5)
    assert (figures.tnr.low, figures.tnr.high) == pytest.approx(expected, abs=0.015)


def test_strata_of_one_label_each_do_not_make_a_judge_look_certain():
    plain = sample(20, 4, 4, 12)
    sizes = {each: 100 + at for at, each in enumerate(plain.people)}
    thin = LabelledSample(
        Design(sizes, {each: each for each in sizes}), plain.people, plain.verdicts
    )
    found, expected = (judge_figures([each], SIDES).tnr for each in (thin, plain))
    assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.1)


def test_labels_on_the_judges_fails_alone_prove_nothing():
    figures = judge_figures([sample(0, 2, 0, 60, sizes={"pass": 900, "fail": 100})], SIDES)
    assert "'pass'" in figures.tnr.why


def test_a_queue_counts_by_its_labels_and_not_by_its_traffic():
    small = sample(5, 0, 5, 2, sizes={"pass": 900_000, "fail": 100_000}, prefix="s")
    figures = judge_figures([sample(400, 0, 0, 100), small], SIDES)
    assert figures.n == 512
    assert 0.93 < figures.tnr.value < 0.97


def test_a_paired_interval_finds_what_separate_ones_miss():
    old = sample(100, 0, 30, 30)
    new = LabelledSample(
        old.design, old.people, old.verdicts | {str(n): "fail" for n in range(100, 108)}
    )
    before, after = (judge_figures([each], SIDES).tnr for each in (old, new))
    change = differences([(old, new)], SIDES)
    assert before.high > after.low
    assert (change.tnr.value, change.mended, change.broken) == (pytest.approx(8 / 60), 8, 0)
    assert change.tnr.low > 0
    assert "better at catching failures" in change.conclusion


def test_two_versions_that_agree_are_not_said_to_differ():
    change = differences([(sample(20, 2, 3, 5),) * 2], SIDES)
    assert change.accuracy.low < change.accuracy.value == 0 < change.accuracy.high
    assert "may be chance" in change.conclusion


def test_the_suggested_threshold_is_a_round_number_between_the_sides():
    people = sample(5, 0, 0, 5)
    scores = dict(
        zip(people.people, [*np.linspace(0.7312, 1, 5), 0, 0.1, 0.2, 0.5, 0.62], strict=True)
    )
    assert best_threshold([people], scores) == 0.7
    assert best_threshold([sample(8, 0, 0, 2)], scores) is None
