"""Connections and transactions."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from curation.errors import Unavailable
from curation.store.schema import Transaction

_SECONDS_TO_WAIT_FOR_A_WRITER = 60


class Database:
    """One workspace's records. Threads may share it."""

    def __init__(self, file: Path) -> None:
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": _SECONDS_TO_WAIT_FOR_A_WRITER, "isolation_level": None},
            json_serializer=partial(json.dumps, ensure_ascii=False),
            hide_parameters=True,
            max_overflow=-1,
        )
        sa.event.listen(self._engine, "connect", _configure_sqlite)
        # SQLite's own waiting is a sleep loop, which is slow and unfair between threads.
        self._write_lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """A consistent view, which blocks no writer."""
        with self._connection() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """All or nothing, and one at a time. Keep it short, and never call a model inside it."""
        with self._write_lock, self._connection() as connection:
            # A plain BEGIN would let two reviewers read one item as free, and both take it.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def forget_deleted(self) -> bool:
        """Rid the files of deleted rows. False if a reader kept the write-ahead log in use."""
        with self._write_lock, self._connection() as connection:
            # `secure_delete` misses the copies that rebalancing leaves in pages still in use.
            connection.exec_driver_sql("VACUUM")
            blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar_one()
            return not blocked

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Transaction]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            # Its other subclasses mean a fault in our code, which should show as one.
            if type(error) not in (sa.exc.OperationalError, sa.exc.DatabaseError):
                raise
            raise Unavailable(f"The workspace's database cannot be used: {error.orig}.") from error


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {setting}")
