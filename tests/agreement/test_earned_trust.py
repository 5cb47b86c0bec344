"""A judge gains no trust by leaving hard items out, or by many tries."""

import random

import pytest

from curation.agreement.calibration.accuracy import LabelledSample, judge_figures
from curation.agreement.calibration.trust_status import assess
from curation.agreement.majority import TeamAnswers
from curation.agreement.rates.sample_design import Design
from curation.workspace.metrics import calibrate, queue_agreement
from curation.workspace.metrics.calibration import judge_trust_status
from tests.agreement.scenes import cases, drawn_queue, judge_says, judged_queue, people_say
from tests.builders import conversation, make_queue

SIDES = ("pass", "fail")
GOOD = (20, 0, 0, 12)


def standing(design, people, verdicts, **options):
    return assess(
        judge_figures([LabelledSample(design, people, verdicts, **options)], SIDES)
    ).standing


@pytest.mark.parametrize("instead", ["error", "cannot_tell", "not_applicable", "skipped", None])
def test_turning_wrong_verdicts_into_no_answer_never_makes_a_judge_trusted(instead):
    dice, seen = random.Random(13), set()
    for _ in range(60):
        people = {str(n): dice.choice(SIDES) for n in range(dice.randint(30, 200))}
        slips = {side: dice.choice([0.02, 0.2, 0.6]) for side in SIDES}
        wrong = [each for each, side in people.items() if dice.random() < slips[side]]
        verdicts = people | {each: SIDES[people[each] == "pass"] for each in wrong}
        strata = {each: dice.choice("ab") for each in people}
        design = dice.choice([Design.random(people), Design({"a": 900, "b": 300}, strata)])
        hidden = dice.sample(wrong, dice.choice([len(wrong), dice.randint(0, len(wrong))]))
        fewer = {k: v for k, v in (verdicts | dict.fromkeys(hidden, instead)).items() if v}
        before, after = (standing(design, people, each) for each in (verdicts, fewer))
        assert (after == "trusted") <= (before == "trusted")
        seen.add((before, after))
    assert {("trusted", "trusted"), ("not_trusted", "not_enough_evidence")} <= seen


def test_errors_gain_nothing_by_forming_a_stratum_of_their_own():
    def weighted_by(verdicts, people):
        design = Design.by_verdict("judge", verdicts, TeamAnswers(people))
        return standing(design, people, verdicts, own_strata=True)

    dice, seen = random.Random(5), set()
    for _ in range(25):
        truth = {str(n): dice.choice(SIDES) for n in range(800)}
        slip = dice.choice([0.02, 0.3, 0.5])
        wrong = [each for each, side in truth.items() if side == "fail" and dice.random() < slip]
        verdicts, people = truth | dict.fromkeys(wrong, "pass"), dict(list(truth.items())[:120])
        errors = dict.fromkeys(people.keys() & wrong, "error")
        before, after = (weighted_by(each, people) for each in (verdicts, verdicts | errors))
        assert (after == "trusted") == (before == "trusted")
        seen.add(before)
    assert {"trusted", "not_trusted"} <= seen


@pytest.mark.parametrize(("errors", "expected"), [(2, "trusted"), (300, "not_enough_evidence")])
def test_errors_that_nobody_has_labelled_may_all_be_missed_failures(errors, expected):
    people = {str(n): SIDES[n % 2] for n in range(120)}
    design = Design({"pass": 500, "fail": 200, "error": errors}, people, "judge")
    assert standing(design, people, people, own_strata=True) == expected


def hard_failures(context, answer):
    """The judge is right on 30 passes and 15 failures, and says `answer` to 25 more failures."""
    people = cases("c", tp=30, tn=40)[0]
    make_queue(context, conversations=[conversation(each) for each in people])
    people_say(context, "q", people)
    easy, hard = list(people)[:45], list(people)[45:]
    judge_says(context, "q", {each: people[each] for each in easy})
    judge_says(context, "q", dict.fromkeys(hard if answer else (), answer))
    return people


@pytest.mark.parametrize("answer", ["error", "cannot_tell", "not_applicable", None])
def test_hard_failures_left_unanswered_bar_trust_until_they_are_answered(context, answer):
    people = hard_failures(context, answer)
    report = calibrate(context, "judge")
    assert (report.tnr.value, report.tnr_at_worst.value, report.unanswered) == (1, 15 / 40, 25)
    assert "no pass or fail for 25 labelled" in report.why
    [on_queue] = queue_agreement(context, "q").questions["task"].judges
    standings = {report.standing, on_queue.standing, judge_trust_status(context, "judge", "one")}
    assert standings == {"not_enough_evidence"}
    judge_says(context, "q", people)
    assert calibrate(context, "judge").standing == "trusted"


@pytest.mark.parametrize("answer", ["error", "cannot_tell", "gibberish", None])
def test_a_table_of_verdicts_earns_no_trust_by_leaving_out_failures(goldsift, tmp_path, answer):
    people = cases("c", tp=30, tn=40)[0]
    verdicts = people | dict.fromkeys(list(people)[45:], answer)
    for name, given in (("ann", people), ("judge", verdicts)):
        rows = [f"{item},{name},task,{said}\n" for item, said in given.items() if said]
        (tmp_path / f"{name}.csv").write_text("item_id,rater,question,answer\n" + "".join(rows))
    files = ("--labels", tmp_path / "ann.csv", "--verdicts", tmp_path / "judge.csv")
    [judge] = goldsift("agreement", *files, "--json").json["questions"]["task"]["judges"]
    assert (judge["standing"], judge["unanswered"]) == ("not_enough_evidence", 25)


def test_a_queue_on_which_every_call_failed_is_not_dropped(context):
    judged_queue(context, test=GOOD)
    hard = cases("x", tn=20)[0]
    make_queue(context, "hard", [conversation(each) for each in hard])
    people_say(context, "hard", hard)
    assert calibrate(context, "judge").standing == "trusted"
    judge_says(context, "hard", dict.fromkeys(hard, "error"))
    assert calibrate(context, "judge").standing == "not_enough_evidence"


def test_an_older_queue_that_merely_overlaps_a_judged_one_is_not_held_against_the_judge(context):
    older = cases("x", tn=20)[0] | {"q0": "yes"}
    drawn_queue(context, "older", dict.fromkeys(older, ("all", 1)), {"all": 21})
    people_say(context, "older", older)
    judged_queue(context, test=GOOD)
    report = calibrate(context, "judge")
    assert (report.standing, report.n) == ("trusted", 32)
    assert "not been run" in report.queues[0].left_out


def test_the_best_of_many_versions_needs_a_wider_margin(context):
    people = judged_queue(context, test=(40, 0, 2, 18))
    verdicts = cases("q", 40, 0, 2, 18)[1]
    standings = []
    for digest in ("one", "two", "three", "four", "five"):
        judge_says(context, "q", verdicts, digest=digest)
        standings.append(calibrate(context, "judge").standing)
    assert standings == 4 * ["trusted"] + ["not_enough_evidence"]
    assert judge_trust_status(context, "judge", "five") == "not_enough_evidence"
    assert calibrate(context, "judge").more_failures > 0
    judge_says(context, "q", people, digest="six")
    assert calibrate(context, "judge").standing == "trusted"
