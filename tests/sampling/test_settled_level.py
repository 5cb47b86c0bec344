"""What `traffic --check` says of a history. The simulation is the benchmark's, with fewer runs."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from benchmarks.traffic_alarms import DAY, RISEN, STEADY, outcomes
from curation.sampling.traffic.alarms import check_traffic
from curation.sampling.traffic.periods import commonest_models


def day(number, errors, size=200, latency=300.0, model="m"):
    return pd.DataFrame(
        {
            "start": number * float(DAY),
            "model": model,
            "signals": (np.arange(size) < errors).astype(int),
            "latency_ms": latency * np.linspace(0.5, 1.5, size),
            "tokens": np.nan,
            "cost_usd": np.nan,
            "duration": np.nan,
        }
    )


def days(errors, **alike):
    return [day(number, each, **alike) for number, each in enumerate(errors)]


def check(*parts):
    return check_traffic(pd.concat(parts, ignore_index=True), "day")


def test_steady_traffic_seldom_raises_an_alarm_and_is_mostly_called_steady():
    found = sum((outcomes(*scene, a_day=200, runs=8) for scene in STEADY.values()), Counter())
    assert found["rose"] <= 0.01 * found.total()
    assert found["steady"] >= 0.85 * found.total()


@pytest.mark.parametrize("scene", RISEN)
def test_a_jump_or_a_climb_stays_flagged_while_it_lasts(scene):
    assert outcomes(*RISEN[scene], a_day=200, runs=2) == {"rose": 8}


@pytest.mark.parametrize(
    ("errors", "outcome"),
    [
        ([4] * 5 + [80] * 400, "rose"),
        ([4] * 5 + [80] * 5 + [40] * 5, "rose"),
        ([80] * 9 + [4] * 5 + [40] * 2, "rose"),
        ([80, 4, 80], "rose"),
        ([4] * 5 + [80] * 3 + [4], "steady"),
        ([80] * 5 + [4] * 5, "steady"),
        ([40] * 5 + [16] * 2 + [40], "steady"),
        ([70] * 4 + [5] * 2 + [70] * 3, "rose"),
        ([70] * 4 + [5] + [70] * 20, "rose"),
        ([200] * 6, "cannot_tell"),
    ],
)
def test_the_settled_level_is_the_lowest_that_held(errors, outcome):
    assert check(*days(errors)).outcome == outcome


def test_a_recovery_is_reported_as_a_fall():
    [move] = check(*days([4, 4, 80, 80, 4])).moves
    assert (move.before, move.after) == (0.4, 0.02)


def test_a_slow_climb_in_latency_is_flagged_and_a_slight_drift_is_not():
    climb = check(*(day(n, 0, latency=300 * 1.01**n) for n in range(50)))
    assert {move.quantile for move in climb.moves if move.rose} == {"p50", "p95"}
    drift = check(day(0, 1000, 50_000), day(1, 1200, 50_000, latency=315))
    assert (drift.outcome, drift.moves) == ("steady", [])


def test_a_rise_in_one_small_model_is_named():
    found = check(*days([60] * 6, size=3000), *days([0, 1, 0, 12, 12, 12], size=30, model="small"))
    assert "small" in {move.model for move in found.moves if move.rose}


def test_models_that_were_redacted_to_one_number_are_not_one_model():
    assert commonest_models(pd.concat([day(0, 0), day(0, 0, model="<PERSON_1>")])) == ["m"]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (days([0, 0, 0], size=10), "needs 20"),
        (days([0, 4], size=20), "may be as high as"),
        ([*days([4] * 5), day(5, 2, size=6)], "has 6 conversations"),
        ([*days([4] * 5), day(9, 0, size=6)], "has 6 conversations"),
        (days([4] * 5 + [13]), "may be chance"),
        ([*days([4] * 3), day(3, 4, latency=np.nan)], "Latency is logged for most"),
        ([*days([4] * 3), day(np.nan, 60, size=60)], "60 conversations with no time"),
    ],
)
def test_what_was_not_shown_is_not_steady(parts, cause):
    found = check(*parts)
    assert found.outcome == "cannot_tell"
    assert cause in found.why


def test_a_day_that_has_barely_begun_neither_hides_a_rise_nor_blocks_an_all_clear():
    assert check(*days([4, 4, 80]), day(3, 0, size=15)).outcome == "rose"
    calm = check(*days([4, 4, 4]), day(3, 0, size=3))
    assert (calm.outcome, calm.start) == ("steady", 2 * DAY)


def test_a_new_model_is_held_to_the_errors_before_it_while_they_last():
    for since in ([5], [5, 6, 7, 8]):
        new = (day(n, 8, size=8, model="new") for n in since)
        found = check(*days([60] * (since[-1] + 1), size=1000), *new)
        assert {move.model for move in found.moves if move.rose} == {"new"}
    assert check(*days([8] * 6), day(5, 1, size=30, latency=330, model="new")).outcome == "steady"


def test_a_model_that_has_always_failed_is_not_steady():
    found = check(*days([4] * 5, size=900), *days([12] * 5, size=12, model="broken"))
    assert (found.outcome, "for broken failed" in found.why) == ("cannot_tell", True)


@pytest.mark.parametrize(
    ("latencies", "outcome"),
    [
        ([270, 330, 290, 340, 280, 310, 265, 300, 345], "steady"),
        ([300, 420], "cannot_tell"),
        ([270, 330, 290, 340, 280, 310, 265, 300, 700], "rose"),
        ([2000, 2100, 1900, 300, 310, 2000, 2050], "rose"),
        ([300, 3000, 300, 3000, 300, 3000], "rose"),
    ],
)
def test_latency_must_stand_out_from_its_variation_between_days(latencies, outcome):
    parts = (day(n, 0, size=2000, latency=each) for n, each in enumerate(latencies))
    assert check(*parts).outcome == outcome
