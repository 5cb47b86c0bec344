"""A workspace as months of a team's work leave it. Everything in it grows with its size.

Of every 1,000 conversations, 200 are a finished round and 300 are in the queue `long`, which is
nine tenths done. Each item wants two reviews, a judge has a verdict on it, and the catalog has a
file for each 1,000. The text is synthetic and the reviewers are simulated. Rows go straight into
the store, since redacting them would take an hour and is not what is measured.
"""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa
from million_draw import conversations as logged_conversations

from curation.model.conversation import Conversation, Provenance
from curation.model.label import Resolution, Verdict
from curation.model.people import Actor
from curation.model.queue import Item, Queue, QueuePlan, Sample, SampledItem
from curation.sampling.catalog.files import TRAFFIC, CatalogFiles
from curation.sampling.catalog.identity import split_of
from curation.store.access.people import register_person
from curation.store.conversations.records import add_conversations
from curation.store.db.schema import Transaction, batches
from curation.store.judges.verdicts import append_verdicts
from curation.store.judges.versions import record_judge_version
from curation.store.queues.records import add_items, add_sample, items, items_of, set_closed
from curation.store.review.assignments import assignments
from curation.store.review.labels import labels
from curation.store.review.resolutions import append_resolutions
from curation.workspace.core import Context
from curation.workspace.queues.new_queue import plan_queue, store_queue

SMALL, LARGE = 1_000, 100_000
LONG_QUEUE, FIRST_ROUND = "long", "round 1"
REVIEWS, ROUND_SIZE, LONG_SHARE, LONG_DONE = 2, 200, 0.3, 0.9
TEAM = tuple(f"reviewer{number:02}" for number in range(50))
FAILS, SLIPS = 0.06, 0.02  # For one answer: that it truly fails, and that a reviewer errs.
NOTES = (
    "The reply promises a refund that the policy does not allow.",
    "It never says when the parcel will arrive.",
    "Too curt for someone who has waited two weeks.",
)
START, SPAN = datetime(2026, 1, 5, tzinfo=UTC), timedelta(days=180)


def grow(context: Context, size: int) -> None:
    chance, ids = random.Random(size), [f"c{number}" for number in range(size)]
    _store_conversations(context, size)
    _fill_catalog(context, size)
    with context.database.writing() as tx:
        for name in TEAM:
            register_person(tx, Actor(name=name))
        record_judge_version(tx, "judge", "v1", simulated=True, by=context.actor.name, at=START)
    rounds = size // SMALL
    for number in range(rounds):
        drawn = ids[number * SMALL :][:ROUND_SIZE]
        _review(context, f"round {number + 1}", drawn, 1, START + SPAN * number / rounds, chance)
    rest = [each for number, each in enumerate(ids) if number % SMALL >= ROUND_SIZE]
    _review(
        context,
        LONG_QUEUE,
        chance.sample(rest, int(size * LONG_SHARE)),
        LONG_DONE,
        START + SPAN,
        chance,
    )


def _store_conversations(context: Context, size: int) -> None:
    for batch in batches(enumerate(logged_conversations(size)), 2000):
        new = [_stored(f"c{n}", START + SPAN * n / size, logged) for n, logged in batch]
        with context.database.writing() as tx:
            add_conversations(tx, new, settings=context.settings.redaction, at=START)


def _stored(name: str, time: datetime, logged: dict[str, Any]) -> tuple[Conversation, Provenance]:
    messages = [{"content": ""} | message for message in logged["messages"]]
    fields = {"id": name, "timestamp": time, "metadata": logged["metadata"], "messages": messages}
    hashed = random.Random(name).randbytes(16).hex()
    hashes = ("source_id_hash", "subject_hash", "thread_hash", "content_hash", "output_hash")
    provenance = Provenance(split=split_of(name), **dict.fromkeys(hashes, hashed))
    return Conversation.model_validate(fields), provenance


def _fill_catalog(context: Context, size: int) -> None:
    chance = np.random.default_rng(size)
    for first in range(0, size, SMALL):
        numbers = np.arange(first, first + SMALL)
        columns: dict[str, Any] = {
            name: chance.integers(2**63, size=SMALL) for name in TRAFFIC.names[:5]
        }
        columns |= {
            "seconds": START.timestamp() + SPAN.total_seconds() * numbers / size,
            "signals": (chance.random(SMALL) < 0.1) * 2 ** chance.integers(4, size=SMALL),
            "latency_ms": chance.lognormal(7, 0.5, SMALL),
            "tokens": chance.integers(300, 900, SMALL),
            "cost_usd": chance.random(SMALL) / 100,
            "duration": pa.nulls(SMALL, pa.float64()),
            "model": chance.choice(["small-1", "large-2"], SMALL),
            "source": [""] * SMALL,
        }
        CatalogFiles(context.folder).add_traffic(pa.table(columns).to_reader())


