import pytest

from curation.errors import BadInput
from curation.workspace.judges import add_judge_example, draft_judge, set_threshold
from curation.workspace.judges.files import rubric_question
from curation.workspace.metrics import calibrate, compare_versions, dev_disagreements
from curation.workspace.metrics.calibration import judge_trust_status
from curation.workspace.queues import create_practice_queue
from curation.workspace.review import declare_corrections
from tests.agreement.scenes import (
    cases,
    draw_by_verdict,
    drawn_queue,
    judge_says,
    judged_queue,
    people_say,
    reword_task,
)
from tests.builders import acting, label

GOOD, SHORT, BAD = (20, 0, 0, 12), (20, 0, 0, 5), (20, 0, 10, 2)


@pytest.mark.parametrize(("counts", "code"), [(GOOD, 0), (BAD, 1), (SHORT, 3)])
def test_an_exit_code_lets_ci_require_trust(context, goldsift, counts, code):
    judged_queue(context, test=counts)
    assert goldsift("calibration", "JUDGE", "--require-trusted").code == code
    assert goldsift("calibration", "judge", "--json").code == 0


def test_the_bar_can_be_raised(context, goldsift):
    judged_queue(context, test=GOOD)
    assert goldsift("calibration", "judge", "--require-trusted", "--trust-at", "0.9").code == 3


def test_evidence_adds_up_over_queues_and_days_with_each_beside_the_total(context, clock, goldsift):
    judged_queue(context, "may", test=SHORT)
    clock.advance(days=30)
    judged_queue(context, "june", test=SHORT)
    report = calibrate(context, "judge")
    assert (report.n, report.standing, report.weighted) == (50, "trusted", False)
    assert [(each.queue, each.figures.n) for each in report.queues] == [("may", 25), ("june", 25)]
    history = [(each.n, each.standing) for each in report.history]
    assert history == [(25, "not_enough_evidence"), (50, "trusted")]
    assert all(each in goldsift("calibration", "judge").out for each in ("may", "2026-04-01"))


def test_older_queues_count_and_go_unlisted_unless_they_are_left_out(context):
    people = judged_queue(context, "may", test=SHORT)
    drawn_queue(context, "again", dict.fromkeys(people, ("all", 1)), {"all": 25})
    people_say(context, "again", people)
    judged_queue(context, "june", test=SHORT)
    report = calibrate(context, "judge", newest=1)
    assert (report.n, [each.queue for each in report.queues]) == (50, ["again", "june"])
    assert report.queues == calibrate(context, "judge").queues[1:]


def test_a_conversation_labelled_in_two_queues_counts_once(context):
    people = judged_queue(context, test=SHORT)
    drawn_queue(context, "again", dict.fromkeys(people, ("all", 1)), {"all": 25})
    people_say(context, "again", people)
    report = calibrate(context, "judge")
    assert (report.n, report.standing) == (25, "not_enough_evidence")
    assert [bool(each.left_out) for each in report.queues] == [False, True]


def test_practice_and_chosen_conversations_add_no_evidence(context):
    people = judged_queue(context, test=SHORT)
    for reviewer in ("ann", "bo"):
        label(context, reviewer, "q0")
    create_practice_queue(context, "practice", "q", 1)
    chosen = cases("x", tn=30)[0]
    drawn_queue(context, "worst", dict.fromkeys(chosen, ("all", None)), {}, "lowest-score", False)
    people_say(context, "worst", chosen)
    judge_says(context, "worst", chosen)
    report = calibrate(context, "judge")
    assert (report.n, [each.queue for each in report.queues]) == (len(people), ["q", "worst"])
    assert "not a random sample" in report.queues[1].left_out


def test_a_queue_drawn_by_verdict_does_not_flatter_the_judge(context):
    truth = judged_queue(context, "pool", test=(225, 0, 45, 30), labelled=False)
    draw_by_verdict(context, "pool", 100, truth)
    report = calibrate(context, "judge")
    missed, caught = report.table[1]
    assert caught / (caught + missed) > 0.65
    assert report.tnr.value == pytest.approx(30 / (30 + 270 * missed / 70))
    assert (report.weighted, report.standing) == (True, "not_trusted")


def test_the_offered_queue_collects_the_missing_failures(context, goldsift):
    truth = judged_queue(context, "pool", test=(170, 0, 0, 30), labelled=False)
    for each in list(truth)[150:173]:
        label(context, "ann", each, "pool", {"task": truth[each]})
    report = calibrate(context, "judge")
    assert report.next_queue.failures >= report.more_failures > 0
    assert "--from pool --by-verdict judge:task" in goldsift("calibration", "judge").out
    draw_by_verdict(context, "pool", report.next_queue.size, truth)
    assert calibrate(context, "judge").standing == "trusted"


def test_the_reviewers_own_agreement_is_the_ceiling(context):
    people = judged_queue(context, test=GOOD)
    people_say(context, "q", people | {"q0": "no", "q1": "no"}, "bo")
    report = calibrate(context, "judge")
    assert (report.reviewers.agreement.value, report.ties, report.n) == (30 / 32, 2, 30)


