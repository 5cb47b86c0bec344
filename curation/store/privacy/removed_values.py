"""Fingerprints of text that was removed for good, by which it is recognised if it returns."""

from collections.abc import Iterable

import sqlalchemy as sa

from curation.model.privacy import RemovedValue
from curation.store.db.schema import Transaction, metadata, rows_among

# Rows are only added. They outlive their conversations, since a log or a backup may too.
removed_values = sa.Table(
    "removed_values",
    metadata,
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("fingerprint", sa.Text, primary_key=True),
    sa.Column("how", sa.Text, primary_key=True),
)

_column = removed_values.c
# What stricter settings removed may come back under looser ones, so only a restore reads it.
_MARKED = sa.select(removed_values).where(_column.how != "redacted")


def add_removed_values(tx: Transaction, values: Iterable[RemovedValue]) -> None:
    given = set(values)
    rows = rows_among(tx, sa.select(removed_values), _column.scope, {v.scope for v in given})
    if new := given - set(map(RemovedValue._make, rows)):
        tx.execute(removed_values.insert(), [each._asdict() for each in sorted(new)])


def all_removed_values(tx: Transaction) -> set[RemovedValue]:
    return set(map(RemovedValue._make, tx.execute(sa.select(removed_values))))


def marked_values(tx: Transaction, scopes: Iterable[str]) -> set[RemovedValue]:
    """Return the values that confirmed marks removed within these scopes."""
    return set(map(RemovedValue._make, rows_among(tx, _MARKED, _column.scope, scopes)))


def referred_values(tx: Transaction) -> set[RemovedValue]:
    """Return the values whose approved cases still wait for an admin's decision."""
    later = removed_values.alias("later")
    decided = sa.exists().where(
        later.c.scope == _column.scope,
        later.c.fingerprint == _column.fingerprint,
        later.c.how.in_(["confirmed", "kept"]),
    )
    query = sa.select(removed_values).where(_column.how == "referred", ~decided)
    return set(map(RemovedValue._make, tx.execute(query)))
