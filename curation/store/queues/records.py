"""Queues, their samples (in the table `draws`) and their items."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from curation.errors import Conflict, NotFound
from curation.model.counted_labels import UNCOUNTED_QUEUE_KIND, labels_count_in
from curation.model.grouping import grouped
from curation.model.people import name_key
from curation.model.queue import Item, Queue, QueueKind, QueuePlan, Sample, SampledItem
from curation.model.rubric import Rubric, RubricVersion
from curation.store.access.people import who_and_when
from curation.store.conversations.records import conversations
from curation.store.db.compiled import Compiled, Row
from curation.store.db.schema import (
    T,
    Transaction,
    UtcTime,
    batches,
    rows_among,
    table_with_id,
)
from curation.store.review.rubrics import rubric_versions

SHORT_OF_REVIEWS = sa.column("reviews_given") < sa.column("reviews_wanted")

queues = table_with_id(
    "queues",
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("rubric_version_id", sa.ForeignKey(rubric_versions.c.id), nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("reviews", sa.Integer, nullable=False),
    sa.Column("overlap", sa.Double, nullable=False),
    sa.Column("reviewers", sa.JSON, nullable=False),
    sa.Column("replays_queue_id", sa.ForeignKey("queues.id")),
    *who_and_when("created"),
    sa.Column("closed_at", UtcTime),
    sa.Column("former_names", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("archived_at", UtcTime),
    sa.Column("shown_fields", sa.JSON, nullable=False, server_default="[]"),
)

draws = table_with_id(
    "draws",
    sa.Column("queue_id", sa.ForeignKey(queues.c.id), nullable=False, index=True),
    sa.Column("draw", sa.JSON, nullable=False),
    *who_and_when("drawn"),
)

items = table_with_id(
    "items",
    sa.Column("queue_id", sa.ForeignKey(queues.c.id), nullable=False, index=True),
    sa.Column("conversation_id", sa.ForeignKey(conversations.c.id), nullable=False),
    sa.Column("stratum", sa.Text, nullable=False),
    sa.Column("probability", sa.Double),
    sa.Column("pool_probability", sa.Double),
    sa.Column("reviews_wanted", sa.Integer, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    # `store.review.assignments` keeps this count of its answered rows. Without it, every claim and
    # every label would have to look at all the items that are finished.
    sa.Column("reviews_given", sa.Integer, nullable=False, server_default="0"),
    sa.UniqueConstraint("conversation_id", "queue_id"),
    sa.Index(
        "ix_items_short_of_reviews",
        "queue_id",
        "id",
        sqlite_where=SHORT_OF_REVIEWS,
        postgresql_where=SHORT_OF_REVIEWS,
    ),
)

LABELS_COUNT = queues.c.kind != UNCOUNTED_QUEUE_KIND
_ITEM_FIELDS = tuple(Item.model_fields)
ITEMS = sa.select(*items.c[_ITEM_FIELDS])
_ITEM = Compiled(
    ITEMS.filter_by(queue_id=sa.bindparam("queue"), conversation_id=sa.bindparam("id"))
)

_QUEUE_FIELDS = tuple(field for field in Queue.model_fields if field != "rubric")
_QUEUES = sa.select(
    *rubric_versions.c["id", "version"],
    sa.cast(rubric_versions.c.rubric, sa.Text),
    *queues.c[_QUEUE_FIELDS],
).join_from(queues, rubric_versions)
_QUEUE_BY_KEY = Compiled(_QUEUES.where(queues.c.key == sa.bindparam("key")))
_QUEUE_BY_ID = Compiled(_QUEUES.where(queues.c.id == sa.bindparam("id")))


def add_queue(
    tx: Transaction,
    plan: QueuePlan,
    *,
    kind: QueueKind,
    rubric_version_id: int,
    replays_queue_id: int | None,
    by: str,
    at: datetime,
) -> Queue:
    refuse_taken_name(tx, plan.name)
    insert = queues.insert().values(
        **plan.model_dump(mode="json", exclude={"rubric"}),
        key=name_key(plan.name),
        kind=kind,
        rubric_version_id=rubric_version_id,
        replays_queue_id=replays_queue_id,
        created_by=by,
        created_at=at,
    )
    return get_queue_by_id(tx, tx.execute(insert.returning(queues.c.id)).scalar_one())


def refuse_taken_name(tx: Transaction, name: str) -> None:
    if (queue := find_queue(tx, name)) and name_key(queue.name) != name_key(name):
        raise Conflict(f"'{name}' still leads to the renamed '{queue.name}'. Choose another name.")
    if queue:
        kind = "an archived queue" if queue.archived_at else "a queue"
        raise Conflict(f"There is already {kind} named '{name}'. Choose another name.")


def find_queue(tx: Transaction, name: str) -> Queue | None:
    rows = _QUEUE_BY_KEY.rows(tx, key=name_key(name))
    return _queue(rows[0]) if rows else _formerly_named(tx, name)


def _formerly_named(tx: Transaction, name: str) -> Queue | None:
    for queue_id, former in tx.execute(sa.select(queues.c.id, queues.c.former_names)).all():
        if name_key(name) in map(name_key, former):
            return get_queue_by_id(tx, queue_id)
    return None


def present_name(tx: Transaction, name: str) -> str:
    """What the queue that a record names is called now."""
    return queue.name if (queue := find_queue(tx, name)) else name


def first_name(tx: Transaction, name: str) -> str:
    """What the queue that a record names was called at first, which no renaming changes."""
    return queue.first_name if (queue := find_queue(tx, name)) else name


def get_queue(tx: Transaction, name: str) -> Queue:
    if queue := find_queue(tx, name):
        return queue
    raise NotFound(f"There is no queue named '{name}'.", hint="`goldsift queue list` shows them.")


def get_queue_by_id(tx: Transaction, queue_id: int) -> Queue:
    if rows := _QUEUE_BY_ID.rows(tx, id=queue_id):
        return _queue(rows[0])
    raise NotFound("That queue has just been deleted.")


def counted_queues(tx: Transaction) -> list[Queue]:
    """The queues whose labels count, oldest first."""
    return list(filter(labels_count_in, all_queues(tx)))


def all_queues(tx: Transaction) -> list[Queue]:
    """List all queues, oldest first."""
    return [_queue(row) for row in tx.execute(_QUEUES.order_by(queues.c.id))]


def set_closed(tx: Transaction, queue: Queue, at: datetime | None) -> None:
    tx.execute(queues.update().where(queues.c.id == queue.id).values(closed_at=at))


def set_reviewers(tx: Transaction, queue: Queue, reviewers: Sequence[str]) -> None:
    tx.execute(queues.update().where(queues.c.id == queue.id).values(reviewers=list(reviewers)))


def add_sample(tx: Transaction, queue: Queue, sample: Sample, *, by: str, at: datetime) -> None:
    values = {"draw": sample.model_dump(mode="json"), "drawn_by": by, "drawn_at": at}
    tx.execute(draws.insert().values(queue_id=queue.id, **values))


def samples_of(tx: Transaction, queue: Queue) -> list[Sample]:
    """List a queue's samples, oldest first."""
    query = sa.select(draws.c.draw).where(draws.c.queue_id == queue.id).order_by(draws.c.id)
    return [Sample.model_validate(each) for each in tx.scalars(query)]


