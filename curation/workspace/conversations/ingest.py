"""Deduplicates, redacts and stores logged conversations. Imports, samples and flags all use it."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from curation.model.conversation import (
    Conversation,
    Provenance,
    RawConversation,
    RedactedConversation,
    Rejection,
    Transcript,
)
from curation.model.pseudonyms import with_pseudonyms
from curation.model.sampling import ReportRejection, ignore_rejection
from curation.redaction.repair import AllowedWords
from curation.sampling.catalog.erasure_blocklist import hashes_to_check
from curation.sampling.catalog.identity import (
    ERASED,
    Identity,
    content_hash,
    digest_id,
    earlier_content_hashes,
    provenance_for,
    variant_id,
)
from curation.store.conversations.records import (
    add_conversations,
    get_conversations,
    note_end_users,
    provenance_of,
    replace_text,
    with_text,
)
from curation.store.db.schema import Transaction, batches
from curation.store.privacy.erasure_blocklist import blocked_among, has_blocklist
from curation.store.privacy.remarks import drop_cached_replies
from curation.workspace.core.context import Context
from curation.workspace.redaction.hidden_text import uncovered, unhidden
from curation.workspace.redaction.removed_text import MarksOnNewText, scopes_of, stored_scopes

if TYPE_CHECKING:
    from curation.redaction.workers.cluster import Cluster

# Reviewers wait for each write, and one of this much text takes a few hundredths of a second.
SHORT_WRITE = 1_000_000


@dataclass(frozen=True, repr=False)
class IncomingRecord:
    """A conversation to ingest. `key`, `repeat` and `keeps_id` come from its catalog row, if any.

    `copy_of` is the stored conversation whose words it repeats, if its ids do not show that.
    """

    raw: RawConversation
    identity: Identity
    key: int = 0
    repeat: int = 0
    keeps_id: bool = True
    copy_of: str | None = None

    @property
    def possible_ids(self) -> list[str]:
        own = digest_id(self.identity, self.repeat)
        if self.identity.source_id is None:
            return [own]
        return [own, self.identity.source_id, variant_id(self.identity)]


class IngestedRecord(NamedTuple):
    """How a record was stored. `exported` means that it is this workspace's own export."""

    id: str
    how: Literal["added", "duplicate", "exported"]


