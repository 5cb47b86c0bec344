"""`agreement --queue` and `rate --queue`."""

import pytest

from curation.errors import BadInput, NotAllowed
from curation.review.resolution_views import Ruling
from curation.workspace.metrics import conversations_in_cell, queue_agreement, queue_rates
from curation.workspace.queues import create_practice_queue
from curation.workspace.review import decide, declare_corrections
from tests.agreement.scenes import (
    draw_by_verdict,
    drawn_queue,
    judge_says,
    judged_queue,
    people_say,
    reword_task,
)
from tests.builders import acting, hold_items, label, make_queue


def task(context, queue="q", **options):
    return queue_agreement(context, queue, question="task", **options).questions["task"]


def rate(context, queue="q"):
    return queue_rates(context, queue).questions["task"]


@pytest.fixture
def disputed(context):
    """Ann and Bo agree on c0 and c1, and on c2 Ann says yes and Bo no."""
    make_queue(context, reviews=2)
    for reviewer, answers in (("ann", "yes no yes"), ("bo", "yes no no")):
        for at, answer in enumerate(answers.split()):
            label(context, reviewer, f"c{at}", answers={"task": answer})


def test_resolving_changes_the_rate_and_not_the_agreement(context, disputed):
    before = task(context).pairs
    assert (rate(context).labelled, rate(context).ties) == (2, 1)
    decide(context, "q", Ruling(conversation_id="c2", answers={"task": "no"}))
    assert task(context).pairs == before
    assert (rate(context).labelled, rate(context).pass_rate.value) == (3, pytest.approx(1 / 3))


def test_opening_a_cell_ends_blindness_so_revisiting_cannot_raise_agreement(context, disputed):
    before = task(context).pairs
    shown, total = conversations_in_cell(acting(context, "bo"), "q", "task", ("no", "yes"))
    assert ([each.conversation_id for each in shown], total) == (["c2"], 1)
    label(context, "bo", "c2", answers={"task": "yes"})
    assert task(context).pairs == before
    assert rate(context).labelled == 3


def test_the_report_itself_exposes_nobody(context, disputed):
    task(acting(context, "bo"))
    label(context, "bo", "c2", answers={"task": "yes"})
    assert task(context).pairs[0].observed == 1


def test_a_pairs_cell_tells_who_said_what(context, disputed):
    def found(*answers):
        return conversations_in_cell(context, "q", "task", answers, pair=("ann", "bo"))[1]

    assert (found("yes", "no"), found("no", "yes"), found("no", "no")) == (1, 0, 1)


def test_a_cell_keeps_back_what_the_viewer_is_reviewing(context):
    make_queue(context, conversations=1, reviews=3)
    for reviewer in ("ann", "bo"):
        label(context, reviewer, "c0")
    hold_items(context, "q")
    assert conversations_in_cell(context, "q", "task", ("yes", "yes")) == ([], 1)


def test_a_queue_and_its_export_give_the_same_agreement(context, disputed, goldsift, tmp_path):
    conversations_in_cell(acting(context, "bo"), "q", "task", ("no", "yes"))
    label(context, "bo", "c2", answers={"task": "yes"})
    (tmp_path / "labels.csv").write_text(goldsift("labels", "export", "--queue", "q").out)
    for command in ("agreement", "rate"):
        stored = goldsift(command, "--queue", "q", "--json").json["questions"]
        exported = goldsift(command, "--labels", tmp_path / "labels.csv", "--json").json
        assert {key: each | {"prompt": ""} for key, each in stored.items()} == exported["questions"]
        assert "task" in goldsift(command, "--queue", "q").out


def test_a_judges_figures_rest_on_the_test_split(context):
    judged_queue(context, test=(20, 0, 10, 0), dev=(20, 0, 0, 90))
    [judge] = task(context).judges
    assert (judge.n, judge.standing, judge.dev.n, judge.dev.tnr.value) == (
        30,
        "not_trusted",
        110,
        1,
    )


def test_verdicts_count_only_for_the_same_wording_and_scope(context):
    people = judged_queue(context, test=(3, 0, 0, 3))
    judge_says(context, "q", people, judge="replies", scope="last_reply")
    assert [each.judge for each in task(context).judges] == ["judge"]

    reword_task(context)
    drawn_queue(context, "new", dict.fromkeys(people, ("all", 1)), {"all": 6})
    people_say(context, "new", people)
    assert task(context, "new").judges == []
    assert "12 verdicts on another wording" in queue_agreement(context, "new").notes[0]
    declare_corrections(context, "default", ["task"])
    assert [each.n for each in task(context, "new").judges] == [6]


