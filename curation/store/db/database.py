"""Connections and transactions, with the same guarantees on SQLite and on PostgreSQL."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

import sqlalchemy as sa

from curation.errors import BadInput, Unavailable
from curation.store.db.group_commit import Group, GroupFailed
from curation.store.db.kept_results import KeptResults
from curation.store.db.schema import Transaction
from curation.store.db.sqlite import SqliteFile

_NUMBER_OUT_OF_RANGE, _PAST_A_LIMIT = "22003", "54000"
_PATIENCE_OF_A_GROUP = 1


class _Backend(Protocol):
    name: str
    engine: sa.Engine
    begin_reading: str
    most_readers: int | None

    def end_reading(self, connection: Transaction) -> None: ...

    def begin_writing(self, connection: Transaction, patience: float) -> None: ...

    def purge_deleted(self, connection: Transaction) -> bool: ...

    def trouble(self, error: sa.exc.DBAPIError) -> str | None:
        """Word an error for the user. Return None for a fault in our code, which is raised."""


class Database:
    """One workspace's records, in a SQLite file or at a PostgreSQL URL.

    Threads may share it, and processes may each have one. Each wait ends after `patience` seconds.
    With `read_only`, reading neither makes a SQLite file nor changes a byte of one.
    """

    def __init__(self, place: Path | str, *, patience: float = 60, read_only: bool = False) -> None:
        self.file = place if isinstance(place, Path) else None
        self._patience = patience
        self._backend = _backend_for(place, patience, read_only)
        sa.event.listen(self._backend.engine, "handle_error", _refuse_unstorable)
        # SQLite's own waiting is a sleep loop, which is slow and unfair between threads, and on
        # PostgreSQL each waiting thread would hold a connection.
        self._writer = threading.Semaphore()
        self._readers = threading.Semaphore(self._backend.most_readers or sys.maxsize)
        self._threads_inside: list[int] = []
        self._kept = KeptResults()
        self._groups: dict[int, Group] = {}

    @property
    def name(self) -> str:
        """The database's location for messages, without any password."""
        return self._backend.name

    def reading(self) -> AbstractContextManager[Transaction]:
        """Open a read transaction. It sees one consistent state, and blocks no writer."""
        group = self._groups.get(threading.get_ident())
        return group.reading() if group and group.has_begun else self._reading()

    def writing(self, patience: float | None = None) -> AbstractContextManager[Transaction]:
        """Open the one write transaction. Keep it short, and never call a model inside it."""
        group = self._groups.get(threading.get_ident())
        return group.writing() if group else self._writing(patience)

    @contextmanager
    def group_commit(self) -> Iterator[None]:
        """Make this thread's transactions one, which is committed when the block ends.

        Nothing that was done in the block may be acknowledged before that, or at all if it raises.
        It waits only briefly for other writers, since the caller can then do each write alone.
        """
        thread, patience = threading.get_ident(), min(_PATIENCE_OF_A_GROUP, self._patience)
        with ExitStack() as stack:
            group = self._groups[thread] = Group(stack, partial(self._writing, patience))
            stack.callback(self._groups.pop, thread)
            yield
            if group.has_failed:
                raise GroupFailed

    def purge_deleted(self) -> bool:
        """Purge deleted rows from the files. Return False if a long read prevented it."""
        # PostgreSQL locks one table at a time, so writers to the others go on.
        with self._turn(self._writer if self.file else self._readers) as connection:
            return self._backend.purge_deleted(connection)

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def _reading(self) -> Iterator[Transaction]:
        # A nested read takes no second slot, or threads that each held one would deadlock.
        nested = threading.get_ident() in self._threads_inside
        with self._turn(threading.Semaphore() if nested else self._readers) as connection:
            connection.exec_driver_sql(self._backend.begin_reading)
            self._kept.offer_to(connection)
            yield connection
            self._backend.end_reading(connection)

    @contextmanager
    def _writing(self, patience: float | None) -> Iterator[Transaction]:
        with self._turn(self._writer, patience) as connection:
            self._backend.begin_writing(connection, patience or self._patience)
            yield connection
            try:
                connection.commit()
            except BaseException:
                # The pool would take it back without a rollback, perhaps with the write lock.
                connection.invalidate()
                raise

    @contextmanager
    def _turn(
        self, places: threading.Semaphore, patience: float | None = None
    ) -> Iterator[Transaction]:
        patience = patience or self._patience
        if not places.acquire(timeout=patience):
            raise Unavailable(
                f"The workspace's database was busy for {patience:g} seconds. Try again."
            )
        thread = threading.get_ident()
        self._threads_inside.append(thread)
        try:
            with self._backend.engine.connect() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            if (trouble := self._backend.trouble(error)) is None:
                raise
            raise Unavailable(f"The workspace's database cannot be used: {trouble}") from error
        finally:
            self._threads_inside.remove(thread)
            places.release()


def _backend_for(place: Path | str, patience: float, read_only: bool) -> _Backend:
    options = {
        "json_serializer": partial(json.dumps, ensure_ascii=False),
        "hide_parameters": True,
        "max_overflow": -1,
    }
    if isinstance(place, Path):
        return SqliteFile(place, patience, read_only, **options)

    # The driver takes a tenth of a second to import.
    from curation.store.db.postgres import PostgresServer

    return PostgresServer(place, patience, **options)


def _refuse_unstorable(failure: sa.engine.ExceptionContext) -> None:
    error = failure.original_exception
    if isinstance(error, UnicodeEncodeError):
        raise BadInput("A text holds half of a character (a lone surrogate). Remove it.") from None
    state = getattr(error, "sqlstate", None)
    if isinstance(error, OverflowError) or state == _NUMBER_OUT_OF_RANGE:
        raise BadInput("A number is too large. Use one of at most 18 digits.") from None
    if state == _PAST_A_LIMIT and "index" in str(error):
        raise BadInput("An id or a name is too long for PostgreSQL. Shorten it.") from None
