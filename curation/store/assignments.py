"""Who has which item. There is one row for a reviewer and an item, so nobody gets it twice."""

from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from curation.model.queue import Item, Queue
from curation.store.queues import items
from curation.store.schema import Transaction, UtcTime, metadata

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
)


def assign(
    tx: Transaction,
    item: Item,
    reviewer: str,
    state: AssignmentState,
    until: datetime | None = None,
) -> None:
    """Only a hold has an end."""
    unassign(tx, item, reviewer)
    row = {"item_id": item.id, "queue_id": item.queue_id, "reviewer": reviewer}
    tx.execute(assignments.insert(), row | {"state": state, "expires_at": until})


def unassign(tx: Transaction, item: Item, reviewer: str) -> None:
    tx.execute(assignments.delete().filter_by(item_id=item.id, reviewer=reviewer))


def drop_holds(tx: Transaction, queue: Queue, reviewer: str) -> None:
    tx.execute(assignments.delete().filter_by(queue_id=queue.id, reviewer=reviewer, state="held"))


def assignment_state(
    tx: Transaction, item: Item, reviewer: str, now: datetime
) -> AssignmentState | None:
    """None when the reviewer never had the item, or their hold has run out."""
    mine = sa.select(assignments.c.state).filter_by(item_id=item.id, reviewer=reviewer)
    state: AssignmentState | None = tx.scalar(mine.where(_in_force(now)))
    return state


def has_room(tx: Transaction, queue: Queue, item: Item, now: datetime) -> bool:
    query = sa.select(items.c.id).where(items.c.id == item.id, _has_room(queue, now))
    return tx.scalar(query) is not None


def held_items(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> list[Item]:
    held = sa.select(assignments.c.item_id).filter_by(
        queue_id=queue.id, reviewer=reviewer, state="held"
    )
    query = sa.select(items).where(items.c.id.in_(held.where(_in_force(now)))).order_by(items.c.id)
    return [Item.model_validate(dict(row)) for row in tx.execute(query).mappings()]


def free_items(
    tx: Transaction, queue: Queue, reviewer: str, now: datetime, most: int
) -> list[Item]:
    query = sa.select(items).where(_free_for(queue, reviewer, now)).order_by(items.c.id).limit(most)
    return [Item.model_validate(dict(row)) for row in tx.execute(query).mappings()]


def count_free(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> int:
    query = sa.select(sa.func.count()).select_from(items).where(_free_for(queue, reviewer, now))
    return tx.execute(query).scalar_one()


def count_held_by_others(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> int:
    """Items that this reviewer could have if the present holds on them ran out."""
    held = sa.select(assignments.c.item_id).filter_by(queue_id=queue.id, state="held")
    blocked = (items.c.id.in_(held), ~_had_by(reviewer, now), ~_has_room(queue, now))
    return tx.execute(sa.select(sa.func.count()).select_from(items).where(*blocked)).scalar_one()


def count_by_state(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> dict[str, int]:
    query = (
        sa.select(assignments.c.state, sa.func.count())
        .filter_by(queue_id=queue.id, reviewer=reviewer)
        .where(_in_force(now))
        .group_by(assignments.c.state)
    )
    return dict(tx.execute(query).all())


def review_counts(tx: Transaction, queue: Queue) -> list[tuple[int, int]]:
    """For each item, the reviews that it wants and the reviews that it has."""
    answered = _count_on_item(assignments.c.state == "answered")
    query = sa.select(items.c.reviews_wanted, answered).where(items.c.queue_id == queue.id)
    return [(wanted, given) for wanted, given in tx.execute(query)]


def answered_by_reviewer(tx: Transaction, queue: Queue) -> dict[str, int]:
    query = sa.select(assignments.c.reviewer, sa.func.count()).group_by(assignments.c.reviewer)
    rows = tx.execute(query.filter_by(queue_id=queue.id, state="answered"))
    return dict(rows.all())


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


def _free_for(queue: Queue, reviewer: str, now: datetime) -> sa.ColumnElement[bool]:
    return (items.c.queue_id == queue.id) & _has_room(queue, now) & ~_had_by(reviewer, now)
