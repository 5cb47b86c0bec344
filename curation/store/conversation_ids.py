"""Finding stored conversations by the ids that other systems know them under."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from curation.store.conversations import HAS_TEXT, conversations
from curation.store.schema import Transaction, rows_among


class StoredId(NamedTuple):
    id: str
    source: str
    source_id_hash: str | None
    output_hash: str | None


def known_ids(
    tx: Transaction, ids: Collection[str], source_id_hashes: Collection[str]
) -> list[StoredId]:
    """The conversations that have one of these ids, or had one of these ids in their source."""
    query = sa.select(*conversations.c[StoredId._fields]).where(HAS_TEXT)
    query = query.order_by(conversations.c.number)
    wanted = ((conversations.c.id, ids), (conversations.c.source_id_hash, source_id_hashes))
    found = (
        StoredId(*row) for column, values in wanted for row in rows_among(tx, query, column, values)
    )
    return list(dict.fromkeys(found))
