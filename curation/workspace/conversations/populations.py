"""The populations that a sample is taken from: log files, or the stored conversations."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import TYPE_CHECKING

import pyarrow as pa

from curation.model.conversation import Conversation, Origin, Provenance, RawConversation, Rejection
from curation.model.left_out import LeftOutText
from curation.model.progress import ReportProgress, unreported
from curation.model.pseudonyms import with_pseudonyms
from curation.model.queue import Queue
from curation.model.sampling import Filters, ReportRejection, ignore_rejection
from curation.sampling.catalog.database import Catalog, CatalogRow, key_table
from curation.sampling.catalog.files import CatalogFiles, unseen_models, unseen_traffic
from curation.sampling.catalog.identity import ERASED, identify, short, stored_identity
from curation.sampling.catalog.rows import FilePosition, PackedRows, RowWriter, ScanSettings
from curation.sampling.catalog.scan import Logs, Scan, changed, table_of
from curation.store.conversations.records import get_conversations, provenance_of, with_text
from curation.store.db.schema import Transaction, batches
from curation.store.privacy.erasure_blocklist import read_blocklist
from curation.store.queues.samples import stored_ids
from curation.workspace.conversations.ingest import IncomingRecord, IngestedRecord, Ingestion
from curation.workspace.core.context import Context
from curation.workspace.redaction.erasure_blocklist import block_threads

if TYPE_CHECKING:
    from curation.redaction.redactor import Redactor

# A sample with up to this much text is stored in the queue's own transaction, all or nothing.
_ONE_WRITE = 20_000_000
_NOWHERE = Origin(file="", line=0)


class ScannedLogs:
    """Log files after their first pass. It needs no workspace."""

    def __init__(
        self,
        logs: Logs,
        settings: ScanSettings,
        redactor: Callable[[], "Redactor"],
        on_rejection: ReportRejection = ignore_rejection,
        progress: ReportProgress = unreported,
        *,
        accounts_for_all: bool = False,
    ) -> None:
        self._redactor, self._key = redactor, settings.key
        self.scan = Scan(logs, accounts_for_all=accounts_for_all)
        scanned = self.scan.first_pass(settings, on_rejection, progress)
        self.catalog = Catalog(scanned, self._are_personal, self.scan.rejected_rows)

    def incoming(self, rows: Iterable[CatalogRow]) -> Iterator[IncomingRecord]:
        for row, raw in self.scan.read_again(rows, to_store=True):
            identity = identify(self._key, self.scan.logs.source, raw)
            if short(identity.content_hash) != row.content_hash:
                raise changed(raw.origin.file)
            yield IncomingRecord(raw, identity, row.key, row.repeat, row.keeps_id)

    def left_out(self) -> LeftOutText:
        """Report on the records accounted for so far. It may redact, so call it outside a write."""
        return self.scan.account.report(lambda names: self._redactor().scan_many(names))

    def traffic(self, seen: pa.Table) -> pa.RecordBatchReader | None:
        """Return the rows for the catalog folder, leaving out the keys in `seen`."""
        if not (models := unseen_models(self.catalog, seen)):
            return None
        names = {model: self._redacted_model(model) for model in models if model}
        return unseen_traffic(self.catalog, seen, names, self.scan.logs.source)

    def record_traffic(self, files: CatalogFiles, but_for: Iterable[int] = ()) -> None:
        seen = files.seen(but_for)
        if rows := self.traffic(seen):
            files.add_traffic(rows)

    def _redacted_model(self, model: str) -> str:
        alone = RawConversation(messages=(), metadata={"model": model}, origin=_NOWHERE)
        (result,) = self._redactor().redact_many([alone])
        if isinstance(result, Rejection):
            return "(other)"
        return str(*with_pseudonyms(self._key, alone.metadata, result.metadata).values())[:200]

    def _are_personal(self, places: list[FilePosition]) -> Iterator[bool]:
        for batch in batches(self.scan.read_again(places)):
            ids = [
                RawConversation(messages=(), id=raw.id, subject=raw.subject, origin=_NOWHERE)
                for _, raw in batch
            ]
            for result in self._redactor().redact_many(ids):
                yield isinstance(result, Rejection) or result.id is None


class LogPopulation:
    """The conversations in log files. Only those that are sampled are redacted and stored."""

    when_empty = "Every record of these files was rejected, so there is nothing to sample."

    def __init__(
        self,
        context: Context,
        logs: Logs,
        settings: ScanSettings,
        on_rejection: ReportRejection,
        progress: ReportProgress,
        on_stored: Callable[[str], None],
    ) -> None:
        def count(rejection: Rejection) -> None:
            # Erased conversations belong to no population, so they do not count as unreadable.
            self.unreadable += rejection.cause != ERASED
            on_rejection(rejection)

        self.unreadable, self.left_out = 0, LeftOutText()
        self._logs = ScannedLogs(logs, settings, lambda: context.redactor, count, progress)
        block_threads(context, self._logs.scan.erased_threads)
        self._ingestion = Ingestion(context, logs.source, self._note, on_rejection)
        self._progress, self._on_stored = progress, on_stored
        self._ids: dict[int, str] = {}
        self._exported: list[int] = []
        self.catalog = self._logs.catalog

    @property
    def rejected(self) -> int:
        return self._logs.scan.rejected + self._ingestion.counts["rejected"]

    def read(
        self, rows: Iterable[CatalogRow]
    ) -> Iterator[tuple[CatalogRow, RawConversation | Conversation]]:
        """Read these rows' conversations. The rows must be in the order of the first pass."""
        return self._logs.scan.read_again(rows)

    def prepare(self, rows: Sequence[CatalogRow], files: CatalogFiles) -> None:
        """Redact the sampled rows. This is slow, so call it before `store`, outside any write."""
        self._logs.scan.check_unchanged()
        self._ingestion.take(
            self._logs.incoming(sorted(rows)),
            lambda done: self._progress("Redacting", done, len(rows)),
            _ONE_WRITE,
        )
        self._logs.record_traffic(files, self._exported)
        self.left_out = self._logs.left_out()

    def store(self, tx: Transaction) -> dict[int, str]:
        """Store the prepared rows, and return the id for each key that was not rejected."""
        self._ingestion.flush(tx)
        return _still_readable(tx, self._ids)

    def _note(self, record: IncomingRecord, stored: IngestedRecord) -> None:
        self._ids[record.key] = stored.id
        self._on_stored(stored.id)
        if stored.how == "exported":
            self._exported.append(record.key)


