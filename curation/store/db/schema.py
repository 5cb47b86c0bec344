"""What the tables of every record family share."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

T = TypeVar("T")

Transaction = sa.Connection

# Named constraints can be altered by later migrations, on SQLite too.
metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


class UtcTime(sa.TypeDecorator[datetime]):
    """An instant. SQLite keeps no time zone, so every database holds it as plain UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        # Three times as fast as `replace`, which counts over a long queue's labels.
        return value and datetime.combine(value, value.time(), UTC)


def batches(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists short enough for one `IN (...)`: databases limit a statement's parameters."""
    rest = iter(values)
    while batch := list(islice(rest, size)):
        yield batch


def rows_among(
    tx: Transaction,
    query: sa.Select[*tuple[Any, ...]],
    column: sa.ColumnElement[Any],
    values: Iterable[object],
) -> Iterator[sa.Row[*tuple[Any, ...]]]:
    """The query's rows that have one of these values. Its order holds within each batch."""
    for batch in batches(values):
        for rows in tx.execute(query.where(column.in_(batch))).partitions(2000):
            yield from rows
