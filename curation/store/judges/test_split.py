"""Looks at the test split. Whoever tries judges until one passes has fitted them to it."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from curation.store.access.people import signed_in_column
from curation.store.db.schema import Transaction, UtcTime, metadata

looks = sa.Table(
    "test_split_looks",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("judge", sa.Text, nullable=False, index=True),
    sa.Column("question", sa.Text, nullable=False),
    sa.Column("variant", sa.Text, nullable=False),
    sa.Column("result", sa.Text, nullable=False),
    sa.Column("looked_by", sa.Text, nullable=False),
    sa.Column("looked_at", UtcTime, nullable=False),
    signed_in_column("looked_by"),
)


class Look(NamedTuple):
    """Digests of the version with its threshold, and of the table that it gave."""

    variant: str
    result: str


def add_look(
    tx: Transaction, judge: str, question: str, look: Look, *, by: str, at: datetime
) -> None:
    row = {"judge": judge, "question": question, "looked_by": by, "looked_at": at}
    tx.execute(looks.insert(), row | look._asdict())


def looks_at(tx: Transaction, judge: str, question: str) -> set[Look]:
    query = sa.select(looks.c.variant, looks.c.result).filter_by(judge=judge, question=question)
    return {Look(*row) for row in tx.execute(query)}
