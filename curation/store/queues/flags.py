"""Who flagged which conversation. The redacted reasons are in its item of the flagged queue."""

from datetime import datetime

import sqlalchemy as sa

from curation.model.queue import Item
from curation.store.access.people import who_and_when
from curation.store.conversations.records import conversations
from curation.store.db.schema import Transaction, table_with_id
from curation.store.queues.records import items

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
