"""Finds the stored conversations that repeat another: its turns, its versions and its copies."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from curation.model.conversation import PLACEHOLDER, Provenance, Transcript
from curation.store.conversations.records import get_conversations, ids_opening_like, provenance_of
from curation.store.db.schema import Transaction, batches
from curation.store.privacy.erasure import ids_where
from curation.store.privacy.run_erasure import derived_conversations, originals_of

# A shorter message, such as "yes", repeats by chance, so it counts only with its reply.
_SHORTEST_TELLING = 20


def linked_to(tx: Transaction, conversation_id: str) -> set[str]:
    """Find those with a conversation's thread, id, messages or end user, and gate runs' copies."""
    ids = {conversation_id} | originals_of(tx, conversation_id)
    known = provenance_of(tx, ids).values()
    for column in ("thread_hash", "source_id_hash", "content_hash", "subject_hash"):
        ids |= ids_where(tx, column, {getattr(each, column) for each in known})
    return ids | derived_conversations(tx, ids)


def longer_or_shorter(tx: Transaction, conversations: Collection[Transcript]) -> set[str]:
    """Find these conversations with more or fewer turns, or with another reply or prompt."""
    said, found = {_said(each) for each in conversations}, set()
    beginnings = {each[:length] for each in said for length in range(1, len(each) + 1)}
    openings = {each for each in map(_opening, conversations) if len(each) >= _SHORTEST_TELLING}
    for batch in batches(ids_opening_like(tx, conversations)):
        for name, other in get_conversations(tx, batch).items():
            is_longer = not said.isdisjoint(_beginnings(other))
            if _said(other) in beginnings or is_longer or _opening(other) in openings:
                found.add(name)
    return found


def repeating(
    tx: Transaction, ids: Collection[str], others: Mapping[str, Provenance]
) -> Iterator[str]:
    """Yield those of `others` that repeat what the end user said in one of `ids`, in its thread.

    Under another end user's name only a later turn counts, because two people may say the same.
    """
    known, stored = provenance_of(tx, ids), get_conversations(tx, ids)
    words = {name: _users_words(each) for name, each in stored.items()}
    for batch in batches(others):
        for name, other in get_conversations(tx, batch).items():
            its, its_words = others[name], _users_words(other)
            for first in (each for each in stored if known[each].thread_hash == its.thread_hash):
                if its.subject_hash in (None, known[first].subject_hash):
                    repeats = not its_words.isdisjoint(words[first])
                else:
                    repeats = _said(stored[first]) in _beginnings(other)
                if repeats:
                    yield name
                    break


def _said(conversation: Transcript) -> tuple[str, ...]:
    """Return the messages without the placeholders' numbers, which vary between copies."""
    return tuple(PLACEHOLDER.sub("<>", each.content) for each in conversation.messages)


def _opening(conversation: Transcript) -> str:
    messages = zip(conversation.messages, _said(conversation), strict=True)
    return next((text for message, text in messages if message.role == "user"), "")


def _beginnings(conversation: Transcript) -> Iterable[tuple[str, ...]]:
    said = _said(conversation)
    return (said[:length] for length in range(1, len(said)))


def _users_words(conversation: Transcript) -> set[tuple[str, ...]]:
    said = _said(conversation)
    return {
        said[place : place + (1 if len(said[place]) >= _SHORTEST_TELLING else 2)]
        for place, message in enumerate(conversation.messages)
        if message.role == "user"
    }
