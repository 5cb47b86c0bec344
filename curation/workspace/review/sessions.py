"""A review session: the rubric, the reviewer's items and their progress."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from statistics import median

from curation.checks.attempt import ABSENT, at_path
from curation.errors import Conflict, NotAllowed
from curation.model.conversation import Conversation
from curation.model.json_line import text_of
from curation.model.label import Label, LabelContent
from curation.model.queue import Item, Queue
from curation.review.arrangement import Arrangement
from curation.review.label_validation import failed_questions
from curation.store.access.people import recorded_name, register_person
from curation.store.conversations.records import get_conversation, openings_of
from curation.store.db.schema import Transaction
from curation.store.queues.counts import left_for
from curation.store.queues.records import all_queues, get_item, get_queue
from curation.store.review import assignments
from curation.store.review.categories import all_categories
from curation.store.review.labels import label_history, labelled_among, recent_seconds
from curation.workspace.core.context import Context, needs
from curation.workspace.review.card_views import CardItem, EarlierItem, Progress, ReviewSession
from curation.workspace.review.second_looks import is_asked_again


@needs("reviewer")
def queue_names(context: Context) -> list[str]:
    """The queues that the person may look at, newest first."""
    with context.database.reading() as tx:
        queues = sorted(all_queues(tx), key=lambda queue: -queue.id)
    sees_all = context.actor.holds("curator")
    return [queue.name for queue in queues if sees_all or queue.admits(context.actor.name)]


@needs("reviewer")
def queues_with_work(context: Context) -> list[ReviewSession]:
    """The queues that still have items for this reviewer, newest first."""
    with context.database.reading() as tx:
        queues = [each for each in reversed(all_queues(tx)) if each.admits(context.actor.name)]
        reviewer = recorded_name(tx, context.actor.name)
        left = left_for(tx, queues, reviewer, context.now())
        return [review_session(context, tx, each, reviewer) for each in queues if left[each.id]]


@needs("reviewer")
def open_review_session(context: Context, queue_name: str) -> ReviewSession:
    with context.database.reading() as tx:
        queue = reviewable_queue(context, tx, queue_name)
        return review_session(context, tx, queue, recorded_name(tx, context.actor.name))


@needs("reviewer")
def open_item(context: Context, queue_name: str, conversation_id: str) -> CardItem:
    """Open one item by its id. It must be the reviewer's own, or a free one, which is leased."""
    with context.database.writing() as tx:
        queue = reviewable_queue(context, tx, queue_name)
        item = get_item(tx, queue, conversation_id)
        reviewer, now = register_person(tx, context.actor), context.now()
        if assignments.assignment_state(tx, item, reviewer, now) is None:
            if queue.closed_at or not assignments.has_room(tx, queue, item, now):
                raise Conflict("This item needs no more reviewers.")
            assignments.assign(tx, item, reviewer, "held", lease_ends(context))
        return card_items(context, tx, queue, [item], reviewer)[0]


@needs("reviewer")
def release_items(context: Context, queue_name: str, keep: Collection[str] = ()) -> None:
    """Release the reviewer's leases now, without waiting for them to expire."""
    with context.database.writing() as tx:
        queue, reviewer = get_queue(tx, queue_name), recorded_name(tx, context.actor.name)
        for item in assignments.leased_items(tx, queue, reviewer, context.now()):
            if item.conversation_id not in keep:
                assignments.unassign(tx, item, reviewer)


@needs("reviewer")
def earlier_items(context: Context, queue_name: str) -> list[EarlierItem]:
    """What the reviewer has answered or skipped, newest first."""
    with context.database.reading() as tx:
        queue = reviewable_queue(context, tx, queue_name)
        history = label_history(tx, queue, reviewer=recorded_name(tx, context.actor.name))
        last = {label.conversation_id: label for label in history}
        openings = openings_of(tx, last)
    rubric = queue.rubric.rubric
    can_fail = any(question.passing for question in rubric.questions)
    return [
        EarlierItem(
            id=label.conversation_id,
            opening=openings[label.conversation_id],
            status=label.status,
            failed=bool(failed_questions(rubric, label.answers)) if can_fail else None,
        )
        for label in sorted(last.values(), key=lambda label: -label.id)
        if label.status != "withdrawn"
    ]


def reviewable_queue(
    context: Context, tx: Transaction, name: str, *, archived_too: bool = False
) -> Queue:
    queue = get_queue(tx, name)
    if queue.archived_at and not archived_too:
        raise NotAllowed(f"The queue '{queue.name}' is archived. A curator can bring it back.")
    if not queue.admits(context.actor.name):
        raise NotAllowed(f"The queue '{queue.name}' is for named reviewers. Ask to be added.")
    return queue


def review_session(context: Context, tx: Transaction, queue: Queue, reviewer: str) -> ReviewSession:
    return ReviewSession(
        queue=queue.name,
        first_name=queue.first_name,
        made_at=queue.created_at,
        kind=queue.kind,
        scope=queue.scope,
        closed=queue.closed_at is not None,
        reviewer=reviewer,
        rubric=queue.rubric.rubric,
        categories=tuple(each for each in all_categories(tx) if not each.retired),
        progress=progress_in(context, tx, queue, reviewer),
    )


def lease_length(context: Context) -> timedelta:
    return timedelta(minutes=context.settings.review.assignment_minutes)


def lease_ends(context: Context) -> datetime:
    return context.now() + lease_length(context)


def progress_in(context: Context, tx: Transaction, queue: Queue, reviewer: str) -> Progress:
    mine = assignments.standing_of(tx, queue, reviewer, context.now())
    seconds = recent_seconds(tx, queue, reviewer)
    return Progress(
        done=mine.answered,
        skipped=mine.skipped,
        left=0 if queue.closed_at else mine.held + mine.free,
        held_by_others=mine.held_by_others,
        median_seconds=median(seconds) if seconds else None,
    )


def card_items(
    context: Context, tx: Transaction, queue: Queue, items: Sequence[Item], reviewer: str
) -> tuple[CardItem, ...]:
    labelled = labelled_among(tx, reviewer, items)
    histories = {
        item.id: label_history(tx, queue, item=item, reviewer=reviewer)
        for item in items
        if item.id in labelled
    }
    return tuple(_card_item(context, tx, queue, x, histories.get(x.id, [])) for x in items)


def _card_item(
    context: Context, tx: Transaction, queue: Queue, item: Item, history: Sequence[Label]
) -> CardItem:
    # A withdrawn label's answers come back, so that undo lets the reviewer fix one of them.
    mine = [each for each in history if each.answers]
    content = set(LabelContent.model_fields)
    my_label = LabelContent(**mine[-1].model_dump(include=content)) if mine else None
    conversation = get_conversation(tx, item.conversation_id)
    shown = Arrangement.of(context.key, queue.rubric.rubric, conversation, context.actor.name)
    return CardItem(
        id=item.conversation_id,
        transcript=(shown or conversation).transcript_json(),
        shown_fields=shown_fields_of(queue, conversation),
        flag_reason=item.reason if queue.kind == "flagged" else None,
        my_label=shown.shown(my_label) if shown and my_label else my_label,
        my_status=history[-1].status
        if history and not is_asked_again(tx, queue, item, history[-1])
        else None,
    )


def shown_fields_of(queue: Queue, conversation: Conversation) -> dict[str, str]:
    """The metadata that a queue shows, by path. A field that this item lacks is left out."""
    values = {path: at_path(conversation.metadata, path) for path in queue.shown_fields}
    return {path: text_of(value) for path, value in values.items() if value not in (ABSENT, None)}
