"""The steps that a queue's labels point at, read without the rest of those labels."""

import sqlalchemy as sa

from curation.model.grouping import grouped
from curation.model.label import FirstFailure, SpanNote
from curation.model.queue import Queue
from curation.store.db.schema import Transaction
from curation.store.queues.records import items
from curation.store.review.categories import present_categories
from curation.store.review.labels import label_notes, labels


def first_failures_in(tx: Transaction, queue: Queue) -> dict[int, FirstFailure]:
    """Read each marked first failure, by label id."""
    query = sa.select(*labels.c["id", "first_failure"]).join(items)
    is_marked = sa.cast(labels.c.first_failure, sa.Text) != "null"
    rows = tx.execute(query.where(items.c.queue_id == queue.id, is_marked))
    return {row.id: FirstFailure.model_validate(row.first_failure) for row in rows}


def spans_in(tx: Transaction, queue: Queue) -> dict[int, list[SpanNote]]:
    """Read the span notes without their words, by label id and in each label's order."""
    query = sa.select(*label_notes.c["label_id", "message", "tool_call", "category_id"]).join(items)
    query = query.where(items.c.queue_id == queue.id, label_notes.c.question.is_(None))
    names = {number: each.name for number, each in present_categories(tx).items()}
    return grouped(
        (label_id, SpanNote(message=message, tool_call=call, category=names.get(category)))
        for label_id, message, call, category in tx.execute(query.order_by(label_notes.c.id))
    )
