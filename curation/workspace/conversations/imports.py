"""Imports whole logs."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from typing import TYPE_CHECKING

from curation.model.conversation import RawConversation
from curation.model.plurals import counted
from curation.model.progress import ReportProgress, unreported
from curation.model.sampling import ImportCounts, ReportRejection, ignore_rejection
from curation.sampling.catalog.files import CatalogFiles
from curation.sampling.catalog.scan import Logs
from curation.workspace.conversations.ingest import IncomingRecord, IngestedRecord, Ingestion
from curation.workspace.conversations.populations import ScannedLogs, scan_settings
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.redaction.erasure_blocklist import block_threads, erasures_kept_out

if TYPE_CHECKING:
    from curation.redaction.workers.cluster import Cluster


@needs("curator")
def import_logs(
    context: Context,
    logs: Logs,
    *,
    scheduler: str | None = None,
    on_stored: Callable[[RawConversation, str], None] | None = None,
    on_rejection: ReportRejection = ignore_rejection,
    progress: ReportProgress = unreported,
) -> ImportCounts:
    """Redact and store every conversation that is not stored yet.

    Nothing is stored until every file has been read through. It then stores in short writes, so
    that reviewers are not held up. Running an interrupted import again finishes it.
    `on_stored` is called with each conversation, new or duplicate, and its stored id.
    With the address of a Dask `scheduler`, its workers do the redacting.
    """
    exported: list[int] = []
    imported: list[int] = []

    def note(record: IncomingRecord, stored: IngestedRecord) -> None:
        (exported if stored.how == "exported" else imported).append(record.key)
        if on_stored:
            on_stored(record.raw, stored.id)

    with _cluster_at(context, scheduler) as cluster:
        settings = scan_settings(context)
        scanned = ScannedLogs(
            logs, settings, lambda: context.redactor, on_rejection, progress, accounts_for_all=True
        )
        block_threads(context, scanned.scan.erased_threads)
        ingestion = Ingestion(context, logs.source, note, on_rejection, cluster)
        with closing(scanned.catalog), erasures_kept_out(context, settings.blocked):
            _store_all(context, scanned, ingestion, progress)
            files = CatalogFiles(context.folder)
            scanned.record_traffic(files, exported)
            files.add_imported(imported)
    read = scanned.catalog.records + scanned.scan.rejected
    added = ingestion.counts["added"]
    rejected = ingestion.counts["rejected"] + scanned.scan.rejected
    return ImportCounts(
        read=read,
        added=added,
        duplicate=read - added - rejected,
        rejected=rejected,
        repaired=ingestion.repaired,
        left_out=scanned.left_out(),
    )


def _cluster_at(
    context: Context, scheduler: str | None
) -> AbstractContextManager["Cluster | None"]:
    if scheduler is None:
        return nullcontext()
    # Presidio takes seconds to import.
    from curation.redaction.workers.cluster import connected

    return connected(scheduler, context.settings.redaction)


def _store_all(
    context: Context, scanned: ScannedLogs, ingestion: Ingestion, progress: ReportProgress
) -> None:
    scanned.scan.check_unchanged()
    total = scanned.catalog.count()
    source = scanned.scan.logs.source
    with context.database.writing() as tx:
        record_event(context, tx, "import.started", source, counted(total, "conversation"))
    records = scanned.incoming(scanned.catalog.rows())
    ingestion.take(records, lambda done: progress("Redacting", done, total))
    with context.database.writing() as tx:
        ingestion.flush(tx)
        added = counted(ingestion.counts["added"], "new conversation")
        added += f", {ingestion.repaired:,} repaired" * bool(ingestion.repaired)
        record_event(context, tx, "import.finished", source, added)
