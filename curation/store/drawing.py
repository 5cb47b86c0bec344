"""What draws ask of the conversations, labels and items."""

import sqlalchemy as sa

from curation.model.queue import Queue
from curation.store.conversations import HAS_TEXT, conversations
from curation.store.labels import labels
from curation.store.queues import items
from curation.store.schema import Transaction


def stored_ids(tx: Transaction, *, source: str = "", queue: Queue | None = None) -> list[str]:
    """In the order they were stored."""
    query = sa.select(conversations.c.id).where(HAS_TEXT).order_by(conversations.c.number)
    if source:
        query = query.where(conversations.c.source == source)
    if queue:
        queued = sa.select(items.c.conversation_id).where(items.c.queue_id == queue.id)
        query = query.where(conversations.c.id.in_(queued))
    return list(tx.scalars(query))


def reviewed_ids(tx: Transaction) -> list[str]:
    """The conversations that someone has answered for, in any queue."""
    answered = sa.select(items.c.conversation_id).join(labels).where(labels.c.status == "answered")
    return sorted(tx.scalars(answered.distinct()))


def set_probability(tx: Transaction, queue: Queue, stratum: str, probability: float) -> None:
    """After more were drawn from a stratum. A first phase's part of the chance stays as it is."""
    in_stratum = items.update().where(items.c.queue_id == queue.id, items.c.stratum == stratum)
    first_phase = sa.func.coalesce(items.c.pool_probability, 1.0)
    tx.execute(in_stratum.values(probability=first_phase * probability))
