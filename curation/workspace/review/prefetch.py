"""Prefetching items for the review card, while leaving enough for the other reviewers."""

from curation.model.digests import digest_of
from curation.model.queue import Item, Queue
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction
from curation.store.privacy.marks import marked_among
from curation.store.queues.records import find_item
from curation.store.review import assignments
from curation.workspace.core.context import Context, needs
from curation.workspace.review import sessions
from curation.workspace.review.card_views import PrefetchedItems, PrefetchRequest

MAX_AHEAD = 5
MAX_PREFETCHED = 15
_FREE_ITEMS_LOOKED_AT = 60


@needs("reviewer")
def prefetch_items(context: Context, queue_name: str, request: PrefetchRequest) -> PrefetchedItems:
    """Renew the reviewer's leases, and bring them to a fair share of what is left."""
    with context.database.writing() as tx:
        queue = sessions.reviewable_queue(context, tx, queue_name)
        reviewer = register_person(tx, context.actor)
        held, free = ([], []) if queue.closed_at else _hold(context, tx, queue, reviewer, request)
    spare = _spare(free, reviewer, MAX_PREFETCHED - len(held))
    with context.database.reading() as tx:
        # The card may have fetched an item before a colleague hid some of its text.
        have = set(request.have) - set(marked_among(tx, request.have, decided_too=True))
        new = [item for item in held + spare if item.conversation_id not in have]
        return PrefetchedItems(
            held=tuple(item.conversation_id for item in held),
            spare=tuple(item.conversation_id for item in spare),
            items=tuple(sessions.card_item(tx, queue, item, reviewer) for item in new),
            hold_seconds=context.settings.review.assignment_minutes * 60,
            desk=sessions.review_session(context, tx, queue),
        )


def fair_share(available: int) -> int:
    """How many items to lease: the one on screen, and a quarter of the rest up to `MAX_AHEAD`."""
    return 1 + min(MAX_AHEAD, available // 4)


def _hold(
    context: Context, tx: Transaction, queue: Queue, reviewer: str, request: PrefetchRequest
) -> tuple[list[Item], list[Item]]:
    """Update the leases. Return the reviewer's unanswered items, and some that are free."""
    now, until = context.now(), sessions.lease_ends(context)
    for conversation_id in filter(None, [request.showing, *request.unsaved]):
        _hold_if_possible(context, tx, queue, reviewer, conversation_id)
    held = assignments.leased_items(tx, queue, reviewer, now)
    held = [item for item in held if item.conversation_id not in request.unsaved]
    held.sort(key=lambda item: item.conversation_id != request.showing)
    available = held + assignments.free_items(tx, queue, reviewer, now, _FREE_ITEMS_LOOKED_AT)
    share = max(fair_share(len(available)), 0 if request.trim else len(held))
    for item in available[:share]:
        assignments.assign(tx, item, reviewer, "held", until)
    for item in held[share:]:
        assignments.unassign(tx, item, reviewer)
    return available[:share], available[share:]


def _hold_if_possible(
    context: Context, tx: Transaction, queue: Queue, reviewer: str, conversation_id: str
) -> None:
    """Lease an item that the card shows, even if its lease has expired or it was a spare."""
    if item := find_item(tx, queue, conversation_id):
        now = context.now()
        state = assignments.assignment_state(tx, item, reviewer, now)
        if state == "held" or (state is None and assignments.has_room(tx, queue, item, now)):
            assignments.assign(tx, item, reviewer, "held", sessions.lease_ends(context))


def _spare(free: list[Item], reviewer: str, count: int) -> list[Item]:
    # Each reviewer gets a different order, so two who are offline seldom read the same item.
    return sorted(free, key=lambda item: digest_of([reviewer, item.id]))[: max(count, 0)]
