"""Tokens for programs. Only a token's hash is kept."""

from datetime import datetime

import sqlalchemy as sa

from curation.model.accounts import TokenRecord
from curation.model.people import name_key
from curation.store.db.compiled import Compiled
from curation.store.db.schema import Transaction, UtcTime, table_with_id

tokens = table_with_id(
    "tokens",
    sa.Column("hash", sa.Text, nullable=False, unique=True),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("created_by", sa.Text, nullable=False),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("revoked_by", sa.Text),
    sa.Column("revoked_at", UtcTime),
    sa.Column("signed_in", sa.Boolean),
    sa.Column("revoked_signed_in", sa.Boolean),
)

_RECORDS = sa.select(*tokens.c[tuple(TokenRecord.model_fields)]).order_by(tokens.c.id)
_IN_USE = tokens.c.revoked_at.is_(None)
_BY_KEY = Compiled(_RECORDS.where(tokens.c.key == sa.bindparam("value"), _IN_USE))
_BY_HASH = Compiled(_RECORDS.where(tokens.c.hash == sa.bindparam("value"), _IN_USE))


def add_token(tx: Transaction, token_hash: str, record: TokenRecord, *, signed_in: bool) -> None:
    row = record.model_dump() | {"hash": token_hash, "key": name_key(record.name)}
    tx.execute(tokens.insert(), row | {"signed_in": signed_in})


def all_tokens(tx: Transaction) -> list[TokenRecord]:
    """List all tokens, including the revoked ones, oldest first."""
    return [TokenRecord(**row) for row in tx.execute(_RECORDS).mappings()]


def token_named(tx: Transaction, name: str) -> TokenRecord | None:
    return _in_use(tx, _BY_KEY, name_key(name))


def token_hashed(tx: Transaction, token_hash: str) -> TokenRecord | None:
    return _in_use(tx, _BY_HASH, token_hash)


def revoke_named(tx: Transaction, name: str, *, by: str, at: datetime, signed_in: bool) -> None:
    named = tokens.update().where(tokens.c.key == name_key(name), _IN_USE)
    tx.execute(named.values(revoked_by=by, revoked_at=at, revoked_signed_in=signed_in))


def _in_use(tx: Transaction, query: Compiled, value: str) -> TokenRecord | None:
    if not (rows := query.rows(tx, value=value)):
        return None
    return TokenRecord(**dict(zip(TokenRecord.model_fields, rows[0], strict=True)))
