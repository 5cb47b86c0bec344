"""Starts, checks and ends sign-in sessions."""

import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from curation.errors import NotFound, Unavailable
from curation.model.accounts import Account, Session
from curation.model.people import Actor
from curation.store.access.accounts import is_switched_on, switch_on, update_account
from curation.store.access.sessions import (
    add_session,
    delete_session,
    delete_sessions_of,
    live_sessions,
    prolong_session,
    session_hashed,
)
from curation.store.db.schema import Transaction
from curation.workspace.access.accounts import get_account
from curation.workspace.access.secret_hashes import hash_secret
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs

# A session's use is noted only this often, or every request would be a write.
_NOTE_USE_EVERY = timedelta(minutes=1)
_SECONDS_TO_NOTE_USE = 0.1


def sign_in_is_on(context: Context) -> bool:
    """Say whether sign-in is on. The first account or provider turns it on for good."""
    with context.database.reading() as tx:
        if is_switched_on(tx):
            return True
    if context.settings.sign_in.oidc is None:
        return False
    with context.database.writing() as tx:
        switch_on(tx, context.now())
    return True


def start_session(context: Context, tx: Transaction, account: Account, client: str) -> str:
    """Start a session and return its secret. The caller has verified who this is."""
    secret, now = secrets.token_urlsafe(32), context.now()
    times = {"started_at": now, "seen_at": now, "ends_at": _end_of(context, now)}
    session = Session(id=secrets.token_hex(6), name=account.name, client=client, **times)
    add_session(tx, hash_secret(secret), session)
    update_account(tx, account.name, last_signed_in_at=now)
    person = context.acting_as(account.actor)
    record_event(person, tx, "sign_in.succeeded", detail=account.signs_in_by)
    return secret


def holder_of(context: Context, secret: str, *, in_use: bool = True) -> Actor | None:
    """Return the person with this live session, and prolong it if it is `in_use`."""
    now = context.now()
    with context.database.reading() as tx:
        found = session_hashed(tx, hash_secret(secret), now)
    if found is None:
        return None
    session, actor = found
    if in_use and now - session.seen_at >= min(_NOTE_USE_EVERY, session.ends_at - now):
        ends_at = _end_of(context, session.started_at)
        # Reading must work on a full disk or during a long write. A later request prolongs it.
        with suppress(Unavailable), context.database.writing(_SECONDS_TO_NOTE_USE) as tx:
            prolong_session(tx, session.id, now, ends_at)
        return actor if ends_at > now else None
    return actor


def sign_out(context: Context, secret: str) -> None:
    with context.database.writing() as tx:
        if found := session_hashed(tx, hash_secret(secret), context.now()):
            delete_session(tx, found[0].id)
            record_event(context.acting_as(found[1]), tx, "sign_in.ended")


@needs("admin")
def list_sessions(context: Context, name: str | None = None) -> list[Session]:
    with context.database.reading() as tx:
        wanted = None if name is None else get_account(tx, name).name
        return [each for each in live_sessions(tx, context.now()) if wanted in (None, each.name)]


@needs("admin")
def revoke_sessions(context: Context, name: str, session_id: str | None = None) -> int:
    """End all of a person's sessions, or the one with this id. Return how many ended."""
    with context.database.writing() as tx:
        name = get_account(tx, name).name
        live = [each.id for each in live_sessions(tx, context.now()) if each.name == name]
        if session_id is None:
            delete_sessions_of(tx, name)
        elif session_id in live:
            delete_session(tx, session_id)
        else:
            raise NotFound(
                f"{name} has no such session.", hint="`goldsift user sessions` shows them."
            )
        if live:
            record_event(context, tx, "account.sessions_revoked", name)
        return len(live) if session_id is None else 1


def _end_of(context: Context, started_at: datetime) -> datetime:
    settings = context.settings.sign_in
    idle, longest = timedelta(hours=settings.idle_hours), timedelta(days=settings.session_days)
    return min(context.now() + idle, started_at + longest)
