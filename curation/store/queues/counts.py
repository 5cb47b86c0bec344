"""Counts the progress of queues, by queue id, in a few queries however many queues there are."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from curation.model.queue import Queue
from curation.store.access.people import simulated_people
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction, rows_among
from curation.store.queues.records import SHORT_OF_REVIEWS, items
from curation.store.queues.records import queues as queue_table
from curation.store.review.assignments import assignments, standing_of


class ReviewCounts(NamedTuple):
    """A queue's progress. `reviews_given` leaves out reviews beyond what an item wants."""

    size: int = 0
    complete: int = 0
    reviews_wanted: int = 0
    reviews_given: int = 0


@kept(most=16)
def review_counts(tx: Transaction, queues: Sequence[Queue]) -> dict[int, ReviewCounts]:
    query = sa.select(
        items.c.queue_id,
        sa.func.count(),
        sa.func.count().filter(~SHORT_OF_REVIEWS),
        sa.func.sum(items.c.reviews_wanted),
        sa.func.sum(
            sa.case((SHORT_OF_REVIEWS, items.c.reviews_given), else_=items.c.reviews_wanted)
        ),
    ).group_by(items.c.queue_id)
    counts = {queue.id: ReviewCounts() for queue in queues}
    rows = rows_among(tx, query, items.c.queue_id, counts)
    return counts | {queue_id: ReviewCounts(*numbers) for queue_id, *numbers in rows}


@kept(most=16)
def stratum_sizes(tx: Transaction, queue: Queue) -> dict[str, int]:
    """Count a queue's items in each stratum, in the order of each stratum's first item."""
    query = sa.select(items.c.stratum, sa.func.count()).filter_by(queue_id=queue.id)
    return dict(tx.execute(query.group_by(items.c.stratum).order_by(sa.func.min(items.c.id))).all())


def done_by(tx: Transaction, queues: Sequence[Queue], reviewer: str) -> Counter[int]:
    return _count_in(tx, queues, reviewer, assignments.c.state == "answered")


def left_for(
    tx: Transaction, queues: Sequence[Queue], reviewer: str, now: datetime
) -> Counter[int]:
    """Count the items that a reviewer has leased or can still be given."""
    still_open = [queue for queue in queues if not (queue.closed_at or queue.archived_at)]
    held = (assignments.c.state == "held") & (assignments.c.expires_at > now)
    left = _count_in(tx, still_open, reviewer, held)
    unfinished = set(tx.scalars(sa.select(items.c.queue_id).where(SHORT_OF_REVIEWS).distinct()))
    for queue in still_open:
        if queue.id in unfinished or queue.kind == "practice":
            left[queue.id] += standing_of(tx, queue, reviewer, now).free
    return left


def count_had_by_all(tx: Transaction, queue: Queue, reviewers: Collection[str]) -> int:
    """Count the items that are short of reviews, though each reviewer answered or skipped them."""
    had = sa.select(sa.func.count()).where(
        assignments.c.item_id == items.c.id,
        assignments.c.state != "held",
        assignments.c.reviewer.in_(reviewers),
    )
    count = sa.select(sa.func.count()).where(items.c.queue_id == queue.id, SHORT_OF_REVIEWS)
    return tx.execute(count.where(had.scalar_subquery() == len(reviewers))).scalar_one()


def count_skipped(tx: Transaction, queue: Queue, reviewer: str) -> int:
    """Count the items that a reviewer skipped and that are still short of reviews."""
    skips = sa.select(assignments.c.item_id)
    skips = skips.filter_by(queue_id=queue.id, reviewer=reviewer, state="skipped")
    count = sa.select(sa.func.count()).where(items.c.id.in_(skips), SHORT_OF_REVIEWS)
    return tx.execute(count).scalar_one()


def answered_queues(tx: Transaction, *, simulated: bool = False) -> set[int]:
    """Find the queues that have any answer, or with `simulated`, any simulated reviewer's."""
    answers = sa.exists().where(
        assignments.c.state == "answered", assignments.c.queue_id == queue_table.c.id
    )
    if simulated:
        answers = answers.where(assignments.c.reviewer.in_(simulated_people(tx)))
    return set(tx.scalars(sa.select(queue_table.c.id).where(answers)))


def _count_in(
    tx: Transaction, queues: Sequence[Queue], reviewer: str, condition: sa.ColumnElement[bool]
) -> Counter[int]:
    queue_id = assignments.c.queue_id
    query = sa.select(queue_id, sa.func.count()).filter_by(reviewer=reviewer).where(condition)
    rows = rows_among(tx, query.group_by(queue_id), queue_id, (each.id for each in queues))
    return Counter({row[0]: row[1] for row in rows})
