"""Which reviewer has which item. The state "held" is a lease, which expires unless renewed."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa

from curation.model.queue import Item, Queue
from curation.store.db.compiled import Compiled, among, insert_into
from curation.store.db.schema import Transaction, UtcTime, constant, metadata
from curation.store.queues.records import ITEMS, SHORT_OF_REVIEWS, as_items, items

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


class Standing(NamedTuple):
    """A reviewer's own items, how many more they can be given now, and how many others hold."""

    answered: int
    skipped: int
    held: int
    free: int
    held_by_others: int


_ITEM, _QUEUE = sa.bindparam("item", type_=sa.Integer), sa.bindparam("queue", type_=sa.Integer)
_PERSON, _NOW = sa.bindparam("person", type_=sa.Text), sa.bindparam("now", type_=UtcTime)

_HELD = assignments.c.state == constant("held")
_ANSWERED = assignments.c.state == constant("answered")
_SKIPPED = assignments.c.state == constant("skipped")
_LEASE = _HELD & (assignments.c.expires_at > _NOW)
_IN_FORCE = ~_HELD | (assignments.c.expires_at > _NOW)
_MINE, _IN_QUEUE = assignments.c.reviewer == _PERSON, assignments.c.queue_id == _QUEUE
_MY_SEAT = (assignments.c.item_id == _ITEM) & _MINE
_ON_ITEM = (assignments.c.item_id == items.c.id) & _IN_FORCE
# For NOT EXISTS, PostgreSQL may walk through every assignment instead of looking these few up.
_HAD = sa.select(sa.func.count()).where(_ON_ITEM, _MINE).correlate(items).scalar_subquery() > 0
_SEATS_TAKEN = sa.select(sa.func.count()).where(_ON_ITEM, ~_SKIPPED).correlate(items)
_MY_LEASES = sa.select(assignments.c.item_id).where(_IN_QUEUE, _MINE, _LEASE)

_INSERT = insert_into(assignments)
_DELETE = Compiled(assignments.delete().where(_MY_SEAT).returning(assignments.c.state))
_RENEW = Compiled(
    assignments.update()
    .where(_IN_QUEUE, _MINE, _LEASE)
    .values(expires_at=sa.bindparam("until", type_=UtcTime))
)
_COUNT_REVIEW = Compiled(
    items.update()
    .where(items.c.id == _ITEM)
    .values(reviews_given=items.c.reviews_given + sa.bindparam("change"))
)
_STATE = Compiled(sa.select(assignments.c.state).where(_MY_SEAT, _IN_FORCE))
_LEASED = Compiled(ITEMS.where(items.c.id.in_(_MY_LEASES)).order_by(items.c.id))
_ANSWER_LEASED = Compiled(
    assignments.update()
    .where(_MY_SEAT, _LEASE)
    .values(state="answered", expires_at=sa.null())
    .returning(assignments.c.item_id)
)


def _count(source: sa.FromClause, *conditions: sa.ColumnElement[bool]) -> sa.ScalarSelect[int]:
    return sa.select(sa.func.count()).select_from(source).where(*conditions).scalar_subquery()


def _count_held_by_others() -> sa.ScalarSelect[int]:
    """Count the items that still want reviews, and whose leases leave no room for this reviewer."""
    counted = sa.select(assignments.c.item_id, sa.func.count().label("leases"))
    leased = counted.where(_IN_QUEUE, _LEASE).group_by(assignments.c.item_id).subquery()
    is_full = items.c.reviews_given + leased.c.leases >= items.c.reviews_wanted
    return _count(
        leased.join(items, items.c.id == leased.c.item_id), SHORT_OF_REVIEWS, is_full, ~_HAD
    )


class _SupplyQueries:
    """The queries that ask whether an item wants reviews and has room for one more reviewer."""

    def __init__(self, *, is_limited: bool) -> None:
        wants = SHORT_OF_REVIEWS if is_limited else sa.true()
        room = _SEATS_TAKEN.scalar_subquery() < items.c.reviews_wanted if is_limited else sa.true()
        self.room = Compiled(sa.select(items.c.id).where(items.c.id == _ITEM, room))
        free = ITEMS.where(items.c.queue_id == _QUEUE, wants, room, ~_HAD)
        most = sa.bindparam("most", type_=sa.Integer)
        self.first_free = Compiled(free.order_by(items.c.id).limit(most))
        self.last_free = Compiled(free.order_by(items.c.id.desc()).limit(most))
        self.free_among = Compiled(free.where(among(items.c.conversation_id)))
        own = (
            _count(assignments, _IN_QUEUE, _MINE, each) for each in (_ANSWERED, _SKIPPED, _LEASE)
        )
        wanting = _count(items, items.c.queue_id == _QUEUE, wants)
        had = _count(assignments.join(items), _IN_QUEUE, _MINE, _IN_FORCE, wants)
        blocked = _count_held_by_others() if is_limited else sa.literal_column("0")
        self.counts = Compiled(sa.select(*own, wanting, had, blocked))


