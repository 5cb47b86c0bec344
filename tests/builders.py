"""Shortcuts to a filled workspace, for tests that are not about reading or redacting."""

import importlib
import pkgutil
from contextlib import suppress
from uuid import uuid4

import curation.store
from curation.errors import Conflict
from curation.model.comparison import other_side
from curation.model.conversation import Conversation, Provenance
from curation.model.digests import digest_of
from curation.model.label import Submission
from curation.model.people import Actor
from curation.model.queue import QueuePlan, Sample, SampledItem
from curation.review.arrangement import side_on_left
from curation.store.conversations.records import add_conversations, provenance_of
from curation.store.queues.records import add_items, add_sample, get_queue
from curation.workspace.queues.new_queue import plan_queue, store_queue
from curation.workspace.review import (
    PrefetchRequest,
    open_item,
    prefetch_items,
    release_items,
    submit_label,
)

ALL_YES = dict.fromkeys(["task", "grounded", "policy", "privacy", "tone"], "yes")
EVERY_KIND = """
[[questions]]
key = "solved"
prompt = "Was it solved?"

[[questions]]
key = "mood"
prompt = "How did the user leave?"
kind = "choice"
options = ["happy", "neutral", "angry"]
passing = ["happy", "neutral"]

[[questions]]
key = "faults"
prompt = "Which faults are there?"
kind = "multi"
options = ["late", "rude", "wrong"]
passing = ["none"]

[[questions]]
key = "score"
prompt = "How good is it?"
kind = "scale"
options = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10"]
passing = ["7", "8", "9", "10"]

[[questions]]
key = "errors"
prompt = "How many facts are wrong?"
kind = "number"
minimum = 0
maximum = 50
passing = [0, 1]

[[questions]]
key = "seen"
prompt = "What did you notice?"
kind = "text"
"""


def conversation(conversation_id, reply="It ships tomorrow.", **fields):
    messages = [
        {"role": "user", "content": f"Where is order {conversation_id}?"},
        {"role": "assistant", "content": reply},
    ]
    return Conversation(id=conversation_id, **{"messages": messages} | fields)


def comparison(conversation_id, a="It ships tomorrow.", b="Soon.", **fields):
    messages = [
        {"role": "user", "content": f"Where is order {conversation_id}?"},
        {"role": "assistant", "content": a, "side": "a"},
        {"role": "assistant", "content": b, "side": "b"},
    ]
    metadata = {"system_a": "alpaca", "system_b": "bison"}
    return Conversation(id=conversation_id, **{"messages": messages, "metadata": metadata} | fields)


def store(context, conversations, split="test"):
    """Stores them as they are, without redaction."""
    with context.database.writing() as tx:
        known = provenance_of(tx, [each.id for each in conversations])
        new = [(each, _provenance(each, split)) for each in conversations if each.id not in known]
        add_conversations(tx, new, settings=context.settings.redaction, at=context.now())


def make_queue(context, name="q", conversations=3, **plan):
    """A queue of the given conversations, or of that many with the ids c0, c1 and so on."""
    if isinstance(conversations, int):
        conversations = [conversation(f"c{number}") for number in range(conversations)]
    store(context, conversations)
    size = len(conversations)
    draw = Sample(
        strategy="random", representative=True, seed=0, population=size, strata={"all": size}
    )
    new = plan_queue(context, QueuePlan(name=name, **plan))
    with context.database.writing() as tx:
        queue = store_queue(context, tx, new)
        add_sample(tx, queue, draw, by=context.actor.name, at=context.now())
        add_items(
            tx, queue, [SampledItem(conversation_id=c.id, probability=1) for c in conversations]
        )
    return queue


def acting(context, name, **fields):
    return context.acting_as(Actor(name=name, **fields))


def hold_items(context, queue="q", count=1):
    """Up to `count` items, held as the card holds them: a hand, and more by their address."""
    hand = prefetch_items(context, queue, PrefetchRequest())
    sent = {item.id: item for item in hand.items}
    held = [sent[each] for each in hand.held[:count]]
    for spare in sorted(hand.spare)[: count - len(held)]:
        with suppress(Conflict):  # Nobody holds a spare, so a colleague may have come first.
            held.append(open_item(context, queue, spare))
    release_items(context, queue, keep=[item.id for item in held])
    return held


def label(context, reviewer, conversation_id, queue="q", answers=None, **fields):
    """Submits a label that passes the default rubric, but for `answers`."""
    fields = {"submission_id": uuid4().hex, "answers": ALL_YES | (answers or {})} | fields
    submission = Submission(conversation_id=conversation_id, **fields)
    return submit_label(acting(context, reviewer), queue, submission)


def answer(context, reviewer, conversation_id, answers, queue="q", **fields):
    """Submits just these answers, to any rubric. A preference is given as a, b or tie."""
    left = side_on_left(context.key, conversation_id, reviewer)
    with context.database.reading() as tx:
        asked = get_queue(tx, queue).questions
    sides = {left: "left", other_side(left): "right"}
    preferences = {each.key for each in asked if each.kind == "preference"}
    answers = {key: sides.get(x, x) if key in preferences else x for key, x in answers.items()}
    fields = {"submission_id": uuid4().hex, "answers": answers} | fields
    submission = Submission(conversation_id=conversation_id, **fields)
    return submit_label(acting(context, reviewer), queue, submission)


def _provenance(stored, split):
    return Provenance(
        source_id_hash=None,
        subject_hash=None,
        thread_hash=digest_of(stored.id)[:32],
        content_hash=digest_of(stored.id)[:32],
        output_hash=None,
        split=split,
    )


def declare_every_table():
    """A table joins the schema's metadata when its module is imported."""
    for module in pkgutil.walk_packages(curation.store.__path__, "curation.store."):
        if ".migrations" not in module.name:
            importlib.import_module(module.name)
