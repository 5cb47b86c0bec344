"""Holds as those who run a round see them: across reviewers, and across queues."""

from datetime import datetime

import sqlalchemy as sa

from curation.model.queue import Queue
from curation.store.assignments import assignments
from curation.store.queues import items
from curation.store.schema import Transaction


def holders_in(tx: Transaction, queue: Queue) -> set[str]:
    query = sa.select(assignments.c.reviewer).filter_by(queue_id=queue.id, state="held")
    return set(tx.scalars(query))


def conversations_held_by(tx: Transaction, reviewer: str, now: datetime) -> set[str]:
    """In any queue, because blindness belongs to a conversation and not to an item."""
    held = sa.select(assignments.c.item_id).filter_by(reviewer=reviewer, state="held")
    held = held.where(assignments.c.expires_at > now)
    return set(tx.scalars(sa.select(items.c.conversation_id).where(items.c.id.in_(held))))
