"""Copies whole tables to and from plain JSON values, for either database and any revision."""

import base64
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from curation.errors import BadInput
from curation.model.backup import ColumnKind
from curation.store.access.audit_events import events
from curation.store.db.schema import Transaction, batches
from curation.store.db.upgrades import OWN_TABLES, tables_at

Table = sa.Table
Row = list[Any]

_ROWS_AT_A_TIME = 200


class _AsWritten(sa.types.UserDefinedType[str]):
    """JSON read as text, which keeps the order of keys, and tells JSON's null from SQL's."""

    cache_ok = True

    def column_expression(self, column: sa.ColumnElement[str]) -> sa.ColumnElement[str]:
        return sa.cast(column, sa.Text)


_KINDS: dict[ColumnKind, tuple[type[Any], sa.types.TypeEngine[Any]]] = {
    "integer": (sa.Integer, sa.BigInteger()),
    "real": (sa.Float, sa.Double()),
    "boolean": (sa.Boolean, sa.Boolean()),
    "time": (sa.DateTime, sa.DateTime()),
    "text": (sa.String, sa.Text()),
    "json": (sa.JSON, _AsWritten()),
    "bytes": (sa.LargeBinary, sa.LargeBinary()),
}
_Conversions = Mapping[ColumnKind, Callable[[Any], Any]]
_WRITTEN: _Conversions = {
    "time": datetime.isoformat,
    "bytes": lambda b: base64.b64encode(b).decode(),
}
_READ: _Conversions = {"time": datetime.fromisoformat, "bytes": base64.b64decode}


def column_kinds(table: Table) -> tuple[tuple[str, ColumnKind], ...]:
    return tuple((column.name, _kind_of(column)) for column in table.c)


def count_rows(tx: Transaction, table: Table) -> int:
    return tx.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()


def rows_of(tx: Transaction, table: Table) -> Iterator[Row]:
    """Stream a table's rows in the order of its primary key."""
    plain = _plain(table)
    query = sa.select(plain).order_by(*(plain.c[each.name] for each in table.primary_key))
    with tx.execute(query, execution_options={"yield_per": _ROWS_AT_A_TIME}) as result:
        yield from _converted(table, result, _WRITTEN)


def insert_rows(tx: Transaction, table: Table, rows: Iterable[Row]) -> None:
    """Fill a table. The tables that it refers to must be filled already."""
    plain, names = _plain(table), table.c.keys()
    # A row may point at a later row of its own table, so those links are made last.
    own_links = [key.parent.name for key in table.foreign_keys if key.references(table)]
    updates = []
    try:
        for batch in batches(_converted(table, rows, _READ), _ROWS_AT_A_TIME):
            records = [dict(zip(names, row, strict=True)) for row in batch]
            updates += [
                _linking(table, r, n) for n in own_links for r in records if r[n] is not None
            ]
            tx.execute(plain.insert(), [each | dict.fromkeys(own_links) for each in records])
        for update in updates:
            tx.execute(update)
    except (sa.exc.IntegrityError, sa.exc.DataError, TypeError, ValueError):
        # The error is not chained, because the database's message may quote the row.
        raise BadInput(f"The database refuses a row of the table {table.name}.") from None


def last_id(tx: Transaction, table: Table) -> int | None:
    """Return the highest id ever given out, even if its row has been deleted."""
    if (column := table.autoincrement_column) is None:
        return None
    if tx.dialect.name == "postgresql":
        counter = tx.scalar(sa.select(sa.func.pg_sequence_last_value(_sequence(table, column))))
    else:
        counter = tx.scalar(sa.select(_COUNTERS.c.seq).filter_by(name=table.name))
    return max(counter or 0, tx.scalar(sa.select(sa.func.max(column))) or 0)


def continue_ids_after(tx: Transaction, table: Table, last: int | None) -> None:
    if not last or (column := table.autoincrement_column) is None:
        return
    if tx.dialect.name == "postgresql":
        tx.execute(sa.select(sa.func.setval(_sequence(table, column), last)))
    else:
        tx.execute(_COUNTERS.delete().filter_by(name=table.name))
        tx.execute(_COUNTERS.insert().values(name=table.name, seq=last))


def refresh_statistics(tx: Transaction) -> None:
    """Update PostgreSQL's statistics, or it would plan as if the tables were still empty."""
    if tx.dialect.name == "postgresql":
        tx.exec_driver_sql(f"ANALYZE {', '.join(sa.inspect(tx).get_table_names())}")


def last_event(tx: Transaction) -> tuple[str, str] | None:
    """Return the action and the detail of the latest audit event."""
    row = tx.execute(sa.select(events).order_by(events.c.id.desc()).limit(1)).first()
    return (row.action, row.detail) if row else None


def drop_tables(tx: Transaction, revision: str) -> None:
    for name in (*(each.name for each in reversed(tables_at(revision))), *OWN_TABLES):
        sa.Table(name, sa.MetaData()).drop(tx, checkfirst=True)


_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def _sequence(table: Table, column: sa.Column[Any]) -> sa.ColumnElement[Any]:
    return sa.func.pg_get_serial_sequence(table.name, column.name)


def _kind_of(column: sa.Column[Any]) -> ColumnKind:
    [kind] = (kind for kind, (family, _) in _KINDS.items() if isinstance(column.type, family))
    return kind


def _plain(table: Table) -> sa.TableClause:
    """Describe a table with portable types, since the reflected one has SQLite's own."""
    kinds = column_kinds(table)
    return sa.table(table.name, *(sa.column(name, _KINDS[kind][1]) for name, kind in kinds))


def _converted(table: Table, rows: Iterable[Iterable[Any]], by: _Conversions) -> Iterator[Row]:
    kinds = (kind for _, kind in column_kinds(table))
    conversions = [(place, by[kind]) for place, kind in enumerate(kinds) if kind in by]
    for row in map(list, rows):
        for place, convert in conversions:
            if row[place] is not None:
                row[place] = convert(row[place])
        yield row


def _linking(table: Table, record: Mapping[str, Any], name: str) -> sa.Update:
    key = {each.name: record[each.name] for each in table.primary_key}
    return _plain(table).update().filter_by(**key).values({name: record[name]})
