"""The quick ways to read a large queue, each held equal to the plain one after random work."""

import random
from collections import Counter
from contextlib import suppress
from importlib import import_module

import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from curation.errors import NotFound
from curation.model.desk import HandRequest
from curation.model.queue import DrawnItem, QueuePlan
from curation.store import assignments
from curation.store.erasure import end_reviews
from curation.store.queues import add_items, items, items_of
from curation.workspace.desk import desks_with_work, open_desk, release_items
from curation.workspace.hand import refill_hand
from curation.workspace.new_queue import NewQueue, store_queue
from curation.workspace.queues import list_queues
from tests.builders import acting, label, make_queue

TEAM = ("ann", "bo", "cy", "di")
SIZE = 8


def practice_on(context, source):
    new = NewQueue(QueuePlan(name="practice"), source.rubric.rubric, "practice", source.id)
    with context.database.writing() as tx:
        queue = store_queue(context, tx, new)
        add_items(tx, queue, [DrawnItem(conversation_id=f"c{n}") for n in range(3)])
    return queue


def do_something(context, clock, queue, chance):
    who, item = chance.choice(TEAM), f"c{chance.randrange(SIZE)}"
    [step] = chance.choices(
        ["answered", "skipped", "withdrawn", "hand", "release", "wait", "import", "erase"],
        [10, 2, 3, 5, 1, 2, 1, 0.5],
    )
    if step == "hand":
        refill_hand(acting(context, who), queue.name, HandRequest(trim=chance.random() < 0.5))
    elif step == "release":
        release_items(acting(context, who), queue.name)
    elif step == "wait":
        clock.advance(minutes=10)
    elif step == "import":  # An imported label takes a seat even where none is free.
        with context.database.writing() as tx:
            for each in items_of(tx, queue)[:1]:
                assignments.assign(tx, each, who, "answered")
    elif step == "erase":
        with context.database.writing() as tx:
            end_reviews(tx, [item])
    else:
        with suppress(NotFound):
            label(context, who, item, queue.name, status=step)


def plain_view(context, queue, reviewer):
    """From every row, as (free items, held by others, my items by state, reviews of each item)."""
    with context.database.reading() as tx:
        queued, rows = items_of(tx, queue), tx.execute(sa.select(assignments.assignments)).all()
    live = [row for row in rows if row.state != "held" or row.expires_at > context.now()]
    free, blocked, mine, reviews = [], 0, Counter(), []
    for item in queued:
        states = {row.reviewer: row.state for row in live if row.item_id == item.id}
        seats = Counter(states.values())
        reviews.append((seats["answered"], item.reviews_wanted))
        if reviewer in states:
            mine[states[reviewer]] += 1
        elif queue.kind == "practice" or seats["answered"] + seats["held"] < item.reviews_wanted:
            free.append(item)
        else:
            blocked += seats["answered"] < item.reviews_wanted
    return free, blocked, mine, reviews


def check_against_plain_view(context, queue, reviewer):
    free, blocked, mine, reviews = plain_view(context, queue, reviewer)
    left, me = len(free) + mine["held"], acting(context, reviewer)
    with context.database.reading() as tx:
        assert assignments.free_items(tx, queue, reviewer, context.now(), 3) == free[:3]
    progress = open_desk(me, queue.name).progress
    assert (progress.left, progress.held_by_others) == (left, blocked)
    assert (queue.name in [desk.queue for desk in desks_with_work(me)]) == bool(left)
    [summary] = (each for each in list_queues(me) if each.name == queue.name)
    assert (summary.left_for_me, summary.done_by_me) == (left, mine["answered"])
    assert summary.size == len(reviews)
    assert summary.complete == sum(given >= wanted for given, wanted in reviews)
    assert summary.reviews_given == sum(map(min, reviews))
    assert summary.reviews_wanted == sum(wanted for _, wanted in reviews)


@pytest.mark.parametrize("seed", range(2))
def test_what_is_free_and_what_is_done_match_a_count_of_every_row(context, clock, seed):
    chance, source = random.Random(seed), make_queue(context, "q", SIZE, reviews=2, overlap=0.7)
    queues = [source, source, source, practice_on(context, source)]
    for _ in range(60):
        queue = chance.choice(queues)
        do_something(context, clock, queue, chance)
        check_against_plain_view(context, queue, chance.choice(TEAM))


def test_a_hold_that_ran_out_on_a_finished_item_keeps_nobody_waiting(context, clock):
    make_queue(context, "q", 1)
    refill_hand(acting(context, "ann"), "q", HandRequest())
    clock.advance(hours=1)
    label(context, "bo", "c0")
    assert open_desk(acting(context, "cy"), "q").progress.held_by_others == 0


def test_an_upgrade_counts_the_reviews_that_were_given_before_it(context):
    make_queue(context, "q", 3, reviews=2)
    for who, item, status in [(0, 0, "answered"), (1, 0, "answered"), (0, 1, "skipped")]:
        label(context, TEAM[who], f"c{item}", status=status)
    with context.database.writing() as tx, Operations.context(MigrationContext.configure(tx)):
        tx.execute(items.update().values(reviews_given=0))
        import_module("curation.store.migrations.versions.0003_count_reviews").upgrade()
        assert tx.scalars(sa.select(items.c.reviews_given).order_by(items.c.id)).all() == [2, 0, 0]
