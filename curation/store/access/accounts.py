"""Accounts. None is ever deleted, so a name always means the same person."""

from datetime import datetime

import sqlalchemy as sa

from curation.model.accounts import Account
from curation.model.people import AccessRole, name_key
from curation.store.access.people import people
from curation.store.db.compiled import Compiled
from curation.store.db.schema import Transaction, UtcTime, metadata

accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("password_hash", sa.Text),
    sa.Column("email", sa.Text, unique=True),
    sa.Column("issuer", sa.Text),
    sa.Column("subject", sa.Text),
    sa.Column("disabled", sa.Boolean, nullable=False),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("last_signed_in_at", UtcTime),
    sa.UniqueConstraint("issuer", "subject"),
)

# Its one row is never deleted, so that a lost settings file cannot turn sign-in off.
sign_in_switch = sa.Table(
    "sign_in_switch",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("on_since", UtcTime, nullable=False),
)

_SIGNS_IN_BY = sa.case((accounts.c.password_hash.is_(None), "single sign-on"), else_="password")
_RECORDS = sa.select(
    *(column for column in accounts.c if column.name in Account.model_fields),
    _SIGNS_IN_BY.label("signs_in_by"),
)
_SWITCH = Compiled(sa.select(sign_in_switch.c.id))
_TEAMMATES = sa.union(sa.select(people.c.name), sa.select(accounts.c.name))


def is_switched_on(tx: Transaction) -> bool:
    return bool(_SWITCH.rows(tx))


def switch_on(tx: Transaction, at: datetime) -> None:
    if not is_switched_on(tx):
        tx.execute(sign_in_switch.insert(), {"id": 1, "on_since": at})


def insert_account(tx: Transaction, name: str, role: AccessRole, at: datetime) -> None:
    row = {"key": name_key(name), "name": name, "role": role, "disabled": False, "created_at": at}
    tx.execute(accounts.insert(), row)
    switch_on(tx, at)


def update_account(tx: Transaction, name: str, **values: object) -> None:
    tx.execute(accounts.update().where(accounts.c.key == name_key(name)).values(values))


def set_way_in(
    tx: Transaction,
    name: str,
    *,
    password_hash: str | None = None,
    email: str | None = None,
    issuer: str | None = None,
    subject: str | None = None,
) -> None:
    """Give an account either a password or a single sign-on identity, and clear the other."""
    update_account(
        tx, name, password_hash=password_hash, email=email, issuer=issuer, subject=subject
    )


def all_accounts(tx: Transaction) -> list[Account]:
    found = [Account(**row) for row in tx.execute(_RECORDS).mappings()]
    return sorted(found, key=lambda account: name_key(account.name))


def teammates(tx: Transaction) -> list[str]:
    """List everyone who has an account or has acted in the workspace."""
    return sorted(tx.scalars(_TEAMMATES).all())


def account_named(tx: Transaction, name: str) -> Account | None:
    return _first(tx, accounts.c.key == name_key(name))


def account_with_email(tx: Transaction, email: str) -> Account | None:
    return _first(tx, accounts.c.email == email)


def account_with_subject(tx: Transaction, issuer: str, subject: str) -> Account | None:
    return _first(tx, accounts.c.issuer == issuer, accounts.c.subject == subject)


def usable_password_hash(tx: Transaction, name: str) -> str | None:
    """Return the password's hash, or None for an unknown name or a disabled account."""
    named = sa.select(accounts.c.password_hash).where(accounts.c.key == name_key(name))
    found: str | None = tx.scalar(named.where(~accounts.c.disabled))
    return found


def _first(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> Account | None:
    row = tx.execute(_RECORDS.where(*conditions)).mappings().first()
    return Account(**row) if row else None
