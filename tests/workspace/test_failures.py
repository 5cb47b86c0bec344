import random
from datetime import UTC, datetime

import pytest

from curation.errors import BadInput
from curation.model.queue import QueuePlan, Sample, SampledItem
from curation.review.failures import Failure
from curation.review.resolution_views import Ruling
from curation.store.queues.records import add_items, add_sample
from curation.store.review.labels import was_exposed
from curation.workspace.metrics import failure_examples, failure_report, queue_rates
from curation.workspace.metrics.failures import weighted_share
from curation.workspace.queues.new_queue import plan_queue, store_queue
from curation.workspace.review import decide, open_item
from tests.builders import conversation, label, make_queue, store

FAIL = {"answers": {"task": "no"}, "categories": ["Made-up fact"]}
TASK = Failure(kind="question", name="task")


def task_of(report):
    return next(each for each in report.questions if each.name == "task")


def stratified(context, representative=True):
    """Four items stand for 80 quiet conversations, and four for 8 angry ones."""
    strata = ["quiet"] * 4 + ["angry"] * 4
    made = [conversation(f"c{n}", metadata={"model": f"m{n % 2}"}) for n in range(8)]
    store(context, made)
    sizes = {"quiet": 80, "angry": 8}
    draw = Sample(strategy="by", representative=representative, seed=0, population=88, strata=sizes)
    items = [
        SampledItem(conversation_id=each.id, stratum=stratum, probability=4 / sizes[stratum])
        for each, stratum in zip(made, strata, strict=True)
    ]
    new = plan_queue(context, QueuePlan(name="q"))
    with context.database.writing() as tx:
        queue = store_queue(context, tx, new)
        add_sample(tx, queue, draw, by="lead", at=context.now())
        add_items(tx, queue, items)


def test_keys_are_suggested_from_some_conversations_and_split_all_of_them(context, monkeypatch):
    monkeypatch.setattr("curation.workspace.metrics.failures.ENOUGH_TO_SUGGEST_KEYS", 5)
    stratified(context)
    for number in range(8):
        label(context, "ann", f"c{number}", **FAIL)
    assert failure_report(context, "q").fields == ("model",)
    assert [each.of for each in task_of(failure_report(context, "q", by="model")).groups] == [4, 4]


def test_a_conversation_counts_once_however_many_reviewers_failed_it(context):
    make_queue(context, conversations=2, reviews=3)
    for reviewer in ("ann", "bob", "cy"):
        label(context, reviewer, "c0", **FAIL)
    label(context, "ann", "c1")

    report = failure_report(context, "q")

    assert [(each.name, each.count, each.of) for each in report.categories] == [
        ("Made-up fact", 1, 2)
    ]
    assert (report.questions[0].name, report.questions[0].share.value) == ("task", 0.5)


def test_one_reviewer_of_three_is_enough_for_a_category_and_the_report_says_so(context, goldsift):
    make_queue(context, "q", 1, reviews=3)
    label(context, "ann", "c0", **FAIL)
    for reviewer in ("bo", "cy"):
        label(context, reviewer, "c0", answers=FAIL["answers"])

    [category] = failure_report(context, "q").categories

    assert (category.name, category.count) == ("Made-up fact", 1)
    assert "A category counts if any one reviewer" in goldsift("failures", "--queue", "q").out


def test_not_applicable_cannot_tell_skips_and_ties_are_never_fails(context):
    make_queue(context, conversations=5, reviews=2)
    label(context, "ann", "c0", answers={"task": "not_applicable"})
    label(context, "ann", "c1", answers={"task": "cannot_tell"})
    label(context, "ann", "c2", status="skipped")
    label(context, "ann", "c3", answers={"task": "no"})
    label(context, "bob", "c3")
    label(context, "ann", "c4")

    report = failure_report(context, "q")

    task = task_of(report)
    assert (task.count, task.of, task.left_out, task.tied) == (0, 1, 3, 1)
    assert (report.reviewed, report.failing.count, report.failing.of) == (4, 0, 2)


