"""Categories that a curator added to others' labels, kept apart because labels never change."""

from collections.abc import Iterable
from datetime import datetime

import sqlalchemy as sa

from curation.model.grouping import grouped
from curation.model.label import Category
from curation.model.queue import Item, Queue
from curation.store.access.people import who_and_when
from curation.store.db.schema import Transaction, metadata
from curation.store.queues.records import items
from curation.store.review.categories import categories, present_categories
from curation.store.review.labels import labels

applied_categories = sa.Table(
    "applied_categories",
    metadata,
    sa.Column("label_id", sa.ForeignKey(labels.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("category_id", sa.ForeignKey(categories.c.id), primary_key=True),
    *who_and_when("applied"),
)


def apply_category(
    tx: Transaction, category: Category, label_ids: Iterable[int], *, by: str, at: datetime
) -> None:
    known = sa.select(applied_categories.c.label_id).filter_by(category_id=category.id)
    shared = {"category_id": category.id, "applied_by": by, "applied_at": at}
    if new := sorted(set(label_ids) - set(tx.scalars(known))):
        tx.execute(applied_categories.insert(), [shared | {"label_id": each} for each in new])


def applied_categories_in(
    tx: Transaction, queue: Queue, item: Item | None = None
) -> dict[int, list[str]]:
    """Read the current names of the applied categories, by label id."""
    query = sa.select(*applied_categories.c["label_id", "category_id"])
    query = query.select_from(applied_categories.join(labels).join(items))
    query = query.where(items.c.id == item.id if item else items.c.queue_id == queue.id)
    present = present_categories(tx)
    names = grouped((row.label_id, present[row.category_id].name) for row in tx.execute(query))
    return {label_id: sorted(set(each)) for label_id, each in names.items()}
