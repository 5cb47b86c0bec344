"""Gets a flag's new reason in front of a reviewer, even if the conversation has been reviewed.

No label changes. Labels in the flagged queue are never blind, so agreement does not change either.
"""

from curation.model.counted_labels import COUNTED_STATUSES
from curation.model.label import Label
from curation.model.people import name_key
from curation.model.queue import Item, Queue
from curation.store.access.accounts import all_accounts, is_switched_on
from curation.store.access.people import simulated_people
from curation.store.db.schema import Transaction
from curation.store.queues.flags import card_users, seats_on, want_reviews
from curation.store.queues.records import get_item
from curation.store.review.assignments import unassign

BETWEEN_REASONS = "\n\n"


def ask_for_a_look(tx: Transaction, queue: Queue, item: Item) -> bool:
    """Make sure that the item wants a review, and say whether anyone may give it.

    Someone who has not had the item is asked if there is one, and otherwise someone who has.
    """
    seats = seats_on(tx, item)
    able, is_everyone = who_may_review(tx, queue)
    answered = sum(state == "answered" for state in seats.values())
    had_it = [name for name, state in seats.items() if state != "held" and name_key(name) in able]
    if had_it and len(had_it) == len(able):
        asked = min(had_it, key=lambda name: (seats[name] != "answered", name))
        unassign(tx, item, asked)
        answered -= seats[asked] == "answered"
    if item.reviews_wanted <= answered:
        want_reviews(tx, item, answered + 1)
    return bool(able) or not is_everyone


def ask_again_if_unseen(tx: Transaction, queue: Queue, item: Item, seen: int | None) -> None:
    """Ask for another look if a reason was added after the card had fetched the item."""
    if queue.kind == "flagged" and seen is not None:
        item = get_item(tx, queue, item.conversation_id)
        if len(item.reason.split(BETWEEN_REASONS)) > seen:
            ask_for_a_look(tx, queue, item)


def is_asked_again(tx: Transaction, queue: Queue, item: Item, last: Label) -> bool:
    """Whether a new reason has given the item back to the reviewer whose `last` label this is."""
    if queue.kind != "flagged" or last.status not in COUNTED_STATUSES:
        return False
    return seats_on(tx, item).get(last.reviewer, "held") == "held"


def who_may_review(tx: Transaction, queue: Queue) -> tuple[set[str], bool]:
    """The name keys of those known to review, and whether nobody else can."""
    if is_switched_on(tx):
        active = (each for each in all_accounts(tx) if not each.disabled)
        names = (each.name for each in active if each.actor.holds("reviewer"))
        return {name_key(name) for name in names if queue.admits(name)}, True
    if queue.reviewers:
        return set(map(name_key, queue.reviewers)), True
    # Without accounts, anyone may come and give a name.
    return set(map(name_key, card_users(tx) - simulated_people(tx))), False
