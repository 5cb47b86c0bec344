from datetime import UTC, datetime
from itertools import product
from typing import get_args

import sqlalchemy as sa

from curation.model.counted_labels import answered_labels, blind_labels, current_labels
from curation.model.label import LabelStatus
from curation.model.votes import Vote
from curation.store.review.counted_labels import IS_CURRENT
from curation.store.review.labels import labels


def history(*given):
    at = datetime(2026, 1, 1, tzinfo=UTC)
    return [
        Vote(number, item, "c", reviewer, status, blind, "", at, None, None, {}, ())
        for number, (item, reviewer, status, blind) in enumerate(given)
    ]


def test_the_last_label_the_last_blind_one_and_the_last_answer_are_told_apart():
    given = history(
        (1, "ana", "answered", True),
        (1, "ana", "answered", False),
        (1, "ana", "late", False),
        (1, "ben", "skipped", True),
        (1, "cy", "answered", True),
        (1, "cy", "withdrawn", True),
    )

    assert [each.id for each in current_labels(given)] == [1, 3]
    assert [each.id for each in blind_labels(given)] == [0, 3]
    assert [each.id for each in answered_labels(given)] == [1]


def test_sql_and_python_count_the_same_labels_in_every_history_of_three():
    steps = list(product(("ana", "ben"), get_args(LabelStatus)))
    histories = enumerate(product(steps, repeat=3))
    given = history(*((item, *step, True) for item, three in histories for step in three))

    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as tx:
        tx.exec_driver_sql("CREATE TABLE labels (id, item_id, reviewer, status)")
        rows = [(each.id, each.item_id, each.reviewer, each.status) for each in given]
        tx.exec_driver_sql("INSERT INTO labels VALUES (?, ?, ?, ?)", rows)
        counted = set(tx.scalars(sa.select(labels.c.id).where(IS_CURRENT)))

    assert counted == {each.id for each in current_labels(given)}
