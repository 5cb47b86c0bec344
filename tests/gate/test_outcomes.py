from datetime import UTC, datetime

import pytest

from curation.gate.reports import wording
from curation.gate.selection import Selection
from curation.golden.case import Tombstone
from curation.model.proposal import Erasure
from tests.gate.scenes import case, gated, lines, unsealed


@pytest.mark.parametrize(
    ("attempts", "limits", "outcome", "counts"),
    [
        ("P P", {}, "pass", (2, 0, 0)),
        ("P F", {}, "regression", (1, 1, 0)),
        ("P PPF", {}, "regression", (1, 1, 0)),
        ("PP EP", {}, "pass", (2, 0, 0)),
        ("P EP", {}, "cannot_tell", (2, 0, 0)),
        ("PEEEEEEEEE " * 4, {"min_pass_rate": 0.9}, "cannot_tell", (4, 0, 0)),
        ("P EE", {}, "cannot_tell", (1, 0, 1)),
        ("P -", {}, "cannot_tell", (1, 0, 1)),
        ("F E", {}, "regression", (0, 1, 1)),
        ("P P P F", {"min_pass_rate": 0.75}, "pass", (3, 1, 0)),
        ("P P P F", {"min_pass_rate": 0.76}, "regression", (3, 1, 0)),
        ("PPF PFF PPPF PFFF", {"min_pass_rate": 0.5}, "pass", (0, 4, 0)),
        ("P PPC", {"min_pass_rate": 0}, "regression", (1, 1, 0)),
        ("P E E E", {"min_pass_rate": 0.9}, "cannot_tell", (1, 0, 3)),
        ("E E", {"min_pass_rate": 0}, "cannot_tell", (0, 0, 2)),
    ],
)
def test_outcomes_without_a_baseline(attempts, limits, outcome, counts):
    run = gated(attempts, **limits)
    assert (run.outcome, (run.passed, run.failed, run.errored)) == (outcome, counts)


