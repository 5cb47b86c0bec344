"""The erasure blocklist: keyed hashes of erased ids, records, threads and end users."""

from collections.abc import Iterable

import sqlalchemy as sa

from curation.store.db.schema import Transaction, metadata, rows_among

refused_hashes = sa.Table("refused_hashes", metadata, sa.Column("hash", sa.Text, primary_key=True))


def add_to_blocklist(tx: Transaction, hashes: Iterable[str | None]) -> None:
    given = set(filter(None, hashes))
    if new := given - blocked_among(tx, given):
        tx.execute(refused_hashes.insert(), [{"hash": each} for each in sorted(new)])


def has_blocklist(tx: Transaction) -> bool:
    return tx.scalar(sa.select(refused_hashes.c.hash).limit(1)) is not None


def read_blocklist(tx: Transaction) -> frozenset[str]:
    return frozenset(tx.scalars(sa.select(refused_hashes.c.hash)))


def blocked_among(tx: Transaction, hashes: Iterable[str | None]) -> set[str]:
    column = refused_hashes.c.hash
    return {row.hash for row in rows_among(tx, sa.select(column), column, filter(None, hashes))}
