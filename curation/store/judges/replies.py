"""A cache of the judges' usable replies, redacted, so that no request is paid for twice."""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from curation.store.conversations.records import conversations
from curation.store.db.schema import Transaction, rows_among, table_with_id

judge_replies = table_with_id(
    "judge_replies",
    sa.Column("request_digest", sa.Text, nullable=False, index=True),
    sa.Column("conversation_id", sa.ForeignKey(conversations.c.id), nullable=False, index=True),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("model", sa.Text),
    sa.Column("reason", sa.Text, nullable=False),
)


class CachedReply(NamedTuple):
    answer: str
    reason: str
    model: str | None


def cache_reply(
    tx: Transaction, request_digest: str, conversation_id: str, reply: CachedReply
) -> None:
    row = {"request_digest": request_digest, "conversation_id": conversation_id}
    tx.execute(judge_replies.insert(), row | reply._asdict())


def cached_replies(tx: Transaction, request_digests: Iterable[str]) -> dict[str, CachedReply]:
    query = sa.select(judge_replies).order_by(judge_replies.c.id)
    return {
        row.request_digest: CachedReply(row.answer, row.reason, row.model)
        for row in rows_among(tx, query, judge_replies.c.request_digest, request_digests)
    }
