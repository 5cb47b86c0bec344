"""Who is signed in, in which browsers. Only the hash of a session's secret is kept."""

from datetime import datetime

import sqlalchemy as sa

from curation.model.accounts import Session
from curation.model.people import Actor, name_key
from curation.store.access.accounts import accounts
from curation.store.db.compiled import Compiled
from curation.store.db.schema import Transaction, UtcTime, metadata

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("hash", sa.Text, nullable=False, unique=True),
    sa.Column("account", sa.ForeignKey(accounts.c.key), nullable=False),
    sa.Column("client", sa.Text, nullable=False),
    sa.Column("started_at", UtcTime, nullable=False),
    sa.Column("seen_at", UtcTime, nullable=False),
    sa.Column("ends_at", UtcTime, nullable=False),
)

_OWN_FIELDS = tuple(field for field in Session.model_fields if field != "name")
_LIVE = (
    sa.select(*sessions.c[_OWN_FIELDS], accounts.c.name)
    .join_from(sessions, accounts)
    .where(sessions.c.ends_at > sa.bindparam("now"), ~accounts.c.disabled)
)
_BY_HASH = Compiled(
    _LIVE.add_columns(accounts.c.role).where(sessions.c.hash == sa.bindparam("hash"))
)


def add_session(tx: Transaction, secret_hash: str, session: Session) -> None:
    tx.execute(sessions.delete().where(sessions.c.ends_at <= session.started_at))
    row = session.model_dump(exclude={"name"})
    tx.execute(sessions.insert(), row | {"hash": secret_hash, "account": name_key(session.name)})


def session_hashed(
    tx: Transaction, secret_hash: str, now: datetime
) -> tuple[Session, Actor] | None:
    """Find a live session by its hash, and return it with its person in their present role."""
    if not (rows := _BY_HASH.rows(tx, hash=secret_hash, now=now)):
        return None
    *own, name, role = rows[0]
    session = Session(name=name, **dict(zip(_OWN_FIELDS, own, strict=True)))
    return session, Actor(name=name, role=role, signed_in=True)


def live_sessions(tx: Transaction, now: datetime) -> list[Session]:
    """List the live sessions, the most recently used first."""
    rows = tx.execute(_LIVE.order_by(sessions.c.seen_at.desc(), sessions.c.id), {"now": now})
    return [Session(**row) for row in rows.mappings()]


def prolong_session(tx: Transaction, session_id: str, seen_at: datetime, ends_at: datetime) -> None:
    this = sessions.update().where(sessions.c.id == session_id)
    tx.execute(this.values(seen_at=seen_at, ends_at=ends_at))


def delete_session(tx: Transaction, session_id: str) -> None:
    tx.execute(sessions.delete().where(sessions.c.id == session_id))


def delete_sessions_of(tx: Transaction, name: str) -> None:
    tx.execute(sessions.delete().where(sessions.c.account == name_key(name)))
