import pytest

from curation.errors import BadInput, Conflict, NotAllowed
from curation.model.queue import Sample
from curation.store.queues.records import add_sample
from curation.store.review.labels import was_exposed
from curation.workspace.queues import (
    close_queue,
    create_practice_queue,
    describe_queue,
    limit_reviewers,
    list_queues,
    practice_scores,
    reopen_queue,
)
from curation.workspace.review import open_review_session, resolving_status, rubric_versions_of
from tests.builders import ALL_YES, acting, hold_items, label, make_queue

pytestmark = pytest.mark.databases


def test_progress_counts_reviews_and_complete_items_but_not_skips(context):
    make_queue(context, conversations=4, reviews=2, overlap=0.5)
    label(context, "ann", "c0")
    label(context, "bob", "c0")
    label(context, "ann", "c2")
    label(context, "ann", "c1", status="skipped")

    [queue] = list_queues(acting(context, "ann", role="reviewer"))

    assert (queue.reviews_given, queue.reviews_wanted, queue.complete) == (3, 6, 1)
    assert (queue.done_by_me, queue.left_for_me) == (2, 1)


def test_queue_show_gives_the_population_and_each_items_probability(context, goldsift):
    make_queue(context, conversations=2)

    shown = goldsift("queue", "show", "Q", "--json").json

    assert shown["population"] == 2
    assert [(i["id"], i["stratum"], i["probability"]) for i in shown["items"]] == [
        ("c0", "all", 1),
        ("c1", "all", 1),
    ]
    assert goldsift("queue", "show", "other").code == 2


def test_a_reviewer_cannot_see_why_items_were_sampled(context):
    make_queue(context)
    with pytest.raises(NotAllowed):
        describe_queue(acting(context, "ann", role="reviewer"), "q")


def test_listing_items_drawn_by_verdict_ends_blindness_and_counting_them_does_not(context):
    queue = make_queue(context)
    draw = Sample(
        strategy="verdict", representative=True, seed=0, population=3, settings={"judge": "j"}
    )
    with context.database.writing() as tx:
        add_sample(tx, queue, draw, by="lead", at=context.now())

    for with_items in (False, True):
        describe_queue(context, "q", with_items=with_items)
        with context.database.reading() as tx:
            assert was_exposed(tx, "lead", "c0") is with_items


def test_a_closed_queue_hands_out_nothing_until_it_is_reopened(context):
    make_queue(context)
    close_queue(context, "q")
    assert hold_items(context, "q") == []
    reopen_queue(context, "q")
    assert len(hold_items(context, "q")) == 1


def test_a_reviewer_who_is_taken_off_a_queue_frees_their_items_and_keeps_their_labels(context):
    make_queue(context, conversations=2)
    label(context, "ann", "c0")
    hold_items(acting(context, "ann"), "q")

    queue = limit_reviewers(context, "q", [" Bob ", "bob", ""])

    assert (queue.reviewers, queue.reviews_given, queue.left_for_me) == (("Bob",), 1, None)
    assert [item.id for item in hold_items(acting(context, "BOB"), "q")] == ["c1"]


def test_fewer_named_reviewers_than_reviews_are_refused(context, goldsift):
    make_queue(context, reviews=2)
    assert "at least 2" in goldsift("queue", "reviewers", "q", "ann", "ANN").err
    assert goldsift("queue", "reviewers", "q", "ann", "bob", "--json").json["reviewers"] == [
        "ann",
        "bob",
    ]
    assert goldsift("queue", "reviewers", "q", "--anyone", "--json").json["reviewers"] == []


def test_practice_replays_resolved_items_with_half_of_them_failures(context):
    make_queue(context, conversations=12, reviews=2)
    for number in range(10):
        for reviewer in ("ann", "bob"):
            label(context, reviewer, f"c{number}", answers={"task": "no"} if number < 2 else {})
    label(context, "ann", "c10")
    label(context, "bob", "c10", answers={"tone": "no"})

    def replayed(name, size):
        create_practice_queue(context, name, "q", size)
        return {item.id for item in describe_queue(context, name).items}

    four = replayed("four", 4)
    assert len(four) == 4
    assert four > {"c0", "c1"}
    assert replayed("all", 50) == {f"c{number}" for number in range(10)}


def test_practice_scores_the_first_answer_and_not_the_one_copied_from_the_team(context):
    make_queue(context, conversations=1)
    label(context, "ann", "c0", answers={"task": "no"})
    create_practice_queue(context, "p", "q", 5)

    receipt = label(context, "new", "c0", queue="p")
    label(context, "new", "c0", queue="p", answers=receipt.team_answers)

    assert receipt.team_answers == ALL_YES | {"task": "no"}
    [score] = practice_scores(context, "p")
    assert (score.items, score.matching, score.answers, score.missed_failures) == (1, 4, 5, 1)
    with pytest.raises(BadInput, match="for practice"):
        resolving_status(context, "p")


def test_practice_asks_the_wording_that_the_team_answered(context):
    make_queue(context, conversations=1, scope="last_reply")
    label(context, "ann", "c0")
    file = context.folder / "rubrics/default.toml"
    file.write_text(file.read_text().replace("what the user asked", "the job"))
    make_queue(context, "later")

    create_practice_queue(context, "p", "q", 5)

    desk = open_review_session(context, "p")
    assert (desk.scope, desk.rubric) == ("last_reply", open_review_session(context, "q").rubric)
    assert [each.queues for each in rubric_versions_of(context, "default")] == [
        ("q", "p"),
        ("later",),
    ]


def test_practice_with_nothing_resolved_leaves_no_queue(context):
    make_queue(context)
    with pytest.raises(Conflict, match="resolved yet"):
        create_practice_queue(context, "p", "q", 5)
    assert len(list_queues(context)) == 1
