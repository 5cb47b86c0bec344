"""Statements that are compiled once and then run on the driver's own cursor.

SQLAlchemy takes far longer to build and run a short query than SQLite does to answer it. That
matters only where a team's every label runs some thirty of them, so all other code uses `execute`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql.compiler import SQLCompiler

from curation.store.db.schema import Transaction, batches

Row = Sequence[Any]
Statement = sa.Select[*tuple[Any, ...]] | sa.Insert | sa.Update | sa.Delete
_Convert = Callable[[Any], Any]

# A compiled statement has a fixed number of parameters. A card holds up to 15 items.
_AMONG = [f"among_{place}" for place in range(16)]


def among(column: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    """The condition that `column` has one of the values that are given to `rows_among`."""
    return column.in_([sa.bindparam(name, type_=column.type) for name in _AMONG])


def insert_into(table: sa.Table, *, without: str = "") -> "Compiled":
    """An insert that takes a value for each column, since no column's default is applied."""
    values = {c.name: sa.bindparam(c.name, type_=c.type) for c in table.c if c.name != without}
    return Compiled(table.insert().inline().values(values))


class Compiled:
    """A statement with named `bindparam`s. Values and errors are converted as `execute` does."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._by_dialect: dict[str, _Form] = {}

    def rows(self, tx: Transaction, /, **values: object) -> list[Row]:
        if (form := self._by_dialect.get(tx.dialect.name)) is None:
            form = self._by_dialect[tx.dialect.name] = _Form(self._statement, tx.dialect)
        cursor = parameters = None
        try:
            # A cursor that runs the same statement again keeps what it knows of the types.
            cursor = tx.info.pop(self, None) or tx.connection.cursor()
            parameters = form.parameters(values)
            # `kept` learns in this way which tables a result was read from.
            for listener in tx.dispatch.before_cursor_execute:
                listener(tx, cursor, form.sql, parameters, None, False)
            cursor.execute(form.sql, parameters, **form.options)
            rows = form.rows_from(cursor)
        except BaseException as error:
            # This drops a lost connection from the pool, and keeps the values out of the message.
            tx._handle_dbapi_exception(error, form.sql, parameters, cursor, None)
        tx.info[self] = cursor
        return rows

    def run(self, tx: Transaction, /, **values: object) -> None:
        self.rows(tx, **values)

    def scalar(self, tx: Transaction, /, **values: object) -> Any:
        """The first row's first value, or None if there is no row."""
        rows = self.rows(tx, **values)
        return rows[0][0] if rows else None

    def rows_among(
        self, tx: Transaction, wanted: Iterable[object], /, **values: object
    ) -> list[Row]:
        """Run a statement that has an `among` condition, in order within each batch only."""
        rows = []
        for batch in batches(dict.fromkeys(wanted), len(_AMONG)):
            padded = dict.fromkeys(_AMONG, batch[0]) | dict(zip(_AMONG, batch, strict=False))
            rows += self.rows(tx, **values, **padded)
        return rows


class _Form:
    """A statement's SQL for one database, and the conversions of what goes in and comes out."""

    def __init__(self, statement: Statement, dialect: sa.Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        assert isinstance(compiled, SQLCompiler)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self.sql, self._order, self._dialect = str(compiled), compiled.positiontup, dialect
        # PostgreSQL would otherwise plan it at each call. SQLite's driver keeps plans by itself.
        self.options = {"prepare": True} if dialect.name == "postgresql" else {}
        self._fixed = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._going_in = [
            (name, convert)
            for name, bind in binds.items()
            if (convert := bind.type.dialect_impl(dialect).bind_processor(dialect))
        ]
        self._types = [each.type.dialect_impl(dialect) for each in statement.exported_columns]
        self._coming_out: list[tuple[int, _Convert]] | None = None

    def parameters(self, given: dict[str, object]) -> Any:
        values = self._fixed | given
        for name, convert in self._going_in:
            values[name] = convert(values[name])
        return values if self._order is None else [values[name] for name in self._order]

    def rows_from(self, cursor: Any) -> list[Row]:
        if not self._types:
            return []
        if self._coming_out is None:
            # A conversion may depend on the type that the database reports for the column.
            self._coming_out = [
                (place, convert)
                for place, kind in enumerate(self._types)
                if (convert := kind.result_processor(self._dialect, cursor.description[place][1]))
            ]
        rows: list[Any] = cursor.fetchall()
        if self._coming_out:
            rows = list(map(list, rows))
            for place, load in self._coming_out:
                for row in rows:
                    row[place] = load(row[place])
        return rows
