"""Which reviewer has which item. The state "held" is a lease, which expires unless renewed."""

from datetime import datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa

from curation.model.queue import Item, Queue
from curation.store.db.schema import Transaction, UtcTime, metadata
from curation.store.queues.records import ITEMS, SHORT_OF_REVIEWS, items, read_items

AssignmentState = Literal["held", "answered", "skipped"]

assignments = sa.Table(
    "assignments",
    metadata,
    sa.Column("item_id", sa.ForeignKey(items.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("reviewer", sa.Text, primary_key=True),
    sa.Column("queue_id", sa.Integer, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("expires_at", UtcTime),
    sa.Index(None, "queue_id", "reviewer", "state"),
    sa.Index(None, "state", "queue_id", "reviewer"),
)


class Supply(NamedTuple):
    """How many items a reviewer can be given now, and how many more are leased to others."""

    free: int
    held_by_others: int


def assign(
    tx: Transaction,
    item: Item,
    reviewer: str,
    state: AssignmentState,
    until: datetime | None = None,
) -> None:
    """Set a reviewer's one assignment for an item. `until` is when a lease expires."""
    unassign(tx, item, reviewer)
    row = {"item_id": item.id, "queue_id": item.queue_id, "reviewer": reviewer}
    tx.execute(assignments.insert(), row | {"state": state, "expires_at": until})
    if state == "answered":
        _count_review(tx, item, +1)


def unassign(tx: Transaction, item: Item, reviewer: str) -> None:
    mine = assignments.delete().filter_by(item_id=item.id, reviewer=reviewer)
    if tx.scalar(mine.returning(assignments.c.state)) == "answered":
        _count_review(tx, item, -1)


def release_leases(tx: Transaction, queue: Queue, reviewer: str) -> None:
    tx.execute(assignments.delete().filter_by(queue_id=queue.id, reviewer=reviewer, state="held"))


def assignment_state(
    tx: Transaction, item: Item, reviewer: str, now: datetime
) -> AssignmentState | None:
    """Read the state. None if the reviewer never had the item, or their lease has expired."""
    mine = sa.select(assignments.c.state).filter_by(item_id=item.id, reviewer=reviewer)
    state: AssignmentState | None = tx.scalar(mine.where(_in_force(now)))
    return state


def has_room(tx: Transaction, queue: Queue, item: Item, now: datetime) -> bool:
    query = sa.select(items.c.id).where(items.c.id == item.id, _has_room(queue, now))
    return tx.scalar(query) is not None


def leased_items(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> list[Item]:
    held = sa.select(assignments.c.item_id).filter_by(
        queue_id=queue.id, reviewer=reviewer, state="held"
    )
    query = ITEMS.where(items.c.id.in_(held.where(_in_force(now))))
    return read_items(tx, query.order_by(items.c.id))


def free_items(
    tx: Transaction, queue: Queue, reviewer: str, now: datetime, most: int
) -> list[Item]:
    free = ITEMS.where(items.c.queue_id == queue.id, _wants_reviews(queue))
    free = free.where(_has_room(queue, now), ~_had_by(reviewer, now))
    return read_items(tx, free.order_by(items.c.id).limit(most))


def count_supply(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> Supply:
    """Count by subtraction, so that only leased items and the reviewer's own are examined."""
    count = sa.select(sa.func.count()).select_from(items).where(_wants_reviews(queue))
    in_queue = sa.select(assignments.c.item_id).filter_by(queue_id=queue.id)
    mine, held = in_queue.filter_by(reviewer=reviewer), in_queue.filter_by(state="held")
    counts = (
        count.where(items.c.queue_id == queue.id),
        count.where(items.c.id.in_(mine.where(_in_force(now)))),
        count.where(items.c.id.in_(held), ~_had_by(reviewer, now), ~_has_room(queue, now)),
    )
    wanting, had, blocked = tx.execute(sa.select(*(c.scalar_subquery() for c in counts))).one()
    return Supply(free=wanting - had - blocked, held_by_others=blocked)


def count_by_state(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> dict[str, int]:
    query = (
        sa.select(assignments.c.state, sa.func.count())
        .filter_by(queue_id=queue.id, reviewer=reviewer)
        .where(_in_force(now))
        .group_by(assignments.c.state)
    )
    return dict(tx.execute(query).all())


def answered_by_reviewer(tx: Transaction, queue: Queue) -> dict[str, int]:
    query = sa.select(assignments.c.reviewer, sa.func.count()).group_by(assignments.c.reviewer)
    return dict(tx.execute(query.filter_by(queue_id=queue.id, state="answered")).all())


def _count_review(tx: Transaction, item: Item, change: int) -> None:
    counted = items.update().values(reviews_given=items.c.reviews_given + change)
    tx.execute(counted.where(items.c.id == item.id))


def _wants_reviews(queue: Queue) -> sa.ColumnElement[bool]:
    return sa.true() if queue.kind == "practice" else SHORT_OF_REVIEWS


def _in_force(now: datetime) -> sa.ColumnElement[bool]:
    return (assignments.c.state != "held") | (assignments.c.expires_at > now)


def _count_on_item(condition: sa.ColumnElement[bool]) -> sa.ScalarSelect[int]:
    count = sa.select(sa.func.count()).where(assignments.c.item_id == items.c.id, condition)
    return count.correlate(items).scalar_subquery()


def _has_room(queue: Queue, now: datetime) -> sa.ColumnElement[bool]:
    if queue.kind == "practice":
        return sa.true()
    taken = _count_on_item(_in_force(now) & (assignments.c.state != "skipped"))
    return taken < items.c.reviews_wanted


def _had_by(reviewer: str, now: datetime) -> sa.ColumnElement[bool]:
    return _count_on_item(_in_force(now) & (assignments.c.reviewer == reviewer)) > 0


def reviewers_with_leases(tx: Transaction, queue: Queue) -> set[str]:
    query = sa.select(assignments.c.reviewer).filter_by(queue_id=queue.id, state="held")
    return set(tx.scalars(query))


def conversations_leased_to(tx: Transaction, reviewer: str, now: datetime) -> set[str]:
    """Find the reviewer's leases in all queues, since blindness applies to a conversation."""
    held = sa.select(assignments.c.item_id).filter_by(reviewer=reviewer, state="held")
    held = held.where(assignments.c.expires_at > now)
    return set(tx.scalars(sa.select(items.c.conversation_id).where(items.c.id.in_(held))))
