"""Storing whole logs."""

from collections.abc import Callable
from contextlib import closing

from curation.model.conversation import RawConversation
from curation.model.progress import ReportProgress, unreported
from curation.model.sampling import ImportCounts, ReportRejection, unheeded
from curation.sampling.catalog_files import CatalogFiles
from curation.sampling.scanning import Logs
from curation.workspace.admission import Admission, Arrival, Stored
from curation.workspace.context import Context, needs
from curation.workspace.populations import ScannedLogs, survey_for


@needs("curator")
def import_logs(
    context: Context,
    logs: Logs,
    *,
    on_stored: Callable[[RawConversation, str], None] | None = None,
    on_rejection: ReportRejection = unheeded,
    progress: ReportProgress = unreported,
) -> ImportCounts:
    """Redact and store every conversation that is not stored yet.

    Nothing is stored until every file has been read through. After that it is stored in short
    writes, so that reviewers are not held up, and running it again finishes an interrupted one.
    `on_stored` hears of each conversation and its stored id, be it new or a duplicate.
    """
    exported: list[int] = []

    def note(arrival: Arrival, stored: Stored) -> None:
        if stored.how == "exported":
            exported.append(arrival.key)
        if on_stored:
            on_stored(arrival.raw, stored.id)

    scanned = ScannedLogs(
        logs, survey_for(context), lambda: context.redactor, on_rejection, progress
    )
    admission = Admission(context, logs.source, note, on_rejection)
    with closing(scanned.catalog) as catalog:
        scanned.scan.check_unchanged()
        total = catalog.count()
        admission.take(scanned.arrivals(catalog.rows()), lambda n: progress("Redacting", n, total))
        with context.database.writing() as tx:
            admission.flush(tx)
        scanned.record_traffic(CatalogFiles(context.folder), exported)
    read = catalog.records + scanned.scan.rejected
    added, rejected = (
        admission.counts["added"],
        admission.counts["rejected"] + scanned.scan.rejected,
    )
    return ImportCounts(
        read=read, added=added, duplicate=read - added - rejected, rejected=rejected
    )
