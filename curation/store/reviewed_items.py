"""Where conversations were reviewed, for the golden cases that come from them."""

from collections import defaultdict
from collections.abc import Iterable

from curation.model.queue import Item, Queue
from curation.store.queues import ITEMS, get_queue_by_id, items, queues, read_items
from curation.store.schema import Transaction, batches


def items_for(tx: Transaction, conversation_ids: Iterable[str]) -> list[tuple[Queue, list[Item]]]:
    """Their items by queue, the oldest queue first. Practice is no review, so it is left out."""
    query = ITEMS.join(queues).where(queues.c.kind != "practice").order_by(items.c.conversation_id)
    found = defaultdict(list)
    for batch in batches(conversation_ids):
        for item in read_items(tx, query.where(items.c.conversation_id.in_(batch))):
            found[item.queue_id].append(item)
    return [(get_queue_by_id(tx, queue_id), found[queue_id]) for queue_id in sorted(found)]
