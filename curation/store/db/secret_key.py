"""The workspace's key for keyed hashes. It lives with the records, so backups carry it."""

import secrets

import sqlalchemy as sa

from curation.store.db.schema import Transaction, metadata

secret_key = sa.Table(
    "secret_key",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("value", sa.Text, nullable=False),
)


def create_secret_key(tx: Transaction) -> None:
    """Create the key, unless there is one already. Every stored hash depends on it."""
    if tx.scalar(sa.select(secret_key.c.id)) is None:
        tx.execute(secret_key.insert().values(id=1, value=secrets.token_hex(32)))


def read_secret_key(tx: Transaction) -> bytes:
    return bytes.fromhex(tx.execute(sa.select(secret_key.c.value)).scalar_one())


def find_secret_key(tx: Transaction) -> bytes | None:
    """Return the key at any revision, or None if the database holds no workspace yet."""
    if not sa.inspect(tx).has_table(secret_key.name):
        return None
    value = tx.scalar(sa.select(secret_key.c.value))
    return bytes.fromhex(value) if value else None


def strangers_tables(tx: Transaction) -> list[str]:
    """List the tables, if the database belongs to another program."""
    names = sa.inspect(tx).get_table_names()
    return [] if {secret_key.name, "rubric_versions"} <= set(names) else sorted(names)
