"""Marks that were confirmed under revision 0003, which kept no fingerprint of their values.

What is known of such a value is the text on either side of its placeholder. A backup that still
has the value has that text too, so keyed hashes of the two sides find it there.
"""

from collections.abc import Collection, Iterator

from curation.model.backup import Gap
from curation.model.conversation import PLACEHOLDER
from curation.model.digests import keyed_digest
from curation.model.privacy import LONGEST_MARK, RemovedValue
from curation.redaction.marks.fingerprints import fingerprints_of
from curation.redaction.text.fields import texts_of
from curation.store.conversations.records import get_conversations, provenance_of
from curation.store.db.schema import Transaction
from curation.store.privacy.erasure import ids_where
from curation.store.privacy.marks import confirmed_marks
from curation.store.privacy.removed_values import marked_values
from curation.workspace.redaction.hidden_text import unhidden


def gaps_left(key: bytes, tx: Transaction) -> Iterator[Gap]:
    marks = confirmed_marks(tx)
    known = provenance_of(tx, {mark.conversation_id for mark in marks})
    recorded = {each.scope for each in marked_values(tx, (k.content_hash for k in known.values()))}
    for mark in marks:
        if (scope := known[mark.conversation_id].content_hash) in recorded:
            continue
        for number, text in enumerate(texts_of(unhidden(tx, mark.conversation_id))):
            before, placeholder, rest = text.text.partition(mark.placeholder)
            if placeholder:
                following = PLACEHOLDER.search(rest)
                after = rest[: following.start()] if following else rest
                sides = len(before), len(after), _hash(key, before, after)
                yield Gap(scope, number, *sides, ends_text=not following)


def values_in(key: bytes, tx: Transaction, gaps: Collection[Gap]) -> Iterator[RemovedValue]:
    """Yield the fingerprints of the text that fills these gaps in a restored workspace."""
    for gap in gaps:
        for name in get_conversations(tx, ids_where(tx, "content_hash", [gap.scope])):
            for text in texts_of(unhidden(tx, name))[gap.text : gap.text + 1]:
                prints = fingerprints_of(key, _standing_in(key, gap, text.text))
                yield from (RemovedValue(gap.scope, each, "confirmed") for each in prints)


def _standing_in(key: bytes, gap: Gap, text: str) -> list[str]:
    last, before = len(text) - gap.after, text[: gap.before]
    ends = range(gap.before + 1, min(last, gap.before + LONGEST_MARK) + 1)
    for end in [last] if gap.ends_text else ends:
        if _hash(key, before, text[end : end + gap.after]) == gap.sides:
            return [text[gap.before : end]]
    return []


def _hash(key: bytes, before: str, after: str) -> str:
    return keyed_digest(key, "around a mark", f"{before}\0{after}")
