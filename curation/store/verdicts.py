"""Judges' verdicts, apart from people's labels. They are only appended."""

from collections.abc import Sequence

import sqlalchemy as sa

from curation.model.label import Verdict
from curation.model.queue import Queue
from curation.store.conversations import conversations
from curation.store.queues import items
from curation.store.schema import Transaction, UtcTime, metadata

verdicts = sa.Table(
    "verdicts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("conversation_id", sa.ForeignKey(conversations.c.id), nullable=False, index=True),
    sa.Column("judge", sa.Text, nullable=False),
    sa.Column("judge_digest", sa.Text, nullable=False),
    sa.Column("question", sa.Text, nullable=False),
    sa.Column("question_digest", sa.Text, nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("model", sa.Text),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
)


def append_verdicts(tx: Transaction, new: Sequence[Verdict]) -> None:
    if new:
        tx.execute(verdicts.insert(), [verdict.model_dump() for verdict in new])


def latest_verdicts(
    tx: Transaction, *, queue: Queue | None = None, judge: str | None = None
) -> list[Verdict]:
    """The last word of each version of a judge on each question and conversation, oldest first."""
    same = verdicts.c[
        "conversation_id", "judge", "judge_digest", "question", "question_digest", "scope"
    ]
    latest = sa.select(sa.func.max(verdicts.c.id)).group_by(*same)
    if queue:
        queued = sa.select(items.c.conversation_id).where(items.c.queue_id == queue.id)
        latest = latest.where(verdicts.c.conversation_id.in_(queued))
    if judge:
        latest = latest.where(verdicts.c.judge == judge)
    query = sa.select(verdicts).where(verdicts.c.id.in_(latest)).order_by(verdicts.c.id)
    return [Verdict.model_validate(row, from_attributes=True) for row in tx.execute(query)]
