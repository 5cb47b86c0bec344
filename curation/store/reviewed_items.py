"""Where conversations were reviewed, for the golden cases that come from them."""

from collections import defaultdict
from collections.abc import Iterable

import sqlalchemy as sa

from curation.model.queue import Item, Queue
from curation.store.queues import get_queue_by_id, items, queues
from curation.store.schema import Transaction, batches


def items_for(tx: Transaction, conversation_ids: Iterable[str]) -> list[tuple[Queue, list[Item]]]:
    """Their items by queue, the oldest queue first. Practice is no review, so it is left out."""
    query = sa.select(items).join(queues).where(queues.c.kind != "practice")
    found = defaultdict(list)
    for batch in batches(conversation_ids):
        for row in tx.execute(query.where(items.c.conversation_id.in_(batch))).mappings():
            found[row["queue_id"]].append(Item.model_validate(dict(row)))
    return [(get_queue_by_id(tx, queue_id), found[queue_id]) for queue_id in sorted(found)]
