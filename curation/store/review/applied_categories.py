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
    # The keys of the label's notes that it was applied for. Its other notes may be on other faults.
    sa.Column("notes", sa.JSON, nullable=False, server_default='["note"]'),
)


def apply_category(
    tx: Transaction, category: Category, notes: Iterable[tuple[int, str]], *, by: str, at: datetime
) -> None:
    """Apply it for these notes, each given as its label's id and its key."""
    query = sa.select(*applied_categories.c["label_id", "notes"]).filter_by(category_id=category.id)
    known = {row.label_id: row.notes for row in tx.execute(query)}
    shared, new = {"category_id": category.id, "applied_by": by, "applied_at": at}, []
    for label_id, keys in grouped(sorted(set(notes))).items():
        if label_id not in known:
            new.append(shared | {"label_id": label_id, "notes": keys})
        elif more := [each for each in keys if each not in known[label_id]]:
            row = applied_categories.update().filter_by(label_id=label_id, category_id=category.id)
            tx.execute(row.values(notes=known[label_id] + more))
    if new:
        tx.execute(applied_categories.insert(), new)


def applied_to_notes_in(tx: Transaction, queue: Queue) -> dict[tuple[int, str], list[str]]:
    """Read the current names of the applied categories, by label id and the note's key."""
    query = sa.select(*applied_categories.c["label_id", "category_id", "notes"])
    query = query.select_from(applied_categories.join(labels).join(items))
    rows, present = tx.execute(query.where(items.c.queue_id == queue.id)), present_categories(tx)
    return grouped(
        ((row.label_id, key), present[row.category_id].name) for row in rows for key in row.notes
    )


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