def _review(
    context: Context,
    name: str,
    ids: Sequence[str],
    done: float,
    at: datetime,
    chance: random.Random,
) -> None:
    new = plan_queue(context, QueuePlan(name=name, reviews=REVIEWS))
    draw = Sample(
        strategy="random", representative=True, seed=0, population=LARGE, strata={"all": LARGE}
    )
    with context.database.writing() as tx:
        queue = store_queue(context, tx, new)
        add_sample(tx, queue, draw, by=context.actor.name, at=at)
        chances = len(ids) / LARGE
        add_items(
            tx, queue, [SampledItem(conversation_id=each, probability=chances) for each in ids]
        )
        truths = [
            (item, {question.key: chance.random() > FAILS for question in queue.questions})
            for item in items_of(tx, queue)
        ]
        append_verdicts(tx, [_verdict(queue, *each, at, chance) for each in truths])
        rows = list(_label_rows(queue, truths[: int(len(ids) * done)], at, chance))
        _store_labels(tx, queue, rows)
        if done == 1:
            append_resolutions(tx, list(_decisions(truths, rows, at)))
            set_closed(tx, queue, at)


Truth = tuple[Item, dict[str, bool]]


def _said(passes: bool) -> str:
    return "yes" if passes else "no"


def _verdict(
    queue: Queue, item: Item, truth: dict[str, bool], at: datetime, chance: random.Random
) -> Verdict:
    question = queue.questions[0]
    return Verdict(
        conversation_id=item.conversation_id,
        judge="judge",
        judge_digest="v1",
        question=question.key,
        question_digest=question.digest(),
        scope=queue.scope,
        answer=_said(truth[question.key] != (chance.random() < 0.1)),
        reason=chance.choice(NOTES),
        created_at=at,
    )


def _label_rows(
    queue: Queue, truths: Sequence[Truth], at: datetime, chance: random.Random
) -> Iterator[dict[str, Any]]:
    digests = {question.key: question.digest() for question in queue.questions}
    shared = {"status": "answered", "blind": True, "signed_in": True, "suggested_reply": ""}
    shared |= {"scope": queue.scope, "question_digests": digests}
    for item, truth in truths:
        for reviewer in chance.sample(TEAM, REVIEWS):
            answers = {
                key: _said(is_so != (chance.random() < SLIPS)) for key, is_so in truth.items()
            }
            fails = "no" in answers.values()
            yield shared | {
                "submission_id": chance.randbytes(16).hex(),
                "item_id": item.id,
                "reviewer": reviewer,
                "created_at": at + timedelta(seconds=item.id),
                "seconds": chance.uniform(5, 60),
                "answers": answers,
                "category_ids": [chance.randint(1, 5)] * fails,
                "note": chance.choice(NOTES) * fails,
            }


def _store_labels(tx: Transaction, queue: Queue, rows: Sequence[dict[str, Any]]) -> None:
    tx.execute(labels.insert(), rows)
    seat = {"queue_id": queue.id, "state": "answered"}
    seats = [seat | {"item_id": row["item_id"], "reviewer": row["reviewer"]} for row in rows]
    tx.execute(assignments.insert(), seats)
    answered = sa.and_(items.c.queue_id == queue.id, items.c.id <= rows[-1]["item_id"])
    tx.execute(items.update().where(answered).values(reviews_given=REVIEWS))


def _decisions(
    truths: Sequence[Truth], rows: Sequence[dict[str, Any]], at: datetime
) -> Iterator[Resolution]:
    for (item, truth), pair in zip(truths, batches(rows, REVIEWS), strict=True):
        for key, is_so in truth.items():
            if len({row["answers"][key] for row in pair}) > 1:
                yield Resolution(
                    item_id=item.id,
                    conversation_id=item.conversation_id,
                    question=key,
                    answer=_said(is_so),
                    how="decided",
                    decided_by=TEAM[0],
                    decided_at=at,
                )
