"""Signing in with a password, and changing one's own."""

from collections.abc import Iterator
from contextlib import contextmanager

from curation.errors import NotSignedIn
from curation.model.accounts import Account, Browser, SignedIn
from curation.model.people import LONGEST_NAME, Actor
from curation.store.access.accounts import account_named, usable_password_hash
from curation.store.db.schema import Transaction
from curation.workspace.access.accounts import get_account, replace_password
from curation.workspace.access.rate_limits import Guess, guess_from, proof_of
from curation.workspace.access.secret_hashes import hash_new_password, password_matches
from curation.workspace.access.sessions import start_session
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs


def sign_in(context: Context, name: str, password: str, browser: Browser) -> SignedIn:
    """Start a session. A wrong name, a wrong password and a disabled account get one answer."""
    with _once_proved(context, name, password, browser) as (tx, account, password_hash):
        secret = start_session(context, tx, account, browser.address)
    return SignedIn(secret=secret, proof=proof_of(context, password_hash))


@needs("reporter")
def change_own_password(context: Context, current: str, new: str, browser: Browser) -> SignedIn:
    """Change the password, end all this person's sessions, and start one for this browser."""
    new_hash = hash_new_password(new)
    with _once_proved(context, context.actor.name, current, browser) as (tx, account, _):
        replace_password(context, tx, account, new_hash)
        secret = start_session(context, tx, account, browser.address)
    return SignedIn(secret=secret, proof=proof_of(context, new_hash))


@needs("reporter")
def own_account(context: Context) -> Account:
    with context.database.reading() as tx:
        return get_account(tx, context.actor.name)


@contextmanager
def _once_proved(
    context: Context, name: str, password: str, browser: Browser
) -> Iterator[tuple[Transaction, Account, str]]:
    """Check the password, and yield a write transaction, the account and the password's hash."""
    name = " ".join(name.split())
    if not name.isprintable() or len(name) > LONGEST_NAME:
        name = ""  # It is nobody's, and a database may refuse to look for it.
    with context.database.writing() as tx:
        stored = usable_password_hash(tx, name)
        guess = guess_from(context, name, browser, stored)
        guess.count(context, tx)
    matches = password_matches(password, stored)
    with context.database.writing() as tx:
        # An admin may have changed the account while the password was being checked.
        if matches and stored and stored == usable_password_hash(tx, name):
            guess.forget(tx)
            yield tx, get_account(tx, name), stored
            return
        _record_failure(context, tx, name, guess)
    raise NotSignedIn("That name and password do not match. Check both, or ask an admin.")


def _record_failure(context: Context, tx: Transaction, name: str, guess: Guess) -> None:
    is_last = guess.is_last(context, tx)
    # An unknown name is not recorded, since it may be a password typed in the wrong field.
    if account := account_named(tx, name):
        unproved = context.acting_as(Actor(name=account.name))
        record_event(unproved, tx, "sign_in.failed")
        if is_last:
            record_event(unproved, tx, "sign_in.locked")
