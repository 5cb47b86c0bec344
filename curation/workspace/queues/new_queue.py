"""The steps that every way of making a queue shares."""

from dataclasses import dataclass

from curation.errors import BadInput
from curation.model.people import name_key
from curation.model.queue import FLAGGED_QUEUE, Queue, QueueKind, QueuePlan
from curation.model.rubric import Rubric
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction
from curation.store.queues.records import add_queue, refuse_taken_name
from curation.store.review.rubrics import record_rubric
from curation.workspace.core.context import Context
from curation.workspace.review.rubrics import load_rubric


@dataclass(frozen=True)
class NewQueue:
    """A plan that was checked before the slow work of sampling began."""

    plan: QueuePlan
    rubric: Rubric
    kind: QueueKind = "sample"
    replays_queue_id: int | None = None


def plan_queue(context: Context, plan: QueuePlan) -> NewQueue:
    check_plan(context, plan)
    return NewQueue(plan, load_rubric(context, plan.rubric))


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable():
        raise BadInput("A queue's name needs visible characters, on one line.")
    if name_key(name) == FLAGGED_QUEUE:
        raise BadInput(f"The name '{FLAGGED_QUEUE}' is kept for flags. Choose another.")


def check_plan(context: Context, plan: QueuePlan) -> None:
    check_name(plan.name)
    if 0 < (named := len(set(map(name_key, plan.reviewers)))) < plan.reviews:
        raise BadInput(f"{plan.reviews} reviews of an item need more than {named} named reviewers.")
    with context.database.reading() as tx:
        refuse_taken_name(tx, plan.name)


def store_queue(context: Context, tx: Transaction, new: NewQueue) -> Queue:
    """Add the empty queue, in the transaction that will add its items."""
    by, at = register_person(tx, context.actor), context.now()
    return add_queue(
        tx,
        new.plan,
        kind=new.kind,
        rubric_version_id=record_rubric(tx, new.rubric, by=by, at=at).id,
        replays_queue_id=new.replays_queue_id,
        by=by,
        at=at,
    )
