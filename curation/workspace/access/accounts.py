"""Lets an admin manage accounts. A change applies at once to people who are signed in."""

import re

from curation.errors import BadInput, Conflict, NotFound
from curation.model.accounts import Account, Link, role_named
from curation.model.audit import Event
from curation.model.people import AccessRole, Actor, person_named
from curation.store.access.accounts import (
    account_named,
    account_with_email,
    account_with_subject,
    all_accounts,
    insert_account,
    set_way_in,
    update_account,
)
from curation.store.access.people import register_person, simulated_people
from curation.store.access.sessions import delete_sessions_of
from curation.store.db.schema import Transaction
from curation.workspace.access.rate_limits import forget_guesses
from curation.workspace.access.secret_hashes import hash_new_password
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs


@needs("admin")
def add_account(context: Context, name: str, role: str, way_in: str | Link) -> Account:
    """Add an account, which turns sign-in on. `way_in` is a password or a single sign-on link."""
    person, granted = person_named(name, where="The account"), role_named(role)
    way_in = way_in if isinstance(way_in, Link) else hash_new_password(way_in)
    with context.database.writing() as tx:
        name = open_account(context, tx, person, granted)
        if isinstance(way_in, Link):
            _link(context, tx, name, way_in)
        else:
            set_way_in(tx, name, password_hash=way_in)
        forget_guesses(context, tx, name)
        return get_account(tx, name)


@needs("admin")
def list_accounts(context: Context) -> list[Account]:
    with context.database.reading() as tx:
        return all_accounts(tx)


@needs("curator")
def simulated_names(context: Context) -> set[str]:
    with context.database.reading() as tx:
        return simulated_people(tx)


@needs("admin")
def change_role(context: Context, name: str, role: str, *, replacing: str | None = None) -> Account:
    """With `replacing`, the account must still have that role."""
    granted = role_named(role)
    with context.database.writing() as tx:
        account = get_account(tx, name)
        if replacing not in (None, account.role):
            raise Conflict("Nothing was saved, because someone changed the role meanwhile.")
        if granted != account.role:
            _refuse_if_last_admin(context, tx, account)
            update_account(tx, name, role=granted)
            record_event(context, tx, "account.role_changed", account.name, granted)
        return get_account(tx, name)


@needs("admin")
def reset_password(context: Context, name: str, password: str) -> Account:
    """Set a new password in place of any single sign-on, end all sessions and lift a lock-out."""
    password_hash = hash_new_password(password)
    with context.database.writing() as tx:
        replace_password(context, tx, get_account(tx, name), password_hash)
        return get_account(tx, name)


@needs("admin")
def link_account(context: Context, name: str, link: Link) -> Account:
    """Link an account to single sign-on in place of its password, and end all its sessions."""
    with context.database.writing() as tx:
        account = get_account(tx, name)
        if context.actor.signed_in:  # At the terminal, a mistyped link is easy to fix.
            _refuse_if_last_admin(context, tx, account)
        _link(context, tx, account.name, link)
        update_account(tx, name, last_signed_in_at=None)
        delete_sessions_of(tx, name)
        record_event(context, tx, "account.linked", account.name)
        return get_account(tx, name)


@needs("admin")
def disable_account(context: Context, name: str) -> Account:
    with context.database.writing() as tx:
        account = get_account(tx, name)
        if not account.disabled:
            _refuse_if_last_admin(context, tx, account)
            update_account(tx, name, disabled=True)
            delete_sessions_of(tx, name)
            record_event(context, tx, "account.disabled", account.name)
        return get_account(tx, name)


@needs("admin")
def enable_account(context: Context, name: str) -> Account:
    """Enable an account, and lift any lock-out."""
    with context.database.writing() as tx:
        account = get_account(tx, name)
        update_account(tx, name, disabled=False)
        forget_guesses(context, tx, name)
        action: Event = "account.enabled" if account.disabled else "account.unlocked"
        record_event(context, tx, action, account.name)
        return get_account(tx, name)


def get_account(tx: Transaction, name: str) -> Account:
    if account := account_named(tx, name):
        return account
    raise NotFound(f"There is no account named '{name}'.", hint="`goldsift user list` shows them.")


def open_account(context: Context, tx: Transaction, person: Actor, role: AccessRole) -> str:
    """Insert an account, with the name spelled as in that person's earlier records."""
    if taken := account_named(tx, person.name):
        raise Conflict(f"There is an account named '{taken.name}' already. Choose another name.")
    name = register_person(tx, person)
    if name in simulated_people(tx):
        raise Conflict(f"'{name}' is a simulated reviewer here. Choose another name.")
    insert_account(tx, name, role, context.now())
    record_event(context, tx, "account.added", name, role)
    return name


def replace_password(context: Context, tx: Transaction, account: Account, new_hash: str) -> None:
    set_way_in(tx, account.name, password_hash=new_hash)
    delete_sessions_of(tx, account.name)
    forget_guesses(context, tx, account.name)
    record_event(context, tx, "account.password_changed", account.name)


def admins_who_can_sign_in(context: Context, tx: Transaction) -> list[Account]:
    has_provider = context.settings.sign_in.oidc is not None
    admins = (each for each in all_accounts(tx) if each.role == "admin" and not each.disabled)
    return [each for each in admins if has_provider or each.signs_in_by == "password"]


def _refuse_if_last_admin(context: Context, tx: Transaction, account: Account) -> None:
    admins = admins_who_can_sign_in(context, tx)
    # A single sign-on link that nobody has used yet may be mistyped.
    proved = [each for each in admins if each.signs_in_by == "password" or each.last_signed_in_at]
    if proved == [account]:
        raise Conflict(
            f"{account.name} is the only admin who is sure to get in. "
            "First make someone else an admin, and have them sign in."
        )


def _link(context: Context, tx: Transaction, name: str, link: Link) -> None:
    provider = context.settings.sign_in.oidc
    if provider is None:
        raise BadInput(
            "Single sign-on is not set up.", hint="Add [sign_in.oidc] to goldsift.toml first."
        )
    email, subject = (link.email or "").strip(), (link.subject or "").strip()
    if bool(email) == bool(subject) or not (email + subject).isprintable():
        raise BadInput(
            "Give the person's email address or their subject at the provider, not both."
        )
    if subject:
        _refuse_if_anothers(account_with_subject(tx, provider.issuer, subject), name)
        set_way_in(tx, name, issuer=provider.issuer, subject=subject)
    elif email.isascii() and re.fullmatch(r"[^@\s<>]+@[^@\s<>]+", email):
        _refuse_if_anothers(account_with_email(tx, email.lower()), name)
        set_way_in(tx, name, email=email.lower())
    else:
        raise BadInput("Write the email address in ASCII and by itself, such as ann@example.org.")


def _refuse_if_anothers(holder: Account | None, name: str) -> None:
    if holder and holder.name != name:
        raise Conflict(f"That person already signs in as '{holder.name}'.")
