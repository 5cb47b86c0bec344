"""Reports on logged traffic. It covers every conversation that was read, not only those stored."""

import secrets
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa

from curation.agreement.rates.proportions import proportion
from curation.errors import BadInput
from curation.model.plurals import counted
from curation.model.progress import ReportProgress, unreported
from curation.model.redaction_settings import RedactionSettings
from curation.model.sampling import ReportRejection, ignore_rejection
from curation.sampling.catalog.files import TRAFFIC, CatalogFiles
from curation.sampling.catalog.rows import ScanSettings
from curation.sampling.catalog.scan import Logs
from curation.sampling.catalog.signals import UNREAD
from curation.sampling.traffic.alarms import check_traffic
from curation.sampling.traffic.periods import commonest_models, signal_counts, spreads, traffic_rows
from curation.sampling.traffic.reports import Period, SignalRate, TrafficReport, TrafficSlice
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.workspace.conversations.populations import ScannedLogs, scan_settings
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context, needs
from curation.workspace.core.settings import redactor_for
from curation.workspace.redaction.erasure_blocklist import erasures_kept_out

MAX_PERIODS = 60


@dataclass(frozen=True)
class TrafficView:
    period: Period = "day"
    source: str = ""
    since: datetime | None = None
    until: datetime | None = None


@needs("curator")
def traffic_so_far(context: Context, view: TrafficView) -> TrafficReport:
    """Report on all logs that were imported, sampled or recorded in this workspace."""
    stamp = CatalogFiles(context.folder).traffic_stamp()
    with context.database.reading() as tx:
        return _report_on_files(tx, context.folder, stamp, view)


@kept(most=8)
def _report_on_files(
    _tx: Transaction, folder: Path, _stamp: object, view: TrafficView
) -> TrafficReport:
    """The catalog is in files and not in tables, so their stamp is among the arguments."""
    return _report(CatalogFiles(folder).traffic(), view)


@needs("curator")
def record_traffic(
    context: Context,
    logs: Logs,
    *,
    on_rejection: ReportRejection = ignore_rejection,
    progress: ReportProgress = unreported,
) -> None:
    """Add logs to the catalog, which holds no text."""
    _refuse_comparisons(logs)
    settings = scan_settings(context)
    scanned = ScannedLogs(logs, settings, lambda: context.redactor, on_rejection, progress)
    with closing(scanned.catalog), erasures_kept_out(context, settings.blocked):
        scanned.record_traffic(CatalogFiles(context.folder))
        read = counted(scanned.catalog.records, "conversation")
    with context.database.writing() as tx:
        record_event(context, tx, "import.traffic", logs.source, read)


def traffic_in(
    logs: Logs,
    settings: RedactionSettings,
    view: TrafficView,
    *,
    on_rejection: ReportRejection = ignore_rejection,
    progress: ReportProgress = unreported,
) -> TrafficReport:
    """Report on these files alone. It needs no workspace, and keeps nothing."""
    _refuse_comparisons(logs)
    scan = ScanSettings(secrets.token_bytes(32))
    scanned = ScannedLogs(logs, scan, lambda: redactor_for(settings), on_rejection, progress)
    with closing(scanned.catalog):
        rows = scanned.traffic(seen=TRAFFIC.empty_table())
        return _report(rows.read_all() if rows else TRAFFIC.empty_table(), view)


def _refuse_comparisons(logs: Logs) -> None:
    if logs.against or logs.options.has_two_replies:
        raise BadInput("Comparisons are not traffic. Report on each log or reply by itself.")


def _report(traffic: pa.Table, view: TrafficView) -> TrafficReport:
    rows = traffic_rows(traffic, view.period, view.source, view.since, view.until)
    check = check_traffic(rows, view.period)
    rows = rows[rows["signals"] != UNREAD]
    starts = sorted(rows["start"].dropna().unique())
    periods = {
        datetime.fromtimestamp(each, UTC): rows[rows["start"] == each]
        for each in starts[-MAX_PERIODS:]
    }
    compared = [] if check.start is None else sorted({starts[0], check.start})
    return TrafficReport(
        outcome=check.outcome,
        why=None if check.outcome == "rose" else check.why,
        period=view.period,
        without_time=int(rows["start"].isna().sum()),
        sources=sorted(filter(None, traffic["source"].unique().to_pylist())),
        overall=_slice(rows),
        periods=[_slice(each, start=start) for start, each in periods.items()],
        compared=[datetime.fromtimestamp(each, UTC) for each in compared],
        models=[_slice(rows[rows["model"] == name], model=name) for name in commonest_models(rows)],
        moves=check.moves,
    )


def _slice(
    rows: pd.DataFrame, *, start: datetime | None = None, model: str | None = None
) -> TrafficSlice:
    signals = {
        name: SignalRate(count=count, rate=proportion(count, len(rows), if_empty="None was read."))
        for name, count in signal_counts(rows).items()
    }
    return TrafficSlice(
        start=start, model=model, conversations=len(rows), signals=signals, amounts=spreads(rows)
    )
