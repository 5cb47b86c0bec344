"""Each method against another implementation, or against a figure worked out by hand."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta
from sklearn.metrics import cohen_kappa_score

from curation.agreement.inter_rater.cohen import cohen_kappa
from curation.agreement.inter_rater.fleiss import equally_rated, fleiss_kappa
from curation.agreement.inter_rater.gwet import gwet_ac1
from curation.agreement.inter_rater.krippendorff import krippendorff_alpha
from curation.agreement.rates.proportions import (
    StratumCount,
    effective_sample_size,
    proportion,
    weighted_proportion,
)
from curation.agreement.wording import decimal, percent
from curation.model.statistic import Estimate, Undefined

answer_pairs = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=30)


def table_of(pairs):
    table = np.zeros((5, 5))
    np.add.at(table, tuple(np.array(pairs).T), 1)
    return table


@given(answer_pairs, st.sampled_from(["plain", "linear", "quadratic"]))
def test_kappa_is_what_scikit_learn_gives_on_the_whole_scale(pairs, weighting):
    kappa = cohen_kappa(table_of(pairs), weighting)
    if len(np.unique(pairs)) == 1:
        assert "same" in kappa.why
    else:
        weights = None if weighting == "plain" else weighting
        expected = cohen_kappa_score(*np.array(pairs).T, labels=list(range(5)), weights=weights)
        assert kappa.value == pytest.approx(expected, abs=1e-9)


@given(answer_pairs)
def test_every_interval_holds_its_value_and_has_a_width(pairs):
    votes = np.eye(5)[np.array(pairs)].sum(axis=1)
    found = [cohen_kappa(table_of(pairs)), gwet_ac1(table_of(pairs)), fleiss_kappa(votes)]
    found += [krippendorff_alpha(votes, level) for level in ("nominal", "ordinal", "interval")]
    for each in found:
        if isinstance(each, Estimate):
            assert -1 <= each.low <= each.value <= each.high <= 1
            assert each.low < each.high


def test_rare_failures_sink_kappa_and_not_ac1():
    table = np.array([[118.0, 5], [2, 0]])
    assert cohen_kappa(table).value == pytest.approx(-0.0234, abs=1e-4)
    assert gwet_ac1(table).value == pytest.approx(0.9408, abs=1e-4)


def test_full_agreement_on_thirty_items_is_not_certainty():
    kappa = cohen_kappa(np.array([[27.0, 0], [0, 3]]))
    assert (kappa.value, kappa.high) == (1, 1)
    assert kappa.low < 0.65


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alphas_draws_close_in_on_the_librarys_value(level):
    votes = np.repeat([[3.0, 0, 0], [1, 1, 0], [0, 2, 1], [0, 0, 2], [1, 0, 2]], 20_000, axis=0)
    alpha = krippendorff_alpha(votes, level)
    assert alpha.high - alpha.low < 0.02
    assert (alpha.low + alpha.high) / 2 == pytest.approx(alpha.value, abs=0.001)


def test_fleiss_takes_the_items_with_the_commonest_number_of_ratings():
    votes = np.array([[3.0, 0], [0, 3], [2, 1], [1, 1]])
    assert len(equally_rated(votes)) == 3
    # Observed 7/9, and chance (5/9)^2 + (4/9)^2.
    assert fleiss_kappa(votes).value == pytest.approx((63 - 41) / (81 - 41))


@pytest.mark.parametrize(
    ("items", "failing", "kappa"), [(30, 0.1, 0.2), (30, 0.1, 0.7), (40, 0.1, 0.5), (75, 0.1, 0.2)]
)
def test_kappas_interval_covers_where_failures_are_few(items, failing, kappa):
    shares = np.array([1 - failing, failing])
    cells = kappa * np.diag(shares) + (1 - kappa) * np.outer(shares, shares)
    drawn = np.random.default_rng(0).multinomial(items, cells.ravel(), 2000)
    drawn[:, 1:3].sort(axis=1)  # Which rater is which changes nothing, and halves the work.
    tables, repeats = np.unique(drawn, axis=0, return_counts=True)
    found = [cohen_kappa(table.reshape(2, 2).astype(float)) for table in tables]
    held = [np.nan if each.value is None else each.low <= kappa <= each.high for each in found]
    assert 0.925 < np.nanmean(np.repeat(held, repeats)) < 0.99


def test_a_proportion_has_the_jeffreys_interval():
    share = proportion(3, 10)
    assert (share.low, share.high) == pytest.approx(beta.ppf([0.025, 0.975], 3.5, 7.5))
    assert (proportion(0, 10).low, proportion(10, 10).high) == (0, 1)
    assert isinstance(proportion(0, 0), Undefined)


def test_random_labels_are_worth_their_number():
    for total, share in product((10, 30, 500), (0, 0.5, 0.9)):
        assert effective_sample_size(proportion(round(share * total), total)) == total


def test_strata_weigh_by_their_size_in_any_order():
    strata = [StratumCount("pass", 900, 20, 19), StratumCount("fail", 100, 20, 5)]
    assert weighted_proportion(strata).value == pytest.approx(0.9 * 0.95 + 0.1 * 0.25)
    assert weighted_proportion(strata) == weighted_proportion(strata[::-1])


def test_sizes_counted_in_a_small_pool_widen_the_interval():
    strata = [StratumCount("pass", 60, 30, 30), StratumCount("fail", 40, 30, 0)]
    known, sampled = weighted_proportion(strata), weighted_proportion(strata, sizes_sampled=True)
    assert sampled.high - sampled.low > 2 * (known.high - known.low)


def test_many_small_strata_do_not_drag_the_interval_towards_a_half():
    share = weighted_proportion([StratumCount(str(at), 100, 3, 3) for at in range(20)])
    assert share.low > 0.92


@pytest.mark.parametrize("labels", [1, 2, 6])
def test_many_thin_strata_are_no_surer_than_as_many_random_labels(labels):
    hits = np.random.default_rng(0).binomial(labels, 0.6, 200)
    share = weighted_proportion([StratumCount(str(at), 99, labels, n) for at, n in enumerate(hits)])
    assert effective_sample_size(share) == pytest.approx(200 * labels, rel=0.15)


def test_a_share_is_undefined_while_a_stratum_has_no_label():
    strata = [StratumCount("pass", 900, 20, 19), StratumCount("error", 3, 0, 0)]
    assert "'error'" in weighted_proportion(strata).why


def test_a_share_close_to_all_is_not_worded_as_all():
    assert percent(Estimate(value=0.9996, low=0.97, high=1)) == "99.9% (97 to 100%)"
    assert decimal(Estimate(value=-0.001, low=-0.2, high=0.2)) == "0.00 (-0.20 to 0.20)"
