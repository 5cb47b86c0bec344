"""Renaming, archiving and deleting a queue, and what a queue says when nobody can finish it."""

import pytest

from curation.errors import BadInput, Conflict, NotAllowed, NotFound
from curation.model.audit import TrailFilter
from curation.model.queue import QueuePlan
from curation.model.rubric_answers import AnswerRow
from curation.model.sampling import SamplePlan, Size
from curation.workspace import golden, metrics, queues, review
from curation.workspace.access import disable_account, trail_page
from curation.workspace.conversations import export_logs
from curation.workspace.judges.verdicts import VerdictOptions, import_verdict_rows
from tests.builders import acting, hold_items, label, make_queue
from tests.signed_in import make_account


def names(context, **options):
    return [each.name for each in queues.list_queues(context, **options)]


def sample_by_verdict(context, pool):
    answers = {f"c{n}": "no" if n < 3 else "yes" for n in range(8)}
    rows = [AnswerRow(item_id=c, rater="j", question="task", answer=a) for c, a in answers.items()]
    import_verdict_rows(context, rows, VerdictOptions(queue=pool))
    by = {"strategy": "by-verdict", "judge": "j", "question": "task", "pool": pool}
    queues.create_queue(context, QueuePlan(name="sharp"), SamplePlan(size=Size.parse(4), **by))


def test_a_label_that_was_waiting_under_the_old_name_reaches_the_renamed_queue(context):
    make_queue(context, "old")
    card = review.open_review_session(context, "old")
    queues.rename_queue(context, "old", "newer")
    queues.rename_queue(context, "newer", " newest ")

    receipt = label(context, "ann", "c0", "OLD", queue_made_at=card.made_at)

    assert (receipt.status, names(context)) == ("answered", ["newest"])
    assert [row.item_id for row in review.export_labels(context, "newest")][:1] == ["c0"]
    assert review.open_review_session(context, "newest").first_name == card.first_name == "old"


def test_a_former_name_is_kept_for_its_own_queue(context):
    make_queue(context, "old")
    make_queue(context, "other")
    queues.rename_queue(context, "old", "new")

    with pytest.raises(Conflict, match="still leads to the renamed 'new'"):
        make_queue(context, "Old")
    for taken in ("old", "NEW"):
        with pytest.raises(Conflict):
            queues.rename_queue(context, "other", taken)
    back = queues.rename_queue(context, "new", "old")
    assert (back.name, back.former_names) == ("old", ("new",))


@pytest.mark.parametrize("name", ["", " ", "Flagged", "two\nlines", "x" * 81])
def test_a_new_name_follows_the_rules_for_names(context, name):
    make_queue(context)
    with pytest.raises(BadInput):
        queues.rename_queue(context, "q", name)


def test_the_flagged_queue_stays_as_it_is(context):
    make_queue(context)
    queues.flag_stored(context, "c0", "Wrong.")
    for change in (queues.archive_queue, queues.delete_queue):
        with pytest.raises(Conflict, match="flagged queue stays"):
            change(context, "flagged")
    with pytest.raises(Conflict, match="flagged queue stays"):
        queues.rename_queue(context, "flagged", "reports")


def test_a_pool_can_be_renamed_and_archived_under_its_sample_but_not_deleted(context):
    make_queue(context, "pool", 8)
    sample_by_verdict(context, "pool")
    for each in export_logs(context, "sharp"):
        label(context, "ann", each.id, "sharp")
    before = metrics.queue_rates(context, "sharp")

    queues.rename_queue(context, "pool", "january")
    queues.archive_queue(context, "january")

    assert metrics.queue_rates(context, "sharp") == before
    assert metrics.queues_sampled_from(context, "january") == ["sharp"]
    with pytest.raises(Conflict, match="'sharp' was sampled from it"):
        queues.delete_queue(context, "january")


def test_archiving_stops_the_review_and_changes_no_figure(context):
    make_queue(context, reviews=2)
    label(context, "ann", "c0")
    before = review.resolving_status(context, "q")

    queues.archive_queue(context, "q")

    assert review.resolving_status(context, "q") == before
    assert (names(context), names(context, archived_too=True)) == ([], ["q"])
    assert review.queues_with_work(context) == review.reviewed_queue_names(context) == []
    assert review.reviewed_queue_names(context, "q") == ["q"]
    with pytest.raises(NotAllowed, match="is archived"):
        hold_items(context)
    assert label(context, "ben", "c0").status == "answered", "It was waiting to be sent."
    assert queues.unarchive_queue(context, "q").left_for_me == 2