_LIMITED, _OPEN_TO_ALL = _SupplyQueries(is_limited=True), _SupplyQueries(is_limited=False)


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
    _INSERT.run(tx, **row, state=state, expires_at=until)
    if state == "answered":
        _COUNT_REVIEW.run(tx, item=item.id, change=+1)


def unassign(tx: Transaction, item: Item, reviewer: str) -> None:
    if _DELETE.scalar(tx, item=item.id, person=reviewer) == "answered":
        _COUNT_REVIEW.run(tx, item=item.id, change=-1)


def answer_if_leased(tx: Transaction, item: Item, reviewer: str, now: datetime) -> bool:
    """Turn the reviewer's lease into an answer, and say whether there was one."""
    if was_leased := bool(_ANSWER_LEASED.rows(tx, item=item.id, person=reviewer, now=now)):
        _COUNT_REVIEW.run(tx, item=item.id, change=+1)
    return was_leased


def renew_leases(
    tx: Transaction, queue: Queue, reviewer: str, now: datetime, until: datetime
) -> None:
    """Extend the reviewer's leases, except those that have expired."""
    _RENEW.run(tx, queue=queue.id, person=reviewer, now=now, until=until)


def release_leases(tx: Transaction, queue: Queue, reviewer: str) -> None:
    tx.execute(assignments.delete().filter_by(queue_id=queue.id, reviewer=reviewer, state="held"))


def assignment_state(
    tx: Transaction, item: Item, reviewer: str, now: datetime
) -> AssignmentState | None:
    """Read the state. None if the reviewer never had the item, or their lease has expired."""
    state: AssignmentState | None = _STATE.scalar(tx, item=item.id, person=reviewer, now=now)
    return state


def has_room(tx: Transaction, queue: Queue, item: Item, now: datetime) -> bool:
    return bool(_queries_for(queue).room.rows(tx, item=item.id, now=now))


def leased_items(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> list[Item]:
    return as_items(_LEASED.rows(tx, queue=queue.id, person=reviewer, now=now))


def free_items(
    tx: Transaction, queue: Queue, reviewer: str, now: datetime, most: int, *, last: bool = False
) -> list[Item]:
    """List the first items that the reviewer can be given, or with `last`, from the far end."""
    query = _queries_for(queue).last_free if last else _queries_for(queue).first_free
    return as_items(query.rows(tx, queue=queue.id, person=reviewer, now=now, most=most))


def free_among(
    tx: Transaction, queue: Queue, reviewer: str, now: datetime, conversation_ids: Iterable[str]
) -> list[Item]:
    """List those of these conversations' items that the reviewer can be given, in queue order."""
    query = _queries_for(queue).free_among
    rows = query.rows_among(tx, conversation_ids, queue=queue.id, person=reviewer, now=now)
    return sorted(as_items(rows), key=lambda item: item.id)


def standing_of(tx: Transaction, queue: Queue, reviewer: str, now: datetime) -> Standing:
    """Count by subtraction, so that only leased items and the reviewer's own are examined."""
    [counts] = _queries_for(queue).counts.rows(tx, queue=queue.id, person=reviewer, now=now)
    answered, skipped, held, wanting, had, blocked = counts
    return Standing(answered, skipped, held, free=wanting - had - blocked, held_by_others=blocked)


def answered_by_reviewer(tx: Transaction, queue: Queue) -> dict[str, int]:
    query = sa.select(assignments.c.reviewer, sa.func.count()).group_by(assignments.c.reviewer)
    return dict(tx.execute(query.filter_by(queue_id=queue.id, state="answered")).all())


def _queries_for(queue: Queue) -> _SupplyQueries:
    return _OPEN_TO_ALL if queue.kind == "practice" else _LIMITED


def reviewers_with_leases(tx: Transaction, queue: Queue) -> set[str]:
    query = sa.select(assignments.c.reviewer).filter_by(queue_id=queue.id, state="held")
    return set(tx.scalars(query))


def conversations_leased_to(tx: Transaction, reviewer: str, now: datetime) -> set[str]:
    """Find the reviewer's leases in all queues, since blindness applies to a conversation."""
    held = sa.select(assignments.c.item_id).filter_by(reviewer=reviewer, state="held")
    held = held.where(assignments.c.expires_at > now)
    return set(tx.scalars(sa.select(items.c.conversation_id).where(items.c.id.in_(held))))