def test_a_threshold_can_be_tried_on_a_judge_that_scores(context):
    people = judged_queue(context, test=(2, 0, 0, 2))
    judge_says(
        context, "q", dict(zip(people, ["0.9", "0.7", "0.6", "0.1"], strict=True)), judge="z"
    )
    assert [each.accuracy.value for each in task(context).judges] == [1, 0.75]
    assert [each.accuracy.value for each in task(context, threshold=0.7).judges] == [1, 1]


def test_strata_weigh_by_their_size_once_each_has_a_label(context):
    items = {f"a{n}": ("small", 0.4) for n in range(4)} | {
        f"b{n}": ("large", 0.04) for n in range(4)
    }
    drawn_queue(context, "q", items, {"small": 10, "large": 90})
    people_say(context, "q", {"a0": "no", "a1": "no", "a2": "yes", "a3": "no"})
    assert "'large'" in rate(context).pass_rate.why
    people_say(context, "q", {"b0": "yes"})
    assert rate(context).pass_rate.value == pytest.approx(0.1 * 0.25 + 0.9)


def test_a_queue_drawn_by_verdict_gives_its_pools_rate_beside_the_judges(context):
    truth = judged_queue(context, "pool", test=(180, 0, 0, 20), labelled=False)
    items = draw_by_verdict(context, "pool", 40, truth)
    assert sum(each.stratum == "fail" for each in items) == 12
    found = rate(context, "second")
    assert (found.labelled, found.pass_rate.value) == (40, pytest.approx(0.9))
    assert (found.judged, found.judge_pass_rate.value) == (200, 0.9)
    assert found.worth > 40


def test_a_stratified_pool_keeps_its_weights_through_the_second_draw(context):
    items = {f"a{n}": ("rare", 1) for n in range(10)} | {
        f"b{n}": ("usual", 1 / 9) for n in range(10)
    }
    drawn_queue(context, "pool", items, {"rare": 10, "usual": 90})
    truth = {each: "no" if each < "a8" or each == "b0" else "yes" for each in items}
    judge_says(context, "pool", truth)
    draw_by_verdict(context, "pool", 20, truth)
    found = rate(context, "second")
    assert found.pass_rate.value == found.judge_pass_rate.value == pytest.approx(0.83)


def test_a_random_queue_has_a_rate_before_each_verdict_has_a_label(context):
    judged_queue(context, test=(15, 0, 0, 5), labelled=False)
    people_say(context, "q", {"q0": "yes", "q1": "no"})
    assert rate(context).pass_rate.value == 0.5
    label(context, "ann", "q19", answers={"task": "no"})
    assert rate(context).pass_rate.value == pytest.approx(0.75 * 0.5)


def test_a_queue_that_is_no_random_sample_gives_no_rate_and_no_trust(context):
    answers = {f"c{n}": "yes" if n % 2 else "no" for n in range(60)}
    drawn_queue(context, "q", dict.fromkeys(answers, ("all", None)), {}, "lowest-score", False)
    people_say(context, "q", answers)
    judge_says(context, "q", answers)
    [judge] = task(context).judges
    assert "not a random sample" in rate(context).pass_rate.why
    assert (judge.accuracy.value, judge.standing) == (1, "not_enough_evidence")


def test_a_rate_names_the_judges_to_choose_among(context):
    people = judged_queue(context, test=(3, 0, 0, 1), judge="old")
    assert queue_rates(context, "q").notes == []
    judge_says(context, "q", dict.fromkeys(people, "yes"), judge="new")
    report = queue_rates(context, "q")
    assert report.notes == ["Several judges have answered: new, old. Choose one with --judge."]
    chosen = queue_rates(context, "q", judge=report.rival_judges[0]).questions["task"]
    assert (chosen.pass_rate.value, chosen.judge_pass_rate.value) == (0.75, 1)


def test_practice_never_counts(context, disputed):
    create_practice_queue(context, "practice", "q", 2)
    for use_case in (queue_agreement, queue_rates):
        with pytest.raises(BadInput, match="practice"):
            use_case(context, "practice")


def test_a_reviewer_sees_none_of_it(context, disputed):
    for use_case in (queue_agreement, queue_rates):
        with pytest.raises(NotAllowed):
            use_case(acting(context, "ann", role="reviewer"), "q")
