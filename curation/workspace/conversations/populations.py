"""What a draw draws from: log files, or the conversations already stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import TYPE_CHECKING

import pyarrow as pa

from curation.model.conversation import Conversation, Origin, Provenance, RawConversation, Rejection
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

# A draw of this much text is stored in the queue's own transaction, so whole or not at all.
_ONE_WRITE = 20_000_000
_NOWHERE = Origin(file="", line=0)


class ScannedLogs:
    """Log files after their first pass. It needs no workspace."""

    def __init__(
        self,
        logs: Logs,
        survey: ScanSettings,
        redactor: Callable[[], "Redactor"],
        on_rejection: ReportRejection = ignore_rejection,
        progress: ReportProgress = unreported,
    ) -> None:
        self._redactor, self._key = redactor, survey.key
        self.scan = Scan(logs)
        scanned = self.scan.first_pass(survey, on_rejection, progress)
        self.catalog = Catalog(scanned, self._are_personal, self.scan.rejected_rows)

    def arrivals(self, rows: Iterable[CatalogRow]) -> Iterator[IncomingRecord]:
        for row, raw in self.scan.read_again(rows):
            identity = identify(self._key, self.scan.logs.source, raw)
            if short(identity.content_hash) != row.content_hash:
                raise changed(raw.origin.file)
            yield IncomingRecord(raw, identity, row.key, row.repeat, row.keeps_id)

    def traffic(self, seen: pa.Table) -> pa.RecordBatchReader | None:
        """The rows for the catalog folder, of those whose keys are not among `seen`."""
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
    """Only the conversations that are drawn from it are redacted and stored."""

    when_empty = "Every record of these files was rejected, so there is nothing to draw from."

    def __init__(
        self,
        context: Context,
        logs: Logs,
        survey: ScanSettings,
        on_rejection: ReportRejection,
        progress: ReportProgress,
    ) -> None:
        def count(rejection: Rejection) -> None:
            # What was erased is meant to be in no population.
            self.unreadable += rejection.cause != ERASED
            on_rejection(rejection)

        self.unreadable = 0
        self._logs = ScannedLogs(logs, survey, lambda: context.redactor, count, progress)
        block_threads(context, self._logs.scan.erased_threads)
        self._admission = Ingestion(context, logs.source, self._note, on_rejection)
        self._progress = progress
        self._ids: dict[int, str] = {}
        self._exported: list[int] = []
        self.catalog = self._logs.catalog

    @property
    def rejected(self) -> int:
        return self._logs.scan.rejected + self._admission.counts["rejected"]

    def read(
        self, rows: Iterable[CatalogRow]
    ) -> Iterator[tuple[CatalogRow, RawConversation | Conversation]]:
        """The rows must come in the order in which they were first read."""
        return self._logs.scan.read_again(rows)

    def prepare(self, rows: Sequence[CatalogRow], files: CatalogFiles) -> None:
        """The slow work, which must be done before `store` and outside any write."""
        self._logs.scan.check_unchanged()
        self._admission.take(
            self._logs.arrivals(sorted(rows)),
            lambda done: self._progress("Redacting", done, len(rows)),
            _ONE_WRITE,
        )
        self._logs.record_traffic(files, self._exported)

    def store(self, tx: Transaction) -> dict[int, str]:
        """The stored id for the key of each prepared row, unless it was rejected."""
        self._admission.flush(tx)
        return _still_readable(tx, self._ids)

    def _note(self, arrival: IncomingRecord, stored: IngestedRecord) -> None:
        self._ids[arrival.key] = stored.id
        if stored.how == "exported":
            self._exported.append(arrival.key)


class StoredPopulation:
    """All stored conversations, or those of one source or one queue."""

    when_empty = "No such conversations are stored. Name log files to draw from, or import some."
    rejected = unreadable = 0

    def __init__(
        self,
        context: Context,
        survey: ScanSettings,
        progress: ReportProgress,
        *,
        source: str = "",
        pool: Queue | None = None,
    ) -> None:
        self._context = context
        self._prepared: dict[int, str] = {}
        with context.database.reading() as tx:
            self.ids = stored_ids(tx, source=source, queue=pool)
            scanned = table_of(self._rows(tx, survey, progress))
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

    def _rows(self, tx: Transaction, survey: ScanSettings, progress: ReportProgress) -> PackedRows:
        writer = RowWriter(survey)
        for batch in batches(enumerate(self.ids)):
            progress("Reading conversations", batch[0][0], len(self.ids))
            ids = [name for _, name in batch]
            found, provenance = get_conversations(tx, ids), provenance_of(tx, ids)
            for position, name in batch:
                identity = stored_identity(survey.key, name, provenance[name])
                writer.add(0, position, identity, found[name])
        return writer.rows


Population = LogPopulation | StoredPopulation


def scan_settings(
    context: Context, filters: Filters | None = None, by: Sequence[str] = ()
) -> ScanSettings:
    with context.database.reading() as tx:
        return ScanSettings(context.key, filters or Filters(), tuple(by), read_blocklist(tx))


def keys_of(context: Context, conversation_ids: Iterable[str]) -> pa.Table:
    """Every key that a catalog may know these stored conversations by."""
    with context.database.reading() as tx:
        known = provenance_of(tx, conversation_ids)
    return key_table(key for each in known.items() for key in _keys(context.key, *each))


def not_among(context: Context, conversation_ids: Iterable[str], keys: Set[int]) -> set[str]:
    """Those of these stored conversations that are known by none of the keys."""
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
