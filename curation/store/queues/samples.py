"""The queries that sampling needs on conversations, labels and items."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa
from pydantic import JsonValue

from curation.model.queue import Queue
from curation.store.access.audit_events import events
from curation.store.conversations.records import HAS_TEXT, conversations
from curation.store.db.schema import Transaction
from curation.store.queues.records import items
from curation.store.review.labels import labels

_ENOUGH_METADATA = 2_000


def stored_ids(tx: Transaction, *, source: str = "", queue: Queue | None = None) -> list[str]:
    """List the ids of the readable conversations, in the order in which they were stored."""
    query = sa.select(conversations.c.id).where(HAS_TEXT).order_by(conversations.c.number)
    if source:
        query = query.where(conversations.c.source == source)
    if queue:
        queued = sa.select(items.c.conversation_id).where(items.c.queue_id == queue.id)
        query = query.where(conversations.c.id.in_(queued))
    return list(tx.scalars(query))


def ids_stored_outside_imports(
    tx: Transaction, source: str = "", *, until: datetime | None = None, most: int | None = None
) -> list[str]:
    """List the conversations that were not stored during an import of their source."""
    query = sa.select(conversations.c.id).limit(most)
    if source:
        query = query.where(conversations.c.source == source)
    if until:
        query = query.where(conversations.c.stored_at <= until)
    start, end = events.alias(), events.alias()
    latest = sa.select(sa.func.max(events.c.id)).where(
        events.c.kind == "import",
        events.c.action == "import.started",
        events.c.target == end.c.target,
        events.c.id < end.c.id,
    )
    imports = (
        sa.select(end.c.target, start.c.at.label("started"), end.c.at.label("finished"))
        .join_from(end, start, start.c.id == latest.correlate(end).scalar_subquery())
        .where(end.c.kind == "import", end.c.action == "import.finished", start.c.at < end.c.at)
        .cte()
        .prefix_with("MATERIALIZED")
    )
    during = sa.exists().where(
        imports.c.target == conversations.c.source,
        conversations.c.stored_at.between(imports.c.started, imports.c.finished),
    )
    return list(tx.scalars(query.where(~during)))


def some_metadata(tx: Transaction, queue: Queue) -> list[dict[str, JsonValue]]:
    """Return the metadata of a queue's first items, and of the conversations stored last."""
    query = sa.select(conversations.c.metadata).limit(_ENOUGH_METADATA)
    own = query.join(items).where(items.c.queue_id == queue.id).order_by(items.c.id)
    return [*tx.scalars(own), *tx.scalars(query.order_by(conversations.c.number.desc()))]


def reviewed_ids(tx: Transaction, within: Sequence[Queue] | None = None) -> list[str]:
    """List the conversations that someone has answered for, in these queues or else in any."""
    answered = sa.select(items.c.conversation_id).join(labels).where(labels.c.status == "answered")
    if within is not None:
        answered = answered.where(items.c.queue_id.in_([each.id for each in within]))
    return sorted(tx.scalars(answered.distinct()))


def set_probability(tx: Transaction, queue: Queue, stratum: str, probability: float) -> None:
    """Update a stratum's probability after a top-up. The pool's probability stays a factor."""
    in_stratum = items.update().where(items.c.queue_id == queue.id, items.c.stratum == stratum)
    first_phase = sa.func.coalesce(items.c.pool_probability, 1.0)
    tx.execute(in_stratum.values(probability=first_phase * probability))
