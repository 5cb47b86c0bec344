"""Says why a queue is unfinished when more of the same reviewers' work would not finish it."""

from curation.model.plurals import counted
from curation.model.queue import Queue
from curation.store.access.people import recorded_name
from curation.store.db.schema import Transaction
from curation.store.queues.counts import count_had_by_all, count_skipped
from curation.workspace.review.second_looks import who_may_review


def why_stuck(tx: Transaction, queue: Queue, me: str, *, leads: bool) -> str | None:
    """Describe the items that lack a review which nobody known can give, with what to do."""
    if queue.closed_at or queue.archived_at or queue.kind == "practice":
        return None
    able, is_everyone = who_may_review(tx, queue)
    if not able and not is_everyone:
        return None
    if not (stuck := count_had_by_all(tx, queue, {recorded_name(tx, each) for each in able})):
        return None
    lacks = f"{counted(stuck, 'item')} {'lacks' if stuck == 1 else 'lack'} a review"
    if not able:
        cause = "nobody who may review this queue can sign in"
    else:
        who = "may review this queue" if is_everyone else "has reviewed here so far"
        cause = f"everyone who {who} has answered or skipped {'it' if stuck == 1 else 'them'}"
    steps = ["answer what you skipped"] * bool(count_skipped(tx, queue, me))
    if leads:
        steps.append("add a reviewer" if is_everyone else "ask someone new to review")
        steps += ["close the queue to settle on the reviews it has"] * (queue.kind != "flagged")
    else:
        steps.append("tell whoever leads the review")
    return f"{lacks}, and {cause}. {', or '.join(steps).capitalize()}."
