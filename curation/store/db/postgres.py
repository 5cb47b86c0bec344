"""The PostgreSQL backend. No message here may hold the URL, which has a password."""

import logging
import re
import sys
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.conninfo import conninfo_to_dict

from curation.errors import BadInput
from curation.store.db.postgres_cleanup import rewrite_tables
from curation.store.db.postgres_dialect import DIALECT_URL
from curation.store.db.schema import Transaction

_WRITERS_LOCK = int.from_bytes(b"goldsift")

# With a bare @ or / in the password, libpq takes part of it for the host, and quotes it in errors.
_URL = re.compile(r"postgres(?:ql)?(?:\+psycopg2?)?://((?:[^@/]*@)?[^@]*)")
_BAD_URL = (
    "GOLDSIFT_DATABASE_URL should look like postgresql://USER:PASSWORD@HOST:5432/DATABASE, with "
    "only libpq's options after a ?. In a password, write @ as %40, / as %2F, % as %25 and a "
    "space as %20."
)

# The URL may override these. They notice a lost server in half a minute.
_CONNECTION_DEFAULTS = {
    "connect_timeout": 10,
    "fallback_application_name": "goldsift",
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}
_SESSION_SETTINGS = {
    # The server needs them too, or a dead client would keep the write lock for hours.
    "tcp_keepalives_idle": 15,
    "tcp_keepalives_interval": 5,
    "tcp_keepalives_count": 3,
    # Compiling one of our queries takes longer than running it.
    "jit": "off",
    # Below 1, floats come back rounded.
    "extra_float_digits": 1,
}

_ADVICE: dict[type[BaseException], str] = {
    psycopg.errors.LockNotAvailable: "Another process kept it busy. Try again.",
    psycopg.errors.DiskFull: "If its disk is full, make room and try again.",
    psycopg.errors.InsufficientPrivilege: "Connect as the role that owns the database.",
    psycopg.errors.InvalidSchemaName: "Connect as the role that owns the database.",
    psycopg.errors.ReadOnlySqlTransaction: "Connect to the primary server, not to a replica.",
    psycopg.errors.FeatureNotSupported: "Connect to the primary server, not to a replica.",
    psycopg.errors.DataCorrupted: "Restore a backup into a new database.",
    psycopg.errors.IndexCorrupted: "Its administrator must run REINDEX DATABASE.",
}

# When a batch fails, the driver would print a second error, about its pipeline, above ours.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class PostgresServer:
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    # A server allows 100 connections unless told otherwise, and several processes share them.
    most_readers: int | None = 10

    def __init__(self, url: str, patience: float, **options: Any) -> None:
        self._parameters = _CONNECTION_DEFAULTS | _parse(url) | {"client_encoding": "UTF8"}
        self._patience = patience
        self.name = "PostgreSQL"
        if database := self._parameters.get("dbname"):
            self.name += f" database '{database}'"
        if host := self._parameters.get("host"):
            self.name += f" on {host}"
        self.engine = sa.create_engine(
            DIALECT_URL,
            # A prepared statement's plan may ignore the values, and one queue may have a thousand
            # times the items of another. So only those that ask for it are prepared.
            connect_args=self._parameters | {"prepare_threshold": sys.maxsize},
            # `Database` begins each transaction itself.
            isolation_level="AUTOCOMMIT",
            pool_size=12,
            pool_pre_ping=True,
            pool_use_lifo=True,
            use_native_hstore=False,
            **options,
        )
        sa.event.listen(self.engine, "connect", self._configure, insert=True)

    def end_reading(self, connection: Transaction) -> None:
        # At a rollback, the driver would drop the connection's prepared statements.
        connection.exec_driver_sql("COMMIT")

    def begin_writing(self, connection: Transaction, patience: float) -> None:
        connection.exec_driver_sql(
            # A snapshot would date from before the wait for the lock, so none is taken.
            "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; "
            f"SET LOCAL lock_timeout = {round(patience * 1000)}; "
            f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK}); "
            # Without this, a crash of the server could lose acknowledged labels.
            "SELECT set_config('synchronous_commit', 'on', true) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )

    def purge_deleted(self, connection: Transaction) -> bool:
        return rewrite_tables(connection, self._patience)

    def trouble(self, error: sa.exc.DBAPIError) -> str | None:
        cause = error.orig
        assert isinstance(cause, psycopg.Error)
        advice = _ADVICE.get(type(cause))
        if not (advice or error.connection_invalidated or type(error) is sa.exc.OperationalError):
            return None
        # The lines after the first may quote a row.
        said = cause.diag.message_primary or str(cause).partition("\n")[0]
        advice = advice or "Check that the database server is running, and its address."
        return f"{' '.join(said.split()).rstrip('.')} ({self.name}). {advice}"

    def _configure(self, connection: psycopg.Connection[Any], _record: object) -> None:
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise BadInput(
                f"The {self.name} has the encoding {encoding}, which cannot hold all text.",
                hint="Make one with `createdb --encoding UTF8 --template template0 NAME`.",
            )
        settings = _SESSION_SETTINGS | {"lock_timeout": round(self._patience * 1000)}
        connection.execute("; ".join(f"SET {name} = {value}" for name, value in settings.items()))
        connection.commit()
        connection.adapters.register_loader("numeric", _PlainNumber)


class _PlainNumber(Loader):
    """Loads a sum or an average as SQLite does, and not as a Decimal."""

    def load(self, data: Buffer) -> int | float:
        digits = bytes(data)
        return float(digits) if b"." in digits else int(digits)


def _parse(url: str) -> dict[str, Any]:
    try:
        if found := _URL.fullmatch(url):
            parameters = conninfo_to_dict(f"postgresql://{found[1]}")
            # Where the host was left out, the password stands in the port's place.
            if re.fullmatch(r"[\d,]*", str(parameters.get("port", ""))):
                return parameters
    except (psycopg.ProgrammingError, UnicodeError):
        pass  # Its message quotes the URL, so it is not chained either.
    raise BadInput(_BAD_URL)
