"""What graders answered about criteria. The first answer stands, so asking again proves nothing.

A row holds no text: its question is known by a keyed hash alone, and the reason is not kept.
"""

from collections.abc import Iterable
from typing import NamedTuple

import sqlalchemy as sa

from curation.store.db.schema import Transaction, metadata, rows_among

grader_answers = sa.Table(
    "grader_answers",
    metadata,
    sa.Column("question_hash", sa.Text, primary_key=True),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("model", sa.Text),
)


class GraderAnswer(NamedTuple):
    answer: str
    model: str | None


def answers_to(tx: Transaction, question_hashes: Iterable[str]) -> dict[str, GraderAnswer]:
    column = grader_answers.c.question_hash
    rows = rows_among(tx, sa.select(grader_answers), column, question_hashes)
    return {row.question_hash: GraderAnswer(row.answer, row.model) for row in rows}


def keep_answer(tx: Transaction, question_hash: str, given: GraderAnswer) -> GraderAnswer:
    """Store an answer unless there is one, and return the one that stands."""
    if earlier := answers_to(tx, [question_hash]).get(question_hash):
        return earlier
    tx.execute(grader_answers.insert(), {"question_hash": question_hash} | given._asdict())
    return given
