"""The metadata, column types and query helpers that all tables share."""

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
    """A time stored as plain UTC, because SQLite keeps no time zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        # This is three times as fast as `replace`, which matters for a long queue's labels.
        return value and datetime.combine(value, value.time(), UTC)


def table_with_id(name: str, *parts: sa.schema.SchemaItem, **options: Any) -> sa.Table:
    """Declare a table whose primary key is an `id` that the database counts up."""
    key = sa.Column("id", sa.Integer, primary_key=True)
    return sa.Table(name, metadata, key, *parts, **options)


def constant(word: str) -> sa.ColumnElement[str]:
    """Write one of our own words into a statement, so that its plan can take it into account."""
    return sa.literal_column(f"'{word}'", sa.Text)


def batches(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Split values into lists short enough for one `IN (...)`, since parameters are limited."""
    rest = iter(values)
    while batch := list(islice(rest, size)):
        yield batch


def rows_among(
    tx: Transaction,
    query: sa.Select[*tuple[Any, ...]],
    column: sa.ColumnElement[Any],
    values: Iterable[object],
) -> Iterator[sa.Row[*tuple[Any, ...]]]:
    """Yield the query's rows that have one of these values, in order within each batch only."""
    for batch in batches(values):
        for rows in tx.execute(query.where(column.in_(batch))).partitions(2000):
            yield from rows
