"""Recent attempts that count against a rate limit, shared by all the app's processes."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from curation.store.db.schema import Transaction, UtcTime, table_with_id

attempts = table_with_id(
    "attempts",
    sa.Column("who", sa.Text, nullable=False, index=True),
    sa.Column("client", sa.Text, nullable=False, index=True),
    sa.Column("counts_until", UtcTime, nullable=False, index=True),
)


@dataclass(frozen=True)
class Limit:
    """The most attempts that may count against `who`, against `client`, or against the pair."""

    most: int
    who: str | None = None
    client: str | None = None


def add_attempt(tx: Transaction, who: str, client: str, *, now: datetime, until: datetime) -> None:
    tx.execute(attempts.delete().where(attempts.c.counts_until <= now))
    tx.execute(attempts.insert(), {"who": who, "client": client, "counts_until": until})


def refused_until(tx: Transaction, limit: Limit, now: datetime) -> datetime | None:
    """Return when the limit next has room, or None if it has room now."""
    ends = attempts.c.counts_until
    counting = sa.select(ends).where(ends > now, *_about(limit.who, limit.client))
    until: datetime | None = tx.scalar(
        counting.order_by(ends.desc()).offset(limit.most - 1).limit(1)
    )
    return until


def forget_attempts(tx: Transaction, who: str, client: str | None = None) -> None:
    tx.execute(attempts.delete().where(*_about(who, client)))


def _about(who: str | None, client: str | None) -> list[sa.ColumnElement[bool]]:
    given = ((attempts.c.who, who), (attempts.c.client, client))
    return [column == value for column, value in given if value is not None]
