"""The SQLite backend."""

import sqlite3
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from curation.store.db.schema import Transaction


class SqliteFile:
    begin_reading = "BEGIN"
    most_readers: int | None = None

    def __init__(self, file: Path, patience: float, read_only: bool, **options: Any) -> None:
        self.name = str(file)
        self._patience = patience
        self.engine = sa.create_engine(
            _untouching_url(file) if read_only else sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": patience, "isolation_level": None},
            **options,
        )
        if not read_only:
            sa.event.listen(self.engine, "connect", _configure)

    def end_reading(self, connection: Transaction) -> None:
        """Leave it to the rollback with which a connection returns to the pool."""

    def begin_writing(self, connection: Transaction, patience: float) -> None:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(patience * 1000)}")
        try:
            # A plain BEGIN would let two reviewers read one item as free, and both take it.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(self._patience * 1000)}")

    def purge_deleted(self, connection: Transaction) -> bool:
        # `secure_delete` misses the copies that rebalancing leaves in pages still in use.
        connection.exec_driver_sql("VACUUM")
        blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar_one()
        return not blocked

    def trouble(self, error: sa.exc.DBAPIError) -> str | None:
        if type(error) not in (sa.exc.OperationalError, sa.exc.DatabaseError):
            return None
        if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return f"{error.orig}. If its disk is full, make room and try again."
        return f"{error.orig}."


def _untouching_url(file: Path) -> sa.URL:
    # Closing a writable connection folds a write-ahead log into the file. A read-only one leaves a
    # new log behind. So the mode depends on whether there is a log.
    mode = "ro" if file.with_name(f"{file.name}-wal").exists() else "rw"
    options = {"mode": mode, "uri": "true"}
    return sa.URL.create("sqlite", database=file.resolve().as_uri(), query=options)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {setting}")