class Ingestion:
    """Ingests records. `take` writes in short transactions, and `flush` writes what is left."""

    def __init__(
        self,
        context: Context,
        source: str,
        on_stored: Callable[[IncomingRecord, IngestedRecord], None],
        on_rejection: ReportRejection = ignore_rejection,
        cluster: "Cluster | None" = None,
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._context, self._source, self._cluster = context, source, cluster
        self._on_stored, self._on_rejection = on_stored, on_rejection
        self._settings = context.settings.redaction
        self.repaired = 0
        self._allowed = AllowedWords(self._settings.never_remove)
        self._pending: list[tuple[IncomingRecord, RedactedConversation]] = []
        # The end users of stored conversations that had none, and whose log names one this time.
        self._end_users: dict[str, str] = {}

    def take(
        self,
        records: Iterable[IncomingRecord],
        on_progress: Callable[[int], None],
        write_at: int = SHORT_WRITE,
    ) -> None:
        held = 0
        for record, result in self._redacted(self._unknown(records, on_progress)):
            if isinstance(result, Rejection):
                self._reject(result)
                continue
            self.hold(record, result)
            on_progress(self.counts.total() + len(self._pending))
            if (held := held + _weight(result)) >= write_at:
                with self._context.database.writing() as tx:
                    self.flush(tx)
                held = 0

    def hold(self, record: IncomingRecord, redacted: RedactedConversation) -> None:
        self._pending.append((record, redacted))

    def flush(self, tx: Transaction) -> None:
        """Store the pending records. They are checked again, as an erasure may have come first."""
        pending, self._pending = self._pending, []
        note_end_users(tx, self._end_users)
        self._end_users = {}
        known = provenance_of(tx, (name for each, _ in pending for name in each.possible_ids))
        blocked = self._blocked(tx, [record for record, _ in pending])
        new, scopes = [], {}
        again: dict[str, tuple[IncomingRecord, RedactedConversation]] = {}
        for record, redacted in pending:
            stored = _already_stored(record, known)
            if stored and stored.how == "duplicate" and record.identity not in blocked:
                again[stored.id] = record, redacted
            if not self._settle(record, stored, blocked):
                conversation, provenance = self._named(record, redacted, known)
                known[conversation.id] = provenance
                new.append((conversation, provenance))
                scopes[conversation.id] = self._scopes(tx, record, conversation.id, provenance)
                self._note(record, IngestedRecord(conversation.id, "added"))
        marks = MarksOnNewText(self._context, tx, scopes)
        new = [(marks.cleared(*each), each[1]) for each in new]
        add_conversations(tx, new, settings=self._settings, at=self._context.now())
        marks.hide_marked()
        if self._allowed and again:
            self._repair(tx, {name: again[name] for name in with_text(tx, again)}, known)

    def deduplicate(self, records: Sequence[IncomingRecord]) -> list[IncomingRecord]:
        """Count the records that are erased or already stored, and return the rest.

        A duplicate that was stored without a word that is now allowed is also returned, for repair.
        """
        with self._context.database.reading() as tx:
            names = [name for each in records for name in (*each.possible_ids, each.raw.id) if name]
            known, blocked = provenance_of(tx, names), self._blocked(tx, records)
            found = [
                _already_stored(each, known) or self._exported(tx, each, known) for each in records
            ]
            pairs = list(zip(records, found, strict=True))
            due = [None if self._lacks_a_word(tx, *pair) else pair[1] for pair in pairs]
        for record, stored in pairs:
            end_user = record.identity.subject_hash
            is_duplicate = stored and stored.how == "duplicate"
            if stored and is_duplicate and end_user and not known[stored.id].subject_hash:
                self._end_users[stored.id] = end_user
        unsettled = zip(records, due, strict=True)
        return [each for each, stored in unsettled if not self._settle(each, stored, blocked)]

    def _lacks_a_word(
        self, tx: Transaction, record: IncomingRecord, stored: IngestedRecord | None
    ) -> bool:
        if not (self._allowed and stored and stored.how == "duplicate"):
            return False
        logged = self._allowed.count_in(record.raw)
        is_there = bool(logged and with_text(tx, [stored.id]))
        return is_there and logged > self._allowed.count_in(unhidden(tx, stored.id))

    def _repair(
        self,
        tx: Transaction,
        again: dict[str, tuple[IncomingRecord, RedactedConversation]],
        known: dict[str, Provenance],
    ) -> None:
        scopes = {n: self._scopes(tx, record, n, known[n]) for n, (record, _) in again.items()}
        marks = MarksOnNewText(self._context, tx, scopes)
        for name, (record, redacted) in again.items():
            fresh = marks.cleared(self._storable(record, redacted, name), known[name])
            stored = unhidden(tx, name)
            if (repaired := self._allowed.put_back(stored, fresh)) != stored:
                with uncovered(self._context, tx, name):
                    replace_text(tx, repaired)
                drop_cached_replies(tx, [name])
                self.repaired += 1
        # Read anew, because a repair moves the places of its conversation's marks.
        MarksOnNewText(self._context, tx, scopes).hide_marked()

    def _unknown(
        self, records: Iterable[IncomingRecord], on_progress: Callable[[int], None]
    ) -> Iterator[IncomingRecord]:
        for batch in batches(records, 100):
            yield from self.deduplicate(batch)
            on_progress(self.counts.total() + len(self._pending))

    def _redacted(
        self, records: Iterator[IncomingRecord]
    ) -> Iterator[tuple[IncomingRecord, RedactedConversation | Rejection]]:
        if (first := next(records, None)) is None:
            return
        # Presidio takes seconds to import, so it is imported only if something is new.
        from curation.redaction.workers.parallel import redact_all

        waiting: deque[IncomingRecord] = deque()

        def raws() -> Iterator[RawConversation]:
            for record in chain([first], records):
                waiting.append(record)
                yield record.raw

        redact = self._cluster.redact_all if self._cluster else redact_all
        for result in redact(raws(), self._settings):
            yield waiting.popleft(), result

    def _exported(
        self, tx: Transaction, record: IncomingRecord, known: dict[str, Provenance]
    ) -> IngestedRecord | None:
        name = record.raw.id
        if name is None or name not in known or self._source not in ("", known[name].source):
            return None
        stored = get_conversations(tx, [name]).get(name)
        same = stored and content_hash(self._context.key, stored) == record.identity.content_hash
        return IngestedRecord(name, "exported") if same else None

    def _named(
        self, record: IncomingRecord, redacted: RedactedConversation, known: dict[str, Provenance]
    ) -> tuple[Conversation, Provenance]:
        raw, identity = record.raw, record.identity
        provenance = provenance_for(self._context.key, self._source, raw, identity, record.repeat)
        name = identity.source_id
        if name is None or redacted.id is None:
            name = digest_id(identity, record.repeat)
        elif name in known or not record.keeps_id:
            if name in known and raw.thread is None:
                thread = known[name].model_dump(include={"thread_hash", "split"})
                provenance = provenance.model_copy(update=thread)
            name = variant_id(identity)
        return self._storable(record, redacted, name), provenance

    def _storable(
        self, record: IncomingRecord, redacted: RedactedConversation, name: str
    ) -> Conversation:
        metadata = with_pseudonyms(self._context.key, record.raw.metadata, redacted.metadata)
        return Conversation(**dict(redacted) | {"id": name, "metadata": metadata})

    def _scopes(
        self, tx: Transaction, record: IncomingRecord, name: str, known: Provenance
    ) -> set[str]:
        """Return the hashes that a record shares with the conversations whose marks apply to it."""
        key = self._context.key
        original = stored_scopes(key, tx, [record.copy_of]) if record.copy_of else ()
        return {*scopes_of(key, name, known), *earlier_content_hashes(key, record.raw), *original}

    def _blocked(self, tx: Transaction, records: Sequence[IncomingRecord]) -> set[Identity]:
        if not has_blocklist(tx):
            return set()
        key = self._context.key
        hashes = [(a.identity, {*hashes_to_check(key, a.raw, a.identity)}) for a in records]
        blocked = blocked_among(tx, set[str]().union(*(its for _, its in hashes)))
        return {identity for identity, its in hashes if its & blocked}

    def _settle(
        self, record: IncomingRecord, stored: IngestedRecord | None, blocked: set[Identity]
    ) -> bool:
        """Count a record that is blocked or already stored. Return False if it is new."""
        if record.identity in blocked:
            self._reject(Rejection(origin=record.raw.origin, cause=ERASED))
        elif stored:
            self._note(record, stored)
        else:
            return False
        return True

    def _note(self, record: IncomingRecord, stored: IngestedRecord) -> None:
        self.counts[stored.how] += 1
        self._on_stored(record, stored)

    def _reject(self, rejection: Rejection) -> None:
        self.counts["rejected"] += 1
        self._on_rejection(rejection)


def _already_stored(record: IncomingRecord, known: dict[str, Provenance]) -> IngestedRecord | None:
    for name in record.possible_ids:
        if name in known and known[name].content_hash == record.identity.content_hash:
            same_id = known[name].source_id_hash == record.identity.source_id_hash
            return IngestedRecord(name, "duplicate" if same_id else "exported")
    return None


def _weight(transcript: Transcript) -> int:
    """Estimate the cost of writing a conversation: its characters, plus 3,000 for the row."""
    texts = chain(
        (message.content for message in transcript.messages),
        (document.text for document in transcript.documents),
    )
    return 3_000 + sum(map(len, texts))