@pytest.mark.parametrize(
    ("before", "after", "noisy", "outcome"),
    [
        ("P F", "P F", False, "pass"),
        ("P F", "F P", False, "regression"),
        ("P F", "F P", True, "pass"),
        ("P P", "P E", False, "cannot_tell"),
        ("P E", "P F", False, "regression"),
        ("E E", "P P", False, "cannot_tell"),
        ("C P", "C P", False, "regression"),
        ("P " * 20, "F " * 4 + "P " * 16, True, "pass"),
        ("P " * 20, "F " * 5 + "P " * 15, True, "regression"),
        ("PP " * 20, "PF " + "PP " * 19, False, "pass"),
        ("PP " * 20, "PF " * 5 + "PP " * 15, False, "regression"),
        ("PP " * 20, "PE " * 20, False, "cannot_tell"),
        ("P " * 300, "F " * 6 + "P " * 294, True, "cannot_tell"),
        ("P " * 1000, "F " * 15 + "P " * 985, True, "cannot_tell"),
        ("P P P", "F F F", True, "cannot_tell"),
        ("P P P P", "F P P P", True, "cannot_tell"),
        ("PPP " * 10, "FFF " * 4 + "PPP " * 6, False, "regression"),
        ("PPP " * 1000, "FFF " * 2 + "PPP " * 998, False, "regression"),
        ("PPP " * 100, "FFF " + "PPP " * 99, False, "cannot_tell"),
        ("PPP FFF " + "PPP " * 8, "FFF " + "PPP " * 9, False, "cannot_tell"),
        ("PPP " * 20, "F " + "P " * 19, False, "cannot_tell"),
        ("PPP " + "PPF " * 20, "FFF " + "FPF PPP " * 10, False, "pass"),
        ("PPPPPPPPPP " * 200, "PFFFFFFFFF " + "PPPPPPPPPP " * 199, False, "regression"),
        ("P " * 300, "F " * 7 + "P " * 293, True, "regression"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_outcomes_against_a_baseline(before, after, noisy, outcome):
    assert gated(after, baseline=gated(before), noisy=noisy).outcome == outcome


def test_every_case_weighs_the_same_however_often_it_was_tried():
    assert gated("PPPPPP F PFEE").pass_rate.value == 0.5


def test_only_cases_that_ask_and_expect_the_same_are_compared():
    cases = [
        case("c0", tags=["retagged"]),
        case("c1", input={"days": 99}),
        case("c2", expect={"decision": "ask"}),
        case("c3"),
    ]
    run = gated("P F F F", unsealed(cases), baseline=gated("P P P"))
    assert [each.change for each in run.cases] == ["same", "changed", "changed", "new"]
    assert (run.outcome, run.baseline.compared) == ("regression", 1)


@pytest.mark.parametrize("limits", [{}, {"noisy": True}, {"min_pass_rate": 0.1, "tolerance": 1}])
@pytest.mark.parametrize("attempts", ["F", "PPF"])
def test_a_new_case_that_fails_is_no_pass_until_a_baseline_accepts_it(limits, attempts):
    run = gated(f"P P {attempts}", baseline=gated("P P"), **limits)
    assert run.outcome == "regression"
    assert "To accept a known failure, use this run's --report as the baseline." in run.reasons[0]
    assert gated(f"P P {attempts}", baseline=run, **limits).outcome == "pass"
    assert gated("P P P", baseline=gated("P P"), **limits).outcome == "pass"


def test_a_known_failure_does_not_hide_a_critical_check_that_could_not_run():
    never = {"type": "tool_not_called", "name": "wipe", "critical": True}
    release = unsealed([case("c0"), case("c1", checks=[never])])
    baseline = gated(lines("P F", tool_calls=[]), release)
    assert gated(lines("P F", tool_calls=[]), release, baseline=baseline).outcome == "pass"
    run = gated(lines("P F"), release, baseline=baseline)
    assert (run.outcome, "no tool_calls" in run.cases[1].why) == ("cannot_tell", True)


def test_growth_that_few_cases_report_is_unknown():
    baseline, limit = gated(lines("P P P P", tokens=100), unsealed(4)), {"tokens": 0.2}
    outputs = [*lines("P - - -", tokens=100), *lines("- P P P")]
    assert gated(outputs, unsealed(4), baseline=baseline, max_growth=limit).outcome == "cannot_tell"


def test_a_new_shared_check_changes_every_case():
    release = unsealed(2, shared=[{"type": "valid_json"}])
    assert gated("P P", release, baseline=gated("P P")).outcome == "cannot_tell"


def test_a_quarantined_case_is_listed_and_never_counted():
    release = unsealed([case("c0"), case("c1", status="quarantined", quarantine_reason="Unclear.")])
    run = gated("P C", release)
    assert (run.outcome, run.quarantined, run.cases[1].why) == ("pass", 1, "Unclear.")
    assert run.notes == ()


def test_an_erased_case_cannot_be_told_unless_that_is_allowed():
    gone = Tombstone(id="c1", erased=Erasure(by="admin", at=datetime(2026, 1, 1, tzinfo=UTC)))
    release = unsealed(1, erased=[gone])
    assert gated("P P", release).outcome == "cannot_tell"
    assert gated("P P", release, allow_erased=True).outcome == "pass"


def test_tags_select_cases_and_selecting_none_is_not_a_pass():
    release = unsealed([case("c0", tags=["a"]), case("c1", tags=["a", "slow"]), case("c2")])
    quick = gated("P F F", release, selection=Selection(("a",), ("slow",)))
    assert (quick.outcome, quick.passed) == ("pass", 1)
    for tags in (("b",), ("a", "b")):
        typo = gated("P P P", release, selection=Selection(tags))
        assert (typo.outcome, typo.reasons[-1]) == (
            "cannot_tell",
            "No case with the tag b was tested.",
        )


def test_a_check_that_lacks_its_data_is_an_error_and_no_fail():
    release = unsealed([case("c0", checks=[{"type": "tool_called", "name": "find"}])])
    run = gated("P", release)
    assert (run.outcome, "no tool_calls" in run.cases[0].why) == ("cannot_tell", True)


def test_graded_checks_give_a_mean_that_min_score_holds():
    recall = {"type": "retrieval", "value": ["a", "b"], "metric": "recall", "min": 0.5}
    release = unsealed([case(name, checks=[recall]) for name in ("c0", "c1")])
    outputs = [*lines("P -", documents=["a"]), *lines("- PP", documents=["a", "b"])]
    run = gated(outputs, release, min_score=0.75)
    assert (run.outcome, run.scores[0].name, run.scores[0].rate.value) == (
        "pass",
        "recall at 5",
        0.75,
    )
    assert gated(outputs, release, min_score=0.8).outcome == "regression"
    assert gated("P", min_score=0.1).outcome == "cannot_tell"


@pytest.mark.parametrize("amount", ["tokens", "cost_usd", "latency_ms"])
def test_growth_is_limited_and_unknown_growth_does_not_pass(amount):
    def run(value, **limits):
        return gated(lines("P PP", **{amount: value}), unsealed(2), **limits)

    limits = {"baseline": run(100), "max_growth": {amount: 0.2}}
    outcomes = [run(value, **limits).outcome for value in (120, 121, None)]
    assert outcomes == ["pass", "regression", "cannot_tell"]


def test_rates_by_tag_rule_and_kind_of_check():
    schema = [{"type": "json_schema", "value": {"required": ["reply"]}}]
    cases = [case("c0", tags=["policy:late", "en"]), case("c1", tags=["en"]), case("c2")]
    run = gated("C P P P", unsealed([*cases, case("c3", checks=schema)]))
    rates = (*run.by_policy_rule, *run.by_tag, run.critical_failures, run.schema_failures)
    assert [(each.name, each.cases, round(each.rate.value, 2)) for each in rates] == [
        ("late", 1, 0),
        ("en", 2, 0.5),
        ("", 3, 0.33),
        ("", 1, 1),
    ]


def test_their_change_is_told_apart_from_ours():
    def run(model, prompt, **limits):
        outputs = lines("P", model=model, fingerprint="fp_1")
        return gated(outputs, unsealed(1), plan={"run_tags": {"prompt": prompt}}, **limits)

    found = run("m-2", "v8", baseline=run("m-1", "v7")).baseline
    assert list(wording.difference_lines(found.differences)) == [
        "What answered has changed: model from m-1 to m-2.",
        "Changed on your side: tag prompt from v7 to v8.",
    ]