def test_a_deleted_queue_frees_its_name_and_its_labels_reach_no_other(context, clock):
    make_queue(context)
    hold_items(context)
    card = review.open_review_session(context, "q")

    queues.delete_queue(context, "Q")

    assert (names(context, archived_too=True), len(list(export_logs(context)))) == ([], 3)
    [entry] = (e for e in trail_page(context, TrailFilter()).entries if e.action == "queue.deleted")
    assert entry.detail.startswith("3 items, made by lead on ")
    clock.advance(seconds=1)
    make_queue(context, rubric="default", scope="last_reply")
    with pytest.raises(NotFound, match="was deleted"):
        label(context, "ann", "c0", queue_made_at=card.made_at)


def test_a_queue_is_not_deleted_under_a_reviewer_or_with_a_skip(context, clock):
    make_queue(context)
    hold_items(acting(context, "ann"))
    with pytest.raises(Conflict, match="while ann has it open"):
        queues.delete_queue(context, "q")
    clock.advance(hours=1)
    assert queues.why_undeletable(context, "q") is None

    label(context, "ann", "c0", status="skipped")

    with pytest.raises(Conflict, match="has labels or skips"):
        queues.delete_queue(context, "q")


def test_a_queue_that_a_case_names_is_not_deleted(context):
    make_queue(context)
    [draft] = golden.draft_cases(context, ["c0"], "q")
    check = {"checks": [{"type": "contains", "value": "ships"}]}
    case = type(draft.case).model_validate(draft.case.model_dump() | check)
    golden.propose(context, "set", golden.ProposalRequest("It matters.", [case]))

    with pytest.raises(Conflict, match="names it as its source"):
        queues.delete_queue(context, "q")


def test_the_commands_rename_archive_and_delete(context, goldsift):
    make_queue(context)

    assert goldsift("queue", "rename", "q", "r", "--json").json["former_names"] == ["q"]
    assert goldsift("queue", "archive", "q", "--json").json["archived"]
    assert goldsift("queue", "list", "--json").json == {"queues": []}
    assert "archived" in goldsift("queue", "list", "--all").out
    assert not goldsift("queue", "unarchive", "r", "--json").json["archived"]
    assert goldsift("queue", "delete", "r", "--json").json == {"deleted": "r"}
    assert "Renamed the queue 'q' to 'r'" in goldsift("audit").out


def test_a_skipped_item_that_nobody_else_may_review_says_so(context, goldsift):
    make_queue(context, conversations=2, reviewers=("ann", "ben"))
    label(context, "ann", "c0")
    label(context, "ann", "c1", status="skipped")
    assert queues.describe_queue(context, "q").stuck is None, "It does wait for ben."

    label(context, "ben", "c1", status="skipped")

    what_is_so = "1 item lacks a review, and everyone who may review this queue has answered or "
    for command in (("list",), ("show", "q")):
        assert (
            f"{what_is_so}skipped it. Add a reviewer, or close" in goldsift("queue", *command).out
        )
    [seen] = queues.list_queues(acting(context, "ann", role="reviewer"))
    assert seen.stuck.endswith("Answer what you skipped, or tell whoever leads the review.")
    assert queues.close_queue(context, "q").stuck is None


def test_one_person_alone_is_not_told_to_wait_for_others(context):
    make_queue(context, conversations=1)
    assert queues.describe_queue(context, "q").stuck is None

    label(context, "lead", "c0", status="skipped")

    assert (
        "Answer what you skipped, or ask someone new" in queues.describe_queue(context, "q").stuck
    )


def test_a_disabled_account_is_nobody_to_wait_for(context):
    make_queue(context, conversations=1, reviewers=("ann",))
    make_account(context, "boss", "admin")
    make_account(context, "ann")
    assert queues.describe_queue(context, "q").stuck is None

    disable_account(context, "ann")

    assert "nobody who may review this queue can" in queues.describe_queue(context, "q").stuck
