"""Matching imported verdicts to stored conversations, by their ids and never by redacted text."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum

from curation.model.answers import AnswerRow
from curation.sampling.catalog.identity import check_source, output_hash, qualified, source_id_hash
from curation.store.conversations.records import StoredId, known_ids
from curation.store.db.schema import Transaction


class Unmatched(Enum):
    NOT_STORED = (
        "no stored conversation has their item_id. Import or queue the logs first, and give "
        "the same --source as they had."
    )
    OTHER_OUTPUT = "their output is not the last reply of the conversation with that id."
    AMBIGUOUS = "several conversations have their item_id. Use the ids in `goldsift logs export`."


def match_conversations(
    tx: Transaction, key: bytes, rows: Sequence[AnswerRow], *, source: str
) -> list[str | Unmatched]:
    """For each row, its conversation's id or why it has none."""
    check_source(source)
    ids = {row.item_id: qualified(source, row.item_id) for row in rows}
    # The hash finds an id's variants (ID~DIGEST), and ids that were too personal to store.
    hashes = {item_id: source_id_hash(key, full) for item_id, full in ids.items()}
    by_id, by_hash = {}, defaultdict(list)
    for each in known_ids(tx, {*ids, *ids.values()}, hashes.values()):
        by_id[each.id] = each
        by_hash[each.source_id_hash].append(each)
    matches = []
    for row in rows:
        exact = by_id.get(ids[row.item_id])
        if not exact and (as_stored := by_id.get(row.item_id)) and as_stored.source == source:
            exact = as_stored
        output = None if row.output is None else output_hash(key, row.output)
        matches.append(_match(exact, by_hash[hashes[row.item_id]], output))
    return matches


def _match(
    exact: StoredId | None, namesakes: list[StoredId], output: str | None
) -> str | Unmatched:
    if exact and output in (None, exact.output_hash):
        return exact.id
    if not exact and not namesakes:
        return Unmatched.NOT_STORED
    fitting = [each for each in namesakes if output in (None, each.output_hash)]
    if len(fitting) == 1:
        return fitting[0].id
    return Unmatched.AMBIGUOUS if fitting else Unmatched.OTHER_OUTPUT
