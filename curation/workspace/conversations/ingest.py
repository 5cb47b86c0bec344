"""The one way by which a logged conversation is stored, for imports, draws and flags alike."""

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
    """`key`, `repeat` and `keeps_id` are the catalog's, where there is one.

    `copy_of` is the stored conversation whose words it repeats, if its ids do not tell.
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
    """An `exported` arrival is a stored conversation's own redacted text, come back."""

    id: str
    how: Literal["added", "duplicate", "exported"]


class Ingestion:
    """`take` writes in short transactions. What is left waits for the caller's `flush`."""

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
        # Of stored conversations whose log names an end user only on this reading.
        self._end_users: dict[str, str] = {}

    def take(
        self,
        arrivals: Iterable[IncomingRecord],
        on_progress: Callable[[int], None],
        write_at: int = SHORT_WRITE,
    ) -> None:
        held = 0
        for arrival, result in self._redacted(self._unknown(arrivals, on_progress)):
            if isinstance(result, Rejection):
                self._reject(result)
                continue
            self.hold(arrival, result)
            on_progress(self.counts.total() + len(self._pending))
            if (held := held + _weight(result)) >= write_at:
                with self._context.database.writing() as tx:
                    self.flush(tx)
                held = 0

    def hold(self, arrival: IncomingRecord, redacted: RedactedConversation) -> None:
        self._pending.append((arrival, redacted))

    def flush(self, tx: Transaction) -> None:
        """Erasure or another command may have come first, so all is checked again in the write."""
        pending, self._pending = self._pending, []
        note_end_users(tx, self._end_users)
        self._end_users = {}
        known = provenance_of(tx, (name for each, _ in pending for name in each.possible_ids))
        refused = self._refused(tx, [arrival for arrival, _ in pending])
        new, scopes = [], {}
        again: dict[str, tuple[IncomingRecord, RedactedConversation]] = {}
        for arrival, redacted in pending:
            stored = _already_stored(arrival, known)
            if stored and stored.how == "duplicate" and arrival.identity not in refused:
                again[stored.id] = arrival, redacted
            if not self._settle(arrival, stored, refused):
                conversation, provenance = self._named(arrival, redacted, known)
                known[conversation.id] = provenance
                new.append((conversation, provenance))
                scopes[conversation.id] = self._scopes(tx, arrival, conversation.id, provenance)
                self._note(arrival, IngestedRecord(conversation.id, "added"))
        arriving = MarksOnNewText(self._context, tx, scopes)
        new = [(arriving.cleared(*each), each[1]) for each in new]
        add_conversations(tx, new, settings=self._settings, at=self._context.now())
        arriving.hide_marked()
        if self._allowed and again:
            self._repair(tx, {name: again[name] for name in with_text(tx, again)}, known)

    def sift(self, arrivals: Sequence[IncomingRecord]) -> list[IncomingRecord]:
        """Settle those that are erased or already stored, and return the rest.

        One that was stored without a word that is allowed now is among the rest, to be repaired.
        """
        with self._context.database.reading() as tx:
            names = [
                name for each in arrivals for name in (*each.possible_ids, each.raw.id) if name
            ]
            known, refused = provenance_of(tx, names), self._refused(tx, arrivals)
            found = [
                _already_stored(each, known) or self._exported(tx, each, known) for each in arrivals
            ]
            pairs = list(zip(arrivals, found, strict=True))
            due = [None if self._lacks_a_word(tx, *pair) else pair[1] for pair in pairs]
        for arrival, stored in pairs:
            end_user = arrival.identity.subject_hash
            if (
                stored
                and stored.how == "duplicate"
                and end_user
                and not known[stored.id].subject_hash
            ):
                self._end_users[stored.id] = end_user
        unsettled = zip(arrivals, due, strict=True)
        return [each for each, stored in unsettled if not self._settle(each, stored, refused)]

    def _lacks_a_word(
        self, tx: Transaction, arrival: IncomingRecord, stored: IngestedRecord | None
    ) -> bool:
        if not (self._allowed and stored and stored.how == "duplicate"):
            return False
        logged = self._allowed.count_in(arrival.raw)
        is_there = bool(logged and with_text(tx, [stored.id]))
        return is_there and logged > self._allowed.count_in(unhidden(tx, stored.id))

    def _repair(
        self,
        tx: Transaction,
        again: dict[str, tuple[IncomingRecord, RedactedConversation]],
        known: dict[str, Provenance],
    ) -> None:
        scopes = {n: self._scopes(tx, arrival, n, known[n]) for n, (arrival, _) in again.items()}
        arriving = MarksOnNewText(self._context, tx, scopes)
        for name, (arrival, redacted) in again.items():
            fresh = arriving.cleared(self._storable(arrival, redacted, name), known[name])
            stored = unhidden(tx, name)
            if (repaired := self._allowed.put_back(stored, fresh)) != stored:
                with uncovered(self._context, tx, name):
                    replace_text(tx, repaired)
                drop_cached_replies(tx, [name])
                self.repaired += 1
        # Read anew, because a repair moves the places of its conversation's marks.
        MarksOnNewText(self._context, tx, scopes).hide_marked()

    def _unknown(
        self, arrivals: Iterable[IncomingRecord], on_progress: Callable[[int], None]
    ) -> Iterator[IncomingRecord]:
        for batch in batches(arrivals, 100):
            yield from self.sift(batch)
            on_progress(self.counts.total() + len(self._pending))

    def _redacted(
        self, arrivals: Iterator[IncomingRecord]
    ) -> Iterator[tuple[IncomingRecord, RedactedConversation | Rejection]]:
        if (first := next(arrivals, None)) is None:
            return
        # Presidio takes seconds to import, which a log that holds nothing new is spared.
        from curation.redaction.workers.parallel import redact_all

        waiting: deque[IncomingRecord] = deque()

        def raws() -> Iterator[RawConversation]:
            for arrival in chain([first], arrivals):
                waiting.append(arrival)
                yield arrival.raw

        redact = self._cluster.redact_all if self._cluster else redact_all
        for result in redact(raws(), self._settings):
            yield waiting.popleft(), result

    def _exported(
        self, tx: Transaction, arrival: IncomingRecord, known: dict[str, Provenance]
    ) -> IngestedRecord | None:
        name = arrival.raw.id
        if name is None or name not in known or self._source not in ("", known[name].source):
            return None
        stored = get_conversations(tx, [name]).get(name)
        same = stored and content_hash(self._context.key, stored) == arrival.identity.content_hash
        return IngestedRecord(name, "exported") if same else None

    def _named(
        self, arrival: IncomingRecord, redacted: RedactedConversation, known: dict[str, Provenance]
    ) -> tuple[Conversation, Provenance]:
        raw, identity = arrival.raw, arrival.identity
        provenance = provenance_for(self._context.key, self._source, raw, identity, arrival.repeat)
        name = identity.source_id
        if name is None or redacted.id is None:
            name = digest_id(identity, arrival.repeat)
        elif name in known or not arrival.keeps_id:
            if name in known and raw.thread is None:
                thread = known[name].model_dump(include={"thread_hash", "split"})
                provenance = provenance.model_copy(update=thread)
            name = variant_id(identity)
        return self._storable(arrival, redacted, name), provenance

    def _storable(
        self, arrival: IncomingRecord, redacted: RedactedConversation, name: str
    ) -> Conversation:
        metadata = with_pseudonyms(self._context.key, arrival.raw.metadata, redacted.metadata)
        return Conversation(**dict(redacted) | {"id": name, "metadata": metadata})

    def _scopes(
        self, tx: Transaction, arrival: IncomingRecord, name: str, known: Provenance
    ) -> set[str]:
        """The hashes that it shares with the conversations whose marks apply to it."""
        key = self._context.key
        original = stored_scopes(key, tx, [arrival.copy_of]) if arrival.copy_of else ()
        return {*scopes_of(key, name, known), *earlier_content_hashes(key, arrival.raw), *original}

    def _refused(self, tx: Transaction, arrivals: Sequence[IncomingRecord]) -> set[Identity]:
        if not has_blocklist(tx):
            return set()
        key = self._context.key
        hashes = [(a.identity, {*hashes_to_check(key, a.raw, a.identity)}) for a in arrivals]
        refused = blocked_among(tx, set[str]().union(*(its for _, its in hashes)))
        return {identity for identity, its in hashes if its & refused}

    def _settle(
        self, arrival: IncomingRecord, stored: IngestedRecord | None, refused: set[Identity]
    ) -> bool:
        """Deal with an arrival that must not be added. False if it is new."""
        if arrival.identity in refused:
            self._reject(Rejection(origin=arrival.raw.origin, cause=ERASED))
        elif stored:
            self._note(arrival, stored)
        else:
            return False
        return True

    def _note(self, arrival: IncomingRecord, stored: IngestedRecord) -> None:
        self.counts[stored.how] += 1
        self._on_stored(arrival, stored)

    def _reject(self, rejection: Rejection) -> None:
        self.counts["rejected"] += 1
        self._on_rejection(rejection)


def _already_stored(arrival: IncomingRecord, known: dict[str, Provenance]) -> IngestedRecord | None:
    for name in arrival.possible_ids:
        if name in known and known[name].content_hash == arrival.identity.content_hash:
            same_id = known[name].source_id_hash == arrival.identity.source_id_hash
            return IngestedRecord(name, "duplicate" if same_id else "exported")
    return None


def _weight(transcript: Transcript) -> int:
    """Its characters, and as many again as a row costs."""
    texts = chain(
        (message.content for message in transcript.messages),
        (document.text for document in transcript.documents),
    )
    return 3_000 + sum(map(len, texts))
