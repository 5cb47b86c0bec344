"""Renames, archives and deletes queues, and finds what else still needs one."""

import json
from datetime import datetime

import sqlalchemy as sa

from curation.model.people import name_key
from curation.model.queue import Queue
from curation.store.db.schema import Transaction
from curation.store.golden.proposals import change_origins, proposal_changes
from curation.store.queues.records import draws, items, queues
from curation.store.review.assignments import assignments
from curation.store.review.labels import labels


def set_name(tx: Transaction, queue: Queue, name: str) -> None:
    former = list(dict.fromkeys([*queue.former_names, queue.name]))
    values = {"key": name_key(name), "name": name, "former_names": former}
    tx.execute(queues.update().filter_by(id=queue.id).values(values))


def set_archived(tx: Transaction, queue: Queue, at: datetime | None) -> None:
    tx.execute(queues.update().filter_by(id=queue.id).values(archived_at=at))


def remove_queue(tx: Transaction, queue: Queue) -> None:
    """Delete a queue with its items and samples. The database refuses if an item has a label."""
    for table in (assignments, items, draws):
        tx.execute(table.delete().filter_by(queue_id=queue.id))
    tx.execute(queues.delete().filter_by(id=queue.id))


def has_labels(tx: Transaction, queue: Queue) -> bool:
    """Skips and labels that were taken back count too, since they are part of the record."""
    query = sa.select(labels.c.id).join(items).where(items.c.queue_id == queue.id)
    return tx.scalar(query.limit(1)) is not None


def lease_holders(tx: Transaction, queue: Queue, now: datetime) -> set[str]:
    held = sa.select(assignments.c.reviewer).filter_by(queue_id=queue.id, state="held")
    return set(tx.scalars(held.where(assignments.c.expires_at > now)))


def is_a_cases_source(tx: Transaction, queue: Queue) -> bool:
    queued = sa.select(items.c.conversation_id).filter_by(queue_id=queue.id)
    query = sa.select(proposal_changes.c.line).join(change_origins)
    lines = tx.scalars(query.where(change_origins.c.conversation_id.in_(queued)))
    sources = (json.loads(line).get("source") or {} for line in lines if line)
    return any(queue.is_named(source.get("queue") or "") for source in sources)
