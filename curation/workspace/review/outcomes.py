"""A queue's resolutions and open disagreements, for the use cases that build on them."""

from curation.errors import BadInput
from curation.model.counted_labels import current_labels, labels_count_in
from curation.model.label import Resolution, ShownLabel
from curation.model.queue import Item, Queue
from curation.review.resolution import Disagreement, resolution_states, settle
from curation.review.resolution_views import ResolutionState
from curation.store.access.people import simulated_people
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.store.queues.counts import answered_queues
from curation.store.queues.records import counted_queues, find_queue, first_name, get_queue
from curation.store.review.applied_categories import applied_categories_in
from curation.store.review.labels import label_history
from curation.store.review.resolutions import resolution_history
from curation.store.review.votes import item_summaries_in, votes_in
from curation.workspace.core.context import Context, needs


def outcomes_of(
    tx: Transaction, queue: Queue, item: Item | None = None
) -> list[Resolution | Disagreement]:
    """List the resolutions and open disagreements of a queue, or of one of its items."""
    items = item_summaries_in(tx, [queue], item)[queue.id]
    votes = votes_in(tx, [queue], item)[queue.id]
    return list(settle(queue, items, votes, resolution_history(tx, queue, item=item)))


@kept(most=2)
def resolution_states_in(
    tx: Transaction, queue: Queue, item: Item | None = None
) -> dict[str, dict[str, ResolutionState]]:
    """The state of each question, by conversation and key."""
    items = item_summaries_in(tx, [queue], item)[queue.id]
    votes = votes_in(tx, [queue], item)[queue.id]
    return resolution_states(queue, items, votes, resolution_history(tx, queue, item=item))


def resolutions_of(tx: Transaction, queue: Queue, item: Item | None = None) -> list[Resolution]:
    return [each for each in outcomes_of(tx, queue, item) if isinstance(each, Resolution)]


def reviewed_queue(tx: Transaction, name: str) -> Queue:
    """Get a queue whose labels count, and refuse a practice queue."""
    queue = get_queue(tx, name)
    if not labels_count_in(queue):
        raise BadInput(f"'{queue.name}' is for practice. Use the queue that it replays.")
    return queue


@needs("curator")
def reviewed_queue_names(context: Context, asked: str = "") -> list[str]:
    """List the queues whose labels count: answered ones first, then samples, then the newest.

    An archived queue is listed only if it is the one `asked` for.
    """
    with context.database.reading() as tx:
        queues = [q for q in counted_queues(tx)[::-1] if not q.archived_at or q.is_named(asked)]
        answered = answered_queues(tx)
    queues.sort(key=lambda queue: (queue.id not in answered, queue.kind == "flagged"))
    return [queue.name for queue in queues]


@needs("curator")
def present_queue_name(context: Context, name: str) -> str | None:
    """What the queue that has or had this name is called now. None if there is no such queue."""
    with context.database.reading() as tx:
        return queue.name if (queue := find_queue(tx, name)) else None


@needs("curator")
def first_queue_name(context: Context, name: str) -> str:
    """The name to file unsaved work under, since a renaming does not change it."""
    with context.database.reading() as tx:
        return first_name(tx, name)


def shown_labels(tx: Transaction, queue: Queue, item: Item | None = None) -> list[ShownLabel]:
    """List the labels that count. Call `note_exposure` when showing one to a person."""
    simulated, applied = simulated_people(tx), applied_categories_in(tx, queue, item)
    return [
        ShownLabel(
            **dict(label),
            simulated=label.reviewer in simulated,
            applied_categories=tuple(
                name for name in applied.get(label.id, ()) if name not in label.categories
            ),
        )
        for label in current_labels(label_history(tx, queue, item=item))
    ]
