import csv
import io
from collections import defaultdict
from uuid import uuid4

import pytest

from curation.errors import BadInput, Conflict, NotAllowed
from curation.logs.files.locations import input_file
from curation.model.label import Submission
from curation.review.resolution_views import Ruling
from curation.store.review.labels import was_exposed
from curation.workspace.golden.case_guards import reviews_of
from curation.workspace.queues import close_queue
from curation.workspace.review import (
    accept_same_side,
    decide,
    export_resolutions,
    import_labels,
    open_for_resolving,
    open_item,
    release_items,
    resolving_status,
    submit_label,
)
from tests.builders import acting, conversation, label, make_queue

pytestmark = pytest.mark.databases


def scale_rubric(context, *keys):
    question = (
        'key = "{0}"\nprompt = "{0}?"\nkind = "scale"\noptions = [1, 2, 3, 4]\npassing = [3, 4]\n'
    )
    text = "".join("[[questions]]\n" + question.format(key) for key in keys)
    (context.folder / "rubrics/scale.toml").write_text(text)


def graded(context, *items):
    """A queue with a three-reviewer item for each string of grades."""
    scale_rubric(context, "grade")
    make_queue(context, conversations=len(items), reviews=3, rubric="scale")
    for number, grades in enumerate(items):
        for reviewer, answer in zip(("ann", "bob", "cy"), grades, strict=False):
            grade(context, reviewer, f"c{number}", answer)


def grade(context, reviewer, item, answer):
    sent = Submission(submission_id=uuid4().hex, conversation_id=item, answers={"grade": answer})
    submit_label(acting(context, reviewer), "q", sent)


def team_answers(context):
    return {row.item_id: row.answer for row in export_resolutions(context, "q")}


def rule(context, answer, **fields):
    return decide(context, "q", Ruling(conversation_id="c0", answers={"grade": answer}, **fields))


def test_only_unanimous_answers_resolve_themselves(context):
    graded(context, "444", "443", "442", "44")

    status = resolving_status(context, "q")

    assert team_answers(context) == {"c0": "4"}
    assert (status.resolved, status.acceptable, status.to_read, status.waiting) == (1, 1, 1, 1)


def test_bulk_acceptance_takes_the_commonest_answer_and_leaves_real_splits(context):
    graded(context, "344", "112", "234", ["4", "4", "cannot_tell"], "34")
    close_queue(context, "q")

    assert accept_same_side(context, "q") == 3
    assert accept_same_side(context, "q") == 0
    assert team_answers(context) == {"c0": "4", "c1": "1", "c4": "3"}


def test_a_bulk_acceptance_lapses_when_a_reviewer_changes_sides_and_a_decision_stands(context):
    graded(context, "344", "344")
    rule(context, "4")
    accept_same_side(context, "q")

    for item in ("c0", "c1"):
        grade(context, "ann", item, "1")

    assert team_answers(context) == {"c0": "4"}


def test_a_decision_records_who_and_why_and_can_be_changed_with_a_reason(context):
    graded(context, "244")
    rule(context, "4")
    with pytest.raises(BadInput, match="Give a reason"):
        rule(context, "2")

    rule(acting(context, "dee"), "2", reason="Asked ops at ops.desk@example.com")

    [state] = open_for_resolving(context, "q", "c0").questions
    assert state.answer == "2"
    assert [(each.decided_by, each.reason) for each in state.decisions] == [
        ("lead", "Agrees with bob, cy."),
        ("dee", "Asked ops at <EMAIL_1>"),
    ]


def test_an_answer_that_nobody_gave_needs_a_reason_and_an_unknown_one_is_refused(context):
    graded(context, "244")
    with pytest.raises(BadInput, match="No reviewer gave"):
        rule(context, "3")
    with pytest.raises(BadInput, match="must be one of"):
        rule(context, "skipped")
    assert team_answers(context) == {}


def test_sending_a_decision_twice_stores_one(context):
    graded(context, "244")
    assert len(rule(context, "4", decisions_seen=0)) == 1
    assert rule(context, "4", decisions_seen=0) == []


def test_nobody_overrules_a_decision_that_they_have_not_seen(context):
    graded(context, "244")
    rule(acting(context, "dee"), "4")
    with pytest.raises(Conflict, match="dee has just decided"):
        rule(context, "2", decisions_seen=0)


def test_an_item_that_waits_for_reviews_is_not_shown_or_decided(context):
    graded(context, "24")
    with pytest.raises(Conflict, match="waits for reviews"):
        open_for_resolving(context, "q", "c0")
    with pytest.raises(Conflict, match="waits for reviews"):
        rule(context, "4")


