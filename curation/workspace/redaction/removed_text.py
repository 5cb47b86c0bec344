"""Keeps removed text out of whatever is stored later: turns, notes, reasons and runs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from curation.model.conversation import Conversation, Provenance
from curation.model.privacy import EVERYWHERE, Mark, Removal, RemovedValue
from curation.redaction.marks.fingerprints import Fingerprints, fingerprints_of, replaced_in
from curation.redaction.marks.marked_values import ConversationText, MarkedValue
from curation.sampling.catalog.identity import source_id_hash
from curation.store.conversations.records import get_conversation, provenance_of
from curation.store.db.schema import Transaction
from curation.store.privacy.marks import current_marks_near
from curation.store.privacy.removed_values import add_removed_values, marked_values
from curation.workspace.core.context import Context
from curation.workspace.redaction.hidden_text import hide_copy, unhidden, value_of


def scopes_of(key: bytes, conversation_id: str, known: Provenance) -> set[str]:
    """Return the hashes that a conversation shares with its turns, copies and end user."""
    hashes = (known.thread_hash, known.source_id_hash, known.content_hash, known.subject_hash)
    return {source_id_hash(key, conversation_id), *filter(None, hashes)}


def stored_scopes(key: bytes, tx: Transaction, ids: Iterable[str]) -> set[str]:
    return {each for pair in provenance_of(tx, ids).items() for each in scopes_of(key, *pair)}


def remember_removed(
    key: bytes, tx: Transaction, values: Iterable[str], scopes: Iterable[str], how: Removal
) -> None:
    prints = fingerprints_of(key, values)
    add_removed_values(tx, (RemovedValue(s, each, how) for s in scopes for each in prints))


def removed_near(
    key: bytes, tx: Transaction, ids: Collection[str], *, for_cases: bool = False
) -> Fingerprints:
    """Return the fingerprints of what marks removed from these conversations, or from all.

    With `for_cases`, values that an admin chose to keep in approved cases are left out.
    """
    found = marked_values(tx, {EVERYWHERE, *stored_scopes(key, tx, ids)})
    kept = {each.fingerprint for each in found if for_cases and each.how == "kept"}
    return Fingerprints(key, {each.fingerprint for each in found} - kept)


def without_removed(context: Context, texts: Sequence[str], about: Collection[str]) -> list[str]:
    """Take removed values out of texts that are about these conversations."""
    with context.database.reading() as tx:
        removed = removed_near(context.key, tx, about)
    return [removed.removed_from_text(text) for text in texts]


class MarksOnNewText:
    """Applies the marks on stored conversations to new ones, inside the write that adds them.

    `scopes` maps each new conversation's id to its scopes and those of any that it repeats.
    """

    def __init__(self, context: Context, tx: Transaction, scopes: Mapping[str, set[str]]) -> None:
        self._context, self._tx, self._scopes = context, tx, scopes
        every = {EVERYWHERE}.union(*scopes.values())
        self._removed: dict[str, list[RemovedValue]] = defaultdict(list)
        for value in marked_values(tx, every):
            self._removed[value.scope].append(value)
        self._everywhere = Fingerprints(
            context.key, (each.fingerprint for each in self._removed[EVERYWHERE])
        )
        marks = current_marks_near(tx, every)
        known = provenance_of(tx, (mark.conversation_id for mark in marks))
        self._marks = [(mark, known[mark.conversation_id]) for mark in marks]

    def cleared(self, new: Conversation, provenance: Provenance) -> Conversation:
        """Return a new conversation without the values that confirmed marks removed."""
        key, scopes = self._context.key, self._scopes[new.id]
        near = {value for scope in scopes for value in self._removed.get(scope, ())}
        prints = {each.fingerprint for each in near}
        if unrecorded := self._unrecorded(new):
            prints |= fingerprints_of(key, unrecorded)
            remember_removed(key, self._tx, unrecorded, [provenance.content_hash], "confirmed")
        if value := Fingerprints(key, prints).value_in(new):
            new = value.removed_from(new)
            # Record the values under its own scope, so that later notes on it are cleared too.
            own = (each._replace(scope=provenance.content_hash) for each in near)
            add_removed_values(self._tx, own)
        value = self._everywhere.value_in(new)
        return value.removed_from(new) if value else new

    def hide_marked(self) -> None:
        """Hide the values of waiting marks in the new conversations, once they are stored."""
        for mark, known in self._marks:
            if mark.outcome is None:
                its = scopes_of(self._context.key, mark.conversation_id, known)
                value = self._value_of(mark)
                for name in (name for name, scopes in self._scopes.items() if scopes & its):
                    hide_copy(self._context, self._tx, mark, value, name)

    def _value_of(self, mark: Mark) -> MarkedValue:
        return value_of(mark, ConversationText(unhidden(self._tx, mark.conversation_id)))

    def _unrecorded(self, new: Conversation) -> list[str]:
        """Find the values of marks that were confirmed under revision 0003, with no fingerprint.

        If the new conversation begins with the marked one's messages, the value is the text that
        stands where the stored one has the placeholder.
        """
        values = []
        for mark, known in self._marks:
            is_unrecorded = mark.outcome and not self._removed.get(known.content_hash)
            if is_unrecorded and known.content_hash in self._scopes[new.id]:
                stored = get_conversation(self._tx, mark.conversation_id)
                for arrived, kept in zip(_texts(new), _texts(stored), strict=False):
                    pairs = replaced_in(arrived, kept) if mark.placeholder in kept else ()
                    values += [value for stand_in, value in pairs if stand_in == mark.placeholder]
        return values


def _texts(conversation: Conversation) -> Iterable[str]:
    """Yield the texts that the content hash covers, so that two conversations line up."""
    for message in conversation.messages:
        yield message.content
        yield from (call.function.arguments for call in message.tool_calls)