def test_standing_drops_when_the_question_changes_unless_it_was_a_correction(context):
    judged_queue(context, test=GOOD)
    assert judge_trust_status(context, "judge", "one") == "trusted"
    reword_task(context)
    assert judge_trust_status(context, "judge", "one") == "not_enough_evidence"
    assert "question has changed" in calibrate(context, "judge").why
    declare_corrections(context, "default", ["task"])
    assert judge_trust_status(context, "judge", "one") == "trusted"


def test_standing_drops_when_another_model_answers_under_the_same_name(context):
    judged_queue(context, test=GOOD, model="m-2026-01")
    judged_queue(context, "later", test=(2, 0, 0, 1), model="m-2026-06")
    report = calibrate(context, "judge")
    assert (report.n, report.standing) == (3, "not_enough_evidence")
    assert "model has changed" in report.warnings[0]


def test_a_new_version_starts_from_nothing_and_the_old_keeps_its_standing(context):
    first = draft_judge(context, "judge", question="task", model="one")
    judged_queue(context, test=GOOD, digest=first.digest)
    file = context.folder / "judges" / "judge.toml"
    file.write_text(file.read_text().replace('"one"', '"two"'))
    assert "no verdict yet" in calibrate(context, "judge").why
    assert calibrate(context, "judge", version=1).standing == "trusted"
    assert judge_trust_status(context, "judge", "unknown") == "not_enough_evidence"


def test_old_labels_bring_a_warning(context, clock):
    judged_queue(context, test=GOOD)
    clock.advance(days=90)
    assert calibrate(context, "judge").warnings == []
    clock.advance(days=1)
    assert "91 days old" in calibrate(context, "judge").warnings[0]


def test_trust_holds_only_for_the_wording_that_earned_it(context):
    judged_queue(context, test=GOOD)
    asked = rubric_question(context, "default", "task").digest()
    standings = [judge_trust_status(context, "judge", "one", each) for each in (asked, "another")]
    assert standings == ["trusted", "not_enough_evidence"]


def scored_queue(context, top=1):
    people = judged_queue(context, test=GOOD, dev=(5, 0, 0, 5), judge="other")
    scores = {"yes": 0.85, "no": 0.65}
    # In the test split the best cut lies elsewhere, and must not be found.
    answers = {k: top * (scores[a] - (0 if "dev" in k else 0.3)) for k, a in people.items()}
    judge_says(context, "q", {each: f"{score:.2f}" for each, score in answers.items()})


def test_a_threshold_is_suggested_from_the_dev_split_alone(context):
    scored_queue(context)
    suggested = calibrate(context, "judge").suggested
    assert (suggested.threshold, suggested.n, suggested.tnr.value) == (0.8, 10, 1)


def test_scores_on_an_unknown_range_wait_for_a_threshold(context):
    scored_queue(context, top=100)
    report = calibrate(context, "judge")
    assert (report.tpr.value, report.errored, report.suggested.threshold) == (None, 0, 85)
    set_threshold(context, "judge", "task", 50)
    assert calibrate(context, "judge").standing == "trusted"


def test_looks_count_what_was_tried_and_not_how_often_it_was_shown(context):
    scored_queue(context)
    assert [calibrate(context, "judge").looks for _ in range(2)] == [1, 1]
    for threshold in (0.1, 0.2, 0.3, 0.4):
        report = calibrate(context, "judge", threshold=threshold)
    assert (report.looks, report.variants_tested) == (5, 5)
    assert "tried on the test split" in report.warnings[0]


def test_disagreements_come_from_the_dev_split_and_end_blindness(context, goldsift):
    judged_queue(context, test=BAD, dev=(1, 1, 1, 1), reason="It looks done.")
    assert "It looks done." in goldsift("calibration", "judge", "--disagreements", 5).out
    shown, total = dev_disagreements(acting(context, "bo"), "judge", most=1)
    assert (total, shown[0].conversation_id, shown[0].example_answer) == (2, "q-dev2", "no")
    for each in ("q-dev1", "q-dev2"):
        label(context, "bo", each)
    assert calibrate(context, "judge").reviewers.shared_items == 1


def test_versions_are_compared_on_shared_items_without_the_examples(context, goldsift):
    first = draft_judge(context, "judge", question="task", model="m")
    people = judged_queue(context, test=GOOD, dev=(10, 0, 10, 0), digest=first.digest)
    second = add_judge_example(context, "judge", "q-dev19", "no")
    del people["q-dev0"]
    judge_says(context, "q", people, digest=second.digest)

    compared = compare_versions(context, "judge", 1)
    assert (compared.old.n, compared.new.n, compared.difference.mended) == (18, 18, 9)
    assert "better at catching failures" in goldsift("calibration", "judge", "--compare", 1).out
    assert calibrate(context, "judge").variants_tested == 1
    assert compare_versions(context, "judge", 1, split="test").difference.n == 32
    assert calibrate(context, "judge").variants_tested == 2
    with pytest.raises(BadInput, match="itself"):
        compare_versions(context, "judge", 2)