def test_an_undo_makes_a_decided_item_wait_again_everywhere(context, goldsift):
    make_queue(context, conversations=1, reviews=2)
    label(context, "ann", "c0", answers={"tone": "no"})
    label(context, "bob", "c0")
    decide(context, "q", Ruling(conversation_id="c0", answers={"tone": "yes"}))

    def standing():
        status = resolving_status(context, "q")
        with context.database.reading() as tx:
            [review] = reviews_of(tx, ["c0"])["c0"]
        return status.resolved, status.waiting, status.questions["task"]["waiting"], review.passed

    assert standing() == (1, 0, 0, True)
    label(context, "bob", "c0", status="withdrawn")

    assert standing() == (0, 1, 1, False)
    assert "0 of 1 items are resolved" in goldsift("resolve", "status", "--queue", "q").out
    assert "review: task, grounded," in goldsift("resolve", "show", "c0", "--queue", "q").out
    assert team_answers(context) == {"c0": "yes"}
    with pytest.raises(Conflict, match="'task' waits for a review"):
        decide(context, "q", Ruling(conversation_id="c0", answers={"task": "yes"}))
    close_queue(context, "q")
    assert standing() == (1, 0, 0, True)


def test_an_item_whose_labels_leave_a_question_out_is_counted_as_partial(context, tmp_path):
    make_queue(context, conversations=2)
    label(context, "ann", "c1")
    (tmp_path / "labels.csv").write_text("item_id,rater,question,answer\nc0,bob,tone,yes\n")
    import_labels(context, "q", input_file(str(tmp_path / "labels.csv")))

    status = resolving_status(context, "q")

    assert (status.resolved, status.partial) == (2, 1)


def test_only_the_item_that_is_opened_costs_blindness(context):
    graded(context, "244", "244", "344")
    resolving_status(context, "q")
    accept_same_side(context, "q")

    open_for_resolving(context, "q", "c1")

    with context.database.reading() as tx:
        assert [was_exposed(tx, "lead", f"c{n}") for n in range(3)] == [False, True, False]


def test_a_conversation_held_in_any_queue_is_left_out_and_counted(context):
    graded(context, "244", "244")
    make_queue(context, "other", conversations=2)
    open_item(context, "other", "c0")

    status = resolving_status(context, "q")

    assert ([item.id for item in status.items], status.held_by_me) == (["c1"], 1)
    with pytest.raises(Conflict, match="You hold"):
        open_for_resolving(context, "q", "c0")
    release_items(context, "other")
    assert resolving_status(context, "q").to_read == 2


def test_a_reviewer_may_not_resolve(context):
    graded(context, "244")
    with pytest.raises(NotAllowed):
        open_for_resolving(acting(context, "ann", role="reviewer"), "q", "c0")


def test_a_round_is_resolved_from_the_terminal(context, goldsift):
    make_queue(context, conversations=1, reviews=2)
    label(context, "ann", "c0", answers={"tone": "no"})
    label(context, "bob", "c0")

    assert "c0" in goldsift("resolve", "status", "--queue", "q").out
    assert "open" in goldsift("resolve", "show", "c0", "--queue", "q").out
    assert goldsift("resolve", "decide", "c0", "tone", "--queue", "q").code == 2
    assert goldsift("resolve", "decide", "c0", "Tone=No", "--queue", "q").code == 0

    rows = csv.DictReader(io.StringIO(goldsift("resolve", "export", "--queue", "q").out))
    assert {row["question"]: (row["answer"], row["note"]) for row in rows}["tone"] == (
        "no",
        "decided by lead",
    )


def test_mtrag_has_78_unanimous_items_and_only_real_splits_survive_acceptance(context, corpus):
    file = corpus / "agreement/mtrag/humans.csv"
    passes = defaultdict(set)
    for row in csv.DictReader(io.StringIO(file.read_text())):
        passes[row["item_id"], row["question"]].add(int(row["answer"]) >= 3)
    scale_rubric(context, *{question for _, question in passes})
    ids = dict.fromkeys(item for item, _ in passes)
    make_queue(context, conversations=list(map(conversation, ids)), rubric="scale")
    import_labels(context, "q", input_file(str(file)))

    before = resolving_status(context, "q")
    accept_same_side(context, "q")
    after = resolving_status(context, "q")

    assert (before.size, before.unanimous) == (477, 78)
    split = {(item.id, question) for item in after.items for question in item.split}
    assert split == {place for place, sides in passes.items() if len(sides) == 2}
    assert after.resolved == 477 - after.to_read