def sample_times(tx: Transaction, queue: Queue) -> list[datetime]:
    """List when each sample was taken, in the order of `samples_of`."""
    query = sa.select(draws.c.drawn_at).where(draws.c.queue_id == queue.id).order_by(draws.c.id)
    return list(tx.scalars(query))


def by_queue(
    tx: Transaction,
    query: sa.Select[*tuple[Any, ...]],
    within: Sequence[Queue],
    item: Item | None,
    make: Callable[[Sequence[Any]], T],
) -> dict[int, list[T]]:
    """Run a query that joins `items` for some queues or one item, and group it by queue id."""
    found: dict[int, list[T]] = {queue.id: [] for queue in within}
    query = (query.where(items.c.id == item.id) if item else query).add_columns(items.c.queue_id)
    for row in rows_among(tx, query, items.c.queue_id, found):
        found[row[-1]].append(make(row[:-1]))
    return found


def add_items(tx: Transaction, queue: Queue, chosen: Sequence[SampledItem]) -> None:
    """Add items in the order in which reviewers get them, so they must not be sorted by stratum."""
    rows = [
        item.model_dump(include=set(SampledItem.model_fields))
        | {"queue_id": queue.id, "reviews_wanted": queue.reviews_wanted(position)}
        for position, item in enumerate(chosen, start=count_items(tx, queue))
    ]
    if rows:
        tx.execute(items.insert(), rows)


def count_items(tx: Transaction, queue: Queue) -> int:
    return tx.execute(sa.select(sa.func.count()).where(items.c.queue_id == queue.id)).scalar_one()


def items_of(tx: Transaction, queue: Queue) -> list[Item]:
    return as_items(tx.execute(ITEMS.filter_by(queue_id=queue.id).order_by(items.c.id)).all())


def as_items(rows: Iterable[Row]) -> list[Item]:
    """Read the rows of a query that was built on `ITEMS`."""
    return [Item(**dict(zip(_ITEM_FIELDS, row, strict=True))) for row in rows]


def find_item(tx: Transaction, queue: Queue, conversation_id: str) -> Item | None:
    found = as_items(_ITEM.rows(tx, queue=queue.id, id=conversation_id))
    return found[0] if found else None


def get_item(tx: Transaction, queue: Queue, conversation_id: str) -> Item:
    if item := find_item(tx, queue, conversation_id):
        return item
    raise NotFound(f"That conversation is not in the queue '{queue.name}'.")


def _queue(row: Row) -> Queue:
    return Queue(rubric=_rubric_version(*row[:3]), **dict(zip(_QUEUE_FIELDS, row[3:], strict=True)))


@lru_cache(maxsize=64)
def _rubric_version(version_id: int, version: int, stored: str) -> RubricVersion:
    """Parse each rubric once. The key is the stored text itself, so the result is never stale."""
    return RubricVersion(id=version_id, version=version, rubric=Rubric(**json.loads(stored)))


def items_for(tx: Transaction, conversation_ids: Iterable[str]) -> list[tuple[Queue, list[Item]]]:
    """Group these conversations' items by queue, oldest first, leaving out practice queues."""
    query = ITEMS.join(queues).where(LABELS_COUNT).order_by(items.c.conversation_id)
    queries = (query.where(items.c.conversation_id.in_(each)) for each in batches(conversation_ids))
    found = grouped(
        (item.queue_id, item) for each in queries for item in as_items(tx.execute(each))
    )
    return [(get_queue_by_id(tx, queue_id), found[queue_id]) for queue_id in sorted(found)]
