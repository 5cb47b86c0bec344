"""Test-split evaluations. They are counted, since trying many judges overfits the test split."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from curation.store.access.people import who_and_when
from curation.store.db.schema import Transaction, table_with_id

test_split_evaluations = table_with_id(
    "test_split_looks",
    sa.Column("judge", sa.Text, nullable=False, index=True),
    sa.Column("question", sa.Text, nullable=False),
    sa.Column("variant", sa.Text, nullable=False),
    sa.Column("result", sa.Text, nullable=False),
    *who_and_when("looked"),
)


class Evaluation(NamedTuple):
    """One evaluation, as digests of the version with its threshold and of its confusion matrix."""

    variant: str
    result: str


def add_evaluation(
    tx: Transaction, judge: str, question: str, look: Evaluation, *, by: str, at: datetime
) -> None:
    row = {"judge": judge, "question": question, "looked_by": by, "looked_at": at}
    tx.execute(test_split_evaluations.insert(), row | look._asdict())


def evaluations_of(tx: Transaction, judge: str, question: str) -> set[Evaluation]:
    query = sa.select(test_split_evaluations.c.variant, test_split_evaluations.c.result).filter_by(
        judge=judge, question=question
    )
    return {Evaluation(*row) for row in tx.execute(query)}
