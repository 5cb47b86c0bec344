"""Who flagged which conversation. The redacted reasons are in its item of the flagged queue."""

from datetime import datetime

import sqlalchemy as sa

from curation.model.queue import Item
from curation.store.access.people import people, who_and_when
from curation.store.conversations.records import conversations
from curation.store.db.schema import Transaction, table_with_id
from curation.store.queues.records import items
from curation.store.review.assignments import AssignmentState, assignments
from curation.store.review.labels import labels

flags = table_with_id(
    "flags",
    sa.Column("conversation_id", sa.ForeignKey(conversations.c.id), nullable=False),
    sa.Column("reason_hash", sa.Text, nullable=False),
    *who_and_when("flagged"),
    sa.Index(None, "flagged_at", "id"),
    sa.Index(None, "flagged_by", "flagged_at", "id"),
    sa.UniqueConstraint("conversation_id", "reason_hash"),
)


def was_flagged(tx: Transaction, conversation_id: str, reason_hash: str) -> bool:
    same = sa.select(flags.c.id).filter_by(conversation_id=conversation_id, reason_hash=reason_hash)
    return tx.scalar(same) is not None


def add_flag(
    tx: Transaction, conversation_id: str, reason_hash: str, *, by: str, at: datetime
) -> None:
    row = {"conversation_id": conversation_id, "reason_hash": reason_hash}
    tx.execute(flags.insert().values(**row, flagged_by=by, flagged_at=at))


def set_reason(tx: Transaction, item: Item, reason: str) -> None:
    tx.execute(items.update().where(items.c.id == item.id).values(reason=reason))


def want_reviews(tx: Transaction, item: Item, count: int) -> None:
    tx.execute(items.update().where(items.c.id == item.id).values(reviews_wanted=count))


def seats_on(tx: Transaction, item: Item) -> dict[str, AssignmentState]:
    """Each reviewer's assignment for the item. A lease among them may have expired."""
    query = sa.select(assignments.c.reviewer, assignments.c.state).filter_by(item_id=item.id)
    return dict(tx.execute(query).all())


def card_users(tx: Transaction) -> set[str]:
    """Everyone who has given a label themselves, unlike the raters of an imported table."""
    own = sa.exists().where(labels.c.reviewer == people.c.name, labels.c.imported_by.is_(None))
    return set(tx.scalars(sa.select(people.c.name).where(own)))
