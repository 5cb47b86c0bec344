"""Storing a reviewer's label."""

from collections.abc import Iterable
from functools import partial

from curation.errors import BadInput, NotFound
from curation.model.conversation import Transcript
from curation.model.counted_labels import COUNTED_STATUSES, can_be_blind_in
from curation.model.label import Category, LabelContent, LabelStatus, Stage, Submission
from curation.model.queue import Item, Queue
from curation.model.rubric import Rubric
from curation.review.arrangement import Arrangement
from curation.review.label_validation import check_label, check_remarks, stored_answers
from curation.store.access.people import register_person
from curation.store.conversations.records import get_conversation, has_text
from curation.store.db.schema import Transaction
from curation.store.queues.records import get_item, get_queue, get_queue_by_id
from curation.store.review import assignments
from curation.store.review.categories import add_category, find_category
from curation.store.review.labels import (
    append_label,
    label_history,
    record_exposure,
    status_of_submission,
    was_exposed,
)
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.redaction.written_text import redact_written
from curation.workspace.review.card_views import Receipt
from curation.workspace.review.label_text import redacted_label
from curation.workspace.review.outcomes import resolutions_of
from curation.workspace.review.second_looks import ask_again_if_unseen
from curation.workspace.review.sessions import lease_ends, progress_in

LONGEST_CATEGORY_NAME = 60


@needs("reviewer")
def submit_label(context: Context, queue_name: str, submission: Submission) -> Receipt:
    """Store an answer, a skip or an undo. Sending it again changes nothing."""
    with context.database.reading() as tx:
        queue = get_queue(tx, queue_name)
        if submission.queue_made_at not in (None, queue.created_at):
            raise NotFound(f"The queue '{queue.name}' was deleted, and another has its name.")
        item = get_item(tx, queue, submission.conversation_id)
        rubric = queue.rubric.rubric
        is_written = submission.has_text or rubric.written(submission.answers)
        needs_reading = is_written or submission.first_failure or rubric.compares
        conversation = get_conversation(tx, item.conversation_id) if needs_reading else None
    person = context.actor.name
    shown = Arrangement.of(context.key, rubric, conversation, person) if conversation else None
    content = _redacted_content(context, rubric, conversation, submission, shown)

    with context.database.writing() as tx:
        # During redaction the queue may have been closed, or the conversation erased.
        queue = get_queue_by_id(tx, queue.id)
        refuse_erased(tx, item.conversation_id)
        reviewer = register_person(tx, context.actor)
        status = status_of_submission(tx, reviewer, submission.submission_id)
        if status is None:
            status = _take_seat(context, tx, queue, item, reviewer, submission.status)
            append_label(
                tx,
                queue,
                item,
                content,
                reviewer=reviewer,
                status=status,
                blind=can_be_blind_in(queue)
                and not was_exposed(tx, reviewer, item.conversation_id),
                category_ids=category_ids(context, tx, content.categories),
                at=context.now(),
                submission_id=submission.submission_id,
                seconds=submission.seconds,
                signed_in=context.actor.signed_in,
            )
            if status in COUNTED_STATUSES:
                ask_again_if_unseen(tx, queue, item, submission.reasons_seen)
        team_answers = None
        if queue.replays_queue_id is not None and _has_answered(tx, queue, item, reviewer, status):
            team_answers = _team_answers(tx, queue.replays_queue_id, item.conversation_id)
            team_answers = shown.shown_answers(team_answers) if shown else team_answers
            record_exposure(tx, reviewer, [item.conversation_id], context.now())

    with context.database.reading() as tx:
        return Receipt(
            submission_id=submission.submission_id,
            status=status,
            team_answers=team_answers,
            progress=progress_in(context, tx, queue, reviewer),
        )


def refuse_erased(tx: Transaction, conversation_id: str) -> None:
    """Stop a write if its conversation was erased during the slow work that came before."""
    if not has_text(tx, conversation_id):
        raise NotFound("That conversation has been erased.")


def storable_category_name(context: Context, name: str) -> str:
    """Return a known category's current name, or a new name after redacting it."""
    name = " ".join(name.split())
    # Answers tables keep several categories in one cell, separated by semicolons.
    if not name or len(name) > LONGEST_CATEGORY_NAME or ";" in name:
        raise BadInput(f"A category's name has 1 to {LONGEST_CATEGORY_NAME} characters and no ';'.")
    with context.database.reading() as tx:
        known = find_category(tx, name)
    return known.name if known else redact_written(context, [name], None)[0]


def category_ids(context: Context, tx: Transaction, names: Iterable[str]) -> list[int]:
    """Find the ids of these categories, adding any that a reviewer has just made up."""
    return sorted({found_or_added_category(context, tx, name).id for name in names})


def found_or_added_category(
    context: Context, tx: Transaction, name: str, stage: Stage = "other"
) -> Category:
    if known := find_category(tx, name):
        return known
    record_event(context, tx, "category.added", name)
    return add_category(tx, name, stage=stage)


def _redacted_content(
    context: Context,
    rubric: Rubric,
    conversation: Transcript | None,
    submission: Submission,
    shown: Arrangement | None,
) -> LabelContent:
    if submission.status == "withdrawn":
        return LabelContent()
    if submission.status == "skipped":
        return LabelContent(
            note=redact_written(context, [submission.note], conversation, comments=1)[0],
            shown_left=shown.left if shown else None,
        )
    given = {name: getattr(submission, name) for name in LabelContent.model_fields}
    label = LabelContent(**given | {"answers": stored_answers(rubric, submission.answers)})
    label = shown.stored(label) if shown else label
    check_label(label, rubric)
    if conversation:
        check_remarks(label, conversation)
    storable = partial(storable_category_name, context)
    return redacted_label(context, label, rubric, conversation, storable)


def _take_seat(
    context: Context, tx: Transaction, queue: Queue, item: Item, reviewer: str, status: LabelStatus
) -> LabelStatus:
    """Update the reviewer's assignment, and say with which status the label is stored."""
    now = context.now()
    # A label can wait in an outbox for days. One that can no longer count is still not thrown away.
    if queue.closed_at or not queue.admits(reviewer):
        return "late"
    if status == "skipped":
        assignments.assign(tx, item, reviewer, "skipped")
        return status
    if status == "answered" and assignments.answer_if_leased(tx, item, reviewer, now):
        return status
    seated = assignments.assignment_state(tx, item, reviewer, now) in ("held", "answered")
    if not seated and not assignments.has_room(tx, queue, item, now):
        if status == "answered":
            return "late"
        assignments.unassign(tx, item, reviewer)
    elif status == "answered":
        assignments.assign(tx, item, reviewer, "answered")
    else:
        assignments.assign(tx, item, reviewer, "held", lease_ends(context))
    return status


def _has_answered(
    tx: Transaction, queue: Queue, item: Item, reviewer: str, status: LabelStatus
) -> bool:
    """Check the history too, since a reused submission id may belong to another item's label."""
    history = label_history(tx, queue, item=item, reviewer=reviewer)
    return status == "answered" and any(each.status == "answered" for each in history)


def _team_answers(tx: Transaction, queue_id: int, conversation_id: str) -> dict[str, str]:
    queue = get_queue_by_id(tx, queue_id)
    resolved = resolutions_of(tx, queue, get_item(tx, queue, conversation_id))
    return {resolution.question: resolution.answer for resolution in resolved}
