"""Prefetching items for the review card, while leaving enough for the other reviewers."""

from datetime import datetime

from curation.model.digests import digest_of
from curation.model.queue import Item, Queue
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction
from curation.store.privacy.marks import ever_marked_among
from curation.store.review import assignments
from curation.workspace.core.context import Context, needs
from curation.workspace.review import sessions
from curation.workspace.review.card_views import PrefetchedItems, PrefetchRequest

MAX_AHEAD = 5
MAX_PREFETCHED = 15
_ONE_IN = 4
_SPARES_CHOSEN_FROM = 60


@needs("reviewer")
def prefetch_items(context: Context, queue_name: str, request: PrefetchRequest) -> PrefetchedItems:
    """Renew the reviewer's leases, and bring them to a fair share of what is left."""
    lease = sessions.lease_length(context)
    with context.database.writing() as tx:
        queue = sessions.reviewable_queue(context, tx, queue_name)
        reviewer, now = register_person(tx, context.actor), context.now()
        kept, added = (
            ([], []) if queue.closed_at else _hold(tx, queue, reviewer, request, now, now + lease)
        )
    held = kept + added
    with context.database.reading() as tx:
        spare = [] if queue.closed_at else _spare(tx, queue, reviewer, request, held, context.now())
        # The card may have fetched an item before a colleague hid some of its text. A spare may
        # have waited there for hours, so it is sent again when it is leased.
        have = set(request.have) - ever_marked_among(tx, request.have)
        have -= {item.conversation_id for item in added}
        new = [item for item in held + spare if item.conversation_id not in have]
        return PrefetchedItems(
            held=tuple(item.conversation_id for item in held),
            spare=tuple(item.conversation_id for item in spare),
            items=sessions.card_items(context, tx, queue, new, reviewer),
            hold_seconds=lease.total_seconds(),
            desk=sessions.review_session(context, tx, queue, reviewer),
        )


def fair_share(available: int) -> int:
    """How many items to lease: the one on screen, and a quarter of the rest up to `MAX_AHEAD`."""
    return 1 + min(MAX_AHEAD, available // _ONE_IN)


def _hold(
    tx: Transaction,
    queue: Queue,
    reviewer: str,
    request: PrefetchRequest,
    now: datetime,
    until: datetime,
) -> tuple[list[Item], list[Item]]:
    """Update the leases. Return the unanswered items that the reviewer keeps, and the new ones."""
    assignments.renew_leases(tx, queue, reviewer, now, until)
    held = assignments.leased_items(tx, queue, reviewer, now)
    # The card keeps what it shows, even if the lease has expired or the item was a spare.
    in_use = {*filter(None, [request.showing]), *request.unsaved}
    in_use -= {item.conversation_id for item in held}
    for item in assignments.free_among(tx, queue, reviewer, now, in_use):
        assignments.assign(tx, item, reviewer, "held", until)
        held.append(item)
    held = [item for item in held if item.conversation_id not in request.unsaved]
    held.sort(key=lambda item: item.conversation_id != request.showing)
    # More free items than these would not raise the share.
    free = assignments.free_items(tx, queue, reviewer, now, max(_ONE_IN * MAX_AHEAD - len(held), 0))
    share = max(fair_share(len(held + free)), 0 if request.trim else len(held))
    added = (held + free)[len(held) : share]
    for item in added:
        assignments.assign(tx, item, reviewer, "held", until)
    for item in held[share:]:
        assignments.unassign(tx, item, reviewer)
    return held[:share], added


def _spare(
    tx: Transaction,
    queue: Queue,
    reviewer: str,
    request: PrefetchRequest,
    held: list[Item],
    now: datetime,
) -> list[Item]:
    """Keep the card's spares while they are free, and add more from the far end of the queue.

    Colleagues work from the front. They would soon take a spare from there, so the card would have
    to fetch another, and a label that was given to it offline would come too late.
    """
    count = max(MAX_PREFETCHED - len(held), 0)
    unleased = set(request.have) - {item.conversation_id for item in held}
    spare = assignments.free_among(tx, queue, reviewer, now, unleased - set(request.unsaved))
    if len(spare) < count:
        last = assignments.free_items(tx, queue, reviewer, now, _SPARES_CHOSEN_FROM, last=True)
        others = [item for item in last if item.conversation_id not in unleased]
        # Each reviewer gets a different order, so two who are offline seldom read the same item.
        spare += sorted(others, key=lambda item: digest_of([reviewer, item.id]))
    return spare[:count]
