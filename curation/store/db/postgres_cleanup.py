"""Purges deleted text from PostgreSQL's files, and keeps it out of its statistics."""

from collections.abc import Callable
from functools import partial

import psycopg
import sqlalchemy as sa
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from curation.store.db.schema import Transaction

# The planner keeps samples of a column's values, also after the last row has gone.
PROSE_COLUMNS = frozenset(
    {
        "opening",
        "search_text",
        "note",
        "quote",
        "suggested_reply",
        "criterion",
        "reason",
        "text",
        "line",
        "stratum",
    }
)

# A rewrite that waits for a lock blocks everyone behind it, so it waits briefly and retries.
_LOCK_WAIT = "200ms"
_SECONDS_BETWEEN_TRIES = 0.2

# A rewrite copies the deleted rows that a transaction anywhere on the server might still see: it
# keeps what is younger than the oldest one that writes, or than a snapshot of this database.
_OLDER_TRANSACTIONS = sa.text("""
    SELECT 1 FROM pg_stat_activity
    WHERE pid <> pg_backend_pid() AND backend_type IS DISTINCT FROM 'autovacuum worker'
      AND (age(backend_xid) > age(CAST(:now AS xid))
           OR (datname = current_database() OR datname IS NULL)
              AND age(backend_xmin) > age(CAST(:now AS xid)))
    UNION ALL SELECT 1 FROM pg_replication_slots WHERE age(xmin) > age(CAST(:now AS xid))
    UNION ALL SELECT 1 FROM pg_prepared_xacts WHERE age(transaction) > age(CAST(:now AS xid))
""")


def keep_prose_out_of_statistics(tx: Transaction) -> None:
    quote = tx.dialect.identifier_preparer.quote
    for (_, table), columns in sa.inspect(tx).get_multi_columns().items():
        for name in PROSE_COLUMNS.intersection(column["name"] for column in columns):
            tx.exec_driver_sql(f"ALTER TABLE {quote(table)} ALTER {quote(name)} SET STATISTICS 0")


def rewrite_tables(connection: Transaction, patience: float) -> bool:
    """Rewrite every table, since a plain VACUUM leaves deleted bytes in the pages' free space.

    Return False if a long transaction prevented it.
    """
    now = connection.scalar(sa.text("SELECT CAST(CAST(pg_current_xact_id() AS xid) AS text)"))
    if not _in_time(lambda: not connection.scalar(_OLDER_TRANSACTIONS, {"now": now}), patience):
        return False
    tables = sa.inspect(connection).get_table_names()
    try:
        connection.exec_driver_sql(f"SET lock_timeout = '{_LOCK_WAIT}'; SET statement_timeout = 0")
        return all(_in_time(partial(_rewrite, connection, table), patience) for table in tables)
    finally:
        connection.invalidate()  # So that nobody else gets these settings.


def _rewrite(connection: Transaction, table: str) -> bool:
    """Rewrite a table, and say whether it worked. A role that does not own it gets no error."""
    name = connection.dialect.identifier_preparer.quote(table)
    file = sa.text("SELECT pg_relation_filenode(CAST(:name AS regclass))").bindparams(name=name)
    before = connection.scalar(file)
    try:
        connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {name}")
    except sa.exc.OperationalError as error:
        if not isinstance(error.orig, psycopg.errors.LockNotAvailable):
            raise
    return bool(connection.scalar(file) != before)


def _in_time(attempt: Callable[[], bool], seconds: float) -> bool:
    return Retrying(
        retry=retry_if_not_result(bool),
        wait=wait_fixed(_SECONDS_BETWEEN_TRIES),
        stop=stop_after_delay(seconds),
        retry_error_callback=lambda _: False,
    )(attempt)
