"""Labels without a verdict, and items without an answer, never make a rate look surer or better."""

import numpy as np
import pytest

from curation.agreement.majority import TeamAnswers
from curation.agreement.rates.pass_rate import pass_rate
from curation.agreement.rates.proportions import proportion
from curation.agreement.rates.sample_design import Design
from curation.workspace.metrics import failure_report, queue_rates
from tests.agreement.scenes import drawn_queue, judge_says, people_say
from tests.builders import label, make_queue

SIDE = {True: "pass", False: "fail"}


def named(prefix, count, answer):
    return {f"{prefix}{n}": answer for n in range(count)}


def test_labels_without_a_verdict_are_a_stratum():
    verdicts = named("p", 360, "pass") | named("f", 40, "fail")
    team = TeamAnswers(named("p", 27, "pass") | named("f", 3, "fail") | named("u", 20, "fail"))
    rate = pass_rate(Design.by_verdict("j", verdicts, team), team)
    assert (rate.labelled, rate.pass_rate.value) == (50, pytest.approx(27 / 50))
    assert [(each.stratum, each.labelled) for each in rate.strata][-1] == ("unjudged", 20)


@pytest.mark.parametrize(("lost_fails", "lost_passes"), [(0.9, 0.0), (0.5, 0.1), (0.05, 0.05)])
def test_the_interval_holds_the_truth_where_a_judge_loses_items(lost_fails, lost_passes):
    random, held, widths = np.random.default_rng(7), [], []
    for _ in range(300):
        good = random.random(600) < 0.7
        said = good ^ (random.random(600) < 0.12)
        lost = random.random(600) < np.where(good, lost_passes, lost_fails)
        verdicts = {f"c{n}": SIDE[said[n]] for n in np.flatnonzero(~lost)}
        team = TeamAnswers({f"c{n}": SIDE[good[n]] for n in range(100)})
        rate = pass_rate(Design.by_verdict("j", verdicts, team), team).pass_rate
        if rate.value is not None:
            held.append(rate.low <= good.mean() <= rate.high)
            widths.append(rate.high - rate.low)
    assert len(held) >= 290
    assert np.mean(held) >= 0.94
    assert np.mean(widths) < 0.2


@pytest.mark.parametrize("by_verdict", [False, True])
def test_the_interval_holds_the_truth_where_reviewers_avoid_the_failures(by_verdict):
    random, held = np.random.default_rng(8), []
    for _ in range(200):
        good = random.random(400) < 0.75
        verdicts = {f"c{n}": SIDE[good[n] ^ (random.random() < 0.15)] for n in range(400)}
        avoided = {n for n in range(120) if not good[n] and random.random() < 0.6}
        sides = {f"c{n}": SIDE[good[n]] for n in range(120) if n not in avoided}
        team = TeamAnswers(sides, undecided=frozenset(f"c{n}" for n in avoided))
        design = Design.by_verdict("j", verdicts, team) if by_verdict else Design.random(sides)
        rate = pass_rate(design, team).pass_rate
        held.append(rate.low <= good.mean() <= rate.high)
    assert np.mean(held) >= 0.95


def test_skipped_and_unanswered_items_could_have_gone_either_way(context):
    make_queue(context, "q", 40)
    people_say(context, "q", named("c", 20, "yes") | {"c20": "cannot_tell", "c21": "skipped"})
    label(context, "bo", "c22", answers={"task": "not_applicable"})
    rates = queue_rates(context, "q").questions
    task = rates["task"].pass_rate
    assert (task.value, task.low) == (1, proportion(20, 22).low)
    assert "22 of the 23 items that were read have no pass or fail" in rates["tone"].pass_rate.why
    [failed] = [each for each in failure_report(context, "q").questions if each.name == "task"]
    assert (failed.share.value, failed.share.high) == (0, pytest.approx(1 - task.low))


def test_a_skip_weighs_as_its_stratum_does(context):
    items = {f"{name}{n}": (name, 0.1) for name in ("big", "small") for n in range(10)}
    lows = []
    for name in ("big", "small"):
        drawn_queue(context, name, items, {"big": 900, "small": 100})
        people_say(context, name, dict.fromkeys(items, "yes") | named(name, 4, "skipped"))
        lows.append(queue_rates(context, name).questions["task"].pass_rate.low)
    assert lows[0] < 0.9 * 0.6 + 0.1 < lows[1]


def test_a_conversation_with_an_unclear_answer_is_not_shown_to_pass(context):
    make_queue(context, "q", 3)
    label(context, "ann", "c0")
    label(context, "ann", "c1", answers={"task": "not_applicable"})
    label(context, "ann", "c2", answers={"task": "cannot_tell"})
    failing = failure_report(context, "q").failing
    assert (failing.count, failing.of) == (0, 2)
    assert failing.share.high == proportion(1, 3).high


def test_a_table_names_its_population(goldsift, tmp_path):
    files = {
        "labels": named("c", 6, "yes") | named("u", 2, "no"),
        "verdicts": named("c", 30, "yes"),
    }
    for name, answers in files.items():
        rows = [f"{item},{name},task,{answer}\n" for item, answer in answers.items()]
        (tmp_path / f"{name}.csv").write_text("".join(["item_id,rater,question,answer\n", *rows]))
    options = [f"--{name}={tmp_path / name}.csv" for name in files]
    report = goldsift("rate", *options, "--json").json
    assert report["questions"]["task"]["pass_rate"]["value"] == 0.75
    assert "no verdict on 2 labelled" in report["questions"]["task"]["judge_pass_rate"]["why"]
    assert report["stands_for"].startswith("the 30 items with a verdict, and others like")


def test_a_judges_errors_and_gaps_widen_its_own_figure(context):
    make_queue(context, "q", 40)
    judge_says(context, "q", named("c", 34, "error") | named("c", 30, "yes"))
    own = queue_rates(context, "q").questions["task"].judge_pass_rate
    assert (own.value, own.low) == (1, proportion(30, 40).low)
    judge_says(context, "q", named("c", 34, "error") | named("c", 5, "yes"), judge="down")
    own = queue_rates(context, "q", judge="down").questions["task"].judge_pass_rate
    assert "neither passed nor failed most" in own.why
