"""Fast reads of all of a queue's labels and items, for queues with tens of thousands."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from curation.model.queue import Item, Queue
from curation.model.votes import ItemSummary, Vote
from curation.store.conversations.records import conversations
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction, rows_among
from curation.store.queues.records import LABELS_COUNT, by_queue, items, queues
from curation.store.review.applied_categories import applied_categories
from curation.store.review.categories import present_categories
from curation.store.review.counted_labels import IS_CURRENT
from curation.store.review.labels import labels

# Few labels differ in these, so each text is parsed once.
_ANSWERS, _CATEGORY_IDS = (sa.cast(labels.c[each], sa.Text) for each in ("answers", "category_ids"))


def votes_in(
    tx: Transaction, within: Sequence[Queue], item: Item | None = None
) -> dict[int, list[Vote]]:
    """Read every label in these queues as a light tuple, by queue id and oldest first."""
    plain = (labels.c.get(name, items.c.conversation_id) for name in Vote._fields[:-2])
    query = sa.select(*plain, _ANSWERS, _CATEGORY_IDS).select_from(labels.join(items))
    answers, present = cache(json.loads), present_categories(tx)

    @cache
    def names(ids: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(present[each].name for each in json.loads(ids)))

    def vote(row: Sequence[Any]) -> Vote:
        return Vote._make((*row[:-2], answers(row[-2]), names(row[-1])))

    found = by_queue(tx, query, within, item, vote)
    for votes in found.values():
        votes.sort(key=attrgetter("id"))  # A database would sort so many rows on its disk.
    return found


def item_summaries_in(
    tx: Transaction, within: Sequence[Queue], item: Item | None = None
) -> dict[int, list[ItemSummary]]:
    """Read every item in these queues as a light tuple, by queue id and in the queue's order."""
    query = sa.select(*items.c[ItemSummary._fields]).order_by(items.c.id)
    return by_queue(tx, query, within, item, ItemSummary._make)


def dev_split_in(tx: Transaction, within: Sequence[Queue]) -> set[str]:
    """The ids of these queues' conversations that are not in the test split."""
    query = sa.select(conversations.c.id).filter_by(split="dev").join(items)
    return {row.id for row in rows_among(tx, query, items.c.queue_id, (q.id for q in within))}


@kept(most=1)
def category_uses(tx: Transaction) -> Counter[int]:
    """Count the counted labels that have each category, whether given or applied later."""
    present, uses = present_categories(tx), Counter[int]()
    given = _counting(_CATEGORY_IDS, sa.func.count()).where(_CATEGORY_IDS != "[]")
    for ids, count in tx.execute(given.group_by(_CATEGORY_IDS)):
        uses.update({present[each].id: count for each in json.loads(ids)})
    applied = _counting(labels.c.id, labels.c.category_ids, applied_categories.c.category_id)
    added = {
        (label_id, present[category_id].id)
        for label_id, own, category_id in tx.execute(applied.join(applied_categories))
        if present[category_id] not in (present[each] for each in own)
    }
    return uses + Counter(category_id for _, category_id in added)


def _counting(*columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    """Select these columns of the labels that count."""
    query = sa.select(*columns).select_from(labels.join(items).join(queues))
    return query.where(LABELS_COUNT, IS_CURRENT)
