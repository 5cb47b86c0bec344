"""Decisions on disagreements. They are only appended, and the latest counts."""

from collections.abc import Sequence

import sqlalchemy as sa

from curation.model.label import Resolution
from curation.model.queue import Item, Queue
from curation.store.people import signed_in_column
from curation.store.queues import items
from curation.store.schema import Transaction, UtcTime, metadata

resolutions = sa.Table(
    "resolutions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("item_id", sa.ForeignKey(items.c.id), nullable=False, index=True),
    sa.Column("question", sa.Text, nullable=False),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("how", sa.Text, nullable=False),
    sa.Column("decided_by", sa.Text, nullable=False),
    sa.Column("decided_at", UtcTime, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    signed_in_column("decided_by"),
    sa.Index(None, "decided_at", "id"),
    sa.Index(None, "decided_by", "decided_at", "id"),
)


def append_resolutions(tx: Transaction, decided: Sequence[Resolution]) -> None:
    if decided:
        rows = [each.model_dump(exclude={"conversation_id"}) for each in decided]
        tx.execute(resolutions.insert(), rows)


def resolution_history(
    tx: Transaction, queue: Queue, *, item: Item | None = None
) -> list[Resolution]:
    """Oldest first."""
    given = (column for column in resolutions.c if column.name in Resolution.model_fields)
    query = sa.select(*given, items.c.conversation_id).join(items).order_by(resolutions.c.id)
    query = query.where(items.c.id == item.id if item else items.c.queue_id == queue.id)
    return [Resolution(**row._asdict()) for row in tx.execute(query)]
