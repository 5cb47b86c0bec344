"""Runs that are near to a regression, and must not pass for a small difference."""

import pytest

from tests.gate.scenes import case, gated, lines, unsealed


@pytest.mark.parametrize("stray", ["PP", "PE", "PPP"])
def test_a_stray_extra_line_does_not_turn_newly_failing_cases_into_noise(stray):
    run = gated(f"F F F {stray}" + " P" * 6, baseline=gated("P " * 10))
    assert run.outcome == "regression"
    assert run.reasons == ("3 cases passed in the baseline and failed now.",)


@pytest.mark.parametrize("flaky_now", ["PPF", "PFF", "FFF", "PPP"])
def test_one_flaky_case_does_not_explain_another_that_stopped_passing(flaky_now):
    baseline = gated("PPP PPF" + " PPP" * 8)
    assert gated(f"FFF {flaky_now}" + " PPP" * 8, baseline=baseline).outcome != "pass"


@pytest.mark.parametrize(("attempts", "cases"), [(3, 10), (10, 10), (3, 100)])
def test_a_baseline_of_one_attempt_does_not_excuse_a_case_that_never_passes(attempts, cases):
    outputs = " ".join(["F" * attempts, *["P" * attempts] * (cases - 1)])
    run = gated(outputs, baseline=gated("P " * cases))
    assert run.outcome != "pass"
    assert run.cases[0].fall


def test_a_reply_that_a_critical_check_could_not_read_is_not_passed_over():
    unknown = {"role": "assistant", "content": [{"type": "hologram", "name": "refund"}]}
    outputs = [*lines("PP PPP PPP"), {"id": "c0", "output": unknown}]
    run = gated(outputs, unsealed(3))
    assert run.outcome == "cannot_tell"
    assert run.reasons == ("In 1 case, a critical check could not run on every reply.",)
    assert gated("PPE PPP PPP").outcome == "pass"


def test_a_critical_check_that_lacks_its_field_in_one_attempt_cannot_tell():
    critical = {"type": "tool_not_called", "name": "refund", "critical": True}
    outputs = [*lines("PPP", tool_calls=[]), *lines("P")]
    assert gated(outputs, unsealed([case("c0", checks=[critical])])).outcome == "cannot_tell"


def test_a_baseline_from_an_outage_gives_no_growth():
    baseline = gated(lines("P" + " E" * 9, latency_ms=100), unsealed(10))
    slow = [*lines("P", latency_ms=100), *lines("-" + " P" * 9, latency_ms=9000)]
    run = gated(slow, unsealed(10), baseline=baseline, max_growth={"latency_ms": 0.5})
    assert (run.outcome, run.baseline.growth) == ("cannot_tell", {})


@pytest.mark.parametrize(("attempts", "outcome"), [(1, "regression"), (3, "cannot_tell")])
def test_a_known_failure_that_fails_a_second_check_is_no_pass(attempts, outcome):
    checks = [{"type": "contains", "value": word} for word in ("sorry", "policy")]
    release = unsealed([case(name, expect=None, checks=checks) for name in ("c0", "c1")])

    def outputs(first):
        return [{"id": "c0", "output": first}, {"id": "c1", "output": "sorry, policy"}] * attempts

    baseline = gated(outputs("sorry"), release)
    assert gated(outputs("so sorry"), release, baseline=baseline).outcome == "pass"
    assert gated(outputs("go away"), release, baseline=baseline).outcome == outcome


def test_a_run_in_which_nothing_ever_passed_is_no_pass():
    assert gated("F F F", baseline=gated("F F F")).outcome == "cannot_tell"
