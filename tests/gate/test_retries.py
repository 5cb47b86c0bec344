"""Where the application is at hand, the gate spends more attempts on the cases that fell."""

from collections import Counter
from contextlib import asynccontextmanager

from curation.gate.outcome import Limits
from curation.gate.outputs import read_output
from curation.gate.reports.text import report_text
from curation.gate.runner import LiveTarget, RunPlan, run_gate
from curation.gate.targets.calls import CallPlan
from tests.gate.scenes import NOW, REPLIES, gated, unsealed

FLAKY = ["PPF", "PFP", "FPP"] * 6


class Scripted:
    """Gives each case its letters in turn, and then the last one for ever."""

    name = "scripted"

    def __init__(self, scripts):
        self.scripts, self.calls = scripts, Counter()

    @asynccontextmanager
    async def opened(self):
        async def ask(case):
            script = self.scripts[int(case.id[1:])]
            letter = script[min(self.calls[case.id], len(script) - 1)]
            self.calls[case.id] += 1
            return read_output(REPLIES[letter])

        yield ask


def called(first, before="PPP", repeat=3, others=FLAKY, live=None, **limits):
    """The run, and how often its first case was called."""
    baseline = gated(" ".join([before, *FLAKY])) if before else None
    target = Scripted([first, *others])
    plan = RunPlan(limits=Limits(baseline=baseline, **limits), calls=CallPlan(repeat=repeat))
    run = run_gate(unsealed(1 + len(others)), LiveTarget(target, **live or {}), plan, at=NOW)
    assert all(count <= repeat for name, count in target.calls.items() if name != "c0")
    return run, target.calls["c0"]


def test_a_broken_case_among_flaky_ones_is_tried_until_it_is_shown_broken():
    run, calls = called("F")
    assert (run.outcome, calls, run.cases[0].fall) == ("regression", 30, "broken")
    assert "Broken (1)\n- c0 (passed 0 of 3, then 0 of 27 more)" in report_text(run)


def test_against_a_stronger_baseline_one_pass_does_not_clear_a_case():
    run, calls = called("PF", before="P" * 10)
    assert (run.outcome, calls) == ("regression", 19)


def test_a_case_that_was_unlucky_costs_a_few_calls_and_keeps_its_score():
    run, calls = called("FFFP")
    assert (run.outcome, calls, run.cases[0].score, run.attempts) == ("pass", 7, 0, 61)


def test_a_baseline_of_one_attempt_cannot_show_that_a_case_broke():
    run, _ = called("F", before="P")
    assert (run.outcome, run.cases[0].fall) == ("cannot_tell", "unsettled")


def test_retries_that_error_settle_nothing_and_come_to_an_end():
    run, calls = called("FFFE")
    assert (run.outcome, calls) == ("cannot_tell", 19)


def test_a_critical_fail_in_a_retry_counts():
    assert called("FFFCP")[0].outcome == "regression"


def test_a_regression_that_is_shown_already_costs_no_retry():
    run, calls = called("F", others=["F"] * len(FLAKY))
    assert (run.outcome, calls) == ("regression", 3)


def test_a_case_with_only_errors_gets_one_more_round_unless_the_application_is_down():
    run, calls = called("EEEP", before=None, min_pass_rate=0.5)
    assert (run.outcome, calls, run.errored_attempts) == ("pass", 6, 3)
    assert called("E", before=None, min_pass_rate=0.5)[1] == 6
    assert called("E", before=None, others=["E"] * 5)[1] == 3


def test_retries_come_from_the_cache_too(tmp_path):
    live = {"cache_key": "v1", "cache_folder": tmp_path}
    (first, _), (again, calls) = called("F", live=live), called("P", live=live)
    assert (again.outcome, calls, again.cases[0].retried) == (
        "regression",
        0,
        first.cases[0].retried,
    )


def test_one_lucky_pass_does_not_clear_a_case_that_always_passed():
    for script in ("PF", "FFFFPF", "F" * 29 + "P"):
        run, calls = called(script)
        assert (run.outcome, calls, run.cases[0].fall) == ("regression", 30, "broken"), script


def test_in_a_small_set_two_passes_in_thirty_are_broken_too():
    run, calls = called("FFFPFFPF")
    assert (run.outcome, calls, run.cases[0].fall) == ("regression", 30, "broken")
