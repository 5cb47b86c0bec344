from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from curation.errors import BadInput, Conflict, NotAllowed
from curation.model.counted_labels import blind_labels, current_labels
from curation.store.queues.records import get_queue, items_of, set_closed
from curation.store.review.labels import label_history
from curation.workspace import open_workspace
from curation.workspace.review import earlier_items, open_item, open_review_session, release_items
from curation.workspace.review.blindness import note_exposure
from tests.builders import acting, conversation, hold_items, label, make_queue

pytestmark = pytest.mark.databases


def claimed(context, name, count=1):
    return [item.id for item in hold_items(acting(context, name), "q", count)]


def history(context):
    with context.database.reading() as tx:
        return label_history(tx, get_queue(tx, "q"))


def test_claiming_again_returns_the_same_items(context):
    make_queue(context)
    assert claimed(context, "ana", 2) == claimed(context, " ANA ", 2) == ["c0", "c1"]
    assert claimed(context, "ben", 2) == ["c2"]


def test_a_hold_times_out_and_returns_to_the_pool(context, clock):
    make_queue(context, conversations=1)
    claimed(context, "ana")
    assert claimed(context, "ben") == []
    assert open_review_session(acting(context, "ben"), "q").progress.held_by_others == 1
    clock.advance(minutes=16)
    assert claimed(context, "ben") == ["c0"]


def test_released_and_skipped_items_go_to_someone_else(context):
    make_queue(context, conversations=2)
    claimed(context, "ana", 2)
    label(context, "ana", "c0", status="skipped")
    release_items(acting(context, "ana"), "q")
    assert claimed(context, "ben", 2) == ["c0", "c1"]
    assert claimed(context, "ana", 2) == []


def test_no_item_gets_more_reviewers_than_asked_or_one_reviewer_twice(context):
    make_queue(context, conversations=20, reviews=2)

    def review_all(name):
        # A connection pool of its own, as another process would have.
        mine = open_workspace(context.folder, acting(context, name).actor)
        while held := claimed(mine, name, 3):
            for each in held:
                label(mine, name, each)

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(review_all, "abcde"))
    stored = history(context)
    assert {each.status for each in stored} == {"answered"}
    assert Counter(each.conversation_id for each in stored) == {f"c{n}": 2 for n in range(20)}
    assert len({(each.item_id, each.reviewer) for each in stored}) == 40


@pytest.mark.parametrize(("overlap", "shared"), [(0, 0), (0.2, 6), (0.25, 8), (1, 30)])
def test_overlap_is_the_share_of_items_with_several_reviewers(context, overlap, shared):
    queue = make_queue(context, conversations=30, reviews=3, overlap=overlap)
    with context.database.reading() as tx:
        wanted = [item.reviews_wanted for item in items_of(tx, queue)]
    assert (wanted.count(3), wanted.count(1)) == (shared, 30 - shared)


def test_submitting_twice_stores_one_label_and_the_latest_counts(context):
    make_queue(context)
    for _ in range(2):
        label(context, "ana", "c0", submission_id="same-id-twice")
    label(context, "Ana", "c0", answers={"tone": "no"})
    assert len(history(context)) == 2
    assert [each.answers["tone"] for each in current_labels(history(context))] == ["no"]


def test_undo_takes_a_label_back_and_returns_the_item_with_its_answers(context):
    make_queue(context, conversations=1)
    label(context, "ana", "c0", answers={"task": "no"})
    receipt = label(context, "ana", "c0", status="withdrawn")
    assert (receipt.progress.done, current_labels(history(context))) == (0, [])
    assert hold_items(acting(context, "ana"), "q")[0].my_label.answers["task"] == "no"


def test_a_label_that_arrives_too_late_is_kept_but_does_not_count(context, clock):
    make_queue(context, conversations=2)
    claimed(context, "ana", 2)
    clock.advance(hours=1)
    label(context, "ben", "c0")
    assert [label(context, "ana", each).status for each in ("c0", "c1")] == ["late", "answered"]
    counted = {(each.conversation_id, each.reviewer) for each in current_labels(history(context))}
    assert counted == {("c0", "ben"), ("c1", "ana")}
    assert [each.status for each in earlier_items(acting(context, "ana"), "q")] == [
        "answered",
        "late",
    ]


def test_a_closed_queue_hands_out_nothing_and_counts_no_more(context):
    queue = make_queue(context)
    with context.database.writing() as tx:
        set_closed(tx, queue, context.now())
    assert (claimed(context, "ana"), label(context, "ana", "c0").status) == ([], "late")


def test_a_queue_can_be_limited_to_named_reviewers(context):
    make_queue(context, reviewers=("Ana",))
    assert claimed(context, "ana") == ["c0"]
    with pytest.raises(NotAllowed):
        claimed(context, "ben")


def test_a_label_given_after_seeing_other_answers_is_not_blind(context):
    make_queue(context, reviews=2)
    label(context, "ana", "c0", answers={"task": "no"})
    note_exposure(acting(context, "ana"), ["c0"])
    label(context, "ana", "c0", status="withdrawn")
    label(context, "ana", "c0")
    assert [each.answers["task"] for each in blind_labels(history(context))] == ["no"]
    assert [each.answers["task"] for each in current_labels(history(context))] == ["yes"]


def test_the_card_gets_no_other_label_logged_score_or_sampling_reason(context):
    make_queue(context, conversations=[conversation("c0", metadata={"reward": 0})], reviews=2)
    label(context, "ana", "c0", answers={"task": "cannot_tell"}, categories=("Made-up fact",))
    sent = hold_items(acting(context, "ben"), "q")[0].model_dump_json()
    assert [word for word in ("reward", "cannot_tell", "Made-up", "stratum") if word in sent] == []


def test_an_item_with_all_its_reviewers_cannot_be_opened_by_another(context):
    make_queue(context)
    label(context, "ana", "c1")
    assert open_item(acting(context, "ana"), "q", "c1").my_label is not None
    with pytest.raises(Conflict):
        open_item(acting(context, "ben"), "q", "c1")


@pytest.mark.parametrize(
    "mistake",
    [
        {"answers": {"task": "maybe"}},
        {"answers": {"task": "error"}},
        {"answers": {"speed": "yes"}},
        {"first_failure": {"message": 0}},
        {"first_failure": {"message": 1, "tool_call": 0}},
        {"categories": ("a;b",)},
    ],
)
def test_a_label_that_does_not_fit_the_rubric_or_conversation_is_refused(context, mistake):
    make_queue(context)
    with pytest.raises(BadInput):
        label(context, "ana", "c0", **mistake)
    assert history(context) == []


def test_notes_are_redacted_and_numbered_after_the_conversation(context):
    make_queue(context, conversations=[conversation("c0", reply="Sent to <EMAIL_2>.")])
    label(context, "ana", "c0", note="Not <EMAIL_2> but kim@example.org")
    assert history(context)[0].note == "Not <EMAIL_2> but <EMAIL_3>"


def test_a_reporter_cannot_review(context):
    make_queue(context)
    with pytest.raises(NotAllowed, match="role reviewer"):
        hold_items(acting(context, "bot", role="reporter"), "q")
