"""Reads and renames the strata whose names come from conversations' metadata."""

from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from curation.store.db.schema import Transaction, rows_among
from curation.store.queues.records import draws, items


def stratum_names(tx: Transaction) -> dict[int, list[str]]:
    """Map each queue that was stratified by metadata to the names of its strata."""
    rows = tx.execute(sa.select(draws.c.queue_id, draws.c.draw).order_by(draws.c.id))
    return {queue: list(draw["strata"]) for queue, draw in rows if _is_by_metadata(draw)}


def strata_of(tx: Transaction, conversation_ids: Iterable[str]) -> set[tuple[int, str]]:
    """Return these conversations' strata, each as (queue id, name)."""
    query = sa.select(items.c.queue_id, items.c.stratum).distinct()
    rows = rows_among(tx, query, items.c.conversation_id, conversation_ids)
    return {(queue, name) for queue, name in rows}


def strata_with_items(tx: Transaction, queue_id: int) -> set[str]:
    return set(tx.scalars(sa.select(items.c.stratum).filter_by(queue_id=queue_id).distinct()))


def rename_strata(tx: Transaction, queue_id: int, names: Mapping[str, str]) -> None:
    """Rename strata in a queue's items and samples. The new names must be unused."""
    for old, new in names.items():
        tx.execute(items.update().filter_by(queue_id=queue_id, stratum=old).values(stratum=new))
    rows = tx.execute(sa.select(draws.c.id, draws.c.draw).filter_by(queue_id=queue_id)).all()
    for draw_id, draw in rows:
        recipe = draw["settings"]["recipe"]
        recipe["strata"] = [names.get(each, each) for each in recipe["strata"]]
        draw["strata"] = {names.get(each, each): size for each, size in draw["strata"].items()}
        tx.execute(draws.update().filter_by(id=draw_id).values(draw=draw))


def _is_by_metadata(draw: dict[str, Any]) -> bool:
    return bool(draw["settings"].get("recipe", {}).get("plan", {}).get("by"))
