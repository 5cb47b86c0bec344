"""A queue's resolutions and open disagreements, for the use cases that build on them."""

from curation.model.label import Resolution
from curation.model.queue import Item, Queue
from curation.review.resolving import Disagreement, settle
from curation.store.labels import label_history
from curation.store.queues import items_of
from curation.store.resolutions import resolution_history
from curation.store.schema import Transaction


def outcomes_of(
    tx: Transaction, queue: Queue, item: Item | None = None
) -> list[Resolution | Disagreement]:
    """For the whole queue, or for one of its items."""
    items = [item] if item else items_of(tx, queue)
    history = label_history(tx, queue, item=item)
    return list(settle(queue, items, history, resolution_history(tx, queue, item=item)))


def resolutions_of(tx: Transaction, queue: Queue, item: Item | None = None) -> list[Resolution]:
    return [each for each in outcomes_of(tx, queue, item) if isinstance(each, Resolution)]