class StoredPopulation:
    """All stored conversations, or those of one source or one queue."""

    when_empty = "No such conversations are stored. Give log files to sample from, or import some."
    rejected = unreadable = 0
    left_out = LeftOutText()

    def __init__(
        self,
        context: Context,
        settings: ScanSettings,
        progress: ReportProgress,
        *,
        source: str = "",
        pool: Queue | None = None,
    ) -> None:
        self._context = context
        self._prepared: dict[int, str] = {}
        with context.database.reading() as tx:
            self.ids = stored_ids(tx, source=source, queue=pool)
            scanned = table_of(self._rows(tx, settings, progress))
        # Only a personal id is ever stored twice with the same messages.
        self.catalog = Catalog(scanned, lambda places: [True] * len(places))

    def read(
        self, rows: Iterable[CatalogRow]
    ) -> Iterator[tuple[CatalogRow, RawConversation | Conversation]]:
        for batch in batches(rows):
            ids = [self.ids[row.position] for row in batch]
            with self._context.database.reading() as tx:
                found = get_conversations(tx, ids)
            yield from ((row, found[n]) for row, n in zip(batch, ids, strict=True) if n in found)

    def prepare(self, rows: Sequence[CatalogRow], files: CatalogFiles) -> None:
        self._prepared = {row.key: self.ids[row.position] for row in rows}

    def store(self, tx: Transaction) -> dict[int, str]:
        return _still_readable(tx, self._prepared)

    def _rows(
        self, tx: Transaction, settings: ScanSettings, progress: ReportProgress
    ) -> PackedRows:
        writer = RowWriter(settings)
        for batch in batches(enumerate(self.ids)):
            progress("Reading conversations", batch[0][0], len(self.ids))
            ids = [name for _, name in batch]
            found, provenance = get_conversations(tx, ids), provenance_of(tx, ids)
            for position, name in batch:
                identity = stored_identity(settings.key, name, provenance[name])
                writer.add(0, position, identity, found[name])
        return writer.rows


Population = LogPopulation | StoredPopulation


def scan_settings(
    context: Context, filters: Filters | None = None, by: Sequence[str] = ()
) -> ScanSettings:
    with context.database.reading() as tx:
        return ScanSettings(context.key, filters or Filters(), tuple(by), read_blocklist(tx))


def keys_of(context: Context, conversation_ids: Iterable[str]) -> pa.Table:
    """Return every key that these stored conversations may have in a catalog."""
    with context.database.reading() as tx:
        known = provenance_of(tx, conversation_ids)
    return key_table(key for each in known.items() for key in _keys(context.key, *each))


def not_among(context: Context, conversation_ids: Iterable[str], keys: Set[int]) -> set[str]:
    """Return those of these stored conversations that have none of the keys."""
    others: set[str] = set()
    with context.database.reading() as tx:
        for batch in batches(conversation_ids):
            known = provenance_of(tx, batch)
            others.update(n for n in known if keys.isdisjoint(_keys(context.key, n, known[n])))
    return others


def _still_readable(tx: Transaction, ids: dict[int, str]) -> dict[int, str]:
    readable = with_text(tx, ids.values())
    return {key: name for key, name in ids.items() if name in readable}


def _keys(key: bytes, conversation_id: str, provenance: Provenance) -> Iterator[int]:
    identity = stored_identity(key, conversation_id, provenance)
    yield identity.occurrence
    if identity.source_id_hash:
        yield short(identity.source_id_hash) ^ short(identity.content_hash)