@pytest.mark.parametrize(("decision", "count"), [("yes", 0), ("no", 1)])
def test_a_category_goes_with_the_fail_that_the_team_overruled(context, decision, count):
    make_queue(context, conversations=1, reviews=2)
    label(context, "ann", "c0", **FAIL)
    label(context, "bob", "c0")
    decide(context, "q", Ruling(conversation_id="c0", answers={"task": decision}))

    report = failure_report(context, "q")

    assert task_of(report).count == len(report.categories) == count


def test_shares_are_weighted_by_the_chance_of_being_drawn_also_within_a_group(context):
    stratified(context)
    for number in range(8):
        label(context, "ann", f"c{number}", **FAIL if number in (0, 4, 5, 6, 7) else {})

    report = failure_report(context, "q", by="model")

    task = task_of(report)
    assert (report.caveat, report.population, task.count) == (None, 88, 5)
    assert task.share.value == pytest.approx((20 + 8) / 88)
    passing = queue_rates(context, "q").questions["task"].pass_rate
    assert task.share.value + passing.value == pytest.approx(1)
    assert {g.group: g.share.value for g in task.groups} == pytest.approx(
        {"m0": 24 / 44, "m1": 4 / 44}
    )


@pytest.mark.parametrize(
    ("representative", "reviewed", "why"),
    [(False, 8, "not a random"), (True, 4, "reviewed yet in 1")],
)
def test_a_queue_that_stands_for_no_population_says_so(context, representative, reviewed, why):
    stratified(context, representative)
    for number in range(reviewed):
        label(context, "ann", f"c{number}", **FAIL if number == 0 else {})

    report = failure_report(context, "q")

    assert why in report.caveat
    assert (report.population, task_of(report).share.value) == (None, 1 / reviewed)


def test_a_groups_interval_holds_the_true_share_about_95_times_in_100():
    generator, held = random.Random(1), 0
    for _ in range(400):
        # The group is about half of each stratum, and 10% and 60% of the two strata fail.
        drawn = [(weight, generator.random() < rate) for weight, rate in [(9, 0.1), (1, 0.6)] * 40]
        group = [each for each in drawn if generator.random() < 0.5]
        share = weighted_share(
            *([w for w, fails in group if fails is side] for side in (True, False))
        )
        held += share.low <= 0.15 <= share.high
    assert held / 400 >= 0.93


def test_weeks_start_on_monday_and_conversations_without_a_time_come_last(context):
    days = [datetime(2026, 3, day, 23, tzinfo=UTC) for day in (9, 8, 2)] + [None]
    make_queue(
        context, conversations=[conversation(f"c{n}", timestamp=d) for n, d in enumerate(days)]
    )
    for number in range(4):
        label(context, "ann", f"c{number}", **FAIL if number < 2 else {})

    groups = task_of(failure_report(context, "q", over="week")).groups

    assert [(g.group, g.count, g.of) for g in groups] == [
        ("2026-03-02", 1, 2),
        ("2026-03-09", 1, 1),
        ("(none)", 0, 1),
    ]
    with pytest.raises(BadInput, match="metadata key 'modle'"):
        failure_report(context, "q", by="modle")


def test_only_the_examples_on_the_page_cost_blindness_and_held_ones_are_withheld(context):
    make_queue(context, conversations=8, reviews=2)
    for number in range(8):
        label(context, "ann", f"c{number}", **FAIL)
    open_item(context, "q", "c0")
    failure_report(context, "q")

    found = failure_examples(context, "q", TASK, page=2)

    assert ([each.id for each in found.examples], found.total, found.withheld) == (
        ["c6", "c7"],
        7,
        1,
    )
    with context.database.reading() as tx:
        assert [n for n in range(8) if was_exposed(tx, "lead", f"c{n}")] == [6, 7]


def test_the_command_ranks_failures_and_lists_examples(context, goldsift):
    make_queue(context, conversations=2)
    assert "reviewed yet" in goldsift("failures", "--queue", "q").out
    label(context, "ann", "c0", **FAIL)
    label(context, "ann", "c1")

    assert "50% (6 to 94%)" in goldsift("failures", "--queue", "q").out
    examples = goldsift("failures", "--queue", "q", "--category", "made-up FACT", "--json").json
    assert [each["id"] for each in examples["examples"]] == ["c0"]
